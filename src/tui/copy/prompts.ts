// The line that copy mode reads for a search, or for a place to go to.
import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, widthOf } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { Hint } from '../widgets/dialog.ts';
import { TextField } from '../widgets/text-field.ts';
import type { Way } from './motions.ts';
import type { Reader } from './reader.ts';
import { Search } from './search.ts';
import type { Steps } from './slices.ts';

const CANCEL = ['Escape', 'C-c', 'C-g'];
const ACCEPT = ['Enter', 'C-j'];
const SEARCH_ON: Readonly<Record<string, Way | undefined>> = { 'C-s': 1, Down: 1, 'C-r': -1, Up: -1 };

export interface Prompt {
  readonly label: string;
  readonly hints: readonly Hint[];
  readonly field: TextField;
  readonly isClosed: boolean;
  /** Gives the work that the key calls for, which replaces any that is under way. */
  key(key: Key): Steps | undefined;
  paste(text: string): Steps | undefined;
}

export function drawPrompt(row: Surface, prompt: Prompt, theme: Theme, { aside = '', hasCursor = true }): void {
  const line = row.fill(theme.selected);
  const x = line.write(0, 0, span(` ${prompt.label} `, theme.key));
  const spare = line.cols - x - widthOf([prompt.field.value, aside]) - 1;
  prompt.field.draw(line.part({ x }), theme, { hasCursor });
  if (spare > 1) line.write(line.cols - widthOf(aside) - 1, 0, span(aside, { ...theme.muted, bold: false }));
}

/** Searches as the user types, each time from where the cursor was. Cancelling puts everything back. */
export class SearchPrompt implements Prompt {
  readonly field = new TextField();
  // prettier-ignore
  readonly hints: Hint[] = [['Enter', 'done'], ['↑↓', 'match above, below'], ['Esc', 'cancel']];
  isClosed = false;
  readonly #goBack: () => void;
  readonly #earlier: Pick<Reader, 'search' | 'searchWay'>;

  constructor(
    private readonly reader: Reader,
    way: Way,
  ) {
    this.#goBack = reader.viewport.remember();
    this.#earlier = { search: reader.search, searchWay: reader.searchWay };
    reader.search = undefined;
    reader.searchWay = way;
  }

  get label(): string {
    return this.reader.searchWay > 0 ? 'Search down' : 'Search up';
  }

  key(key: Key): Steps | undefined {
    const { reader, field } = this;
    const { memory } = reader;
    const [id, before] = [idOf(key), field.value];
    const way = SEARCH_ON[id];
    if (CANCEL.includes(id) || (id === 'Backspace' && !before)) return this.#cancel();
    if (ACCEPT.includes(id)) {
      this.isClosed = true;
      memory.search = before || memory.search;
    } else if (way) reader.searchWay = way;
    else return field.key(key) && field.value !== before ? this.#restart() : undefined;
    if (!before) return this.paste(memory.search ?? '');
    return way && reader.findNext(1);
  }

  paste(text: string): Steps {
    this.field.insert(text);
    return this.#restart();
  }

  *#restart(): Steps {
    const { reader, field } = this;
    this.#goBack();
    reader.search = field.value ? new Search(reader.text, field.value) : undefined;
    // A match that begins under the cursor counts when searching down.
    const { line, col } = reader.cursor;
    yield* reader.findNext(1, { line, col: reader.searchWay > 0 ? col - 1 : col });
  }

  #cancel(): undefined {
    this.#goBack();
    Object.assign(this.reader, this.#earlier);
    this.isClosed = true;
  }
}

/** Takes a position as the border shows it. */
export class GoToPrompt implements Prompt {
  readonly label = 'Go to, in rows back';
  readonly field = new TextField();
  // prettier-ignore
  readonly hints: Hint[] = [['Enter', 'go'], ['Esc', 'cancel']];
  isClosed = false;

  constructor(private readonly reader: Reader) {}

  key(key: Key): undefined {
    const { text, viewport } = this.reader;
    const id = idOf(key);
    this.isClosed = [...ACCEPT, ...CANCEL].includes(id);
    if (ACCEPT.includes(id) && this.field.value) {
      this.reader.goTo(text.spotOf(Math.max(0, viewport.position.most - Number(this.field.value)), 0));
      viewport.align(0);
    } else if (/^(\d|Backspace)$/.test(id)) this.field.key(key);
  }

  paste(text: string): undefined {
    this.field.insert(text.replace(/\D/g, ''));
  }
}
