// One card's box, at each zoom.
import { isMaestro, type Card } from '../../core/canvas/model.ts';
import type { Style } from '../screen/style.ts';
import type { Surface } from '../screen/surface.ts';
import { span, truncate, widthOf, type Text } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import { alertStyle, KIND_MARKS, MAESTRO_MARK } from '../views/labels.ts';
import { kindOf, type Chart } from './chart.ts';
import { aboutOf, hostOf } from './faces.ts';
import type { Zoom } from './scales.ts';
import { waitStyle, waitText } from './tags.ts';

export interface BoxLook {
  readonly zoom: Zoom;
  readonly isSelected: boolean;
  /** It is picked for a cable or a group. */
  readonly isMarked: boolean;
  readonly previewOf?: ((card: Card, rows: number) => readonly Text[]) | undefined;
}

const KIND_COLORS = {
  agent: 'coral',
  shell: 'green',
  note: 'yellow',
  file: 'blue',
  tree: 'blue',
  portal: 'cyan',
  draw: 'pink',
  cloud: 'blue',
  session: 'orange',
} as const;

export const colorOf = (chart: Chart, card: Card): Style =>
  chart.theme.color(card.color ?? KIND_COLORS[kindOf(chart, card)]);

export function borderStyle(chart: Chart, card: Card, isSelected: boolean): Style {
  const { theme } = chart;
  const { alert } = chart.statusOf(card);
  if (alert) return alertStyle(theme, alert);
  return isSelected || isMaestro(card) ? theme.accent : card.color ? colorOf(chart, card) : theme.muted;
}

function drawBorder(box: Surface, style: Style, isHeavy: boolean): void {
  const [topLeft, topRight, bottomLeft, bottomRight, across, down] = isHeavy ? '┏┓┗┛━┃' : '╭╮╰╯─│';
  const rule = across!.repeat(box.cols - 2);
  box.write(0, 0, span(topLeft + rule + topRight, style));
  for (let y = 1; y < box.rows - 1; y++) for (const x of [0, box.cols - 1]) box.write(x, y, span(down!, style));
  box.write(0, box.rows - 1, span(bottomLeft + rule + bottomRight, style));
}

/** The user's own requests come by no cable, so they show in the box. */
function askedByUser(chart: Chart, card: Card): Text {
  const waits = chart.waits.filter(({ from, to }) => from === null && to === card.id);
  if (waits.length === 0) return undefined;
  const { what, age } = waitText(waits, chart.now);
  return span(`${what} ${age}`, { ...waitStyle(chart, waits), bold: true });
}

export function drawBox(
  box: Surface,
  chart: Chart,
  card: Card,
  { zoom, isSelected, isMarked, previewOf }: BoxLook,
): void {
  const { theme } = chart;
  const status = chart.statusOf(card);
  const border = borderStyle(chart, card, isSelected);
  drawBorder(box, border, isSelected);
  const inside = box.inset(2, 1);
  // The selected card's name is a solid bar, as a focused pane's is.
  const bar = isSelected ? solid(border) : isMarked ? solid(theme.cable) : undefined;
  const heading = (bar ? box.inset(1, 1).row(0).fill(bar).inset(1) : inside).row(0);
  const name = [
    span(isMarked ? '✓' : KIND_MARKS[kindOf(chart, card)], bar ?? colorOf(chart, card)),
    span(` ${card.name}`, isMaestro(card) && !bar ? theme.key : theme.strong),
    isMaestro(card) && span(` ${MAESTRO_MARK}`, bar ?? theme.accent),
  ];
  if (zoom === 'chips') {
    heading.part({ cols: heading.cols - (status.mark ? 2 : 0) }).write(0, 0, name);
    if (status.mark) heading.write(heading.cols - 1, 0, { ...status.mark, style: bar ?? status.mark.style });
    return;
  }
  heading.write(0, 0, name);
  inside.write(0, 1, span(aboutOf(card, status.guest), theme.muted));
  const foot = inside.rows - 1;
  const room = inside.cols - widthOf(status.label) - 1;
  const machine = hostOf(card);
  const here = status.branch ? truncate(span(status.branch, theme.muted), room) : span(card.machine, theme.faint);
  const aside = askedByUser(chart, card) ?? (machine === 'local' ? here : truncate(span(machine, theme.cable), room));
  inside.spread(foot, status.label, aside);
  if (zoom === 'boxes') return;
  const rows = foot - 2;
  const lines = previewOf?.(card, rows) ?? [];
  const preview = inside.part({ y: 2, rows });
  for (let y = 0; y < rows; y++) preview.write(0, y, [span('│ ', theme.faint), lines[y]]);
}
