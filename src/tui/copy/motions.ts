// Where the keys that go by the text take the cursor. They follow vi, as tmux's do.
import { after, headOf, textAt, type Line } from '../../core/terminal/reflow.ts';
import type { Steps } from './slices.ts';
import type { Spot, Transcript } from './transcript.ts';

export type Way = 1 | -1;

/** Sorts characters so that a word is a run of one kind. Blanks are 0. */
export type Kinds = (character: string) => number;

export const BETWEEN_SPACES: Kinds = (character) => Number(character.trim() !== '');
export const WORDS: Kinds = (character) => (/^[\p{L}\p{N}_]/u.test(character) ? 2 : BETWEEN_SPACES(character));
/** For emacs, which passes over punctuation. */
export const LETTERS: Kinds = (character) => Number(WORDS(character) === 2);
/** For a double click: paths, addresses and options are one word. */
const PATHS: Kinds = (character) => (/^[-./~:@%+=?&#$\\]/.test(character) ? 2 : WORDS(character));

const BRACKETS = '()[]{}';
/** An unmatched bracket must not start a walk through a million lines. */
const MOST_BETWEEN_BRACKETS = 500_000;

const characterAt = (text: Transcript, { line, col }: Spot): string => textAt(text.line(line), col);

/** The column of its last character. */
export const lastOf = (line: Line): number => headOf(line, Math.max(0, line.length - 1));

/** One character on or back. The end of each line counts as a blank. */
export function step(text: Transcript, { line, col }: Spot, way: Way): Spot | undefined {
  const cells = text.line(line);
  if (way > 0 && col < cells.length) return { line, col: after(cells, col) };
  if (way < 0 && col > 0) return { line, col: headOf(cells, Math.min(col - 1, cells.length)) };
  const next = text.beside(line, way);
  return next === undefined ? undefined : { line: next, col: way > 0 ? 0 : text.line(next).length };
}

/** The first character from `from` on that passes the test. */
function* seek(text: Transcript, from: Spot | undefined, way: Way, test: (character: string) => boolean) {
  let spot = from;
  for (; spot && !test(characterAt(text, spot)); spot = step(text, spot, way)) yield;
  return spot;
}

/** The first or last character of the run of one kind that `col` is in. */
function edgeOf(line: Line, col: number, way: Way, kinds: Kinds): number {
  const kind = kinds(textAt(line, col));
  for (;;) {
    const next = way > 0 ? after(line, col) : headOf(line, col - 1);
    if (next < 0 || next >= line.length || kinds(textAt(line, next)) !== kind) return col;
    col = next;
  }
}

export function* nextWord(text: Transcript, from: Spot, kinds: Kinds): Steps<Spot | undefined> {
  const end = { line: from.line, col: edgeOf(text.line(from.line), from.col, 1, kinds) };
  return yield* seek(text, step(text, end, 1), 1, (character) => kinds(character) > 0);
}

/** The far edge of the word that is at `from`, or else of the next one that way. */
export function* wordEdge(text: Transcript, from: Spot | undefined, way: Way, kinds: Kinds): Steps<Spot | undefined> {
  const inside = yield* seek(text, from, way, (character) => kinds(character) > 0);
  return inside && { line: inside.line, col: edgeOf(text.line(inside.line), inside.col, way, kinds) };
}

/** Its columns, from the first to before the second. */
export function wordAt(text: Transcript, { line, col }: Spot): [number, number] | undefined {
  const cells = text.line(line);
  if (WORDS(textAt(cells, col)) === 0) return undefined;
  return [edgeOf(cells, col, -1, WORDS), after(cells, edgeOf(cells, col, 1, WORDS))];
}

/** The first and last character of what a double click takes. */
export function wordAround(text: Transcript, { line, col }: Spot): [Spot, Spot] {
  const cells = text.line(line);
  const [first, end] = [edgeOf(cells, col, -1, PATHS), edgeOf(cells, col, 1, PATHS)];
  let last = end;
  // The sentence's own punctuation is no part of a path.
  while (last > col && '.:?'.includes(textAt(cells, last))) last = headOf(cells, last - 1);
  return [
    { line, col: first },
    { line, col: last },
  ];
}

export function firstText(text: Transcript, { line }: Spot): Spot {
  const cells = text.line(line);
  let col = 0;
  while (col < lastOf(cells) && textAt(cells, col) === ' ') col++;
  return { line, col };
}

/** The next blank line after some text, or the first or last line. */
export function* paragraph(text: Transcript, { line }: Spot, way: Way): Steps<Spot> {
  const isBlank = (one: number) => text.text(one).trim() === '';
  let hasSeenText = !isBlank(line);
  for (let next; (next = text.beside(line, way)) !== undefined; yield) {
    line = next;
    if (!isBlank(line)) hasSeenText = true;
    else if (hasSeenText) break;
  }
  return { line, col: 0 };
}

/** Of the first bracket from the cursor on in its line. */
export function* matchingBracket(text: Transcript, { line, col }: Spot): Steps<Spot | undefined> {
  const cells = text.line(line);
  const indexAt = () => [...BRACKETS].indexOf(textAt(cells, col));
  while (col < cells.length && indexAt() < 0) col++;
  const index = indexAt();
  if (index < 0) return undefined;
  let [depth, left] = [0, MOST_BETWEEN_BRACKETS];
  const found = yield* seek(text, { line, col }, index % 2 ? -1 : 1, (character) => {
    depth += Number(character === BRACKETS[index]) - Number(character === BRACKETS[index ^ 1]);
    return depth === 0 || left-- === 0;
  });
  return depth === 0 ? found : undefined;
}

export interface Jump {
  readonly character: string;
  readonly way: Way;
  readonly stopsShort: boolean;
}

/** To a character of the same line. One that stops short passes over a neighbour, or it could never be repeated. */
export function jump(text: Transcript, { line, col }: Spot, { character, way, stopsShort }: Jump): Spot | undefined {
  const cells = text.line(line);
  const next = (from: number) => (way > 0 ? after(cells, from) : headOf(cells, Math.min(from, cells.length) - 1));
  for (let before = stopsShort ? next(col) : col, at; (at = next(before)) >= 0 && at < cells.length; before = at) {
    if (textAt(cells, at).normalize() === character.normalize()) return { line, col: stopsShort ? before : at };
  }
  return undefined;
}
