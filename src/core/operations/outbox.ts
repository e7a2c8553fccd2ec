import * as z from 'zod/mini';
import type { Agent, Message } from '../agents/agent.ts';
import type { Cards } from '../cards/cards.ts';
import { Emitter, type Events } from '../events.ts';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import { asSeen, HEADER_MARK, withoutControls } from '../text.ts';

/** `written` went to a program that gives no receipt, so `octo inbox` still offers it. `stuck` waits for the user. */
export const mailState = z.enum(['queued', 'sending', 'stuck', 'written', 'done']);
export type MailState = z.infer<typeof mailState>;

/** A message that a stored record has for a card. The record holds its state, so the two cannot disagree. */
export interface Letter {
  readonly to: string;
  readonly at: number;
  /** A request of the user's or an agent's, the outcome of the card's own call, or a notice from Octopus. */
  readonly origin: 'user' | 'agent' | 'outcome' | 'notice';
  /** When the call was made that it is the outcome of. Missing from a request, which ends by its own rules. */
  readonly causedAt?: number;
  readonly state: MailState;
  /** Set when the letter is a request. */
  readonly request?: { readonly id: number; readonly from: string };
  message(): Message;
  mark(state: MailState): Promise<void>;
  /** The user gives up on it. */
  drop(): Promise<void>;
}

export interface LetterSource {
  readonly changed: Events<unknown>;
  /** Those that are not done. */
  letters(): Letter[];
}

/** After a failed write or a postponed delivery, so that neither turns into a busy loop. */
const RETRY_MS = 250;

/** Another's words as a message's body: no control characters, and no line that could pass for a header. */
export const asData = (text: string): string =>
  withoutControls(text).replace(/^.+/gm, (line) => (asSeen(line).startsWith(HEADER_MARK) ? `> ${line}` : line));

/** How a letter's new state is stored. `sending` must be on disk before it is true; the others are so already. */
export const markIn =
  <T extends { id: number }>(records: Records<T>, state: MailState) =>
  (id: number, change: Partial<T>): Promise<void> =>
    state === 'sending' ? records.update(id, change) : records.witness(id, change);

/**
 * For letters that go out in the answer to a call, which must follow at once. `done` is not waited for: were it on
 * disk first, a crash before the answer would lose them. A full disk does not keep them from their reader.
 */
export async function handOver(letters: readonly Pick<Letter, 'mark'>[]): Promise<void> {
  await Promise.allSettled(letters.map((letter) => letter.mark('sending')));
  void Promise.allSettled(letters.map((letter) => letter.mark('done')));
}

export const messageText = ({ header, body, footer }: Message): string =>
  [header, body, footer].filter(Boolean).join('\n');

/** Sends each card its letters in order, one at a time, and waits for each receipt. */
export class Outbox {
  readonly changed = new Emitter();
  /** A letter is about to be given to its agent. */
  readonly handing = new Emitter<Letter>();
  /** It was not given after all. */
  readonly postponed = new Emitter<Letter>();
  readonly #busy = new Set<string>();
  readonly #causes = new Map<string, string>();
  #byCard: Map<string, Letter[]> | undefined;
  #isStopped = false;

  constructor(
    private readonly sources: readonly LetterSource[],
    private readonly cards: Cards,
    private readonly journal: Journal,
  ) {
    // A crash left these in doubt, and a second copy is worse than a question.
    for (const letter of sources.flatMap((source) => source.letters())) {
      if (letter.state === 'sending') letter.mark('stuck').catch(journal.report);
    }
    for (const source of sources) source.changed.on(() => this.#refresh());
    cards.changed.on((card) => this.#pump(card));
  }

  /** Letters that may not have arrived, and hold up their card's others until the user decides. */
  stuck(): { letter: Letter; cause: string }[] {
    return [...this.#queues().values()]
      .flatMap((letters) => letters.find(({ state }) => state === 'stuck') ?? [])
      .map((letter) => ({ letter, cause: this.#causes.get(letter.to) ?? 'Octopus stopped while it was being sent.' }));
  }

  /** What a card can take with `octo inbox`. */
  waiting(card: string): Letter[] {
    return (this.#queues().get(card) ?? []).filter(({ state }) => state !== 'sending');
  }

  /** Whether the card has a letter that nothing but its agent holds up. */
  hasMail(card: string): boolean {
    const state = this.#next(card)?.state;
    return state === 'queued' || state === 'sending';
  }

  stop(): void {
    this.#isStopped = true;
  }

  #queues(): Map<string, Letter[]> {
    if (this.#byCard) return this.#byCard;
    const byCard = new Map<string, Letter[]>();
    for (const letter of this.sources.flatMap((source) => source.letters()).sort((a, b) => a.at - b.at)) {
      const queue = byCard.get(letter.to);
      if (queue) queue.push(letter);
      else byCard.set(letter.to, [letter]);
    }
    return (this.#byCard = byCard);
  }

  #refresh(): void {
    if (!this.#byCard) return;
    this.#byCard = undefined;
    // Later, so that a caller who waits for an outcome takes it first.
    setImmediate(() => {
      for (const card of this.#queues().keys()) this.#pump(card);
      this.changed.emit();
    });
  }

  #next(card: string): Letter | undefined {
    return this.#queues()
      .get(card)
      ?.find(({ state }) => state !== 'written');
  }

  /** What was meant for one agent in a shell is never given to the next. */
  #dropStale(card: string): void {
    const since = this.cards.program(card)?.guests?.since;
    if (!since || this.#isStopped) return;
    for (const letter of this.#queues().get(card) ?? []) {
      if ((letter.causedAt ?? since) < since && letter.state !== 'sending') letter.drop().catch(this.journal.report);
    }
  }

  #pump(card: string): void {
    this.#dropStale(card);
    const [letter, agent] = [this.#next(card), this.cards.program(card)?.agent];
    if (this.#isStopped || this.#busy.has(card) || letter?.state !== 'queued' || !agent || agent.obstacle) return;
    if (this.cards.outage(card)) return;
    this.#busy.add(card);
    const again = () => {
      this.#busy.delete(card);
      this.#pump(card);
    };
    void this.#send(letter, agent)
      .catch(this.journal.report)
      .then((wasSent) => (wasSent ? again() : setTimeout(again, RETRY_MS).unref()));
  }

  async #send(letter: Letter, agent: Agent): Promise<boolean> {
    await letter.mark('sending');
    // It may have been withdrawn, or the agent may have turned busy, while that was being stored.
    const isClear = this.#next(letter.to)?.state === 'sending' && !agent.obstacle && !this.#isStopped;
    if (isClear) this.handing.emit(letter);
    const delivery = isClear ? await agent.deliver(letter.message()) : ({ outcome: 'postponed' } as const);
    if (isClear && delivery.outcome === 'postponed') this.postponed.emit(letter);
    if (delivery.outcome === 'unconfirmed') this.#causes.set(letter.to, delivery.cause);
    const state = ({ confirmed: 'done', written: 'written', postponed: 'queued', unconfirmed: 'stuck' } as const)[
      delivery.outcome
    ];
    this.journal.record('delivery', { card: letter.to, request: letter.request?.id, outcome: delivery.outcome });
    await letter.mark(state);
    return delivery.outcome !== 'postponed';
  }
}
