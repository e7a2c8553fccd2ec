import { wordAround } from './motions.ts';
import type { Reader } from './reader.ts';
import { compare, type Spot } from './transcript.ts';

/** Past the edge it scrolls this often, by a row for each row that the pointer is outside. */
const AUTOSCROLL_MS = 40;

/** A selection that the mouse is making: by characters, by words after a double click, by lines after a triple. */
export class Drag {
  hasSelected = false;
  readonly #pressed: readonly [first: Spot, last: Spot];
  #pointer: { x: number; y: number };
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly reader: Reader,
    private readonly press: { readonly x: number; readonly y: number; readonly clicks: number },
    private readonly scrolled: () => void,
  ) {
    this.#pointer = press;
    this.#pressed = this.#unitUnderPointer();
  }

  moveTo(pointer: { x: number; y: number }): void {
    const { x, y, clicks } = this.press;
    if (!this.hasSelected && clicks === 1 && pointer.x === x && pointer.y === y) return;
    this.#pointer = pointer;
    this.follow();
    this.#timer ??= setTimeout(() => this.#autoscroll(), AUTOSCROLL_MS);
  }

  /** Takes the selection to the text that is under the pointer now. */
  follow(): void {
    const { reader } = this;
    const [first, last] = this.#unitUnderPointer();
    const isBack = compare(first, this.#pressed[0]) < 0;
    const shape = this.press.clicks === 3 ? 'lines' : 'characters';
    this.hasSelected = true;
    reader.selection = { anchor: this.#pressed[isBack ? 1 : 0], shape, isInclusive: true };
    reader.viewport.cursor = isBack ? first : last;
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  #unitUnderPointer(): [Spot, Spot] {
    const { viewport, text } = this.reader;
    const spot = viewport.spotAt(this.#pointer.x, this.#pointer.y);
    return this.press.clicks === 2 && spot.col < text.line(spot.line).length ? wordAround(text, spot) : [spot, spot];
  }

  #autoscroll(): void {
    const { viewport } = this.reader;
    const { y } = this.#pointer;
    const { top } = viewport;
    this.#timer = undefined;
    viewport.scroll(y < 0 ? y : Math.max(0, y + 1 - viewport.size.rows));
    if (compare(top, viewport.top) === 0) return;
    this.moveTo(this.#pointer);
    this.scrolled();
  }
}
