// The entries of a conversation, within bounds. The agent's own record of it is whole; this one is for showing.
import { Emitter } from '../../events.ts';
import { oneLine } from '../../text.ts';
import type { Entry } from '../conversation.ts';

export const MOST_ENTRIES = 2000;
/** Of all entries together. */
export const MOST_CHARACTERS = 4_000_000;
/** More than a model writes at once. */
const LONGEST_TEXT = 400_000;
/** Of a tool's input, its output, and its diff. */
const LONGEST_PART = 50_000;
const LONGEST_SUBJECT = 300;

export type ToolEntry = Extract<Entry, { kind: 'tool' }>;

/** A slice keeps the whole of its source in memory. */
const copied = (text: string): string => Buffer.from(text).toString();

function clipped(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const kept = longest / 2 - 50;
  return copied(`${text.slice(0, kept)}\n… ${text.length - 2 * kept} characters left out …\n${text.slice(-kept)}`);
}

function bounded(entry: Entry): Entry {
  if (entry.kind !== 'tool') return { ...entry, text: clipped(entry.text, LONGEST_TEXT) };
  const line = (text: string) => copied(oneLine(text.slice(0, LONGEST_SUBJECT)));
  const { name, subject, input, output, diff } = entry;
  return {
    ...entry,
    name: line(name),
    subject: line(subject),
    input: clipped(input, LONGEST_PART),
    output: output && clipped(output, LONGEST_PART),
    diff: diff && clipped(diff, LONGEST_PART),
  };
}

const sizeOf = (entry: Entry): number =>
  entry.kind === 'tool'
    ? entry.input.length + (entry.output?.length ?? 0) + (entry.diff?.length ?? 0)
    : entry.text.length;

export const isOpen = (entry: Entry): boolean =>
  entry.kind === 'tool' ? entry.state === 'running' : entry.kind === 'answer' && entry.isStreaming;

export interface Change {
  readonly entry: Entry;
  readonly before: Entry | undefined;
  /** Set when all that happened is that this was streamed onto its end. */
  readonly added?: string;
}

export class Transcript {
  readonly entries: Entry[] = [];
  readonly changed = new Emitter<Change>();
  readonly cleared = new Emitter();
  /** By id, an entry's index plus the number dropped. */
  readonly #places = new Map<string, number>();
  #dropped = 0;
  #size = 0;

  get(id: string): Entry | undefined {
    return this.entries[(this.#places.get(id) ?? -1) - this.#dropped];
  }

  tool(id: string): ToolEntry | undefined {
    const entry = this.get(id);
    return entry?.kind === 'tool' ? entry : undefined;
  }

  /** Adds an entry, or replaces the one with its id. */
  put(entry: Entry): void {
    this.#store(bounded(entry));
  }

  remark(text: string, isProblem = false): void {
    this.put({ id: crypto.randomUUID(), kind: 'remark', text, isProblem });
  }

  /** Adds to an answer, which may be a new one, or to the output of a running tool. */
  stream(id: string, added: string): void {
    const entry = this.get(id) ?? { id, kind: 'answer', text: '', isStreaming: true };
    if (!added || !isOpen(entry)) return;
    if (entry.kind === 'answer' && entry.text.length + added.length <= LONGEST_TEXT) {
      this.#store({ ...entry, text: entry.text + added }, added);
    } else if (entry.kind === 'tool') {
      const output = (entry.output ?? '') + added;
      // Cut by half, so that it is seldom copied.
      const kept = output.length > LONGEST_PART ? copied(output.slice(-LONGEST_PART / 2)) : output;
      this.#store({ ...entry, output: kept }, added);
    }
  }

  /** Ends what will get no end of its own, but for the tools that are known to run on. */
  settle(runsOn: (id: string) => boolean = () => false): void {
    for (const entry of this.entries.filter((one) => isOpen(one) && !runsOn(one.id))) {
      if (entry.kind === 'answer') this.put({ ...entry, isStreaming: false });
      else if (entry.kind === 'tool') this.put({ ...entry, state: 'failed' });
    }
  }

  clear(): void {
    this.entries.length = this.#dropped = this.#size = 0;
    this.#places.clear();
    this.cleared.emit();
  }

  #store(entry: Entry, added?: string): void {
    const before = this.get(entry.id);
    const place = this.#places.get(entry.id) ?? this.entries.length + this.#dropped;
    this.#places.set(entry.id, place);
    this.entries[place - this.#dropped] = entry;
    this.#size += sizeOf(entry) - (before ? sizeOf(before) : 0);
    for (
      let oldest;
      (this.entries.length > MOST_ENTRIES || this.#size > MOST_CHARACTERS) && (oldest = this.entries.shift());
    ) {
      this.#places.delete(oldest.id);
      this.#size -= sizeOf(oldest);
      this.#dropped++;
    }
    this.changed.emit({ entry, before, added });
  }
}
