// A few hundred entries of a stored transcript: its end, or the part around one row.
import { Transcript } from '../../agents/chat/transcript.ts';
import type { Entry } from '../../agents/conversation.ts';
import { pacer, type Slice, type StoredTranscript } from './stored.ts';

/** How many entries are read each way. */
const ENTRIES = 200;
/** Fewer will do once this much has been gone through. */
const MOST_CHARACTERS = 3_000_000;
const MOST_BYTES = 32 * 2 ** 20;
/** One that is further behind starts again from the end. */
const FOLLOWED_BYTES = 2 * 2 ** 20;

export class Excerpt {
  readonly #transcript = new Transcript();
  /** By entry, the row that it first came from. */
  readonly #rows = new Map<string, number>();
  /** False if more came after it than it took. */
  isToEnd = true;
  #end = 0;
  #isFromStart = true;

  private constructor(
    private readonly stored: StoredTranscript,
    /** The row that it was read around. */
    readonly middle?: number,
  ) {}

  static async last(stored: StoredTranscript, count = ENTRIES): Promise<Excerpt> {
    const excerpt = new Excerpt(stored);
    await excerpt.#takeBefore(Infinity, count);
    return excerpt;
  }

  static async around(stored: StoredTranscript, row: number): Promise<Excerpt> {
    const [excerpt, start] = [new Excerpt(stored, row), Math.floor(row)];
    await excerpt.#takeBefore(start, ENTRIES);
    const isEnough = excerpt.#counter(ENTRIES);
    for await (const slice of stored.after(start)) {
      await excerpt.#take(slice);
      if (!(await isEnough(slice))) continue;
      excerpt.isToEnd = slice.end >= (await stored.size());
      break;
    }
    return excerpt;
  }

  /** Oldest first, and changed in place. */
  get entries(): readonly Entry[] {
    return this.#transcript.entries;
  }

  /** How far it has read. */
  get end(): number {
    return this.#end;
  }

  get isFromStart(): boolean {
    return this.#isFromStart;
  }

  rowOf(id: string): number | undefined {
    return this.#rows.get(id);
  }

  /** Takes in what has been added since, or gives a newer excerpt. Calls must not overlap. */
  async caughtUp(): Promise<Excerpt> {
    if ((await this.stored.size()) - this.#end > FOLLOWED_BYTES) return Excerpt.last(this.stored);
    const limit = this.#end + FOLLOWED_BYTES;
    for await (const slice of this.stored.after(this.#end)) {
      await this.#take(slice);
      if (slice.end > limit) break;
    }
    return this;
  }

  /** Gives a function that counts in one more slice. */
  #counter(count: number): (slice: Slice) => Promise<boolean> {
    const [left, pace] = [{ count, characters: MOST_CHARACTERS / 2, bytes: MOST_BYTES }, pacer()];
    return async ({ start, end, rows }) => {
      left.bytes -= end - start;
      for (const row of rows) {
        const { length } = this.stored.entriesOf(row);
        left.count -= length;
        if (length > 0) left.characters -= row.line.length;
        await pace();
      }
      return Math.min(left.count, left.characters, left.bytes) <= 0;
    };
  }

  /** Finds its start first and reads on from there, so that no more than a slice is held. */
  async #takeBefore(given: number, count: number): Promise<void> {
    const isEnough = this.#counter(count);
    let [start, end] = [0, 0];
    for await (const slice of this.stored.before(given)) {
      [start, end] = [slice.start, end || slice.end];
      if (await isEnough(slice)) break;
    }
    [this.#isFromStart, this.#end] = [start === 0, start];
    for await (const slice of this.stored.after(start)) {
      await this.#take({ ...slice, end: Math.min(end, slice.end), rows: slice.rows.filter(({ at }) => at < end) });
      if (slice.end >= end) break;
    }
  }

  async #take({ rows, end }: Slice): Promise<void> {
    const [transcript, pace] = [this.#transcript, pacer()];
    for (const row of rows) {
      for (const entry of this.stored.entriesOf(row, transcript)) {
        if (!this.#rows.has(entry.id)) this.#rows.set(entry.id, row.at);
        transcript.put(entry);
      }
      await pace();
    }
    this.#end = end;
    for (const id of this.#rows.keys()) {
      if (transcript.get(id)) break;
      this.#rows.delete(id);
      this.#isFromStart = false;
    }
  }
}
