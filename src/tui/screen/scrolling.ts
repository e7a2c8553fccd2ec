// Finds out that a pane's rows have moved, so that the terminal can move them and need not be sent them again.
import type { Rect } from '../../core/canvas/tabs.ts';
import { WORDS_PER_CELL } from '../../core/terminal/cells.ts';
import type { Grid } from './grid.ts';

/** The rows from `top` to before `end` move up by `lines`, or down if that is negative. */
export interface Scroll {
  readonly top: number;
  readonly end: number;
  readonly lines: number;
}

/** About what the sequences for a scroll cost, in cells. */
const SCROLL_COST = 30;
const FEWEST_CHANGED_ROWS = 3;

function rowHashes({ words, cols }: Grid, area: Rect): number[] {
  const hashes = [];
  for (let y = area.y; y < area.y + area.rows; y++) {
    let hash = 0;
    const start = (y * cols + area.x) * WORDS_PER_CELL;
    for (let at = start, end = start + area.cols * WORDS_PER_CELL; at < end; at += WORDS_PER_CELL) {
      hash = (Math.imul(hash, 31) + words[at]!) | 0;
    }
    hashes.push(hash);
  }
  return hashes;
}

/** Each changed row that was on the screen exactly once votes for the distance that it has come. */
function likeliestScroll(before: readonly number[], after: readonly number[]): Scroll | undefined {
  const votes = new Map<number, number[]>();
  after.forEach((hash, y) => {
    const from = before.indexOf(hash);
    if (from < 0 || from === y || from !== before.lastIndexOf(hash)) return;
    if (!votes.get(from - y)?.push(y)) votes.set(from - y, [y]);
  });
  const [lines, rows] = [...votes].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  if (!lines || !rows) return undefined;
  let [first, last] = [rows[0]!, rows.at(-1)!];
  while (first > 0 && after[first - 1] === before[first - 1 + lines]) first--;
  while (last + 1 < after.length && after[last + 1] === before[last + 1 + lines]) last++;
  return { top: first + Math.min(0, lines), end: last + 1 + Math.max(0, lines), lines };
}

/** A terminal scrolls whole rows, so what lies beside the pane moves too and must be drawn again. */
function cellsSaved(shown: Grid, wanted: Grid, { top, end, lines }: Scroll): number {
  const { cols } = shown;
  let saved = 0;
  for (let y = top; y < end; y++) {
    const isKept = y + lines >= top && y + lines < end;
    for (let cell = y * cols; cell < (y + 1) * cols; cell++) {
      if (!wanted.isSame(cell, shown)) saved++;
      if (isKept ? !wanted.isSame(cell, shown, cell + lines * cols) : !wanted.isEmpty(cell)) saved--;
    }
  }
  return saved;
}

export function findScroll(shown: Grid, wanted: Grid, area: Rect): Scroll | undefined {
  let changedRows = 0;
  for (let y = area.y; y < area.y + area.rows; y++) changedRows += wanted.dirty[y]!;
  if (changedRows < FEWEST_CHANGED_ROWS) return undefined;
  const found = likeliestScroll(rowHashes(shown, area), rowHashes(wanted, area));
  const scroll = found && { ...found, top: found.top + area.y, end: found.end + area.y };
  return scroll && cellsSaved(shown, wanted, scroll) > SCROLL_COST ? scroll : undefined;
}
