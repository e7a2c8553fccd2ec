import { after, headOf, textBetween } from '../../core/terminal/reflow.ts';
import type { Steps } from './slices.ts';
import { compare, type Spot } from './transcript.ts';
import type { Row, Viewport } from './viewport.ts';

export type Shape = 'characters' | 'lines' | 'rectangle';

/** It runs from the anchor to the cursor. */
export interface Selection {
  readonly anchor: Spot;
  readonly shape: Shape;
  /** Whether the character at its far end is in it, as in vi, or not, as in emacs. */
  readonly isInclusive: boolean;
}

/** Columns of a line, from the first to before the second. */
export type Span = readonly [from: number, to: number];

/** From the first spot to before the second. */
function boundsOf({ cursor }: Viewport, { anchor, shape, isInclusive }: Selection): [Spot, Spot] {
  const [first, last] = compare(anchor, cursor) <= 0 ? [anchor, cursor] : [cursor, anchor];
  const isLines = shape === 'lines';
  return [
    { line: first.line, col: isLines ? 0 : first.col },
    { line: last.line, col: isLines ? Infinity : last.col + Number(isInclusive) },
  ];
}

/** What it covers of a row, in whole characters. It may reach past the end of the text. */
export function spanIn(viewport: Viewport, selection: Selection, row: Row): Span | undefined {
  const [start, end] = boundsOf(viewport, selection);
  if (row.line < start.line || row.line > end.line) return undefined;
  let from = row.line === start.line ? start.col : 0;
  let to = row.line === end.line ? end.col : Infinity;
  if (selection.shape === 'rectangle') {
    if (from >= row.end || to - Number(selection.isInclusive) < row.col) return undefined;
    const edges = [selection.anchor, viewport.cursor].map((spot) => row.col + viewport.xOf(spot));
    [from, to] = [Math.min(...edges), Math.max(...edges) + Number(selection.isInclusive)];
  }
  [from, to] = [Math.max(from, row.col), Math.min(to, row.end)];
  return from < to ? [headOf(row.cells, from), after(row.cells, to - 1)] : undefined;
}

function withoutEnding(text: string, character: string): string {
  let end = text.length;
  while (text[end - 1] === character) end--;
  return text.slice(0, end);
}

function* partsOf(viewport: Viewport, selection: Selection): Generator<string> {
  const { transcript } = viewport;
  const [start, end] = boundsOf(viewport, selection);
  if (selection.shape === 'rectangle') {
    let row: Row | undefined = viewport.rowOf(start);
    for (; row && compare(row, end) <= 0; row = viewport.beside(row, 1)) {
      const [from, to] = spanIn(viewport, selection, row) ?? [0, 0];
      yield `${withoutEnding(textBetween(row.cells, from, to), ' ')}\n`;
    }
    return;
  }
  for (let line = start.line; line <= end.line; line = transcript.beside(line, 1) ?? Infinity) {
    const goesOn = transcript.goesOn(line);
    if (line === start.line || line === end.line) {
      const cells = transcript.line(line);
      const to = Math.min(line === end.line ? end.col : Infinity, cells.length);
      yield textBetween(cells, line === start.line ? start.col : 0, to);
    } else yield goesOn ? transcript.text(line) : withoutEnding(transcript.text(line), ' ');
    if (!goesOn) yield '\n';
  }
}

/**
 * Wrapped rows are joined and padding is left out. It never ends in a line break, which would run a pasted command.
 * Undefined if it is over `mostBytes`.
 */
export function* selectedText(viewport: Viewport, selection: Selection, mostBytes: number): Steps<string | undefined> {
  const parts: string[] = [];
  let bytes = 0;
  for (const part of partsOf(viewport, selection)) {
    if ((bytes += Buffer.byteLength(part)) > mostBytes) return undefined;
    parts.push(part);
    yield;
  }
  return withoutEnding(parts.join(''), '\n');
}
