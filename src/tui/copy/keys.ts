// What the keys of copy mode do. They are those of tmux's two tables, but for `v`, which selects, as in vi.
import path from 'node:path';
import type { Environment } from '../../core/machines/machine.ts';
import { after, headOf } from '../../core/terminal/reflow.ts';
import * as motions from './motions.ts';
import { BETWEEN_SPACES, LETTERS, WORDS, type Kinds, type Way } from './motions.ts';
import type { Reader } from './reader.ts';
import type { Steps } from './slices.ts';

/** What takes more than moving and selecting, and so is left to the mode. */
export type Request =
  | { readonly ask: 'leave' | 'back-out' | 'copy' | 'copy-rest' | 'send' | 'go-to' }
  | { readonly ask: 'search'; readonly way: Way }
  | { readonly ask: 'jump'; readonly way: Way; readonly stopsShort: boolean };

/** A count repeats it, for as long as it moves anything. */
export type Move = (reader: Reader) => Steps | void;

type Binding = [vi: string, emacs: string, action: Move | Request];

const sideways =
  (way: Way): Move =>
  (reader) => {
    const { text, viewport, cursor } = reader;
    const row = viewport.rowOf(cursor);
    if (reader.selection?.shape === 'rectangle') {
      const col = way > 0 ? after(row.cells, cursor.col) : cursor.col - 1;
      return reader.goTo(viewport.spotIn(row, col - row.col));
    }
    const isAtLast = way > 0 && reader.isVi && cursor.col >= motions.lastOf(row.cells);
    reader.goTo(motions.step(text, isAtLast ? { ...cursor, col: row.cells.length } : cursor, way));
  };

const rowMove = (way: Way) => (reader: Reader) => reader.goToRow(reader.viewport.rowFrom(reader.cursor, way));

const page = (share: number) => (reader: Reader) => {
  // A whole page keeps two rows of the last in view.
  const { rows } = reader.viewport.size;
  reader.page(Math.sign(share) * Math.max(1, Math.min(rows - 2, Math.floor(rows * Math.abs(share)))));
};

const screenRow = (share: number) => (reader: Reader) => {
  const { shown } = reader.viewport;
  const { line, col } = shown[Math.floor((shown.length - 1) * share)]!;
  reader.goTo({ line, col });
};

const nextWord = (kinds: Kinds): Move =>
  function* (reader) {
    reader.goTo(yield* motions.nextWord(reader.text, reader.cursor, kinds));
  };

const wordEdge = (way: Way, kinds: Kinds): Move =>
  function* (reader) {
    reader.goTo(yield* motions.wordEdge(reader.text, motions.step(reader.text, reader.cursor, way), way, kinds));
  };

const pastWord: Move = function* (reader) {
  const end = yield* motions.wordEdge(reader.text, reader.cursor, 1, LETTERS);
  reader.goTo(end && motions.step(reader.text, end, 1));
};

const paragraph = (way: Way): Move =>
  function* (reader) {
    reader.goTo(yield* motions.paragraph(reader.text, reader.cursor, way));
  };

const bracket: Move = function* (reader) {
  reader.goTo(yield* motions.matchingBracket(reader.text, reader.cursor));
};

export const jumpAgain = (way: Way) => (reader: Reader) => {
  const { text, cursor, lastJump } = reader;
  reader.goTo(lastJump && motions.jump(text, cursor, { ...lastJump, way: way === lastJump.way ? 1 : -1 }));
};

/** The last line with text, not the blank rows under it. */
function bottom(reader: Reader): void {
  const { text, viewport } = reader;
  let line = text.lastLine;
  while (line > text.cursor.line && text.line(line).length === 0) line = text.beside(line, -1)!;
  viewport.cursor = { line: text.lastLine, col: Infinity };
  viewport.align(0);
  reader.goTo({ line, col: headOf(text.line(line), text.line(line).length) });
}

function swapWithMark(reader: Reader): void {
  const { mark, cursor } = reader;
  if (!mark) return;
  reader.mark = cursor;
  reader.leapTo(mark);
}

export const pageUp = page(-1);
export const pageDown = page(1);

