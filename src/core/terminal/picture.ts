import type { IParser } from '@xterm/headless';
import { Emitter } from '../events.ts';
import type { Size } from '../machines/machine.ts';
import { WORDS_PER_CELL, type CellRow } from './cells.ts';

export interface Picture {
  readonly size: Size;
  readonly cursor: { readonly x: number; readonly y: number; readonly isVisible: boolean };
  /** As DECSCUSR numbers it; 0 is the terminal's own. */
  readonly cursorShape: number;
  row(y: number): CellRow;
}

const SYNCHRONIZED_OUTPUT = 2026;
/** A program that never ends its frame must not freeze its pane. */
const LONGEST_HOLD_MS = 1000;

/** Agents send most frames in one piece. Nobody can look in between, so those need no copy. */
function endsItsFrames(text: string): boolean {
  const end = text.lastIndexOf(`\x1b[?${SYNCHRONIZED_OUTPUT}l`);
  return end >= 0 && !text.includes(String(SYNCHRONIZED_OUTPUT), end + '\x1b[?2'.length);
}

/** Synchronized output: keeps a copy of the screen as it was when the program began a frame. */
export class FrameHold {
  readonly released = new Emitter();
  /** It was released because the program took too long. */
  readonly expired = new Emitter();
  picture: Picture | undefined;
  #words = new Uint32Array();
  #timer: NodeJS.Timeout | undefined;

  /** `parsing` gives the text that is being parsed. */
  constructor(parser: IParser, live: () => Picture, parsing: () => string) {
    const on = (final: string, handle: () => void) =>
      parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (modes.includes(SYNCHRONIZED_OUTPUT)) handle();
        return false;
      });
    on('h', () => this.picture ?? (endsItsFrames(parsing()) || this.#keep(live())));
    on('l', () => this.release());
  }

  release(): void {
    if (!this.picture) return;
    this.picture = undefined;
    clearTimeout(this.#timer);
    this.released.emit();
  }

  #keep(live: Picture): void {
    const rowWords = live.size.cols * WORDS_PER_CELL;
    if (this.#words.length !== rowWords * live.size.rows) this.#words = new Uint32Array(rowWords * live.size.rows);
    const rows = Array.from({ length: live.size.rows }, (_, y): CellRow => {
      const row = live.row(y);
      const words = this.#words.subarray(y * rowWords, (y + 1) * rowWords);
      words.set(row.words.subarray(0, rowWords));
      return { ...row, words, clusters: { ...row.clusters }, extras: { ...row.extras } };
    });
    this.picture = { ...live, row: (y) => rows[y]! };
    this.#timer = setTimeout(() => {
      this.release();
      this.expired.emit();
    }, LONGEST_HOLD_MS).unref();
  }
}
