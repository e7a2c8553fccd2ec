// Sends one session's events and transcripts for as long as its agent runs. Call it with the spool's lock held.
import fs from 'node:fs';
import { linkConfig, UnreadableConfig, type LinkTarget } from '../../bridge/link/config.ts';
import { BadCertificate } from '../../bridge/link/request.ts';
import { isAlive, type Part, type Spool, type SpoolState } from '../../bridge/link/spool.ts';
import { Failure, hasCode, messageOf } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import { LaterHooks } from './later-hooks.ts';
import { eventIn, type SpooledEvent } from './payload.ts';
import { firstBatch, Refused, Reporter } from './reporter.ts';
import { findFile, learn } from './session-state.ts';
import { chunkBuffer, Upload } from './upload.ts';
import { Wakeups } from './wakeups.ts';

/** How soon the agent's death is noticed, and a change to a file on a disk that reports none. */
const LOOK_EVERY_MS = 1000;
/** An agent writes its last lines after the hook that tells of the end. */
const LAST_LINES_MS = 2000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** For what only the user can put right. The next hook reads the configuration sooner. */
const REFUSED_RETRY_MS = 15_000;

/** `waiting` is for a server that may come back, `refused` for the user to put something right. */
export type Outcome = 'sent' | 'waiting' | 'refused' | 'running';

const statusOf = (error: unknown) => (error instanceof Refused ? error.status : 0);

/** The server is away, busy or being replaced, or the user is editing the config. Anything else would be the same at the next try. */
function mayPass(error: unknown): boolean {
  const status = statusOf(error);
  if (error instanceof BadCertificate) return false;
  if (error instanceof Failure) return error.kind === 'unavailable' || error instanceof UnreadableConfig;
  return [404, 408, 429].includes(status) || (status >= 500 && status !== 507);
}

export const retryDelay = (failingForMs: number, longest: number): number =>
  Math.min(longest, Math.max(FIRST_RETRY_MS, failingForMs / 4));

export class Tail {
  readonly #state: SpoolState;
  readonly #uploads = new Map<string, Upload>();
  /** Transcripts that cannot be read, or of which the server stores no more, each with the reason. */
  readonly #givenUp = new Map<string, string>();
  readonly #chunk = chunkBuffer();
  readonly #wakeups = new Wakeups();
  #known = new Set<string>();
  #reporter: Reporter | undefined;
  #later: LaterHooks | undefined;
  #failure: { since: number; retryAt: number; error: unknown } | undefined;
  #saved = '';

  constructor(
    private readonly home: Home,
    private readonly spool: Spool,
  ) {
    this.#state = spool.state;
  }

