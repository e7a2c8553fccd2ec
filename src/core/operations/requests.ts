import type { Canvas } from '../canvas/canvas.ts';
import type { Card } from '../canvas/model.ts';
import type { Cards } from '../cards/cards.ts';
import { runsShell } from '../cards/programs.ts';
import { Emitter, until } from '../events.ts';
import { Failure } from '../failure.ts';
import type { Phrases } from '../language.ts';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import type { Settings } from '../store/settings.ts';
import { quoted } from '../text.ts';
import { handOver, markIn, type Letter, type LetterSource, type MailState } from './outbox.ts';
import { endingMessage, requestMessage, requestState, type Ending, type Request } from './request.ts';
import { Traffic } from './traffic.ts';
import type { Waiter } from './waiter.ts';

export const MOST_OPEN_REQUESTS = 1000;
/** Their texts are in memory. */
const MOST_OPEN_CHARACTERS = 32 * 2 ** 20;
/** Finished requests are kept for `octopus requests` up to either limit. */
const KEPT = { count: 1000, characters: 32 * 1024 * 1024 };
/** By what share the limits may be passed, so that a new request need not look at every old one. */
const SLACK = 0.1;

export interface RequestServices {
  readonly canvas: Canvas;
  readonly cards: Cards;
  readonly settings: Settings;
  readonly journal: Journal;
}

/** Requests between cards. Each is a stored record; a call that waits for the reply only watches it. */
export class Requests implements LetterSource {
  readonly changed = new Emitter();
  /** Once the ending is stored. */
  readonly ended = new Emitter<Request>();
  readonly #watched = new Set<number>();
  readonly #traffic: Traffic;
  /** Those that are open, or whose asker has yet to hear how they ended. */
  readonly unsettled: () => Request[];
  /** What has come in since the finished requests were last looked over. */
  #added = { ...KEPT };

  constructor(
    private readonly records: Records<Request>,
    private readonly services: RequestServices,
  ) {
    this.#traffic = new Traffic(services.canvas, services.settings, services.journal);
    this.unsettled = records.subset(({ ending }) => ending?.mail !== 'done');
    records.changed.on(() => this.changed.emit());
  }

  all(): Request[] {
    return this.records.all();
  }

  get(id: number): Request | undefined {
    return this.records.get(id);
  }

  open(): Request[] {
    return this.unsettled().filter(({ ending }) => !ending);
  }

  /** Those that a card has been given and has not answered. */
  owedBy(card: string): Request[] {
    return this.open().filter((request) => request.to === card && requestState(request) === 'delivered');
  }

  /** A `from` of null is the user. */
  async send(from: Card | null, to: Card, text: string): Promise<Request> {
    const request = this.#compose(from, to, text);
    await this.#store(request);
    return request;
  }

