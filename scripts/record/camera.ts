// Films a terminal. A shot lasts as long as the story says, however long it really took.
import { setTimeout as sleep } from 'node:timers/promises';
import { channels, fromChannels, paletteColor } from '../../src/core/terminal/palette.ts';
import type { Screen } from '../../test/support/screen.ts';
import type { Cell, Frame } from './gif.ts';

export const COLORS = { foreground: 0xd8d8d8, background: 0x16161a };
/** xterm's own first sixteen are harsh, and its blue cannot be read. */
// prettier-ignore
const BASIC = [
  0x16161a, 0xe06c75, 0x7ec87e, 0xe5c07b, 0x61afef, 0xc678dd, 0x56b6c2, 0xd8d8d8,
  0x7f7f7f, 0xff7b86, 0x98e098, 0xffd68a, 0x7cc4ff, 0xde8ff5, 0x6cd4e0, 0xffffff,
];
const FRAME_MS = 125;

function cellOf(cell): Cell {
  const color = (side: string, usual: number) => {
    const value = cell[`get${side}Color`]();
    return cell[`is${side}Default`]() ? usual : cell[`is${side}RGB`]() ? value : (BASIC[value] ?? paletteColor(value));
  };
  const [ink, paper] = [color('Fg', COLORS.foreground), color('Bg', COLORS.background)];
  const shown = cell.isDim()
    ? fromChannels(channels(ink).map((one, at) => 0.6 * one + 0.4 * channels(paper)[at]))
    : ink;
  const [fg, bg] = cell.isInverse() ? [paper, shown] : [shown, paper];
  return { text: cell.getChars() || ' ', fg, bg, isBold: Boolean(cell.isBold()) };
}

export class Camera {
  readonly frames: Frame[] = [];
  #caption: Cell[][] = [];

  constructor(private readonly screen: Screen) {}

  /** Below the screen: the keys that are pressed, and what happens. */
  caption(keys: string, words: string) {
    const { cols } = this.screen.terminal;
    const text = `${keys && ` ${keys} `}  ${words}`;
    const start = (cols - text.length) >> 1;
    const row = (line: string) =>
      [...line.padEnd(cols)].map((text, x) => {
        const isKey = line && keys && x >= start && x < start + keys.length + 2;
        return {
          text,
          fg: isKey ? COLORS.background : 0xffffff,
          bg: isKey ? 0xffffff : COLORS.background,
          isBold: true,
        };
      });
    this.#caption = [row(''), row(' '.repeat(start) + text)];
  }

  /** Until the screen shows this, played in at most `ms`. */
  async until(wanted: string | RegExp, ms: number) {
    const seen: Frame['rows'][] = [];
    const timer = setInterval(() => seen.push(this.#look()), FRAME_MS);
    await this.screen.shows(wanted, 120_000).finally(() => clearInterval(timer));
    const count = Math.min(seen.length, Math.floor(ms / FRAME_MS));
    for (let at = 0; at < count; at++)
      this.frames.push({ rows: seen[Math.floor((at * seen.length) / count)], ms: FRAME_MS });
  }

  async hold(ms: number) {
    for (let left = ms; left > 0; left -= 2 * FRAME_MS) {
      await sleep(2 * FRAME_MS);
      this.frames.push({ rows: this.#look(), ms: 2 * FRAME_MS });
    }
  }

  async type(text: string) {
    for (const piece of text.match(/.{1,2}/g)) {
      this.screen.type(piece);
      await sleep(FRAME_MS);
      this.frames.push({ rows: this.#look(), ms: 70 });
    }
  }

  #look(): Cell[][] {
    const { cols, rows, buffer } = this.screen.terminal;
    const row = (_, y: number) => Array.from({ length: cols }, (_, x) => cellOf(buffer.active.getLine(y).getCell(x)));
    return [...Array.from({ length: rows }, row), ...this.#caption];
  }
}
