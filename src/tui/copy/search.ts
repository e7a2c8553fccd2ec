import { after, textAt, type Line } from '../../core/terminal/reflow.ts';
import type { Way } from './motions.ts';
import type { Span } from './selection.ts';
import type { Steps } from './slices.ts';
import type { Spot, Transcript } from './transcript.ts';

/** Looking at the clock after every line would double the time of a search. */
const ROWS_PER_STEP = 64;

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * Plain text, found across wrapped rows, in any case unless it has a capital. It is no regular expression, since a
 * slow one could not be stopped, and would freeze every pane.
 */
export class Search {
  /** Known once `count` has ended. */
  total: number | undefined;
  readonly #pattern: RegExp;
  /** The lines with matches, and how many matches come before each. */
  readonly #hits = { lines: [] as number[], before: [] as number[] };
  readonly #spans = new WeakMap<Line, Span[]>();

  constructor(
    private readonly transcript: Transcript,
    readonly text: string,
  ) {
    const forms = new Set([text, text.normalize('NFC'), text.normalize('NFD')]);
    this.#pattern = new RegExp([...forms].map(literal).join('|'), text === text.toLowerCase() ? 'giu' : 'gu');
  }

  spansIn(line: number): readonly Span[] {
    const cells = this.transcript.line(line);
    const known = this.#spans.get(cells);
    if (known) return known;
    let [col, passed] = [0, 0];
    const colOf = (offset: number) => {
      for (let size; col < cells.cols && passed + (size = textAt(cells, col).length) <= offset; col++) passed += size;
      return col;
    };
    const spans = this.#matchesIn(line).map(([from, to]): Span => [colOf(from), after(cells, colOf(to - 1))]);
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
    let [line, pausedAt] = [from.line, from.line];
    do {
      line = transcript.beside(line, way) ?? (way > 0 ? 0 : transcript.lastLine);
      if (this.#matchesIn(line).length > 0) return pick(line, () => true);
      if (Math.abs(line - pausedAt) < ROWS_PER_STEP) continue;
      pausedAt = line;
      yield;
    } while (line !== from.line);
    this.total = 0;
    return undefined;
  }

  *count(): Steps {
    if (this.total !== undefined) return;
    const { lines, before } = this.#hits;
    let [total, pausedAt] = [(lines.length = before.length = 0), 0];
    for (let line: number | undefined = 0; line !== undefined; line = this.transcript.beside(line, 1)) {
      const found = this.#matchesIn(line).length;
      if (found > 0) before[lines.push(line) - 1] = total;
      total += found;
      if (line - pausedAt < ROWS_PER_STEP) continue;
      pausedAt = line;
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

  /** As offsets in the line's text. */
  #matchesIn(line: number): Span[] {
    const { transcript } = this;
    const own = transcript.text(line);
    const text = transcript.goesOn(line) ? own + transcript.text(transcript.beside(line, 1)!) : own;
    const matches: Span[] = [];
    this.#pattern.lastIndex = 0;
    for (let match; (match = this.#pattern.exec(text)) && match.index < own.length;) {
      matches.push([match.index, this.#pattern.lastIndex]);
    }
    return matches;
  }
}
