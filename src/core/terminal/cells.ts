// A cell is three 32-bit words (content, foreground, background), laid out as xterm.js lays them out,
// so that rows can be copied and compared without decoding.
import type { Hyperlink } from './links.ts';

export const WORDS_PER_CELL = 3;

// The content word.
export const CODE_POINT = 0x1fffff;
export const IS_CLUSTER = 0x200000;
export const HAS_TEXT = CODE_POINT | IS_CLUSTER;
export const WIDTH_SHIFT = 22;

// The low bits of the other two words are a colour: 0 for the default, or a kind and a value.
export const COLOR = 0x3ffffff;
export const COLOR_KIND = 0x3000000;
export const PALETTE_16 = 0x1000000;
export const PALETTE_256 = 0x2000000;
export const RGB = 0x3000000;

// The flags of the foreground word.
export const INVERSE = 0x4000000;
export const BOLD = 0x8000000;
export const UNDERLINE = 0x10000000;
export const BLINK = 0x20000000;
export const INVISIBLE = 0x40000000;
export const STRIKETHROUGH = 0x80000000;

// The flags of the background word.
export const ITALIC = 0x4000000;
export const DIM = 0x8000000;
export const HAS_EXTRA = 0x10000000;
export const OVERLINE = 0x40000000;

/** xterm.js leaves bits of an earlier true colour in a word when a simpler colour follows it. */
export const tidy = (word: number): number =>
  (word & COLOR_KIND) === RGB ? word : word & (word & COLOR_KIND ? ~0xffff00 : ~0xffffff);

/** What few cells have, and so is kept beside the words of those marked `HAS_EXTRA`. */
export interface Extra {
  /** As in SGR `4:n`, from 2 (double) to 5 (dashed). 0 for a plain underline, or none. */
  readonly underlineStyle: number;
  readonly underlineColor: number;
  readonly link: Hyperlink | undefined;
}

export const isSameExtra = (a: Extra | undefined, b: Extra | undefined): boolean =>
  a?.underlineStyle === b?.underlineStyle && a?.underlineColor === b?.underlineColor && a?.link === b?.link;

/** One screen row. The cell after a wide character has width 0 and no text. */
export interface CellRow {
  readonly words: Uint32Array;
  /** By column, the text of cells marked `IS_CLUSTER`. */
  readonly clusters: Readonly<Record<number, string | undefined>>;
  /** By column, for `extraAt` to read. Rows of the scrollback have none. */
  readonly extras?: Readonly<Record<number, unknown>>;
  readonly cols: number;
  /** Whether it continues the row above. */
  readonly isWrapped: boolean;
}

export interface TextRow {
  readonly text: string;
  readonly isWrapped: boolean;
}

/** The number of cells up to the last one that holds text. */
export function usedCols({ words, cols }: CellRow): number {
  let used = cols;
  while (used > 0 && ((words[(used - 1) * WORDS_PER_CELL] ?? 0) & HAS_TEXT) === 0) used--;
  return used;
}

/** Whether a terminal could have made the row. One from a damaged file may hold controls, or what is no character. */
export const isSound = ({ words, clusters }: CellRow): boolean =>
  words.every((content, at) => {
    if (at % WORDS_PER_CELL !== 0) return true;
    if (content >>> WIDTH_SHIFT > 2) return false;
    if (content & IS_CLUSTER) return /^\P{Cc}+$/u.test(clusters[at / WORDS_PER_CELL] ?? '');
    const code = content & CODE_POINT;
    return code < 0xa0 ? code === 0 || (code >= 0x20 && code < 0x7f) : code <= 0x10ffff;
  });

export function textOf(row: CellRow): TextRow {
  let text = '';
  for (let col = 0, used = usedCols(row); col < used; col++) {
    const content = row.words[col * WORDS_PER_CELL] ?? 0;
    if (content & IS_CLUSTER) text += row.clusters[col] ?? '';
    else if (content & CODE_POINT) text += String.fromCodePoint(content & CODE_POINT);
    else if (content >>> WIDTH_SHIFT) text += ' ';
  }
  return { text, isWrapped: row.isWrapped };
}
