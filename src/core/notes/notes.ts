import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, type Dispose } from '../events.ts';
import { Failure, hasCode } from '../failure.ts';
import { readWhole } from '../files/whole.ts';
import { writeIf } from '../store/durable.ts';
import type { Journal } from '../store/journal.ts';
import { quoted } from '../text.ts';
import type { Version } from './merge.ts';

export const NOTE_BYTES = 8 * 1024 * 1024;
/** Earlier texts kept for each note, to tell which of them an editor started from. */
const VERSIONS = { count: 50, bytes: 2 * NOTE_BYTES };
/** An editor saves in several steps. */
export const SAVE_SETTLE_MS = 30;
/** Between two of them the file is empty or gone, on a busy machine for as long as this. */
const LONGEST_SAVE_MS = 1000;

// Texts are held as latin1, one character for each byte, so that any bytes come back unchanged.
interface Tracked {
  /** The texts that an editor of the file may have loaded, oldest first. The last is the present one. */
  versions: Version[];
  /** The number of the user's edits so far. */
  edits: number;
  /** By agent, what it last read. */
  readers: Map<string, { text: string; edits: number }>;
  queue: Promise<unknown>;
}

type Change = string | Version;

/** The text of note cards: a Markdown file each, which is the truth and may be edited in place. */
export class Notes {
  /** Carries the card's id. */
  readonly changed = new Emitter<string>();
  readonly #tracked = new Map<string, Tracked>();

  constructor(
    private readonly dir: string,
    private readonly journal: Journal,
  ) {
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  }

  file(id: string): string {
    return path.join(this.dir, `${id}.md`);
  }

  /** Says which of these notes have lost their file. They go on, empty. */
  reportMissing(notes: readonly { id: string; name: string }[]): void {
    for (const { id, name } of notes.filter((note) => !fs.existsSync(this.file(note.id)))) {
      this.journal.report(`The file of the note ${quoted(name)} is missing: ${this.file(id)}`);
    }
  }

  /** What is in the file now, for display. */
  peek(id: string): Buffer {
    try {
      return readWhole(this.file(id), 2 * NOTE_BYTES);
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return Buffer.alloc(0);
      throw error;
    }
  }

