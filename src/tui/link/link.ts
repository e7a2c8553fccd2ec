import type { Events } from '../../core/events.ts';
import type { Size } from '../../core/machines/machine.ts';

/** The way to a user's terminal. */
export interface Link {
  /** The bytes are good only during the event. */
  readonly input: Events<Buffer>;
  /** The first one also says that the terminal is in raw mode, and may be drawn on. */
  readonly resized: Events<Size>;
  /** The client has gone, or wants to. */
  readonly left: Events;
  /** Whether the terminal has yet to take earlier output. */
  readonly isStalled: boolean;
  readonly drained: Events;
  write(text: string): void;
  /**
   * Lets go of the terminal. The client restores it, prints the message and exits with the code; but see `FOLLOW`.
   * `lastSequences` reach it even if earlier output does not.
   */
  close(code: number, message: string, lastSequences?: string): void;
}

/** Larger than any screen, and small enough that a grid of that size is no burden. */
const LARGEST = { cols: 1000, rows: 500 };

/** A terminal that does not know its size says 0. */
export const checkedSize = (cols: number, rows: number): Size => ({
  cols: cols >= 1 ? Math.min(Math.floor(cols), LARGEST.cols) : 80,
  rows: rows >= 1 ? Math.min(Math.floor(rows), LARGEST.rows) : 24,
});
