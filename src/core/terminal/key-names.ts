// tmux's key names, sent as xterm sends those keys. As in tmux, a word that names no key is text.
import { withoutControls } from '../text.ts';
import type { Typing } from './terminal.ts';

export interface Keystroke {
  readonly data: string;
  readonly kind: Typing;
}

interface KeyModes {
  readonly applicationCursorKeysMode: boolean;
}

// xterm's modifier bits.
const SHIFT = 1;
const META = 2;
const CTRL = 4;

const table = <T>(entries: Record<string, T>) => new Map(Object.entries(entries));

const MODIFIERS = table({ s: SHIFT, m: META, c: CTRL });
const CURSOR_KEYS = table({ up: 'A', down: 'B', right: 'C', left: 'D', home: 'H', end: 'F' });
const FIRST_FUNCTION_KEYS = table({ f1: 'P', f2: 'Q', f3: 'R', f4: 'S' });
const NUMBERED_KEYS = table({
  ...{ ic: 2, insert: 2, dc: 3, delete: 3, ppage: 5, pageup: 5, pgup: 5, npage: 6, pagedown: 6, pgdn: 6 },
  ...{ f5: 15, f6: 17, f7: 18, f8: 19, f9: 20, f10: 21, f11: 23, f12: 24 },
});
const CHARACTER_KEYS = table({ enter: '\r', tab: '\t', space: ' ', escape: '\x1b', bspace: '\x7f' });
/** What Ctrl makes of characters other than `@`, the letters and `[\]^_`. */
const WITH_CTRL = table({ ' ': '\0', '2': '\0', '6': '\x1e', '-': '\x1f', '/': '\x1f', '?': '\x7f', '\x7f': '\b' });
const KINDS = table<Typing>({
  '\r': 'submit',
  '\n': 'submit',
  '\x7f': 'erase',
  '\b': 'erase',
  '\x03': 'discard',
  '\x15': 'discard',
  '\x1b': 'escape',
});

function sequenceOf(name: string, modifiers: number, modes: KeyModes): string | undefined {
  if (name === 'btab' || (name === 'tab' && modifiers === SHIFT)) return '\x1b[Z';
  const number = NUMBERED_KEYS.get(name);
  if (number) return modifiers ? `\x1b[${number};${modifiers + 1}~` : `\x1b[${number}~`;
  const letter = CURSOR_KEYS.get(name) ?? FIRST_FUNCTION_KEYS.get(name);
  if (!letter) return undefined;
  if (modifiers) return `\x1b[1;${modifiers + 1}${letter}`;
  return CURSOR_KEYS.has(name) && !modes.applicationCursorKeysMode ? `\x1b[${letter}` : `\x1bO${letter}`;
}

function modified(character: string, modifiers: number): string {
  let data = modifiers & SHIFT ? character.toUpperCase() : character;
  if (modifiers & CTRL) {
    data = /^[@-_a-z]$/.test(data) ? String.fromCharCode(data.charCodeAt(0) & 0x1f) : (WITH_CTRL.get(data) ?? data);
  }
  return modifiers & META ? `\x1b${data}` : data;
}

function namedKey(word: string, modes: KeyModes): string | undefined {
  const [, prefixes = '', name = ''] = /^((?:[CMS]-)*)(.+)$/is.exec(word.replace(/^\^(?=[a-z]$)/i, 'C-')) ?? [];
  const modifiers = [...prefixes.toLowerCase()].reduce((bits, letter) => bits | (MODIFIERS.get(letter) ?? 0), 0);
  const character = CHARACTER_KEYS.get(name.toLowerCase()) ?? (modifiers && /^\P{Cc}$/u.test(name) ? name : undefined);
  return sequenceOf(name.toLowerCase(), modifiers, modes) ?? (character && modified(character, modifiers));
}

const keystroke = (data: string): Keystroke => ({
  data,
  kind: KINDS.get(data) ?? (/^\p{Cc}/u.test(data) ? 'other' : 'text'),
});

/** In text, a line end is Enter and a tab is Tab. Other control characters are dropped: keys go by name. */
const textKeys = (text: string): string[] =>
  withoutControls(text)
    .replaceAll('\n', '\r')
    .match(/[\r\t]|[^\r\t]+/g) ?? [];

export const encodeKeys = (keys: readonly string[], modes: KeyModes): Keystroke[] =>
  keys.flatMap((word) => namedKey(word, modes) ?? textKeys(word)).map(keystroke);
