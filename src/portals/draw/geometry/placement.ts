// Room for something new, clear of what is there.
import {
  around,
  boxOf,
  centreOf,
  distance,
  grown,
  overlap,
  pathOf,
  type Box,
  type Element,
  type Point,
} from '../element.ts';

type Size = Pick<Box, 'width' | 'height'>;

export const SPACING = 80;
/** The drawing grows towards this shape. */
const ASPECT = 1.8;
const RINGS = 12;
const USUAL_GAP: Size = { width: SPACING, height: SPACING };

/** Beside all that is there or below it, whichever keeps the whole more like a screen. */
function beyondAll({ width, height }: Size, all: Box): Point {
  const extent = (across: number, down: number) => Math.max(across, down * ASPECT);
  const beside = extent(all.width + SPACING + width, Math.max(all.height, height));
  const below = extent(Math.max(all.width, width), all.height + SPACING + height);
  return beside <= below ? [all.x + all.width + SPACING, all.y] : [all.x, all.y + all.height + SPACING];
}

/** One command may place hundreds of shapes, each among all the others. */
const footprints = new WeakMap<Element, Box[]>();

/** A line takes up only the boxes of its stretches. */
function takenBy(element: Element): Box[] {
  if (!footprints.has(element)) {
    const path = element.type === 'arrow' || element.type === 'line' ? pathOf(element) : [];
    const stretches = path.slice(1).map((point, at) => grown(around([path[at]!, point]), 1));
    footprints.set(element, stretches.length > 0 ? stretches : [boxOf(element)]);
  }
  return footprints.get(element)!;
}

function hullOf(boxes: readonly Box[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** Gives the top left corner. `gap` is how far it keeps from `near`, beside it or below. */
export function freePlace(size: Size, elements: readonly Element[], near?: Element, gap: Size = USUAL_GAP): Point {
  if (elements.length === 0) return [0, 0];
  const taken: Box[] = [];
  for (const element of elements) for (const box of takenBy(element)) taken.push(box);
  const all = hullOf(taken);
  if (!near) return beyondAll(size, all);
  const anchor = boxOf(near);
  const [x, y] = centreOf(anchor);
  const stride = Math.max(SPACING / 2, Math.min(size.width, size.height) / 2);
  const isFree = (box: Box) => {
    const room = grown(box, SPACING / 2);
    return !taken.some((other) => overlap(room, other));
  };
  for (let ring = 0; ring < RINGS; ring++) {
    const dx = (anchor.width + size.width) / 2 + gap.width + ring * stride;
    const dy = (anchor.height + size.height) / 2 + gap.height + ring * stride;
    // prettier-ignore
    const ways = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]] as const;
    const free = ways
      .map(([across, down]) => ({ ...size, x: x + across * dx - size.width / 2, y: y + down * dy - size.height / 2 }))
      .find(isFree);
    if (free) return [Math.round(free.x), Math.round(free.y)];
  }
  const sides: Point[] = [
    [all.x + all.width + SPACING, y - size.height / 2],
    [x - size.width / 2, all.y + all.height + SPACING],
  ];
  return sides.reduce((best, side) => (distance(side, [x, y]) < distance(best, [x, y]) ? side : best));
}
