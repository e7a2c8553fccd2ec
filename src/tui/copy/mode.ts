import { Owner } from '../../core/events.ts';
import type { Size } from '../../core/machines/machine.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import { byteSize } from '../../core/text.ts';
import { sendToAgent } from '../actions/send.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Mode } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import type { View } from '../view.ts';
import type { Hint } from '../widgets/dialog.ts';
import { copyOut, memoryOf, MOST_COPIED_BYTES } from './clipboard.ts';
import { Drag } from './drag.ts';
import { drawRows } from './draw.ts';
import { Keyboard } from './keyboard.ts';
import { pageDown, pageUp, wantsVi, type Request } from './keys.ts';
import { hintsOf, matchesOf, noteOf, scrolledHints } from './labels.ts';
import { drawPrompt, GoToPrompt, SearchPrompt, type Prompt } from './prompts.ts';
import { Reader } from './reader.ts';
import type { Search } from './search.ts';
import { selectedText, type Selection } from './selection.ts';
import { Slices, type Steps } from './slices.ts';
import { Transcript } from './transcript.ts';
import { Viewport } from './viewport.ts';

const BLOCK_CURSOR = 2;
/** A selection on the live screen stays at least this long: enough to be seen, and for a third click. */
const SHOW_SELECTION_MS = 800;

/** A frozen view of a terminal and its scrollback. The mouse opens it without the keys, and the leader with them. */
export class CopyMode implements Mode {
  readonly reader: Reader;
  #hasKeys = false;
  #prompt: Prompt | undefined;
  #drag: Drag | undefined;
  #counted: Search | undefined;
  readonly #frozenText: string;
  readonly #keyboard: Keyboard;
  readonly #work: Slices;
  readonly #counting: Slices;
  /** Of the wait to give way to the live screen. */
  readonly #lingering = new Owner();

