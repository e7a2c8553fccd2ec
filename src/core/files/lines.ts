// Finding lines by their place in a file, without reading what comes before them.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { PAGE_BYTES, type Bytes } from './open-file.ts';

export interface Range {
  readonly start: number;
  readonly end: number;
}

const NEWLINE = 10;
/** A longer line is taken in pieces, so that no line is slow to lay out. */
const PIECE_BYTES = 2048;
/** Counting this many takes a few milliseconds. */
const PAGES_AT_ONCE = 16;

/** Moves past the rest of a UTF-8 character. */
export function characterStart(bytes: Buffer, from: number): number {
  let at = from;
  while (at < from + 3 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at++;
  return at;
}

/** The line that holds a byte, with its line end; or of a long line, the piece. Every byte of it gives the same answer. */
export function lineAround(bytes: Bytes, at: number): Range {
  const base = Math.max(0, at - (at % PIECE_BYTES) - 3 * PIECE_BYTES);
  const near = bytes.read(base, base + 6 * PIECE_BYTES + 4);
  const here = at - base;
  const lineStart = here > 0 ? near.lastIndexOf(NEWLINE, here - 1) + 1 : 0;
  let [start, end] = [lineStart, near.indexOf(NEWLINE, here) + 1 || near.length];
  // A piece ends at each round number that has a whole piece of the line before it.
  for (let round = (Math.ceil(lineStart / PIECE_BYTES) + 1) * PIECE_BYTES; round < end; round += PIECE_BYTES) {
    const cut = characterStart(near, round);
    if (cut <= here) start = cut;
    else end = Math.min(end, cut);
  }
  return { start: base + start, end: Math.max(at + 1, base + end) };
}

function newlinesIn(bytes: Buffer): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === NEWLINE) count++;
  return count;
}

/** Counts a file's lines only as far as it is asked to. */
export class LineNumbers {
  /** The number of the line in which each page starts. */
  readonly #firsts: number[];
  #last = { at: 0, number: 1 };

  /** `shorter` is that of the same file before it grew. */
  constructor(
    private readonly bytes: Bytes,
    shorter?: LineNumbers,
  ) {
    this.#firsts = shorter ? shorter.#firsts.slice() : [1];
  }

  /** Undefined if that is too far to count now. */
  at(at: number): number | undefined {
    const page = Math.floor(at / PAGE_BYTES);
    if (page - this.#firsts.length >= PAGES_AT_ONCE) return undefined;
    while (this.#firsts.length <= page) this.#countPage();
    const pageStart = { at: page * PAGE_BYTES, number: this.#firsts[page]! };
    const from = Math.abs(at - this.#last.at) < at - pageStart.at ? this.#last : pageStart;
    const between = newlinesIn(this.bytes.read(Math.min(at, from.at), Math.max(at, from.at)));
    this.#last = { at, number: from.number + Math.sign(at - from.at) * between };
    return this.#last.number;
  }

  /** In the background. */
  async countTo(at: number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.#firsts.length * PAGE_BYTES <= at) {
      this.#countPage();
      if (this.#firsts.length % PAGES_AT_ONCE === 0) await nextTurn();
    }
  }

  #countPage(): void {
    const end = this.#firsts.length * PAGE_BYTES;
    this.#firsts.push(this.#firsts.at(-1)! + newlinesIn(this.bytes.read(end - PAGE_BYTES, end)));
  }
}
