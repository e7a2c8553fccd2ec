// The way of an arrow between its shapes. Excalidraw works that out only while someone drags in its editor.
import {
  around,
  between,
  boxOf,
  centreOf,
  cornersOf,
  distance,
  grown,
  holds,
  overlap,
  pathOf,
  through,
  type Box,
  type Element,
  type Point,
} from '../element.ts';
import { beyond, crosses, exitOf, GAP } from './outline.ts';

/** A detour keeps this far from what it passes. Its curve cuts the corner a little. */
const CLEARANCE = 26;
const MOST_OBSTACLES = 12;
/** In pixels of length. */
const BEND_COST = 60;
/** Between arrows that join the same two shapes. */
const LANE = 60;
const LOOP = 46;
/** An end this near to an outline meets it. */
export const NEAR = 24;

/** A shape, or where a loose end lies. */
export type End = Element | Point;
const isLoose = (end: End): end is Point => Array.isArray(end);
const aimOf = (end: End): Point => (isLoose(end) ? end : centreOf(end));
const extentOf = (end: End): Box => (isLoose(end) ? around([end]) : boxOf(end));

/** Level or upright if the two face each other well enough; else from centre to centre. */
function aims(start: End, end: End): [Point, Point] {
  const [from, to, a, b] = [aimOf(start), aimOf(end), extentOf(start), extentOf(end)];
  const slack = (one: End, size: number) => (isLoose(one) ? 0 : size * (one.type === 'rectangle' ? 0.3 : 0.05));
  for (const [axis, size] of [[0, 'width'] as const, [1, 'height'] as const]) {
    const [own, other] = [slack(start, a[size]), slack(end, b[size])];
    if (Math.abs(from[axis] - to[axis]) > own + other || own + other === 0) continue;
    const shared = from[axis] + ((to[axis] - from[axis]) * own) / (own + other);
    const moved = (point: Point): Point => (axis === 0 ? [shared, point[1]] : [point[0], shared]);
    return [moved(from), moved(to)];
  }
  return [from, to];
}

/** The shortest way round the boxes, by their corners (Dijkstra). Gives the bends, or none if there is no way. */
function detour(from: Point, to: Point, boxes: readonly Box[], ends: readonly Box[]): Point[] {
  const walls = boxes.map((box) => grown(box, CLEARANCE / 2));
  const isFree = (point: Point) => ![...walls, ...ends].some((box) => holds(box, around([point])));
  const nodes = [from, to, ...boxes.flatMap((box) => cornersOf(grown(box, CLEARANCE))).filter(isFree)];
  const open = new Map([[0, { cost: 0, bends: [] as Point[] }]]);
  const done = new Set<number>();
  while (open.size > 0) {
    const [at, { cost, bends }] = [...open].reduce((best, one) => (one[1].cost < best[1].cost ? one : best));
    if (at === 1) return bends.slice(0, -1);
    open.delete(at);
    done.add(at);
    nodes.forEach((node, next) => {
      const total = cost + distance(nodes[at]!, node) + BEND_COST;
      if (done.has(next) || total >= (open.get(next)?.cost ?? Infinity)) return;
      if (!walls.some((wall) => crosses(nodes[at]!, node, wall)))
        open.set(next, { cost: total, bends: [...bends, node] });
    });
  }
  return [];
}

function loopOn(shape: Element, lane: number): Point[] {
  const [{ x, width, height }, [, middle]] = [boxOf(shape), centreOf(shape)];
  const [out, rise] = [x + width + LOOP * (1 + Math.abs(lane) / 2), Math.max(14, height / 3)];
  return [
    [out - LOOP / 4, middle - rise],
    [out, middle],
    [out - LOOP / 4, middle + rise],
  ];
}

function elbows(from: Point, to: Point, a: Box, b: Box): Point[] {
  const gapOf = (at: 'x' | 'y', size: 'width' | 'height') =>
    [Math.min(a[at] + a[size], b[at] + b[size]), Math.max(a[at], b[at])] as const;
  const [[left, right], [top, bottom]] = [gapOf('x', 'width'), gapOf('y', 'height')];
  if (from[0] === to[0] || from[1] === to[1]) return [];
  return [from, to].map(([x, y]) => (right - left > bottom - top ? [(left + right) / 2, y] : [x, (top + bottom) / 2]));
}

