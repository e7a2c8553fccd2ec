import type { Conversation } from '../agents/conversation.ts';
import type { Core, OpenRecords } from '../core.ts';
import { Archive } from './archive.ts';
import { LIMITS, SESSION_FORMAT, sessionKey, TRANSCRIPTS_FOLDER, type Session, type SessionRow } from './session.ts';
import { TranscriptStore, type Appended } from './transcript-store.ts';
import { MAIN_PART, type Report } from './wire.ts';

export interface Shown extends SessionRow {
  readonly dir: string;
  readonly parts: readonly string[];
  readonly entries: Conversation['entries'];
}

export interface Found extends SessionRow {
  readonly part: string;
  readonly text: string;
}

/** The sessions that run outside Octopus. A method gives undefined for a session that the user does not have. */
export class Sessions {
  #opened: Archive | undefined;

  constructor(
    private readonly open: OpenRecords,
    private readonly core: Core,
  ) {}

  get #archive(): Archive {
    const transcripts = () => new TranscriptStore(this.core.home.path(TRANSCRIPTS_FOLDER));
    return (this.#opened ??= new Archive(this.open(SESSION_FORMAT), transcripts(), LIMITS, (one) => !!one.endedAt));
  }

  /** Resolves once the events are on disk. Throws `LimitReached`. */
  report(user: string, nativeId: string, { agent, machine, dir }: Report): Promise<void> {
    const [id, archive, now] = [sessionKey(user, nativeId), this.#archive, Date.now()];
    const fresh = { id, user, nativeId, agent, machine, dir, startedAt: now, activeAt: now, parts: [], heard: [] };
    return archive.inTurn(id, async () => void (archive.records.get(id) ?? (await archive.add(fresh))));
  }

  confirmed(user: string, id: string, part: string): Promise<number | undefined> {
    return this.#archive.confirmed(sessionKey(user, id), part);
  }

  /** Throws `LimitReached`. */
  append(user: string, id: string, part: string, offset: number, bytes: Uint8Array): Promise<Appended | undefined> {
    return this.#archive.append(sessionKey(user, id), part, offset, bytes);
  }

  /** Without a user, everyone's. */
  list(user?: string): SessionRow[] {
    return this.#archive.of(user).map((session) => this.#row(session));
  }

  show(
    user: string,
    id: string,
    { part = MAIN_PART }: { part?: string; last?: number } = {},
  ): Promise<Shown | undefined> {
    const session = this.#archive.records.get(sessionKey(user, id));
    const isThere = session && (part === MAIN_PART || session.parts.includes(part));
    return Promise.resolve(
      isThere ? { ...this.#row(session), dir: session.dir, parts: session.parts, entries: [] } : undefined,
    );
  }

  /** The path of the stored bytes. */
  file(user: string, id: string, part: string): string | undefined {
    const session = this.#archive.records.get(sessionKey(user, id));
    return session?.parts.includes(part) ? this.#archive.transcripts.file(session.id, part) : undefined;
  }

  search(user: string | undefined, text: string, { signal }: { signal?: AbortSignal } = {}): Promise<Found[]> {
    return Promise.reject(new Error(`Search is yet to be built: ${user} ${text} ${signal?.aborted}`));
  }

  #row({ nativeId, agent, user, machine }: Session): SessionRow {
    return { id: nativeId, agent, user, machine, state: 'idle' };
  }
}
