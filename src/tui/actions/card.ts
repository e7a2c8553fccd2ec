// What can be done to one card.
import { hideCard, isPaused, joins } from '../../core/canvas/edits.ts';
import { isMaestro, isTerminalCard, type Card, type Color, type TerminalCard } from '../../core/canvas/model.ts';
import { tabOf } from '../../core/canvas/tabs.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { isShellNow, presentKind } from '../../core/cards/presence.ts';
import { cloudLockText } from '../../core/cloud.ts';
import { quoted } from '../../core/text.ts';
import { isWhatsApp } from '../../core/whatsapp.ts';
import { shortChanges } from '../../core/worktrees/words.ts';
import { enterCopyMode } from '../copy/enter.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { askProject, lockCloud, signIn } from '../views/cards/cloud/commands.ts';
import { whatsAppItems } from '../views/cards/portal/whatsapp.ts';
import { cardLabel } from '../views/labels.ts';
import type { Point } from '../widgets/dialog.ts';
import { Entry } from '../widgets/form.ts';
import { Menu, type MenuItem } from '../widgets/menu.ts';
import { Picker } from '../widgets/picker.ts';
import { moveBeside, moveToOwnTab, swapWith } from './arrange.ts';
import { copyDiagnostics, copySession } from './diagnostics.ts';
import { groupCard, groupOf } from './groups.ts';
import { showForm } from './new-cards.ts';
import { askColor, askLock, confirm, isBusy, runs } from './prompts.ts';
import { sendToAgent } from './send.ts';
import { mergeCard, reviewCard } from './worktrees.ts';

function costOfClosing(view: View, card: Card): string | undefined {
  if (isBusy(view, card)) return 'It is busy. Closing it ends everything that runs in it.';
  if (card.kind === 'session' && cabledTo(view.workspace, card.id).length > 0)
    return 'The session runs on, and gets a card again with its next prompt. Its cables do not come back.';
  if (isWhatsApp(card) && !card.profile)
    return 'Its sign-in is deleted. Remove it from the linked devices on your phone too.';
  if (card.kind === 'cloud' && card.account) return 'Its sign-in is deleted, and its running commands are ended.';
  if (card.kind === 'note' || card.kind === 'draw')
    return 'It leaves the workspace, and agents lose it. The New card menu can bring it back.';
  return undefined;
}

export function closeCard(view: View, card: Card): void {
  const close = () => runs(view, 'close', `#${card.id}`);
  const question = costOfClosing(view, card);
  if (question) confirm(view, `Close ${quoted(card.name)}?`, question, 'Yes, close it', close);
  else close();
}