  constructor(
    private readonly view: View,
    private readonly card: string,
    private readonly terminal: Terminal,
    room: Size,
  ) {
    const { settings, journal } = view.core;
    const viewport = new Viewport(new Transcript(terminal.emulator), room);
    this.reader = new Reader(viewport, wantsVi(settings.of(view.workspace).copy_keys, view.env), memoryOf(view));
    this.#frozenText = terminal.text();
    this.#keyboard = new Keyboard(this.reader);
    [this.#work, this.#counting] = [new Slices(journal.report), new Slices(journal.report)];
  }

  /** It only holds a selection in view, and to the user this is still the live screen. */
  get seemsLive(): boolean {
    return !this.#hasKeys && !this.#drag && this.reader.viewport.isAtEnd;
  }

  get hints(): readonly Hint[] {
    return this.#hasKeys ? (this.#prompt?.hints ?? hintsOf(this.reader)) : scrolledHints(this.view, this.reader);
  }

  get note(): string {
    return noteOf(this.reader, this.#hasKeys, this.#keyboard.pending);
  }

  open(): void {
    if (this.view.paneMode(this.card) !== this) this.view.setPaneMode(this.card, this);
  }

  leave(): void {
    if (this.view.paneMode(this.card) === this) this.view.setPaneMode(this.card, undefined);
  }

  takeKeys(): void {
    const { reader } = this;
    this.#lingering.dispose();
    this.#hasKeys = true;
    if (reader.selection) reader.viewport.reveal();
    else reader.scroll(0);
    this.open();
  }

  draw(surface: Surface, view: View): void {
    const { viewport } = this.reader;
    viewport.resize(surface, this.#hasKeys);
    drawRows(surface, this.reader, view.theme);
    const hasCursor = this.#hasKeys && view.mode === this && !view.dialog;
    const y = viewport.yOf(viewport.cursor);
    const last = surface.rows - 1;
    // The prompt must not cover what it has found.
    const row = surface.row(y === last && this.reader.match ? 0 : last);
    if (this.#prompt) drawPrompt(row, this.#prompt, view.theme, { aside: matchesOf(this.reader), hasCursor });
    else if (hasCursor) surface.cursor(viewport.xOf(viewport.cursor), y, BLOCK_CURSOR);
  }

  yields(key: Key): boolean {
    const isOurs = this.#hasKeys || (!this.seemsLive && ['Escape', 'PageUp', 'PageDown'].includes(idOf(key)));
    if (!isOurs) this.leave();
    return !isOurs;
  }

  key(key: Key): void {
    const prompt = this.#prompt;
    this.#endDrag();
    if (!this.#hasKeys) return this.#scrolledKey(idOf(key));
    const search = this.reader.search;
    const command = prompt ? prompt.key(key) : this.#keyboard.take(key);
    if (prompt?.isClosed) this.#prompt = undefined;
    // A cancelled search must not move the cursor later.
    if (search !== this.reader.search) this.#work.stop();
    const steps = command && 'ask' in command ? this.#answer(command) : command;
    if (steps) this.#run(steps);
    else this.#holdKeys();
  }

  paste(text: string): void {
    const steps = this.#prompt?.paste(text);
    if (steps) this.#run(steps);
    if (this.#prompt) return;
    this.leave();
    this.view.pasteAsked.emit(text);
  }

  /** Down is positive. Reaching the end goes back to the live screen, unless a selection is being made. */
  wheel(rows: number): void {
    const { reader } = this;
    this.#lingering.dispose();
    if (this.#hasKeys && !this.#drag) reader.scroll(rows);
    else reader.viewport.scroll(rows);
    this.#drag?.follow();
    const isBusy = this.#hasKeys && (rows < 0 || reader.selection || this.#prompt);
    if (reader.viewport.isAtEnd && !this.#drag && !isBusy) this.leave();
    else this.open();
  }

  /** Until the pointer moves it may be a plain click, and so nothing is shown. */
  press(press: { x: number; y: number; clicks: number }): void {
    this.#endDrag();
    this.#lingering.dispose();
    this.#drag = new Drag(this.reader, press, () => this.view.changed.emit());
    if (press.clicks > 1) this.dragTo(press);
  }

  dragTo(pointer: { x: number; y: number }): void {
    this.#drag?.moveTo(pointer);
    if (this.#drag?.hasSelected) this.open();
  }

  release(): void {
    const drag = this.#drag;
    if (!drag) return;
    this.#endDrag();
    const { reader } = this;
    if (drag.hasSelected) this.#run(this.#withText(reader.selection, (text) => copyOut(this.view, text)));
    else if (!this.#hasKeys) reader.selection = undefined;
    if (!this.seemsLive) return;
    if (drag.hasSelected) this.#linger();
    else this.leave();
  }

  dispose(): void {
    this.#endDrag();
    this.#lingering.dispose();
    this.#work.stop();
    this.#counting.stop();
  }

  #scrolledKey(id: string): void {
    const { reader } = this;
    reader.selection = undefined;
    reader.scroll(0);
    if (id !== 'Escape') (id === 'PageUp' ? pageUp : pageDown)(reader);
    if (id === 'Escape' || this.seemsLive) this.leave();
  }

  #answer(request: Exclude<Request, { ask: 'jump' }>): Steps | void {
    const { reader, view } = this;
    const { selection, cursor } = reader;
    const copy = (text: string) => {
      copyOut(view, text);
      this.leave();
    };
    switch (request.ask) {
      case 'leave':
        return this.leave();
      case 'back-out':
        if (selection) return (reader.selection = undefined);
        return reader.search ? (reader.search = undefined) : this.leave();
      case 'copy':
        return (selection ?? reader.match) ? this.#withText(selection ?? reader.match, copy) : this.leave();
      case 'copy-rest':
        return this.#withText({ anchor: { ...cursor, col: Infinity }, shape: 'characters', isInclusive: false }, copy);
      case 'send':
        return this.#withText(selection ?? reader.match, (text) => {
          sendToAgent(view, view.core.canvas.card(this.card)!, text);
          if (view.dialog) this.leave();
        });
      case 'go-to':
        return void (this.#prompt = new GoToPrompt(reader));
      case 'search':
        return void (this.#prompt = new SearchPrompt(reader, request.way));
    }
  }

  *#withText(selection: Selection | undefined, use: (text: string) => void): Steps {
    const text = selection ? yield* selectedText(this.reader.viewport, selection, MOST_COPIED_BYTES) : '';
    if (text === undefined) this.view.complain(`The selection is over ${byteSize(MOST_COPIED_BYTES)}. Select less.`);
    else if (text) use(text);
    else if (this.#hasKeys) this.view.say('No text is selected.');
  }

  /** Then the matches of a new search are counted, which nothing waits for. */
  #run(steps: Steps): void {
    const count = () => {
      const { search } = this.reader;
      if (search === this.#counted) return;
      this.#counted = search;
      if (search) this.#counting.start(search.count());
      else this.#counting.stop();
      void this.#counting.ended?.then(() => this.view.changed.emit());
    };
    this.#work.start(steps);
    const { ended } = this.#work;
    this.#holdKeys();
    if (!ended) count();
    void ended?.then(() => {
      if (!this.#work.ended && this.view.paneMode(this.card) === this) count();
      this.view.changed.emit();
    });
  }

  /** What is typed ahead must act on where the work ends. Only a search that is still being typed is overtaken. */
  #holdKeys(): void {
    const { ended } = this.#work;
    if (ended && !this.#prompt) this.view.holdAsked.emit(ended.then(() => true));
  }

  /** The selection stays in view until the program prints something, which must not stay hidden behind it. */
  #linger(): void {
    const timer = setTimeout(() => {
      if (this.#work.ended) timer.refresh();
      else if (this.terminal.text() !== this.#frozenText) this.leave();
      else this.#lingering.own(this.terminal.changed.on(() => this.leave()));
    }, SHOW_SELECTION_MS);
    this.#lingering.own(() => clearTimeout(timer));
  }

  #endDrag(): void {
    this.#drag?.dispose();
    this.#drag = undefined;
  }
}
