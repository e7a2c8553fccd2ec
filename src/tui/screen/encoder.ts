import * as cells from '../../core/terminal/cells.ts';
import type { Hyperlink } from '../../core/terminal/links.ts';
import { asciiCell } from './ascii.ts';
import { colorParameters, underlineColorParameters, type ColorDepth } from './colors.ts';
import { SHOWS_ON_BLANK } from './grid.ts';

const { COLOR, HAS_EXTRA } = cells;
// prettier-ignore
const FOREGROUND_FLAGS = [
  [cells.BOLD, 1], [cells.UNDERLINE, 4], [cells.BLINK, 5], [cells.INVERSE, 7], [cells.INVISIBLE, 8], [cells.STRIKETHROUGH, 9],
] as const;
// prettier-ignore
const BACKGROUND_FLAGS = [[cells.DIM, 2], [cells.ITALIC, 3], [cells.OVERLINE, 53]] as const;

const UNKNOWN = -1;
const counted = (count: number, final: string) => (count === 1 ? `\x1b[${final}` : `\x1b[${count}${final}`);

/** Writes escape sequences, and remembers the terminal's cursor and pen so as to leave out the needless ones. */
export class Encoder {
  x = UNKNOWN;
  y = UNKNOWN;
  isAscii = false;
  #out = '';
  #fg = 0;
  #bg = 0;
  #link: Hyperlink | undefined;
  #underline: cells.Extra | undefined;

  constructor(private readonly depth: ColorDepth) {}

  /** It leaves no link open, for whatever is written next. */
  take(): string {
    if (this.#link) this.setPen(0, 0);
    const out = this.#out;
    this.#out = '';
    return out;
  }

  clearScreen(): void {
    this.#out += '\x1b[m\x1b[r\x1b[2J';
    this.#fg = this.#bg = 0;
    this.#underline = undefined;
    this.x = this.y = UNKNOWN;
  }

  moveTo(x: number, y: number): void {
    if (y !== this.y) this.#out += `\x1b[${y + 1};${x + 1}H`;
    else if (x === this.x) return;
    else this.#out += this.x !== UNKNOWN && x > this.x ? counted(x - this.x, 'C') : counted(x + 1, 'G');
    this.x = x;
    this.y = y;
  }

  /** The next move will be to an absolute column. */
  forgetColumn(): void {
    this.x = UNKNOWN;
  }

  get pen(): readonly [fg: number, bg: number] {
    return [this.#fg, this.#bg];
  }

  hasPen(fg: number, bg: number, isBlank: boolean): boolean {
    if ((bg | this.#bg) & HAS_EXTRA) return false;
    if (fg === this.#fg && bg === this.#bg) return true;
    return isBlank && fg === 0 && (this.#fg & SHOWS_ON_BLANK) === 0 && bg === (this.#bg & (COLOR | cells.OVERLINE));
  }

  setPen(fg: number, bg: number, extra?: cells.Extra): void {
    const parameters: (string | number)[] = [];
    const isPlain = fg === 0 && bg === 0;
    if (isPlain ? this.#fg || this.#bg : ((this.#fg & ~fg) | (this.#bg & ~bg)) & ~COLOR) {
      parameters.push(isPlain ? '' : 0);
      this.#fg = this.#bg = 0;
      this.#underline = undefined;
    }
    for (const [flag, code] of FOREGROUND_FLAGS) if (fg & ~this.#fg & flag) parameters.push(code);
    for (const [flag, code] of BACKGROUND_FLAGS) if (bg & ~this.#bg & flag) parameters.push(code);
    if (this.depth !== 'none') {
      if ((fg ^ this.#fg) & COLOR) parameters.push(colorParameters(fg, 30, this.depth));
      if ((bg ^ this.#bg) & COLOR) parameters.push(colorParameters(bg, 40, this.depth));
    }
    if (parameters.length > 0) this.#out += `\x1b[${parameters.join(';')}m`;
    if (extra ?? this.#link) this.#setExtra(extra);
    this.#fg = fg;
    this.#bg = bg;
  }

  print(text: string, width: number): void {
    this.#out += this.isAscii ? asciiCell(text, width) : text;
    this.x += width;
  }

  /** Leaves the cursor where it is. */
  erase(count: number): void {
    this.#out += counted(count, 'X');
  }

  /** By deleting or inserting lines in a region, which every terminal can do. */
  scroll(top: number, end: number, lines: number): void {
    this.setPen(0, 0);
    this.#out += `\x1b[${top + 1};${end}r\x1b[${top + 1}H${counted(Math.abs(lines), lines > 0 ? 'M' : 'L')}\x1b[r`;
    this.x = this.y = UNKNOWN;
  }

  #setExtra(extra: cells.Extra | undefined): void {
    const link = extra?.link;
    if (link !== this.#link) this.#out += `\x1b]8;${link?.url ? `id=${link.id};${link.url}` : ';'}\x1b\\`;
    this.#link = link;
    // Terminals with fewer colours tend to misread these, and are left with the plain underline.
    if (!extra || this.depth !== 'true') return;
    const { underlineStyle = 0, underlineColor = 0 } = this.#underline ?? {};
    if (extra.underlineStyle !== underlineStyle) this.#out += `\x1b[4:${extra.underlineStyle || 1}m`;
    if (extra.underlineColor !== underlineColor) this.#out += `\x1b[${underlineColorParameters(extra.underlineColor)}m`;
    this.#underline = extra;
  }
}
