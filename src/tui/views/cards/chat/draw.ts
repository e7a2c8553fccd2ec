// A chat's pane, from the bottom up: the input, what the agent is doing, what it asks, and the conversation.
import { isTerminalCard } from '../../../../core/canvas/model.ts';
import { presentTitle } from '../../../../core/cards/presence.ts';
import type { Surface } from '../../../screen/surface.ts';
import { clickable, joined, span } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import type { Hint } from '../../../widgets/dialog.ts';
import { shortPath } from '../../labels.ts';
import { todoRows } from '../../todos.ts';
import type { Composer } from './composer.ts';
import type { Live } from './live.ts';
import type { Log } from './log.ts';
import { activityRows, drawInvitation, endedRows, usageText } from './status.ts';

export interface Chat {
  readonly live: Live;
  readonly log: Log;
  readonly composer: Composer;
  readonly focus: 'input' | 'prompt' | 'log';
  turnTo(side: 'input' | 'prompt'): void;
}

/** A prompt takes this share of the room above the input, or this many rows if that is more. */
const PROMPT = { share: 0.75, rows: 14 };
/** With fewer, the conversation has no blank row under it. */
const ROWS_FOR_GAP = 9;

function turnOnClick(surface: Surface, chat: Chat, side: 'input' | 'prompt'): void {
  surface.onPointer(({ kind, button }) => {
    if (kind === 'down' && button === 'left') chat.turnTo(side);
    return 'pass';
  });
}

function drawInput(surface: Surface, { theme }: View, chat: Chat, hasCursor: boolean): void {
  const { live, log, composer } = chat;
  const placeholder = live.isBusy ? 'Write the next message' : 'Write a message, or / for commands';
  const usage = usageText(live.agent?.usage);
  const facts = [
    chat.focus === 'log' && span('copy mode', theme.key),
    !log.reader.isAtEnd && clickable(span('↓ newer', theme.key), () => log.reader.scroll('End')),
    usage && span(usage, theme.muted),
  ];
  const aside = facts.some(Boolean) && joined(facts, span(' · ', theme.faint));
  composer.draw(surface, theme, { hasCursor, placeholder, aside });
  turnOnClick(surface, chat, 'input');
}

function drawPrompt(surface: Surface, { keymap }: View, chat: Chat, hasKeys: boolean): void {
  const isPrompts = chat.focus === 'prompt';
  const hints: Hint[] = isPrompts
    ? [keymap.hint('chat-interrupt'), ['Tab', 'write', () => chat.turnTo('input')]]
    : [['Tab', 'to answer', () => chat.turnTo('prompt')]];
  chat.live.asking?.draw(surface, hasKeys && isPrompts, hasKeys ? hints : []);
  if (!isPrompts) turnOnClick(surface, chat, 'prompt');
}

function drawEmpty(page: Surface, view: View, id: string): void {
  const card = view.core.canvas.card(id);
  if (!card || !isTerminalCard(card)) return;
  const hints: Hint[] = [['/', 'for commands'], view.keymap.hint('chat-new-line', 'for a new line')];
  drawInvitation(page, view.theme, presentTitle(card, view.core.cards), shortPath(view, card.dir), hints);
}

export function drawChat(inside: Surface, view: View, chat: Chat): void {
  const { theme, keymap, core } = view;
  const { live, log, composer } = chat;
  live.willDraw();
  const { agent, asking, card, sheets, hasEnded } = live;
  const since = agent?.state === 'working' && core.alerts.running().find((one) => one.card === card)?.since;
  const workedMs = since ? Date.now() - since : 0;
  live.redraws.drawn(asking ? live.turns.waitMs(performance.now()) : since ? 1000 - (workedMs % 1000) : 0);

  let free = inside.rows;
  function take(wanted: number): Surface {
    const rows = Math.min(wanted, free);
    return inside.part({ y: (free -= rows), rows });
  }
  const ending =
    hasEnded && endedRows(core.cards.failure(card), inside.cols - 2, theme, keymap.hint('restart-card', 'Reconnect'));
  const foot = take(ending ? ending.length : composer.rows(inside));
  const activity = agent && !hasEnded ? activityRows(agent, theme, workedMs, keymap.hint('chat-interrupt')) : [];
  const doing = take(Math.min(activity.length, Math.ceil(free / 3)));
  const todos = asking ? [] : todoRows(view, core.canvas.card(card));
  take(Math.min(todos.length, Math.floor(free / 2)))
    .inset(1)
    .lines(todos);
  const box = asking && take(asking.rows(inside.cols, Math.max(PROMPT.rows, Math.ceil(free * PROMPT.share))));
  const page = inside.part({ rows: free - Number(free >= ROWS_FOR_GAP) });

  if (sheets) log.draw(page, sheets);
  if (log.isEmpty && !hasEnded && !asking) drawEmpty(page, view, card);
  const hasKeys = view.card?.id === card && !view.dialog && !view.mode && chat.focus !== 'log';
  if (box) drawPrompt(box, view, chat, hasKeys);
  doing.inset(1).lines(activity);
  if (ending) foot.inset(1).lines(ending);
  else drawInput(foot, view, chat, hasKeys && chat.focus === 'input');
}
