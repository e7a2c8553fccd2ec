import type { Size } from '../../core/machines/machine.ts';
import { breaksOf, headOf, type Line } from '../../core/terminal/reflow.ts';
import { compare, type Spot, type Transcript } from './transcript.ts';

/** One row at the present width: the cells of a line from `col` to before `end`. */
export interface Row extends Spot {
  readonly end: number;
  readonly cells: Line;
}

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

/** The part of a transcript that a pane shows, cut into rows of the pane's width, and a cursor in it. */
export class Viewport {
  cursor: Spot;
  #size: Size;
  /** Kept as it was set, so that resizing to and fro does not make the view drift. */
  #top: Spot;
  #lowestTop: Spot | undefined;
  #breaks = new WeakMap<Line, number[]>();

  constructor(
    readonly transcript: Transcript,
    size: Size,
  ) {
    this.#size = { cols: Math.max(1, size.cols), rows: Math.max(1, size.rows) };
    this.#top = transcript.spotOf(transcript.screenTop, 0);
    this.cursor = transcript.cursor;
    this.reveal();
  }

  get size(): Size {
    return this.#size;
  }

  get top(): Row {
    return this.rowOf(this.#top);
  }

  get shown(): Row[] {
    const rows = [this.top];
    for (let row; rows.length < this.#size.rows && (row = this.beside(rows.at(-1)!, 1));) rows.push(row);
    return rows;
  }

  get isAtEnd(): boolean {
    return compare(this.top, this.#lowest) >= 0;
  }

  /** How far back it is and how far back it can go, in stored rows. */
  get position(): { back: number; most: number } {
    const most = this.transcript.storedRowOf(this.#lowest);
    return { back: Math.max(0, most - this.transcript.storedRowOf(this.top)), most };
  }

  /** The top line stays, unless that would put a cursor that `isShown` out of view. */
  resize({ cols, rows }: Size, isCursorShown: boolean): void {
    if (cols < 1 || rows < 1 || (cols === this.#size.cols && rows === this.#size.rows)) return;
    this.#size = { cols, rows };
    this.#breaks = new WeakMap();
    this.#lowestTop = undefined;
    this.#setTop(this.#top);
    if (isCursorShown) this.reveal();
  }

  rowOf({ line, col }: Spot): Row {
    const cells = this.transcript.line(line);
    const breaks = this.#breaks.get(cells) ?? breaksOf(cells, this.#size.cols);
    this.#breaks.set(cells, breaks);
    const index = breaks.findLastIndex((start) => start <= col);
    return { line, col: breaks[index]!, end: breaks[index + 1] ?? Infinity, cells };
  }

  beside(row: Row, step: 1 | -1): Row | undefined {
    if (step > 0 && row.end < Infinity) return this.rowOf({ line: row.line, col: row.end });
    if (step < 0 && row.col > 0) return this.rowOf({ line: row.line, col: row.col - 1 });
    const line = this.transcript.beside(row.line, step);
    return line === undefined ? undefined : this.rowOf({ line, col: step > 0 ? 0 : Infinity });
  }

  /** The row so many below this spot's, or above, or the last there is that way. */
  rowFrom(spot: Spot, rows: number): Row {
    let row = this.rowOf(spot);
    for (let left = Math.abs(rows), next; left > 0 && (next = this.beside(row, rows > 0 ? 1 : -1)); left--) row = next;
    return row;
  }

  xOf(spot: Spot): number {
    return Math.min(spot.col - this.rowOf(spot).col, this.#size.cols - 1);
  }

  /** Its row on the screen, or -1. */
  yOf({ line, col }: Spot): number {
    return this.shown.findIndex((row) => row.line === line && col >= row.col && col < row.end);
  }

  /** It may lie past the end of the text. */
  spotIn(row: Row, x: number): Spot {
    const col = Math.min(row.col + clamp(x, 0, this.#size.cols - 1), row.end - 1);
    return { line: row.line, col: headOf(row.cells, col) };
  }

  spotAt(x: number, y: number): Spot {
    return this.spotIn(this.rowFrom(this.#top, clamp(y, 0, this.#size.rows - 1)), x);
  }

  /** Down is positive. The cursor stays with its text. */
  scroll(rows: number): void {
    this.#setTop(this.rowFrom(this.#top, rows));
  }

  /** Scrolls so that the cursor is on this row of the pane, or as near as can be. */
  align(y: number): void {
    this.#setTop(this.rowFrom(this.cursor, -y));
  }

  /** Scrolls no further than it takes to show the cursor. */
  reveal(): void {
    if (this.yOf(this.cursor) < 0) this.align(compare(this.cursor, this.top) < 0 ? 0 : this.#size.rows - 1);
  }

  /** Gives a function that puts the view and the cursor back as they are now. */
  remember(): () => void {
    const [top, cursor] = [this.#top, this.cursor];
    return () => {
      this.#setTop(top);
      this.cursor = cursor;
    };
  }

  /** That of the live screen, or lower if its rows no longer fit. */
  get #lowest(): Spot {
    if (!this.#lowestTop) {
      const { transcript } = this;
      const live = this.rowOf(transcript.spotOf(transcript.screenTop, 0));
      const fitting = this.rowFrom({ line: transcript.lastLine, col: Infinity }, 1 - this.#size.rows);
      this.#lowestTop = compare(live, fitting) > 0 ? live : fitting;
    }
    return this.#lowestTop;
  }

  #setTop(top: Spot): void {
    this.#top = compare(this.rowOf(top), this.#lowest) > 0 ? this.#lowest : top;
  }
}