// prettier-ignore
const BINDINGS: readonly Binding[] = [
  ['h Left Backspace C-h', 'C-b Left', sideways(-1)],
  ['l Right', 'C-f Right', sideways(1)],
  ['k Up', 'C-p Up', rowMove(-1)],
  ['j Down', 'C-n Down', rowMove(1)],
  ['0 Home', 'C-a Home', (reader) => reader.goTo({ ...reader.cursor, col: 0 })],
  ['^', 'M-m', (reader) => reader.goTo(motions.firstText(reader.text, reader.cursor))],
  ['$ End', 'C-e End', (reader) => reader.goTo({ ...reader.cursor, col: Infinity })],
  ['w', '', nextWord(WORDS)],
  ['W', '', nextWord(BETWEEN_SPACES)],
  ['e', '', wordEdge(1, WORDS)],
  ['E', '', wordEdge(1, BETWEEN_SPACES)],
  ['b', '', wordEdge(-1, WORDS)],
  ['B', '', wordEdge(-1, BETWEEN_SPACES)],
  ['', 'M-f', pastWord],
  ['', 'M-b', wordEdge(-1, LETTERS)],
  ['{', 'M-{', paragraph(-1)],
  ['}', 'M-}', paragraph(1)],
  ['%', 'C-M-f C-M-b', bracket],
  ['f', 'f', { ask: 'jump', way: 1, stopsShort: false }],
  ['F', 'F', { ask: 'jump', way: -1, stopsShort: false }],
  ['t', 't', { ask: 'jump', way: 1, stopsShort: true }],
  ['T', 'T', { ask: 'jump', way: -1, stopsShort: true }],
  [';', ';', jumpAgain(1)],
  [',', ',', jumpAgain(-1)],
  ['H', 'M-R', screenRow(0)],
  ['M', 'M-r', screenRow(0.5)],
  ['L', '', screenRow(1)],
  ['z', 'C-l', ({ viewport }) => viewport.align(viewport.size.rows >> 1)],
  ['C-y K C-Up', 'C-Up', (reader) => reader.scroll(-1)],
  ['C-e J C-Down', 'C-Down', (reader) => reader.scroll(1)],
  ['C-u', 'M-Up', page(-0.5)],
  ['C-d', 'M-Down', page(0.5)],
  ['C-b PageUp', 'M-v PageUp', pageUp],
  ['C-f PageDown', 'C-v Space PageDown', pageDown],
  ['g', 'M-<', (reader) => reader.goTo({ line: 0, col: 0 })],
  ['G', 'M->', bottom],
  [':', 'g', { ask: 'go-to' }],
  ['X', 'X', (reader) => void (reader.mark = reader.cursor)],
  ['M-x', 'M-x', swapWithMark],
  ['Space', 'C-Space C-@', (reader) => reader.select('characters')],
  ['v', 'v', (reader) => reader.toggle('characters')],
  ['V', 'V', (reader) => reader.toggle('lines')],
  ['C-v', 'R', (reader) => reader.toggle('rectangle', 'characters')],
  ['o', 'o', (reader) => reader.swapEnds()],
  ['', 'C-g', (reader) => (reader.selection = reader.search = undefined)],
  ['/', 'C-s', { ask: 'search', way: 1 }],
  ['?', 'C-r', { ask: 'search', way: -1 }],
  ['*', '', (reader) => reader.findWord(1)],
  ['#', '', (reader) => reader.findWord(-1)],
  ['n', 'n', (reader) => reader.findAgain(1)],
  ['N', 'N', (reader) => reader.findAgain(-1)],
  ['y Enter C-j M-w', 'M-w C-w y Enter', { ask: 'copy' }],
  ['D', 'C-k', { ask: 'copy-rest' }],
  ['s', 's', { ask: 'send' }],
  ['Escape', '', { ask: 'back-out' }],
  ['q C-c', 'q C-c Escape', { ask: 'leave' }],
];

export const actionFor = (id: string, isVi: boolean): Move | Request | undefined =>
  BINDINGS.find((binding) => binding[isVi ? 0 : 1].split(' ').includes(id))?.[2];

/** `auto` decides as tmux does. */
export const wantsVi = (setting: 'auto' | 'vi' | 'emacs', { VISUAL, EDITOR }: Environment): boolean =>
  setting === 'auto' ? path.basename((VISUAL || EDITOR || '').split(' -')[0]!).includes('vi') : setting === 'vi';
