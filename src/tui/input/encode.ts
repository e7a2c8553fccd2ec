// Keys and pastes, as the program in a pane has asked to get them.
import type { Emulator } from '../../core/terminal/emulator.ts';
import type { Typing } from '../../core/terminal/terminal.ts';
import { ALT, CONTROL_KEYS, CTRL, idOf, LETTER_KEYS, NUMBER_KEYS, SHIFT, textOf, type Key } from './keys.ts';

export type PaneModes = Pick<Emulator, 'modes' | 'keyboard'>;

/** What Ctrl makes of characters other than `@`, the letters and `[\]^_`. */
// prettier-ignore
const WITH_CTRL: Readonly<Record<string, string>> = {
  ' ': '\0', 2: '\0', 3: '\x1b', 4: '\x1c', 5: '\x1d', 6: '\x1e', 7: '\x1f', 8: '\x7f', '-': '\x1f', '/': '\x1f', '?': '\x7f', '\x7f': '\b',
};

const KINDS: Readonly<Record<string, Typing>> = {
  Enter: 'submit',
  'C-m': 'submit',
  'C-j': 'submit',
  Backspace: 'erase',
  'C-h': 'erase',
  'C-c': 'discard',
  'C-u': 'discard',
  Escape: 'escape',
  'C-[': 'escape',
};

function oldForm(character: string, modifiers: number): string {
  if (modifiers & ~(SHIFT | ALT | CTRL)) return '';
  let data = character === '\t' && modifiers & SHIFT ? '\x1b[Z' : character;
  if (modifiers & CTRL) {
    data = /^[@-_a-z]$/.test(data) ? String.fromCharCode(data.charCodeAt(0) & 0x1f) : (WITH_CTRL[data] ?? data);
  }
  return modifiers & ALT ? `\x1b${data}` : data;
}

function characterForm({ name, modifiers }: Key, { keyboard }: PaneModes): string {
  const character = CONTROL_KEYS[name] ?? name;
  if (keyboard.isKitty && (modifiers !== 0 || name === 'Escape')) {
    const lower = character.toLowerCase();
    const all = modifiers | (lower === character ? 0 : SHIFT);
    return `\x1b[${lower.codePointAt(0)}${all ? `;${all + 1}` : ''}u`;
  }
  const old = oldForm(character, modifiers);
  const losesModifier = [SHIFT, CTRL].some((bit) => modifiers & bit && old === oldForm(character, modifiers & ~bit));
  return keyboard.modifiesOtherKeys && losesModifier ? `\x1b[27;${modifiers + 1};${character.codePointAt(0)}~` : old;
}

/** A key that came in its old form goes on in it, just as it would with no multiplexer in between. */
export function encodeKey(key: Key, pane: PaneModes): string {
  const { name, modifiers, bytes } = key;
  if (bytes !== undefined) return bytes;
  const [number, letter] = [NUMBER_KEYS[name], LETTER_KEYS[name]];
  if (number) return modifiers ? `\x1b[${number};${modifiers + 1}~` : `\x1b[${number}~`;
  if (!letter) return characterForm(key, pane);
  // In the kitty protocol, F3's usual form would pass for a report of the cursor's position.
  if (modifiers && name === 'F3' && pane.keyboard.isKitty) return `\x1b[13;${modifiers + 1}~`;
  if (modifiers) return `\x1b[1;${modifiers + 1}${letter}`;
  return /^F\d/.test(name) || pane.modes.applicationCursorKeysMode ? `\x1bO${letter}` : `\x1b[${letter}`;
}

/** Shift+Enter submits a line in one program and breaks it in another, so what was sent counts too. */
export const typingOf = (key: Key, sent: string): Typing =>
  textOf(key) !== undefined || sent === ' ' ? 'text' : sent === '\r' ? 'submit' : (KINDS[idOf(key)] ?? 'other');

export const encodePaste = (text: string, { modes }: PaneModes): string =>
  modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text;
