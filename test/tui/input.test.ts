import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Emulator } from '../../src/core/terminal/emulator.ts';
import { COMMANDS } from '../../src/tui/commands.ts';
import { Decoder } from '../../src/tui/input/decoder.ts';
import { encodeKey, typingOf } from '../../src/tui/input/encode.ts';
import { idOf } from '../../src/tui/input/keys.ts';

function decode(...chunks: (string | Buffer)[]) {
  const decoder = new Decoder();
  return [...chunks.flatMap((chunk) => decoder.feed(Buffer.from(chunk))), ...decoder.giveUp()];
}

const names = (...chunks: string[]) => decode(...chunks).map((one) => (one.type === 'key' ? idOf(one) : one.type));

const SEQUENCES = {
  a: 'a',
  語: '語',
  '🐙': '🐙',
  '\0': 'C-Space',
  '\n': 'C-j',
  '\r': 'Enter',
  '\x7f': 'Backspace',
  '\x1bP': 'M-P',
  '\x1b\r': 'M-Enter',
  '\x1bOA': 'Up',
  '\x1b[1;5D': 'C-Left',
  '\x1b[1~': 'Home',
  '\x1b[15;2~': 'S-F5',
  '\x1b[Z': 'S-Tab',
  '\x1b[13;2u': 'S-Enter',
  '\x1b[27;2;13~': 'S-Enter',
  '\x1b[27;2;37~': '%',
  '\x1b[27u': 'Escape',
  '\x1b[32;133u': 'C-Space',
  '\x1b[1089::99;5u': 'C-c',
  '\x1b[57414u': 'Enter',
  '\x1b[<65;40;12M': 'mouse',
  '\x1b[I': 'focus',
  '\x1b[?62;22c': 'reply',
  '\x1b]11;rgb:1111/2222/3333\x07': 'reply',
  '\x1b]10;rgb:11/22/33\x1b\\': 'reply',
  '\x1b[200~one\r\x1b[Atwo\x1b\x1b[201~': 'paste',
};

test('each sequence is the key or report that its terminal means', () => {
  for (const [bytes, name] of Object.entries(SEQUENCES)) expect(names(bytes), bytes).toEqual([name]);
});

test('the same input comes out however the bytes are cut', () => {
  const piece = fc.oneof(
    fc.constantFrom(...Object.keys(SEQUENCES), '\x1b', '\x1b[', '\x1b]', '\x1bO', ';', '1', '\x1b[200~', '\x1b[201~'),
    fc.uint8Array({ maxLength: 3 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), fc.array(fc.nat(120), { maxLength: 40 }), (pieces, places) => {
      const bytes = Buffer.concat(pieces.map((one) => Buffer.from(one)));
      const cuts = [0, ...places.toSorted((a, b) => a - b), Infinity];
      const whole = decode(bytes);
      expect(decode(...cuts.slice(1).map((cut, at) => bytes.subarray(cuts[at], cut)))).toEqual(whole);
      expect(decode(...[...bytes].map((byte) => Buffer.of(byte)))).toEqual(whole);
    }),
    { numRuns: 1000 },
  );
});

test('Esc before a mouse report is one Esc, and half a report is never typed', () => {
  expect(names('\x1b', '\x1b[<35;8;8M')).toEqual(['Escape', 'mouse']);
  expect(names('\x1b[<65;40;')).toEqual([]);
});

test('it waits a moment for what may be a key, and long for what cannot be', () => {
  const patience = (text: string, awaitsReply = false) => {
    const decoder = Object.assign(new Decoder(), { awaitsReply });
    decoder.feed(Buffer.from(text));
    return decoder.patienceMs;
  };
  expect(Math.max(patience('\x1b'), patience('\x1b]'))).toBeLessThan(50);
  expect(Math.min(patience('\x1b[<'), patience('\x1b]', true))).toBeGreaterThan(500);
  expect(patience('a')).toBeUndefined();
});

test('a paste too large to deliver is refused whole', () => {
  expect(names('\x1b[200~', ...Array(17).fill('x'.repeat(2 ** 20)), '\x1b[201~a')).toEqual(['oversized-paste', 'a']);
});

test.each([
  ['', '\x1b[13;2u', '\r', 'submit'],
  ['\x1b[>1u', '\x1b[13;2u', '\x1b[13;2u', 'other'],
  ['\x1b[>1u', '\x1b[27;2;13~', '\x1b[13;2u', 'other'],
  ['\x1b[>1u\x1b[<u', '\x1b[13;2u', '\r', 'submit'],
  ['\x1b[?1049h\x1b[>7u\x1b[?1049l', '\x1b[99;5u', '\x03', 'discard'],
  ['\x1b[>4;2m', '\x1b[13;2u', '\x1b[27;2;13~', 'other'],
  ['\x1b[>4;2m', '\x1b[97;5u', '\x01', 'other'],
  ['\x1b[>1u', '\n', '\n', 'submit'],
  ['\x1b[>1u', '\x1b[27u', '\x1b[27u', 'escape'],
  ['', '\x1b[27u', '\x1b', 'escape'],
  ['', '\x1b[98;3u', '\x1bb', 'other'],
  ['', '\x1b[9;2u', '\x1b[Z', 'other'],
  ['\x1b[?1h', '\x1b[A', '\x1bOA', 'other'],
  ['', '\x1bOA', '\x1b[A', 'other'],
])('after %j, a pane gets %j as %j', (modes, typed, sent, kind) => {
  const emulator = new Emulator({ cols: 10, rows: 2 }, 0);
  emulator.write(modes);
  const [key] = decode(typed);
  expect([encodeKey(key, emulator), typingOf(key, sent)]).toEqual([sent, kind]);
});

test('no key has two commands', () => {
  const keys = COMMANDS.flatMap(({ scope, keys }) => keys.map((key) => `${scope} ${key}`));
  expect(new Set(keys).size).toBe(keys.length);
});