  get hasNews(): boolean {
    return this.spool.events().some((name) => !this.#known.has(name));
  }

  /** For a session that is taken to have ended, it returns `running` as soon as it finds otherwise. */
  async run(isLeftover: boolean): Promise<Outcome> {
    try {
      while (fs.existsSync(this.spool.dir)) {
        const isOver = this.#look();
        if (isLeftover && !isOver) return 'running';
        if (!isOver && this.spool.tailPid !== process.pid) this.spool.tailPid = process.pid;
        const laterSent = this.#later?.send(this.#isRunning);
        const isDue = isOver || performance.now() >= (this.#failure?.retryAt ?? 0);
        if (isDue && (await this.#attempt())) continue;
        if (isOver) {
          await laterSent;
          return !this.#failure ? 'sent' : mayPass(this.#failure.error) ? 'waiting' : 'refused';
        }
        const files = Object.values(this.#state.parts).map(({ file }) => file);
        this.#wakeups.watch(this.spool.dir, files);
        await this.#wakeups.sleep(Math.min(LOOK_EVERY_MS, (this.#failure?.retryAt ?? Infinity) - performance.now()));
      }
      return 'sent';
    } finally {
      this.#wakeups.close();
    }
  }

  get #isRunning(): boolean {
    return this.#state.endedAt === undefined;
  }

  /** Takes in what has happened, and tells whether nothing more can. */
  #look(): boolean {
    // In this order, all that a dead agent said has been read before it counts as gone without a word.
    const [agent, wasAlive] = [this.#state.agent, isAlive(this.#state)];
    this.#readEvents();
    if (this.#state.agent !== agent) return this.#look();
    if (!wasAlive && agent && this.#isRunning) {
      this.spool.add({ session_id: this.spool.session, hook_event_name: 'SessionEnd', reason: 'gone' }, agent.pid);
      this.#readEvents();
    }
    for (const part of Object.values(this.#state.parts)) part.file = findFile(this.spool.agent, part.file) ?? part.file;
    this.#save();
    return !wasAlive || Date.now() - (this.#state.endedAt ?? Infinity) > LAST_LINES_MS;
  }

  #readEvents(): void {
    const names = this.spool.events();
    const fresh = names.filter((name) => !this.#known.has(name));
    this.#known = new Set(names);
    if (fresh.length > 0) this.#followConfig();
    for (const name of fresh) {
      const event = eventIn(this.spool, name);
      if (!event) continue;
      learn(this.#state, this.spool.agent, event, parseInt(name.split('-')[2] ?? ''));
      this.#later?.add(event);
    }
    if (fresh.length > 0 && this.#failure) this.spool.trim();
  }

  #config(): LinkTarget {
    return linkConfig(this.home, process.env, this.#state.dir ?? this.home.root);
  }

  #reporterFor(target: LinkTarget): Reporter {
    return new Reporter(target, this.spool, this.#state.dir ?? '');
  }

  #followConfig(): void {
    if (!this.#reporter) return;
    try {
      const now = this.#config();
      const isAt = ({ target }: Reporter) => target.url === now.url && (target.token === now.token || !now.url);
      if (isAt(this.#reporter)) this.#later = undefined;
      else if (statusOf(this.#failure?.error) === 401 && now.url === this.#reporter.target.url) {
        // Its token was revoked, and the user has put another in its place.
        this.#reporter = this.#reporterFor(now);
        this.#later = this.#failure = undefined;
      } else if (!this.#later || !isAt(this.#later.reporter)) this.#later = new LaterHooks(this.#reporterFor(now));
    } catch {
      // While the file cannot be read, things stay as they are.
    }
  }

  /** What is left of an ended session goes where it was going, never to a URL that was configured afterwards. */
  #firstReporter(): Reporter {
    const { url: earlier } = this.#state;
    const isBound = earlier !== undefined && !this.#isRunning;
    const target = isBound && earlier === '' ? { home: this.home } : this.#config();
    if (isBound && earlier !== (target.url ?? ''))
      throw new Failure('refused', `It was going to ${earlier}, which is no longer the configured URL.`);
    this.#state.url = target.url ?? '';
    return this.#reporterFor(target);
  }

  /** Tells whether there is more to do at once. */
  async #attempt(): Promise<boolean> {
    try {
      if (this.#failure) this.#followConfig();
      const hasMore = await this.#send((this.#reporter ??= this.#firstReporter()));
      this.#failure = this.#state.isRefused = undefined;
      [this.#state.problem] = this.#givenUp.values();
      return hasMore;
    } catch (error) {
      const [now, since] = [performance.now(), this.#failure?.since ?? performance.now()];
      const delay = mayPass(error) ? retryDelay(now - since, LONGEST_RETRY_MS) : REFUSED_RETRY_MS;
      this.#failure = { since, error, retryAt: now + delay };
      [this.#state.problem, this.#state.isRefused] = [messageOf(error), !mayPass(error)];
      for (const upload of this.#uploads.values()) upload.forget();
      this.spool.trim();
      return false;
    } finally {
      this.#save();
    }
  }

  /** A batch of events, and a chunk of each transcript, so that a long backlog holds up no alert. */
  async #send(reporter: Reporter): Promise<boolean> {
    const batch = firstBatch(this.#waitingEvents());
    if (batch.length > 0 || (this.#isRunning && reporter.owesHeartbeat)) await this.#report(reporter, batch);
    let hasMore = batch.length > 0;
    for (const name of Object.keys(this.#state.parts))
      if (!this.#givenUp.has(name) && (await this.#upload(reporter, name))) hasMore = true;
    return hasMore;
  }

  *#waitingEvents() {
    for (const name of this.#known) {
      const event = eventIn(this.spool, name);
      if (event) yield { name, event };
    }
  }

  async #report(reporter: Reporter, batch: readonly { name: string; event: SpooledEvent }[]): Promise<void> {
    try {
      await reporter.report(batch.map(({ event }) => event));
    } catch (error) {
      if (batch.length === 0 || ![400, 413].includes(statusOf(error))) throw error;
      // An event that the server will never take must not hold up the rest. An empty report shows that it is the event.
      if (batch.length === 1) await reporter.report([]);
      else for (const one of batch) await this.#report(reporter, [one]);
    }
    for (const { name } of batch) this.spool.remove(name);
  }

  async #upload(reporter: Reporter, name: string): Promise<boolean> {
    const upload = this.#uploads.get(name) ?? new Upload(name, this.#chunk, (seam) => this.#keepSeam(name, seam));
    this.#uploads.set(name, upload);
    try {
      return await upload.step(reporter, this.#state.parts[name]!);
    } catch (error) {
      // The server has lost the session, or its owner has removed it. The next try finds it there again.
      if (statusOf(error) === 404) await reporter.report([]);
      if (statusOf(error) !== 507 && !hasCode(error, 'EACCES', 'EPERM', 'ELOOP')) throw error;
      this.#givenUp.set(name, messageOf(error));
      return false;
    }
  }

  #keepSeam(name: string, seam: Part['seam']): void {
    this.#state.parts[name]!.seam = seam;
    this.#save();
  }

  #save(): void {
    const text = JSON.stringify(this.#state);
    if (text !== this.#saved) this.spool.state = this.#state;
    this.#saved = text;
  }
}
