import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyNamed, keysOf } from '../../src/core/store/setting-keys.ts';
import { SettingsFile } from '../../src/core/store/settings-file.ts';
import { shellWord } from '../../src/core/text.ts';
import { KEY_RULES } from '../../src/tui/commands.ts';
import { Decoder } from '../../src/tui/input/decoder.ts';
import { idOf, labelOf } from '../../src/tui/input/keys.ts';
import { argumentsOf } from '../../src/tui/palette/line.ts';
import { ROOT, scratchDir, writeFile } from '../support/scratch.ts';

test('no two default keys clash', () => {
  expect(KEY_RULES.resolve(new Map(), 'C-Space').clashes).toEqual([]);
});

test('a key is known by the name that the decoder, the screen or tmux gives it', () => {
  for (const bytes of [
    'x',
    'X',
    '-',
    '+',
    'é',
    ' ',
    '\0',
    '\x01',
    '\x1bh',
    '\x1b-',
    '\x1b[1;5D',
    '\x1b[Z',
    '\x1b[15~',
  ]) {
    const id = idOf(new Decoder().feed(Buffer.from(bytes))[0]);
    expect([keyNamed(id), keyNamed(labelOf(id))]).toEqual([id, id]);
  }
  expect(['^A', 'PPage', 'BTab', 'shift+a', 'alt-ctrl-X'].map(keyNamed)).toEqual([
    'C-a',
    'PageUp',
    'S-Tab',
    'A',
    'C-M-x',
  ]);
});

test.each([
  ['zz', 'not a key'],
  ['C-i', 'not a key'],
  ['no-leader x', 'could not be typed'],
  ['Esc', 'always cancels'],
  [true, 'a key in quotes'],
])('the binding %s is refused', (given, cause) => {
  expect(() => KEY_RULES.check('zoom', keysOf('zoom', given), new Map())).toThrow(cause);
});

test.each([
  [
    '[keys] # mine\nzoom = [\n  "#", # first\n  "z",\n] # why\nfind = "F"\n',
    '[keys] # mine\nzoom = "Z" # why\nfind = "F"\n',
  ],
  ['keys.find = "F"\nmouse = false\n', 'keys.find = "F"\nkeys.zoom = "Z"\nmouse = false\n'],
  ['mouse = false\r\n', 'mouse = false\r\n\r\n[keys]\r\nzoom = "Z"\r\n'],
])('binding a key keeps the rest of the file %#', async (before, after) => {
  const file = writeFile(path.join(scratchDir(), 'config.toml'), before);
  await new SettingsFile(file, () => {}, KEY_RULES).set('keys.zoom', ['Z']);
  expect(fs.readFileSync(file, 'utf8')).toBe(after);
});

test.each(['tmux.md', 'settings.md'])(
  'the example in %s is a good file, and leaves no command without a key unasked',
  (page) => {
    const [, example] = /```toml\n([^]*?)```/.exec(fs.readFileSync(path.join(ROOT, 'docs', page), 'utf8'));
    const file = new SettingsFile(writeFile(path.join(scratchDir(), 'config.toml'), example), () => {}, KEY_RULES);
    file.reload();
    expect(file.problem).toBeUndefined();
    const [before, after] = [new Map(), file.bindings].map((bindings) => KEY_RULES.resolve(bindings, 'C-a').keys);
    const lost = [...after].filter(
      ([name, keys]) => !keys.length && before.get(name).length && !file.bindings.has(name),
    );
    expect(lost).toEqual([]);
  },
);

test('a typed line gives back the words that were quoted into it, and expands nothing', () => {
  const word = fc.string({ unit: fc.constantFrom(...`a '"\\$#語`) });
  fc.assert(
    fc.property(fc.array(word), fc.constantFrom('', ' '), (words, edge) => {
      expect(argumentsOf(edge + words.map(shellWord).join('  ') + edge)).toEqual(words);
    }),
  );
  expect(argumentsOf('run "a \\"b\\" $HOME\\n" c\\ d')).toEqual(['run', 'a "b" $HOME\\n', 'c d']);
});
