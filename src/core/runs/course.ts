// Takes each run from its queue, through its attempts and their checks, to its end.
import { isTerminalCard } from '../canvas/model.ts';
import { cardMark } from '../cards/environment.ts';
import { presentDir } from '../cards/presence.ts';
import { Emitter, until } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import type { Home } from '../home.ts';
import { overLink } from '../machines/link.ts';
import type { Request } from '../operations/request.ts';
import type { Requests, RequestServices } from '../operations/requests.ts';
import { quoted } from '../text.ts';
import { SPECIALISTS_AT_ONCE } from './bounds.ts';
import type { Ledger } from './ledger.ts';
import { deadlineOf, spent } from './limits.ts';
import { failedOutputs, RUN_PHRASES, taskText, verdictOf, type RunPhrases } from './messages.ts';
import type { Place } from './protect.ts';
import { hasEnded, type Claim, type EndedRun, type Outcome, type Run } from './run.ts';

export interface RunServices extends RequestServices {
  readonly home: Home;
  readonly requests: Requests;
}

/** An agent answers in the middle of its turn. It has this long to stop working, and to report what it spent. */
const END_OF_TURN_MS = 60_000;
const RESUMES = { most: 3, withinMs: 10 * 60_000 };

export class Course {
  /** Once it is on disk, and its work has been stopped. */
  readonly finished = new Emitter<EndedRun>();
  /** For each run under way: aborts its checks and its clock. */
  readonly #live = new Map<number, AbortController>();
  /** Runs that have their result, and whose work is still being stopped, with their cards. */
  readonly #ending = new Map<number, string | undefined>();
  readonly #pending = new Set<Promise<unknown>>();
  #isStopped = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly services: RunServices,
  ) {}

  isOver(run: Run): run is EndedRun {
    return hasEnded(run) && !this.#ending.has(run.id);
  }

  /** Starts the run if it is its turn. */
  advance(run: Run | undefined): void {
    if (!run || run.result || run.startedAt || this.#isStopped) return;
    if (run.kind !== 'group' && !this.#isNext(run)) return;
    void this.ledger.change(run.id, { startedAt: Date.now() });
    this.pickUp(run.id);
  }

  /** Goes on with a run that has started, from wherever its record says that it is. */
  pickUp(id: number): void {
    const run = this.ledger.get(id);
    if (!run || this.#live.has(id)) return;
    const { signal } = this.#live.set(id, new AbortController()).get(id)!;
    this.#watchClock(id, signal);
    if (run.kind === 'group') return;
    if (run.claim) return this.#check(id, run.claim);
    const { requests } = this.services;
    // A crash can come between the storing of a request and that of its number.
    const request = requests.open().find((open) => open.run === id) ?? requests.get(run.request ?? 0);
    if (!request || request.to !== run.card) return this.#step(id, (now) => this.#begin(now, signal));
    if (request.id !== run.request) void this.ledger.change(id, { request: request.id });
    if (request.ending) this.onRequestEnded(request);
  }

  onRequestEnded({ id, to, ending }: Request): void {
    const run = this.ledger.firstOf(to);
    if (!ending || run?.request !== id || run.claim) return;
    if (ending.kind === 'reply' || ending.kind === 'last-message')
      this.claim(run.id, { text: ending.text, evidence: {} });
    else if (this.services.cards.state(to) === 'exited') this.#onExit(run);
    else void this.end(run.id, { status: 'failed', reason: ending.text });
  }

  claim(id: number, claim: Claim): void {
    void this.ledger.change(id, { claim, question: undefined }, 'It gave its result.');
    this.#check(id, claim);
  }

  /** Ends every run, from the outermost down to this one, whose budget is spent. */
  enforce(run: Run): void {
    for (const one of this.ledger.lineOf(run)) {
      const reason = one.result ? undefined : spent(one, Date.now());
      if (reason) return void this.end(one.id, { status: 'limit', reason });
    }
  }

  /** The result stands at once. Never rejects. */
  end(id: number, outcome: Outcome): Promise<void> {
    const run = this.ledger.get(id);
    if (!run || run.result || this.#isStopped) return Promise.resolve();
    const {
      status,
      reason,
      verified = false,
      text = run.claim?.text ?? '',
      checks = run.checks ?? [],
      snapshot,
    } = outcome;
    const result = {
      status,
      verified,
      reason,
      text,
      evidence: run.claim?.evidence ?? {},
      checks,
      snapshot,
      at: Date.now(),
    };
    // A recruit's reply is its own message.
    const isMailed = run.kind !== 'recruit' && this.services.canvas.card(run.owner ?? '') !== undefined;
    const baseline = snapshot && run.baseline;
    const spare = { claim: undefined, baseline, checks: undefined, question: undefined, plan: undefined };
    this.#ending.set(id, run.card);
    this.#live.get(id)?.abort();
    this.#live.delete(id);
    const stored = this.ledger.change(id, { ...spare, result, mail: isMailed ? 'queued' : 'done' }, verdictOf(result));
    this.services.journal.record('run-ended', { run: id, card: run.card, status, verified });

    const isCut = status === 'limit' || status === 'killed';
    // The cost of a turn is told only at its end.
    if (isCut && run.usage.tokens && this.services.cards.state(run.card ?? '') === 'working') {
      for (const { id, usage } of this.ledger.lineOf(run))
        void this.ledger.change(id, { usage: { ...usage, isCostPartial: true } });
    }
    const below: Outcome =
      status === 'limit'
        ? { status, reason }
        : { status: 'killed', reason: `Its parent, run ${id}, ${isCut ? 'was killed' : 'ended first'}.` };
    // The newest first, so that none of them starts in the place of one that has just ended.
    const children = this.#openBelow(id).filter(({ kind }) => isCut || kind !== 'recruit');
    const stopped = [...children.reverse().map((child) => this.end(child.id, below)), this.#stopWork(run, outcome)];
    return this.#track(
      Promise.all([stored, ...stopped.map((one) => one.catch(this.services.journal.report))]).then(() => {
        this.#ending.delete(id);
        this.finished.emit({ ...run, ...this.ledger.get(id), result });
        if (run.card) this.advance(this.ledger.firstOf(run.card));
        if (run.definition) for (const other of this.ledger.ownedBy(run.owner)) this.advance(other);
      }),
    );
  }

  /** Leaves each record as it is, for the next start. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const controller of this.#live.values()) controller.abort();
    await Promise.allSettled(this.#pending);
  }

  phrases({ workspace }: Run): RunPhrases {
    return RUN_PHRASES[this.services.settings.of(this.services.canvas.workspace(workspace)).language];
  }

  #openBelow(id: number): Run[] {
    return this.ledger.children(id).flatMap((child) => (child.result ? this.#openBelow(child.id) : child));
  }

  #isNext({ id, card = '', kind, owner, definition }: Run): boolean {
    if (this.ledger.firstOf(card)?.id !== id || [...this.#ending.values()].includes(card)) return false;
    if (kind !== 'helper') return true;
    const working = this.ledger.ownedBy(owner).filter((other) => other.definition && other.startedAt);
    return this.services.canvas.card(card) !== undefined && (!definition || working.length < SPECIALISTS_AT_ONCE);
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#pending.add(work);
    return work.finally(() => this.#pending.delete(work));
  }

  /** A step that throws fails its run. */
  #step(id: number, step: (run: Run) => Promise<void>): void {
    const run = this.ledger.get(id);
    if (!run || run.result || this.#isStopped) return;
    this.#track(step(run)).catch((error: unknown) => this.end(id, { status: 'failed', reason: messageOf(error) }));
  }

  #watchClock(id: number, signal: AbortSignal): void {
    const run = this.ledger.get(id);
    if (!run || signal.aborted || deadlineOf(run) === Infinity) return;
    void until([], () => false, { timeoutMs: deadlineOf(run) - Date.now(), signal }).then(() => {
      if (signal.aborted) return;
      this.enforce(this.ledger.get(id) ?? run);
      // A timer may fire a moment before the clock agrees.
      this.#watchClock(id, signal);
    });
  }

  placeOf(run: Pick<Run, 'card' | 'name'>, signal: AbortSignal): Place {
    const { canvas, cards } = this.services;
    const card = canvas.card(run.card ?? '');
    if (!card || !isTerminalCard(card)) throw new Failure('failed', `${quoted(run.name)} was closed.`);
    return { machine: cards.machineOf(card.id), dir: presentDir(card, cards), env: cards.environment(card.id), signal };
  }

  /** A check that a cut ended says nothing of the work, so it is run again. */
  #there<T>(run: Run, signal: AbortSignal, work: (place: Place) => Promise<T>): Promise<T> {
    return overLink(this.services.cards.machineOf(run.card ?? ''), signal, () => work(this.placeOf(run, signal)));
  }

  async #begin(run: Run, signal: AbortSignal): Promise<void> {
    if (run.task.protect.length > 0 && !run.baseline) {
      const { baselineOf } = await import('./protect.ts');
      const baseline = await this.#there(run, signal, (place) => baselineOf(place, run.task.protect));
      signal.throwIfAborted();
      await this.ledger.change(run.id, { baseline });
    }
    await this.#send(run.id, [], {}, 'It was given its task');
  }

  /** `preface` says why it gets the task again. */
  async #send(id: number, preface: readonly string[], change: Partial<Run>, what: string): Promise<void> {
    const { canvas, requests } = this.services;
    const run = this.ledger.get(id);
    if (!run || run.result || this.#isStopped) return;
    const [from, to] = [run.asker === null ? null : canvas.card(run.asker), canvas.card(run.card ?? '')];
    if (!to || from === undefined)
      throw new Failure('failed', `${to ? 'The card that asked' : 'Its card'} was closed.`);
    const say = this.phrases(run);
    const task = taskText(run.task, run.driver === 'command', say);
    const text = preface.length > 0 ? [...preface.filter(Boolean), `${say.task}\n${task}`].join('\n\n') : task;
    const { request, stored } = requests.sendFor(id, from, to, text);
    const noted = this.ledger.change(id, { ...change, request: request.id }, `${what} (request ${request.id}).`);
    await Promise.all([stored, noted]);
  }

  #check(id: number, claim: Claim): void {
    const signal = this.#live.get(id)?.signal;
    if (!signal) return;
    this.#step(id, async (run) => {
      await this.#endOfTurn(run, signal);
      const { verify } = await import('./verify.ts');
      const note = (what: string) => void this.ledger.change(id, {}, what);
      const { mayRetry, ...finding } = await this.#there(run, signal, (place) => verify(run, claim, place, note));
      if (!mayRetry || run.attempt > run.task.retries) return this.end(id, finding);
      const attempt = run.attempt + 1;
      const { reason = '', checks } = finding;
      const preface = [`${this.phrases(run).retry(attempt, run.task.retries + 1)} ${reason}`, failedOutputs(checks)];
      await this.#send(id, preface, { attempt, checks, claim: undefined }, `It was sent back for attempt ${attempt}`);
    });
  }

  async #endOfTurn({ card = '', driver }: Run, signal: AbortSignal): Promise<void> {
    const { cards } = this.services;
    const isInTurn = () => cards.state(card) === 'working' && !cards.program(card)?.agent?.isInBackground;
    if (driver !== 'command') await until([cards.changed], () => !isInTurn(), { timeoutMs: END_OF_TURN_MS, signal });
    await cards.program(card)?.agent?.usageCounted?.();
    signal.throwIfAborted();
  }

  #onExit({ id, kind, card = '', resumedAt }: Run): void {
    const { cards } = this.services;
    const code = cards.program(card)?.terminal.exitCode;
    const how = `Its program ended${code === undefined ? '' : ` with exit code ${code}`}`;
    const recent = resumedAt.filter((at) => at > Date.now() - RESUMES.withinMs);
    if (kind !== 'helper' || code === 0)
      return void this.end(id, { status: 'failed', reason: `${how} before it gave a result.` });
    if (recent.length >= RESUMES.most) {
      const reason = `${how}, and it had been resumed ${RESUMES.most} times in 10 minutes.`;
      return void this.end(id, { status: 'failed', reason });
    }
    this.#step(id, async (run) => {
      await this.ledger.change(id, { request: undefined, resumedAt: [...recent, Date.now()] }, `${how}.`);
      await cards.reconnect(card);
      await this.#send(id, [this.phrases(run).resumed], {}, 'It was resumed');
    });
  }

  async #stopWork(run: Run, { status, reason = 'The run has ended.', text = reason }: Outcome): Promise<void> {
    const { cards, requests } = this.services;
    const request = requests.get(run.request ?? 0);
    const isOpen = request !== undefined && !request.ending;
    const closed = isOpen && requests.end(request, 'failed', text);
    if (!run.card) return;
    const agent = cards.program(run.card)?.agent;
    const isAtIt = isOpen ? request.mail !== 'queued' : run.claim !== undefined && agent?.state === 'working';
    if (run.isDetached && status !== 'killed') {
      await agent?.close();
      await cards.machineOf(run.card).killStrays([cardMark(run.card)]);
    } else if (run.kind === 'helper') await cards.close(run.card);
    else if (isAtIt && (status === 'limit' || status === 'killed')) {
      // Only a chat has a sure way to stop a turn. Any other agent is ended, and Reconnect resumes it.
      if (agent?.conversation) agent.conversation.interrupt();
      else await agent?.close();
    }
    await closed;
  }
}
