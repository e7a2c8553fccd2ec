// Alerts that any program raises, with `octo notify` or an escape sequence.
import { appOf, parseReport, REPORT_OSC } from '../agents/reports.ts';
import { DRIVERS } from '../agents/drivers.ts';
import type { Canvas } from '../canvas/canvas.ts';
import type { Cards } from '../cards/cards.ts';
import type { Program } from '../cards/programs.ts';
import { Owner, type Dispose } from '../events.ts';
import { oneLine } from '../text.ts';
import type { Alerts } from './alerts.ts';
import { newsOf, type News } from './memory.ts';

/** A card's sequences are acted on no more often than this; of those between, the last counts. */
const PAUSE_MS = 250;
/** An agent's own signal and its sequence are about the same thing if they come this close together. */
const ECHO_MS = 1500;
const LONGEST_SEQUENCE = 1000;

type Notice = Pick<News, 'color' | 'text'> & { readonly reason?: string };

/** A notice that follows an unseen one within `mergeMs` only changes its words, so that a loop rings once. */
export function postNotice(alerts: Alerts, card: string, { color, text, reason }: Notice, mergeMs: number): News {
  const old = alerts.memory.news.get(card);
  const fresh = newsOf({
    kind: 'notice',
    card,
    color,
    text,
    reason: reason ?? (color === 'amber' ? 'Needs you' : 'Notice'),
  });
  const isRepeat = old?.kind === 'notice' && old.color === color && fresh.since - old.since < mergeMs;
  const news = isRepeat ? { ...fresh, id: old.id, since: old.since } : fresh;
  alerts.post(news);
  return news;
}

/** The words of an OSC 9 or OSC 777 that is a notification. ConEmu's OSC 9 commands start with a number. */
export function notificationIn(code: 9 | 777, data: string): string | undefined {
  const text = data.slice(0, LONGEST_SEQUENCE);
  if (code === 9) return /^\d+(?:;|$)/.test(text) ? undefined : oneLine(text) || undefined;
  const [command, title = '', ...body] = text.split(';');
  return (command === 'notify' && [title, body.join(';')].map(oneLine).filter(Boolean).join(': ')) || undefined;
}

function noticeInReport(data: string): Notice | 'over' | undefined {
  const signal = parseReport(data);
  if (signal?.kind !== 'report' || DRIVERS.some(({ app }) => app === appOf(data))) return undefined;
  const { state, id, text = '' } = signal;
  if (state === 'blocked' || state === 'login')
    return { color: 'amber', text, reason: /(?:^|:)kind=permission/.test(data) ? 'Asked for permission' : 'Asked' };
  if (id !== undefined) return undefined;
  if (state === 'error') return { color: 'amber', text, reason: 'Stopped: error' };
  return state === 'done' ? { color: 'green', text, reason: 'Done' } : state === 'working' ? 'over' : undefined;
}

interface Services {
  readonly canvas: Canvas;
  readonly cards: Cards;
  readonly alerts: Alerts;
}

function listen(card: string, program: Program, { canvas, cards, alerts }: Services): Dispose {
  const owner = new Owner();
  let next: (() => void) | undefined;
  let timer: NodeJS.Timeout | undefined;
  let posted: string | undefined;
  let turnEndedAt = 0;
  /** Set from a report of work until the program that sent it is known as an agent no more. */
  let workingAt = 0;

  const post = (notice: Notice) => (posted = postNotice(alerts, card, notice, Infinity).id);
  const takeBack = () => alerts.withdraw(card, ({ id }) => id === posted);
  function later(delayMs: number, act: typeof next): void {
    next = act;
    timer ??= setTimeout(() => {
      timer = undefined;
      next?.();
    }, delayMs);
  }

  function onNotification(text: string): void {
    const stored = canvas.card(card);
    const driver = program.guests?.present?.driver ?? (stored?.kind === 'agent' && stored.agent.driver);
    // These tell their state in full, and would only say it again.
    if (DRIVERS.some(({ name }) => name === driver)) return;
    const at = Date.now();
    if (program.agent) {
      const isEcho = () => cards.state(card) === 'waiting' || turnEndedAt > at - ECHO_MS;
      if (!isEcho())
        later(ECHO_MS, () => isEcho() || alerts.stateOf(card) === 'stopped' || post({ color: 'green', text }));
    } else if (timer) later(PAUSE_MS, () => post({ color: 'green', text }));
    else {
      post({ color: 'green', text });
      later(PAUSE_MS, undefined);
    }
  }

  /** A program that stays is followed as an agent. This is for one that reports and is gone, or never said that it works. */
  function onReport(notice: Notice | 'over'): void {
    const at = Date.now();
    if (notice === 'over') {
      [workingAt, next] = [at, undefined];
      return takeBack();
    }
    const isFollowed = () =>
      cards.state(card) === 'waiting' ||
      turnEndedAt >= (workingAt || at - ECHO_MS) ||
      (program.agent !== undefined && (workingAt > 0 || program.agent.state === 'working'));
    later(PAUSE_MS, () => {
      if (!isFollowed()) post(notice);
      if (!program.agent) workingAt = 0;
    });
  }

  const { parser } = program.terminal.emulator;
  const handlers = [
    ...([9, 777] as const).map((code) =>
      parser.registerOscHandler(code, (data) => {
        const text = notificationIn(code, data);
        if (text) onNotification(text);
        return false;
      }),
    ),
    parser.registerOscHandler(REPORT_OSC, (data) => {
      const notice = noticeInReport(data);
      if (notice) onReport(notice);
      return false;
    }),
  ];
  owner.own(
    () => clearTimeout(timer),
    () => handlers.forEach((handler) => handler.dispose()),
    program.turnEnded.on(() => (turnEndedAt = Date.now())),
    program.changed.on(() => cards.state(card) === 'waiting' && takeBack()),
  );
  return () => owner.dispose();
}

/** Listens for OSC 9, OSC 777 and OSC 7501 in every card. */
export function noticeSequences(services: Services): Dispose {
  const heard = new Map<string, { program: Program; stop: Dispose }>();
  const stop = services.cards.changed.on((card) => {
    const [program, before] = [services.cards.program(card), heard.get(card)];
    if (before?.program === program) return;
    before?.stop();
    if (program) heard.set(card, { program, stop: listen(card, program, services) });
    else heard.delete(card);
  });
  return () => {
    stop();
    for (const one of heard.values()) one.stop();
  };
}
