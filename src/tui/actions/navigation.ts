// Getting about: panes, tabs, cards and workspaces.
import type { Card } from '../../core/canvas/model.ts';
import { cardsIn, neighbours, tabOf, type Side } from '../../core/canvas/tabs.ts';
import { latestOf } from '../place.ts';
import type { Opening, View } from '../view.ts';
import { cardLabel, stateLabel } from '../views/labels.ts';
import { Picker } from '../widgets/picker.ts';

export function focusTowards(view: View, side: Side): void {
  const beside = neighbours(view.panes, view.card?.id ?? '', side).map(({ card }) => card);
  view.focus(latestOf(view.place, beside));
}

export function focusNextPane(view: View, step: 1 | -1): void {
  const cards = view.panes.map(({ card }) => card);
  view.focus(cards.at((cards.indexOf(view.card?.id ?? '') + step) % cards.length));
}

/** The card that had the focus last, in this tab or outside it. */
export function goBack(view: View, to: 'pane' | 'tab'): void {
  const isWanted = (card: string) => {
    const tab = tabOf(view.workspace, card);
    return tab && (tab === view.tab) === (to === 'pane');
  };
  const last = view.place.recent.slice(1).find(isWanted);
  if (last) view.focus(last);
  else view.say(`You have been in no other ${to} yet.`);
}

export function goToTab(view: View, index: number): void {
  const tab = view.workspace.tabs.at(index);
  if (!tab) return view.say(`There is no tab ${index + 1}.`);
  const cards = cardsIn(tab.layout);
  view.visit(latestOf(view.place, cards));
  if (!view.place.isZoomed) for (const card of cards) view.see(card);
}

export function goToNextTab(view: View, step: 1 | -1): void {
  const { tabs } = view.workspace;
  if (view.tab) goToTab(view, (tabs.indexOf(view.tab) + step) % tabs.length);
}

export function findCard(view: View, title = 'Find a card', cards = () => view.workspace.cards): void {
  const open = (opening: Opening) => (card: Card) => void view.attempt(() => view.open(card.id, opening));
  view.dialog = new Picker<Card>({
    title,
    items: cards,
    row: (card) => ({ left: cardLabel(view, card), right: stateLabel(view, card) }),
    actions: [
      { key: 'Enter', label: 'open', run: open('tab') },
      { key: 'Tab', label: 'beside', run: open('row') },
      { key: 'S-Tab', label: 'below', run: open('column') },
    ],
    empty: 'This workspace has no cards yet.',
  });
}
