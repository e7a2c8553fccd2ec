// The sessions' records and transcripts, within their limits.
import { Emitter } from '../events.ts';
import type { Records } from '../store/records.ts';
import { byteSize } from '../text.ts';
import { LimitReached, type Limits, type Session } from './session.ts';
import type { Appended, TranscriptStore } from './transcript-store.ts';

export class Archive {
  /** Bytes were added to a transcript. */
  readonly grew = new Emitter<{ key: string; part: string }>();
  readonly emptied = new Emitter<{ key: string; part: string }>();
  readonly removing = new Emitter<Session>();
  readonly #turns = new Map<string, Promise<unknown>>();
  /** By user. Counted when that user first sends a transcript. */
  readonly #usage = new Map<string, Promise<{ bytes: number }>>();

  constructor(
    readonly records: Records<Session>,
    readonly transcripts: TranscriptStore,
    private readonly limits: Limits,
    /** Whether a session may go to make room for another. */
    private readonly isSpare: (session: Session) => boolean,
  ) {}

  of(user: string | undefined): Session[] {
    return this.records.all().filter((session) => session.user === (user ?? session.user));
  }

  /** One thing at a time happens to a session, in the order of asking. */
  inTurn<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = (this.#turns.get(key) ?? Promise.resolve()).then(task);
    const done: Promise<unknown> = Promise.allSettled([result]).then(
      () => this.#turns.get(key) === done && this.#turns.delete(key),
    );
    this.#turns.set(key, done);
    return result;
  }

  /** Call it in the session's turn. */
  async add(session: Session): Promise<void> {
    const most = this.limits.sessions;
    while (this.of(session.user).length >= most)
      await this.#makeRoom(session, `A user has at most ${most} sessions, and none of these has ended.`);
    await this.records.put(session);
  }

  confirmed(key: string, part: string): Promise<number | undefined> {
    return this.inTurn(key, async () => this.records.get(key) && this.transcripts.confirmed(key, part));
  }

  append(key: string, part: string, offset: number, bytes: Uint8Array): Promise<Appended | undefined> {
    return this.inTurn(key, async () => {
      const session = this.records.get(key);
      if (!session) return undefined;
      const before = await this.transcripts.confirmed(key, part);
      if (offset !== before || bytes.length === 0) return { confirmed: before, isWritten: offset === before };
      const usage = await this.#admit(session, part, offset, bytes.length);
      const confirmed = await this.transcripts.append(key, part, offset, bytes).catch((error: unknown) => {
        usage.bytes -= bytes.length;
        throw error;
      });
      this.grew.emit({ key, part });
      return { confirmed, isWritten: true };
    });
  }

  /** For a transcript that its agent has rewritten, and that is about to be sent again. Gives its new length. */
  empty(key: string, part: string): Promise<0 | undefined> {
    return this.inTurn(key, async () => {
      const session = this.records.get(key);
      if (!session) return undefined;
      const [usage, bytes] = [await this.#usage.get(session.user), await this.transcripts.size(key, part)];
      await this.transcripts.empty(key, part);
      if (usage) usage.bytes -= bytes;
      this.emptied.emit({ key, part });
      return 0;
    });
  }

  remove(key: string): Promise<void> {
    return this.inTurn(key, async () => {
      const session = this.records.get(key);
      if (!session) return;
      const [usage, bytes] = [await this.#usage.get(session.user), await this.bytesOf(session)];
      this.removing.emit(session);
      // In this order, a crash leaves no transcript that no record knows of.
      await this.transcripts.remove(key);
      if (usage) usage.bytes -= bytes;
      await this.records.delete(key);
    });
  }

  async removeExpired(now: number): Promise<void> {
    for (const { id } of this.records.all()) {
      const session = this.records.get(id);
      if (session && now - session.activeAt > this.limits.keptMs && this.isSpare(session)) await this.remove(id);
    }
  }

  async bytesOf({ id, parts }: Session): Promise<number> {
    let bytes = 0;
    for (const part of parts) bytes += await this.transcripts.size(id, part);
    return bytes;
  }

  isBusy(key: string): boolean {
    return this.#turns.has(key);
  }

  /** Counts the bytes as used. */
  async #admit(session: Session, part: string, offset: number, length: number): Promise<{ bytes: number }> {
    const { transcriptBytes, parts, userBytes } = this.limits;
    if (offset + length > transcriptBytes)
      throw new LimitReached(`A transcript is stored up to ${byteSize(transcriptBytes)}.`);
    if (!session.parts.includes(part)) {
      if (session.parts.length >= parts) throw new LimitReached(`A session has at most ${parts} transcripts.`);
      await this.records.update(session.id, { parts: [...session.parts, part] });
    }
    if (!this.#usage.has(session.user)) this.#usage.set(session.user, this.#count(session.user));
    const usage = await this.#usage.get(session.user)!;
    while (usage.bytes + length > userBytes)
      await this.#makeRoom(session, `A user's transcripts are stored up to ${byteSize(userBytes)} in all.`);
    usage.bytes += length;
    return usage;
  }

  async #count(user: string): Promise<{ bytes: number }> {
    let bytes = 0;
    for (const session of this.of(user)) bytes += await this.bytesOf(session);
    return { bytes };
  }

  /** One that is busy is passed over, since two sessions must never wait for each other's turn. */
  async #makeRoom({ user }: Session, refusal: string): Promise<void> {
    const spare = this.of(user).filter((other) => !this.isBusy(other.id) && this.isSpare(other));
    const [oldest] = spare.sort((a, b) => a.activeAt - b.activeAt);
    if (!oldest) throw new LimitReached(refusal);
    await this.remove(oldest.id);
  }
}
