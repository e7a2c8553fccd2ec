// Which way each cable goes among the slots, before anything has a size. Between the slots run channels; a route is a
// chain of straight rails, each either a lane that leaves a box or a track in a channel. No two cables share a rail.
import { covers, slotKey, type Block, type Slot } from '../../core/canvas/slots.ts';

export interface Rail {
  readonly isVertical: boolean;
  readonly isTrack: boolean;
  /** A lane's column or row. A track lies in the channel just before this column or row. */
  readonly index: number;
  /** A track's number in its channel, or a lane's distance from the middle of its column or row. */
  offset: number;
}

/** A lane from a box's top or bottom into a channel. Its offset is settled once all its neighbours are known. */
export interface Port {
  readonly lane: Rail;
  readonly track: Rail;
  /** The rail after the track. */
  readonly onward: Rail;
  readonly slot: Slot;
  readonly far: Slot;
}

export interface Route {
  readonly from: Slot;
  readonly to: Slot;
  /** Vertical and horizontal by turns. */
  readonly rails: readonly Rail[];
}

const lane = (isVertical: boolean, index: number, offset = 0): Rail => ({ isVertical, isTrack: false, index, offset });
const track = (isVertical: boolean, index: number): Rail => ({ isVertical, isTrack: true, index, offset: 0 });
/** The channel that is reached first on the way from one column or row to another. */
const channelTowards = (from: number, to: number) => (to > from ? from + 1 : from);

/** The channels on both sides of a column or row; where a frame has one of them inside it, that one. */
const channelsBeside = (index: number, first?: number, last?: number) =>
  (index === first) === (index === last) ? [index + 1, index] : [index === first ? index + 1 : index];

class Router {
  readonly #cards: Set<number>;
  /** The lanes that are taken in the gap before a slot: on its left, as a bit for each, and the middle one above it. */
  readonly #sideLanes = new Map<number, number>();
  readonly #middleLanes = new Set<number>();
  readonly #corners = new Set<number>();
  /** How many tracks pass each slot, in the channel on its left and in the one above it. */
  readonly #loads = { vertical: new Map<number, number>(), horizontal: new Map<number, number>() };

  constructor(
    slots: readonly Slot[],
    private readonly frames: readonly Block[],
    private readonly sideReach: number,
  ) {
    this.#cards = new Set(slots.map(({ x, y }) => slotKey(x, y)));
  }

