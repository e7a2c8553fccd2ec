// What a card says about its server: that it is offline and why, or what the server lacks.
import type { Card } from '../../core/canvas/model.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import { oneLine } from '../../core/text.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, span, wrap, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';

const LONGEST = 600;

/** A warning stays until the first key in that terminal. */
const heeded = new WeakMap<Terminal, boolean>();

function isHeeded(terminal: Terminal): boolean {
  if (!heeded.has(terminal)) {
    heeded.set(terminal, false);
    const stop = terminal.typed.on(() => (heeded.set(terminal, true), stop()));
  }
  return heeded.get(terminal)!;
}

function noticeOf(view: View, { id }: Card): Text[] {
  const { core, theme } = view;
  const [outage, machine, terminal] = [
    core.cards.outage(id),
    core.cards.machineOf(id),
    core.cards.program(id)?.terminal,
  ];
  const words = (text: string) => oneLine(text.slice(0, LONGEST));
  if (!outage) {
    const isShown = machine.warnings.length > 0 && terminal && !isHeeded(terminal);
    return isShown ? machine.warnings.map((warning) => span(words(warning), theme.alert)) : [];
  }
  const { state } = machine.link;
  if (state === 'connecting') return [span(words(outage), theme.muted)];
  const retry = () => void view.attempt(() => view.run(['reconnect', `#${id}`]));
  const next = state === 'needs-user' ? 'Reconnect' : 'Trying again by itself · Reconnect now';
  return [
    [span('⊘ offline ', { ...theme.bad, bold: true }), words(outage)],
    clickable(span(`${next}: click here, or use the card's menu`, theme.muted), retry),
  ];
}

/** Over one end of the card, whose last screen stays in view. */
export function drawLinkNotice(inside: Surface, view: View, card: Card): void {
  if (!('dir' in card)) return;
  const rows = noticeOf(view, card).flatMap((line) => wrap(line, inside.cols - 2));
  if (rows.length === 0) return;
  // An agent's input and dialogs are at its foot.
  const isOnTop = card.kind === 'agent';
  const height = Math.min(rows.length + 1, inside.rows);
  const band = inside.part({ y: isOnTop ? 0 : inside.rows - height, rows: height }).fill();
  band.write(0, isOnTop ? height - 1 : 0, span('─'.repeat(inside.cols), view.theme.faint));
  band
    .part({ y: isOnTop ? 0 : 1, rows: height - 1 })
    .inset(1)
    .lines(rows);
}
