import type { Terminal } from '../../core/terminal/terminal.ts';
import type { Frame } from './frame.ts';

/**
 * Tells when a pane's output may go to the user's terminal before it is parsed, which is most of an echo's time. If one
 * character was drawn by sending just that, then both have the same cursor and pen, and the next will be drawn so too.
 */
export class EchoRun {
  /** The pane whose last character was drawn so, with nothing since. */
  #proven: Terminal | undefined;
  /** All the output since the last frame, while that is one character. `owed` is what the frame should send for it. */
  #lone: { readonly terminal: Terminal; readonly owed: string } | undefined;
  #hasOutput = false;

  /** Told of all output on the screen. `isFree` is whether anything may be sent now. */
  goesAhead(terminal: Terminal, text: string, isFree: boolean): boolean {
    const isLone = !this.#hasOutput && text.length === 1 && text >= ' ' && text <= '~';
    const goes = isLone && isFree && terminal === this.#proven;
    this.#lone = isLone ? { terminal, owed: goes ? '' : text } : undefined;
    this.#hasOutput = true;
    return goes;
  }

  painted(sent: string, frame: Frame): void {
    // Without a cursor, the next cell may be a border's or a dialog's.
    this.#proven = this.#lone?.owed === sent && frame.cursor ? this.#lone.terminal : undefined;
    this.#lone = undefined;
    this.#hasOutput = false;
  }
}
