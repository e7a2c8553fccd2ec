// Lines as a program printed them, put together from the rows that a terminal cut them into, and cut again.
import { CODE_POINT, HAS_TEXT, IS_CLUSTER, usedCols, WIDTH_SHIFT, WORDS_PER_CELL, type CellRow } from './cells.ts';

export interface Line extends CellRow {
  /** The cells up to the last that shows text. Those from here to `cols` are padding, which may have a colour. */
  readonly length: number;
  /** Where each of the rows that it was made of begins. */
  readonly seams: readonly number[];
}

const contentAt = ({ words }: CellRow, col: number) => words[col * WORDS_PER_CELL];

/** Whether it is the right half of a wide character. */
export const isTail = (row: CellRow, col: number): boolean => col > 0 && contentAt(row, col) === 0;

/** The first cell of the character that covers this column. */
export const headOf = (row: CellRow, col: number): number => (isTail(row, col) ? col - 1 : col);

/** The column after the character that covers this one. */
export const after = (row: CellRow, col: number): number => (isTail(row, col + 1) ? col + 2 : col + 1);

/** Nothing for the right half of a wide character, and a space where nothing was printed. */
export function textAt(row: CellRow, col: number): string {
  const content = contentAt(row, col) ?? 0x20;
  if (content & IS_CLUSTER) return row.clusters[col] ?? '';
  if (content & CODE_POINT) return String.fromCodePoint(content & CODE_POINT);
  return content >>> WIDTH_SHIFT ? ' ' : '';
}

/** The text of every character that has a cell from `from` to before `to`. */
export function textBetween(row: CellRow, from: number, to: number): string {
  let text = '';
  for (let col = from < to ? headOf(row, from) : to; col < Math.min(to, row.cols); col++) text += textAt(row, col);
  return text;
}

/** The cells that count when another row follows: not the gap that a wide character leaves at the edge. */
export function filledCols(row: CellRow): number {
  const used = usedCols(row);
  return used > 0 && used < row.cols ? after(row, used - 1) : used;
}

/** `goesOn` if these rows are only a piece of the line, so that spaces at their end are not padding. */
export function joinRows(rows: readonly CellRow[], goesOn = false): Line {
  const seams: number[] = [];
  const clusters: Record<number, string | undefined> = {};
  const words = new Uint32Array(rows.reduce((sum, row) => sum + row.cols + 1, 0) * WORDS_PER_CELL);
  let cols = 0;
  rows.forEach((row, index) => {
    const taken = index < rows.length - 1 || goesOn ? filledCols(row) : row.cols;
    seams.push(cols);
    words.set(row.words.subarray(0, taken * WORDS_PER_CELL), cols * WORDS_PER_CELL);
    for (const col in row.clusters) if (Number(col) < taken) clusters[cols + Number(col)] = row.clusters[col];
    // A packed row that ends in a wide character has lost its right half.
    cols += taken + Number(taken > 0 && contentAt(row, taken - 1)! >>> WIDTH_SHIFT === 2);
  });
  const whole = { words: words.subarray(0, cols * WORDS_PER_CELL), clusters, cols, isWrapped: rows[0]!.isWrapped };
  const isBlank = (col: number) => [0, 0x20].includes(contentAt(whole, col)! & HAS_TEXT);
  let length = cols;
  while (!goesOn && length > 0 && isBlank(length - 1)) length--;
  return { ...whole, seams, length: goesOn || length === 0 ? length : after(whole, length - 1) };
}

/** Where each row begins at this width. No wide character is cut in two, and padding gets no rows of its own. */
export function breaksOf(line: Line, width: number): number[] {
  // A row of nothing but spaces was on the screen too, perhaps with the cursor in it.
  const end = Math.max(line.length, line.seams.at(-1)! + 1);
  const breaks = [0];
  for (let start = 0; start + width < end;) {
    start = Math.max(headOf(line, start + width), after(line, start));
    if (start < end) breaks.push(start);
  }
  return breaks;
}
