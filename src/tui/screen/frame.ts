import type { Rect } from '../../core/canvas/tabs.ts';
import type { Size } from '../../core/machines/machine.ts';
import { CODE_POINT, HAS_EXTRA, IS_CLUSTER, WORDS_PER_CELL, type CellRow } from '../../core/terminal/cells.ts';
import { ALL_ROWS, extraAt } from '../../core/terminal/emulator.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import type { Target } from '../input/pointer.ts';
import { BLANK, Grid } from './grid.ts';

export interface Cursor {
  readonly x: number;
  readonly y: number;
  /** As DECSCUSR numbers it. */
  readonly shape: number;
}

export interface TerminalRegion extends Rect {
  readonly kind: 'terminal';
  readonly terminal: Terminal;
  /** The colours that stand in for its own. */
  veil?: { readonly fg: number; readonly bg: number };
}

/** What the terminal must be sent, besides cells, to show a picture. Half blocks need nothing. */
export interface Graphic {
  readonly sixel?: string;
  readonly kitty?: { readonly load: string; readonly free: string };
}

export interface PictureRegion extends Rect {
  readonly kind: 'picture';
  readonly graphic: Graphic;
}

/** A part of the frame that means something after it has been drawn. */
export type Region = TerminalRegion | PictureRegion | (Rect & { readonly kind: 'spinner' });

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_STEP_MS = 100;

/**
 * What a client should see. Views draw all of it when something other than a pane's output changes. In between,
 * panes and spinners are brought up to date in place, in those of their cells that nothing was drawn over.
 */
export class Frame {
  readonly grid: Grid;
  regions: Region[] = [];
  /** Those that listen for the mouse, from the back to the front. */
  targets: Target[] = [];
  /** A terminal's cursor is looked up afresh for each frame. */
  cursorSource: Cursor | TerminalRegion | undefined;
  /** By cell, its region's place in `regions`, counted from 1. */
  readonly #owners: Uint16Array;

  constructor({ cols, rows }: Size) {
    this.grid = new Grid(cols, rows);
    this.#owners = new Uint16Array(cols * rows);
  }

  clear(): void {
    this.grid.clear();
    this.#owners.fill(0);
    this.regions = [];
    this.targets = [];
    this.cursorSource = undefined;
  }

  put(x: number, y: number, content: number, fg: number, bg: number, cluster?: string): void {
    this.grid.set(x, y, content, fg, bg, cluster);
    this.#owners[y * this.grid.cols + x] = 0;
  }

  blank({ x, y, cols, rows }: Rect, fg: number, bg: number): void {
    if (cols === 0 || rows === 0) return;
    const { words, dirty, cols: width } = this.grid;
    for (let col = x; col < x + cols; col++) this.put(col, y, BLANK, fg, bg);
    const first = y * width + x;
    for (let cell = first + width; cell < first + rows * width; cell += width) {
      words.copyWithin(cell * WORDS_PER_CELL, first * WORDS_PER_CELL, (first + cols) * WORDS_PER_CELL);
      this.#owners.fill(0, cell, cell + cols);
    }
    dirty.fill(1, y, y + rows);
  }

  add(region: Region): void {
    const owner = this.regions.push(region);
    for (let y = region.y; y < region.y + region.rows; y++) {
      const start = y * this.grid.cols + region.x;
      this.#owners.fill(owner, start, start + region.cols);
    }
  }

  veil({ x, y, cols, rows }: Rect, fg: number, bg: number): void {
    const { grid } = this;
    for (let row = y; row < y + rows; row++) {
      for (let col = x, cell = row * grid.cols + x; col < x + cols; col++, cell++) {
        const region = this.regionAt(col, row);
        if (region?.kind === 'terminal') region.veil ??= { fg, bg };
        else if (region?.kind === 'picture') this.put(col, row, BLANK, fg, bg);
        else grid.set(col, row, grid.words[cell * WORDS_PER_CELL]!, fg, bg, grid.clusters[cell]);
      }
    }
  }