export function restartCard(view: View, card: Card): void {
  const restart = () => view.holdAsked.emit(view.attempt(() => view.run(['reconnect', `#${card.id}`])));
  const question = 'It is busy. Reconnecting ends its program and starts it again.';
  // Only the link is mended, which may take a while, and may ask for a password.
  if (view.core.cards.outage(card.id)) void view.attempt(() => view.run(['reconnect', `#${card.id}`]));
  else if (isBusy(view, card)) confirm(view, `Reconnect ${quoted(card.name)}?`, question, 'Yes, reconnect', restart);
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

function assignRole(view: View, card: TerminalCard): void {
  const role = new Entry('Role', {
    value: card.role,
    about: 'A few words, shown on its card. An agent is told. Empty for none.',
  });
  showForm(view, {
    title: `Role of ${quoted(card.name)}`,
    verb: 'save',
    fields: () => [role],
    submit: () => view.run(['assign', `#${card.id}`, ...(role.value ? ['--', role.value] : ['--none'])]),
  });
}

export function colorCard(view: View, card: Card): void {
  const choose = (color?: Color) => view.core.canvas.changeCard(card.id, { color });
  askColor(view, card, choose, [{ key: 'n', label: '○ none', run: () => void view.attempt(choose) }]);
}

function lockCard(view: View, card: Card): void {
  askLock(view, card, `Lock of ${quoted(card.name)}`, {
    ask: "you approve agents' commands",
    free: 'cabled agents run anything',
    blocked: 'agents run nothing',
  });
}

export function cableCard(view: View, card: Card): void {
  const isCabled = (other: Card) => view.workspace.cables.some((cable) => joins(cable, card.id, other.id));
  const homeOf = ({ id }: Card) => view.core.canvas.locate(id)?.workspace;
  /** A session moves to the workspace of the card that it is cabled to. */
  const elsewhere = () =>
    view.core.canvas.cards.filter(
      (other) => homeOf(other)?.id !== view.workspace.id && (card.kind === 'session' || other.kind === 'session'),
    );
  const toggle = (other: Card) =>
    void view.attempt(async () => {
      const wasCabled = isCabled(other);
      await view.run([wasCabled ? 'disconnect' : 'connect', `#${card.id}`, `#${other.id}`]);
      const home = homeOf(card);
      if (home && home.id !== view.workspace.id) view.enter(home);
      view.say(`${wasCabled ? 'Cut the cable from' : 'Cabled'} ${quoted(card.name)} to ${quoted(other.name)}.`);
    });
  view.dialog = new Picker<Card>({
    title: `Cable ${quoted(card.name)} to…`,
    items: () => [...view.workspace.cards, ...elsewhere()].filter(({ id }) => id !== card.id),
    row: (other, theme) => ({
      left: cardLabel(view, other),
      right:
        homeOf(other) !== homeOf(card)
          ? span(homeOf(other)?.name ?? '', theme.muted)
          : isCabled(other) &&
            (isPaused(view.workspace, card.id, other.id) ? span('paused', theme.alert) : span('⇄ cabled', theme.cable)),
    }),
    actions: [
      { key: 'Enter', label: 'cable or cut', run: toggle },
      { key: 'Tab', label: 'and stay here', staysOpen: true, run: toggle },
    ],
    empty: 'There is no other card yet.',
  });
}

/** `at` is where the pointer is, if that opened it. */
export function showCardMenu(view: View, card: Card, at?: Point): void {
  const item = (key: string, label: string, run: (view: View, card: Card) => unknown, note?: string): MenuItem => ({
    key,
    label,
    note,
    run: () => void view.attempt(() => view.about(card, () => run(view, card))),
  });
  const turned = isMaestro(card) ? 'off' : 'on';
  const isAgent = ['agent', 'session'].includes(presentKind(card, view.core.cards));
  const tab = tabOf(view.workspace, card.id);
  const tree = view.core.worktrees.around(card);
  const hasOtherPanes = view.workspace.tabs.some(({ layout }) => !('card' in layout) || layout.card !== card.id);
  const copy = () => {
    const saved = view.open(card.id);
    enterCopyMode(view, card);
    return saved;
  };
  const items = [
    item('l', 'Cable…', cableCard),
    item('s', 'Send to an agent…', () => sendToAgent(view, card)),
    tree !== undefined && item('v', 'Review changes', reviewCard, shortChanges(view.core.counts.of(tree) ?? {})),
    tree !== undefined && item('M', 'Merge…', mergeCard, `into ${tree.into?.slice(0, 30) ?? 'HEAD'}`),
    isTerminalCard(card) && item('[', 'Copy mode', copy),
    isTerminalCard(card) && isShellNow(card, view.core.cards) && item('k', 'Lock…', lockCard, card.lock),
    ...whatsAppItems(view, card),
    card.kind === 'cloud' && item('i', 'Account…', () => signIn(view, card), card.account?.slice(0, 30)),
    card.kind === 'cloud' && item('p', 'Project…', () => askProject(view, card), card.project?.slice(0, 30)),
    card.kind === 'cloud' && item('k', 'Lock…', () => lockCloud(view, card), cloudLockText(card)),
    card.kind === 'agent' && item('m', `Turn Maestro ${turned}`, () => view.run(['maestro', `#${card.id}`, turned])),
    isTerminalCard(card) && item('o', 'Role…', () => assignRole(view, card), card.role?.slice(0, 30)),
    item('g', 'Group…', groupCard, groupOf(view, card)?.name.slice(0, 30)),
    item('c', 'Colour…', colorCard, card.color),
    item(',', 'Rename…', renameCard),
    !(tab && 'card' in tab.layout) && item('t', 'Move to its own tab', moveToOwnTab),
    hasOtherPanes && item('b', 'Move next to…', moveBeside),
    hasOtherPanes && tab !== undefined && item('w', 'Swap with…', swapWith),
    tab !== undefined &&
      item('h', 'Hide pane', () => view.edit((current) => hideCard(current, card.id)), 'the card stays'),
    isTerminalCard(card) && item('r', 'Reconnect', restartCard, 'start its program again'),
    isAgent && item('i', 'Copy session id', copySession),
    isAgent && item('d', 'Copy alert diagnostics', copyDiagnostics),
    item('x', 'Close card', closeCard),
  ];
  view.about(card, () => (view.dialog = new Menu(card.name, items, '', at)));
}
