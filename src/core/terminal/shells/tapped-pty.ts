import { Emitter } from '../../events.ts';
import { withEvents } from '../../machines/kept.ts';
import type { Pty } from '../../machines/machine.ts';

/** A pty whose output can be taken aside before it reaches the screen. */
export interface TappedPty extends Pty {
  readonly output: Emitter<string>;
  /** While set, it gets the output, and emits on `output` whatever is to be seen. */
  tap: ((chunk: string) => void) | undefined;
}

export function tapped(pty: Pty): TappedPty {
  const outer: TappedPty = withEvents(pty, { tap: undefined, output: new Emitter<string>(), exited: pty.exited });
  pty.output.on((chunk) => (outer.tap ? outer.tap(chunk) : outer.output.emit(chunk)));
  return outer;
}
