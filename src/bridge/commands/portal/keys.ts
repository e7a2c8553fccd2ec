import { Failure } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';

// prettier-ignore
const NAMES = new Map(Object.entries({
  mod: process.platform === 'darwin' ? 'Meta' : 'Control', ctrl: 'Control', cmd: 'Meta', option: 'Alt',
  esc: 'Escape', return: 'Enter', del: 'Delete', up: 'ArrowUp', down: 'ArrowDown', left: 'ArrowLeft', right: 'ArrowRight',
}));
const MODIFIERS = ['Control', 'Alt', 'Shift', 'Meta'];
const KEYS = [
  ...'Enter Tab Escape Space Backspace Delete Insert Home End PageUp PageDown'.split(' '),
  ...['Up', 'Down', 'Left', 'Right'].map((way) => `Arrow${way}`),
  ...Array.from({ length: 12 }, (_, at) => `F${at + 1}`),
];

const among = (names: readonly string[], word: string) =>
  names.find((name) => name === NAMES.get(word.toLowerCase()) || name.toLowerCase() === word.toLowerCase());

/** From `mod+a` or `esc` to Playwright's names. */
export function chordOf(typed: string): string {
  const held = typed.split(/\+(?!$)/);
  const last = held.pop()!;
  const letter = held.length > 0 ? /^[!-~]$/.test(last) && last.toLowerCase() : [...last].length === 1 && last;
  const parts = [...held.map((word) => among(MODIFIERS, word)), letter || among(KEYS, last)];
  if (parts.every(Boolean)) return parts.join('+');
  throw new Failure(
    'usage',
    `${quoted(typed)} is not a key such as Enter, Tab, Escape, Down, a, Shift+Tab or Mod+A. For a text, use "portal type".`,
  );
}
