import type { Range } from '../../../../core/files/lines.ts';
import type { Pointer } from '../../../input/pointer.ts';
import type { Surface } from '../../../screen/surface.ts';
import { solid } from '../../../screen/theme.ts';
import type { View } from '../../../view.ts';
import { scrollStep, WHEEL_ROWS } from '../../../widgets/pager.ts';
import { copyText, MOST_COPIED } from '../copy.ts';
import type { Searchable } from '../search-prompt.ts';
import type { Document, Row } from './document.ts';
import { findMatch, matchesIn, patternOf } from './find.ts';
import { compareSpots, Layout, type Laid, type Position, type Spot, type Stretch } from './layout.ts';
import { spanning, stretchAt } from './selecting.ts';

const START: Position = { block: 0, row: 0 };
const END: Position = { block: Infinity, row: Infinity };
const isBefore = (a: Position, b: Position) => (a.block - b.block || a.row - b.row) < 0;

const holds = (stretch: Stretch | undefined, spot: Spot) =>
  stretch !== undefined && compareSpots(stretch.from, spot) <= 0 && compareSpots(spot, stretch.to) < 0;

/** Shows a document of any size, with scrolling, search and selection. */
export class Reader implements Searchable {
  /** As of the last drawing. */
  isAtStart = true;
  isAtEnd = true;
  #layout: Layout | undefined;
  #size = { cols: 80, rows: 24 };
  #top = START;
  #drawnTop = START;
  #shown: { block: Laid; row: Row }[] = [];
  #selected: Stretch | undefined;
  #selection: string | undefined;
  #pressed: Stretch | undefined;
  #query = '';
  #match: Stretch | undefined;
  #search: { readonly stop: AbortController; isDone: boolean } | undefined;
  /** Where the view was when the user began to type a search. */
  #origin: Position | undefined;

  /** One that `followsEnd` stays at the end while it is there, and searches from there back. */
  constructor(
    private readonly view: View,
    private readonly followsEnd = false,
  ) {}

  get selection(): string | undefined {
    return this.#selection;
  }

  /** That of the document which is at the top. */
  get place(): number {
    return this.#top.block;
  }

  set place(block: number) {
    this.#top = { block, row: 0 };
  }

  get outcome(): string | undefined {
    return this.#search && !this.#match ? (this.#search.isDone ? 'no match' : 'searching…') : undefined;
  }

