import { Emitter, type Events } from '../events.ts';
import type { Pty, Size } from '../machines/machine.ts';
import { textOf, type TextRow } from './cells.ts';
import { Emulator } from './emulator.ts';

export const NEW_TERMINAL_SIZE: Size = { cols: 120, rows: 40 };

/** A program that asks and never reads gets no more answers than this. */
const MOST_UNREAD_REPLY_BYTES = 64 * 1024;

/**
 * The bare fact of a key, never its content: `text` adds to a line (pastes too), `submit` is Enter, `erase` takes one
 * character back, `discard` is Ctrl+C or Ctrl+U, `escape` is Esc, and `other` is any other key.
 */
export type Typing = 'text' | 'submit' | 'erase' | 'discard' | 'escape' | 'other';

/** A program in a pty, with its screen. It keeps the last screen after the program ends. */
export class Terminal {
  readonly emulator: Emulator;
  /** Text that the emulator is about to parse. */
  readonly arriving = new Emitter<string>();
  /** The screen may look different. */
  readonly changed = new Emitter();
  readonly typed = new Emitter<Typing>();
  readonly exited = new Emitter<number>();
  exitCode: number | undefined;
  #unreadReplyBytes = 0;

  constructor(
    readonly pty: Pty,
    size: Size,
    scrollback: number,
  ) {
    this.emulator = new Emulator(size, scrollback);
    if (!pty.answersQueries) this.emulator.replies.on((reply) => this.#reply(reply));
    this.emulator.hold.expired.on(() => this.changed.emit());
    pty.output.on((text) => this.show(text));
    pty.exited.on((code) => {
      this.exitCode = code;
      this.emulator.hold.release();
      this.exited.emit(code);
      this.changed.emit();
    });
  }

  /** The raw stream. Listeners see each chunk after the emulator has. */
  get output(): Events<string> {
    return this.pty.output;
  }

  get size(): Size {
    return this.emulator.size;
  }

  /** Puts text on the screen as if the program had printed it. */
  show(text: string): void {
    this.arriving.emit(text);
    this.emulator.write(text);
    this.changed.emit();
  }

  /** One key or paste from someone at the keyboard. False when it was refused whole: see `Pty.write`. */
  type(data: string | Uint8Array, kind: Typing): boolean {
    if (!this.pty.write(data)) return false;
    this.typed.emit(kind);
    return true;
  }

  fits({ cols, rows }: Size): boolean {
    return Math.max(2, cols) === this.size.cols && Math.max(1, rows) === this.size.rows;
  }

  resize(size: Size): void {
    if (this.fits(size)) return;
    const wanted = { cols: Math.max(2, size.cols), rows: Math.max(1, size.rows) };
    this.emulator.resize(wanted);
    this.pty.resize(wanted);
    this.changed.emit();
  }

  /** The screen, or the last `lines` lines of screen and scrollback, without the blank rows at the foot. */
  text({ lines, joinWrapped = true }: { lines?: number; joinWrapped?: boolean } = {}): string {
    const found: string[] = [];
    let tail = '';
    for (const { text, isWrapped } of this.#rowsBackwards(lines !== undefined)) {
      if (found.length === lines) break;
      tail = text + tail;
      if (isWrapped && joinWrapped) continue;
      if (found.length > 0 || tail.trim()) found.push(tail.trimEnd());
      tail = '';
    }
    if (tail) found.push(tail.trimEnd());
    return found.reverse().join('\n');
  }

  /** Ends the program and all that it started. */
  close(): Promise<void> {
    return this.pty.kill();
  }

  #reply(reply: string): void {
    this.#unreadReplyBytes = Math.min(this.#unreadReplyBytes, this.pty.backlog);
    if (this.#unreadReplyBytes > MOST_UNREAD_REPLY_BYTES) return;
    this.#unreadReplyBytes += reply.length;
    this.pty.write(reply);
  }

  *#rowsBackwards(withHistory: boolean): Generator<TextRow> {
    yield* this.emulator.textRows().reverse();
    if (withHistory) for (const row of this.emulator.history.backwards()) yield textOf(row);
  }
}
