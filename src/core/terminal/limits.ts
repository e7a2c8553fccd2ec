// Bounds on what one escape sequence may cost. emulator.ts hands over the parts of xterm.js that they apply to.
import type { IFunctionIdentifier } from '@xterm/headless';
import type { Size } from '../machines/machine.ts';

/** No row is longer, and programs repeat a character to fill a row. */
const MOST_REPEATS = 1000;
const CLIPBOARD_OSC = 52;
/** In characters. xterm spends over 30 bytes on each, and allows ten million. tmux's limit on a copy is the same. */
const LONGEST_STRING = { clipboard: 1024 * 1024, other: 64 * 1024 };

export interface CsiHandlers {
  /** Unlike the public one, it shows a handler the very parameters that the next will get. */
  registerCsiHandler(id: IFunctionIdentifier, handle: (given: { params: Int32Array }) => boolean): void;
}

/** Gathers the text of OSC or DCS sequences. */
export interface StringParser {
  put(data: Uint32Array, start: number, end: number): void;
  /** Drops the sequence that is under way. Each new one begins with this too. */
  reset(): void;
}

/** xterm does these one step at a time, up to two thousand million times. */
export function limitCounts(handlers: CsiHandlers, size: Size): void {
  const limits = { STLM: () => size.rows, IZ: () => size.cols, b: () => MOST_REPEATS };
  for (const [finals, limit] of Object.entries(limits)) {
    for (const final of finals) {
      handlers.registerCsiHandler({ final }, ({ params }) => {
        params[0] = Math.min(params[0]!, limit());
        return false;
      });
    }
  }
}

/** A sequence that is too long is dropped whole. */
export function limitStrings(parser: StringParser, oscCode?: () => number): void {
  const [put, reset] = [parser.put.bind(parser), parser.reset.bind(parser)];
  let length = 0;
  parser.reset = () => {
    length = 0;
    reset();
  };
  parser.put = (data, start, end) => {
    if (length === Infinity) return;
    put(data, start, end);
    if ((length += end - start) <= LONGEST_STRING[oscCode?.() === CLIPBOARD_OSC ? 'clipboard' : 'other']) return;
    length = Infinity;
    reset();
  };
}
