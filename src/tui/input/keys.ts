// xterm's and kitty's modifier bits.
export const SHIFT = 1;
export const ALT = 2;
export const CTRL = 4;
export const SUPER = 8;

export interface Key {
  readonly type: 'key';
  /** A character, or a name such as `Enter`, `Up` or `F5`. */
  readonly name: string;
  readonly modifiers: number;
  /** The bytes that it came as, where every program reads those alike. */
  readonly bytes?: string;
}

export type Input =
  | Key
  | { readonly type: 'paste'; readonly text: string }
  | { readonly type: 'oversized-paste' }
  | { readonly type: 'focus'; readonly isFocused: boolean }
  /** Counted from 0. `button` is as SGR reports have it, with its modifier and motion bits. */
  | { readonly type: 'mouse'; readonly button: number; readonly x: number; readonly y: number; readonly isUp: boolean }
  /** The terminal's answer to a query. */
  | { readonly type: 'reply'; readonly text: string };

/** Keys that are sent as one control character, by name. */
export const CONTROL_KEYS: Readonly<Record<string, string>> = {
  Enter: '\r',
  Tab: '\t',
  Escape: '\x1b',
  Backspace: '\x7f',
};

/** Keys that are sent as `CSI letter` or `SS3 letter`. */
// prettier-ignore
export const LETTER_KEYS: Readonly<Record<string, string>> = {
  Up: 'A', Down: 'B', Right: 'C', Left: 'D', Begin: 'E', End: 'F', Home: 'H', F1: 'P', F2: 'Q', F3: 'R', F4: 'S',
};

/** Keys that are sent as `CSI number ~`. */
// prettier-ignore
export const NUMBER_KEYS: Readonly<Record<string, number>> = {
  Insert: 2, Delete: 3, PageUp: 5, PageDown: 6, F5: 15, F6: 17, F7: 18, F8: 19, F9: 20, F10: 21, F11: 23, F12: 24,
};

export const isCharacter = (name: string): boolean => name.length === (name.codePointAt(0)! > 0xffff ? 2 : 1);

/** What the key types, if it is a plain character. */
export const textOf = ({ name, modifiers }: Key): string | undefined =>
  modifiers === 0 && isCharacter(name) ? name : undefined;

/** As key bindings and the `leader` setting name it: `x`, `X`, `C-Space`, `S-Tab`, `C-Up`. */
export function idOf({ name, modifiers }: Key): string {
  if (modifiers === 0 && name !== ' ') return name;
  const prefix = (bit: number, letter: string) => (modifiers & bit ? `${letter}-` : '');
  const prefixes = prefix(CTRL, 'C') + prefix(ALT, 'M') + prefix(SHIFT, 'S') + prefix(SUPER, 'D');
  return prefixes + (name === ' ' ? 'Space' : name);
}

const LABELS: Readonly<Record<string, string>> = { Up: '↑', Down: '↓', Left: '←', Right: '→', Escape: 'Esc' };

/** For people: `Ctrl+Space`, `Ctrl+A`, `Shift+Tab`, `↑`. */
export const labelOf = (id: string): string =>
  id
    .replace(/^C-(?:S-)?[a-z]$/, (whole) => whole.toUpperCase())
    .replace(/\w+$/, (name) => LABELS[name] ?? name)
    .replace('C-', 'Ctrl+')
    .replace('M-', 'Alt+')
    .replace('S-', 'Shift+');
