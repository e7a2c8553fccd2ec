// One direction of a drawing, in cells. Text cannot shrink as a picture does, so the scale is uneven: each stretch gets
// its share of the room, or more where a label needs it. Nothing changes its order.

/** From one coordinate to a greater one there must be this many cells. */
export type Need = readonly [from: number, to: number, cells: number];

/** Coordinates this close are one, so that what lines up in the drawing lines up in cells. */
const ALIKE = 1.5;
/** However far apart two things are. */
const LONGEST_STRETCH = 60;
const HALVINGS = 8;

/** The index of the last that is not above `value`, or 0. */
function floorIn(sorted: readonly number[], value: number): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (sorted[middle]! <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function interpolate(from: readonly number[], to: readonly number[], value: number, outerSlope: number): number {
  const at = floorIn(from, value);
  const isOutside = value < from[0]! || at === from.length - 1;
  const slope = isOutside ? outerSlope : (to[at + 1]! - to[at]!) / (from[at + 1]! - from[at]!);
  return to[at]! + (value - from[at]!) * slope;
}

export class Axis {
  /** In cells for each pixel, where nothing needs more. */
  scale = 0;
  readonly #stops: number[] = [];
  readonly #needs: { from: number; cells: number }[][];
  #cells: number[] = [];

  /** `natural` is the scale at which the drawing has its own size. */
  constructor(
    needs: readonly Need[],
    private readonly natural: number,
  ) {
    for (const value of needs.flatMap(([from, to]) => [from, to]).sort((a, b) => a - b))
      if (value - (this.#stops.at(-1) ?? -Infinity) > ALIKE) this.#stops.push(value);
    if (this.#stops.length === 0) this.#stops.push(0);
    this.#needs = this.#stops.map(() => []);
    for (const [from, to, cells] of needs) {
      const [first, last] = [floorIn(this.#stops, from), floorIn(this.#stops, to)];
      if (first < last) this.#needs[last]!.push({ from: first, cells });
    }
    this.setScale(0);
  }

  get length(): number {
    return Math.ceil(this.#cells.at(-1)!);
  }

  setScale(scale: number): this {
    const cells = [0];
    for (let at = 1; at < this.#stops.length; at++) {
      const share = cells[at - 1]! + Math.min(LONGEST_STRETCH, scale * (this.#stops[at]! - this.#stops[at - 1]!));
      cells.push(this.#needs[at]!.reduce((most, need) => Math.max(most, cells[need.from]! + need.cells), share));
    }
    [this.scale, this.#cells] = [scale, cells];
    return this;
  }

  /** Takes the largest scale, up to the natural one, at which it fits; or the smallest, if none does. */
  fit(room: number): void {
    let [low, high] = [0, this.natural];
    if (this.setScale(high).length <= room) return;
    for (let step = 0; step < HALVINGS; step++) {
      if (this.setScale((low + high) / 2).length <= room) low = this.scale;
      else high = this.scale;
    }
    this.setScale(low);
  }

  toCell(value: number): number {
    const at = floorIn(this.#stops, value);
    const isAtStop = value >= this.#stops[at]! && value - this.#stops[at]! <= ALIKE;
    return isAtStop ? this.#cells[at]! : interpolate(this.#stops, this.#cells, value, this.natural);
  }

  toPixel(cell: number): number {
    return interpolate(this.#cells, this.#stops, cell, 1 / this.natural);
  }
}
