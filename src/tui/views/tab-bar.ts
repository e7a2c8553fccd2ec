import type { Tab } from '../../core/canvas/model.ts';
import { cardsIn } from '../../core/canvas/tabs.ts';
import { showTabMenu } from '../actions/arrange.ts';
import { goToNextTab, goToTab } from '../actions/navigation.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, span, truncate, widthOf, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { alertMark, alertStyle, isAgentAtWork, workspaceLabel, workSpinner } from './labels.ts';

const LONGEST_NAME = 18;
const NEW_TAB = ' + ';

/** A tab goes by its first card. */
function tabLabel(view: View, tab: Tab, index: number): Text {
  const { core, theme } = view;
  const cards = cardsIn(tab.layout);
  const isHere = tab === view.tab;
  const alerts = cards.flatMap((id) => core.alerts.of(id) ?? []);
  const alert = alerts.find(({ color }) => color === 'amber') ?? alerts[0];
  const base = isHere ? theme.selected : {};
  const style = { ...base, ...(alert ? alertStyle(theme, alert) : isHere ? theme.accent : theme.muted) };
  const isAtWork = cards.flatMap((id) => core.canvas.card(id) ?? []).some((card) => isAgentAtWork(view, card));
  // A question that was seen and not answered keeps its mark, though not the tab's colour.
  const marked = alert ?? core.alerts.needsYou().find(({ card }) => cards.includes(card));
  const state = marked ? alertMark(theme, marked) : isAtWork && workSpinner(theme);
  const marks = [cards.length > 1 && `+${cards.length - 1}`, isHere && view.place.isZoomed && 'zoomed'];
  return [
    span(`${isHere ? '▌' : ' '}${index + 1} `, style),
    truncate(span(core.canvas.card(cards[0]!)?.name ?? '', style), LONGEST_NAME),
    span(['', ...marks.filter(Boolean), ''].join(' '), style),
    state && [{ ...state, style: { ...base, ...state.style } }, span(' ', style)],
  ];
}

export function drawTabBar(bar: Surface, view: View): void {
  const { theme, workspace, keymap } = view;
  bar.onWheel((step) => goToNextTab(view, step > 0 ? 1 : -1));
  const right = !view.geometry.sidebar && [truncate(workspaceLabel(view, workspace), bar.cols / 4), ' '];
  bar.write(Math.max(0, bar.cols - widthOf(right)), 0, clickable(right, keymap.clickOf('workspaces')));

  const tabs = bar.part({ x: 1, cols: bar.cols - widthOf(right) - 1 - NEW_TAB.length });
  const labels = workspace.tabs.map((tab, index) => [tabLabel(view, tab, index), ' ']);
  const here = view.tab ? workspace.tabs.indexOf(view.tab) : 0;
  let first = here;
  for (let used = widthOf(labels[here]) + 4; first > 0 && (used += widthOf(labels[first - 1])) <= tabs.cols;) first--;
  const more = (mark: string, index: number) => clickable(span(mark, theme.muted), () => goToTab(view, index));
  let x = tabs.write(0, 0, first > 0 && more('‹ ', first - 1));
  for (let index = first; index < labels.length; index++) {
    const cols = widthOf(labels[index]);
    if (index > here && x + cols + Number(index < labels.length - 1) > tabs.cols) {
      x = tabs.write(x, 0, more('›', index));
      break;
    }
    tabs.part({ x, cols }).onPointer(({ kind, button, report }) => {
      if (kind !== 'down') return 'pass';
      goToTab(view, index);
      return button === 'right' ? showTabMenu(view, report) : undefined;
    });
    x = tabs.write(x, 0, labels[index]);
  }
  bar.write(1 + x, 0, clickable(span(NEW_TAB, theme.muted), keymap.clickOf('new-shell')));
}
