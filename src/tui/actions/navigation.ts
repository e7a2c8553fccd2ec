// Getting about: panes, tabs, cards and workspaces.
import type { Card } from '../../core/canvas/model.ts';
import { cardsIn, moveBorder, neighbours, type Side } from '../../core/canvas/tabs.ts';
import { counted } from '../../core/text.ts';
import { latestOf } from '../place.ts';
import { span } from '../screen/text.ts';
import type { Opening, View } from '../view.ts';
import { cardLabel, pulseOf, shortPath, stateLabel, workspaceLabel } from '../views/labels.ts';
import { Picker } from '../widgets/picker.ts';

/** A cell is about twice as tall as it is wide. */
const RESIZE_STEPS = { left: 2, right: 2, up: 1, down: 1 };

export function focusTowards(view: View, side: Side): void {
  const beside = neighbours(view.panes, view.card?.id ?? '', side).map(({ card }) => card);
  view.focus(latestOf(view.place, beside));
}

export function focusNextPane(view: View, step: 1 | -1): void {
  const cards = view.panes.map(({ card }) => card);
  view.focus(cards.at((cards.indexOf(view.card?.id ?? '') + step) % cards.length));
}

export async function resizeTowards(view: View, side: Side): Promise<void> {
  const { card, geometry } = view;
  view.zoom(false);
  if (card) await view.edit((workspace) => moveBorder(workspace, card.id, side, RESIZE_STEPS[side], geometry.panes));
}

export function goToTab(view: View, index: number): void {
  const tab = view.workspace.tabs.at(index);
  if (tab) view.focus(latestOf(view.place, cardsIn(tab.layout)));
  else view.say(`There is no tab ${index + 1}.`);
}

export function goToNextTab(view: View, step: 1 | -1): void {
  const { tabs } = view.workspace;
  if (view.tab) goToTab(view, (tabs.indexOf(view.tab) + step) % tabs.length);
}

export function findCard(view: View): void {
  const open = (opening: Opening) => (card: Card) => void view.attempt(() => view.open(card.id, opening));
  view.dialog = new Picker<Card>({
    title: 'Find a card',
    items: () => view.workspace.cards,
    row: (card) => ({ left: cardLabel(view, card), right: stateLabel(view, card) }),
    actions: [
      { key: 'Enter', label: 'open', run: open('tab') },
      { key: 'Tab', label: 'beside', run: open('row') },
      { key: 'S-Tab', label: 'below', run: open('column') },
    ],
    empty: 'This workspace has no cards yet.',
  });
}

export function pickWorkspace(view: View): void {
  const isHere = ({ id }: { id: string }) => Number(id === view.workspace.id);
  view.dialog = new Picker({
    title: 'Workspaces',
    items: () => view.core.canvas.workspaces.sort((a, b) => isHere(a) - isHere(b)),
    row: (workspace, theme) => ({
      left: [workspaceLabel(view, workspace), span(`  ${shortPath(view, workspace.dir)}`, theme.muted)],
      right: [pulseOf(view, [workspace], 'marks'), span(` ${counted(workspace.cards.length, 'card')}`, theme.muted)],
    }),
    actions: [{ key: 'Enter', label: 'go there', run: (workspace) => view.enter(workspace) }],
    empty: 'Run "octopus" in a folder to make its workspace.',
  });
}
