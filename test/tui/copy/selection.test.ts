import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textBetween } from '../../../src/core/terminal/reflow.ts';
import { Drag } from '../../../src/tui/copy/drag.ts';
import { spanIn } from '../../../src/tui/copy/selection.ts';
import { anyLines, anySize, CODER, FLAG, printed, read, SEEDED } from './reading.ts';

const clustersOf = (text: string) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
const tidy = (lines: string[]) =>
  lines
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n+$/, '');

test('everything copied is what was printed, whatever the widths', () => {
  fc.assert(
    fc.property(anyLines, anySize, anySize, (lines, before, size) => {
      expect(read(printed(lines, before), { size }).press('gvG$').copied()).toBe(tidy(lines));
    }),
    SEEDED,
  );
});

test('a selection between two characters is the text between them, in either direction', () => {
  fc.assert(
    fc.property(anyLines, anySize, fc.nat(), fc.nat(), (padded, size, one, other) => {
      const lines = padded.map((line) => `${line}.`);
      const places = clustersOf(lines.join('\n')).flatMap((character, at) => (character === '\n' ? [] : [at]));
      const [from, to] = [one % places.length, other % places.length];
      const move = (steps: number) => (steps === 0 ? '' : steps > 0 ? `${steps}l` : `${-steps}h`);
      const copied = read(printed(lines, size))
        .press(`g${move(from)}v${move(to - from)}`)
        .copied();
      const wanted = clustersOf(lines.join('\n')).slice(places[Math.min(from, to)], places[Math.max(from, to)] + 1);
      expect(copied).toBe(wanted.join(''));
    }),
    SEEDED,
  );
});

test('whatever the keys, the cursor is in view and the copy is what is highlighted', () => {
  const keys = fc.array(fc.constantFrom(...'hjklwbeWBE0^$HML{}%gGzovVJK3\x16\x15\x04\x02\x06', 'fb', 'T-', ';'));
  fc.assert(
    fc.property(anyLines, anySize, keys, keys, (lines, size, before, after) => {
      const { reader, viewport, press, copied } = read(printed(lines, size));
      for (const key of [...before, ' ', ...after]) {
        press(key);
        expect(viewport.yOf(viewport.cursor)).toBeGreaterThanOrEqual(0);
      }
      if (!reader.selection) return;
      let marked = '';
      for (let row = viewport.rowOf({ line: 0, col: 0 }); row; row = viewport.beside(row, 1)) {
        marked += textBetween(row.cells, ...(spanIn(viewport, reader.selection, row) ?? [0, 0]));
      }
      expect(copied().replace(/\s/g, '')).toBe(marked.replace(/\s/g, ''));
    }),
    { ...SEEDED, numRuns: 400 },
  );
});

test('a flag and a joined emoji are copied whole, from the screen and from the history', () => {
  for (const below of [0, 20]) {
    const reading = read(printed([`a${FLAG}${CODER}b`, ...Array(below).fill('')]));
    expect(reading.press('glv').copied()).toBe(FLAG);
    expect(reading.press('l').copied()).toBe(FLAG + CODER);
  }
});

test('a rectangle takes the same columns of each row, and cuts no wide character', () => {
  const reading = read(printed(['id name  size', '1  語語語 12', '2', '3  gamma 7']));
  expect(reading.press('gw\x163j4l').copied()).toBe('name\n語語語\n\ngamma');
});

test('emacs keys leave out the character under the cursor', () => {
  const reading = read(printed(['one, two three']), { isVi: false });
  expect(reading.press('\x01\0\x1bf\x1bf').copied()).toBe('one, two');
  expect(reading.press('\x05').copied()).toBe('one, two three');
});

test('a line of thousands of rows is copied as one', () => {
  const long = 'some words   '.repeat(2000).trim();
  expect(
    read(printed(['a', long, 'b'], { cols: 10, rows: 5 }))
      .press('gVG')
      .copied(),
  ).toBe(`a\n${long}\nb`);
});

test('a selection over the limit gives nothing', () => {
  expect(
    read(printed(['12345', '67890']))
      .press('gVG')
      .copied(8),
  ).toBeUndefined();
});

test.each([
  [6, 'src/a-b/main.ts:12'],
  [28, 'https://example.com/?q=1'],
  [0, 'at'],
])('a double click takes a whole path, without what surrounds it', (x, wanted) => {
  const reading = read(printed(['at (src/a-b/main.ts:12), https://example.com/?q=1.'], { cols: 30, rows: 4 }));
  new Drag(reading.reader, { x, y: 0, clicks: 2 }, () => {}).follow();
  expect(reading.copied()).toBe(wanted);
});
