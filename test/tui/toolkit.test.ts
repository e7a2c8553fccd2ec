import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NARROW_TEXT, unicode } from '../../src/core/terminal/unicode.ts';
import { Decoder } from '../../src/tui/input/decoder.ts';
import { Frame } from '../../src/tui/screen/frame.ts';
import { Surface } from '../../src/tui/screen/surface.ts';
import { truncate, widthOf, wrap } from '../../src/tui/screen/text.ts';
import { Pager } from '../../src/tui/widgets/pager.ts';
import { matching } from '../../src/tui/widgets/picker.ts';
import { TextField } from '../../src/tui/widgets/text-field.ts';

const plain = (glyphs) => glyphs.map(({ text }) => text).join('');

function drawn(cols: number, rows: number, draw: (surface: Surface) => void) {
  const frame = new Frame({ cols, rows });
  draw(Surface.of(frame));
  const row = (y: number) => Array.from({ length: cols }, (_, x) => frame.grid.textAt(y * cols + x)).join('');
  return Array.from({ length: rows }, (_, y) => row(y).trimEnd());
}

test('text is measured and cut by columns, never inside a cluster', () => {
  expect(['語', 'e\u0301', '👩‍💻', '🇵🇹', '⚠️'].map(widthOf)).toEqual([2, 1, 2, 2, 2]);
  expect(plain(truncate('ab👩‍💻cd', 5))).toBe('ab👩‍💻…');
  expect(plain(truncate('ab👩‍💻cd', 4))).toBe('ab…');
});

test('the characters that skip the width tables are all one column in them', () => {
  const narrow = Array.from({ length: 0x3000 }, (_, code) => code).filter((code) =>
    NARROW_TEXT.test(String.fromCharCode(code)),
  );
  const letter = unicode.charProperties(0x61, 0);
  expect(narrow.filter((code) => (unicode.charProperties(code, letter) & 7) !== 2)).toEqual([]);
});

test('wrapping keeps within the width and loses nothing but spaces', () => {
  const text = fc.array(fc.constantFrom('a', 'word', ' ', '語', '👩‍💻'), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(text, fc.integer({ min: 2, max: 20 }), fc.nat(6), (parts, cols, indent) => {
      const rows = wrap(parts.join(''), cols, indent);
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(cols);
      expect(rows.map(plain).join('').replaceAll(' ', '')).toBe(parts.join('').replaceAll(' ', ''));
    }),
    { numRuns: 500 },
  );
});

test('nothing lands outside a part, and a control character never reaches the grid', () => {
  const rows = drawn(8, 3, (screen) => {
    const part = screen.part({ x: 1, y: 1, cols: 5, rows: 1 });
    part.part({ x: -1, y: -1, cols: 20, rows: 3 }).lines(['above', '語a\x1bb語', 'below']);
  });
  expect(rows).toEqual(['', '  a\ufffdb', '']);
});

test('a pager reaches both ends of wrapped text, and no further', () => {
  const pager = new Pager();
  const pages = { length: 3, rowsOf: (line) => [`${line}a`, `${line}b`] };
  const after = (key: string) => (pager.scroll(key), drawn(4, 3, (screen) => pager.draw(screen, pages)).join(' '));
  expect(['Up', 'Down', 'End', 'Down', 'PageUp', 'Home'].map(after)).toEqual([
    '0a 0b 1a',
    '0b 1a 1b',
    '1b 2a 2b',
    '1b 2a 2b',
    '0b 1a 1b',
    '0a 0b 1a',
  ]);
});

test('a filter puts the closest names first, whatever their case or accents', () => {
  const items = ['rest of the suite', 'unit test', 'Tést runner', 'build', 'TEST'].map((name) => ({ name }));
  expect(matching(items, 'test').map(({ name }) => name)).toEqual([
    'TEST',
    'Tést runner',
    'unit test',
    'rest of the suite',
  ]);
});

test('a text field edits by whole characters, and takes a paste as one line', () => {
  const field = new TextField('a👩‍💻b');
  for (const key of new Decoder().feed(Buffer.from('\x1b[D\x7f語\x05'))) field.key(key);
  field.insert('c\r\nd\n');
  expect(field.value).toBe('a語bc d');
});
