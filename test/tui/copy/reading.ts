// Copy mode's model over a real emulator, driven by keys, with no screen.
import fc from 'fast-check';
import { Emulator } from '../../../src/core/terminal/emulator.ts';
import { textAt, textBetween } from '../../../src/core/terminal/reflow.ts';
import { Keyboard } from '../../../src/tui/copy/keyboard.ts';
import { Reader } from '../../../src/tui/copy/reader.ts';
import { selectedText } from '../../../src/tui/copy/selection.ts';
import { Transcript } from '../../../src/tui/copy/transcript.ts';
import { Viewport } from '../../../src/tui/copy/viewport.ts';
import { Decoder } from '../../../src/tui/input/decoder.ts';

export const SEEDED = { seed: 3, numRuns: 150 };
export const FLAG = '\u{1f1f5}\u{1f1f9}';
export const CODER = '\u{1f469}\u200d\u{1f4bb}';

export const anyLines = fc.array(
  fc
    .array(fc.constantFrom(...'aab  -', '語', '😀', 'e\u0301', CODER), { maxLength: 50, size: 'max' })
    .map((one) => one.join('')),
  { minLength: 1, maxLength: 25 },
);
export const anySize = fc.record({ cols: fc.integer({ min: 2, max: 40 }), rows: fc.integer({ min: 1, max: 10 }) });

export function finish(steps) {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

export function printed(lines: string[], size = { cols: 40, rows: 6 }, scrollback = 10_000) {
  const emulator = new Emulator(size, scrollback);
  emulator.write(lines.join('\r\n'));
  return emulator;
}

export function read(emulator: Emulator, { size = emulator.size, isVi = true } = {}) {
  const viewport = new Viewport(new Transcript(emulator), size);
  const reader = new Reader(viewport, isVi, {});
  const keyboard = new Keyboard(reader);
  const self = {
    reader,
    viewport,
    press(keys: string) {
      for (const key of new Decoder().feed(Buffer.from(keys))) {
        const command = keyboard.take(key);
        if (command && !('ask' in command)) finish(command);
      }
      return self;
    },
    shown: () => viewport.shown.map(({ cells, col, end }) => textBetween(cells, col, end).trimEnd()),
    copied: (most = Infinity) => finish(selectedText(viewport, reader.selection, most)),
    under: () => textAt(reader.text.line(reader.cursor.line), reader.cursor.col),
    /** The cursor's line from the cursor on. */
    rest: () => textBetween(reader.text.line(reader.cursor.line), reader.cursor.col, Infinity).trimEnd(),
  };
  return self;
}
