// The mouse as a program has asked to hear of it. It follows "Mouse Tracking" in xterm's ctlseqs.
import type { MouseModes } from '../../core/terminal/emulator.ts';
import type { Pointer } from '../input/pointer.ts';

const WANTED: Readonly<Record<MouseModes['tracking'], readonly Pointer['kind'][]>> = {
  none: [],
  x10: ['down'],
  vt200: ['down', 'up', 'wheel'],
  drag: ['down', 'up', 'wheel', 'drag'],
  any: ['down', 'up', 'wheel', 'drag', 'move'],
};

const BUTTON_BITS = 3;
/** The old encoding adds this to each number, and has one byte for it. */
const OFFSET = 32;
/** The cell that programs are told of when they ask for sizes in pixels. */
const CELL = { width: 8, height: 16 };

/** `x` and `y` count the program's own cells from 0. Undefined if it wants no such event, or cannot be told. */
export function encodePointer(
  { kind, report, x, y }: Pick<Pointer, 'kind' | 'report' | 'x' | 'y'>,
  { tracking, encoding }: MouseModes,
): string | Uint8Array | undefined {
  if (!WANTED[tracking].includes(kind)) return undefined;
  const button = tracking === 'x10' ? report.button & BUTTON_BITS : report.button;
  const sgr = (across: number, down: number) => `\x1b[<${button};${across};${down}${kind === 'up' ? 'm' : 'M'}`;
  switch (encoding) {
    case 'sgr':
      return sgr(x + 1, y + 1);
    case 'sgr-pixels':
      return sgr((x + 0.5) * CELL.width, (y + 0.5) * CELL.height);
    case 'default': {
      const bytes = [kind === 'up' ? button | BUTTON_BITS : button, x + 1, y + 1].map((value) => value + OFFSET);
      // A release must arrive even from too far right, or the program thinks that the button is still down.
      if (kind !== 'up' && bytes.some((byte) => byte > 255)) return undefined;
      return Buffer.from([...Buffer.from('\x1b[M'), ...bytes.map((byte) => Math.min(byte, 255))]);
    }
  }
}
