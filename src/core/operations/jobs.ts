import { isDeepStrictEqual } from 'node:util';
import { isTerminalCard } from '../canvas/model.ts';
import { Emitter, Owner, until } from '../events.ts';
import { Failure, messageOf, UnknownOutcome } from '../failure.ts';
import type { Records } from '../store/records.ts';
import { quoted } from '../text.ts';
import type { JobOutput } from './job-output.ts';
import { isAsking, type Job, type JobEnding, type Need } from './job.ts';
import { widen, type Scope } from './locks.ts';
import { asData, handOver, markIn, type Letter, type LetterSource, type MailState } from './outbox.ts';
import type { RequestServices } from './requests.ts';
import { HAND_BACK_MS, type Waiter } from './waiter.ts';

export const MOST_OPEN_JOBS = 100;
/** Finished jobs, and the output that nobody has read of them. */
const KEPT = { count: 100, bytes: 256 * 1024 * 1024 };
/** How much output goes into a message; an agent's context is dear. */
const TAIL_BYTES = 8000;
const KEPT_ERRORS = 64 * 1024;
const STALL_MS = 1000;

export interface Execution {
  readonly signal: AbortSignal;
  /** To be awaited just before the first effect. Throws if the job may no longer go ahead. */
  readonly start: () => Promise<void>;
  readonly print: (text: string | Uint8Array) => void;
  /** For standard error, which the caller gets when the job has ended. */
  readonly complain: (text: string) => void;
  /** Says what it is waiting for, in words that fit after "it was not run:". */
  readonly wait: (reason: string) => void;
}

/** The gate, as jobs see it. */
export interface Executor {
  /** What the user would have to allow now. Throws if the call is refused now. */
  review(job: Job): Promise<Need[]>;
  execute(job: Job, execution: Execution): Promise<number>;
}

export interface Watch extends Waiter {
  /** Aborts to end the wait early, as if the time had run out. */
  readonly givesUp?: AbortSignal;
  readonly print: (output: Uint8Array) => Promise<void> | void;
  /** Told what the job is waiting for, once that has lasted, and again when it is something else. */
  readonly onStall?: (reason: string) => void;
}

const sameNeed = (a: Need, b: Need) => a.text === b.text && a.about === b.about && a.lock === b.lock;
const unseenNeed = (job: Job, needs: readonly Need[]) =>
  needs.find((need) => !job.needs.some((shown) => sameNeed(shown, need)));
const changedMeanwhile = ({ target }: Need) => `It was not run: ${quoted(target)} changed while it waited. Ask again.`;

export class Jobs implements LetterSource {
  readonly changed = new Emitter();
  readonly #printed = new Emitter();
  readonly #running = new Map<number, { controller: AbortController; waitsFor?: string }>();
  /** One entry for each call that watches. */
  readonly #watchers: number[] = [];
  readonly #owner = new Owner();
  #executor: Executor | undefined;
  /** Those that are open, or whose caller has yet to hear how they ended. */
  readonly unsettled: () => Job[];

  constructor(
    private readonly records: Records<Job>,
    private readonly output: JobOutput,
    private readonly services: RequestServices,
  ) {
    this.unsettled = records.subset(({ ending }) => ending?.mail !== 'done');
    records.changed.on(() => this.changed.emit());
  }

  /** Takes up the stored jobs, and from then on lets each lapse when its ground goes. */
  start(executor: Executor): void {
    const { canvas, cards, journal } = this.services;
    this.#executor = executor;
    for (const { id, stage } of this.#open()) {
      if (stage === 'started') {
        const message =
          'Outcome unknown: Octopus stopped while this was under way. It was not repeated; check its effects.';
        this.#end(id, { outcome: 'unknown', message }).catch(journal.report);
      } else if (stage === 'allowed') this.cancel(id, 'Octopus stopped before it began.');
    }
    const reconsiderAll = () => this.#open().forEach((job) => void this.#reconsider(job).catch(journal.report));
    setImmediate(reconsiderAll);
    const lapse = (card: string, why: string, before = Infinity) => {
      for (const job of this.#open()) if (job.caller === card && job.createdAt < before) this.cancel(job.id, why);
    };
    const lapseIfEnded = (card: string) => {
      const endedAt = cards.state(card) === 'exited' ? Infinity : cards.program(card)?.guests?.since;
      if (endedAt) lapse(card, 'the agent that asked has ended.', endedAt);
    };
    this.#owner.own(
      canvas.changed.on(reconsiderAll),
      cards.changed.on(lapseIfEnded),
      cards.reconnecting.on((card) => lapse(card, 'the agent that asked was started again.')),
      cards.turnEnded.on(({ card, interrupted }) => interrupted && lapse(card, 'the agent was interrupted.')),
    );
  }

