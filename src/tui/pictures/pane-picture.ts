// A PNG in a pane, by the best means that the client's terminal has.
import { Emitter, until } from '../../core/events.ts';
import type { Size } from '../../core/machines/machine.ts';
import { IS_CLUSTER, PALETTE_256, WIDTH_SHIFT } from '../../core/terminal/cells.ts';
import type { Writing } from '../../portals/browser/page-api.ts';
import { colorDepthOf } from '../screen/colors.ts';
import type { Graphic } from '../screen/frame.ts';
import type { Surface } from '../screen/surface.ts';
import { widthOf, type Glyph } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawNotice } from '../views/cards/notice.ts';
import { rowsOf } from '../views/cards/picture.ts';
import type { Medium } from './graphics.ts';
import { deletion, MOST_ROWS, placeholderAt, transmission } from './kitty.ts';
import { letter, type Lettering } from './labels.ts';

export interface Image {
  readonly png: Buffer;
  /** Its words, for half blocks. */
  readonly labels?: readonly Writing[];
}

/** Where the picture came to lie. */
export interface Placed {
  /** From a cell of the surface to the picture's pixel that it shows. */
  pointAt(x: number, y: number): { x: number; y: number };
  /** The other way. */
  cellAt(x: number, y: number): { x: number; y: number };
}

interface Plan extends Size {
  readonly medium: Medium;
  /** In the terminal's pixels. */
  readonly width: number;
  readonly height: number;
  readonly isPlain: boolean;
}

interface Prepared extends Plan {
  readonly image: Image;
  readonly graphic: Graphic;
  readonly blocks?: Glyph[][];
  readonly lettering?: Lettering[];
  readonly problem?: string;
}

/** A little narrower than a letter of a page's usual text, so that a line of it fits in the cells that it covers. */
const BLOCK_CELL = { width: 6.5, height: 14 };
const USUAL_CELL = { width: 9, height: 19 };
const SHOWN_WITHIN_MS = 2000;

const sizeOf = ({ png }: Image) => ({ width: png.readUInt32BE(16), height: png.readUInt32BE(20) });
const keyOf = ({ medium, cols, rows, width, height, isPlain }: Plan) =>
  [medium, cols, rows, width, height, isPlain].join();

export class PanePicture {
  #image: Image | undefined;
  #prepared: Prepared | undefined;
  #isPreparing = false;
  readonly #readied = new Emitter();
  readonly #id: number;

  constructor(private readonly view: View) {
    this.#id = view.graphics.newId();
  }

  get medium(): Medium {
    return this.view.graphics.medium(this.view.core.settings.of(this.view.workspace));
  }

