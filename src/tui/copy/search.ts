import { after, textAt, type Line } from '../../core/terminal/reflow.ts';
import type { Way } from './motions.ts';
import { Pattern } from './pattern.ts';
import type { Span } from './selection.ts';
import type { Steps } from './slices.ts';
import type { Spot, Transcript } from './transcript.ts';

/** Looking at the clock after every line would double the time of a search. */
const ROWS_PER_STEP = 64;

function* batches(first: number, next: (line: number) => number | undefined): Generator<number[]> {
  let batch: number[] = [];
  for (let line: number | undefined = first; line !== undefined; line = next(line)) {
    if (Math.abs(line - (batch[0] ?? line)) >= ROWS_PER_STEP) {
      yield batch;
      batch = [];
    }
    batch.push(line);
  }
  yield batch;
}

/** Finds a pattern across wrapped rows. */
export class Search {
  /** Known once `count` has ended. */
  total: number | undefined;
  readonly #pattern: Pattern;
  /** The lines with matches, and how many matches come before each. */
  readonly #hits = { lines: [] as number[], before: [] as number[] };
  readonly #spans = new WeakMap<Line, Span[]>();

  constructor(
    private readonly transcript: Transcript,
    readonly text: string,
  ) {
    this.#pattern = new Pattern(text);
  }

  get isTooSlow(): boolean {
    return this.#pattern.isTooSlow;
  }

  spansIn(line: number): readonly Span[] {
    if (this.isTooSlow) return [];
    const cells = this.transcript.line(line);
    const known = this.#spans.get(cells);
    if (known) return known;
    let [col, passed] = [0, 0];
    const colOf = (offset: number) => {
      for (let size; col < cells.cols && passed + (size = textAt(cells, col).length) <= offset; col++) passed += size;
      return col;
    };
    const spans = this.#matchesIn([line])[0]!.map(([from, to]): Span => [colOf(from), after(cells, colOf(to - 1))]);
    this.#spans.set(cells, spans);
    return spans;
  }

  /** The nearest match that way, going round the end if it must. */
  *find(from: Spot, way: Way): Steps<Spot | undefined> {
    const { transcript } = this;
    const pick = (line: number, test: (col: number) => boolean) => {
      const starts = this.spansIn(line).flatMap(([col]) => (test(col) ? [{ line, col }] : []));
      return starts.at(way > 0 ? 0 : -1);
    };
    const near = pick(from.line, (col) => (col - from.col) * way > 0);
    if (near || this.total === 0) return near;
    const next = (line: number) => transcript.beside(line, way) ?? (way > 0 ? 0 : transcript.lastLine);
    for (const lines of batches(next(from.line), (line) => (line === from.line ? undefined : next(line)))) {
      const found = lines[this.#matchesIn(lines).findIndex(({ length }) => length > 0)];
      if (found !== undefined) return pick(found, () => true);
      if (this.isTooSlow) break;
      yield;
    }
    this.total = 0;
    return undefined;
  }

  *count(): Steps {
    if (this.total !== undefined) return;
    const { lines, before } = this.#hits;
    let total = (lines.length = before.length = 0);
    for (const batch of batches(0, (line) => this.transcript.beside(line, 1))) {
      this.#matchesIn(batch).forEach(({ length }, at) => {
        if (length > 0) before[lines.push(batch[at]!) - 1] = total;
        total += length;
      });
      if (this.isTooSlow) break;
      yield;
    }
    this.total = total;
  }

  /** Which match begins there, counted from 1. */
  numberOf({ line, col }: Spot): number | undefined {
    const index = this.spansIn(line).findIndex(([from]) => from === col);
    const before = index < 0 ? undefined : this.#hits.before[this.#hits.lines.indexOf(line)];
    return before === undefined ? undefined : before + index + 1;
  }

  /** As offsets in each line's text. */
  #matchesIn(lines: readonly number[]): Span[][] {
    const { transcript } = this;
    const own = lines.map((line) => transcript.text(line));
    const texts = lines.map((line, at) =>
      transcript.goesOn(line) ? own[at]! + transcript.text(transcript.beside(line, 1)!) : own[at]!,
    );
    return this.#pattern.matchesIn(texts).map((spans, at) => spans.filter(([from]) => from < own[at]!.length));
  }
}
