// Whether text sits in a program's input box, judged from its screen alone.
import type { Terminal, Typing } from '../terminal/terminal.ts';
import { squashed } from './screen.ts';

export interface Glance {
  /** The whole screen, squashed. */
  readonly text: string;
  /** The cursor's row, squashed. Empty where a program hides the cursor and draws its own. */
  readonly line: string;
  readonly x: number;
  readonly y: number;
}

export function glance({ emulator }: Terminal): Glance {
  const rows = emulator.textRows().map(({ text }) => squashed(text));
  const { x, y, isVisible } = emulator.cursor;
  return { text: rows.join(''), line: isVisible ? (rows[y] ?? '') : '', x, y };
}

const isSameLine = (one: Glance, other: Glance): boolean =>
  one.line !== '' && one.line === other.line && one.x === other.x;

/** Whether an Enter pressed at `before` sent the box's text off. One that was ignored or broke the line did not. */
export const wasSubmitted = (before: Glance, after: Glance): boolean =>
  after.text !== before.text && !isSameLine(before, after);

/** Keys do not tell how long a paste was, what Up recalled, or whether Enter only broke the line. The screen does. */
export class DraftWatch {
  #empty: Glance | undefined;
  #lastKey: { readonly key: Typing; readonly before: Glance; readonly hadDraft: boolean } | undefined;

  constructor(private readonly terminal: Terminal) {}

  /** Call it before the program has echoed the key. */
  typed(key: Typing, hadDraft: boolean): void {
    const before = glance(this.terminal);
    // In a quick run of keys the screen lags, and only the first one saw the box as it was.
    if (!hadDraft && this.#lastKey?.key !== 'other') this.#empty = before;
    this.#lastKey = { key, before, hadDraft };
  }

  forget(): void {
    this.#lastKey = undefined;
  }

  /** Once the program has had time to react: whether the box holds text, if the last key left that in doubt. */
  settle(): boolean | undefined {
    const [last, empty] = [this.#lastKey, this.#empty];
    this.forget();
    if (!last || !empty) return undefined;
    const now = glance(this.terminal);
    const isEmpty = now.text === empty.text || isSameLine(empty, now);
    // The first row of a box starts with its prompt sign, and the others do not.
    const isOnFirstRow = now.line[0] === empty.line[0];
    switch (last.key) {
      case 'submit':
        if (!last.hadDraft || !this.terminal.emulator.modes.bracketedPasteMode) return undefined;
        return !isEmpty && !wasSubmitted(last.before, now) ? true : undefined;
      case 'discard':
        return last.hadDraft && empty.line !== '' && !isOnFirstRow ? true : undefined;
      case 'other':
      case 'escape':
      case 'erase':
        if (last.hadDraft) return isEmpty ? false : undefined;
        return now.line !== '' && isOnFirstRow && now.x > empty.x ? true : undefined;
      case 'text':
        return undefined;
    }
  }
}
