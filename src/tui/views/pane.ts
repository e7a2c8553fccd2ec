import { isMaestro, isTerminalCard, type Card } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { programTitle } from '../../core/cards/programs.ts';
import { oneLine } from '../../core/text.ts';
import { hintsFor } from '../commands.ts';
import { terminalPointer } from '../copy/pointer.ts';
import type { Surface } from '../screen/surface.ts';
import { span, truncate, widthOf, type Text } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { hintsText } from '../widgets/dialog.ts';
import { cardLabel, KIND_MARKS, lockLabel, MAESTRO_MARK, shortPath, stateLabel, stateMark } from './labels.ts';

const spaced = (text: Text): Text => text && [' ', text, ' '];

function subtitleOf(view: View, card: Card): string {
  if (!isTerminalCard(card)) return '';
  const usual = card.kind === 'shell' && !card.command ? shortPath(view, card.dir) : programTitle(card);
  const subtitle = oneLine((card.role ?? usual).slice(0, 200));
  return card.name.split(' ')[0] === subtitle.split(' ')[0] ? '' : subtitle;
}

function cablesOf({ workspace, theme }: View, card: Card): Text {
  const names = isMaestro(card) ? ['every card'] : cabledTo(workspace, card.id).map(({ name }) => name);
  return names.length > 0 && [span('⇄ ', theme.cable), span(names.slice(0, 20).join(', '), theme.muted)];
}

/** A card in a titled border. The focused one's title is a solid block, which needs no colour. */
export function drawPane(pane: Surface, view: View, id: string): void {
  const { core, theme } = view;
  const card = core.canvas.card(id);
  if (!card) return;
  const cardView = view.cardView(card);
  const { terminal } = cardView;
  const isFocused = card === view.card;
  const style = core.alerts.of(id) ? theme.alert : isFocused ? theme.accent : theme.faint;

  const inside = pane.inset(1, 1);
  const hasEnded = terminal?.exitCode !== undefined;
  const mode = view.paneMode(id);
  if (mode) mode.draw(inside, view);
  else if (terminal) {
    inside.terminal(terminal, { hasCursor: isFocused && !hasEnded && !view.dialog });
    inside.onPointer(terminalPointer(view, id, terminal));
  } else cardView.draw(inside, view);
  pane.onPointer(({ kind }) => {
    if (kind === 'down') view.focus(id);
    return 'pass';
  });

  const title = `${KIND_MARKS[card.kind]} ${card.name}${isMaestro(card) ? ` ${MAESTRO_MARK}` : ''}`;
  const name = isFocused ? span(` ${title} `, solid(style)) : spaced(cardLabel(view, card));
  const state = spaced(pane.cols - widthOf(name) >= 18 ? stateLabel(view, card) : stateMark(view, card));
  const spare = pane.cols - widthOf([name, state]) - 8;
  const subtitle = spare >= 6 && subtitleOf(view, card);
  const ending =
    hasEnded &&
    (core.cards.failure(id)
      ? span('not running', theme.muted)
      : span(`exit code ${terminal.exitCode}`, terminal.exitCode ? theme.bad : theme.muted));
  const keys = isFocused && cardView.scope && hintsText(hintsFor(cardView.scope), theme, pane.cols - 6);
  const lock = lockLabel(view, card);
  pane.box({
    style,
    title: [name, subtitle && [isFocused && ' ', truncate(span(subtitle, theme.muted), spare), ' ']],
    aside:
      spaced(mode?.note && span(mode.note, theme.key)) ||
      state ||
      spaced(cardView.note && span(cardView.note, theme.muted)),
    footer: spaced(ending || cablesOf(view, card)),
    footerAside: spaced(keys || (lock && [span('lock: ', theme.muted), lock])),
  });
}
