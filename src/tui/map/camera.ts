// Which part of the map is in view, and getting about on it.
import type { Rect, Side } from '../../core/canvas/tabs.ts';
import type { Size } from '../../core/machines/machine.ts';
import { minimapIn } from './minimap.ts';
import { meet, type CardBox, type Plan, type Point } from './plan.ts';

export const STEPS: Readonly<Record<Side, Point>> = {
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
};

/** How much of its surroundings is kept in view with a card. */
const AROUND = { cols: 16, rows: 4 };

/** The nearest card that way. One in line is taken before a nearer one that lies off to the side. */
export function nearestTowards(plan: Plan, { slot }: CardBox, side: Side): CardBox | undefined {
  const step = STEPS[side];
  let best: { box: CardBox; cost: number } | undefined;
  for (const box of plan.boxes.values()) {
    const [dx, dy] = [box.slot.x - slot.x, box.slot.y - slot.y];
    const [ahead, aside] = [dx * step.x + dy * step.y, Math.abs(dx * step.y + dy * step.x)];
    const cost = ahead + 1.5 * aside;
    if (ahead > 0 && cost < (best?.cost ?? Infinity)) best = { box, cost };
  }
  return best?.box;
}

/** A map that fits lies in the middle. A larger one can be moved until its edge clears the minimap, and no further. */
export function bounded(origin: Point, plan: Plan, view: Size): Point {
  const minimap = minimapIn(view, plan);
  function along(at: number, whole: number, shown: number, before: number, after: number): number {
    const centred = (whole - shown) >> 1;
    if (whole <= shown && after === before) return centred;
    return Math.max(Math.min(-before, centred), Math.min(at, Math.max(whole - shown + after, centred)));
  }
  return {
    x: along(origin.x, plan.cols, view.cols, 2, minimap ? minimap.cols + 4 : 2),
    y: along(origin.y, plan.rows, view.rows, 1, 1),
  };
}

export const centredOn = ({ x, y }: Point, view: Size): Point => ({ x: x - (view.cols >> 1), y: y - (view.rows >> 1) });

/** Moves no further than it must to show a box whole, and clear of the minimap. */
export function revealing(origin: Point, box: Rect, plan: Plan, view: Size): Point {
  function along(at: number, start: number, size: number, shown: number, whole: number, around: number): number {
    if (whole <= shown) return (whole - shown) >> 1;
    const margin = Math.max(0, Math.min(around, (shown - size) >> 1));
    const [first, last] = [Math.max(-2, start - margin), Math.min(whole + 2, start + size + margin)];
    return Math.min(Math.max(at, last - shown), first);
  }
  const { x, y } = bounded(
    {
      x: along(origin.x, box.x, box.cols, view.cols, plan.cols, AROUND.cols),
      y: along(origin.y, box.y, box.rows, view.rows, plan.rows, AROUND.rows),
    },
    plan,
    view,
  );
  const minimap = minimapIn(view, plan);
  const isCovered = minimap && meet({ ...box, x: box.x - x + 1, y: box.y - y + 1 }, minimap);
  return { x: isCovered ? Math.min(box.x, box.x + box.cols - minimap.x + 2) : x, y };
}
