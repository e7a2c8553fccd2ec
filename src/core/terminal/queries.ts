// The questions that programs wait on and that headless xterm.js leaves open. It answers DA, DSR and DECRQM itself.
import manifest from '../../../package.json' with { type: 'json' };
import type { Emulator } from './emulator.ts';
import { colorSpec, paletteColor } from './palette.ts';

export const WINDOW_REPORTS = { getWinSizeChars: true, getWinSizePixels: true, getCellSizePixels: true };
/** A pane has no pixels of its own, so it reports a typical font's. */
const CELL_PIXELS = { width: 8, height: 16 };

export function answerQueries(emulator: Emulator): void {
  const { parser } = emulator;
  const reply = (text: string) => {
    emulator.replies.emit(text);
    return true;
  };
  const replyColor = (which: string, color: number) => reply(`\x1b]${which};${colorSpec(color)}\x1b\\`);

  parser.registerCsiHandler({ prefix: '>', final: 'q' }, () => reply(`\x1bP>|Octopus ${manifest.version}\x1b\\`));
  parser.registerCsiHandler({ final: 't' }, ([what]) => {
    const { cols, rows } = emulator.size;
    if (what === 14) return reply(`\x1b[4;${rows * CELL_PIXELS.height};${cols * CELL_PIXELS.width}t`);
    return what === 16 && reply(`\x1b[6;${CELL_PIXELS.height};${CELL_PIXELS.width}t`);
  });
  parser.registerOscHandler(4, (data) => {
    for (const [, index] of data.matchAll(/(?:^|;)(\d+);\?/g)) {
      if (Number(index) < 256) replyColor(`4;${index}`, paletteColor(Number(index)));
    }
    return true;
  });
  // Foreground, background and cursor. Each further field asks for the next one.
  for (const first of [10, 11, 12]) {
    parser.registerOscHandler(first, (data) => {
      const { foreground, background } = emulator.colors;
      for (const [offset, field] of data.split(';', 13 - first).entries()) {
        if (field === '?') replyColor(String(first + offset), first + offset === 11 ? background : foreground);
      }
      return true;
    });
  }
  // A program may set the clipboard, and never read it.
  parser.registerOscHandler(52, (data) => {
    const copied = /^\w*;([A-Za-z\d+/=]+)$/.exec(data)?.[1];
    if (copied) emulator.copied.emit(copied);
    return true;
  });
}