  /** Leaves the records as they are, for the next start. */
  stop(): void {
    this.#executor = undefined;
    this.#owner.dispose();
  }

  all(): Job[] {
    return this.records.all();
  }

  approvals(): Job[] {
    return this.unsettled().filter(isAsking);
  }

  /** Whether its caller has yet to see the end of it. */
  hasUnread({ id, caller, ending, read }: Job): boolean {
    return !ending || (caller !== null && ending.mail !== 'done') || this.output.size(id) > read;
  }

  /** Why an allowed job has not begun. */
  waitsFor(id: number): string | undefined {
    return this.#running.get(id)?.waitsFor;
  }

  /** Stores a job and watches it. It goes ahead at once if it needs nothing. */
  async submit(fields: Omit<Job, 'id' | 'createdAt' | 'stage' | 'read' | 'ending'>, watch: Watch): Promise<Job> {
    if (this.#open().filter(({ caller }) => caller === fields.caller).length >= MOST_OPEN_JOBS) {
      throw new Failure('failed', `You have ${MOST_OPEN_JOBS} commands waiting or running. Let some finish first.`);
    }
    const stage = fields.needs.length > 0 ? 'asking' : 'allowed';
    const job: Job = { ...fields, id: this.records.nextNumber(), createdAt: Date.now(), stage, read: 0 };
    await (stage === 'allowed' ? this.#begin(job) : this.records.put(job));
    this.services.journal.record('job', { job: job.id, card: job.caller, to: job.shell, stage });
    this.#prune();
    return this.watch(job, watch);
  }

  /** Prints the output from where the last call stopped, and gives the job as it is when it ends or time runs out. */
  async watch(job: Job, { timeoutMs, signal, givesUp = signal, print, ifLost, onStall }: Watch): Promise<Job> {
    const now = () => this.records.get(job.id) ?? job;
    const deadline = performance.now() + timeoutMs;
    const over = AbortSignal.any([signal, givesUp]);
    const readBefore = now().read;
    let read = readBefore;
    const hasNews = () => now().ending !== undefined || this.output.size(job.id) > read;
    let told: string | undefined;
    const tellOfStall = () => {
      const reason = now().stage === 'allowed' ? this.waitsFor(job.id) : undefined;
      if (reason && reason !== told) onStall?.((told = reason));
    };
    const stalls = onStall && setInterval(tellOfStall, STALL_MS);
    this.#watchers.push(job.id);
    try {
      for (let isLast = false; !isLast && !signal.aborted;) {
        await until([this.changed, this.#printed], hasNews, { timeoutMs: deadline - performance.now(), signal: over });
        job = now();
        isLast = job.ending !== undefined || performance.now() >= deadline || over.aborted;
        for (const end = this.output.size(job.id); read < end && !signal.aborted;) {
          const piece = this.output.read(job.id, read);
          if (piece.length === 0) break;
          await print(piece);
          read += piece.length;
        }
      }
      if (signal.aborted) return job;
      const { id, ending } = job;
      if (ending && ending.mail !== 'done') {
        const mark = (mail: MailState) =>
          this.records.witness(id, { read: mail === 'done' ? read : readBefore, ending: { ...ending, mail } });
        await handOver([{ mark }]);
      } else await this.records.witness(id, { read });
      ifLost(() => this.records.update(id, { read: readBefore, ...(ending && { ending }) }));
      if (ending) setTimeout(() => this.hasUnread(now()) || this.output.remove(id), HAND_BACK_MS).unref();
      return job;
    } finally {
      clearInterval(stalls);
      this.#watchers.splice(this.#watchers.indexOf(job.id), 1);
      this.changed.emit();
    }
  }

  async approve(id: number, scope: Scope): Promise<Job> {
    const job = this.#approval(id);
    if (scope !== 'once' && !job.needs.some(({ lock }) => lock)) {
      throw new Failure('usage', `Approval ${id} is not about a shell's lock, so it can only be given once.`);
    }
    await this.#allow(job);
    await widen(this.services.canvas, job.caller ?? '', job.needs, scope);
    this.services.journal.record('approved', { job: id, scope });
    return job;
  }

  async deny(id: number, reason?: string): Promise<Job> {
    const job = this.#approval(id);
    const why = reason ? ` The reason: ${reason}` : '';
    await this.#end(id, { outcome: 'refused', message: `The user denied this. Do not try another way.${why}` });
    return job;
  }

  /** Withdraws a job that has not begun, and says whether it did. With `isTold`, no message follows. */
  cancel(id: number, why: string, isTold = false): boolean {
    const job = this.records.get(id);
    if (!job || job.ending || job.stage === 'started' || !this.#executor) return false;
    this.#end(id, { outcome: 'refused', message: `It was not run: ${why}` }, isTold).catch(
      this.services.journal.report,
    );
    return true;
  }

  /** Ends a job that has begun, for a caller that has been told so. */
  abandon(id: number): Promise<void> {
    return this.#end(id, { outcome: 'failed', message: 'It was ended.' }, true);
  }

  letters(): Letter[] {
    return this.unsettled().flatMap((job): Letter | [] => {
      const { id, caller, ending } = job;
      if (!caller || !ending || ending.mail === 'done' || this.#watchers.includes(id)) return [];
      const mark = (mail: MailState) => markIn(this.records, mail)(id, { ending: { ...ending, mail } });
      const message = () => this.#message(job, ending);
      return {
        to: caller,
        at: ending.at,
        origin: 'outcome',
        causedAt: job.createdAt,
        state: ending.mail,
        message,
        mark,
        drop: () => mark('done'),
      };
    });
  }

  #open(): Job[] {
    return this.unsettled().filter(({ ending }) => !ending);
  }

  #approval(id: number): Job {
    const job = this.records.get(id);
    if (job && isAsking(job)) return job;
    throw new Failure(
      'failed',
      `Approval ${id} is not open: it was answered, has lapsed, or never was. "octopus approvals" lists those that are.`,
    );
  }

  #allow(job: Job): Promise<void> {
    return this.#begin({ ...job, stage: 'allowed' });
  }

  /** Begun before the write returns, so that calls to one shell keep their order. No effect comes before `start`. */
  #begin(job: Job): Promise<void> {
    const stored = this.records.put(job);
    this.#execute(job);
    return stored;
  }

