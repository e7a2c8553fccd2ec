// The cells of a part of a drawing. Lines that meet are joined, and each cell knows whose it is.
import type { Rect } from '../../../../core/canvas/tabs.ts';
import { lineOf, type Stroke } from '../../../map/lines.ts';
import type { Style } from '../../../screen/style.ts';
import type { Glyph } from '../../../screen/text.ts';

export interface Pen {
  readonly id: string;
  readonly style: Style;
  readonly stroke: Stroke;
  /** Its corners are not round. */
  readonly isSharp?: boolean;
}

const SHARP: Readonly<Record<string, string>> = { '╭': '┌', '╮': '┐', '╰': '└', '╯': '┘' };
const BRAILLE = 0x2800;
/** The bit of each dot of a braille cell, by row and column. */
const DOTS = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];
/** The second cell of a wide character. */
const TAIL: Glyph = { text: '', width: 0 };

export class Sheet {
  /** By cell: the arms of its line, and whether lines must keep out. */
  readonly arms: Uint8Array;
  readonly isSolid: Uint8Array;
  readonly #pens: (Pen | undefined)[];
  readonly #glyphs = new Map<number, Glyph>();

  constructor(readonly area: Rect) {
    this.arms = new Uint8Array(area.cols * area.rows);
    this.isSolid = new Uint8Array(area.cols * area.rows);
    this.#pens = new Array<Pen | undefined>(area.cols * area.rows);
  }

  /** -1 outside it. */
  indexOf(x: number, y: number): number {
    const [col, row] = [x - this.area.x, y - this.area.y];
    return col < 0 || row < 0 || col >= this.area.cols || row >= this.area.rows ? -1 : row * this.area.cols + col;
  }

  penAt(x: number, y: number): Pen | undefined {
    return this.#pens[this.indexOf(x, y)];
  }

  /** Visits those of a rectangle's cells that are on the sheet. */
  each({ x, y, cols, rows }: Rect, visit: (x: number, y: number, index: number) => void): void {
    const { area } = this;
    for (let row = Math.max(y, area.y); row < Math.min(y + rows, area.y + area.rows); row++)
      for (let col = Math.max(x, area.x); col < Math.min(x + cols, area.x + area.cols); col++)
        visit(col, row, this.indexOf(col, row));
  }

  /** Blanks it, and keeps lines out of it. */
  claim(rect: Rect, pen: Pen): void {
    this.each(rect, (_, __, at) => {
      [this.arms[at], this.isSolid[at], this.#pens[at]] = [0, 1, pen];
      this.#glyphs.delete(at);
    });
  }

  /** A cell that has a line already stays that line's. */
  line(x: number, y: number, arms: number, pen: Pen): void {
    const at = this.indexOf(x, y);
    if (at < 0) return;
    if (!this.arms[at] && !this.isSolid[at]) this.#pens[at] = pen;
    this.arms[at]! |= arms;
  }

  write(x: number, y: number, glyphs: readonly Glyph[], pen: Pen): void {
    for (const glyph of glyphs) {
      const cells = glyph.width === 2 ? [glyph, TAIL] : [glyph];
      for (const cell of cells) {
        const at = this.indexOf(x++, y);
        if (at < 0) continue;
        this.#glyphs.set(at, cell);
        [this.isSolid[at], this.#pens[at]] = [1, pen];
      }
    }
  }

  mark(x: number, y: number, text: string, pen: Pen): void {
    this.write(x, y, [{ text, width: 1 }], pen);
  }

  /** One of the eight dots of a cell, at a place that is given in fractions of cells. */
  dot(x: number, y: number, pen: Pen): void {
    const at = this.indexOf(Math.floor(x), Math.floor(y));
    if (at < 0 || this.isSolid[at] || this.arms[at]) return;
    const bit = DOTS[Math.floor((y - Math.floor(y)) * 4) * 2 + Math.floor((x - Math.floor(x)) * 2)]!;
    this.#glyphs.set(at, {
      text: String.fromCharCode((this.#glyphs.get(at)?.text.charCodeAt(0) ?? BRAILLE) | bit),
      width: 1,
    });
    this.#pens[at] = pen;
  }

  /** What is in a window on it. The chosen element is heavy, and in `style`. */
  rows(window: Rect, chosen: { id: string | undefined; style: Style }): Glyph[][] {
    return Array.from({ length: window.rows }, (_, row) => {
      const glyphs: Glyph[] = [];
      for (let col = 0; col < window.cols;) {
        const at = this.indexOf(window.x + col, window.y + row);
        const [pen, glyph] = [this.#pens[at], this.#glyphs.get(at)];
        const isChosen = pen !== undefined && pen.id === chosen.id;
        const style = isChosen ? chosen.style : (glyph?.style ?? pen?.style);
        const line = glyph || !pen ? ' ' : lineOf(this.arms[at]!, isChosen ? 'heavy' : pen.stroke);
        const isWhole = glyph && glyph !== TAIL && col + glyph.width <= window.cols;
        glyphs.push(isWhole ? { ...glyph, style } : { text: (pen?.isSharp && SHARP[line]) || line, width: 1, style });
        col += glyphs.at(-1)!.width;
      }
      return glyphs;
    });
  }
}
