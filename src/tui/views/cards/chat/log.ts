import type { Entry } from '../../../../core/agents/conversation.ts';
import type { Surface } from '../../../screen/surface.ts';
import type { View } from '../../../view.ts';
import { Reader } from '../reader/reader.ts';
import type { MarkdownPiece } from './markdown-sheet.ts';
import { documentOf, SHEET_PLACES, type Sheet } from './sheet.ts';

/** Loaded with the first chat that is drawn, since it brings the Markdown parser. */
export type Sheets = typeof import('./entry-sheet.ts');

const ANSWER_MARK = '● ';

/** The entries of a conversation, for one client: where it has scrolled to, and what it has opened. */
export class Log {
  readonly reader: Reader;
  #entries: readonly Entry[] = [];
  #made = new WeakMap<Entry, Sheet>();
  #growing: { readonly id: string; readonly text: string; readonly sheet: MarkdownPiece[] } | undefined;
  #areAllOpen = false;
  /** Those that are not as all the others. */
  readonly #toggled = new Set<string>();
  #chosen: Entry['id'] | undefined;
  #isStale = true;

  constructor(private readonly view: View) {
    this.reader = new Reader(view, true);
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  get lastAnswer(): string {
    return this.#entries.findLast((entry) => entry.kind === 'answer')?.text ?? '';
  }

  show(entries: readonly Entry[]): void {
    const lost = entries[0] ? this.#entries.findIndex(({ id }) => id === entries[0]!.id) : -1;
    if (lost < 0) this.reader.scroll('End');
    else if (lost > 0 && !this.reader.isAtEnd) this.reader.hold(lost * SHEET_PLACES);
    // A copy, since what is laid out must not change between drawings.
    [this.#entries, this.#isStale] = [[...entries], true];
  }

  /** The entry at the top of the pane. */
  get top(): Entry | undefined {
    return this.#entries[Math.floor(this.reader.place / SHEET_PLACES)];
  }

  /** Where an entry starts in the reader's document. */
  placeOf(id: string): number | undefined {
    const at = this.#entries.findIndex((entry) => entry.id === id);
    return at < 0 ? undefined : at * SHEET_PLACES;
  }

  unfold(id: string): void {
    const entry = this.#entries.find((one) => one.id === id);
    if (entry && this.#areAllOpen === this.#toggled.has(id)) this.#toggle(entry);
  }

  toggleAll(): void {
    [this.#areAllOpen, this.#made, this.#isStale] = [!this.#areAllOpen, new WeakMap(), true];
    this.#toggled.clear();
  }

  /** The next tool call that way, from the newest on. */
  choose(step: 1 | -1): void {
    const tools = this.#entries.filter(({ kind }) => kind === 'tool');
    const at = tools.findIndex(({ id }) => id === this.#chosen);
    const tool = at < 0 ? tools.at(-1) : (tools[at + step] ?? tools[at]);
    if (!tool) return this.view.say('There is no tool call yet.');
    [this.#chosen, this.#isStale] = [tool.id, true];
    this.reader.reveal({ block: this.#entries.indexOf(tool) * SHEET_PLACES, at: 1 });
  }

  unchoose(): void {
    [this.#chosen, this.#isStale] = [undefined, true];
  }

  toggleChosen(): void {
    if (this.#chosen === undefined) this.choose(-1);
    const entry = this.#entries.find(({ id }) => id === this.#chosen);
    if (entry) this.#toggle(entry);
  }

  draw(surface: Surface, sheets: Sheets): void {
    const entries = this.#entries;
    if (this.#isStale)
      this.reader.show(documentOf(entries.length, (at) => this.#sheetOf(entries[at]!, sheets), { hasGaps: true }));
    this.#isStale = false;
    this.reader.draw(surface);
  }

  #toggle(entry: Entry): void {
    if (!this.#toggled.delete(entry.id)) this.#toggled.add(entry.id);
    this.#made.delete(entry);
    this.#isStale = true;
    this.reader.hold();
  }

  #sheetOf(entry: Entry, sheets: Sheets): Sheet {
    const sheet = this.#made.get(entry) ?? this.#make(entry, sheets);
    this.#made.set(entry, sheet);
    return sheet;
  }

  #make(entry: Entry, { entrySheet, markdownSheet }: Sheets): Sheet {
    const { id } = entry;
    if (entry.kind !== 'answer') {
      const isOpen = this.#areAllOpen !== this.#toggled.has(id);
      return entrySheet(entry, { isOpen, isChosen: () => id === this.#chosen, toggle: () => this.#toggle(entry) });
    }
    const [{ text, isStreaming }, before] = [entry, this.#growing];
    // A stream only adds. Its final text may be another.
    const hasGrown =
      before?.id === id && (isStreaming ? text.length >= before.text.length : text.startsWith(before.text));
    const sheet = markdownSheet(text, ANSWER_MARK, hasGrown ? before.sheet : []);
    if (isStreaming) this.#growing = { id, text, sheet };
    return sheet;
  }
}
