// Tells the user of new alerts outside the screen: by a notification through their terminal, and a sound.
import type { Alert } from '../../core/alerts/alert.ts';
import { gistOf } from '../../core/alerts/endings.ts';
import type { Dispose } from '../../core/events.ts';
import type { Outer } from '../outer.ts';
import type { Painter } from '../painter.ts';
import { isInTmux, throughTmux } from '../screen/modes.ts';
import type { View } from '../view.ts';
import { protocolFor, sequenceOf, type Notice } from './sequences.ts';
import { sound } from './sound.ts';

const LONGEST_TEXT = 200;
/** The first alert is told at once. Those that follow within this time are told together, at its end. */
const GATHER_MS = 2000;

function noticeOf({ core }: View, alerts: readonly Alert[]): Notice {
  const named = ({ card }: Alert) => {
    const placed = core.canvas.locate(card);
    return `${placed?.card.name} in ${placed?.workspace.name}`;
  };
  const [only] = alerts;
  if (alerts.length === 1)
    return { title: named(only!), body: [only!.reason, gistOf(only!)].filter(Boolean).join(': ') };
  return { title: `${alerts.length} alerts`, body: alerts.map((one) => `${named(one)} (${one.reason})`).join(', ') };
}

export function notifyOfAlerts(view: View, outer: Outer, painter: Painter): Dispose {
  const { alerts, settings } = view.core;
  const fresh = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function notify(news: readonly Alert[]): void {
    const { notification, sound: noise } = settings.of(view.workspace);
    if (notification === 'off') return;
    const { title, body } = noticeOf(view, news);
    const plain = (text: string) => outer.plain([...text.slice(0, 2 * LONGEST_TEXT)].slice(0, LONGEST_TEXT).join(''));
    const protocol = notification === 'auto' ? protocolFor(view.env) : notification;
    const sequence = sequenceOf(protocol, { title: plain(title), body: plain(body) });
    painter.send('notification', isInTmux(view.env) ? throughTmux(sequence) : sequence);
    // tmux passes it on only where that has been allowed. The bell marks its window either way.
    if (isInTmux(view.env) && noise !== 'off') view.bellAsked.emit();
  }

  function tell(): void {
    // One that was seen or answered meanwhile is no news.
    const news = alerts.list().filter(({ id }) => fresh.has(id));
    fresh.clear();
    timer = news.length > 0 ? setTimeout(tell, GATHER_MS) : undefined;
    if (news.length === 0) return;
    notify(news);
    // The frame that shows the alert does not wait for a player to start.
    painter.flush();
    void sound(view, news.some(({ color }) => color === 'amber') ? 'amber' : 'green');
  }

  const stop = alerts.raised.on(({ id }) => {
    fresh.add(id);
    timer ??= setTimeout(tell);
  });
  return () => {
    stop();
    clearTimeout(timer);
  };
}
