import { textBetween } from '../../core/terminal/reflow.ts';
import { lastOf, wordAt, type Jump, type Way } from './motions.ts';
import { literal } from './pattern.ts';
import { Search } from './search.ts';
import type { Selection, Shape } from './selection.ts';
import type { Steps } from './slices.ts';
import { compare, type Spot, type Transcript } from './transcript.ts';
import type { Row, Viewport } from './viewport.ts';

/** The cursor, selection and search of copy mode, and the rules that tie them together. It knows no keys. */
export class Reader {
  selection: Selection | undefined;
  search: Search | undefined;
  searchWay: Way = -1;
  lastJump: Jump | undefined;
  mark: Spot | undefined;
  /** The column that moves up and down try to keep. */
  #goalX: number | undefined;

  constructor(
    readonly viewport: Viewport,
    readonly isVi: boolean,
    /** Holds the last search, which outlives copy mode. */
    readonly memory: { search?: string },
  ) {}

  get text(): Transcript {
    return this.viewport.transcript;
  }

  get cursor(): Spot {
    return this.viewport.cursor;
  }

  /** The match that begins at the cursor, as a selection. */
  get match(): Selection | undefined {
    const { line, col } = this.cursor;
    const span = this.search?.spansIn(line).find(([from]) => from === col);
    return span && { anchor: { line, col: span[1] }, shape: 'characters', isInclusive: false };
  }

  /** Nowhere is no move. */
  goTo(spot: Spot | undefined): void {
    if (!spot) return;
    this.#goalX = undefined;
    this.viewport.cursor = this.#onText(spot);
    this.viewport.reveal();
  }

  goToRow(row: Row): void {
    const { viewport } = this;
    this.#goalX ??= viewport.xOf(this.cursor);
    viewport.cursor = this.#onText(viewport.spotIn(row, this.#goalX));
    viewport.reveal();
  }

  /** What is far away lands in the middle, with text on both sides of it. */
  leapTo(spot: Spot): void {
    const { viewport } = this;
    this.#goalX = undefined;
    viewport.cursor = spot;
    if (viewport.yOf(spot) < 0) viewport.align(viewport.size.rows >> 1);
  }

  /** The cursor keeps its row on the screen, until the view can go no further. */
  page(rows: number): void {
    const target = this.viewport.rowFrom(this.cursor, rows);
    this.viewport.scroll(rows);
    this.goToRow(target);
  }

  /** The cursor stays with its text, until that leaves the view. */
  scroll(rows: number): void {
    const { viewport } = this;
    viewport.scroll(rows);
    if (viewport.yOf(this.cursor) >= 0) return;
    this.goToRow(compare(this.cursor, viewport.top) < 0 ? viewport.top : viewport.shown.at(-1)!);
  }

  /** Starts a selection here. */
  select(shape: Shape): void {
    this.selection = { anchor: this.cursor, shape, isInclusive: this.isVi };
  }

  /** Starts a selection, or changes its shape; `otherwise` is for one that has this shape already. */
  toggle(shape: Shape, otherwise?: Shape): void {
    const { selection } = this;
    const wanted = selection?.shape === shape ? otherwise : shape;
    if (selection) this.selection = wanted && { ...selection, shape: wanted };
    else this.select(shape);
  }

  swapEnds(): void {
    const { selection, cursor } = this;
    if (!selection) return;
    this.selection = { ...selection, anchor: cursor };
    this.leapTo(selection.anchor);
  }

  /** `way` is 1 to search as before, and -1 for the opposite. */
  *findNext(way: Way, from = this.cursor): Steps {
    const found = this.search && (yield* this.search.find(from, way === this.searchWay ? 1 : -1));
    if (found) this.leapTo(found);
  }

  /** The same, with the last search if there is none now. */
  findAgain(way: Way): Steps {
    if (this.memory.search) this.search ??= new Search(this.text, this.memory.search);
    return this.findNext(way);
  }

  /** Searches for the word under the cursor. */
  *findWord(way: Way): Steps {
    const { line } = this.cursor;
    const word = wordAt(this.text, this.cursor);
    if (!word) return;
    this.memory.search = literal(textBetween(this.text.line(line), ...word));
    this.search = new Search(this.text, this.memory.search);
    this.searchWay = way;
    yield* this.findNext(1, { line, col: word[0] });
  }

  /** Only a rectangle's corner may lie where there is no text. */
  #onText(spot: Spot): Spot {
    if (this.selection?.shape === 'rectangle' && spot.col < Infinity) return spot;
    const line = this.text.line(spot.line);
    const last = Math.max(this.isVi ? lastOf(line) : line.length, line.seams.at(-1)!);
    return { line: spot.line, col: Math.min(spot.col, last) };
  }
}
