// How cards, states and workspaces are named wherever they appear. Every state has a shape as well as a colour.
import { isMaestro, isTerminalCard, type Card, type CardKind, type Workspace } from '../../core/canvas/model.ts';
import { isShellNow, presentKind } from '../../core/cards/presence.ts';
import { labelOf } from '../input/keys.ts';
import type { Style } from '../screen/style.ts';
import { joined, span, spinner, type Span, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';

export const KIND_MARKS: Readonly<Record<CardKind, string>> = {
  shell: '$',
  agent: '◆',
  note: '≡',
  file: '□',
  tree: '▤',
};
export const ALERT_MARK = '▲';
export const MAESTRO_MARK = '★';

type Looks = Pick<View, 'core' | 'theme'>;

export const kindMark = ({ core }: Looks, card: Card): string => KIND_MARKS[presentKind(card, core.cards)];

export const leaderOf = (view: View): string => labelOf(view.leaderKey);

/** Only an agent's mark spins: a shell may run a server for days, and a still screen costs nothing. */
function stateOf({ core, theme }: Looks, card: Card): { mark: Span; word: string } | undefined {
  const look = (mark: string, word: string, style: Style) => ({ mark: span(mark, style), word });
  if (core.alerts.of(card.id)) return look(ALERT_MARK, 'needs you', { ...theme.alert, bold: true });
  if (!isTerminalCard(card)) return undefined;
  switch (core.cards.state(card.id)) {
    case 'starting':
      return look('◌', 'starting', theme.muted);
    case 'idle':
      return look('○', 'idle', theme.muted);
    case 'working':
      return isShellNow(card, core.cards)
        ? look('▸', 'running', theme.good)
        : { mark: spinner(theme.good), word: 'working' };
    case 'waiting':
      return look(ALERT_MARK, 'needs you', theme.alert);
    case 'exited':
      return look('✕', 'exited', card.exitCode ? theme.bad : theme.muted);
  }
}

export const stateMark = (view: Looks, card: Card): Span | undefined => stateOf(view, card)?.mark;

export function stateLabel(view: Looks, card: Card): Text {
  const state = stateOf(view, card);
  return state && [state.mark, span(` ${state.word}`, state.mark.style)];
}

export function cardLabel({ core, theme }: Looks, card: Card, nameStyle?: Style): Text {
  const kind = presentKind(card, core.cards);
  const color = card.color ? theme.color(card.color) : kind === 'agent' ? theme.color('coral') : theme.muted;
  const maestro = isMaestro(card) && span(` ${MAESTRO_MARK}`, theme.accent);
  return [span(KIND_MARKS[kind], color), ' ', span(card.name, nameStyle), maestro];
}

export function lockLabel({ core, theme }: Looks, card: Card): Span | undefined {
  if (!isTerminalCard(card) || !isShellNow(card, core.cards)) return undefined;
  return span(card.lock, { ask: theme.muted, free: theme.good, blocked: theme.bad }[card.lock]);
}

export function workspaceLabel({ theme, workspace: present }: View, { id, name, color }: Workspace): Text {
  const isHere = id === present.id;
  return [span(isHere ? '●' : '○', theme.color(color)), ' ', span(name, isHere ? theme.strong : undefined)];
}

/** How many agents are working and how many cards need the user; undefined when none. */
export function pulseOf(
  { core, theme }: Looks,
  sets: readonly Pick<Workspace, 'cards'>[],
  form: 'words' | 'marks',
): Text {
  const cards = sets.flatMap((set) => set.cards);
  const waiting = cards.filter(({ id }) => core.alerts.of(id)).length;
  const working = cards.filter(
    (card) => core.alerts.stateOf(card.id) === 'working' && !isShellNow(card, core.cards),
  ).length;
  const count = (number: number, words: string) => (form === 'words' ? ` ${number} ${words}` : ` ${number}`);
  const parts = [
    working > 0 && [spinner(theme.good), span(count(working, 'working'), theme.good)],
    waiting > 0 && span(ALERT_MARK + count(waiting, 'waiting'), { ...theme.alert, bold: true }),
  ];
  return working + waiting > 0 ? joined(parts, '  ') : undefined;
}

export type Group = Workspace['groups'][number];

export const membersOf = ({ workspace }: View, group: Group): Card[] =>
  workspace.cards.filter(({ id }) => group.cards.includes(id));

export const shortPath = ({ env: { HOME } }: View, path: string): string =>
  HOME && `${path}/`.startsWith(`${HOME}/`) ? `~${path.slice(HOME.length)}` : path;
