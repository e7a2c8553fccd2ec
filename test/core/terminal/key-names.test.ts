import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeKeys } from '../../../src/core/terminal/key-names.ts';

const encode = (...keys: string[]) => encodeKeys(keys, { applicationCursorKeysMode: false });

test.each([
  ['Enter', '\r', 'submit'],
  ['enter', '\r', 'submit'],
  ['C-j', '\n', 'submit'],
  ['C-c', '\x03', 'discard'],
  ['^C', '\x03', 'discard'],
  ['C-u', '\x15', 'discard'],
  ['BSpace', '\x7f', 'erase'],
  ['Escape', '\x1b', 'escape'],
  ['Space', ' ', 'text'],
  ['C-Space', '\0', 'other'],
  ['C-\\', '\x1c', 'other'],
  ['M-x', '\x1bx', 'other'],
  ['M--', '\x1b-', 'other'],
  ['C-M-a', '\x1b\x01', 'other'],
  ['M-Enter', '\x1b\r', 'other'],
  ['Tab', '\t', 'other'],
  ['BTab', '\x1b[Z', 'other'],
  ['Up', '\x1b[A', 'other'],
  ['S-Up', '\x1b[1;2A', 'other'],
  ['C-S-End', '\x1b[1;6F', 'other'],
  ['F1', '\x1bOP', 'other'],
  ['F5', '\x1b[15~', 'other'],
  ['PageUp', '\x1b[5~', 'other'],
  ['PPage', '\x1b[5~', 'other'],
  ['C-DC', '\x1b[3;5~', 'other'],
  ['ls -l', 'ls -l', 'text'],
  ['C-sharp', 'C-sharp', 'text'],
  ['constructor', 'constructor', 'text'],
  ['語', '語', 'text'],
])('%s', (key, data, kind) => {
  expect(encode(key)).toEqual([{ data, kind }]);
});

test('cursor keys follow the mode that the program chose', () => {
  const keys = encodeKeys(['Up', 'Home', 'S-Up'], { applicationCursorKeysMode: true });
  expect(keys.map(({ data }) => data)).toEqual(['\x1bOA', '\x1bOH', '\x1b[1;2A']);
});

test('a line end in text is one Enter', () => {
  expect(encode('a\r\nb', '').map(({ kind }) => kind)).toEqual(['text', 'submit', 'text']);
});

test('text presses no key but Enter and Tab', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (text) => {
      for (const { data } of encode(`text ${text}`)) expect(data).toMatch(/^([\r\t]|\P{Cc}+)$/u);
    }),
  );
});
