// What one whole character or escape sequence from a terminal means. It follows xterm's ctlseqs and the kitty
// keyboard protocol. Keys that terminals have no old form for, such as media keys, are not told apart.
import { ALT, CONTROL_KEYS, CTRL, LETTER_KEYS, NUMBER_KEYS, SHIFT, type Input, type Key } from './keys.ts';

const inverted = <T>(table: Readonly<Record<string, T>>) =>
  new Map(Object.entries(table).map(([name, code]) => [code, name]));

const BY_CONTROL = inverted(CONTROL_KEYS);
const BY_LETTER = inverted(LETTER_KEYS);
// prettier-ignore
const BY_NUMBER = new Map([
  ...inverted(NUMBER_KEYS),
  [1, 'Home'], [7, 'Home'], [4, 'End'], [8, 'End'], [11, 'F1'], [12, 'F2'], [13, 'F3'], [14, 'F4'],
]);

const FIRST_KEYPAD_CODE = 57399;
const KEYPAD = [
  ...'0123456789./*-+',
  ...'Enter = , Left Right Up Down PageUp PageDown Home End Insert Delete'.split(' '),
];
/** Caps Lock and Num Lock are reported as modifiers too. */
const REAL_MODIFIERS = 63;

const key = (name: string, modifiers = 0, bytes?: string): Key => ({ type: 'key', name, modifiers, bytes });

export function characterKey(character: string): Key {
  const code = character.charCodeAt(0);
  if (code >= 0x20 && code !== 0x7f) return key(character, 0, character);
  const named = BY_CONTROL.get(character);
  if (named) return key(named, 0, character);
  return key(code === 0 ? ' ' : String.fromCharCode(code + 0x40).toLowerCase(), CTRL, character);
}

export function altKey(character: string): Key {
  const { name, modifiers } = characterKey(character);
  return key(name, modifiers | ALT, `\x1b${character}`);
}

export function ss3Key(letter: string): Key {
  const name = BY_LETTER.get(letter);
  return name ? key(name) : key('Unknown', 0, `\x1bO${letter}`);
}

/** `shifted` is what Shift makes of the key, and `latin` is the key in the same place on a Latin layout. */
function codeKey([code = 0, shifted, latin]: readonly number[], modifiers: number): Key | undefined {
  const named = KEYPAD[code - FIRST_KEYPAD_CODE] ?? (code < 0x80 && BY_CONTROL.get(String.fromCharCode(code)));
  if (named) return key(named, modifiers);
  const meant = modifiers & CTRL && code > 0x7f && latin ? latin : modifiers & SHIFT && shifted ? shifted : code;
  if (meant < 0x20 || meant > 0x10ffff || (meant >= 0xd800 && meant <= 0xf8ff)) return undefined;
  const character = String.fromCodePoint(meant);
  if (modifiers & ~(SHIFT | ALT) || character === ' ') return key([...character.toLowerCase()][0]!, modifiers);
  return key(modifiers & SHIFT ? [...character.toUpperCase()][0]! : character, modifiers & ~SHIFT);
}

/** `body` is all that lies between `ESC [` and the final character. */
export function csiInput(body: string, final: string): Input | undefined {
  const text = `\x1b[${body}${final}`;
  const mouse = /[Mm]/.test(final) && /^<(\d+);(\d+);(\d+)$/.exec(body)?.slice(1).map(Number);
  if (mouse)
    return { type: 'mouse', button: mouse[0]!, x: (mouse[1] || 1) - 1, y: (mouse[2] || 1) - 1, isUp: final === 'm' };
  if (/[^\d;:]/.test(body) || /[nt]/.test(final)) return { type: 'reply', text };
  if (body === '' && /[IO]/.test(final)) return { type: 'focus', isFocused: final === 'I' };

  const [first = [], second = [], third = []] = body.split(';').map((field) => field.split(':').map(Number));
  const [number = 0] = first;
  const modifiers = ((second[0] || 1) - 1) & REAL_MODIFIERS;
  const isRelease = second[1] === 3;
  if (isRelease) return undefined;
  if (final === 'u') return codeKey(first, modifiers);
  if (final === '~' && number === 27) return codeKey(third, modifiers);
  if (final === '~' && number === 201) return undefined;
  if (final === 'Z') return key('Tab', modifiers | SHIFT, text);
  if (final === 'R' && number > 1) return { type: 'reply', text };
  const name = final === '~' ? BY_NUMBER.get(number) : BY_LETTER.get(final);
  return name ? key(name, modifiers) : key('Unknown', 0, text);
}
