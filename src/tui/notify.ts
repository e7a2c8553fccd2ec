// Tells the user's terminal, once, that a card which cannot be seen needs them.
import type { Dispose } from '../core/events.ts';
import type { Outer } from './outer.ts';
import type { Painter } from './painter.ts';
import { isInTmux, throughTmux } from './screen/modes.ts';
import type { View } from './view.ts';

const LONGEST_TEXT = 200;

// A semicolon would end a field of OSC 777, and an OSC 9 that starts with a number is a command to some terminals.
const SEQUENCES = {
  osc9: (text: string) => `\x1b]9;Octopus: ${text}\x07`,
  osc777: (text: string) => `\x1b]777;notify;Octopus;${text.replaceAll(';', ',')}\x07`,
};

function isShown({ page, place, card, panes }: View, id: string): boolean {
  return !page && (place.isZoomed ? card?.id === id : panes.some((pane) => pane.card === id));
}

export function notifyOfAlerts(view: View, outer: Outer, painter: Painter, isWindowFocused: () => boolean): Dispose {
  const { alerts, canvas, settings } = view.core;
  const idsNow = () => new Set(alerts.list().map(({ id }) => id));
  let known = idsNow();
  return alerts.changed.on(() => {
    const isUnseen = (card: string) => !isWindowFocused() || !isShown(view, card);
    const alert = alerts.list().find(({ id, card }) => !known.has(id) && isUnseen(card));
    known = idsNow();
    const how = alert && settings.of(view.workspace).notification;
    if (!how || how === 'off') return;
    const words = `${canvas.card(alert.card)?.name} needs you: ${alert.text || alert.reason}`;
    const sequence = SEQUENCES[how === 'osc777' ? how : 'osc9'](outer.plain(words.slice(0, LONGEST_TEXT)));
    // tmux passes it on only where that has been allowed. The bell marks its window either way.
    painter.send('notification', isInTmux(view.env) ? `${throughTmux(sequence)}\x07` : sequence);
  });
}
