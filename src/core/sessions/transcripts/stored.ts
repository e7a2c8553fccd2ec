// Reads a stored transcript a slice at a time, from either end, so that its size never matters.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ToolEntry } from '../../agents/chat/transcript.ts';
import type { Entry } from '../../agents/conversation.ts';
import { withoutControls } from '../../text.ts';
import { readPiece, sizeOf } from '../transcript-store.ts';
import type { LinkAgent } from '../wire.ts';
import { CLAUDE } from './claude.ts';
import { CODEX } from './codex.ts';
import { DEEPSEEK } from './deepseek.ts';
import { FRAMES, LINES, LONGEST_UNIT_BYTES, ZSTD_MAGIC, type Framing, type Unit } from './framing.ts';
import { fieldsIn, type Reader, type Sign } from './reader.ts';

const READERS: Readonly<Record<LinkAgent, Reader>> = { claude: CLAUDE, codex: CODEX, deepseek: DEEPSEEK };
/** Keys and panes get their turn this often. */
const TURN_MS = 2;
/** Far above what a slice of real frames unpacks to. */
const MOST_SLICE_CHARACTERS = 16 * 2 ** 20;
/** What an empty row counts for there. */
const ROW_COST = 100;
/** Colours and titles in a tool's output. Whatever else there is loses its control characters. */
const SEQUENCES = /\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))/g;

export interface Row {
  /** Where its line or frame starts. The rows of a frame add a fraction, to keep their order. */
  readonly at: number;
  readonly line: string;
}

export interface Slice extends Unit {
  readonly rows: readonly Row[];
}

const unknownCall = (id: string): ToolEntry => ({
  id,
  kind: 'tool',
  name: 'Result',
  subject: '',
  input: '',
  state: 'running',
});

function harmless(entry: Entry): Entry {
  const clean = (value: unknown) => (typeof value === 'string' ? withoutControls(value.replace(SEQUENCES, '')) : value);
  return Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, clean(value)])) as Entry;
}

/** Gives a function to await between small pieces of work. */
export function pacer(): () => Promise<void> | undefined {
  let turnEnds = performance.now() + TURN_MS;
  const pause = () => nextTurn().then(() => void (turnEnds = performance.now() + TURN_MS));
  return () => (performance.now() > turnEnds ? pause() : undefined);
}

export class StoredTranscript {
  readonly #reader: Reader;
  #framing: Framing | undefined;

  constructor(
    private readonly file: string,
    agent: LinkAgent,
  ) {
    this.#reader = READERS[agent];
  }

  size(): Promise<number> {
    return sizeOf(this.file);
  }

  /** From the start of a unit to the last whole one. */
  async *after(start: number): AsyncGenerator<Slice> {
    for (let slice; (slice = await this.#sliceAt(start)); start = slice.end) yield slice;
  }

  /** Newest first. The rows within a slice are oldest first. */
  async *before(given = Infinity): AsyncGenerator<Slice> {
    let end = Math.min(given, await this.size());
    for (let slice; end > 0 && (slice = await this.#sliceBefore(end)); end = slice.start) yield slice;
  }

  /** No control character is left in them. */
  entriesOf({ at, line }: Row, calls?: { tool(id: string): ToolEntry | undefined }): Entry[] {
    try {
      return this.#reader.entries(fieldsIn(line), String(at), (id) => calls?.tool(id) ?? unknownCall(id)).map(harmless);
    } catch (error) {
      // JSON can be nested too deeply to be written out again.
      if (error instanceof RangeError) return [];
      throw error;
    }
  }

  /** Those among its last rows, oldest first. */
  async lastSigns(): Promise<Sign[]> {
    const { signs } = this.#reader;
    if (!signs) return [];
    for await (const { rows } of this.before())
      return rows.flatMap(({ line }) => (signs.mark.test(line) && signs.of(fieldsIn(line))) || []);
    return [];
  }

  async #learnFraming(): Promise<Framing | undefined> {
    const start = await readPiece(this.file, 0, ZSTD_MAGIC.length);
    return start.length < ZSTD_MAGIC.length ? undefined : (this.#framing = start.equals(ZSTD_MAGIC) ? FRAMES : LINES);
  }

  async #sliceAt(start: number): Promise<Slice | undefined> {
    const framing = this.#framing ?? (await this.#learnFraming());
    for (let length = framing?.stepBytes ?? 0; framing; length *= 2) {
      const bytes = await readPiece(this.file, start, length);
      const units = framing.units(bytes, true);
      if (units.length > 0) return this.#sliceOf(framing, bytes, start, units);
      if (bytes.length < length) break;
      if (length >= LONGEST_UNIT_BYTES) return { start, end: start + length, rows: [] };
    }
    return undefined;
  }

  async #sliceBefore(end: number): Promise<Slice | undefined> {
    const framing = this.#framing ?? (await this.#learnFraming());
    for (let length = framing?.stepBytes ?? 0; framing; length *= 2) {
      const start = Math.max(0, end - length);
      const bytes = await readPiece(this.file, start, end - start);
      const units = framing.units(bytes, start === 0);
      if (units.length > 0) return this.#sliceOf(framing, bytes, start, units);
      if (start === 0) break;
      if (length >= LONGEST_UNIT_BYTES) return { start, end, rows: [] };
    }
    return undefined;
  }

  async #sliceOf(framing: Framing, bytes: Buffer, base: number, units: readonly Unit[]): Promise<Slice> {
    const [rows, pace] = [[] as Row[], pacer()];
    let room = MOST_SLICE_CHARACTERS;
    for (const { start, end } of units) {
      const lines = room > 0 ? framing.linesOf(bytes.subarray(start, end)) : [];
      lines.forEach((line, at) => {
        rows.push({ at: base + start + at / lines.length, line });
        room -= line.length + ROW_COST;
      });
      if (framing === FRAMES) await pace();
    }
    return { start: base + units[0]!.start, end: base + units.at(-1)!.end, rows };
  }
}