  async read(id: string, reader?: string): Promise<Buffer> {
    const text = await this.#change(id, (present, note) => {
      if (reader) note.readers.set(reader, { text: present, edits: note.edits });
      return present;
    });
    return Buffer.from(text, 'latin1');
  }

  /** Replaces the text, but keeps what the user changed since `writer` last read it. Says whether it had to. */
  async write(id: string, bytes: Buffer, writer?: string): Promise<boolean> {
    const text = bytes.toString('latin1');
    const stored = await this.#change(id, async (present, note) => {
      const seen = note.readers.get(writer ?? '');
      if (!writer) note.edits++;
      if (seen && seen.edits !== note.edits) return (await import('./merge.ts')).merge(seen.text, present, text);
      if (writer) note.readers.set(writer, { text, edits: note.edits });
      return text;
    });
    return stored !== text;
  }

  /** Adds whole lines, so that two agents' additions never run together. */
  async append(id: string, bytes: Buffer, writer?: string): Promise<void> {
    const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
    await this.#change(id, (present, note) => {
      if (!writer) note.edits++;
      const text = ended(present) + ended(bytes.toString('latin1'));
      return { text, isAddition: true };
    });
  }

  /** Takes in the user's edit of a copy that held `base`. */
  async applyEdit(id: string, base: Buffer, edited: Buffer): Promise<void> {
    await this.#change(id, async (present, note) => {
      note.edits++;
      return (await import('./merge.ts')).merge(base.toString('latin1'), edited.toString('latin1'), present);
    });
  }

  /** Follows edits made straight to the files. */
  watch(): Dispose {
    const timers = new Map<string, NodeJS.Timeout>();
    const watcher = fs.watch(this.dir, (_, name) => {
      const id = /^(\w+)\.md$/.exec(name ?? '')?.[1];
      if (!id) return;
      clearTimeout(timers.get(id));
      const look = () => {
        timers.delete(id);
        this.read(id).then(() => this.changed.emit(id), this.journal.report);
      };
      timers.set(id, setTimeout(look, SAVE_SETTLE_MS));
    });
    watcher.on('error', this.journal.report);
    return () => {
      watcher.close();
      timers.forEach(clearTimeout);
    };
  }

  /** Changes to one note take turns. Gives the text that stands afterwards. */
  #change(id: string, change: (present: string, note: Tracked) => Change | Promise<Change>): Promise<string> {
    const note: Tracked = this.#tracked.get(id) ?? {
      versions: [],
      edits: 0,
      readers: new Map(),
      queue: Promise.resolve(),
    };
    this.#tracked.set(id, note);
    const done = note.queue.then(async () => {
      let onDisk = await this.#saved(id, note);
      const changed = await change(await this.#absorb(note, onDisk), note);
      let version = typeof changed === 'string' ? { text: changed, isAddition: false } : changed;
      while (!(await this.#store(id, version.text, onDisk))) {
        // An editor has saved meanwhile, which counts as having come after this change.
        remember(note.versions, version);
        onDisk = await this.#saved(id, note);
        version = { text: await this.#absorb(note, onDisk), isAddition: true };
      }
      remember(note.versions, version);
      return version.text;
    });
    note.queue = done.catch(() => {});
    return done;
  }

  /** What the file holds, once an editor that is saving it has finished. */
  async #saved(id: string, note: Tracked): Promise<string> {
    let text = this.peek(id).toString('latin1');
    if (text === (note.versions.at(-1)?.text ?? text)) return text;
    for (let waitedMs = 0; waitedMs < LONGEST_SAVE_MS; waitedMs += SAVE_SETTLE_MS) {
      const before = text;
      await sleep(SAVE_SETTLE_MS);
      text = this.peek(id).toString('latin1');
      if (text && text === before) break;
    }
    return text;
  }

  /** False, with nothing written, if the file no longer holds `onDisk`. */
  async #store(id: string, text: string, onDisk: string): Promise<boolean> {
    if (text === onDisk && fs.existsSync(this.file(id))) return true;
    if (text.length > Math.max(NOTE_BYTES, onDisk.length)) {
      throw new Failure(
        'failed',
        `A note holds at most ${NOTE_BYTES / 2 ** 20} MB. It is unchanged; put long text in a file.`,
      );
    }
    const isUntouched = () => this.peek(id).toString('latin1') === onDisk;
    const isStored = await writeIf(this.file(id), Buffer.from(text, 'latin1'), isUntouched);
    if (isStored) this.changed.emit(id);
    return isStored;
  }

  /** An editor that saves over the file wipes out what agents wrote since it loaded it. This puts that back. */
  async #absorb(note: Tracked, onDisk: string): Promise<string> {
    const present = note.versions.at(-1)?.text;
    let text = onDisk;
    if (present !== undefined && present !== onDisk) {
      const { likelyBase, merge } = await import('./merge.ts');
      text = merge(likelyBase(note.versions, onDisk), onDisk, present);
      note.edits++;
      note.versions = [];
    }
    remember(note.versions, { text: onDisk, isAddition: false });
    remember(note.versions, { text, isAddition: true });
    return text;
  }
}

function remember(versions: Version[], version: Version): void {
  if (versions.at(-1)?.text !== version.text) versions.push(version);
  const bytes = () => versions.reduce((sum, { text }) => sum + text.length, 0);
  // The oldest stays, since an editor that has long been open holds that one. The next two become one step.
  while (versions.length > 2 && (versions.length > VERSIONS.count || bytes() > VERSIONS.bytes)) {
    const [, first, second] = versions as [Version, Version, Version];
    versions.splice(1, 2, { text: second.text, isAddition: first.isAddition && second.isAddition });
  }
}