  /** The size of picture that fills these cells, with its writing at a good size. */
  room(size: Size): { width: number; height: number } {
    const [{ width, height }, { zoom }] = [this.#most(size), this.#scale()];
    return { width: Math.floor(width / zoom), height: Math.floor(height / zoom) };
  }

  /** Resolves when the terminal has it and could take another. Await that between the frames of a live picture. */
  async show(image: Image): Promise<void> {
    const { graphics, changed } = this.view;
    await graphics.pauseInTyping();
    this.#image = image;
    changed.emit();
    if (await until([this.#readied], () => this.#prepared?.image === image, { timeoutMs: SHOWN_WITHIN_MS }))
      await graphics.caughtUp();
  }

  /**
   * It shrinks to fit and never grows. `down` is as in `Surface.place`. What is drawn afterwards lies over it. Half blocks
   * may be up to `stretch` times too tall, so that each line of words gets a row.
   */
  draw(surface: Surface, { down = 0.5, hasCursor = false, stretch = 1 } = {}): Placed | undefined {
    if (!this.#image || surface.cols === 0 || surface.rows === 0) return undefined;
    const plan = this.#plan(this.#image, surface, stretch);
    const prepared = this.#prepared;
    if (prepared?.image !== this.#image || keyOf(prepared) !== keyOf(plan)) this.#prepare(this.#image, plan);
    if (!prepared || prepared.cols > surface.cols || prepared.rows > surface.rows) return undefined;
    if (prepared.problem) return void drawNotice(surface, this.view.theme, 'The picture is damaged.', prepared.problem);

    const { cols, rows, lettering = [] } = prepared;
    const [left, top] = [(surface.cols - cols) >> 1, Math.floor((surface.rows - rows) * down)];
    const area = surface.part({ x: left, y: top, cols, rows });
    if (prepared.blocks) area.lines(prepared.blocks);
    else if (prepared.medium === 'kitty') {
      const [content, fg] = [(1 << WIDTH_SHIFT) | IS_CLUSTER, PALETTE_256 | this.#id];
      for (let y = 0; y < rows; y++)
        for (let x = 0; x < cols; x++) area.cell(x, y, content, fg, 0, placeholderAt(x, y));
    } else area.fill();
    area.picture(prepared.graphic);
    for (const { label, x, y, glyphs } of lettering) {
      area.write(x, y, glyphs);
      if (hasCursor && label.caret !== undefined) area.cursor(x + widthOf(glyphs.slice(0, label.caret)), y);
    }

    const { cell } = this.#scale();
    const own = sizeOf(prepared.image);
    const [across, along] = [(cell.width * own.width) / prepared.width, (cell.height * own.height) / prepared.height];
    return {
      cellAt: (x, y) => ({ x: left + Math.floor(x / across), y: top + Math.floor(y / along) }),
      pointAt(col, row) {
        const [x, y] = [col - left + 0.5, row - top + 0.5];
        const hit = lettering.find((one) => one.y === row - top && x > one.x && x < one.x + widthOf(one.glyphs));
        if (!hit) return { x: x * across, y: y * along };
        const { label } = hit;
        return { x: label.x + ((x - hit.x) / widthOf(hit.glyphs)) * label.width, y: label.y + label.height / 2 };
      },
    };
  }

  /** `zoom` is 2 on a screen with twice the pixels. */
  #scale() {
    const cell = this.medium === 'blocks' ? BLOCK_CELL : (this.view.graphics.cell ?? USUAL_CELL);
    return { cell, zoom: Math.max(1, Math.round(cell.height / USUAL_CELL.height)) };
  }

  /** In the terminal's pixels. */
  #most({ cols, rows }: Size) {
    const { cell } = this.#scale();
    const [width, height] = [cols * cell.width, Math.min(rows, MOST_ROWS) * cell.height];
    const limit = this.medium === 'sixel' ? this.view.graphics.sixelLimit : { width, height };
    return { width: Math.min(width, limit.width), height: Math.min(height, limit.height) };
  }

  #plan(image: Image, size: Size, stretch: number): Plan {
    const { medium, view } = this;
    const [{ cell, zoom }, own] = [this.#scale(), sizeOf(image)];
    const most = this.#most(size);
    const fit = Math.min(zoom, most.width / own.width, most.height / own.height);
    const tall = medium === 'blocks' ? Math.min(zoom, fit * stretch, most.height / own.height) : fit;
    const whole = (pixels: number) => Math.max(1, Math.floor(pixels + 0.01));
    const [width, height] = [whole(own.width * fit), whole(own.height * tall)];
    const isPlain = colorDepthOf(view.env) === 'none' || view.core.settings.of(view.workspace).ascii;
    const cells = { cols: Math.ceil(width / cell.width), rows: Math.ceil(height / cell.height) };
    return { medium, ...cells, width, height, isPlain };
  }

  #prepare(image: Image, plan: Plan): void {
    if (this.#isPreparing) return;
    this.#isPreparing = true;
    void this.view.attempt(async () => {
      this.#prepared = { ...plan, image, graphic: {}, ...(await this.#convert(image, plan)) };
      this.#isPreparing = false;
      this.#readied.emit();
    });
  }

  async #convert(image: Image, plan: Plan): Promise<Partial<Prepared>> {
    const { converter, wrap } = this.view.graphics;
    const { png, labels = [] } = image;
    const { medium, cols, rows, width, height, isPlain } = plan;
    if (medium === 'kitty') {
      const [load, free] = [transmission(this.#id, png, cols, rows).map(wrap).join(''), wrap(deletion(this.#id))];
      return { graphic: { kitty: { load, free } } };
    }
    const isSixel = medium === 'sixel';
    const wanted = isSixel ? { width, height, erased: [] } : { width: cols, height: rows * 2, erased: labels };
    const outcome = await converter.convert({ png, isSixel, ...wanted });
    if ('problem' in outcome) return outcome;
    if ('sixel' in outcome) return { graphic: outcome };
    const own = sizeOf(image);
    const grid = { cols, rows, cellWidth: own.width / cols, cellHeight: own.height / rows, isPlain };
    return { blocks: rowsOf(outcome.pixels, 0xffffff, isPlain), lettering: letter(labels, outcome.behind, grid) };
  }
}