  /** Straight, or with one turn, along the middle of slots that are empty. */
  direct(a: Slot, b: Slot): Rail[] | undefined {
    if (a.y === b.y) return this.#claim(a, b, b) ? [lane(false, a.y)] : undefined;
    if (a.x === b.x) return this.#claim(a, a, b) ? [lane(true, a.x)] : undefined;
    if (this.#claim(a, { x: b.x, y: a.y }, b)) return [lane(false, a.y), lane(true, b.x)];
    if (this.#claim(b, { x: a.x, y: b.y }, a)) return [lane(true, a.x), lane(false, b.y)];
    return undefined;
  }

  throughChannels(a: Slot, b: Slot): Rail[] {
    const frame = this.frames.find((block) => covers(block, a.x, a.y) && covers(block, b.x, b.y));
    if (Math.abs(a.y - b.y) <= 1) {
      const rows = a.y === b.y ? channelsBeside(a.y, frame?.top, frame?.bottom) : [channelTowards(a.y, b.y)];
      return [lane(true, a.x), this.#leastLoaded(false, rows, a.x, b.x), lane(true, b.x)];
    }
    const columns =
      a.x === b.x
        ? channelsBeside(a.x, frame?.left, frame?.right)
        : [channelTowards(b.x, a.x), channelTowards(a.x, b.x)];
    const open = columns.filter((x) => (this.#sideLane(x, a, b) ?? this.#sideLane(x, b, a)) !== undefined);
    const between = a.x === b.x ? columns : [...columns, Math.ceil((a.x + b.x) / 2)];
    const trunk = this.#leastLoaded(true, open.length > 0 ? open : between, a.y, b.y);
    return [...this.#toTrunk(a, b, trunk), trunk, ...this.#toTrunk(b, a, trunk).reverse()];
  }

  #toTrunk(slot: Slot, far: Slot, { index }: Rail): Rail[] {
    const offset = this.#sideLane(index, slot, far);
    if (offset === undefined) {
      return [lane(true, slot.x), this.#leastLoaded(false, [channelTowards(slot.y, far.y)], slot.x, index)];
    }
    this.#takeSideLane(slotKey(index, slot.y), offset);
    return [lane(false, slot.y, offset)];
  }

  /** A free lane from a box's side into this channel. The first taken is nearest the far end, so that cables nest. */
  #sideLane(channel: number, slot: Slot, far: Slot): number | undefined {
    if (channel !== slot.x && channel !== slot.x + 1) return undefined;
    const taken = this.#sideLanes.get(slotKey(channel, slot.y)) ?? 0;
    for (let step = this.sideReach; step >= 0; step--) {
      const offset = step * Math.sign(far.y - slot.y);
      if ((taken & this.#bit(offset)) === 0) return offset;
    }
    return undefined;
  }

  #bit(offset: number): number {
    return 1 << (offset + this.sideReach);
  }

  #takeSideLane(gap: number, offset: number): void {
    this.#sideLanes.set(gap, (this.#sideLanes.get(gap) ?? 0) | this.#bit(offset));
  }

  /** Takes the way along `a`'s row to `corner`, and from there along the column to `b`, if all of it is free. */
  #claim(a: Slot, corner: Slot, b: Slot): boolean {
    const turn = slotKey(corner.x, corner.y);
    const isTurn = corner !== a && corner !== b;
    if (isTurn && (this.#cards.has(turn) || this.#corners.has(turn))) return false;
    const across: number[] = [];
    const down: number[] = [];
    for (let first = Math.min(a.x, corner.x), x = first + 1, last = Math.max(a.x, corner.x); x <= last; x++) {
      const gap = slotKey(x, a.y);
      if ((this.#sideLanes.get(gap) ?? 0) & this.#bit(0) || (x < last && this.#cards.has(gap))) return false;
      across.push(gap);
    }
    for (let first = Math.min(corner.y, b.y), y = first + 1, last = Math.max(corner.y, b.y); y <= last; y++) {
      const gap = slotKey(b.x, y);
      if (this.#middleLanes.has(gap) || (y < last && this.#cards.has(gap))) return false;
      down.push(gap);
    }
    for (const gap of across) this.#takeSideLane(gap, 0);
    for (const gap of down) this.#middleLanes.add(gap);
    if (isTurn) this.#corners.add(turn);
    return true;
  }

  #leastLoaded(isVertical: boolean, channels: readonly number[], from: number, to: number): Rail {
    const loads = isVertical ? this.#loads.vertical : this.#loads.horizontal;
    const [first, last] = [Math.min(from, to), Math.max(from, to)];
    const key = (channel: number, along: number) => (isVertical ? slotKey(channel, along) : slotKey(along, channel));
    let [best, least] = [channels[0]!, Infinity];
    for (const channel of channels.length > 1 ? new Set(channels) : []) {
      let peak = 0;
      for (let along = first; along <= last; along++) peak = Math.max(peak, loads.get(key(channel, along)) ?? 0);
      if (peak < least) [best, least] = [channel, peak];
    }
    for (let along = first; along <= last; along++) loads.set(key(best, along), (loads.get(key(best, along)) ?? 0) + 1);
    return track(isVertical, best);
  }
}

/** Short cables choose first. A box has `sideReach` lanes above the middle of each side, and as many below. */
export function routesOf(
  slots: readonly Slot[],
  frames: readonly Block[],
  ends: readonly (readonly [Slot, Slot])[],
  sideReach: number,
): Route[] {
  const router = new Router(slots, frames, sideReach);
  const lengths = ends.map(([a, b]) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y));
  const order = [...ends.keys()].sort((a, b) => lengths[a]! - lengths[b]!);
  const rails = new Array<Rail[] | undefined>(ends.length);
  for (const at of order) rails[at] = router.direct(...ends[at]!);
  for (const at of order) rails[at] ??= router.throughChannels(...ends[at]!);
  return ends.map(([from, to], at) => ({ from, to, rails: rails[at]! }));
}

export function portsOf(routes: readonly Route[]): Port[] {
  const ports: Port[] = [];
  for (const { from, to, rails } of routes) {
    const add = (slot: Slot, far: Slot, lane: Rail, track: Rail, onward: Rail) =>
      lane.isVertical && ports.push({ slot, far, lane, track, onward });
    if (rails.length < 3) continue;
    add(from, to, rails[0]!, rails[1]!, rails[2]!);
    add(to, from, rails.at(-1)!, rails.at(-2)!, rails.at(-3)!);
  }
  return ports;
}
