// Where lines meet shapes.
import { between, centreOf, distance, turned, type Box, type Element, type Point } from '../element.ts';

/** Between an arrow's tip and its shape. */
export const GAP = 5;
const HALVINGS = 24;

/** How far a point lies outside a shape's outline; negative inside. Exact on the outline, and near enough beside it. */
export function beyond(shape: Element, point: Point): number {
  const centre = centreOf(shape);
  const [px, py] = turned(point, centre, -(shape.angle ?? 0));
  const [x, y] = [Math.abs(px - centre[0]), Math.abs(py - centre[1])];
  const [a, b] = [Math.max(1, Math.abs(shape.width) / 2), Math.max(1, Math.abs(shape.height) / 2)];
  if (shape.type === 'diamond') return (x / a + y / b - 1) / Math.hypot(1 / a, 1 / b);
  if (shape.type !== 'ellipse') return Math.max(x - a, y - b);
  const radius = Math.hypot(x / a, y / b);
  return radius < 0.5 ? -Math.min(a, b) / 2 : (radius * (radius - 1)) / Math.hypot(x / a ** 2, y / b ** 2);
}

/** Where the line from a point in a shape to one outside leaves it, with the gap. */
export function exitOf(shape: Element, inner: Point, outer: Point): Point {
  if (beyond(shape, outer) <= GAP) {
    // Shapes that touch or overlap: look further along the same line.
    const reach = Math.abs(shape.width) + Math.abs(shape.height) + 4 * GAP;
    const length = distance(inner, outer);
    outer = length < 0.01 ? [inner[0] + reach, inner[1]] : between(inner, outer, reach / length);
  }
  for (let step = 0; step < HALVINGS; step++) {
    const middle = between(inner, outer);
    if (beyond(shape, middle) < GAP) inner = middle;
    else outer = middle;
  }
  return outer;
}

/** Whether the segment passes through the box (Liang and Barsky's test). */
export function crosses([x1, y1]: Point, [x2, y2]: Point, { x, y, width, height }: Box): boolean {
  let [enter, leave] = [0, 1];
  for (const [from, step, low, high] of [[x1, x2 - x1, x, x + width] as const, [y1, y2 - y1, y, y + height] as const]) {
    if (step === 0) {
      if (from <= low || from >= high) return false;
      continue;
    }
    const [one, other] = [(low - from) / step, (high - from) / step];
    [enter, leave] = [Math.max(enter, Math.min(one, other)), Math.min(leave, Math.max(one, other))];
  }
  return enter < leave;
}
