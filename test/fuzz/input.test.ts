// What the user's terminal sends, and the names of keys.
import fc from 'fast-check';
import { expect } from 'vitest';
import { keyNamed } from '../../src/core/store/setting-keys.ts';
import { encodeKeys } from '../../src/core/terminal/key-names.ts';
import { Decoder } from '../../src/tui/input/decoder.ts';
import { encodeKey, type PaneModes } from '../../src/tui/input/encode.ts';
import { idOf, LETTER_KEYS, NUMBER_KEYS, type Input, type Key } from '../../src/tui/input/keys.ts';
import { chunking, chunksOf, fuzz, mutated, wordsOf } from './fuzzing.ts';

const number = fc.oneof(
  fc.nat(130),
  fc.constantFrom('', 200, 201, 223, 304, 0xd800, 57399, 57414, 57441, 0x1f600, 0x110000, 2 ** 32, '9'.repeat(30)),
);
const fields = fc.array(fc.array(number, { minLength: 1, maxLength: 3 }), { maxLength: 3 });
const sequence = fc.oneof(
  fc
    .tuple(fc.constantFrom('', '', '', '<', '?'), fields, fc.constantFrom(...'uuu~~ABHPRZMmIOcnt'))
    .map(([mark, all, final]) => `\x1b[${mark}${all.map((one) => one.join(':')).join(';')}${final}`),
  fc.tuple(number, number, number).map((all) => `\x1b[<${all.join(';')}M`),
  fc
    .tuple(fc.constantFrom(']11;', 'P>|', '_Gi=', '[200~'), fc.constantFrom(0, 5, 509, 510, 511, 512, 513))
    .chain(([start, length]) =>
      fc.constantFrom('\x07', '\x1b\\', '\x1b[201~').map((end) => `\x1b${start}${'x'.repeat(length)}${end}`),
    ),
  wordsOf([...'aO[]P_\x1b\r\x03é😀'], 3),
);
const stream = mutated(
  fc.array(sequence, { maxLength: 6 }).map((all) => all.join('')),
  [...'\x1b[];:<u~\x07', '\x1b[200~', '\x1b[201~', '\x1b\\'],
).map((text) => Buffer.from(text));

function decoded(...chunks: Buffer[]): Input[] {
  const decoder = new Decoder();
  return [...chunks.flatMap((chunk) => decoder.feed(chunk)), ...decoder.giveUp()];
}

const pane = (isKitty: boolean, modifiesOtherKeys = false) =>
  ({ modes: { applicationCursorKeysMode: false }, keyboard: { isKitty, modifiesOtherKeys } }) as PaneModes;

fuzz(
  'keys: any stream gives sound input, and the same however it is cut',
  fc.tuple(stream, chunking),
  ([bytes, cuts]) => {
    const inputs = decoded(bytes);
    expect(decoded(...chunksOf(bytes, cuts))).toEqual(inputs);
    for (const input of inputs) {
      if (input.type === 'paste') expect(input.text).not.toContain('\x1b[201~');
      if (input.type === 'mouse') for (const n of [input.button, input.x, input.y]) expect(n).toBeGreaterThanOrEqual(0);
      if (input.type !== 'key') continue;
      expect(input.name).toMatch(/^(.|[A-Z]\w+)$/su);
      for (const modes of [pane(true), pane(false), pane(false, true)])
        expect(encodeKey(input, modes)).not.toMatch(/undefined|NaN|\p{Cs}/u);
    }
  },
);

const name = fc.constantFrom(
  ...'az1/ é',
  'Enter',
  'Tab',
  'Escape',
  'Backspace',
  ...Object.keys({ ...LETTER_KEYS, ...NUMBER_KEYS }),
);
// Shift and a character is another character.
const key = fc
  .record({ type: fc.constant('key' as const), name, modifiers: fc.nat(15) })
  .filter(({ name, modifiers }) => name.length > 1 || !(modifiers & 1));

fuzz('keys: one that is passed to an Octopus in a pane is the same key there', key, (one) => {
  const inputs = decoded(Buffer.from(encodeKey(one, pane(true))));
  expect(inputs.map((input) => input.type === 'key' && idOf(input))).toEqual([idOf(one)]);
});

const SPELLINGS = [
  'C-',
  'M-',
  'S-',
  'ctrl+',
  'Alt-',
  '^',
  'a',
  'Z',
  '-',
  '+',
  'F1',
  'f12',
  'Up',
  'pgdn',
  'Space',
  'btab',
  'ß',
  'İ',
];
fuzz(
  'key names: a name has one spelling, which is the key that typing it sends',
  mutated(wordsOf(SPELLINGS, 3), SPELLINGS),
  (text) => {
    const id = keyNamed(text);
    if (id) expect(keyNamed(id)).toBe(id);
    const sent = encodeKeys([id ?? text], { applicationCursorKeysMode: false }).map(({ data }) => data);
    if (id && /(Up|F\d+|PageDown)$/.test(id)) expect(idOf(decoded(Buffer.from(sent.join('')))[0] as Key)).toBe(id);
  },
);
