// A cell is three 32-bit words (content, foreground, background), laid out as xterm.js lays them out,
// so that rows can be copied and compared without decoding.

export const WORDS_PER_CELL = 3;

// The content word.
export const CODE_POINT = 0x1fffff;
export const IS_CLUSTER = 0x200000;
export const HAS_TEXT = CODE_POINT | IS_CLUSTER;
export const WIDTH_SHIFT = 22;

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
