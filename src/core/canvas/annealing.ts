// Simulated annealing on a grid, as chips are placed (Betz and Rose's VPR): cards swap slots at random, over a range
// that shrinks, and a swap for the worse is taken less and less often. The time is in proportion to the cards.

export interface Tie {
  readonly to: number;
  readonly weight: number;
}

/** Cards are numbers here, and slots run from 0,0. */
export interface Problem {
  readonly cols: number;
  readonly rows: number;
  /** Cards from this number on stay where they are. */
  readonly movable: number;
  readonly ties: readonly (readonly Tie[])[];
  /** What a slot costs a card, whatever the others do. */
  rent(card: number, x: number, y: number): number;
}

export const OPEN_GROUND = 0;
const NOBODY = -1;
const STAGES = 40;
const COLDEST = 0.04;

/** A slot is wider than it is tall. A cable that must turn, or go round a card, costs more than a straight one. */
function lengthOf(dx: number, dy: number): number {
  const [across, down] = [Math.abs(dx), Math.abs(dy)];
  return 1.2 * across + down + (across + down === 1 ? 0 : across && down ? 0.5 : 1.2);
}

/** Mulberry32, so that the same workspace always gets the same layout. */
export function seeded(seed: number): () => number {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export class Board {
  readonly xs: Int32Array;
  readonly ys: Int32Array;
  /** By slot. A card moves only within the zone where it was put. */
  readonly zones: Int16Array;
  readonly #holders: Int16Array;

  constructor(private readonly problem: Problem) {
    const { cols, rows, ties } = problem;
    [this.xs, this.ys] = [new Int32Array(ties.length), new Int32Array(ties.length)];
    this.zones = new Int16Array(cols * rows);
    this.#holders = new Int16Array(cols * rows).fill(NOBODY);
  }

  put(card: number, x: number, y: number): void {
    this.xs[card] = x;
    this.ys[card] = y;
    this.#holders[y * this.problem.cols + x] = card;
  }

  isFree(x: number, y: number, zone: number): boolean {
    const slot = y * this.problem.cols + x;
    return this.zones[slot] === zone && this.#holders[slot] === NOBODY;
  }

  get cost(): number {
    return this.problem.ties.reduce((sum, _, card) => sum + this.#costOf(card, 0.5), 0);
  }

  anneal(random: () => number, swaps: number, heat: number, range: number): void {
    for (let stage = 0; stage <= STAGES; stage++) {
      const temperature = heat * (COLDEST / heat) ** (stage / STAGES);
      const reach = Math.max(2, Math.round(range * (1 - stage / STAGES) ** 3));
      for (let swap = 0; swap < swaps / STAGES; swap++) this.#trySwap(random, temperature, reach);
    }
  }

  #trySwap(random: () => number, temperature: number, reach: number): void {
    const { cols, rows, movable } = this.problem;
    const card = Math.floor(random() * movable);
    const fromX = this.xs[card]!;
    const fromY = this.ys[card]!;
    const x = fromX + Math.floor(random() * (2 * reach + 1)) - reach;
    const y = fromY + Math.floor(random() * (2 * reach + 1)) - reach;
    if (x < 0 || y < 0 || x >= cols || y >= rows) return;
    const from = fromY * cols + fromX;
    const to = y * cols + x;
    const other = this.#holders[to]!;
    if (other === card || other >= movable || this.zones[to] !== this.zones[from]) return;
    const before = this.#costOf(card) + this.#costOf(other);
    this.#swap(card, other, x, y);
    const rise = this.#costOf(card) + this.#costOf(other) - before;
    if (rise > 0 && random() >= Math.exp(-rise / temperature)) this.#swap(card, other, fromX, fromY);
  }

  #swap(card: number, other: number, x: number, y: number): void {
    if (other === NOBODY) this.#holders[this.ys[card]! * this.problem.cols + this.xs[card]!] = NOBODY;
    else this.put(other, this.xs[card]!, this.ys[card]!);
    this.put(card, x, y);
  }

  #costOf(card: number, shareOfTies = 1): number {
    if (card === NOBODY) return 0;
    const { xs, ys } = this;
    const x = xs[card]!;
    const y = ys[card]!;
    let sum = 0;
    for (const { to, weight } of this.problem.ties[card]!) sum += weight * lengthOf(xs[to]! - x, ys[to]! - y);
    return sum * shareOfTies + this.problem.rent(card, x, y);
  }
}