  /** For a border: which ways there is more. */
  get more(): string | undefined {
    if (this.#search?.isDone === false) return 'searching…';
    if (this.isAtStart || this.isAtEnd) return this.isAtEnd ? (this.isAtStart ? undefined : '↑ more') : '↓ more';
    const { block, row } = this.#shown.at(-1)!;
    const at = block.start + ((block.end - block.start) * row.start) / (block.text.length || 1);
    return `↑↓ ${Math.floor((100 * at) / this.#layout!.document.size)}%`;
  }

  /** Keeps the place, or goes to the end. A selection stays while its text does. */
  show(document: Document, where: 'here' | 'end' = 'here'): void {
    const layout = (this.#layout = new Layout(document, this.#size.cols, this.view.theme));
    if (where === 'end') this.#top = { block: document.size, row: Infinity };
    if (this.#selection && layout.textOf(this.#selected!, MOST_COPIED) !== this.#selection) this.#unselect();
  }

  /** Stays where it is, even at the end of a text that grows. `lost` places have gone from the text's start. */
  hold(lost = 0): void {
    this.#top = this.#top.block < lost ? START : { ...this.#top, block: this.#top.block - lost };
  }

  reveal(spot: Spot): void {
    const layout = this.#layout;
    if (layout?.document.size && !this.#isInView(spot))
      this.#top = layout.moved(layout.positionOf(spot), -Math.floor(this.#size.rows / 3));
  }

  scroll(key: string): void {
    const rows = scrollStep(key, this.#size.rows) ?? 0;
    if (Number.isFinite(rows)) this.#move(rows);
    else this.#top = rows < 0 ? START : END;
  }

  search(query: string): void {
    this.#top = this.#origin ??= this.#top;
    [this.#query, this.#match] = [query, undefined];
    this.#find(this.followsEnd ? -1 : 1);
  }

  /** Marks the first match at or after a place, for one who has searched more than this document. */
  seek(query: string, place: number): void {
    [this.#query, this.#match] = [query, undefined];
    this.#find(1, { block: place, at: 0 });
  }

  endSearch(isKept: boolean): void {
    if (!isKept) this.search('');
    else if (this.outcome === 'no match') this.view.say('No match.');
    this.#origin = undefined;
  }

  next(step: 1 | -1): void {
    if (this.#query) this.#find(step);
    else this.view.say('There is no search to repeat.');
  }

  /** Drops the selection and the search. Says whether there was either. */
  clear(): boolean {
    const hadAny = Boolean(this.#selection ?? this.#query);
    this.#unselect();
    [this.#query, this.#match] = ['', undefined];
    this.#find(1);
    return hadAny;
  }

  /** `surface` takes the mouse, and the text keeps a column clear of each side of it. */
  draw(surface: Surface): void {
    const { theme } = this.view;
    const page = surface.inset(1);
    this.#size = { cols: page.cols, rows: page.rows };
    let layout = this.#layout;
    if (!layout || layout.document.size === 0 || page.rows === 0) {
      [this.#shown, this.isAtStart, this.isAtEnd] = [[], true, true];
      return;
    }
    const isFollowing = this.followsEnd && this.isAtEnd && this.#top === this.#drawnTop;
    if (layout.cols !== page.cols || layout.theme !== theme) {
      const spot = this.#edgeSpot(layout, 'start');
      layout = this.#layout = new Layout(layout.document, page.cols, theme);
      this.#top = layout.positionOf(spot);
    }
    const last = this.#lastTop(layout);
    const wanted = isFollowing ? last : layout.moved(this.#top, 0);
    this.isAtEnd = !isBefore(wanted, last);
    this.#top = this.#drawnTop = this.isAtEnd ? last : wanted;
    this.isAtStart = !isBefore(START, this.#top);
    this.#shown = layout.rowsFrom(this.#top, page.rows);
    layout.sweep();
    this.#drawRows(page);
    surface.onPointer((pointer) => this.#point(pointer));
  }

  dispose(): void {
    this.#search?.stop.abort();
  }

  #drawRows(page: Surface): void {
    const { theme } = this.view;
    const matches = new Map<Laid, Range[]>();
    this.#shown.forEach(({ block, row }, y) => {
      if (!matches.has(block)) matches.set(block, this.#query ? matchesIn(block.text, patternOf(this.#query)) : []);
      const found = matches.get(block)!.filter(({ start, end }) => end > row.start && start < row.end);
      const { band } = row;
      if (band) page.part({ x: band.x, y, rows: 1 }).fill(band.style);
      let x = 0;
      const cells = row.cells.map((cell) => {
        const style = band && (x += cell.width) > band.x ? { ...band.style, ...cell.style } : cell.style;
        const { at = -1 } = cell;
        const spot = { block: block.start, at };
        if (at >= 0 && holds(this.#selected, spot)) return { ...cell, style: { ...theme.accent, inverse: true } };
        if (!found.some(({ start, end }) => at >= start && at < end)) return band ? { ...cell, style } : cell;
        const isCurrent = holds(this.#match, spot);
        return { ...cell, style: isCurrent ? solid(theme.alert) : { ...style, ...theme.alert, underline: true } };
      });
      page.write(0, y, cells);
    });
  }

  #lastTop(layout: Layout): Position {
    return layout.moved(END, 1 - this.#size.rows);
  }

  #edgeSpot(layout: Layout, edge: 'start' | 'end'): Spot {
    const { block, row } = layout.moved(this.#top, edge === 'start' ? 0 : this.#size.rows - 1);
    return { block, at: layout.block(block).rows[row]![edge] };
  }

  /** Keys may come faster than drawings, so it cannot count on one to have stopped it at the end. */
  #move(rows: number): void {
    const layout = this.#layout;
    if (!layout?.document.size) return;
    const last = this.#lastTop(layout);
    this.#top = layout.moved(isBefore(this.#top, last) ? this.#top : last, rows);
    if (this.followsEnd && rows > 0 && !isBefore(this.#top, last)) this.#top = END;
  }

  #isInView({ block, at }: Spot): boolean {
    const layout = this.#layout!;
    const position = layout.positionOf({ block, at });
    return !isBefore(position, this.#top) && !isBefore(layout.moved(this.#top, this.#size.rows - 1), position);
  }

  #find(step: 1 | -1, start?: Spot): void {
    const [layout, match] = [this.#layout, this.#match];
    this.#search?.stop.abort();
    this.#search = undefined;
    if (!layout?.document.size || !this.#query) return;
    const search = (this.#search = { stop: new AbortController(), isDone: false as boolean });
    const edge = this.#edgeSpot(layout, this.followsEnd && step < 0 ? 'end' : 'start');
    const from = start ?? (match && this.#isInView(match.from) ? match[step > 0 ? 'to' : 'from'] : edge);
    void this.view.attempt(async () => {
      const found = await findMatch(layout, this.#query, from, step, search.stop.signal);
      if (search.stop.signal.aborted) return;
      [search.isDone, this.#match] = [true, found];
      if (!found && !this.#origin && !start) this.view.say('No match.');
      if (found ?? start) this.reveal(found?.from ?? start!);
    });
  }

  #point({ kind, button, x, y, dy, clicks }: Pointer): 'pass' | void {
    if (kind === 'wheel') return this.#move(dy * WHEEL_ROWS);
    if (button !== 'left' || !this.#layout?.document.size) return 'pass';
    if (kind === 'up') return this.#release();
    if (y < 0 || y >= this.#size.rows) this.#move(y < 0 ? y : y - this.#size.rows + 1);
    const rows = this.#layout.rowsFrom(this.#layout.moved(this.#top, 0), Math.max(1, Math.min(y + 1, this.#size.rows)));
    const { block, row } = rows.at(-1)!;
    const here = stretchAt(block, row, y >= rows.length ? Infinity : x - 1, clicks);
    if (kind === 'down') {
      this.#unselect();
      if (row.click && y < rows.length) return row.click();
      this.#pressed = here;
    } else this.hold();
    if (this.#pressed && (kind === 'drag' || clicks > 1)) this.#selected = spanning(this.#pressed, here);
  }

  #release(): void {
    if (!this.#selected) return;
    const text = this.#layout!.textOf(this.#selected, MOST_COPIED);
    if (text !== '') copyText(this.view, text);
    if (text) this.#selection = text;
    else this.#unselect();
  }

  #unselect(): void {
    this.#selected = this.#selection = this.#pressed = undefined;
  }
}
