// Several lines of text, edited with the arrows and readline's keys.
import { NARROW_TEXT } from '../../core/terminal/unicode.ts';
import { counted, withoutControls } from '../../core/text.ts';
import { idOf, textOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, widthOf, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';

/** What the cursor steps over: one character as a reader sees it, or a long paste folded into a label. */
interface Unit {
  readonly text: string;
  readonly shown: string;
  readonly width: number;
  readonly isFolded?: boolean;
}

/** A longer paste is folded. */
const OPEN_PASTE = { characters: 2000, lines: 20 };
/** Past this, all that is before the cursor is folded, so that no key or frame costs more. */
const MOST_UNITS = 8000;

let segmenter: Intl.Segmenter | undefined;

function unitsOf(text: string): Unit[] {
  const characters = NARROW_TEXT.test(text)
    ? [...text]
    : Array.from((segmenter ??= new Intl.Segmenter()).segment(text), ({ segment }) => segment);
  return characters.map((character) => {
    const shown = { '\n': '', '\t': '    ' }[character] ?? (widthOf(character) > 0 ? character : '\ufffd');
    return { text: character, shown, width: widthOf(shown) };
  });
}

function folded(text: string): Unit {
  const lines = text.trimEnd().split('\n').length;
  const shown = `[${lines > 1 ? counted(lines, 'line') : counted(text.length, 'character')}]`;
  return { text, shown, width: shown.length, isFolded: true };
}

const textOfUnits = (units: readonly Unit[]) => units.reduce((text, unit) => text + unit.text, '');
const isWord = ({ text, isFolded }: Unit) => isFolded === true || /^[\p{L}\p{N}_]/u.test(text);
const isInk = ({ text, isFolded }: Unit) => isFolded === true || /\S/.test(text);

export class TextArea {
  #units: Unit[] = [];
  #at = 0;
  #killed: Unit[] = [];
  /** The column that Up and Down keep to, through shorter rows. */
  #goal: number | undefined;
  /** Where each row starts. Unset when the text changes. */
  #starts: number[] | undefined;
  #cols = 80;
  #top = 0;

  get value(): string {
    return textOfUnits(this.#units);
  }

  set value(text: string) {
    this.#replace(0, this.#units.length, []);
    this.insert(text);
  }

  get isEmpty(): boolean {
    return this.#units.length === 0;
  }

  insert(raw: string): void {
    const text = withoutControls(raw);
    if (text.length > OPEN_PASTE.characters || text.split('\n').length > OPEN_PASTE.lines)
      return this.#replace(this.#at, this.#at, [folded(text)]);
    // An accent, or the rest of an emoji, may come as a key of its own.
    const last = this.#units[this.#at - 1];
    const joins = last !== undefined && !last.isFolded && last.text.length < 64;
    this.#replace(this.#at - Number(joins), this.#at, unitsOf(joins ? last.text + text : text));
  }

  /** Ctrl+Y brings it back. */
  clear(): void {
    this.#kill(0, this.#units.length);
  }

  /** Says whether the key was one of its own. Up on the first row and Down on the last are not. */
  key(key: Key): boolean {
    const id = idOf(key);
    if (id === 'Up' || id === 'C-p') return this.#moveRow(-1);
    if (id === 'Down' || id === 'C-n') return this.#moveRow(1);
    const [text, to] = [id === 'S-Space' ? ' ' : textOf(key), this.#motion(id)];
    if (text !== undefined) this.insert(text);
    else if (to !== undefined) [this.#at, this.#goal] = [to, undefined];
    else return this.#edit(id);
    return true;
  }

  rows(cols: number): number {
    return this.#layOut(cols).length;
  }

  draw(surface: Surface, theme: Theme, { placeholder = '' as Text, hasCursor = true }): void {
    const starts = this.#layOut(surface.cols);
    const { row, x } = this.#cursor;
    this.#top = Math.max(0, row + 1 - surface.rows, Math.min(this.#top, row, starts.length - surface.rows));
    starts.slice(this.#top, this.#top + surface.rows).forEach((start, y) => {
      const units = this.#units.slice(start, starts[this.#top + y + 1]);
      surface.write(
        0,
        y,
        units.map(({ shown, isFolded }) => span(shown, isFolded ? theme.cable : undefined)),
      );
    });
    if (this.isEmpty) surface.write(0, 0, placeholder);
    if (hasCursor) surface.cursor(Math.min(x, surface.cols - 1), row - this.#top);
    surface.onPointer(({ kind, button, x, y }) => {
      if (kind === 'down' && button === 'left') [this.#at, this.#goal] = [this.#placeAt(this.#top + y, x), undefined];
      return 'pass';
    });
  }

  get #cursor(): { row: number; x: number } {
    const starts = this.#layOut(this.#cols);
    const row = starts.findLastIndex((start) => start <= this.#at);
    return { row, x: this.#units.slice(starts[row], this.#at).reduce((sum, { width }) => sum + width, 0) };
  }

  /** Breaks after spaces where it can. The last column is kept for the cursor, or for a space. */
  #layOut(cols: number): number[] {
    if (this.#starts && cols === this.#cols) return this.#starts;
    const starts = [0];
    let [x, breakAt, breakX] = [0, 0, 0];
    this.#units.forEach(({ text, width }, at) => {
      while (x > 0 && x + width > (text === ' ' || text === '\n' ? cols : cols - 1)) {
        starts.push(breakAt || at);
        [x, breakAt] = [breakAt ? x - breakX : 0, 0];
      }
      x += width;
      if (text === '\n' || (text === ' ' && x >= cols)) {
        starts.push(at + 1);
        x = breakAt = 0;
      } else if (text === ' ') [breakAt, breakX] = [at + 1, x];
    });
    this.#cols = cols;
    return (this.#starts = starts);
  }

  #placeAt(row: number, x: number): number {
    const starts = this.#layOut(this.#cols);
    const last = row + 1 < starts.length ? starts[row + 1]! - 1 : this.#units.length;
    let at = starts[row] ?? last;
    while (at < last && (x -= this.#units[at]!.width) >= 0) at++;
    return at;
  }

  #moveRow(step: 1 | -1): boolean {
    const { row, x } = this.#cursor;
    if (this.#starts![row + step] === undefined) return false;
    this.#at = this.#placeAt(row + step, (this.#goal ??= x));
    return true;
  }

  /** Where the cursor would be after passing, in turn, all the units that each test accepts. */
  #past(step: 1 | -1, ...tests: ((unit: Unit) => boolean)[]): number {
    let at = this.#at;
    for (const test of tests) for (let unit; (unit = this.#units[step > 0 ? at : at - 1]) && test(unit);) at += step;
    return at;
  }

  #motion(id: string): number | undefined {
    const word = (step: 1 | -1) => this.#past(step, (unit) => !isWord(unit), isWord);
    const line = (step: 1 | -1) => this.#past(step, ({ text }) => text !== '\n');
    if (id === 'Left' || id === 'C-b') return Math.max(0, this.#at - 1);
    if (id === 'Right' || id === 'C-f') return Math.min(this.#units.length, this.#at + 1);
    if (id === 'M-b' || id === 'M-Left' || id === 'C-Left') return word(-1);
    if (id === 'M-f' || id === 'M-Right' || id === 'C-Right') return word(1);
    if (id === 'Home' || id === 'C-a') return line(-1);
    return id === 'End' || id === 'C-e' ? line(1) : undefined;
  }

  #edit(id: string): boolean {
    const at = this.#at;
    const to = (motion: string) => this.#motion(motion)!;
    if (id === 'Backspace' || id === 'S-Backspace' || id === 'C-h') this.#replace(to('Left'), at, []);
    else if (id === 'Delete' || id === 'C-d') this.#replace(at, to('Right'), []);
    else if (id === 'C-w')
      this.#kill(
        this.#past(-1, (unit) => !isInk(unit), isInk),
        at,
      );
    else if (id === 'M-Backspace' || id === 'C-Backspace') this.#kill(to('M-b'), at);
    else if (id === 'M-d' || id === 'C-Delete') this.#kill(at, to('M-f'));
    else if (id === 'C-u') this.#kill(Math.min(to('Home'), to('Left')), at);
    else if (id === 'C-k') this.#kill(at, Math.max(to('End'), to('Right')));
    else if (id === 'C-y') this.#replace(at, at, this.#killed);
    else return false;
    return true;
  }

  #kill(start: number, end: number): void {
    if (end > start) this.#killed = this.#units.slice(start, end);
    this.#replace(start, end, []);
  }

  #replace(start: number, end: number, units: readonly Unit[]): void {
    this.#units.splice(start, end - start, ...units);
    [this.#at, this.#goal, this.#starts] = [start + units.length, undefined, undefined];
    if (this.#at <= MOST_UNITS) return;
    this.#units.splice(0, this.#at, folded(textOfUnits(this.#units.slice(0, this.#at))));
    this.#at = 1;
  }
}