  regionAt(x: number, y: number): Region | undefined {
    return this.regions[this.#owners[y * this.grid.cols + x]! - 1];
  }

  get terminals(): TerminalRegion[] {
    return this.regions.filter((region) => region.kind === 'terminal');
  }

  get cursor(): Cursor | undefined {
    const source = this.cursorSource;
    if (!source || 'shape' in source) return source;
    const { cursor, cursorShape, size } = source.terminal.emulator.picture;
    // After the last column has been written, the cursor waits just past it.
    const col = Math.min(cursor.x, size.cols - 1);
    const x = source.x + col;
    const y = source.y + cursor.y - rowsCutOff(cursor.y, source);
    return cursor.isVisible && col < source.cols && this.regionAt(x, y) === source
      ? { x, y, shape: cursorShape }
      : undefined;
  }

  /** Says whether any can be seen. */
  turnSpinners(nowMs: number): boolean {
    if (!this.regions.some(({ kind }) => kind === 'spinner')) return false;
    const { grid } = this;
    const shown = this.regions.filter((one) => one.kind === 'spinner' && this.regionAt(one.x, one.y) === one);
    const content = (BLANK & ~CODE_POINT) | SPINNER.charCodeAt(Math.floor(nowMs / SPINNER_STEP_MS) % SPINNER.length);
    for (const { x, y } of shown) {
      const at = (y * grid.cols + x) * WORDS_PER_CELL;
      grid.set(x, y, content, grid.words[at + 1]!, grid.words[at + 2]!);
    }
    return shown.length > 0;
  }

  copyTerminal(region: TerminalRegion, changed = ALL_ROWS): void {
    const { grid } = this;
    const owners = this.#owners;
    const drawn = grid.words;
    const owner = this.regions.indexOf(region) + 1;
    const { picture } = region.terminal.emulator;
    const { veil } = region;
    const top = rowsCutOff(picture.cursor.y, region);
    const { start, end } = picture.size.rows > region.rows ? ALL_ROWS : changed;
    for (let line = start; line <= end && line < region.rows; line++) {
      const y = region.y + line;
      const row = top + line < picture.size.rows ? picture.row(top + line) : NO_ROW;
      const { words, clusters, cols } = row;
      for (let col = 0, cell = y * grid.cols + region.x; col < region.cols; col++, cell++) {
        if (owners[cell] !== owner) continue;
        const at = col * WORDS_PER_CELL;
        const content = col < cols ? words[at]! : BLANK;
        const to = cell * WORDS_PER_CELL;
        const isPlain = !veil && col < cols && (content & IS_CLUSTER) === 0 && (drawn[to + 2]! & HAS_EXTRA) === 0;
        const isDrawn = isPlain && drawn[to] === (content === UNWRITTEN ? BLANK : content);
        if (isDrawn && drawn[to + 1] === words[at + 1] && drawn[to + 2] === words[at + 2]) continue;
        const cluster = content & IS_CLUSTER ? clusters[col] : undefined;
        if (veil) grid.set(region.x + col, y, content, veil.fg, veil.bg, cluster);
        else if (col < cols) {
          const bg = words[at + 2]!;
          const extra = bg & HAS_EXTRA ? extraAt(row, col) : undefined;
          grid.set(region.x + col, y, content, words[at + 1]! | 0, bg, cluster, extra);
        } else grid.set(region.x + col, y, BLANK, 0, 0);
      }
    }
  }
}

/** A cell in which a program has printed nothing. */
const UNWRITTEN = BLANK & ~CODE_POINT;
const NO_ROW: CellRow = { words: new Uint32Array(), clusters: {}, cols: 0, isWrapped: false };

/** A terminal that another client has made taller than this pane is shown from where its cursor can be seen. */
const rowsCutOff = (cursorRow: number, { rows }: Rect) => Math.max(0, cursorRow + 1 - rows);
