// Ends requests that will get no reply, so that no asker waits in vain.
import type { TurnEnd } from '../agents/agent.ts';
import type { Guest, Guests } from '../cards/guests.ts';
import { Owner, type Dispose } from '../events.ts';
import type { Home } from '../home.ts';
import { quoted } from '../text.ts';
import { awaitedJobs, awaitedRequests } from './awaited.ts';
import { journalGuests } from './guest-events.ts';
import type { Jobs } from './jobs.ts';
import type { Notices } from './notices.ts';
import type { Ending, Request } from './request.ts';
import { CABLE_CUT, guestGone, notRunning, type Requests, type RequestServices } from './requests.ts';

/** A reply can land just after its turn ends, as when the agent left `octo reply` running in the background. */
const LATE_REPLY_MS = 2000;
/** In a headless run each such wait adds to the time of the whole. */
const HEADLESS_LATE_REPLY_MS = 250;

interface Services extends RequestServices {
  readonly requests: Requests;
  readonly jobs: Jobs;
  readonly notices: Notices;
  readonly home: Home;
  readonly runs: { isAwaitedBy(card: string): boolean; isPaused(card: string): boolean };
}

function endingOf(name: string, turn: TurnEnd): [Ending['kind'], string] {
  if (turn.error) return ['failed', `${quoted(name)} stopped on an error: ${turn.error}`];
  if (turn.interrupted) return ['last-message', `(The user interrupted the turn.) ${turn.lastMessage ?? ''}`.trim()];
  return ['last-message', turn.lastMessage ?? ''];
}

export function followUpRequests(services: Services): Dispose {
  const { requests, jobs, notices, canvas, cards, settings, journal, home, runs } = services;
  const owner = new Owner();
  const timers = new Map<string, NodeJS.Timeout>();
  const holders = new WeakMap<Guests, Guest | undefined>();
  const end = (request: Request, kind: Ending['kind'], text: string) =>
    void requests.end(request, kind, text).catch(journal.report);

  function endUnreachable(): void {
    for (const request of requests.open()) {
      if (!canvas.card(request.to)) end(request, 'failed', `${quoted(request.toName)} was closed before it replied.`);
      else if (request.from && !canvas.card(request.from))
        end(request, 'failed', `${quoted(request.fromName)} was closed.`);
      else if (!canvas.reaches(request.from, request.to)) end(request, 'refused', CABLE_CUT);
    }
  }

  function endIfExited(card: string): void {
    if (cards.state(card) !== 'exited') return;
    for (const request of requests.open())
      if (request.to === card) end(request, 'failed', notRunning(request.toName, canvas.card(card)));
  }

  /** A request to a shell is for the agent that was in it at the time, which no restart brings back. */
  function endIfGuestLeft(card: string): void {
    const guests = cards.program(card)?.guests;
    if (!guests || (holders.has(guests) && holders.get(guests) === guests.holder)) return;
    holders.set(guests, guests.holder);
    for (const request of requests.open()) if (request.to === card) end(request, 'failed', guestGone(request.toName));
  }

  /** An agent that ended its turn to wait for something of ours will be woken by it, and can reply then. */
  const willGoOn = (card: string, since: number) =>
    runs.isAwaitedBy(card) || awaitedRequests(requests, card, since).length + awaitedJobs(jobs, card, since).length > 0;

  function answerFor(turn: TurnEnd & { card: string }): void {
    // A turn can end before the receipt of its request is stored.
    const isOwed = ({ to, mail }: Request) => to === turn.card && mail !== 'queued' && mail !== 'stuck';
    const owed = requests
      .open()
      .filter(isOwed)
      .filter(({ createdAt }) => turn.error || turn.interrupted || !willGoOn(turn.card, createdAt))
      .map(({ id }) => id);
    const key = `${turn.card} ${owed.join()}`;
    if (owed.length === 0 || timers.has(key) || runs.isPaused(turn.card)) return;
    const settle = () => {
      timers.delete(key);
      for (const request of requests.open().filter(isOwed)) {
        if (owed.includes(request.id)) end(request, ...endingOf(request.toName, turn));
      }
    };
    timers.set(key, setTimeout(settle, home.isTemporary ? HEADLESS_LATE_REPLY_MS : LATE_REPLY_MS));
  }

  function remind(card: string): void {
    const ids = requests.owedBy(card).map(({ id }) => id);
    if (ids.length > 0)
      notices.post(card, 'owed', settings.phrases(canvas.locate(card)?.workspace).reminder(ids)).catch(journal.report);
  }

  owner.own(canvas.changed.on(endUnreachable), cards.changed.on(endIfExited), cards.changed.on(endIfGuestLeft));
  owner.own(journalGuests({ canvas, cards, journal }));
  owner.own(cards.turnEnded.on(answerFor), cards.resumed.on(remind));
  owner.own(() => timers.forEach(clearTimeout));
  endUnreachable();
  return () => owner.dispose();
}
