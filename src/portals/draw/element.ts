// Excalidraw's elements, as far as we read them. Fields that we do not know pass through untouched.
import { randomInt } from 'node:crypto';

export type Point = readonly [x: number, y: number];

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Binding {
  readonly elementId: string;
  readonly [other: string]: unknown;
}

/** Values are replaced, never edited, so a changed element is a different object. */
export interface Element extends Box {
  readonly id: string;
  readonly type: string;
  readonly angle?: number;
  readonly isDeleted?: boolean;
  readonly version?: number;
  readonly strokeColor?: string;
  readonly backgroundColor?: string;
  readonly strokeStyle?: string;
  readonly roughness?: number;
  readonly groupIds?: readonly string[];
  readonly frameId?: string | null;
  readonly boundElements?: readonly { readonly id: string; readonly type: string }[] | null;
  readonly customData?: Readonly<Record<string, unknown>>;
  /** As it is shown, wrapped; `originalText` is as it was typed. */
  readonly text?: string;
  readonly originalText?: string;
  readonly containerId?: string | null;
  readonly fontSize?: number;
  readonly fontFamily?: number;
  readonly lineHeight?: number;
  readonly textAlign?: string;
  readonly verticalAlign?: string;
  /** From `x` and `y`. */
  readonly points?: readonly Point[];
  readonly startBinding?: Binding | null;
  readonly endBinding?: Binding | null;
  readonly startArrowhead?: string | null;
  readonly endArrowhead?: string | null;
  /** A frame's. */
  readonly name?: string | null;
  readonly fileId?: string | null;
  readonly [other: string]: unknown;
}

export const INK = '#1e1e1e';
export const ENDS = ['startBinding', 'endBinding'] as const;

export const isShape = ({ type }: Element) => type === 'rectangle' || type === 'ellipse' || type === 'diamond';
export const isFrame = ({ type }: Element) => type === 'frame' || type === 'magicframe';
export const isLinear = (element: Element) => element.points !== undefined;
export const endsOf = (arrow: Element) => ENDS.map((end) => arrow[end]?.elementId);

export const pathOf = ({ x, y, points = [] }: Element): Point[] => points.map(([dx, dy]) => [x + dx, y + dy]);
export const centreOf = ({ x, y, width, height }: Box): Point => [x + width / 2, y + height / 2];
export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const between = (a: Point, b: Point, share = 0.5): Point => [
  a[0] + (b[0] - a[0]) * share,
  a[1] + (b[1] - a[1]) * share,
];

export function around(points: Iterable<Point>): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points)
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  return left > right
    ? { x: 0, y: 0, width: 0, height: 0 }
    : { x: left, y: top, width: right - left, height: bottom - top };
}

export const cornersOf = ({ x, y, width, height }: Box): Point[] => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];

export function turned([x, y]: Point, [cx, cy]: Point, angle = 0): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return angle ? [cx + (x - cx) * cos - (y - cy) * sin, cy + (x - cx) * sin + (y - cy) * cos] : [x, y];
}

/** The points of a line, or the corners of anything else, as they lie when it is turned. */
export function outlineOf(element: Element): Point[] {
  const points = element.points?.length ? pathOf(element) : cornersOf(element);
  const centre = centreOf(around(points));
  return points.map((point) => turned(point, centre, element.angle));
}

export const boxOf = (element: Element): Box => around(outlineOf(element));
export const boundsOf = (elements: readonly Element[]): Box => around(elements.flatMap(outlineOf));

export const grown = ({ x, y, width, height }: Box, by: number): Box => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

export const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export const holds = (outer: Box, inner: Box) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  outer.x + outer.width >= inner.x + inner.width &&
  outer.y + outer.height >= inner.y + inner.height;

export const tidy = (value: number) => Math.round(value * 100) / 100 + 0;

/** The fields of a line that passes through these points. */
export function through(path: readonly Point[]) {
  const [[x, y] = [0, 0]] = path;
  const { width, height } = around(path);
  const points = path.map((point): Point => [tidy(point[0] - x), tidy(point[1] - y)]);
  return { x: tidy(x), y: tidy(y), width: tidy(width), height: tidy(height), points };
}

export const nonce = () => randomInt(2 ** 31);
