import type { Tab } from '../../core/canvas/model.ts';
import { cardsIn } from '../../core/canvas/tabs.ts';
import type { Surface } from '../screen/surface.ts';
import { span, truncate, widthOf, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { ALERT_MARK, pulseOf, workspaceLabel } from './labels.ts';

const LONGEST_NAME = 18;

/** A tab goes by its first card. */
function tabLabel(view: View, tab: Tab, index: number): Text {
  const { core, theme } = view;
  const cards = cardsIn(tab.layout);
  const isHere = tab === view.tab;
  const needsUser = cards.some((id) => core.alerts.of(id));
  const style = isHere
    ? { ...theme.selected, ...(needsUser ? theme.alert : theme.accent) }
    : needsUser
      ? theme.alert
      : theme.muted;
  const marks = [
    cards.length > 1 && `+${cards.length - 1}`,
    isHere && view.place.isZoomed && 'zoomed',
    needsUser && ALERT_MARK,
  ];
  return [
    span(`${isHere ? '▌' : ' '}${index + 1} `, style),
    truncate(span(core.canvas.card(cards[0]!)?.name ?? '', style), LONGEST_NAME),
    span(['', ...marks.filter(Boolean), ''].join(' '), style),
  ];
}

export function drawTabBar(bar: Surface, view: View): void {
  const { theme, workspace, core } = view;
  // With no sidebar, the workspace and the pulse are here.
  const pulse = pulseOf(view, core.canvas.workspaces, 'marks');
  const right = !view.geometry.sidebar && [
    pulse && [pulse, '  '],
    truncate(workspaceLabel(view, workspace), bar.cols / 4),
    ' ',
  ];
  const tabs = bar.part({ x: 1, cols: bar.cols - widthOf(right) - 2 });
  bar.write(Math.max(0, bar.cols - widthOf(right)), 0, right);

  const labels = workspace.tabs.map((tab, index) => [tabLabel(view, tab, index), ' ']);
  const here = view.tab ? workspace.tabs.indexOf(view.tab) : 0;
  let first = here;
  for (let used = widthOf(labels[here]) + 3; first > 0 && (used += widthOf(labels[first - 1])) <= tabs.cols;) first--;
  tabs.write(0, 0, [first > 0 && span('‹ ', theme.muted), labels.slice(first, first + tabs.cols)]);
}