  /** Like `send`, for a run, which needs the number at once. */
  sendFor(run: number, from: Card | null, to: Card, text: string): { request: Request; stored: Promise<void> } {
    const request = { ...this.#compose(from, to, text), run };
    return { request, stored: this.#store(request) };
  }

  /** Makes it another card's request. */
  readdress(id: number, from: Card): Promise<void> {
    return this.records.update(id, { from: from.id, fromName: from.name });
  }

  /** A real reply may still follow the last message that stood in for it. */
  async reply(by: Card, id: number, text: string): Promise<Request> {
    const request = this.records.get(id);
    if (request?.to !== by.id) {
      throw new Failure('refused', `Request ${id} was not sent to you. "octo list" shows the requests that you owe.`);
    }
    const { ending } = request;
    if (ending?.kind === 'reply')
      throw new Failure('failed', `Request ${id} is already answered. Use "octo ask" to say more.`);
    if (ending && ending.kind !== 'last-message')
      throw new Failure(ending.kind, `Request ${id} is closed: ${ending.text}`);
    if (!this.services.canvas.reaches(request.from, by.id))
      throw new Failure('refused', `Request ${id} is closed: ${CABLE_CUT}`);
    if (request.from) this.#traffic.count(request.from, by.id);
    await this.end(request, 'reply', text);
    return request;
  }

  async end({ id, from, run }: Request, kind: Ending['kind'], text: string): Promise<void> {
    const mail = from && !run && this.services.canvas.card(from) ? 'queued' : 'done';
    const change = { ending: { kind, text, at: Date.now(), mail } } as const;
    // A reply that cannot be saved is refused, and can be sent again.
    await (kind === 'reply' ? this.records.update(id, change) : this.records.witness(id, change));
    this.#added.characters += text.length;
    this.services.journal.record('request-ended', { request: id, kind });
    const ended = this.records.get(id);
    if (ended) this.ended.emit(ended);
  }

  /**
   * Sends a request, waits until it ends or its delivery is in doubt, and gives it as it then is.
   * An outcome that is seen here is not also sent as a message.
   */
  async ask(from: Card | null, to: Card, text: string, limits: Waiter): Promise<Request> {
    const request = this.#compose(from, to, text);
    const { id } = request;
    const now = () => this.records.get(id) ?? request;
    this.#watched.add(id);
    try {
      await this.#store(request);
      await until([this.changed], () => now().ending !== undefined || now().mail === 'stuck', limits);
      const seen = now();
      const { ending } = seen;
      if (ending && ending.mail !== 'done' && !limits.signal.aborted) {
        const mark = (mail: MailState) => this.#markEnding(id, ending.at, mail);
        await handOver([{ mark }]);
        limits.ifLost(() => mark(ending.mail));
      }
      return seen;
    } finally {
      this.#watched.delete(id);
      this.changed.emit();
    }
  }

  /** The cards from `to` round to `from`, if each is waiting in a call for the next. */
  circle(from: string, to: string): string[] | undefined {
    const waits = this.open().filter(({ id }) => this.#watched.has(id));
    const routes = new Map([[to, [to]]]);
    for (const [card, route] of routes) {
      for (const wait of waits)
        if (wait.from === card && !routes.has(wait.to)) routes.set(wait.to, [...route, wait.to]);
    }
    return routes.get(from);
  }

  letters(): Letter[] {
    return this.unsettled().flatMap((request): Letter | [] => {
      const { id, from, ending } = request;
      if (!ending && request.mail !== 'done') {
        return {
          to: request.to,
          at: request.createdAt,
          origin: from ? 'agent' : 'user',
          state: request.mail,
          request: { id, from: request.fromName },
          message: () => requestMessage(request, this.#say(request.to)),
          mark: (mail) => markIn(this.records, mail)(id, { mail }),
          drop: () => this.end(request, 'failed', 'The message could not be delivered, and the user dropped it.'),
        };
      }
      if (!ending || ending.mail === 'done' || !from || this.#watched.has(id)) return [];
      return {
        to: from,
        at: ending.at,
        origin: 'outcome',
        causedAt: request.createdAt,
        state: ending.mail,
        message: () => endingMessage(request, ending, this.#say(from)),
        mark: (mail) => this.#markEnding(id, ending.at, mail),
        drop: () => this.#markEnding(id, ending.at, 'done'),
      };
    });
  }

  #say(card: string): Phrases {
    return this.services.settings.phrases(this.services.canvas.locate(card)?.workspace);
  }

  #compose(from: Card | null, to: Card, text: string): Request {
    const { canvas, cards } = this.services;
    if (from?.id === to.id) throw new Failure('usage', 'A card cannot send a request to itself.');
    if (cards.state(to.id) === 'exited') throw new Failure('failed', notRunning(to.name, to));
    const guest = cards.program(to.id)?.guests?.holder;
    if (runsShell(to) && !guest) throw new Failure('failed', guestGone(to.name));
    // Its replies would be another card's, and what it is asked to do would pass the shell's lock.
    if (from && guest?.starter) {
      throw new Failure(
        'refused',
        `The agent in ${quoted(to.name)} was started by another agent, and takes requests only from the user. A Maestro can use "octo recruit".`,
      );
    }
    const open = this.open().filter((request) => request.to === to.id);
    const full = (what: string) =>
      new Failure('failed', `${quoted(to.name)} has ${what} open. Wait until it answers some.`);
    if (open.length >= MOST_OPEN_REQUESTS) throw full(`${MOST_OPEN_REQUESTS} requests`);
    if (open.reduce((sum, one) => sum + one.text.length, text.length) > MOST_OPEN_CHARACTERS)
      throw full(`about ${MOST_OPEN_CHARACTERS / 2 ** 20} MB of requests`);
    if (from) this.#traffic.admit(from, to);
    return {
      id: this.records.nextNumber(),
      workspace: canvas.locate(to.id)?.workspace.id ?? '',
      from: from?.id ?? null,
      to: to.id,
      fromName: from?.name ?? this.#say(to.id).user,
      toName: to.name,
      text,
      createdAt: Date.now(),
      mail: 'queued',
    };
  }

  async #store(request: Request): Promise<void> {
    await this.records.put(request);
    this.services.journal.record('request', { request: request.id, from: request.from, to: request.to });
    this.#prune(request.text);
  }

  /** `at` tells the ending that was sent from a real reply that has replaced it since. */
  async #markEnding(id: number, at: number, mail: MailState): Promise<void> {
    const ending = this.records.get(id)?.ending;
    if (ending?.at === at && ending.mail !== mail)
      await markIn(this.records, mail)(id, { ending: { ...ending, mail } });
  }

  #prune(newText: string): void {
    const { canvas, journal } = this.services;
    this.#added.count++;
    this.#added.characters += newText.length;
    if (this.#added.count < KEPT.count * SLACK && this.#added.characters < KEPT.characters * SLACK) return;
    this.#added = { count: 0, characters: 0 };
    const room = { ...KEPT };
    for (const { id, from, text, ending } of this.all().reverse().slice(1)) {
      const isOwed = ending?.mail !== 'done' && ending?.mail !== 'written' && canvas.card(from ?? '');
      if (!ending || isOwed || this.#watched.has(id)) continue;
      room.count--;
      room.characters -= text.length + ending.text.length;
      if (room.count < 0 || room.characters < 0) this.records.delete(id).catch(journal.report);
    }
  }
}

export const CABLE_CUT = 'The cable between the two cards was cut. Only the user or a Maestro can link them again.';

export const guestGone = (name: string): string =>
  `${quoted(name)}: agent not running. Only a shell is left there; the user can start an agent in it again.`;

export const notRunning = (name: string, card: Card | undefined): string =>
  `${quoted(name)}: agent not running. ` +
  (card?.kind === 'session' ? 'Its session has ended.' : 'The user can start it again with Reconnect on its card.');
