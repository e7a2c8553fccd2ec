// The agent sessions that run outside Octopus. Nothing of them is read until one reports, is asked for or has a card.
import fs from 'node:fs';
import type { Entry } from '../agents/conversation.ts';
import type { Core, OpenRecords } from '../core.ts';
import { Owner, type Dispose } from '../events.ts';
import { Failure } from '../failure.ts';
import { oneLine } from '../text.ts';
import { Archive } from './archive.ts';
import { Following } from './following.ts';
import {
  LIMITS,
  SESSION_FORMAT,
  sessionKey,
  TRANSCRIPTS_FOLDER,
  type Limits,
  type Session,
  type SessionRow,
} from './session.ts';
import { readPiece, TranscriptStore, type Appended } from './transcript-store.ts';
import { MAIN_PART, type Report } from './wire.ts';

const EXPIRY_EVERY_MS = 3600_000;
const LONGEST_MACHINE = 64;
const LONGEST_DIR = 1024;
const LONGEST_QUERY = 500;
const PIECE_BYTES = 256 * 1024;
export const SHOWN_ENTRIES = 50;
export const MOST_SHOWN = 1000;
export const MOST_FOUND = 200;

export interface Listed extends SessionRow {
  readonly dir: string;
  readonly title?: string;
  /** The time of its last event. */
  readonly activeAt: string;
}

export interface Shown extends Listed {
  readonly parts: readonly string[];
  readonly entries: readonly Entry[];
}

export interface Found extends SessionRow {
  readonly part: string;
  readonly kind: Entry['kind'];
  /** One line around the match. */
  readonly text: string;
}

/** A method gives undefined for a session that the user does not have. Where a user may be left out, that means all. */
export class Sessions {
  #opened: { archive: Archive; following: Following } | undefined;
  readonly #owner = new Owner();

  constructor(
    private readonly open: OpenRecords,
    private readonly core: Core,
    private readonly limits: Limits = LIMITS,
  ) {}

  start(): Dispose {
    const { canvas, home, journal } = this.core;
    if (canvas.cards.some(({ kind }) => kind === 'session')) this.#open();
    const expire = () => {
      if (fs.existsSync(home.path(SESSION_FORMAT.folder)))
        this.#archive.removeExpired(Date.now()).catch(journal.report);
    };
    const timer = setInterval(expire, EXPIRY_EVERY_MS).unref();
    this.#owner.own(() => clearInterval(timer));
    return () => this.#owner.dispose();
  }

  /** Resolves once the events are on disk. Throws `LimitReached`. */
  report(user: string, nativeId: string, { agent, machine, dir, events }: Report): Promise<void> {
    const [{ archive, following }, id, now] = [this.#open(), sessionKey(user, nativeId), Date.now()];
    return archive.inTurn(id, async () => {
      const known = archive.records.get(id);
      if (known) return following.hear(known, events);
      const place = { machine: oneLine(machine.slice(0, LONGEST_MACHINE)), dir: oneLine(dir.slice(0, LONGEST_DIR)) };
      const session = { id, user, nativeId, agent, ...place, startedAt: now, activeAt: now, parts: [], heard: [] };
      await archive.add(session);
      await (events.length > 0 ? following.hear(session, events) : following.introduce(session));
    });
  }

  confirmed(user: string, id: string, part: string): Promise<number | undefined> {
    return this.#archive.confirmed(sessionKey(user, id), part);
  }

  /** Throws `LimitReached`. */
  append(user: string, id: string, part: string, offset: number, bytes: Uint8Array): Promise<Appended | undefined> {
    return this.#archive.append(sessionKey(user, id), part, offset, bytes);
  }

  empty(user: string, id: string, part: string): Promise<0 | undefined> {
    return this.#archive.empty(sessionKey(user, id), part);
  }

  /** The latest first. */
  list(user?: string): SessionRow[] {
    return this.#latestOf(user).map((session) => this.#row(session));
  }

  /** As `list`, with what tells one session from another. */
  listInFull(user?: string): Listed[] {
    return this.#latestOf(user).map((session) => this.#listed(session));
  }

  async show(user: string, id: string, { part = MAIN_PART, last = SHOWN_ENTRIES } = {}): Promise<Shown | undefined> {
    const session = this.#archive.records.get(sessionKey(user, id));
    if (!session || (part !== MAIN_PART && !session.parts.includes(part))) return undefined;
    const { Excerpt, StoredTranscript } = await import('./transcripts/index.ts');
    const stored = new StoredTranscript(this.#archive.transcripts.file(session.id, part), session.agent);
    const count = Math.max(1, Math.min(last, MOST_SHOWN));
    const { entries } = await Excerpt.last(stored, count);
    return { ...this.#listed(session), parts: session.parts, entries: entries.slice(-count) };
  }

  /** The next piece of what is stored; an empty one at its end. */
  async bytes(user: string, id: string, part: string, offset: number): Promise<Buffer | undefined> {
    const session = this.#archive.records.get(sessionKey(user, id));
    return session && readPiece(this.#archive.transcripts.file(session.id, part), offset, PIECE_BYTES);
  }

  /** The latest first, up to `MOST_FOUND`. */
  async search(user: string | undefined, query: string, { signal }: { signal?: AbortSignal } = {}): Promise<Found[]> {
    if (!query.trim() || query.length > LONGEST_QUERY)
      throw new Failure('usage', `Give a text of 1 to ${LONGEST_QUERY} characters to search for.`);
    const { matchesIn, StoredTranscript } = await import('./transcripts/index.ts');
    const found: Found[] = [];
    for (const session of this.#latestOf(user)) {
      for (const part of signal?.aborted ? [] : session.parts) {
        const stored = new StoredTranscript(this.#archive.transcripts.file(session.id, part), session.agent);
        for await (const { kind, text } of matchesIn(stored, query, { step: -1, signal }))
          if (found.push({ ...this.#row(session), part, kind, text }) >= MOST_FOUND) return found;
      }
    }
    return found;
  }

  /** With its transcripts and its card. One that is still running comes back with its next report. */
  async remove(user: string, id: string): Promise<SessionRow | undefined> {
    const session = this.#archive.records.get(sessionKey(user, id));
    const row = session && this.#row(session);
    await this.#archive.remove(sessionKey(user, id));
    return row;
  }

  get #archive(): Archive {
    return this.#open().archive;
  }

  #open(): { archive: Archive; following: Following } {
    if (this.#opened) return this.#opened;
    const transcripts = new TranscriptStore(this.core.home.path(TRANSCRIPTS_FOLDER));
    const isSpare = (session: Session) => ['exited', 'offline'].includes(following.stateOf(session));
    const archive = new Archive(this.open(SESSION_FORMAT), transcripts, this.limits, isSpare);
    const following: Following = new Following(archive, this.core);
    this.#owner.own(() => following.stop());
    archive.removeExpired(Date.now()).catch(this.core.journal.report);
    return (this.#opened = { archive, following });
  }

  #latestOf(user: string | undefined): Session[] {
    return this.#archive.of(user).sort((a, b) => b.activeAt - a.activeAt);
  }

  #row(session: Session): SessionRow {
    const { nativeId: id, agent, user, machine } = session;
    return { id, agent, user, machine, state: this.#open().following.stateOf(session) };
  }

  #listed(session: Session): Listed {
    const { dir, title, activeAt } = session;
    return { ...this.#row(session), dir, title, activeAt: new Date(activeAt).toISOString() };
  }
}
