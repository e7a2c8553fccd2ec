// How cards, states and workspaces are named wherever they appear. Every state has a shape as well as a colour.
import type { Alert } from '../../core/alerts/alert.ts';
import {
  hasState,
  isMaestro,
  isTerminalCard,
  type Card,
  type CardKind,
  type Workspace,
} from '../../core/canvas/model.ts';
import { isShellNow, presentKind } from '../../core/cards/presence.ts';
import { cloudLockOf, cloudLockText } from '../../core/cloud.ts';
import { LOCAL } from '../../core/machines/machine.ts';
import { oneLine } from '../../core/text.ts';
import { isWhatsApp, sendLockOf } from '../../core/whatsapp.ts';
import type { Worktree } from '../../core/worktrees/worktree.ts';
import { labelOf } from '../input/keys.ts';
import type { Style } from '../screen/style.ts';
import { joined, span, spinner, type Span, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';

export const KIND_MARKS: Readonly<Record<CardKind, string>> = {
  shell: '$',
  agent: '◆',
  note: '≡',
  file: '□',
  tree: '▤',
  portal: '◍',
  draw: '◇',
  cloud: '◈',
  session: '◎',
};
export const ALERT_MARK = '▲';
export const DONE_MARK = '✓';
export const MAESTRO_MARK = '★';

type Looks = Pick<View, 'core' | 'theme'>;

export const kindMark = ({ core }: Looks, card: Card): string => KIND_MARKS[presentKind(card, core.cards)];

export const leaderOf = (view: View): string => labelOf(view.leaderKey);

type Colored = Pick<Alert, 'color'>;

export const alertStyle = (theme: Theme, { color }: Colored): Style => (color === 'amber' ? theme.alert : theme.good);

export const alertMark = (theme: Theme, alert: Colored): Span =>
  span(alert.color === 'amber' ? ALERT_MARK : DONE_MARK, { ...alertStyle(theme, alert), bold: true });

export const workSpinner = (theme: Theme): Span => spinner(theme.color('coral'));

export const isAgentAtWork = ({ core }: Looks, card: Card): boolean =>
  core.alerts.isAtWork(card.id) && !isShellNow(card, core.cards);

/** Only an agent's mark spins: a shell may run a server for days, and a still screen costs nothing. */
function stateOf({ core, theme }: Looks, card: Card): { mark: Span; word: string } | undefined {
  const look = (mark: string, word: string, style: Style) => ({ mark: span(mark, style), word });
  const alert = core.alerts.of(card.id);
  if (alert) return { mark: alertMark(theme, alert), word: alert.color === 'amber' ? 'needs you' : 'done' };
  if (!hasState(card)) return undefined;
  switch (core.alerts.stateOf(card.id)) {
    case 'starting':
      return look('◌', 'starting', theme.muted);
    case 'idle':
    case 'done':
      return look('○', 'idle', theme.muted);
    case 'working':
      return isShellNow(card, core.cards)
        ? look('▸', 'running', theme.good)
        : { mark: workSpinner(theme), word: 'working' };
    case 'waiting':
      return look(ALERT_MARK, 'needs you', theme.alert);
    case 'stopped':
      return look('■', 'stopped', theme.bad);
    case 'offline':
      return look('⊘', 'offline', theme.bad);
    case 'exited':
      return look('✕', 'exited', isTerminalCard(card) && card.exitCode ? theme.bad : theme.muted);
  }
}

export const stateMark = (view: Looks, card: Card): Span | undefined => stateOf(view, card)?.mark;

export function stateLabel(view: Looks, card: Card): Text {
  const state = stateOf(view, card);
  return state && [state.mark, span(` ${state.word}`, state.mark.style)];
}

export function cardLabel({ core, theme }: Looks, card: Card, nameStyle?: Style): Text {
  const kind = presentKind(card, core.cards);
  const color = card.color
    ? theme.color(card.color)
    : kind === 'agent' || kind === 'session'
      ? theme.color('coral')
      : theme.muted;
  const maestro = isMaestro(card) && span(` ${MAESTRO_MARK}`, theme.accent);
  return [span(KIND_MARKS[kind], color), ' ', span(card.name, nameStyle), maestro];
}

/** Nothing for a card of this machine. */
export function machineLabel({ theme }: Looks, card: Card): Span | undefined {
  if (card.kind === 'session') return span(`@${card.host}`, theme.cable);
  return card.machine === LOCAL ? undefined : span(`@${oneLine(card.machine)}`, theme.cable);
}

export function lockLabel({ core, theme }: Looks, card: Card): Span | undefined {
  if (isWhatsApp(card))
    return card.isShared ? span(sendLockOf(card), card.sendLock === 'free' ? theme.alert : theme.muted) : undefined;
  if (card.kind === 'cloud')
    return span(cloudLockText(card), { ask: theme.muted, read: theme.good, free: theme.alert }[cloudLockOf(card)]);
  if (!isTerminalCard(card) || !isShellNow(card, core.cards)) return undefined;
  return span(card.lock, { ask: theme.muted, free: theme.good, blocked: theme.bad }[card.lock]);
}

/** The lines that a worktree has not merged. */
export function changesLabel({ core, theme }: Looks, tree: Worktree | undefined): Text {
  const changes = tree && core.counts.of(tree);
  return changes?.files ? [span(`+${changes.added}`, theme.good), span(` -${changes.removed}`, theme.bad)] : undefined;
}

export function workspaceLabel({ theme, workspace: present }: View, { id, name, color }: Workspace): Text {
  const isHere = id === present.id;
  return [span(isHere ? '●' : '○', theme.color(color)), ' ', span(name, isHere ? theme.strong : undefined)];
}

/** For a workspace or a group: a spinner while an agent works, and how many need the user or are done. */
export function marksOf(view: Looks, cards: readonly Card[]): Text {
  const { core, theme } = view;
  const ids = new Set(cards.map(({ id }) => id));
  const alerts = core.alerts.needsYou().filter(({ card }) => ids.has(card));
  const counts = (['amber', 'green'] as const).map((color) => {
    const [mark, { length }] = [alertMark(theme, { color }), alerts.filter((alert) => alert.color === color)];
    return length > 0 && span(`${mark.text} ${length}`, mark.style);
  });
  const parts = [cards.some((card) => isAgentAtWork(view, card)) && workSpinner(theme), ...counts];
  return parts.some(Boolean) ? joined(parts, ' ') : undefined;
}

/** Of every workspace: how many wait (green if all are done) and a spinner if others work; else how many run; else a dot. */
export function pulseOf({ core, theme }: Looks, form: 'words' | 'marks' = 'words'): Text {
  const [waiting, running] = [core.alerts.needsYou().length, core.alerts.running().length];
  const words = (text: string) => (form === 'words' ? ` ${text}` : '');
  if (waiting === 0 && running === 0) return span(`○${words('all quiet')}`, theme.veil);
  if (waiting === 0) return span(`● ${running}${words('running')}`, theme.muted);
  const color = core.alerts.needsYou().some((alert) => alert.color === 'amber') ? 'amber' : 'green';
  const mark = alertMark(theme, { color });
  const count = span(`${mark.text} ${waiting}${words('waiting')}`, mark.style);
  return [count, running > 0 && [' ', workSpinner(theme)]];
}

export type Group = Workspace['groups'][number];

export const membersOf = ({ workspace }: View, group: Group): Card[] =>
  workspace.cards.filter(({ id }) => group.cards.includes(id));

export const shortPath = ({ env: { HOME } }: Pick<View, 'env'>, path: string): string =>
  HOME && `${path}/`.startsWith(`${HOME}/`) ? `~${path.slice(HOME.length)}` : path;
