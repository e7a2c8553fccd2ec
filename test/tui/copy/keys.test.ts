import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wantsVi } from '../../../src/tui/copy/keys.ts';
import { encodePointer } from '../../../src/tui/copy/reports.ts';
import { matchesOf } from '../../../src/tui/copy/labels.ts';
import { Search } from '../../../src/tui/copy/search.ts';
import { Slices } from '../../../src/tui/copy/slices.ts';
import { anyLines, anySize, finish, printed, read, SEEDED } from './reading.ts';

const TEXT = ['  call(a.b, [c]) 語語 end', 'x', 'a longer third line', '', 'last one'];

test.each([
  ['^', 'call(a.b, [c]) 語語 end'],
  ['2w', '(a.b, [c]) 語語 end'],
  ['2W', '[c]) 語語 end'],
  ['e', 'l(a.b, [c]) 語語 end'],
  ['$2b', '語語 end'],
  ['$w', 'x'],
  ['%', ') 語語 end'],
  ['2fa', 'a.b, [c]) 語語 end'],
  ['f語l', '語 end'],
  ['tc;', '[c]) 語語 end'],
  ['$Fc;,', 'c]) 語語 end'],
  ['9ljj', 'third line'],
  ['}j', 'last one'],
  ['G', 'e'],
  ['99999j', ''],
  ['^Xjj\x1bx', 'call(a.b, [c]) 語語 end'],
])('in vi, %j from the top leads to %j', (keys, rest) => {
  expect(read(printed(TEXT)).press(`g${keys}`).rest()).toBe(rest);
});

test.each([
  ['\x1bf', '(a.b, [c]) 語語 end'],
  ['\x05\x1bb', 'end'],
  ['\x1b2\x0e\x1b12\x06', 'rd line'],
  ['\x05\x06', 'x'],
])('in emacs, %j from the top leads to %j', (keys, rest) => {
  expect(read(printed(TEXT), { isVi: false }).press(`\x1b<${keys}`).rest()).toBe(rest);
});

test('a page keeps two rows of the last, and the position says how far back it is', () => {
  const reading = read(
    printed(
      Array.from({ length: 100 }, (_, index) => `${index}`),
      { cols: 9, rows: 10 },
    ),
  );
  expect(reading.press('\x02').shown()[0]).toBe('82');
  expect(reading.press('\x15').viewport.position).toEqual({ back: 13, most: 90 });
  expect(reading.press('H').rest()).toBe('77');
  expect(reading.press('G').viewport.isAtEnd).toBe(true);
});

test('the keys follow the editor unless they are set', () => {
  const editors = ['/usr/bin/nvim', 'vim -u /a/b', '/home/david/bin/nano', undefined];
  expect(editors.map((EDITOR) => wantsVi('auto', { EDITOR }))).toEqual([true, true, false, false]);
  expect(wantsVi('auto', { VISUAL: 'emacs', EDITOR: 'vi' })).toBe(false);
  expect(wantsVi('vi', {})).toBe(true);
});

test('a search counts every match across wrapped rows, and visits each in turn', () => {
  const needles = fc.constantFrom('a', 'aa', 'b-', '語a', 'a e\u0301', '😀');
  fc.assert(
    fc.property(anyLines, anySize, needles, (lines, size, needle) => {
      const { reader, press, copied } = read(printed(lines, size));
      const total = lines.join('\n').split(needle).length - 1;
      const search = (reader.search = new Search(reader.text, needle));
      finish(search.count());
      expect(search.total).toBe(total);
      const seen = Array.from({ length: total }, () => press('n') && search.numberOf(reader.cursor));
      expect(seen.map((number) => (seen[0] - number + total) % total)).toEqual([...seen.keys()]);
      if ((reader.selection = reader.match)) expect(copied()).toBe(needle);
    }),
    SEEDED,
  );
});

test('a search minds case only when it has a capital', () => {
  const { reader } = read(printed(['Élan e\u0301lan élan a.c abc (']));
  const count = (text: string, search = new Search(reader.text, text)) => (finish(search.count()), search.total);
  expect(['élan', 'Élan', 'A\\Sc', 'a\\Sc'].map((text) => count(text))).toEqual([3, 1, 0, 2]);
});

test.each([
  ['err.*42', ['error at 42']],
  ['^\\w+$', ['ok']],
  ['[[:digit:]]+\\>', ['42', '1', '0']],
  ['\\<at|\\-', ['at', '-']],
  ['z*', []],
  ['f(1)', ['f(1)']],
  ['a[', ['a[']],
])('a search for %s finds its text, and what it matches as a regular expression', (text, wanted) => {
  const { reader, press, copied } = read(printed(['error at 42', 'ok', '😀 f(1) - a[0] cat'], { cols: 8, rows: 5 }));
  const search = (reader.search = new Search(reader.text, text));
  finish(search.count());
  const found = Array.from({ length: search.total }, () => {
    reader.selection = undefined;
    press('n');
    reader.selection = reader.match;
    return copied();
  });
  expect(found.sort()).toEqual(wanted.sort());
});

test('a pattern that would never end is given up, and says so', () => {
  const { reader } = read(printed(['aab', ...Array(200).fill('a'.repeat(60))]));
  const search = (reader.search = new Search(reader.text, '(a+)+b'));
  finish(search.count());
  expect([matchesOf(reader), search.spansIn(0)]).toEqual(['too slow a pattern', []]);
});

test('a match is found where a very long line is cut into pieces', () => {
  const { reader } = read(printed([`${'.'.repeat(5117)}needle${'.'.repeat(6000)}`], { cols: 10, rows: 5 }));
  expect(finish(new Search(reader.text, 'needle').find(reader.cursor, -1))).toEqual({ line: 0, col: 5117 });
});

test('long work lets other work in, and can be dropped', async () => {
  const slices = new Slices(() => {});
  let steps = 0;
  slices.start(
    (function* () {
      for (;;) yield void steps++;
    })(),
  );
  const { ended } = slices;
  await new Promise(setImmediate);
  slices.stop();
  await ended;
  const done = steps;
  await new Promise(setImmediate);
  expect([done > 0, steps, slices.ended]).toEqual([true, done, undefined]);
});

test.each([
  ['vt200', 'sgr', 'up', 2, 4, '\x1b[<2;5;3m'],
  ['vt200', 'sgr', 'drag', 32, 4, undefined],
  ['drag', 'sgr', 'move', 35, 4, undefined],
  ['any', 'sgr-pixels', 'move', 35, 4, '\x1b[<35;36;40M'],
  ['vt200', 'default', 'up', 16, 200, '\x1b[M3\xe9#'],
  ['vt200', 'default', 'down', 0, 300, undefined],
  ['x10', 'default', 'down', 17, 4, '\x1b[M!%#'],
  ['x10', 'default', 'up', 0, 4, undefined],
])(
  'with %s tracking and %s encoding, %s is told as the program expects',
  (tracking, encoding, kind, button, x, sent) => {
    const report = encodePointer({ kind, report: { button }, x, y: 2 }, { tracking, encoding });
    expect(report && Buffer.from(report).toString('latin1')).toBe(sent);
  },
);
