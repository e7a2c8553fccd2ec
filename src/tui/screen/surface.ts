import type { Rect } from '../../core/canvas/tabs.ts';
import { IS_CLUSTER, WIDTH_SHIFT } from '../../core/terminal/cells.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import type { PointerHandler } from '../input/pointer.ts';
import type { Frame, Graphic, TerminalRegion } from './frame.ts';
import { TAIL } from './grid.ts';
import { backgroundWord, foregroundWord, type Style } from './style.ts';
import { span, truncate, widthOf, type Click, type Text } from './text.ts';

export interface Box {
  readonly style?: Style;
  /** On the top border: at its left, and at its right if there is room. */
  readonly title?: Text;
  readonly aside?: Text;
  /** The same, on the bottom border. */
  readonly footer?: Text;
  readonly footerAside?: Text;
}

const BAR_CURSOR = 5;
/** An aside is left out before a title is cut to less than this. */
const SHORTEST_TITLE = 12;

function intersection(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const cols = Math.max(0, Math.min(a.x + a.cols, b.x + b.cols) - x);
  return { x, y, cols, rows: Math.max(0, Math.min(a.y + a.rows, b.y + b.rows) - y) };
}

/** A rectangle of a frame to draw on, with its own origin. Nothing drawn on it can land outside it. */
export class Surface {
  readonly cols: number;
  readonly rows: number;

  private constructor(
    private readonly frame: Frame,
    private readonly area: Rect,
    private readonly clip: Rect,
    private readonly style: Style,
    /** Presses a key for the user, where a click may stand for one. */
    readonly press?: (key: string) => void,
  ) {
    this.cols = area.cols;
    this.rows = area.rows;
  }

  static of(frame: Frame): Surface {
    const whole = { x: 0, y: 0, cols: frame.grid.cols, rows: frame.grid.rows };
    return new Surface(frame, whole, whole, {});
  }

  /** What is left out of the rectangle runs to this one's edges. */
  part({ x = 0, y = 0, cols = this.cols - x, rows = this.rows - y }: Partial<Rect>): Surface {
    const area = { x: this.area.x + x, y: this.area.y + y, cols: Math.max(0, cols), rows: Math.max(0, rows) };
    return new Surface(this.frame, area, intersection(this.clip, area), this.style, this.press);
  }

  pressingBy(press: (key: string) => void): Surface {
    return new Surface(this.frame, this.area, this.clip, this.style, press);
  }

  row(y: number): Surface {
    return this.part({ y, rows: 1 });
  }

  inset(x: number, y = 0): Surface {
    return this.part({ x, y, cols: this.cols - 2 * x, rows: this.rows - 2 * y });
  }

  /** A part of at most this size. `across` and `down` run from 0 (left, top) to 1 (right, bottom). */
  place(wantedCols: number, wantedRows: number, across = 0.5, down = 0.5): Surface {
    const [cols, rows] = [Math.min(wantedCols, this.cols), Math.min(wantedRows, this.rows)];
    const [x, y] = [Math.floor((this.cols - cols) * across), Math.floor((this.rows - rows) * down)];
    return this.part({ x, y, cols, rows });
  }

  /** Blanks it, and gives a surface on which that style lies under everything written. */
  fill(style: Style = {}): Surface {
    const filled = new Surface(this.frame, this.area, this.clip, { ...this.style, ...style }, this.press);
    this.frame.blank(this.clip, foregroundWord(filled.style), backgroundWord(filled.style));
    return filled;
  }

  /** Puts all that is drawn here so far in one style, terminals included. */
  veil(style: Style): void {
    this.frame.veil(this.clip, foregroundWord(style), backgroundWord(style));
  }

