// A cell is three 32-bit words (content, foreground, background), laid out as xterm.js lays them out,
// so that rows can be copied and compared without decoding.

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
export const OVERLINE = 0x40000000;

/** One screen row. The cell after a wide character has width 0 and no text. */
export interface CellRow {
  readonly words: Uint32Array;
  /** By column, the text of cells marked `IS_CLUSTER`. */
  readonly clusters: Readonly<Record<number, string | undefined>>;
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
