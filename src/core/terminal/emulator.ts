// The only file that touches the private fields of @xterm/headless, whose version is pinned.
import xterm, { type IModes, type IParser } from '@xterm/headless';
import { Emitter } from '../events.ts';
import type { Size } from '../machines/machine.ts';
import {
  COLOR,
  HAS_EXTRA,
  isSound,
  textOf,
  tidy,
  UNDERLINE,
  usedCols,
  WORDS_PER_CELL,
  type CellRow,
  type Extra,
  type TextRow,
} from './cells.ts';
import { History, unpackRows } from './history.ts';
import { KeyboardModes } from './keyboard-modes.ts';
import { limitCounts, limitStrings, type CsiHandlers, type StringParser } from './limits.ts';
import { Links, type Hyperlink } from './links.ts';
import { DEFAULT_COLORS } from './palette.ts';
import { FrameHold, type Picture } from './picture.ts';
import { answerQueries, WINDOW_REPORTS } from './queries.ts';
import { Title, TITLE_STACK } from './title.ts';
import { unicode } from './unicode.ts';

interface XtermExtra {
  /** The underline's colour, and above that its style. */
  readonly _ext: number;
  /** Whatever `registerLink` gave. */
  readonly _urlId: Hyperlink | 0;
}

interface XtermLine {
  readonly _extendedAttrs: Record<number, XtermExtra>;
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
  readonly _inputHandler: CsiHandlers & {
    onRequestRefreshRows(listener: (rows: RowRange | undefined) => void): void;
    readonly _parser: {
      readonly _oscParser: StringParser & { readonly _id: number };
      readonly _dcsParser: StringParser;
    };
  };
  readonly _oscLinkService: { registerLink(link: { id?: string; uri: string }): Hyperlink | 0; addLineToLink(): void };
  readonly coreMouseService: {
    readonly activeEncoding: keyof typeof MOUSE_ENCODINGS;
    onProtocolChange(listener: () => void): void;
  };
  readonly unicodeService: Pick<typeof unicode, 'charProperties'>;
  readonly coreService: {
    isCursorHidden: boolean;
    readonly decPrivateModes: { readonly cursorStyle?: keyof typeof STEADY_CURSORS; readonly cursorBlink?: boolean };
  };
}

/** From `start` to `end`, both included. */
export interface RowRange {
  readonly start: number;
  readonly end: number;
}

export const ALL_ROWS: RowRange = { start: 0, end: Infinity };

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
  extras: line._extendedAttrs,
  cols: Math.min(line.length, cols),
  isWrapped: line.isWrapped,
});

/** For a cell marked `HAS_EXTRA`. Undefined when it has only a plain underline, which xterm marks too. */
export function extraAt({ extras, words }: CellRow, col: number): Extra | undefined {
  const { _ext = 0, _urlId = 0 } = (extras?.[col] ?? {}) as Partial<XtermExtra>;
  const underline = words[col * WORDS_PER_CELL + 1]! & UNDERLINE ? _ext : 0;
  const style = (underline >> 26) & 7;
  const underlineStyle = style > 1 ? style : 0;
  // SGR 59 leaves every bit set.
  const underlineColor = (underline & COLOR) === COLOR ? 0 : tidy(underline & COLOR);
  const link = _urlId && _urlId.url ? _urlId : undefined;
  return underlineStyle || underlineColor || link ? { underlineStyle, underlineColor, link } : undefined;
}

/** A screen and its scrollback. xterm keeps only the screen; rows that leave it go to `history`. */
export class Emulator {
  /** Answers to the program's queries, to be written back to it. */
  readonly replies = new Emitter<string>();
  /** These rows of `picture` may differ. */
  readonly touched = new Emitter<RowRange>();
  readonly rang = new Emitter();
  /** The program copied this, in base64, to the clipboard. */
  readonly copied = new Emitter<string>();
  /** `mouse.tracking` may differ. */
  readonly mouseChanged = new Emitter();
  readonly history: History;
  readonly keyboard: KeyboardModes;
  readonly hold: FrameHold;
  readonly title: Title;
  /** What the program is told when it asks. */
  colors = DEFAULT_COLORS;
  readonly #xterm: xterm.Terminal;
  readonly #core: XtermCore;
  #parsing = '';
  /** Of the rows that were not touched since they were read. */
  readonly #texts: (string | undefined)[] = [];

