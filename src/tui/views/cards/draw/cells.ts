// A drawing in text cells, which any terminal can show and anyone can read.
import type { Rect } from '../../../../core/canvas/tabs.ts';
import type { Size } from '../../../../core/machines/machine.ts';
import type { Board } from '../../../../portals/draw/board.ts';
import type { Point } from '../../../../portals/draw/element.ts';
import type { Surface } from '../../../screen/surface.ts';
import type { Glyph } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import type { View } from '../../../view.ts';
import { axesFor, DETAILS, figuresOf, NATURAL, type Axes, type Detail } from './figures.ts';
import { paint, type Painting } from './paint.ts';
import { sidesWithMore, within, type Projection, type Showing } from './projection.ts';

/** Arrows and their labels may go round the outside. */
const MARGIN = { cols: 3, rows: 1 };
/** So much is painted on each side of what is in view, and no more: a drawing may be vast. */
const AHEAD = { cols: 150, rows: 80 };
const ZOOMS = { least: -2, most: 4, factor: 1.4 };
/** Trying each detail in turn takes too long for more, which would not fit anyway. */
const MOST_FITTED = 150;

const holds = (outer: Rect, inner: Rect) =>
  inner.x >= outer.x &&
  inner.y >= outer.y &&
  inner.x + inner.cols <= outer.x + outer.cols &&
  inner.y + inner.rows <= outer.y + outer.rows;

function layoutFor(board: Board, { cols, rows }: Size, zoom: number): { axes: Axes; detail: Detail } {
  const room = [cols - 2 * MARGIN.cols, rows - 2 * MARGIN.rows] as const;
  const tried = (detail: Detail) => ({ detail, axes: axesFor(figuresOf(board, detail), detail) });
  const fits = ({ axes }: { axes: Axes }, direction: 0 | 1) => axes[direction].length <= room[direction];
  const bordered = DETAILS.filter(({ isFlat }) => !isFlat);
  const details =
    zoom < 0
      ? [DETAILS[bordered.length - 1 - zoom]!]
      : zoom > 0 || board.things.length > MOST_FITTED
        ? [DETAILS[0]]
        : bordered;
  const options = details.map(tried);
  // Scrolling down is less of a chore than scrolling sideways.
  const layout =
    options.find((one) => fits(one, 0) && fits(one, 1)) ??
    options.find((one) => fits(one, 0)) ??
    options[Math.min(1, options.length - 1)]!;
  layout.axes.forEach((axis, direction) => {
    axis.fit(room[direction]!);
    const least = (direction === 0 ? NATURAL.x : NATURAL.y) / 2;
    if (zoom > 0) axis.setScale(Math.max(axis.scale, least) * ZOOMS.factor ** zoom);
  });
  return layout;
}

export class Cells implements Projection {
  more = '';
  #zoom = 0;
  #window: Rect = { x: -MARGIN.cols, y: -MARGIN.rows, cols: 0, rows: 0 };
  #layout: { board: Board; key: string; axes: Axes; detail: Detail } | undefined;
  #painted: (Painting & { board: Board; axes: Axes; theme: Theme }) | undefined;
  #shown: { painting: Painting; key: string; rows: Glyph[][] } | undefined;
  /** After a zoom, this is to be in the middle again. */
  #middle: Point | undefined;

  constructor(private readonly view: Pick<View, 'theme'>) {}

  draw(surface: Surface, { board, chosen, isMoving }: Showing): void {
    const [{ cols, rows }, { theme }] = [surface, this.view];
    const key = [cols, rows, this.#zoom].join();
    if (this.#layout?.key !== key || (this.#layout.board !== board && !isMoving))
      this.#layout = { board, key, ...layoutFor(board, surface, this.#zoom) };
    const { axes, detail } = this.#layout;
    const [across, down] = [axes[0].length, axes[1].length];
    if (this.#middle) {
      const [x, y] = this.cellOf(this.#middle);
      this.pan(x - cols / 2, y - rows / 2);
      this.#middle = undefined;
    }
    const x = Math.floor(within(this.#window.x, cols, -MARGIN.cols, across + MARGIN.cols));
    const y = Math.floor(within(this.#window.y, rows, -MARGIN.rows, down + MARGIN.rows));
    const window = (this.#window = { x, y, cols, rows });
    this.more = sidesWithMore(x > 0, y > 0, y + rows < down, x + cols < across);

    let painted = this.#painted;
    if (
      painted?.board !== board ||
      painted.axes !== axes ||
      painted.theme !== theme ||
      !holds(painted.sheet.area, window)
    ) {
      const left = Math.max(x - AHEAD.cols, Math.min(x, -MARGIN.cols));
      const top = Math.max(y - AHEAD.rows, Math.min(y, -MARGIN.rows));
      const right = Math.min(x + cols + AHEAD.cols, Math.max(x + cols, across + MARGIN.cols));
      const bottom = Math.min(y + rows + AHEAD.rows, Math.max(y + rows, down + MARGIN.rows));
      const area = { x: left, y: top, cols: right - left, rows: bottom - top };
      painted = this.#painted = { board, axes, theme, ...paint(figuresOf(board, detail), axes, detail, area, theme) };
    }
    const view = [x, y, key, chosen].join();
    if (this.#shown?.painting !== painted || this.#shown.key !== view)
      this.#shown = {
        painting: painted,
        key: view,
        rows: painted.sheet.rows(window, { id: chosen, style: theme.key }),
      };
    surface.lines(this.#shown.rows);
  }

  pointAt(x: number, y: number): Point {
    const axes = this.#layout?.axes;
    return axes ? [axes[0].toPixel(this.#window.x + x), axes[1].toPixel(this.#window.y + y)] : [0, 0];
  }

  cellOf([x, y]: Point): Point {
    const axes = this.#layout?.axes;
    return axes ? [axes[0].toCell(x) - this.#window.x, axes[1].toCell(y) - this.#window.y] : [0, 0];
  }

  idAt(x: number, y: number): string | undefined {
    return this.#painted?.sheet.penAt(this.#window.x + x, this.#window.y + y)?.id;
  }

  pan(cols: number, rows: number): void {
    this.#window = { ...this.#window, x: this.#window.x + Math.round(cols), y: this.#window.y + Math.round(rows) };
  }

  zoom(step: number): void {
    this.#middle = this.pointAt(this.#window.cols / 2, this.#window.rows / 2);
    this.#zoom = step === 0 ? 0 : Math.max(ZOOMS.least, Math.min(ZOOMS.most, this.#zoom + step));
  }
}
