import type { Token } from './escapes.ts';

/** No progress bar is wider. The start of a longer line is passed on without waiting for its end. */
const LONGEST_HELD_LINE = 4096;
/** An unfinished line is passed on after a pause, since it may be a question. One that was redrawn waits longer. */
const PAUSE_MS = 300;
const REDRAWN_PAUSE_MS = 1500;

const PIECES = /[^\x00-\x08\x0a-\x1f\x7f-\x9f]+|[\n\r\b]/g;
const TO_LINE_START = /^\x1b\[[01]?G$/;
const ERASE_TO_END = /^\x1b\[0?[KJ]$/;
const ERASE_LINE = /^\x1b\[[12]K$/;

/** Turns terminal output into plain lines. Of a line that is drawn again and again, the last drawing stays. */
export class PlainText {
  #ready = '';
  #line = '';
  /** What was passed on of this line before it ended. */
  #sent = '';
  #isAtStart = false;
  #isRedrawn = false;
  #pause: NodeJS.Timeout | undefined;

  constructor(private readonly onText: (text: string) => void) {}

  add({ isText, value }: Token): void {
    if (isText) for (const piece of value.match(PIECES) ?? []) this.#addPiece(piece);
    else if (TO_LINE_START.test(value)) this.#isAtStart = true;
    else if (ERASE_LINE.test(value) || (this.#isAtStart && ERASE_TO_END.test(value))) this.#line = '';
  }

  /** Passes on the finished lines. Call it after each chunk. */
  flush(): void {
    clearTimeout(this.#pause);
    this.#send();
    if (this.#line === this.#sent) return;
    this.#pause = setTimeout(() => this.end(), this.#isRedrawn ? REDRAWN_PAUSE_MS : PAUSE_MS);
  }

  /** Passes on everything, adding no line end. */
  end(): void {
    this.#release();
    this.drop();
  }

  /** Ends without the unfinished line. */
  drop(): void {
    clearTimeout(this.#pause);
    this.#send();
  }

  #addPiece(piece: string): void {
    if (piece === '\r') this.#isAtStart = true;
    else if (piece === '\b') this.#line = this.#line.slice(0, /[\udc00-\udfff]/.test(this.#line.slice(-1)) ? -2 : -1);
    else if (piece === '\n') {
      this.#release();
      this.#ready += '\n';
      this.#line = this.#sent = '';
      this.#isAtStart = this.#isRedrawn = false;
    } else {
      this.#isRedrawn ||= this.#isAtStart;
      this.#line = this.#isAtStart ? piece : this.#line + piece;
      this.#isAtStart = false;
      if (this.#line.length <= LONGEST_HELD_LINE) return;
      this.#release();
      this.#line = this.#sent = '';
    }
  }

  /** What has been passed on cannot be taken back, so a new drawing of it starts a new line. */
  #release(): void {
    if (!this.#line) return;
    this.#ready += this.#line.startsWith(this.#sent) ? this.#line.slice(this.#sent.length) : `\n${this.#line}`;
    this.#sent = this.#line;
  }

  #send(): void {
    const text = this.#ready;
    this.#ready = '';
    if (text) this.onText(text);
  }
}