/** `lane` parts the arrows that join the same two shapes: 0 is straight, and others bow to either side. */
export function route(
  start: End,
  end: End,
  { lane, isElbowed, obstacles }: { lane: number; isElbowed: boolean; obstacles: () => readonly Box[] },
): Point[] {
  let [from, to] = aims(start, end);
  const [a, b] = [extentOf(start), extentOf(end)];
  let bends: Point[] = [];
  if (start === end && !isLoose(start)) bends = loopOn(start, lane);
  else if (isElbowed) bends = elbows(from, to, a, b);
  else {
    const region = grown(around([from, to]), 200);
    const near = obstacles().filter((box) => overlap(box, region) && !overlap(box, a) && !overlap(box, b));
    if (lane !== 0) {
      const [x, y] = between(
        isLoose(start) ? from : exitOf(start, from, to),
        isLoose(end) ? to : exitOf(end, to, from),
      );
      const share = (lane * LANE) / Math.max(1, distance(from, to));
      bends = [[x - (to[1] - from[1]) * share, y + (to[0] - from[0]) * share]];
    }
    const isHit = (box: Box) => [from, ...bends].some((point, at) => crosses(point, bends[at] ?? to, grown(box, GAP)));
    if (near.some(isHit)) {
      [from, to] = [aimOf(start), aimOf(end)];
      const away = (box: Box) => (isHit(box) ? 0 : distance(centreOf(box), from) + distance(centreOf(box), to));
      const nearest = near.map((box) => ({ box, away: away(box) })).sort((p, q) => p.away - q.away);
      const boxes = nearest.slice(0, MOST_OBSTACLES).map(({ box }) => grown(box, Math.abs(lane) * CLEARANCE));
      bends = detour(from, to, boxes, [a, b]);
    }
  }
  return [
    isLoose(start) ? start : exitOf(start, from, bends[0] ?? to),
    ...bends,
    isLoose(end) ? end : exitOf(end, to, bends.at(-1) ?? from),
  ];
}

export const meets = (shape: Element, point: Point) => Math.abs(beyond(shape, point)) <= NEAR;

/** The same way, with each bound end drawn out or cut back to its outline. Undefined if that way no longer leads there. */
export function trimmed(arrow: Element, ends: readonly (Element | undefined)[]): Point[] | undefined {
  const path = pathOf(arrow);
  for (const shape of ends) {
    if (shape) {
      while (path.length > 2 && beyond(shape, path[1]!) <= 2 * GAP) path.splice(0, 1);
      const [tip, next] = path;
      if (!tip || !next || beyond(shape, next) <= 2 * GAP) return undefined;
      const inner = [0, 2 * GAP, NEAR, 2 * NEAR]
        .map((further) => between(next, tip, 1 + further / Math.max(1, distance(next, tip))))
        .find((point) => beyond(shape, point) < 0);
      if (!inner) return undefined;
      path[0] = exitOf(shape, inner, next);
    }
    path.reverse();
  }
  return path;
}

/** An elbow arrow's bindings hold where on the shape it ends, in shares of its sides. */
export function laid(arrow: Element, path: readonly Point[], ends: readonly (Element | undefined)[]): Element {
  const bindingAt = (shape: Element | undefined, [x, y]: Point) =>
    shape && {
      elementId: shape.id,
      focus: 0,
      gap: GAP,
      ...(arrow.elbowed === true && {
        fixedPoint: [(x - shape.x) / (shape.width || 1), (y - shape.y) / (shape.height || 1)],
      }),
    };
  return {
    ...arrow,
    ...through(path),
    angle: 0,
    ...(arrow.elbowed === true && { fixedSegments: null }),
    startBinding: bindingAt(ends[0], path[0]!) ?? null,
    endBinding: bindingAt(ends[1], path.at(-1)!) ?? null,
  };
}
