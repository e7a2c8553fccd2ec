// The lines of one part of the map, cell by cell. It remembers what lies in each, so that labels can find room.
import type { Rect } from '../../core/canvas/tabs.ts';
import type { Style } from '../screen/style.ts';
import type { Surface } from '../screen/surface.ts';
import type { Glyph } from '../screen/text.ts';
import { armTowards, HORIZONTAL, lineOf, VERTICAL, type Stroke } from './lines.ts';
import type { Point } from './plan.ts';

/** What a cell can hold. A cable is its index among the plan's wires, from 0 up. */
export const [NOTHING, FRAME, SOLID] = [-1, -2, -3];

export interface Pen {
  readonly stroke: Stroke;
  readonly style: Style;
  /** Where lines cross, the higher rank is drawn whole and the other is broken. Among equals the vertical one is. */
  readonly rank: number;
}

export class Sheet {
  readonly #holders: Int32Array;
  readonly #ranks: Uint8Array;
  readonly #glyphs: (Glyph | undefined)[];

  constructor(readonly area: Rect) {
    this.#holders = new Int32Array(area.cols * area.rows).fill(NOTHING);
    this.#ranks = new Uint8Array(area.cols * area.rows);
    this.#glyphs = new Array<Glyph | undefined>(area.cols * area.rows);
  }

  /** There is no room outside the sheet. */
  at(x: number, y: number): number {
    const { area } = this;
    const [col, row] = [x - area.x, y - area.y];
    return col >= 0 && col < area.cols && row >= 0 && row < area.rows ? this.#holders[row * area.cols + col]! : SOLID;
  }

  /** Keeps a rectangle for something that is drawn over the lines. */
  reserve({ x, y, cols, rows }: Rect): void {
    this.#each(x, y, x + cols - 1, y + rows - 1, (cell) => (this.#holders[cell] = SOLID));
  }

  /** A line through these corners. Its two ends are left out, unless they are one point and it is a ring. */
  trace(points: readonly Point[], holder: number, { stroke, style, rank }: Pen): void {
    if (this.#misses(points)) return;
    const paint = (from: Point, to: Point, arms: number, inset: number) => {
      const dx = arms === HORIZONTAL ? inset : 0;
      const dy = inset - dx;
      const left = Math.min(from.x, to.x) + dx;
      const top = Math.min(from.y, to.y) + dy;
      const glyph = { text: lineOf(arms, stroke), width: 1, style };
      const priority = 1 + 2 * rank + Number(arms === VERTICAL);
      this.#each(left, top, Math.max(from.x, to.x) - dx, Math.max(from.y, to.y) - dy, (cell) => {
        if (priority < this.#ranks[cell]!) return;
        this.#ranks[cell] = priority;
        this.#holders[cell] = holder;
        this.#glyphs[cell] = glyph;
      });
    };
    for (let at = 1; at < points.length; at++) {
      const [from, to] = [points[at - 1]!, points[at]!];
      const next = points[at + 1] ?? (to === points[0] ? points[1] : undefined);
      paint(from, to, from.y === to.y ? HORIZONTAL : VERTICAL, 1);
      if (next) paint(to, to, armTowards(to, from) | armTowards(to, next), 0);
    }
  }

  /** Writes the lines, and leaves other cells as they are. `shown` is the part of the map that the surface shows. */
  copyTo(surface: Surface, shown: Rect): void {
    const { area } = this;
    const [left, right] = [Math.max(shown.x, area.x), Math.min(shown.x + shown.cols, area.x + area.cols)];
    for (let y = Math.max(shown.y, area.y); y < Math.min(shown.y + shown.rows, area.y + area.rows); y++) {
      const start = (y - area.y) * area.cols - area.x;
      let run: Glyph[] = [];
      for (let x = left; x <= right; x++) {
        const glyph = x < right && this.#holders[start + x] !== SOLID && this.#glyphs[start + x];
        if (glyph) run.push(glyph);
        else if (run.length > 0) {
          surface.write(x - run.length - shown.x, y - shown.y, run);
          run = [];
        }
      }
    }
  }

  #misses(points: readonly Point[]): boolean {
    const { x, y, cols, rows } = this.area;
    return (
      points.every((point) => point.x < x) ||
      points.every((point) => point.x >= x + cols) ||
      points.every((point) => point.y < y) ||
      points.every((point) => point.y >= y + rows)
    );
  }

  #each(left: number, top: number, right: number, bottom: number, visit: (cell: number) => void): void {
    const { x, y, cols, rows } = this.area;
    const [first, last] = [Math.max(0, left - x), Math.min(cols - 1, right - x)];
    if (first > last) return;
    for (let row = Math.max(0, top - y); row <= Math.min(rows - 1, bottom - y); row++) {
      for (let col = first; col <= last; col++) visit(row * cols + col);
    }
  }
}
