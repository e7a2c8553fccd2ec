import { isMaestro, isTerminalCard, type Card } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { presentKind, presentTitle } from '../../core/cards/presence.ts';
import { aboutSession } from '../../core/sessions/session.ts';
import { oneLine } from '../../core/text.ts';
import { showCardMenu } from '../actions/card.ts';
import { reviewCard } from '../actions/worktrees.ts';
import { terminalPointer } from '../copy/pointer.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, joined, span, truncate, widthOf, type Text } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { hintsText } from '../widgets/dialog.ts';
import { listenOnBorders } from './borders.ts';
import {
  alertStyle,
  cardLabel,
  changesLabel,
  isAgentAtWork,
  kindMark,
  lockLabel,
  machineLabel,
  MAESTRO_MARK,
  shortPath,
  stateLabel,
  stateMark,
} from './labels.ts';
import { drawLinkNotice } from './link-notice.ts';
import { todoSummary } from './todos.ts';

const LONGEST_REASON = 32;

const spaced = (text: Text): Text => text && [' ', text, ' '];

function subtitleOf(view: View, card: Card, ownTitle = ''): string {
  const { cards } = view.core;
  if (card.kind === 'cloud') return 'Google Cloud';
  if (card.kind === 'session') return aboutSession(card);
  if (card.kind === 'portal') return oneLine(card.title ?? '');
  if (!isTerminalCard(card)) return '';
  const isPlain = card.kind === 'shell' && !card.command && presentKind(card, cards) === 'shell';
  const usual = oneLine(
    (
      card.role ??
      (isPlain
        ? shortPath(
            { env: cards.machineOf(card.id) === view.core.machine ? view.env : cards.inherited(card.id) },
            card.dir,
          )
        : presentTitle(card, cards))
    ).slice(0, 200),
  );
  const own = oneLine(ownTitle.slice(0, 200));
  // A shell's own title says where it is, as a rule; an agent's need not say which agent it is.
  const isInName = card.name.split(' ')[0] === usual.split(' ')[0];
  const isSaid = isInName || (own && !card.role && (isPlain || own.includes(usual)));
  return [!isSaid && usual, !(isInName && own === usual) && own].filter(Boolean).join(' · ');
}

function cablesOf({ workspace, theme }: View, card: Card): Text {
  const names = isMaestro(card) ? ['every card'] : cabledTo(workspace, card.id).map(({ name }) => name);
  return names.length > 0 && [span('⇄ ', theme.cable), span(names.slice(0, 20).join(', '), theme.muted)];
}

/** A click opens the diff. */
function branchOf(view: View, card: Card, cols: number): Text {
  const tree = view.core.worktrees.around(card);
  if (!tree) return undefined;
  const changes = changesLabel(view, tree);
  const room = cols - widthOf(changes) - 1;
  const branch = room >= 6 && truncate(span(tree.branch, view.theme.muted), room);
  return clickable(joined([branch, changes], ' '), () => void view.attempt(() => reviewCard(view, card)));
}

/** What follows the name, and what stands at the other end of the border, as far as there is room. */
function stateTexts(view: View, card: Card, cols: number): [Text, Text] {
  const alert = view.core.alerts.of(card.id);
  const mark = stateMark(view, card);
  const isWaiting = alert || view.core.alerts.stateOf(card.id) === 'waiting';
  const words = isWaiting ? '· waiting for you' : isAgentAtWork(view, card) && '· working';
  if (!words) return [undefined, spaced(cols >= 12 ? stateLabel(view, card) : mark)];
  const style = { ...mark?.style, bold: false };
  const room = cols - words.length - 7;
  const reason = alert && room >= 8 && [' ', truncate(span(alert.reason, style), Math.min(room, LONGEST_REASON))];
  return [room >= -2 && span(words, style), spaced([mark, reason])];
}

/** A card in a titled border. The focused one's title is a solid block, which needs no colour. */
export function drawPane(pane: Surface, view: View, id: string): void {
  const { core, theme } = view;
  const card = core.canvas.card(id);
  if (!card) return;
  const cardView = view.cardView(card);
  const { terminal } = cardView;
  const isFocused = card === view.card;
  const alert = core.alerts.of(id);
  const style = alert ? alertStyle(theme, alert) : isFocused ? theme.accent : theme.faint;

  const inside = pane.inset(1, 1);
  const hasEnded = terminal?.exitCode !== undefined;
  const mode = view.paneMode(id);
  pane.onPointer(({ kind, button, report }) =>
    kind === 'down' && button === 'right' ? showCardMenu(view, card, report) : 'pass',
  );
  listenOnBorders(pane, view, id);
  if (terminal)
    inside.terminal(terminal, { hasCursor: isFocused && !hasEnded && !core.cards.outage(id) && !view.dialog && !mode });
  if (mode) mode.draw(inside, view);
  else if (!terminal) cardView.draw(inside, view);
  if (terminal) inside.onPointer(terminalPointer(view, id, terminal, inside));
  if (!mode) drawLinkNotice(inside, view, card);
  pane.onPointer(({ kind }) => {
    if (kind === 'down') view.visit(id);
    return 'pass';
  });

  const title = `${kindMark(view, card)} ${card.name}${isMaestro(card) ? ` ${MAESTRO_MARK}` : ''}`;
  const label = isFocused ? span(` ${title} `, solid(style)) : spaced(cardLabel(view, card));
  const [doing, state] = stateTexts(view, card, pane.cols - widthOf(label) - 6);
  const server = machineLabel(view, card);
  const name = [label, server && [isFocused && ' ', server, ' '], doing && [isFocused && !server && ' ', doing, ' ']];
  const aside =
    spaced(mode?.note && span(mode.note, theme.key)) ||
    state ||
    spaced(cardView.note && span(cardView.note, theme.muted));
  const spare = pane.cols - widthOf([name, aside]) - 10;
  const subtitle = spare >= 6 && subtitleOf(view, card, hasEnded ? '' : terminal?.emulator.title.text);
  const ending =
    hasEnded &&
    (core.cards.failure(id)
      ? span('not running', theme.muted)
      : terminal.pty.wasCut
        ? span('ended with the link', theme.bad)
        : span(`exit code ${terminal.exitCode}`, terminal.exitCode ? theme.bad : theme.muted));
  // The status line has every card's keys. These are also beside the exit code, where the eye is when a program ends.
  const keys =
    isFocused &&
    !mode &&
    cardView.scope === 'ended' &&
    hintsText(view.keymap.hintsFor('ended'), theme, pane.cols - widthOf(ending) - 10);
  const misfit =
    terminal && view.sizedElsewhere.includes(terminal) && span('sized for another client; type to fit', theme.key);
  const lock = lockLabel(view, card);
  const locked = lock && [span('lock: ', theme.muted), lock];
  const branch = branchOf(view, card, Math.floor(((pane.cols - 6) * 2) / 3) - widthOf(locked));
  const isFragile = server && terminal && !terminal.pty.detach && !hasEnded;
  const facts = [
    isFragile && span('ends with the link', theme.alert),
    terminal && todoSummary(view, card, Math.floor(pane.cols / 2)),
    branch,
  ];
  pane.box({
    style,
    title: [
      name,
      subtitle && [
        (doing ?? server) ? span('· ', theme.muted) : isFocused && ' ',
        truncate(span(subtitle, theme.muted), spare),
        ' ',
      ],
    ],
    aside,
    footer: spaced(ending || misfit || cablesOf(view, card)),
    footerAside: spaced(facts.some(Boolean) ? joined([...facts, locked], span(' · ', theme.muted)) : keys || locked),
  });
}
