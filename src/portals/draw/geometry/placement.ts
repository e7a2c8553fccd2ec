// Room for something new, clear of what is there.
import {
  around,
  boundsOf,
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

/** A line takes up only the boxes of its stretches. */
function takenBy(element: Element): Box[] {
  const path = element.type === 'arrow' || element.type === 'line' ? pathOf(element) : [];
  return path.length > 1 ? path.slice(1).map((point, at) => grown(around([path[at]!, point]), 1)) : [boxOf(element)];
}

/** Gives the top left corner. `gap` is how far it keeps from `near`, beside it or below. */
export function freePlace(size: Size, elements: readonly Element[], near?: Element, gap: Size = USUAL_GAP): Point {
  if (elements.length === 0) return [0, 0];
  const outside = beyondAll(size, boundsOf(elements));
  if (!near) return outside;
  const [anchor, taken] = [boxOf(near), elements.flatMap(takenBy)];
  const [x, y] = centreOf(anchor);
  const stride = Math.max(SPACING / 2, Math.min(size.width, size.height) / 2);
  for (let ring = 0; ring < RINGS; ring++) {
    const dx = (anchor.width + size.width) / 2 + gap.width + ring * stride;
    const dy = (anchor.height + size.height) / 2 + gap.height + ring * stride;
    // prettier-ignore
    const ways = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]] as const;
    const free = ways
      .map(([across, down]) => ({ ...size, x: x + across * dx - size.width / 2, y: y + down * dy - size.height / 2 }))
      .find((box) => !taken.some((other) => overlap(grown(box, SPACING / 2), other)));
    if (free) return [Math.round(free.x), Math.round(free.y)];
  }
  const all = boundsOf(elements);
  const sides: Point[] = [
    [all.x + all.width + SPACING, y - size.height / 2],
    [x - size.width / 2, all.y + all.height + SPACING],
  ];
  return sides.reduce((best, side) => (distance(side, [x, y]) < distance(best, [x, y]) ? side : best));
}
