import { textOf, WORDS_PER_CELL, type CellRow } from '../../core/terminal/cells.ts';
import type { Emulator } from '../../core/terminal/emulator.ts';
import { indexRows, unpackRows, type PackedRows, type Rows } from '../../core/terminal/history.ts';
import { filledCols, isTail, joinRows, type Line } from '../../core/terminal/reflow.ts';

/** A place in the text, whatever the width. A line goes by the number of its first stored row. */
export interface Spot {
  readonly line: number;
  readonly col: number;
}

export const compare = (a: Spot, b: Spot): number => a.line - b.line || a.col - b.col;

/** A line of more rows than this is handled in pieces, so that no one line can hold up the server. */
const PIECE_ROWS = 512;
/** Enough to search the default scrollback again and again, and to draw the largest pane. */
const KEPT = { blocks: 128, cells: 500_000 };

interface Block {
  readonly first: number;
  readonly end: number;
  readonly source: PackedRows | Rows;
}

const plainRows = (rows: readonly CellRow[]): Rows => ({
  isWrapped: (index) => rows[index]!.isWrapped,
  text: (index) => textOf(rows[index]!).text,
  cells: (index) => rows[index]!,
});

/** A copy of the screen. A program that draws over a wrapped line leaves the mark on it, so each is checked. */
function screenRows({ picture, isAlternateScreen }: Emulator): CellRow[] {
  const { cols, rows } = picture.size;
  return Array.from({ length: rows }, (_, y) => {
    const row = picture.row(y);
    const follows = y === 0 ? !isAlternateScreen : filledCols(picture.row(y - 1)) + Number(isTail(row, 1)) >= cols;
    const words = row.words.slice(0, row.cols * WORDS_PER_CELL);
    return { ...row, words, clusters: { ...row.clusters }, isWrapped: row.isWrapped && follows };
  });
}

/** The normal screen, while the alternate one covers it. */
function coveredRows(emulator: Emulator): CellRow[] {
  const packed = emulator.isAlternateScreen ? emulator.packedRows().slice(emulator.history.packed.length) : [];
  return packed.flatMap((bytes) => [...unpackRows(bytes)]);
}

/** A terminal's scrollback and screen as they were at one moment. Only what is looked at gets unpacked. */
export class Transcript {
  /** How many rows are stored, each at the width that the terminal had when it was printed. */
  readonly rows: number;
  /** The stored row that was at the top of the screen. */
  readonly screenTop: number;
  readonly cursor: Spot;
  readonly #blocks: Block[] = [];
  readonly #indexed = new Map<Block, Rows>();
  readonly #lines = new Map<number, Line>();
  #cells = 0;
  #latest = { first: 0, end: 0, rows: plainRows([]) };

  constructor(emulator: Emulator) {
    const { history, picture } = emulator;
    const packed = history.lend();
    const screen = screenRows(emulator);
    const unpacked = [...coveredRows(emulator), ...screen];
    let end = history.length - packed.reduce((sum, { count }) => sum + count, 0);
    for (const source of packed) this.#blocks.push({ first: end, end: (end += source.count), source });
    this.rows = end + unpacked.length;
    this.#blocks.push({ first: end, end: this.rows, source: plainRows(unpacked) });
    this.screenTop = this.rows - screen.length;
    this.cursor = this.spotOf(this.screenTop + picture.cursor.y, Math.min(picture.cursor.x, picture.size.cols - 1));
  }

  get lastLine(): number {
    return this.lineOf(this.rows - 1);
  }

  /** The line that a stored row is part of. */
  lineOf(row: number): number {
    while (!this.#beginsLine(row)) row--;
    return row;
  }

  /** The line after this one, or before it. */
  beside(line: number, step: 1 | -1): number | undefined {
    if (step < 0) return line > 0 ? this.lineOf(line - 1) : undefined;
    const end = this.#endOf(line);
    return end < this.rows ? end : undefined;
  }

  /** Whether it is a piece of a very long line, and not the last. */
  goesOn(line: number): boolean {
    return this.#isWrapped(this.#endOf(line));
  }

  spotOf(row: number, x: number): Spot {
    const line = this.lineOf(row);
    return { line, col: this.line(line).seams[row - line]! + x };
  }

  storedRowOf({ line, col }: Spot): number {
    return line + this.line(line).seams.findLastIndex((seam) => seam <= col);
  }

  line(line: number): Line {
    const known = this.#lines.get(line);
    if (known) return known;
    const rows = Array.from({ length: this.#endOf(line) - line }, (_, index) => {
      const { first, rows } = this.#open(line + index);
      return rows.cells(line + index - first);
    });
    const joined = joinRows(rows, this.goesOn(line));
    // An empty line takes memory too.
    this.#cells += joined.cols + 50;
    if (this.#cells > KEPT.cells) {
      this.#lines.clear();
      this.#cells = 0;
    }
    this.#lines.set(line, joined);
    return joined;
  }

  /** With its padding. It unpacks no cells. */
  text(line: number): string {
    let text = '';
    for (let row = line, end = this.#endOf(line); row < end; row++) {
      const { first, rows } = this.#open(row);
      text += rows.text(row - first);
    }
    return text;
  }

  #endOf(line: number): number {
    let end = line + 1;
    while (!this.#beginsLine(end)) end++;
    return end;
  }

  #beginsLine(row: number): boolean {
    if (!this.#isWrapped(row)) return true;
    if (row % PIECE_ROWS !== 0) return false;
    for (let back = 1; back < PIECE_ROWS; back++) if (!this.#isWrapped(row - back)) return false;
    return true;
  }

  #isWrapped(row: number): boolean {
    if (row <= 0 || row >= this.rows) return false;
    const { first, rows } = this.#open(row);
    return rows.isWrapped(row - first);
  }

  #open(row: number): { first: number; end: number; rows: Rows } {
    if (row >= this.#latest.first && row < this.#latest.end) return this.#latest;
    let [low, high] = [0, this.#blocks.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (row < this.#blocks[middle]!.end) high = middle;
      else low = middle + 1;
    }
    const block = this.#blocks[low]!;
    const { first, end, source } = block;
    const rows = this.#indexed.get(block) ?? ('bytes' in source ? indexRows(source) : source);
    if (this.#indexed.size >= KEPT.blocks) this.#indexed.clear();
    this.#indexed.set(block, rows);
    return (this.#latest = { first, end, rows });
  }
}