  constructor(size: Size, scrollback: number) {
    this.history = new History(scrollback);
    this.#xterm = new xterm.Terminal({
      ...size,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: { ...WINDOW_REPORTS, ...TITLE_STACK },
    });
    this.#core = (this.#xterm as unknown as { _core: XtermCore })._core;
    this.#xterm.unicode.register(unicode);
    this.#xterm.unicode.activeVersion = unicode.version;
    // Asked for every character printed, so it goes straight to the provider.
    this.#core.unicodeService.charProperties = unicode.charProperties.bind(unicode);
    this.#xterm.onData((reply) => this.replies.emit(reply));
    this.#core.coreMouseService.onProtocolChange(() => this.mouseChanged.emit());
    this.#xterm.onBell(() => this.rang.emit());
    this.title = new Title(this.parser);
    this.keyboard = new KeyboardModes(this);
    this.hold = new FrameHold(
      this.parser,
      () => this.#livePicture(),
      () => this.#parsing,
    );
    answerQueries(this);
    this.#collectHistory();
    this.#followRows();
    this.#keepLinks();
    this.#setLimits();
    this.#completeReset();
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
    if (!text) return;
    const outer = this.#parsing;
    this.#parsing = text;
    this.#core._writeBuffer.writeSync(text);
    this.#parsing = outer;
  }

  /** A live view of a screen row, good until the next write or resize. */
  row(y: number): CellRow {
    const { buffer, cols } = this.#core._bufferService;
    return cellRow(buffer.lines.get(buffer.ybase + y), cols);
  }

  /** The screen as text, row by row. */
  textRows(): TextRow[] {
    const { buffer, rows } = this.#core._bufferService;
    // xterm says what it touched only when it has parsed all.
    const texts = this.#parsing ? [] : this.#texts;
    return Array.from({ length: rows }, (_, y) => ({
      text: (texts[y] ??= textOf(this.row(y)).text),
      isWrapped: buffer.lines.get(buffer.ybase + y).isWrapped,
    }));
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
      for (const row of unpackRows(packed))
        if (isSound(row) && last.push(row) >= rows) this.history.push(last.shift()!);
    } catch {
      // The rest of the file never reached the disk.
    }
    // Rows from when it was wider stay in the history, where they can be reflowed.
    for (const row of last.splice(0, last.findLastIndex((one) => one.cols > cols) + 1)) this.history.push(row);
    last.forEach(({ words, clusters, isWrapped }, y) => {
      const line = buffers.normal.lines.get(y);
      line._data.set(words.map((word, at) => (at % WORDS_PER_CELL === 2 ? word & ~HAS_EXTRA : word)));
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

  #keepLinks(): void {
    const links = new Links();
    this.#core._oscLinkService.registerLink = ({ id = '', uri }) => links.open(id, uri) ?? 0;
    this.#core._oscLinkService.addLineToLink = () => {};
  }

  /** xterm.js's full reset forgets these two. */
  #completeReset(): void {
    this.parser.registerEscHandler({ final: 'c' }, () => {
      this.#core.coreService.isCursorHidden = false;
      this.#xterm.options.convertEol = false;
      return false;
    });
  }

  #setLimits(): void {
    const { _inputHandler: handlers, _bufferService: size } = this.#core;
    const { _oscParser: osc, _dcsParser: dcs } = handlers._parser;
    limitCounts(handlers, size);
    limitStrings(osc, () => osc._id);
    limitStrings(dcs);
  }

  #followRows(): void {
    const touchAll = () => this.touched.emit(ALL_ROWS);
    this.#core._inputHandler.onRequestRefreshRows((rows) => this.touched.emit(rows ?? ALL_ROWS));
    this.#xterm.buffer.onBufferChange(touchAll);
    this.hold.released.on(touchAll);
    this.touched.on(({ start, end }) => this.#texts.fill(undefined, start, end + 1));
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
