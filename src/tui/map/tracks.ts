// Gives each cable a track of its own in every channel, and a port of its own on each box, in an order that avoids
// crossings. This is channel routing as on a chip, where a channel is made as wide as its tracks need.
import { slotKey } from '../../core/canvas/slots.ts';
import { portsOf, type Port, type Rail, type Route } from './routes.ts';

/** A cable's stretch of a channel. At each end it turns to the channel's near side (-1) or its far side (1). */
interface Stretch {
  readonly rail: Rail;
  readonly start: number;
  readonly end: number;
  readonly startTurn: number;
  readonly endTurn: number;
}

/** Beyond this many, tracks are packed as tightly as they go, whatever crosses. */
const MOST_ORDERED_TRACKS = 8;

function addTo<Item>(lists: Map<number, Item[]>, key: number, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

const overlap = (a: Stretch, b: Stretch) => a.start <= b.end && b.start <= a.end;

/** From the near side to the far: loops from the near side, inner ones first; steps across; loops from the far side. */
function byNesting(a: Stretch, b: Stretch): number {
  const kind = ({ startTurn, endTurn }: Stretch) => 2 * startTurn + endTurn;
  if (kind(a) !== kind(b)) return kind(a) - kind(b);
  if (a.startTurn === a.endTurn) return a.startTurn * (b.end - b.start - (a.end - a.start));
  return a.startTurn * (a.start + a.end - (b.start + b.end));
}

/** The left-edge algorithm, which needs the fewest tracks. */
function pack(stretches: Stretch[]): number {
  const ends: number[] = [];
  for (const { rail, start, end } of stretches.sort((a, b) => a.start - b.start)) {
    const free = ends.findIndex((last) => last < start);
    rail.offset = free < 0 ? ends.length : free;
    ends[rail.offset] = end;
  }
  return ends.length;
}

function stack(stretches: Stretch[]): number {
  let count = 0;
  stretches.sort(byNesting).forEach((stretch, at) => {
    const before = stretches.slice(0, at).filter((other) => overlap(other, stretch));
    stretch.rail.offset = Math.max(-1, ...before.map(({ rail }) => rail.offset)) + 1;
    count = Math.max(count, stretch.rail.offset + 1);
  });
  for (let at = stretches.length - 1; at >= 0 && stretches[at]!.startTurn + stretches[at]!.endTurn === 2; at--) {
    const after = stretches.slice(at + 1).filter((other) => overlap(other, stretches[at]!));
    stretches[at]!.rail.offset = Math.min(count, ...after.map(({ rail }) => rail.offset)) - 1;
  }
  return count;
}

function assign(stretches: Stretch[]): number {
  const fewest = pack(stretches);
  if (fewest === 1 || fewest > MOST_ORDERED_TRACKS) return fewest;
  const ordered = stack(stretches);
  return ordered <= fewest + 2 ? ordered : pack(stretches);
}

/**
 * Numbers the tracks that run one way, and gives how many each channel has.
 * `positionOf` tells how far along a channel the rail lies that meets a track.
 */
export function assignTracks(
  routes: readonly Route[],
  isVertical: boolean,
  positionOf: (rail: Rail) => number,
): Map<number, number> {
  const channels = new Map<number, Stretch[]>();
  for (const { from, to, rails } of routes) {
    for (let at = 1; at < rails.length - 1; at++) {
      const rail = rails[at]!;
      if (rail.isVertical !== isVertical) continue;
      const turnTo = (next: Rail | undefined, slot: typeof from) =>
        (next?.index ?? (isVertical ? slot.x : slot.y)) < rail.index ? -1 : 1;
      const [turnBack, turnOn] = [turnTo(rails[at - 2], from), turnTo(rails[at + 2], to)];
      const [back, on] = [positionOf(rails[at - 1]!), positionOf(rails[at + 1]!)];
      const stretch =
        back <= on
          ? { rail, start: back, end: on, startTurn: turnBack, endTurn: turnOn }
          : { rail, start: on, end: back, startTurn: turnOn, endTurn: turnBack };
      addTo(channels, rail.index, stretch);
    }
  }
  return new Map([...channels].map(([index, stretches]) => [index, assign(stretches)]));
}

/** Rails in their order across the map, before their places are known. Horizontal tracks have no numbers by then. */
export const roughPosition = ({ index, isTrack, offset }: Rail): number =>
  isTrack ? 2 * index + offset / 1e6 : 2 * index + 1 + offset / 1e3;

/**
 * Spreads the ports outwards from the middle of each box, towards where they are going. The box above a gap and the
 * box below it share its lanes, so that their cables never meet. Gives the farthest lane of each slot.
 */
export function assignPorts(routes: readonly Route[]): Map<number, number> {
  const fans = new Map<number, { port: Port; way: number; rank: number }[]>();
  for (const port of portsOf(routes)) {
    const { lane, track, onward, slot, far } = port;
    const run = (onward.isTrack ? roughPosition(onward) : 2 * onward.index + 1) - (2 * lane.index + 1);
    // From the middle: those that cross the channel, nearest first, then those that loop back, farthest first.
    const rank = far.y === slot.y ? 1e5 - Math.abs(run) : Math.abs(run);
    addTo(fans, 2 * slotKey(lane.index, track.index) + Number(run > 0), { port, way: Math.sign(run), rank });
  }
  const reaches = new Map<number, number>();
  for (const fan of fans.values()) {
    fan.sort((a, b) => a.rank - b.rank);
    fan.forEach(({ port: { lane, slot }, way }, at) => {
      const key = slotKey(slot.x, slot.y);
      lane.offset = way * (at + 1);
      reaches.set(key, Math.max(reaches.get(key) ?? 0, at + 1));
    });
  }
  return reaches;
}
