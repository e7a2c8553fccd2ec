// A session that is being followed: it takes reports, decides when to show them, and stores where it stands.
import { isDeepStrictEqual } from 'node:util';
import type { TurnEnd } from '../agents/agent.ts';
import { fieldsOf, stringOf } from '../agents/json.ts';
import { summary } from '../agents/reports.ts';
import { Emitter } from '../events.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { clockTime } from '../text.ts';
import type { Archive } from './archive.ts';
import type { Outside } from './outside.ts';
import { Progress } from './progress.ts';
import { SessionAgent } from './session-agent.ts';
import { digest, type Session } from './session.ts';
import type { StoredTranscript } from './transcripts/index.ts';
import { MAIN_PART, MOST_EVENTS, type LinkEvent } from './wire.ts';

/** An event that is older than this waited in a spool, or comes from a slow clock. More may be right behind it. */
const FRESH_MS = 5000;
/** How long more of a backlog, or the plan that a turn with no last words may have ended in, is waited for. */
const SETTLE_MS = 700;
/** However fast a transcript grows, its end is looked at no more often than this. */
const LOOK_MS = 250;

export interface LiveHost {
  readonly archive: Archive;
  readonly terminal: Terminal;
  readonly report: (problem: unknown) => void;
  /** Called just before a change shows. */
  readonly willShow: (live: LiveSession) => Promise<void>;
}

const lacksWords = (end: TurnEnd | undefined): boolean =>
  end !== undefined && !end.lastMessage && !end.interrupted && !end.error && !end.isCompaction;

export class LiveSession implements Outside {
  readonly progress: Progress;
  readonly agent: SessionAgent;
  readonly grew = new Emitter<string>();
  readonly emptied = new Emitter<string>();
  /** By `performance.now`. */
  heardAt = performance.now();
  /** How old its last event was when it came. */
  lagMs = 0;
  /** Newer than the stored one while a write is due, or has failed. */
  #record: Session;
  #main: StoredTranscript | undefined;
  #settling: NodeJS.Timeout | undefined;
  #looking: NodeJS.Timeout | undefined;
  #isBusy = false;
  #isDisposed = false;

