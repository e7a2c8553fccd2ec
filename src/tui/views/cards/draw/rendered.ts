// A drawing as Excalidraw renders it, for a terminal that shows pictures.
import { messageOf } from '../../../../core/failure.ts';
import type { Board } from '../../../../portals/draw/board.ts';
import {
  boundsOf,
  boxOf,
  grown,
  isLinear,
  outlineOf,
  type Box,
  type Element,
  type Point,
} from '../../../../portals/draw/element.ts';
import { beyond, crosses } from '../../../../portals/draw/geometry/outline.ts';
import { newElement } from '../../../../portals/draw/make.ts';
import { PanePicture } from '../../../pictures/pane-picture.ts';
import type { Surface } from '../../../screen/surface.ts';
import { isLight } from '../../../screen/theme.ts';
import type { View } from '../../../view.ts';
import { sidesWithMore, within, type Projection, type Showing } from './projection.ts';

const MARGIN = 24;
/** Any smaller, and labels could not be read: it scrolls instead. */
const FITTED = { least: 0.55, most: 1.2 };
const ZOOMS = { least: -8, most: 4, factor: 1.4 };
const CHOSEN_COLOR = '#6965db';

function frameAround(element: Element | undefined): Element[] {
  const style = { strokeColor: CHOSEN_COLOR, strokeStyle: 'dashed', roundness: { type: 3 } };
  return element
    ? [newElement({ id: ' chosen', type: 'rectangle', ...grown(boxOf(element), 9), ...style }, 'clean')]
    : [];
}

export class Rendered implements Projection {
  more = '';
  /** It has a picture to show. */
  isReady = false;
  /** Why it has none, as when there is no Chromium. */
  problem: string | undefined;
  readonly picture: PanePicture;
  #zoom = 0;
  #window: Box = { x: -Infinity, y: -Infinity, width: 1, height: 1 };
  #size = { cols: 1, rows: 1 };
  #framed: { board: Board; bounds: Box } | undefined;
  #asked: { board: Board; key: string } | undefined;
  #isRendering = false;

  constructor(private readonly view: View) {
    this.picture = new PanePicture(view);
  }

  draw(surface: Surface, { board, chosen, isMoving }: Showing): void {
    if (!this.#framed || (this.#framed.board !== board && !isMoving))
      this.#framed = { board, bounds: grown(boundsOf(board.live), MARGIN) };
    const [{ bounds }, room, old] = [this.#framed, this.picture.room(surface), this.#window];
    const fitted = Math.max(
      FITTED.least,
      Math.min(FITTED.most, room.width / bounds.width, room.height / bounds.height),
    );
    const scale = fitted * ZOOMS.factor ** this.#zoom;
    const [width, height] = [room.width / scale, room.height / scale];
    const [right, bottom] = [bounds.x + bounds.width, bounds.y + bounds.height];
    const x = within(old.x + (old.width - width) / 2, width, bounds.x, right);
    const y = within(old.y + (old.height - height) / 2, height, bounds.y, bottom);
    [this.#window, this.#size] = [
      { x, y, width, height },
      { cols: surface.cols, rows: surface.rows },
    ];
    this.more = sidesWithMore(
      x > bounds.x + MARGIN,
      y > bounds.y + MARGIN,
      y + height < bottom - MARGIN,
      x + width < right - MARGIN,
    );

    const isDark = !isLight((this.view.theme.selected.bg ?? 0xffffff) & 0xffffff);
    const key = [[x, y, width, height].map(Math.round), scale, chosen, isDark].join();
    if (
      !this.#isRendering &&
      room.width > 0 &&
      room.height > 0 &&
      (this.#asked?.board !== board || this.#asked.key !== key)
    ) {
      this.#asked = { board, key };
      void this.#render(board, chosen, { window: this.#window, scale, isDark });
    }
    this.picture.draw(surface);
  }

  pointAt(x: number, y: number): Point {
    const [window, { cols, rows }] = [this.#window, this.#size];
    return [window.x + (x / cols) * window.width, window.y + (y / rows) * window.height];
  }

  cellOf([x, y]: Point): Point {
    const [window, { cols, rows }] = [this.#window, this.#size];
    return [((x - window.x) / window.width) * cols, ((y - window.y) / window.height) * rows];
  }

  /** Of all that touches the cell, the smallest. */
  idAt(col: number, row: number): string | undefined {
    const [[x, y], [right, bottom], board] = [
      this.pointAt(col, row),
      this.pointAt(col + 1, row + 1),
      this.#asked?.board,
    ];
    const [cell, middle] = [{ x, y, width: right - x, height: bottom - y }, this.pointAt(col + 0.5, row + 0.5)];
    const isHit = (one: Element) =>
      isLinear(one)
        ? outlineOf(one).some((point, at, path) => at > 0 && crosses(path[at - 1]!, point, cell))
        : beyond(one, middle) <= cell.width / 2;
    const areaOf = (one: Element) => (isLinear(one) ? 100 ** 2 : one.width * one.height);
    const [hit] = (board?.live ?? []).filter(isHit).sort((a, b) => areaOf(a) - areaOf(b));
    return hit && board!.find(hit.id).id;
  }

  pan(cols: number, rows: number): void {
    const [x, y] = this.pointAt(cols, rows);
    this.#window = { ...this.#window, x, y };
  }

  zoom(step: number): void {
    this.#zoom = step === 0 ? 0 : Math.max(ZOOMS.least, Math.min(ZOOMS.most, this.#zoom + step));
  }

  async #render(
    board: Board,
    chosen: string | undefined,
    wanted: { window: Box; scale: number; isDark: boolean },
  ): Promise<void> {
    this.#isRendering = true;
    try {
      const renderer = await this.view.services.drawings.renderer();
      const elements = [...board.live, ...frameAround(board.get(chosen))];
      const { data } = await renderer.png({ ...board.rest, elements }, wanted);
      this.isReady = true;
      await this.picture.show({ png: data });
    } catch (error) {
      this.problem = messageOf(error);
      this.view.say(`The drawing is shown as text. ${this.problem}`, 'warning');
    }
    this.#isRendering = false;
    this.view.changed.emit();
  }
}
