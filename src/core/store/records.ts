import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { Emitter } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import { syncFolder, writeDurably } from './durable.ts';

export interface Format<T> {
  /** Under `OCTOPUS_HOME`. */
  readonly folder: string;
  readonly version: number;
  readonly schema: z.ZodMiniType<T>;
}

const LAST_GOOD = '.bak';
const RETRY_MS = 5000;
const DAMAGED = '.damaged-';
const envelope = z.object({ version: z.int(), data: z.unknown() });

/**
 * A folder of JSON documents, one for each record, all held in memory. Records are replaced, never edited.
 * A change shows at once and its promise resolves when it is on disk; if the write fails, the change is taken back.
 */
export class Records<T extends { readonly id: string | number }> {
  /** Carries the id. */
  readonly changed = new Emitter<T['id']>();
  readonly #current = new Map<T['id'], T>();
  readonly #synced = new Map<T['id'], T>();
  /** For each record, the newest write, and whether it has yet to begin and so will carry any further change. */
  readonly #writes = new Map<T['id'], { done: Promise<void>; isWaiting: boolean }>();
  /** Whether a damaged document lies in the folder, for the user to look at. */
  readonly hasDamage: boolean;
  readonly #witnessed = new Set<T['id']>();
  readonly #subsets: { fits: (record: T) => boolean; members: Map<T['id'], T> }[] = [];
  #highestNumber = 0;

  constructor(
    private readonly dir: string,
    private readonly format: Format<T>,
    private readonly report: (problem: string) => void,
    /** Nothing will read the folder again, so nothing is written to it. */
    private readonly isTemporary = false,
  ) {
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    const stems = new Set(fs.readdirSync(dir).flatMap((name) => /^(\w+)\.json/.exec(name)?.[1] ?? []));
    for (const stem of [...stems].sort((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
      this.#highestNumber = Math.max(this.#highestNumber, Number(stem) || 0);
      const record = this.#read(this.#file(stem)) ?? this.#recover(this.#file(stem));
      if (record) for (const map of [this.#current, this.#synced]) map.set(record.id, record);
    }
    this.hasDamage = fs.readdirSync(dir).some((name) => name.includes(DAMAGED));
  }

  get(id: T['id']): T | undefined {
    return this.#current.get(id);
  }

  /** Numbered records come oldest first. */
  all(): T[] {
    return [...this.#current.values()];
  }

  /** Gives the records that fit, in the order in which they came to, at no cost for those that do not. */
  subset(fits: (record: T) => boolean): () => T[] {
    const members = new Map(this.all().flatMap((record) => (fits(record) ? [[record.id, record] as const] : [])));
    this.#subsets.push({ fits, members });
    return () => [...members.values()];
  }

  /** Numbers never repeat, as long as the newest record is never deleted. */
  nextNumber(): number {
    return ++this.#highestNumber;
  }

  put(record: T): Promise<void> {
    this.#current.set(record.id, record);
    return this.#commit(record.id);
  }

  /** Does nothing when the record is gone. */
  update(id: T['id'], change: Partial<T>): Promise<void> {
    const record = this.#current.get(id);
    return record ? this.put({ ...record, ...change }) : Promise.resolve();
  }

  /** Like `update`, for what has happened whether or not it can be saved: it is never taken back, and is tried again. */
  async witness(id: T['id'], change: Partial<T>): Promise<void> {
    this.#witnessed.add(id);
    try {
      await this.update(id, change);
      this.#witnessed.delete(id);
    } catch (error) {
      if (Object.keys(change).length > 0) this.report(messageOf(error));
      setTimeout(() => void this.witness(id, {}), RETRY_MS).unref();
    }
  }

  delete(id: T['id']): Promise<void> {
    return this.#current.delete(id) ? this.#commit(id) : Promise.resolve();
  }

  /** Waits for the writes under way. */
  async settled(): Promise<void> {
    while (this.#writes.size > 0) await Promise.allSettled([...this.#writes.values()].map(({ done }) => done));
  }

  #file(id: string | number): string {
    return path.join(this.dir, `${id}.json`);
  }

  #read(file: string): T | undefined {
    if (!fs.existsSync(file)) return undefined;
    try {
      const { version, data } = envelope.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
      if (version <= this.format.version) return this.format.schema.parse(data);
    } catch {
      const aside = `${file}${DAMAGED}${Date.now()}`;
      fs.renameSync(file, aside);
      this.report(`${file} was damaged and is kept as ${aside}.`);
      return undefined;
    }
    throw new Failure(
      'failed',
      `${file} was written by a newer Octopus and is left alone. Upgrade Octopus to open it.`,
    );
  }

  #recover(file: string): T | undefined {
    const record = this.#read(file + LAST_GOOD);
    if (!record) return undefined;
    fs.linkSync(file + LAST_GOOD, file);
    this.report(`${file} was brought back from its last good copy.`);
    return record;
  }

  #announce(id: T['id']): void {
    const record = this.#current.get(id);
    for (const { fits, members } of this.#subsets) {
      if (record && fits(record)) members.set(id, record);
      else members.delete(id);
    }
    this.changed.emit(id);
  }

  #commit(id: T['id']): Promise<void> {
    if (this.isTemporary) return Promise.resolve(this.#announce(id));
    let write = this.#writes.get(id);
    if (!write?.isWaiting) {
      const next = {
        isWaiting: true,
        done: Promise.allSettled([write?.done]).then(async () => {
          next.isWaiting = false;
          await this.#write(id).finally(() => this.#writes.get(id) === next && this.#writes.delete(id));
        }),
      };
      this.#writes.set(id, (write = next));
    }
    this.#announce(id);
    return write.done;
  }

  async #write(id: T['id']): Promise<void> {
    const [record, file] = [this.#current.get(id), this.#file(id)];
    const assign = (map: Map<T['id'], T>, value: T | undefined) => (value ? map.set(id, value) : map.delete(id));
    try {
      if (record) {
        const text = JSON.stringify({ version: this.format.version, data: record });
        await writeDurably(file, text);
        // The copy is for damage to the first, so it need not be synced, and the change stands without it.
        await fs.promises.writeFile(file + LAST_GOOD, text, { mode: 0o600 }).catch(() => {});
      } else {
        for (const name of [file + LAST_GOOD, file]) await fs.promises.rm(name, { force: true });
        await syncFolder(this.dir);
      }
      assign(this.#synced, record);
    } catch (error) {
      // A later change that was built on this one gets its own try.
      if (this.#current.get(id) === record && !this.#witnessed.has(id)) assign(this.#current, this.#synced.get(id));
      this.#announce(id);
      throw error;
    }
  }
}
