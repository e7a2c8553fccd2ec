// The whole map in a corner, with the part that is in view picked out.
import type { Rect } from '../../core/canvas/tabs.ts';
import type { Size } from '../../core/machines/machine.ts';
import type { Surface } from '../screen/surface.ts';
import { span, type Span } from '../screen/text.ts';
import { alertMark } from '../views/labels.ts';
import { colorOf } from './boxes.ts';
import type { Chart } from './chart.ts';
import { contains, middleOf, type Plan, type Point } from './plan.ts';

const MOST = { cols: 30, rows: 10 };
const SMALLEST_VIEW = { cols: 40, rows: 10 };

/** Its inside, at the bottom right of a view of this size. It has none while the whole map fits. */
export function minimapIn(view: Size, plan: Plan): Rect | undefined {
  if (plan.cols <= view.cols && plan.rows <= view.rows) return undefined;
  if (view.cols < SMALLEST_VIEW.cols || view.rows < SMALLEST_VIEW.rows) return undefined;
  const [mostCols, mostRows] = [Math.min(MOST.cols, view.cols / 6), Math.min(MOST.rows, view.rows / 5)];
  // Smaller than this, a slot would be no more than one cell of it anyway.
  const share = Math.min(mostCols / plan.cols, mostRows / plan.rows, 1 / (plan.scale.rows + plan.scale.gap.rows));
  const [cols, rows] = [Math.max(5, Math.floor(plan.cols * share)), Math.max(2, Math.ceil(plan.rows * share))];
  return { x: view.cols - cols - 2, y: view.rows - rows - 1, cols, rows };
}

/** The point of the plan that a cell of the view stands for. */
export const pointUnder = (minimap: Rect, plan: Plan, { x, y }: Point): Point => ({
  x: Math.round(((x - minimap.x + 0.5) / minimap.cols) * plan.cols),
  y: Math.round(((y - minimap.y + 0.5) / minimap.rows) * plan.rows),
});

export function drawMinimap(
  view: Surface,
  chart: Chart,
  plan: Plan,
  origin: Point,
  selected: string | undefined,
): void {
  const minimap = minimapIn(view, plan);
  if (!minimap) return;
  const { theme } = chart;
  const { x, y, cols, rows } = minimap;
  const inside = view
    .part({ x: x - 1, y: y - 1, cols: cols + 2, rows: rows + 2 })
    .fill()
    .box({ style: theme.faint });
  const cellOf = (point: Point) => ({
    x: Math.max(0, Math.min(cols - 1, Math.floor((point.x / plan.cols) * cols))),
    y: Math.max(0, Math.min(rows - 1, Math.floor((point.y / plan.rows) * rows))),
  });
  const [first, last] = [cellOf(origin), cellOf({ x: origin.x + view.cols - 1, y: origin.y + view.rows - 1 })];
  const shown = { ...first, cols: last.x - first.x + 1, rows: last.y - first.y + 1 };
  const lit = { bg: theme.selected.bg };
  inside.part(shown).fill(lit);

  const marks = new Map<number, { rank: number; cell: Point; mark: Span }>();
  for (const box of plan.boxes.values()) {
    const cell = cellOf(middleOf(box));
    const { alert } = chart.statusOf(box.card);
    const rank = box.card.id === selected ? 3 : !alert ? 0 : alert.color === 'amber' ? 2 : 1;
    if (rank <= (marks.get(cell.y * cols + cell.x)?.rank ?? -1)) continue;
    const isShown = contains(shown, cell);
    const plain = isShown ? span('▪', colorOf(chart, box.card)) : span('·', theme.muted);
    const { text, style } = rank === 3 ? span('■', theme.key) : alert ? alertMark(theme, alert) : plain;
    marks.set(cell.y * cols + cell.x, { rank, cell, mark: span(text, { ...style, ...(isShown && lit) }) });
  }
  for (const { cell, mark } of marks.values()) inside.write(cell.x, cell.y, mark);
}