  /** One line, cut with an ellipsis at the right edge. Gives the column after it. */
  write(x: number, y: number, text: Text): number {
    let [style, fg, bg]: [Style | undefined | null, number, number] = [null, 0, 0];
    const runs: { x: number; cols: number; click: Click }[] = [];
    for (const glyph of truncate(text, this.cols - x)) {
      const run = runs.at(-1);
      if (run && run.click === glyph.click && run.x + run.cols === x) run.cols += glyph.width;
      else if (glyph.click) runs.push({ x, cols: glyph.width, click: glyph.click });
      if (glyph.style !== style) {
        const merged = { ...this.style, ...(style = glyph.style) };
        [fg, bg] = [foregroundWord(merged), backgroundWord(merged)];
      }
      if (this.#holds(x, y) && this.#holds(x + glyph.width - 1, y)) {
        const [col, row] = [this.area.x + x, this.area.y + y];
        const code = glyph.isSpinner ? 0x2800 : glyph.text.codePointAt(0)!;
        const isCluster = glyph.text.length > (code > 0xffff ? 2 : 1);
        this.frame.put(col, row, (glyph.width << WIDTH_SHIFT) | (isCluster ? IS_CLUSTER : code), fg, bg, glyph.text);
        if (glyph.width === 2) this.frame.put(col + 1, row, TAIL, fg, bg);
        if (glyph.isSpinner) this.frame.add({ kind: 'spinner', x: col, y: row, cols: 1, rows: 1 });
      }
      x += glyph.width;
    }
    for (const { click, ...run } of runs) this.part({ ...run, y, rows: 1 }).onClick(click);
    return x;
  }

  lines(lines: readonly Text[]): void {
    lines.slice(0, this.rows).forEach((line, y) => this.write(0, y, line));
  }

  centre(y: number, text: Text): void {
    this.write(Math.max(0, Math.floor((this.cols - widthOf(text)) / 2)), y, text);
  }

  /** One text at each end of a row. The left one is cut to make room, but not to nothing. */
  spread(y: number, left: Text, right: Text): void {
    const rightCols = widthOf(right);
    const room = this.cols - rightCols - 1;
    const hasRight = rightCols > 0 && room >= Math.min(widthOf(left), SHORTEST_TITLE);
    this.part({ cols: hasRight ? room : this.cols }).write(0, y, left);
    if (hasRight) this.write(room + 1, y, right);
  }

  /** Draws a border and gives the inside, which it leaves as it is. */
  box({ style, title, aside, footer, footerAside }: Box): Surface {
    const rule = '─'.repeat(Math.max(0, this.cols - 2));
    const side = span('│', style);
    for (let y = 1; y < this.rows - 1; y++) for (const x of [0, this.cols - 1]) this.write(x, y, side);
    this.write(0, this.rows - 1, span(`╰${rule}╯`, style));
    this.write(0, 0, span(`╭${rule}╮`, style));
    this.inset(2).spread(this.rows - 1, footer, footerAside);
    this.inset(2).spread(0, title, aside);
    return this.inset(1, 1);
  }

  /** Shows a terminal here, and goes on showing it as it changes. */
  terminal(terminal: Terminal, { hasCursor }: { hasCursor: boolean }): void {
    if (this.clip.cols === 0 || this.clip.rows === 0) return;
    const region: TerminalRegion = { kind: 'terminal', terminal, ...this.clip };
    this.frame.add(region);
    if (hasCursor) this.frame.cursorSource = region;
  }

  /** The cells that are here now are a picture's. */
  picture(graphic: Graphic): void {
    this.frame.add({ kind: 'picture', graphic, ...this.clip });
  }

  /** Takes the mouse here, ahead of all that listened before it. */
  onPointer(handle: PointerHandler): void {
    this.frame.targets.push({ origin: this.area, clip: this.clip, handle });
  }

  /** The second half of a double click does nothing, since something else may have come to lie here by then. */
  onClick(click: Click, button: 'left' | 'right' = 'left'): void {
    this.onPointer((pointer) => {
      if (pointer.kind !== 'down' || pointer.button !== button) return 'pass';
      if (pointer.clicks > 1) return undefined;
      return typeof click === 'string' ? this.press?.(click) : void click();
    });
  }

  /** Down and right are positive. */
  onWheel(turn: (step: number) => void): void {
    this.onPointer(({ kind, dx, dy }) => (kind === 'wheel' ? void turn(dx + dy) : 'pass'));
  }

  /** One cell, as cells.ts lays it out. */
  cell(x: number, y: number, content: number, fg: number, bg: number, cluster?: string): void {
    if (this.#holds(x, y)) this.frame.put(this.area.x + x, this.area.y + y, content, fg, bg, cluster);
  }

  cursor(x: number, y: number, shape = BAR_CURSOR): void {
    if (this.#holds(x, y)) this.frame.cursorSource = { x: this.area.x + x, y: this.area.y + y, shape };
  }

  #holds(x: number, y: number): boolean {
    const { area, clip } = this;
    const [col, row] = [area.x + x - clip.x, area.y + y - clip.y];
    return col >= 0 && col < clip.cols && row >= 0 && row < clip.rows;
  }
}
