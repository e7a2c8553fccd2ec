// What can be done to one card.
import { hideCard, isPaused, joins } from '../../core/canvas/edits.ts';
import { isMaestro, isTerminalCard, type Card, type Lock } from '../../core/canvas/model.ts';
import { runsShell } from '../../core/cards/programs.ts';
import { quoted } from '../../core/text.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { cardLabel } from '../views/labels.ts';
import { Entry } from '../widgets/form.ts';
import { Menu, type MenuItem } from '../widgets/menu.ts';
import { Picker } from '../widgets/picker.ts';
import { showForm } from './new-cards.ts';

const runs = (view: View, ...args: string[]) => void view.attempt(() => view.run(args));

function confirm(view: View, title: string, question: string, label: string, run: () => void): void {
  const choices = [
    { key: 'n', label: 'No, leave it', run() {} },
    { key: 'y', label, run },
  ];
  view.dialog = new Menu(title, choices, question);
}

const isBusy = ({ core }: View, { id }: Card) => ['working', 'waiting'].includes(core.alerts.stateOf(id));

export function closeCard(view: View, card: Card): void {
  const close = () => runs(view, 'close', `#${card.id}`);
  const question = isBusy(view, card)
    ? 'It is busy. Closing it ends everything that runs in it.'
    : card.kind === 'note' && 'The note leaves the workspace, and agents lose it.';
  if (question) confirm(view, `Close ${quoted(card.name)}?`, question, 'Yes, close it', close);
  else close();
}

export function restartCard(view: View, card: Card): void {
  const restart = () => view.holdAsked.emit(view.attempt(() => view.run(['reconnect', `#${card.id}`])));
  const question = 'It is busy. Reconnecting ends its program and starts it again.';
  if (isBusy(view, card)) confirm(view, `Reconnect ${quoted(card.name)}?`, question, 'Yes, reconnect', restart);
  else restart();
}

export function renameCard(view: View, card: Card): void {
  const name = new Entry('Name', { fallback: () => card.name });
  showForm(view, {
    title: `Rename ${quoted(card.name)}`,
    verb: 'rename',
    fields: () => [name],
    submit: () => view.run(['rename', '--', `#${card.id}`, name.value]),
  });
}

function groupCard(view: View, card: Card): void {
  const { groups } = view.workspace;
  const others = groups.length > 0 ? ` There is ${groups.map(({ name }) => quoted(name)).join(', ')}.` : '';
  const value = groups.find(({ cards }) => cards.includes(card.id))?.name;
  const name = new Entry('Group', { value, about: `Leave it empty for no group.${others}`.slice(0, 150) });
  showForm(view, {
    title: `Group ${quoted(card.name)}`,
    verb: 'save',
    fields: () => [name],
    submit: () => view.run(name.value ? ['group', `--name=${name.value}`, `#${card.id}`] : ['ungroup', `#${card.id}`]),
  });
}

function lockCard(view: View, card: Card): void {
  const item = (key: string, lock: Lock, label: string, note: string): MenuItem => ({
    key,
    label,
    note,
    run: () => runs(view, 'lock', `#${card.id}`, lock),
  });
  view.dialog = new Menu(`Lock of ${quoted(card.name)}`, [
    item('a', 'ask', 'Ask', "you approve agents' commands"),
    item('f', 'free', 'Free', 'cabled agents run anything'),
    item('b', 'blocked', 'Blocked', 'agents run nothing'),
  ]);
}

export function cableCard(view: View, card: Card): void {
  const isCabled = (other: Card) => view.workspace.cables.some((cable) => joins(cable, card.id, other.id));
  const toggle = (other: Card) =>
    void view.attempt(async () => {
      const wasCabled = isCabled(other);
      await view.run([wasCabled ? 'disconnect' : 'connect', `#${card.id}`, `#${other.id}`]);
      view.say(`${wasCabled ? 'Cut the cable from' : 'Cabled'} ${quoted(card.name)} to ${quoted(other.name)}.`);
    });
  view.dialog = new Picker<Card>({
    title: `Cable ${quoted(card.name)} to…`,
    items: () => view.workspace.cards.filter(({ id }) => id !== card.id),
    row: (other, theme) => ({
      left: cardLabel(view, other),
      right:
        isCabled(other) &&
        (isPaused(view.workspace, card.id, other.id) ? span('paused', theme.alert) : span('⇄ cabled', theme.cable)),
    }),
    actions: [
      { key: 'Enter', label: 'cable or cut', run: toggle },
      { key: 'Tab', label: 'and stay here', staysOpen: true, run: toggle },
    ],
    empty: 'There is no other card yet.',
  });
}

export function showCardMenu(view: View, card: Card): void {
  const item = (key: string, label: string, run: (view: View, card: Card) => void, note?: string): MenuItem => ({
    key,
    label,
    note,
    run: () => run(view, card),
  });
  const turned = isMaestro(card) ? 'off' : 'on';
  const hide = () => void view.attempt(() => view.edit((workspace) => hideCard(workspace, card.id)));
  view.dialog = new Menu(card.name, [
    item('l', 'Cable…', cableCard),
    isTerminalCard(card) && runsShell(card) && item('k', 'Lock…', lockCard, card.lock),
    card.kind === 'agent' && item('m', `Turn Maestro ${turned}`, () => runs(view, 'maestro', `#${card.id}`, turned)),
    isTerminalCard(card) && item('r', 'Reconnect', restartCard, 'start its program again'),
    item('g', 'Group…', groupCard, view.workspace.groups.find(({ cards }) => cards.includes(card.id))?.name),
    item('h', 'Hide pane', hide, 'the card stays'),
    item(',', 'Rename…', renameCard),
    item('x', 'Close card', closeCard),
  ]);
}
