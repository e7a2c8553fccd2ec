// The only file that touches the private fields of @xterm/headless, whose version is pinned.
import xterm, { type IModes, type IParser } from '@xterm/headless';
import { Emitter } from '../events.ts';
import type { Size } from '../machines/machine.ts';
import { textOf, usedCols, WORDS_PER_CELL, type CellRow, type TextRow } from './cells.ts';
import { History, unpackRows } from './history.ts';
import { KeyboardModes } from './keyboard-modes.ts';
import { DEFAULT_COLORS } from './palette.ts';
import { FrameHold, type Picture } from './picture.ts';
import { answerQueries, WINDOW_REPORTS } from './queries.ts';
import { unicode } from './unicode.ts';

interface XtermLine {
  readonly _data: Uint32Array;
  readonly _combined: Record<number, string>;
  readonly length: number;
  readonly isWrapped: boolean;
}

interface XtermBuffer {
  readonly lines: { get(index: number): XtermLine };
  readonly x: number;
  readonly y: number;
  readonly ybase: number;
  readonly scrollTop: number;
  readonly scrollBottom: number;
}

interface XtermCore {
  readonly _writeBuffer: { writeSync(data: string): void };
  readonly _bufferService: Size & {
    readonly buffer: XtermBuffer;
    readonly buffers: { readonly normal: XtermBuffer };
    scroll(eraseAttributes: unknown, isWrapped?: boolean): void;
  };
  readonly _inputHandler: { onRequestRefreshRows(listener: (rows: RowRange | undefined) => void): void };
  readonly coreMouseService: { readonly activeEncoding: keyof typeof MOUSE_ENCODINGS };
  readonly unicodeService: Pick<typeof unicode, 'charProperties'>;
  readonly coreService: {
    readonly isCursorHidden: boolean;
    readonly decPrivateModes: { readonly cursorStyle?: keyof typeof STEADY_CURSORS; readonly cursorBlink?: boolean };
  };
}

/** From `start` to `end`, both included. */
export interface RowRange {
  readonly start: number;
  readonly end: number;
}

export const ALL_ROWS: RowRange = { start: 0, end: Infinity };

/** In the background word: the cell has a link or an underline style, which xterm keeps apart from the row. */
const HAS_EXTENDED = 0x10000000;

/** As DECSCUSR numbers them; one less is the same shape, blinking. */
const STEADY_CURSORS = { block: 2, underline: 4, bar: 6 };

const MOUSE_ENCODINGS = { DEFAULT: 'default', SGR: 'sgr', SGR_PIXELS: 'sgr-pixels' } as const;

/** Which mouse reports the program wants, and in what form. */
export interface MouseModes {
  readonly tracking: IModes['mouseTrackingMode'];
  readonly encoding: (typeof MOUSE_ENCODINGS)[keyof typeof MOUSE_ENCODINGS];
}

const cellRow = (line: XtermLine, cols: number): CellRow => ({
  words: line._data,
  clusters: line._combined,
  cols: Math.min(line.length, cols),
  isWrapped: line.isWrapped,
});

/** A screen and its scrollback. xterm keeps only the screen; rows that leave it go to `history`. */
export class Emulator {
  /** Answers to the program's queries, to be written back to it. */
  readonly replies = new Emitter<string>();
  /** These rows of `picture` may differ. */
  readonly touched = new Emitter<RowRange>();
  readonly rang = new Emitter();
  /** The program copied this, in base64, to the clipboard. */
  readonly copied = new Emitter<string>();
  readonly history: History;
  readonly keyboard: KeyboardModes;
  readonly hold: FrameHold;
  title = '';
  /** What the program is told when it asks. */
  colors = DEFAULT_COLORS;
  readonly #xterm: xterm.Terminal;
  readonly #core: XtermCore;

