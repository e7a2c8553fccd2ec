// The way of an arrow through the cells: level and upright stretches, round the boxes, with few bends (A*).
import type { Rect } from '../../../../core/canvas/tabs.ts';
import { DOWN, HORIZONTAL, LEFT, RIGHT, UP, VERTICAL } from '../../../map/lines.ts';
import type { Sheet } from './sheet.ts';

export interface Cell {
  readonly x: number;
  readonly y: number;
}

export interface Stop {
  readonly rect: Rect;
  /** Its left and right are points, where alone a line may meet them. */
  readonly isPointed?: boolean;
  /** Of `WAYS`, the only side that may be used. */
  readonly side?: number;
}

// prettier-ignore
export const WAYS = [{ dx: 0, dy: -1, arm: UP }, { dx: 1, dy: 0, arm: RIGHT }, { dx: 0, dy: 1, arm: DOWN }, { dx: -1, dy: 0, arm: LEFT }] as const;
/** A row is twice as far as a column. Whole numbers, since they index the queue. */
const COST = { col: 2, row: 4, bend: 9, crossing: 10, sharing: 40, hugging: 3 };
/** Cells that all arrows of one sheet may look at, which is some tens of milliseconds. Later ones go the plain way. */
const BUDGET = 250_000;

/** The cells beside a rectangle, each with the way that leads out to it, and what it costs to be off centre. */
function portsOf({ rect, isPointed, side }: Stop, sheet: Sheet) {
  const ports: (Cell & { way: number; cost: number })[] = [];
  sheet.each({ x: rect.x - 1, y: rect.y - 1, cols: rect.cols + 2, rows: rect.rows + 2 }, (x, y, at) => {
    const [col, row] = [x - rect.x, y - rect.y];
    const [acrossCorner, downCorner] = [rect.cols > 2 ? (isPointed ? 2 : 1) : 0, rect.rows > 2 ? 1 : 0];
    const offRow = Math.abs(row - ((rect.rows - 1) >> 1));
    const isAlong = col >= acrossCorner && col < rect.cols - acrossCorner;
    const isBeside = isPointed ? offRow === 0 : row >= downCorner && row < rect.rows - downCorner;
    const way = [
      isAlong && row < 0,
      isBeside && col === rect.cols,
      isAlong && row === rect.rows,
      isBeside && col < 0,
    ].indexOf(true);
    if (way < 0 || sheet.isSolid[at] || (side ?? way) !== way) return;
    const off = way % 2 ? offRow * COST.row : Math.floor(Math.abs(col - (rect.cols - 1) / 2)) * COST.col;
    ports.push({ x, y, way, cost: off + (off >> 2) });
  });
  return ports;
}

const middleOf = ({ x, y, cols, rows }: Rect): Cell => ({ x: x + ((cols - 1) >> 1), y: y + ((rows - 1) >> 1) });

/** Down and then across, through whatever is there. Only its corners are given. */
function plainWay(from: Rect, to: Rect): Cell[] {
  const [a, b] = [middleOf(from), middleOf(to)];
  const isAbove = a.x >= to.x && a.x < to.x + to.cols;
  if (isAbove) return [a, { x: a.x, y: a.y < b.y ? to.y : to.y + to.rows - 1 }];
  return [a, { x: a.x, y: b.y }, { x: a.x < b.x ? to.x : to.x + to.cols - 1, y: b.y }];
}

export class Router {
  #budget = BUDGET;

  constructor(private readonly sheet: Sheet) {}

  /** From a cell on the edge of one to a cell on the edge of the other; each next cell is in line with the last. */
  way(from: Stop, to: Stop): Cell[] {
    return (this.#budget > 0 && this.#search(from, to)) || plainWay(from.rect, to.rect);
  }

  #search(from: Stop, to: Stop): Cell[] | undefined {
    const { sheet } = this;
    const { arms, isSolid, area } = sheet;
    const goals = new Map(
      portsOf(to, sheet).map(({ x, y, way, cost }) => [sheet.indexOf(x, y) * 4 + ((way + 2) % 4), cost]),
    );
    if (goals.size === 0) return undefined;
    const { rect } = to;
    const left = (x: number, y: number) =>
      Math.max(0, rect.x - 1 - x, x - rect.x - rect.cols) * COST.col +
      Math.max(0, rect.y - 1 - y, y - rect.y - rect.rows) * COST.row;
    const cellOf = (state: number) => ({
      x: area.x + ((state >> 2) % area.cols),
      y: area.y + Math.floor((state >> 2) / area.cols),
    });

    // A state is a cell and the way that it was entered.
    const reached = new Map<number, { cost: number; before: number }>();
    const queue: number[][] = [];
    function offer(x: number, y: number, way: number, sofar: number, before: number): void {
      const at = sheet.indexOf(x, y);
      if (at < 0 || isSolid[at]) return;
      const [along, beside] = way % 2 ? [HORIZONTAL, area.cols] : [VERTICAL, 1];
      const busy = arms[at]! & along ? COST.sharing : arms[at] ? COST.crossing : 0;
      const isHugging =
        isSolid[at - beside] || isSolid[at + beside] || (way % 2 === 0 && (arms[at - 1]! | arms[at + 1]!) & VERTICAL);
      const [state, cost] = [
        at * 4 + way,
        sofar + (way % 2 ? COST.col : COST.row) + busy + (isHugging ? COST.hugging : 0),
      ];
      if (cost >= (reached.get(state)?.cost ?? Infinity)) return;
      reached.set(state, { cost, before });
      (queue[cost + left(x, y)] ??= []).push(state);
    }
    for (const { x, y, way, cost } of portsOf(from, sheet)) offer(x, y, way, cost, -1);

    let best: { state: number; cost: number } | undefined;
    for (let least = 0; least < Math.min(queue.length, best?.cost ?? Infinity); least++) {
      for (let state; (state = queue[least]?.pop()) !== undefined;) {
        if (this.#budget-- <= 0) return undefined;
        const [{ cost }, { x, y }, way] = [reached.get(state)!, cellOf(state), state & 3];
        // A head must not lie on another line.
        const total = cost + (goals.get(state) ?? Infinity) + (arms[state >> 2] ? COST.sharing : 0);
        if (total < (best?.cost ?? Infinity)) best = { state, cost: total };
        for (const next of [(way + 1) % 4, (way + 3) % 4, way]) {
          const bend = next === way ? 0 : COST.bend + (arms[state >> 2] ? COST.sharing : 0);
          offer(x + WAYS[next]!.dx, y + WAYS[next]!.dy, next, cost + bend, state);
        }
      }
    }
    if (!best) return undefined;
    const states: number[] = [];
    for (let state = best.state; state >= 0; state = reached.get(state)!.before) states.unshift(state);
    const stepFrom = (state: number, sign: number) => {
      const [{ x, y }, { dx, dy }] = [cellOf(state), WAYS[state & 3]!];
      return { x: x + sign * dx, y: y + sign * dy };
    };
    return [stepFrom(states[0]!, -1), ...states.map(cellOf), stepFrom(best.state, 1)];
  }
}
