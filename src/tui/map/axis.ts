// The columns of a map, or its rows: slots and channels by turns, each as large as what lies in it needs.

export interface AxisSpec {
  readonly first: number;
  readonly last: number;
  sizeOf(index: number): number;
  /** How many there are in the channel before each slot. */
  readonly tracks: ReadonlyMap<number, number>;
  stepFor(tracks: number): number;
  readonly gap: number;
  readonly margin: number;
  /** The room that a group's frame takes at each end, and the first and last slot of each frame. */
  readonly frame: number;
  readonly framed: readonly (readonly [number, number])[];
}

export class Axis {
  readonly length: number;
  readonly #starts: number[] = [];
  readonly #channels: { start: number; step: number }[] = [];

  constructor(private readonly spec: AxisSpec) {
    const { first, last, gap, margin, frame, framed } = spec;
    const [opening, closing] = [new Set(framed.map(([start]) => start)), new Set(framed.map(([, end]) => end + 1))];
    let at = 0;
    for (let index = first; index <= last + 1; index++) {
      const tracks = spec.tracks.get(index) ?? 0;
      const step = spec.stepFor(tracks);
      const bundle = tracks && (tracks - 1) * step + 1;
      const [before, after] = [closing.has(index) ? frame : 0, opening.has(index) ? frame : 0];
      const isOuter = index === first || index > last;
      const inner = Math.max(gap - Math.max(before, after), bundle && bundle + 2 * margin);
      const room = isOuter ? bundle && bundle + Math.min(margin, 2) : inner;
      const lead = index === first ? 0 : isOuter ? room - bundle : (room - bundle) >> 1;
      this.#channels.push({ start: at + before + lead, step });
      at += before + room + after;
      if (index > last) break;
      this.#starts.push(at);
      at += spec.sizeOf(index);
    }
    this.length = at;
  }

  /** Past either end, slots go on at an even pace. */
  start(index: number): number {
    const { first, last, gap } = this.spec;
    const pace = this.spec.sizeOf(index) + gap;
    if (index < first) return (index - first) * pace;
    return index > last ? this.length + gap + (index - last - 1) * pace : this.#starts[index - first]!;
  }

  middle(index: number): number {
    return this.start(index) + (this.spec.sizeOf(index) >> 1);
  }

  /** Just past the slot. */
  end(index: number): number {
    return this.start(index) + this.spec.sizeOf(index);
  }

  track(channel: number, number: number): number {
    const { start, step } = this.#channels[channel - this.spec.first]!;
    return start + number * step;
  }

  nearest(position: number): number {
    const distance = (index: number) => Math.abs(this.middle(index) - position);
    let index = this.spec.first;
    for (const step of [1, -1]) while (distance(index + step) < distance(index)) index += step;
    return index;
  }
}