  constructor(size: Size, scrollback: number) {
    this.history = new History(scrollback);
    this.#xterm = new xterm.Terminal({
      ...size,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: WINDOW_REPORTS,
    });
    this.#core = (this.#xterm as unknown as { _core: XtermCore })._core;
    this.#xterm.unicode.register(unicode);
    this.#xterm.unicode.activeVersion = unicode.version;
    // Asked for every character printed, so it goes straight to the provider.
    this.#core.unicodeService.charProperties = unicode.charProperties.bind(unicode);
    this.#xterm.onData((reply) => this.replies.emit(reply));
    this.#xterm.onTitleChange((title) => (this.title = title));
    this.#xterm.onBell(() => this.rang.emit());
    this.keyboard = new KeyboardModes(this);
    this.hold = new FrameHold(this.parser, () => this.#livePicture());
    answerQueries(this);
    this.#collectHistory();
    this.#followRows();
  }

  get size(): Size {
    const { cols, rows } = this.#core._bufferService;
    return { cols, rows };
  }

  /** For handlers of further escape sequences. They must answer at once: parsing is synchronous. */
  get parser(): IParser {
    return this.#xterm.parser;
  }

  get modes(): IModes {
    return this.#xterm.modes;
  }

  get mouse(): MouseModes {
    const encoding = MOUSE_ENCODINGS[this.#core.coreMouseService.activeEncoding];
    return { tracking: this.modes.mouseTrackingMode, encoding };
  }

  get isAlternateScreen(): boolean {
    const { buffer, buffers } = this.#core._bufferService;
    return buffer !== buffers.normal;
  }

  get cursor(): { x: number; y: number; isVisible: boolean } {
    const { x, y } = this.#core._bufferService.buffer;
    return { x, y, isVisible: !this.#core.coreService.isCursorHidden };
  }

  /** What a person should see: the screen, or the last whole frame while the program draws the next. */
  get picture(): Picture {
    return this.hold.picture ?? this.#livePicture();
  }

  /** Parses at once. xterm's own `write` waits for a timer, which more than doubles the echo time. */
  write(text: string): void {
    if (text) this.#core._writeBuffer.writeSync(text);
  }

  /** A live view of a screen row, good until the next write or resize. */
  row(y: number): CellRow {
    const { buffer, cols } = this.#core._bufferService;
    return cellRow(buffer.lines.get(buffer.ybase + y), cols);
  }

  /** The screen as text, row by row. */
  textRows(): TextRow[] {
    return Array.from({ length: this.#xterm.rows }, (_, y) => textOf(this.row(y)));
  }

  /** The history and the normal screen, packed for `load`. */
  packedRows(): Buffer[] {
    const { buffers, cols, rows } = this.#core._bufferService;
    const lines = Array.from({ length: rows }, (_, y) => cellRow(buffers.normal.lines.get(y), cols));
    const screen = new History(rows);
    for (const row of lines.slice(0, lines.findLastIndex((line) => usedCols(line) > 0) + 1)) screen.push(row);
    return [...this.history.packed, ...screen.packed];
  }

  /** Fills a blank terminal from `packedRows`, and leaves the cursor below. Of damaged bytes it takes what it can. */
  load(packed: Buffer): void {
    const { buffers, cols, rows } = this.#core._bufferService;
    const last: CellRow[] = [];
    try {
      for (const row of unpackRows(packed)) if (last.push(row) >= rows) this.history.push(last.shift()!);
    } catch {
      // The rest of the file never reached the disk.
    }
    // Rows from when it was wider stay in the history, where they can be reflowed.
    for (const row of last.splice(0, last.findLastIndex((one) => one.cols > cols) + 1)) this.history.push(row);
    last.forEach(({ words, clusters, isWrapped }, y) => {
      const line = buffers.normal.lines.get(y);
      line._data.set(words.map((word, at) => (at % WORDS_PER_CELL === 2 ? word & ~HAS_EXTENDED : word)));
      Object.assign(line, { isWrapped, _combined: { ...clusters } });
    });
    this.write(`\x1b[${last.length + 1}H`);
    this.touched.emit(ALL_ROWS);
  }

  resize({ cols, rows }: Size): void {
    // Rows that reflow pushes off the top need somewhere to land before they move to the history.
    this.#xterm.options.scrollback = this.#xterm.rows * Math.ceil(this.#xterm.cols / Math.max(1, cols - 1));
    this.#xterm.resize(cols, rows);
    const { normal } = this.#core._bufferService.buffers;
    for (let y = 0; y < normal.ybase; y++) this.history.push(cellRow(normal.lines.get(y), cols));
    this.#xterm.options.scrollback = 0;
    this.touched.emit(ALL_ROWS);
  }

  dispose(): void {
    this.hold.release();
    this.#xterm.dispose();
  }

  #livePicture(): Picture {
    const { cursorStyle, cursorBlink } = this.#core.coreService.decPrivateModes;
    const shape = cursorStyle ? STEADY_CURSORS[cursorStyle] - Number(cursorBlink === true) : 0;
    return { size: this.size, cursor: this.cursor, cursorShape: shape, row: (y) => this.row(y) };
  }

  #followRows(): void {
    const touchAll = () => this.touched.emit(ALL_ROWS);
    this.#core._inputHandler.onRequestRefreshRows((rows) => this.touched.emit(rows ?? ALL_ROWS));
    this.#xterm.buffer.onBufferChange(touchAll);
    this.hold.released.on(touchAll);
  }

  #collectHistory(): void {
    const service = this.#core._bufferService;
    const keepTopRows = (count: number) => {
      const { buffer } = service;
      if (buffer !== service.buffers.normal || buffer.scrollTop !== 0) return;
      for (let y = 0; y < count && y <= buffer.scrollBottom; y++) this.history.push(this.row(y));
    };
    const scroll = service.scroll.bind(service);
    service.scroll = (eraseAttributes, isWrapped) => {
      keepTopRows(1);
      scroll(eraseAttributes, isWrapped);
    };
    this.parser.registerCsiHandler({ final: 'S' }, ([count]) => {
      keepTopRows(Number(count) || 1);
      return false;
    });
    this.parser.registerCsiHandler({ final: 'J' }, ([part]) => {
      if (part === 3) this.history.clear();
      return false;
    });
  }
}
