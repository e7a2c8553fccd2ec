import { withoutControls } from '../../core/text.ts';
import { idOf, textOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { glyphsOf, span, widthOf, type Glyph } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';

const LONGEST = 4096;
const textOfGlyphs = (glyphs: readonly Glyph[]) => glyphs.map(({ text }) => text).join('');
const charactersOf = (text: string) => glyphsOf(text).map((glyph) => glyph.text);

/** One line of text, edited with the arrows and readline's commonest keys. */
export class TextField {
  #before: string;
  #after = '';

  constructor(value = '') {
    this.#before = value;
  }

  get value(): string {
    return this.#before + this.#after;
  }

  set value(text: string) {
    [this.#before, this.#after] = [text, ''];
  }

  insert(text: string): void {
    const line = withoutControls(text.slice(0, LONGEST))
      .replace(/\n+$/, '')
      .replace(/[\n\t]/g, ' ');
    this.#before += line.slice(0, LONGEST - this.value.length);
  }

  /** Says whether the key was one of its own. */
  key(key: Key): boolean {
    const text = textOf(key);
    if (text !== undefined) {
      this.insert(text);
      return true;
    }
    const edited = this.#edited(idOf(key));
    if (edited) [this.#before, this.#after] = edited;
    return edited !== undefined;
  }

  draw(row: Surface, theme: Theme, { placeholder = '', hasCursor = true }): void {
    const before = glyphsOf(this.#before);
    let x = widthOf(before);
    while (hasCursor && x >= row.cols && before.length > 0) x -= before.shift()!.width;
    row.write(0, 0, this.value ? [before, this.#after] : span(placeholder, { ...theme.muted, bold: false }));
    if (hasCursor) row.cursor(x, 0);
    row.onPointer(({ kind, x: clicked }) => {
      if (kind !== 'down') return 'pass';
      const glyphs = glyphsOf(this.value);
      let left = widthOf(this.#before) - x + clicked;
      const kept = glyphs.filter(({ width }) => (left -= width) >= 0);
      [this.#before, this.#after] = [textOfGlyphs(kept), textOfGlyphs(glyphs.slice(kept.length))];
      return undefined;
    });
  }

  #edited(id: string): [string, string] | undefined {
    const [before, after] = [this.#before, this.#after];
    const [left, right] = [charactersOf(before), charactersOf(after)];
    const [last = '', next = ''] = [left.pop(), right.shift()];
    switch (id) {
      case 'Left':
      case 'C-b':
        return [left.join(''), last + after];
      case 'Right':
      case 'C-f':
        return [before + next, right.join('')];
      case 'Home':
      case 'C-a':
        return ['', this.value];
      case 'End':
      case 'C-e':
        return [this.value, ''];
      case 'Backspace':
      case 'S-Backspace':
      case 'C-h':
        return [left.join(''), after];
      case 'Delete':
      case 'C-d':
        return [before, right.join('')];
      case 'C-w':
      case 'M-Backspace':
        return [before.replace(/\S*\s*$/, ''), after];
      case 'C-u':
        return ['', after];
      case 'C-k':
        return [before, ''];
      case 'S-Space':
        return [`${before} `, after];
      default:
        return undefined;
    }
  }
}
