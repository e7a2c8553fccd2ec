// Where every box, frame and cable of a map lies, in cells. Pure: it knows no state, colour or screen.
import type { Card, Pair, Workspace } from '../../core/canvas/model.ts';
import { boundsOf, groupBlocks, slotKey, type GroupBlock, type Places, type Slot } from '../../core/canvas/slots.ts';
import type { Rect } from '../../core/canvas/tabs.ts';
import type { Size } from '../../core/machines/machine.ts';
import { Axis } from './axis.ts';
import { wantedCols } from './faces.ts';
import { routesOf, type Rail, type Route } from './routes.ts';
import type { Scale } from './scales.ts';
import { assignPorts, assignTracks, roughPosition } from './tracks.ts';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface CardBox extends Rect {
  readonly card: Card;
  readonly slot: Slot;
}

export interface GroupFrame extends Rect {
  readonly group: number;
  readonly title: string;
}

export interface Wire {
  readonly ends: Pair;
  /** From the border of the first card's box, corner by corner, to the border of the second's. */
  readonly points: readonly Point[];
}

export interface Plan extends Size {
  readonly scale: Scale;
  readonly boxes: ReadonlyMap<string, CardBox>;
  readonly frames: readonly GroupFrame[];
  readonly wires: readonly Wire[];
  /** Any slot's place, whether or not it has a card, and the slot nearest a point. */
  rectOf(slot: Slot): Rect;
  slotAt(point: Point): Slot;
}

export interface Sketch extends Pick<Workspace, 'cards' | 'groups'> {
  readonly places: Places;
  /** Cables, and whatever else is drawn as one. Each pair is there once. */
  readonly links: readonly Pair[];
}

/** From a box to its group's frame. */
const FRAME = { cols: 2, rows: 1 };
/** Up to this many tracks side by side have a column between them. */
const MOST_SPACED_TRACKS = 4;
/** Ports are this far apart where the box has room. */
const PORT_STEP = 3;

export const contains = ({ x, y, cols, rows }: Rect, point: Point): boolean =>
  point.x >= x && point.x < x + cols && point.y >= y && point.y < y + rows;

export const meet = (a: Rect, b: Rect): boolean =>
  a.x < b.x + b.cols && b.x < a.x + a.cols && a.y < b.y + b.rows && b.y < a.y + a.rows;

export const grown = ({ x, y, cols, rows }: Rect, by: number): Rect => ({
  x: x - by,
  y: y - by,
  cols: cols + 2 * by,
  rows: rows + 2 * by,
});

export const middleOf = ({ x, y, cols, rows }: Rect): Point => ({ x: x + (cols >> 1), y: y + (rows >> 1) });

function titlesOf(blocks: readonly GroupBlock[], groups: Sketch['groups']): string[] {
  return blocks.map((block) => {
    const parts = blocks.filter(({ group }) => group === block.group);
    const { name } = groups[block.group]!;
    return parts.length > 1 ? `${name} ${parts.indexOf(block) + 1}/${parts.length}` : name;
  });
}

function pointsOf({ rails }: Route, from: Rect, to: Rect, at: (rail: Rail) => number): Point[] {
  const corners = rails.slice(1).map((rail, before) => {
    const [here, last] = [at(rail), at(rails[before]!)];
    return rail.isVertical ? { x: here, y: last } : { x: last, y: here };
  });
  const onBorder = (box: Rect, lane: Rail, next: Point) =>
    lane.isVertical
      ? { x: at(lane), y: next.y < box.y ? box.y : box.y + box.rows - 1 }
      : { x: next.x < box.x ? box.x : box.x + box.cols - 1, y: at(lane) };
  return [onBorder(from, rails[0]!, corners[0] ?? to), ...corners, onBorder(to, rails.at(-1)!, corners.at(-1) ?? from)];
}

