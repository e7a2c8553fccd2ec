import { Emitter, type Events } from '../events.ts';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import { oneLine } from '../text.ts';
import type { Run } from './run.ts';

/** Ended runs are kept up to either limit, the newest first. */
const KEPT = { count: 2000, characters: 64 * 1024 * 1024 };
const TIMELINE_KEPT = 200;
const LONGEST_MOMENT = 300;

const DIGEST_SIZE = 100;

const sizeOf = ({ task, result, baseline = {} }: Run): number =>
  task.text.length +
  Object.keys(baseline).length * DIGEST_SIZE +
  (result?.checks ?? []).reduce((all, { output }) => all + output.length, result?.text.length ?? 0);

const askedAt = (run: Run | undefined) => (run?.question === undefined ? undefined : run.askedAt);

/** Sets of run ids, each in the order that they were added. */
class Index<Key> {
  readonly #sets = new Map<Key, Set<number>>();

  get(key: Key): Iterable<number> {
    return this.#sets.get(key) ?? [];
  }

  set(key: Key, id: number, isIn: boolean): void {
    if (isIn) this.#sets.set(key, (this.#sets.get(key) ?? new Set<number>()).add(id));
    else if (this.#sets.get(key)?.delete(id) && this.#sets.get(key)?.size === 0) this.#sets.delete(key);
  }
}

/** The stored runs, with the indexes that keep a change from costing more as they grow in number. */
export class Ledger {
  /** A line was added to a timeline. */
  readonly noted = new Emitter<{ run: Run; what: string }>();
  /** The runs that call the user with a question, and word that those may differ. */
  readonly asking: () => Run[];
  readonly askingChanged = new Emitter();
  readonly #byCard = new Index<string>();
  readonly #byParent = new Index<number>();
  readonly #byOwner = new Index<string | null>();
  readonly #byKind = new Index<Run['kind']>();
  /** Each run as it was last indexed. */
  readonly #indexed = new Map<number, Run>();
  /** The size of each ended run, in the order that they ended. */
  readonly #ended = new Map<number, number>();
  #endedSize = 0;
  #newest = 0;

  constructor(
    private readonly records: Records<Run>,
    private readonly journal: Journal,
  ) {
    this.asking = records.subset((run) => askedAt(run) !== undefined);
    for (const { id } of records.all()) this.#index(id);
    records.changed.on((id) => this.#index(id));
  }

  get changed(): Events<number> {
    return this.records.changed;
  }

  get(id: number | null | undefined): Run | undefined {
    return this.records.get(id ?? 0);
  }

  all(): Run[] {
    return this.records.all();
  }

  /** The run that a card is on, or will be on next. */
  firstOf(card: string): Run | undefined {
    const [id] = this.#byCard.get(card);
    return this.get(id);
  }

  /** This and the next give only runs that have not ended. */
  ofKind(kind: Run['kind']): Run[] {
    return this.#runs(this.#byKind.get(kind));
  }

  ownedBy(owner: string | null): Run[] {
    return this.#runs(this.#byOwner.get(owner));
  }

  children(id: number): Run[] {
    return this.#runs(this.#byParent.get(id));
  }

  /** From the outermost run down to this one. */
  lineOf(run: Run | undefined): Run[] {
    return run ? [...this.lineOf(this.get(run.parent)), run] : [];
  }

  /** The run shows at once; `stored` waits for the disk. */
  add(fields: Omit<Run, 'id' | 'timeline'>, what: string): { run: Run; stored: Promise<void> } {
    const run = { ...fields, id: this.records.nextNumber(), timeline: [{ at: fields.createdAt, what }] };
    const stored = this.records.put(run);
    this.noted.emit({ run, what });
    this.#prune();
    return { run, stored };
  }

  /** Never rejects: what has happened stays true, whether or not it can be saved. */
  change(id: number, change: Partial<Run>, happened?: string): Promise<void> {
    const before = this.get(id);
    if (!before || happened === undefined) return this.records.witness(id, change);
    const what = oneLine(happened.slice(0, LONGEST_MOMENT));
    // The first line says how it began.
    const kept = before.timeline.length < TIMELINE_KEPT ? before.timeline : before.timeline.toSpliced(1, 1);
    const timeline = [...kept, { at: Date.now(), what }];
    const stored = this.records.witness(id, { ...change, timeline });
    this.noted.emit({ run: { ...before, ...change, timeline }, what });
    return stored;
  }

  #runs(ids: Iterable<number>): Run[] {
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }

  #index(id: number): void {
    const [old, run] = [this.#indexed.get(id), this.get(id)];
    this.#newest = Math.max(this.#newest, id);
    if (old && old.owner !== run?.owner) this.#byOwner.set(old.owner, id, false);
    if (old?.parent && old.parent !== run?.parent) this.#byParent.set(old.parent, id, false);
    const known = run ?? old;
    if (!known) return;
    const isOpen = run !== undefined && !run.result;
    this.#byOwner.set(known.owner, id, isOpen);
    this.#byKind.set(known.kind, id, isOpen);
    if (known.card) this.#byCard.set(known.card, id, isOpen);
    if (run?.parent) this.#byParent.set(run.parent, id, true);
    if (run) this.#indexed.set(id, run);
    else this.#indexed.delete(id);
    if (askedAt(old) !== askedAt(run)) this.askingChanged.emit();
    if (run?.result && !this.#ended.has(id)) {
      this.#ended.set(id, sizeOf(run));
      this.#endedSize += sizeOf(run);
    }
  }

  #prune(): void {
    for (const [id, size] of this.#ended) {
      if (this.#ended.size <= KEPT.count && this.#endedSize <= KEPT.characters) return;
      // After a restart, a team knows by its tasks' runs which of them are done.
      if (
        id === this.#newest ||
        this.get(this.get(id)?.parent)?.plan ||
        this.children(id).some(({ result }) => !result)
      )
        continue;
      this.#ended.delete(id);
      this.#endedSize -= size;
      this.records.delete(id).catch(this.journal.report);
    }
  }
}