  /** After any change to the canvas: a cable may be cut, or a lock turned either way. */
  async #reconsider(job: Job): Promise<void> {
    // Other jobs that have begun are brief, and may themselves be what changed the canvas.
    if (job.stage === 'started' && !job.shell) return;
    try {
      const needs = await this.#executor?.review(job);
      const current = this.records.get(job.id);
      if (!needs || !current || !isAsking(current)) return;
      if (needs.length === 0) return await this.#allow(current);
      // A yes could no longer run it. Other needs may differ only for now, as while a link is down.
      const unseen = unseenNeed(current, needs);
      if (unseen?.account) return await this.#end(job.id, { outcome: 'refused', message: changedMeanwhile(unseen) });
      // After a rename, the question must name the card as it is now called.
      const reworded = current.needs.map((shown) => needs.find((need) => need.lock && sameNeed(need, shown)) ?? shown);
      if (!isDeepStrictEqual(reworded, current.needs)) await this.records.update(job.id, { needs: reworded });
    } catch (error) {
      // A link that is down decides nothing.
      if (error instanceof Failure && error.kind === 'unavailable') return;
      const current = this.records.get(job.id);
      if (current?.stage === 'started' && !job.shell) return;
      const fate =
        current?.stage === 'started' ? 'The command had begun, and may still be running.' : 'It was not run.';
      await this.#end(job.id, { outcome: 'refused', message: `${messageOf(error)} ${fate}` });
    }
  }

  #execute(job: Job): void {
    const executor = this.#executor;
    if (!executor || this.records.get(job.id)?.ending) return;
    const running = { controller: new AbortController(), waitsFor: undefined as string | undefined };
    const { signal } = running.controller;
    this.#running.set(job.id, running);
    const start = async () => {
      const needs = await executor.review(job);
      const unseen = unseenNeed(job, needs);
      if (unseen) throw new Failure('refused', changedMeanwhile(unseen));
      signal.throwIfAborted();
      await this.records.update(job.id, { stage: 'started' });
    };
    let errors: string | undefined;
    const complain = (text: string) => void (errors = ((errors ?? '') + text).slice(-KEPT_ERRORS));
    const print = (text: string | Uint8Array) => {
      if (signal.aborted) return;
      try {
        this.output.append(job.id, text);
        this.#printed.emit();
      } catch (error) {
        const message = `The command goes on, but its output could not be kept: ${messageOf(error)}`;
        this.#end(job.id, { outcome: 'unknown', message }).catch(this.services.journal.report);
      }
    };
    executor
      .execute(job, { signal, start, print, complain, wait: (reason) => (running.waitsFor = reason) })
      .then(
        (exitCode) => this.#end(job.id, { outcome: 'exited', exitCode, errors }),
        (error: unknown) => {
          const isRefused = error instanceof Failure && error.kind === 'refused';
          const outcome = error instanceof UnknownOutcome ? 'unknown' : isRefused ? 'refused' : 'failed';
          return this.#end(job.id, { outcome, message: messageOf(error) });
        },
      )
      .catch(this.services.journal.report);
  }

  async #end(id: number, ending: Omit<JobEnding, 'at' | 'mail'>, isTold = false): Promise<void> {
    const job = this.records.get(id);
    if (!job || job.ending || !this.#executor) return;
    const caller = this.services.canvas.card(job.caller ?? '');
    const mail = !isTold && caller && isTerminalCard(caller) ? 'queued' : 'done';
    const stored = this.records.witness(id, { ending: { ...ending, at: Date.now(), mail } });
    this.#running.get(id)?.controller.abort();
    this.#running.delete(id);
    this.output.finish(id);
    await stored;
    this.services.journal.record('job-ended', { job: id, outcome: ending.outcome, exitCode: ending.exitCode });
  }

  #message({ id, workspace, summary, read, shell }: Job, { exitCode, message, errors = '' }: JobEnding) {
    const say = this.services.settings.phrases(this.services.canvas.workspace(workspace));
    const from = Math.max(read, this.output.size(id) - TAIL_BYTES);
    const body = [
      summary,
      message ?? say.exitCode(exitCode ?? 0),
      this.output.read(id, from).toString() + errors.slice(-TAIL_BYTES),
    ];
    return {
      header: say.outcome(id),
      body: asData(body.join('\n').trimEnd()),
      footer: from > read ? (shell ? say.outputCut : say.outputEnd) : '',
    };
  }

  #prune(): void {
    const finished = this.all().filter(({ id, ending }) => ending && !this.#watchers.includes(id));
    const room = { ...KEPT };
    for (const { id, caller, ending } of finished.reverse()) {
      room.count--;
      room.bytes -= this.output.size(id);
      if (room.bytes < 0) this.output.remove(id);
      if (room.count >= 0) continue;
      const isOwed = ending?.mail !== 'done' && ending?.mail !== 'written' && this.services.canvas.card(caller ?? '');
      if (isOwed) continue;
      this.output.remove(id);
      this.records.delete(id).catch(this.services.journal.report);
    }
  }
}
