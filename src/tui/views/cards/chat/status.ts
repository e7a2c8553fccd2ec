// What a chat says about its agent, around the conversation.
import type { Agent, Task, Usage } from '../../../../core/agents/agent.ts';
import { oneLine } from '../../../../core/text.ts';
import type { Surface } from '../../../screen/surface.ts';
import { joined, span, spinner, wrap, type Text } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import { hintText, type Hint } from '../../../widgets/dialog.ts';

const MOST_LISTED = 3;
const brief = (text: string) => oneLine(text.slice(0, 500));

function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** What the program has not reported is left out. */
export function usageText({ tokens, costUsd }: Usage = {}): string {
  const count = (all: number) =>
    all < 1000 ? all : all < 999_950 ? `${(all / 1000).toFixed(1)}k` : `${(all / 1e6).toFixed(1)}M`;
  const cost = costUsd && (costUsd < 0.005 ? '<$0.01' : `$${costUsd.toFixed(2)}`);
  return [tokens && `${count(tokens)} tokens`, cost].filter(Boolean).join(' · ');
}

function listed<Item>(items: readonly Item[], theme: Theme, row: (item: Item) => Text): Text[] {
  if (items.length <= MOST_LISTED) return items.map(row);
  const rest = span(`  and ${items.length - MOST_LISTED + 1} more`, theme.muted);
  return [...items.slice(0, MOST_LISTED - 1).map(row), rest];
}

function taskRow({ kind, text, progress }: Task, theme: Theme): Text {
  const count = progress ? ` ${progress.done}/${progress.total}` : '';
  return [span('▸ ', theme.cable), span(`${kind}${count} · `, theme.muted), brief(text)];
}

/** The working line, the background tasks and the queued messages. */
export function activityRows(agent: Agent, theme: Theme, workedMs: number, interrupt: Hint): Text[] {
  const coral = theme.color('coral');
  const working = [
    [spinner(coral), span(agent.isInBackground ? ' Working in the background' : ' Working', coral)],
    span(elapsed(workedMs), theme.muted),
    !agent.isInBackground && hintText(interrupt, theme),
  ];
  return [
    ...(agent.state === 'starting' ? [[spinner(theme.muted), span(' Starting', theme.muted)]] : []),
    ...(agent.state === 'working' && !agent.isOnlyServing ? [joined(working, span(' · ', theme.faint))] : []),
    ...listed(agent.tasks ?? [], theme, (task) => taskRow(task, theme)),
    ...listed(agent.conversation?.queued ?? [], theme, (text) => [span('❯ queued · ', theme.muted), brief(text)]),
  ];
}

export function endedRows(failure: string | undefined, cols: number, theme: Theme, reconnect: Hint): Text[] {
  const why = failure ? span(oneLine(failure.slice(0, 500)), theme.bad) : 'The agent has ended.';
  return [
    span('─'.repeat(Math.max(0, cols)), theme.faint),
    ...wrap([span('✕ ', theme.bad), why, '  ', hintText(reconnect, theme)], Math.max(2, cols), 2),
  ];
}

export function drawInvitation(surface: Surface, theme: Theme, title: string, dir: string, hints: Hint[]): void {
  const rows: Text[] = [
    span(title, theme.key),
    span(dir, theme.muted),
    '',
    'What shall we work on?',
    '',
    ...hints.map((hint) => hintText(hint, theme)),
  ];
  const block = surface.place(surface.cols, rows.length, 0, 0.45);
  rows.forEach((row, y) => block.centre(y, row));
}
