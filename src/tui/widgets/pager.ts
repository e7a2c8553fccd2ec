import type { Surface } from '../screen/surface.ts';
import type { Text } from '../screen/text.ts';

/** Lines, each of which is laid out as one row or more. */
export interface Pages {
  readonly length: number;
  rowsOf(line: number, cols: number): readonly Text[];
}

interface Position {
  readonly line: number;
  readonly row: number;
}

// prettier-ignore
const STEPS: Readonly<Record<string, readonly [number, 'rows' | 'pages']>> = {
  Down: [1, 'rows'], Up: [-1, 'rows'], j: [1, 'rows'], k: [-1, 'rows'],
  PageDown: [1, 'pages'], PageUp: [-1, 'pages'], Space: [1, 'pages'], b: [-1, 'pages'], 'C-d': [0.5, 'pages'], 'C-u': [-0.5, 'pages'],
  End: [Infinity, 'rows'], Home: [-Infinity, 'rows'], G: [Infinity, 'rows'], g: [-Infinity, 'rows'],
};
export const SCROLL_KEYS = Object.keys(STEPS);
export const WHEEL_ROWS = 3;

/** How many rows a key moves in a view of this height. A page keeps one row of the last. */
export function scrollStep(keyId: string, rows: number): number | undefined {
  const [count, unit] = STEPS[keyId] ?? [];
  return count && unit === 'pages' ? Math.sign(count) * Math.max(1, Math.floor(Math.abs(count) * (rows - 1))) : count;
}

const START: Position = { line: 0, row: 0 };
const isBefore = (a: Position, b: Position) => a.line < b.line || (a.line === b.line && a.row < b.row);

/** Scrolls through text of any length: only what is in view is laid out. */
export class Pager {
  /** As of the last time that it was drawn. */
  isAtStart = true;
  isAtEnd = false;
  #top = START;
  #rowsToMove = 0;
  #rows = 1;

  /** Says whether the key was one of its own. */
  scroll(keyId: string): boolean {
    const step = scrollStep(keyId, this.#rows);
    if (step === undefined) return false;
    if (step === -Infinity) [this.#top, this.#rowsToMove] = [START, 0];
    else this.#rowsToMove += step;
    return true;
  }

  draw(surface: Surface, pages: Pages): void {
    const laidOut = new Map<number, readonly Text[]>();
    function rowsOf(line: number): readonly Text[] {
      if (!laidOut.has(line)) laidOut.set(line, line < pages.length ? pages.rowsOf(line, surface.cols) : []);
      return laidOut.get(line)!;
    }
    function moved(from: Position, rows: number): Position {
      let { line, row } = { line: from.line, row: from.row + rows };
      while (row < 0 && line > 0) row += rowsOf(--line).length;
      while (line < pages.length && row >= rowsOf(line).length) row -= rowsOf(line++).length;
      return { line, row: Math.max(0, row) };
    }
    const last = moved({ line: pages.length, row: 0 }, -surface.rows);
    const wanted = this.#rowsToMove === Infinity ? last : moved(this.#top, this.#rowsToMove);
    this.isAtEnd = !isBefore(wanted, last);
    this.#top = this.isAtEnd ? last : wanted;
    this.isAtStart = !isBefore(START, this.#top);
    [this.#rowsToMove, this.#rows] = [0, surface.rows];
    for (let y = 0, at = this.#top; y < surface.rows; y++, at = moved(at, 1))
      surface.write(0, y, rowsOf(at.line)[at.row]);
  }

  /** For a border: which ways there is more. */
  get more(): string | undefined {
    const arrows = `${this.isAtStart ? '' : '↑'}${this.isAtEnd ? '' : '↓'}`;
    return arrows ? `${arrows} more` : undefined;
  }
}

/** So that laying out one line is never slow, a huge one becomes several. */
export const linesOf = (text: string): string[] =>
  text.split('\n').flatMap((line) => (line.length > 4000 ? line.match(/.{1,4000}/gsu)! : line));