export function planOf({ cards, groups, places, links }: Sketch, scale: Scale): Plan {
  const slotOf = (id: string) => places.get(id)!;
  const slots = cards.map(({ id }) => slotOf(id));
  const bounds = boundsOf(slots);
  const blocks = groupBlocks(groups, places);
  const ends = links.map(([a, b]) => [slotOf(a), slotOf(b)] as const);
  const routes = routesOf(slots, blocks, ends, (scale.rows - 3) / 2);
  const verticalTracks = assignTracks(routes, true, roughPosition);
  const reaches = assignPorts(routes);
  const reachOf = ({ x, y }: Slot) => reaches.get(slotKey(x, y)) ?? 0;

  // Boxes in a column are equally wide, except that one with very many cables grows to give each a port.
  const [textCols, mostReach] = [new Map<number, number>(), new Map<number, number>()];
  cards.forEach((card, at) => {
    const slot = slots[at]!;
    const wanted = Math.min(scale.mostCols, wantedCols(card, scale.zoom) | 1);
    textCols.set(slot.x, Math.max(textCols.get(slot.x) ?? scale.leastCols, wanted));
    mostReach.set(slot.x, Math.max(mostReach.get(slot.x) ?? 0, reachOf(slot)));
  });
  const colsOf = (x: number, reach = 0) => Math.max(textCols.get(x) ?? scale.leastCols, 2 * reach + 3);
  const columns = new Axis({
    first: bounds.left,
    last: bounds.right,
    sizeOf: (x) => colsOf(x, mostReach.get(x)),
    tracks: verticalTracks,
    stepFor: (tracks) => (tracks <= MOST_SPACED_TRACKS ? 2 : 1),
    gap: scale.gap.cols,
    margin: scale.margin.cols,
    frame: FRAME.cols,
    framed: blocks.map(({ left, right }) => [left, right]),
  });
  function xOf({ isTrack, index, offset }: Rail): number {
    if (isTrack) return columns.track(index, offset);
    const step = Math.floor((colsOf(index) - 5) / 2 / (mostReach.get(index) || 1));
    return columns.middle(index) + offset * Math.max(1, Math.min(PORT_STEP, step));
  }
  const rows = new Axis({
    first: bounds.top,
    last: bounds.bottom,
    sizeOf: () => scale.rows,
    tracks: assignTracks(routes, false, xOf),
    stepFor: () => 1,
    gap: scale.gap.rows,
    margin: scale.margin.rows,
    frame: FRAME.rows,
    framed: blocks.map(({ top, bottom }) => [top, bottom]),
  });
  const yOf = ({ isTrack, index, offset }: Rail) => (isTrack ? rows.track(index, offset) : rows.middle(index) + offset);

  function rectOf(slot: Slot): Rect {
    const cols = colsOf(slot.x, reachOf(slot));
    return { x: columns.middle(slot.x) - (cols >> 1), y: rows.start(slot.y), cols, rows: scale.rows };
  }
  const boxes = new Map(cards.map((card, at) => [card.id, { ...rectOf(slots[at]!), card, slot: slots[at]! }]));
  const titles = titlesOf(blocks, groups);
  const frames = blocks.map(({ group, left, top, right, bottom }, at) => {
    const [x, y] = [columns.start(left) - FRAME.cols, rows.start(top) - FRAME.rows];
    const size = { cols: columns.end(right) + FRAME.cols - x, rows: rows.end(bottom) + FRAME.rows - y };
    return { group, title: titles[at]!, x, y, ...size };
  });
  const positionOf = (rail: Rail) => (rail.isVertical ? xOf(rail) : yOf(rail));
  const wires = links.map((pair, at) => ({
    ends: pair,
    points: pointsOf(routes[at]!, boxes.get(pair[0])!, boxes.get(pair[1])!, positionOf),
  }));
  const slotAt = ({ x, y }: Point) => ({ x: columns.nearest(x), y: rows.nearest(y) });
  return { scale, cols: columns.length, rows: rows.length, boxes, frames, wires, rectOf, slotAt };
}