  constructor(
    record: Session,
    private readonly host: LiveHost,
  ) {
    this.#record = record;
    this.progress = new Progress(record.standing, record.endedAt !== undefined);
    this.agent = new SessionAgent(record.nativeId, this.progress, host.terminal);
    // The reducer's own timers and verdicts.
    this.progress.stepped.on(() => this.#isBusy || this.#settling || this.#showLater(0));
    if (this.progress.untold) this.#showLater(0);
  }

  get record(): Session {
    return { ...this.#record, parts: this.host.archive.records.get(this.#record.id)?.parts ?? [] };
  }

  get outage(): string | undefined {
    const { offlineAt, endedAt, machine } = this.#record;
    return offlineAt && !endedAt ? `Nothing has come from ${machine} since ${clockTime(offlineAt)}.` : undefined;
  }

  get askedAt(): number {
    return Number(this.agent.prompt?.id ?? 0);
  }

  get gist(): string[] {
    return [this.#record.title, this.#record.lastWords].flatMap((line) => line ?? []);
  }

  get parts(): string[] {
    return [...new Set([MAIN_PART, ...this.record.parts])];
  }

  async transcript(part = MAIN_PART): Promise<StoredTranscript> {
    const { StoredTranscript } = await import('./transcripts/index.ts');
    const open = () =>
      new StoredTranscript(this.host.archive.transcripts.file(this.#record.id, part), this.#record.agent);
    return part === MAIN_PART ? (this.#main ??= open()) : open();
  }

  /** Call it in the session's turn. It gives the events that were new, once they are on disk. */
  async hear(events: readonly LinkEvent[]): Promise<LinkEvent[]> {
    this.heardAt = performance.now();
    const wasOffline = this.#record.offlineAt !== undefined;
    if (wasOffline) this.#note({ offlineAt: undefined });
    const fresh = events.length > 0 ? await this.#busy(() => this.#apply(events)) : [];
    const mustWait = fresh.length > 0 && (this.lagMs > FRESH_MS || lacksWords(this.progress.untold));
    if (mustWait || (wasOffline && fresh.length === 0)) this.#showLater(SETTLE_MS);
    else if (fresh.length > 0) await this.#show();
    await this.#save();
    return fresh;
  }

  /** One of its transcripts has grown. */
  onGrowth(part: string): void {
    this.grew.emit(part);
    if (part !== MAIN_PART || !this.progress.awaitsSigns) return;
    this.#looking ??= setTimeout(() => {
      this.#looking = undefined;
      this.#later(() => this.#readSigns());
    }, LOOK_MS);
  }

  /** For what Octopus itself decides about it. */
  change(change: Partial<Session>): void {
    this.#note(change);
    this.#later(() => this.#save());
  }

  dispose(): void {
    this.#isDisposed = true;
    clearTimeout(this.#settling);
    clearTimeout(this.#looking);
    this.progress.dispose();
  }

  #note(change: Partial<Session>): void {
    const { outage } = this;
    this.#record = { ...this.#record, ...change };
    if (outage !== this.outage) this.agent.changed.emit();
  }

  async #busy<T>(task: () => Promise<T>): Promise<T> {
    this.#isBusy = true;
    return task().finally(() => (this.#isBusy = false));
  }

  async #apply(events: readonly LinkEvent[]): Promise<LinkEvent[]> {
    const heard = new Set(this.#record.heard);
    const fresh: LinkEvent[] = [];
    for (const event of events) {
      const id = digest(event.id, 12);
      const isKnown = heard.delete(id);
      heard.add(id);
      if (isKnown) continue;
      fresh.push(event);
      this.#hearOne(event);
    }
    const last = fresh.at(-1);
    if (!last) return fresh;
    this.lagMs = Date.now() - last.at;
    // A client sends again only what had no answer, which is one report at most.
    this.#note({ heard: [...heard].slice(-MOST_EVENTS), activeAt: Date.now() });
    // The rows may have come before the hooks that they follow.
    if (fresh.some(({ hook }) => !/^(Pre|Post)ToolUse$/.test(String(fieldsOf(hook).hook_event_name))))
      await this.#readSigns();
    return fresh;
  }

  #hearOne(event: LinkEvent): void {
    try {
      this.progress.hear(event);
    } catch (error) {
      // JSON can be nested too deeply to be written out again, and such an event must not hold up the rest for ever.
      if (!(error instanceof RangeError)) throw error;
    }
    const { hook_event_name: name, prompt } = fieldsOf(event.hook);
    if (name !== 'UserPromptSubmit') return;
    this.#note({ isClosed: undefined, title: this.#record.title ?? (summary(stringOf(prompt) ?? '') || undefined) });
  }

  async #readSigns(): Promise<void> {
    if (this.progress.awaitsSigns && this.record.parts.includes(MAIN_PART))
      this.progress.read(await (await this.transcript()).lastSigns());
  }

  #later(task: () => Promise<void>): void {
    const { archive, report } = this.host;
    archive.inTurn(this.#record.id, async () => void (this.#isDisposed || (await task()))).catch(report);
  }

  #showLater(ms: number): void {
    clearTimeout(this.#settling);
    if (this.#isDisposed) return;
    this.#settling = setTimeout(() => this.#later(() => this.#show().then(() => this.#save())), ms);
  }

  async #show(): Promise<void> {
    const { progress } = this;
    this.#settling = void clearTimeout(this.#settling);
    if (lacksWords(progress.untold)) await this.#busy(() => this.#readSigns());
    this.#noteEnd();
    await this.host.willShow(this);
    const end = progress.untold;
    if (end?.lastMessage) this.#note({ lastWords: summary(end.lastMessage) });
    progress.untold = undefined;
    this.agent.publish(end);
  }

  #noteEnd(): void {
    this.#note({ endedAt: this.progress.hasEnded ? (this.#record.endedAt ?? Date.now()) : undefined });
  }

  /** Writes only if something has changed. */
  async #save(): Promise<void> {
    const { records } = this.host.archive;
    this.#noteEnd();
    this.#note({ standing: this.progress.standing });
    const [stored, { record }] = [records.get(this.#record.id), this];
    if (stored && !this.#isDisposed && !isDeepStrictEqual(stored, record)) await records.put(record);
  }
}
