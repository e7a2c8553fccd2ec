// Moving panes and tabs about.
import type { Card } from '../../core/canvas/model.ts';
import * as tabs from '../../core/canvas/tabs.ts';
import { counted, quoted } from '../../core/text.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { cardLabel } from '../views/labels.ts';
import type { Point } from '../widgets/dialog.ts';
import { Menu } from '../widgets/menu.ts';
import { Picker, type PickerSpec } from '../widgets/picker.ts';
import { confirm } from './prompts.ts';

/** A cell is about twice as tall as it is wide. */
const RESIZE_STEPS = { left: 2, right: 2, up: 1, down: 1 };

/** The focus stays with its card, or goes to the one that is given. */
async function rearrange(view: View, change: Parameters<View['edit']>[0], card?: Card): Promise<void> {
  view.zoom(false);
  const saved = view.edit(change);
  view.focus(card?.id);
  await saved;
}

export const resizeTowards = (view: View, card: Card, side: tabs.Side): Promise<void> =>
  rearrange(view, (workspace) => tabs.moveBorder(workspace, card.id, side, RESIZE_STEPS[side], view.geometry.panes));

export const evenOut = (view: View, card: Card): Promise<void> =>
  rearrange(view, (workspace) => tabs.evenOut(workspace, card.id));

export const nextLayout = (view: View, card: Card): Promise<void> =>
  rearrange(view, (workspace) => tabs.nextLayout(workspace, card.id));

export const moveToOwnTab = (view: View, card: Card): Promise<void> =>
  rearrange(view, (workspace) => tabs.moveToOwnTab(workspace, card.id), card);

export function swapWithNext(view: View, card: Card, step: 1 | -1): Promise<void> | void {
  const cards = view.panes.map((pane) => pane.card);
  if (cards.length < 2) return view.say('This tab has no other pane.');
  const other = cards.at((cards.indexOf(card.id) + step) % cards.length)!;
  return rearrange(view, (workspace) => tabs.swapCards(workspace, card.id, other));
}

function pickPane(view: View, card: Card, title: string, actions: PickerSpec<Card>['actions']): void {
  const tabNumber = ({ id }: Card) =>
    view.workspace.tabs.findIndex(({ layout }) => tabs.cardsIn(layout).includes(id)) + 1;
  view.dialog = new Picker<Card>({
    title,
    items: () => view.workspace.cards.filter((other) => other.id !== card.id && tabNumber(other) > 0),
    row: (other, theme) => ({ left: cardLabel(view, other), right: span(`tab ${tabNumber(other)}`, theme.muted) }),
    actions,
    empty: 'No other card has a pane.',
  });
}

export function moveBeside(view: View, card: Card): void {
  const move = (direction: tabs.Direction) => (other: Card) =>
    void view.attempt(() =>
      rearrange(view, (workspace) => tabs.openBeside(workspace, card.id, other.id, direction), card),
    );
  pickPane(view, card, `Move ${quoted(card.name)} next to…`, [
    { key: 'Enter', label: 'beside', run: move('row') },
    { key: 'Tab', label: 'below', run: move('column') },
  ]);
}

export function swapWith(view: View, card: Card): void {
  const swap = (other: Card) =>
    void view.attempt(() => rearrange(view, (workspace) => tabs.swapCards(workspace, card.id, other.id), card));
  pickPane(view, card, `Swap ${quoted(card.name)} with…`, [{ key: 'Enter', label: 'swap', run: swap }]);
}

export async function moveTab(view: View, step: 1 | -1): Promise<void> {
  const { tab, workspace } = view;
  if (tab) await view.edit((current) => tabs.moveTab(current, tab.id, workspace.tabs.indexOf(tab) + step));
}

export function closeTab(view: View): void {
  const cards = view.panes.flatMap((pane) => view.core.canvas.card(pane.card) ?? []);
  const names = cards.map(({ name }) => quoted(name)).join(', ');
  const close = () => Promise.all(cards.map(({ id }) => view.run(['close', `#${id}`])));
  const question = `It closes ${counted(cards.length, 'card')}, and ends all that runs there: ${names}`.slice(0, 200);
  confirm(view, 'Close this tab?', question, 'Yes, close it', () => void view.attempt(close));
}

export function showTabMenu(view: View, at: Point): void {
  const item = (key: string, label: string, command: string) => ({ key, label, run: view.keymap.clickOf(command) });
  const isSplit = view.panes.length > 1;
  const items = [
    item('<', 'Move left', 'move-tab-left'),
    item('>', 'Move right', 'move-tab-right'),
    isSplit && item('=', 'Even out the panes', 'even-layout'),
    isSplit && item('l', 'Next layout', 'next-layout'),
    item('x', 'Close tab…', 'close-tab'),
  ];
  view.dialog = new Menu('This tab', items, '', at);
}
