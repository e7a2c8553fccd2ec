import type { Rect } from '../../core/canvas/tabs.ts';
import { CODE_POINT, HAS_EXTRA, IS_CLUSTER, WORDS_PER_CELL } from '../../core/terminal/cells.ts';
import type { ColorDepth } from './colors.ts';
import { Encoder } from './encoder.ts';
import type { Cursor } from './frame.ts';
import { BLANK, Grid, TAIL, widthOfCell } from './grid.ts';
import { findScroll } from './scrolling.ts';

/** Shorter runs of blanks are cheaper as spaces, and shorter gaps cheaper printed than jumped. */
const SHORTEST_ERASE = 8;
const SHORTEST_JUMP = 4;
/** An update this small is drawn at one go by any terminal, and needs no guard against tearing. */
const SMALL_UPDATE = 256;
/** The content of no real cell. */
const UNKNOWN = -1;

/** Whether terminals agree on its width: alphabets, lines and blocks, braille, CJK. Not symbols, emoji or clusters. */
function hasSureWidth(content: number): boolean {
  const code = content & CODE_POINT;
  if (content & IS_CLUSTER) return false;
  return (
    code < 0x300 ||
    (code >= 0x370 && code < 0x483) ||
    (code >= 0x2500 && code < 0x25a0) ||
    (code >= 0x2800 && code < 0x2900) ||
    (code >= 0x4e00 && code < 0xa000)
  );
}

/** Knows what a terminal shows, and gives the shortest way that it can find from there to a grid. */
export class Compositor {
  readonly #encoder: Encoder;
  #shown: Grid | undefined;
  #isCursorShown = false;
  #cursorShape = 0;

  constructor(depth: ColorDepth) {
    this.#encoder = new Encoder(depth);
  }

  /** The terminal may show anything now, as after a resize. */
  forget(): void {
    this.#shown = undefined;
  }

  /** The terminal may show anything in these cells, so the next update sends them. */
  spoil(cells: readonly number[], grid: Grid): void {
    for (const cell of cells) {
      if (this.#shown) this.#shown.words[cell * WORDS_PER_CELL] = UNKNOWN;
      grid.dirty[Math.floor(cell / grid.cols)] = 1;
    }
  }

  /** The terminal was sent this ASCII character straight after the last update. The next one checks it against the grid. */
  noteSent(character: string, grid: Grid): void {
    const encoder = this.#encoder;
    this.#shown?.set(encoder.x, encoder.y, (BLANK & ~CODE_POINT) | character.charCodeAt(0), ...encoder.pen);
    grid.dirty[encoder.y] = 1;
    if (++encoder.x >= grid.cols) encoder.forgetColumn();
  }

  setAscii(isAscii: boolean): void {
    if (isAscii !== this.#encoder.isAscii) this.forget();
    this.#encoder.isAscii = isAscii;
  }

  /** `panes` are where to look for scrolling. The terminal must have line wrapping off. */
  update(grid: Grid, cursor: Cursor | undefined, panes: readonly Rect[] = []): string {
    const encoder = this.#encoder;
    if (this.#shown?.cols !== grid.cols || this.#shown.rows !== grid.rows) {
      panes = [];
      this.#shown = new Grid(grid.cols, grid.rows);
      encoder.clearScreen();
      grid.dirty.fill(1);
    }
    const shown = this.#shown;
    const { dirty } = grid;
    for (let y = -1; (y = dirty.indexOf(1, y + 1)) >= 0;) grid.mend(y);
    for (const pane of dirty.indexOf(1) === dirty.lastIndexOf(1) ? [] : panes) {
      const scroll = findScroll(shown, grid, pane);
      if (!scroll) continue;
      encoder.scroll(scroll.top, scroll.end, scroll.lines);
      shown.scroll(scroll.top, scroll.end, scroll.lines);
      grid.dirty.fill(1, scroll.top, scroll.end);
    }
    for (let y = -1; (y = dirty.indexOf(1, y + 1)) >= 0;) this.#updateRow(shown, grid, y);
    dirty.fill(0);
    if (cursor) encoder.moveTo(cursor.x, cursor.y);
    return this.#withCursor(encoder.take(), cursor);
  }

  #updateRow(shown: Grid, grid: Grid, y: number): void {
    const encoder = this.#encoder;
    const { words, cols } = grid;
    const start = y * cols;
    /** Cells before this column may have been drawn over, and are sent whether or not they changed. */
    let spoiled = 0;
    for (let x = 0; (x = x < spoiled ? x : grid.nextDifference(shown, x, y)) < cols; x++) {
      const cell = start + x;
      const at = cell * WORDS_PER_CELL;
      const content = words[at]!;
      shown.copyCell(cell, grid);
      if (content === TAIL) continue;
      this.#approach(grid, x, y);

      let blanks = 0;
      while (x + blanks < cols && grid.isEmpty(cell + blanks)) blanks++;
      while (blanks > 0 && x + blanks > spoiled && shown.isEmpty(cell + blanks - 1)) blanks--;
      if (blanks >= SHORTEST_ERASE) {
        encoder.setPen(0, 0);
        encoder.erase(blanks);
        for (let next = 1; next < blanks; next++) shown.copyCell(cell + next, grid);
        x += blanks - 1;
        continue;
      }

      const fg = words[at + 1]!;
      const bg = words[at + 2]!;
      if (!encoder.hasPen(fg, bg, content === BLANK))
        encoder.setPen(fg, bg, bg & HAS_EXTRA ? grid.extras[cell] : undefined);
      const text = grid.textAt(cell);
      const width = widthOfCell(content);
      const isSure = hasSureWidth(content) || encoder.isAscii;
      // The terminal may draw it narrower, leaving old text beside it, or wider, over what comes next.
      if (!isSure && width === 2) encoder.erase(2);
      encoder.print(text, width);
      if (!isSure) spoiled = Math.max(spoiled, x + 2 * [...text].length);
      if (!isSure || x + width >= cols) encoder.forgetColumn();
    }
  }

  #approach(grid: Grid, x: number, y: number): void {
    const encoder = this.#encoder;
    const { words } = grid;
    while (encoder.y === y && encoder.x >= 0 && encoder.x < x && x - encoder.x < SHORTEST_JUMP) {
      const cell = y * grid.cols + encoder.x;
      const at = cell * WORDS_PER_CELL;
      const content = words[at]!;
      const isAscii = content >= BLANK && content < BLANK + 0x5f;
      if (!isAscii || !encoder.hasPen(words[at + 1]!, words[at + 2]!, content === BLANK)) break;
      encoder.print(grid.textAt(cell), 1);
    }
    encoder.moveTo(x, y);
  }

  #withCursor(drawing: string, cursor: Cursor | undefined): string {
    const isLarge = drawing.length > SMALL_UPDATE;
    let out = drawing;
    if (this.#isCursorShown && (isLarge || !cursor)) {
      out = `\x1b[?25l${out}`;
      this.#isCursorShown = false;
    }
    if (cursor && cursor.shape !== this.#cursorShape) out += `\x1b[${(this.#cursorShape = cursor.shape)} q`;
    if (cursor && !this.#isCursorShown) out += '\x1b[?25h';
    this.#isCursorShown = cursor !== undefined;
    return isLarge ? `\x1b[?2026h${out}\x1b[?2026l` : out;
  }
}
