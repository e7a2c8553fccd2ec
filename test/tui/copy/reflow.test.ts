import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textBetween } from '../../../src/core/terminal/reflow.ts';
import { widthOf } from '../../../src/tui/screen/text.ts';
import { anyLines, anySize, printed, read, SEEDED } from './reading.ts';

const numbered = (count: number, width = 0) =>
  Array.from({ length: count }, (_, index) => `line ${index + 1} `.padEnd(width, '.').trim());

function allRows({ viewport }) {
  const rows = [];
  for (let row = viewport.rowOf({ line: 0, col: 0 }); row; row = viewport.beside(row, 1)) rows.push(row);
  return rows;
}

const textOfRow = ({ cells, col, end }) => textBetween(cells, col, end).trimEnd();

test('it opens on just what the screen shows, with the cursor where it was', () => {
  fc.assert(
    fc.property(anyLines, anySize, (lines, size) => {
      const emulator = printed(lines, size);
      const { shown, viewport } = read(emulator);
      expect(shown()).toEqual(emulator.textRows().map(({ text }) => text.trimEnd()));
      expect(viewport.yOf(viewport.cursor)).toBe(emulator.cursor.y);
    }),
    SEEDED,
  );
});

test('at another width the rows are those that a terminal of that width would have', () => {
  fc.assert(
    fc.property(anyLines, anySize, anySize, (padded, before, after) => {
      const lines = [...padded.map((line) => line.trimEnd()), '$'];
      const reflowed = allRows(read(printed(lines, before), { size: after })).map(textOfRow);
      const direct = printed(lines, { cols: after.cols, rows: 1500 }).textRows();
      expect(reflowed.join('\n').trimEnd()).toBe(
        direct
          .map(({ text }) => text.trimEnd())
          .join('\n')
          .trimEnd(),
      );
      for (const row of reflowed) expect(widthOf(row)).toBeLessThanOrEqual(after.cols);
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test('rows are the same going up as going down', () => {
  fc.assert(
    fc.property(anyLines, anySize, anySize, (lines, before, size) => {
      const reading = read(printed(lines, before), { size });
      const rows = allRows(reading);
      expect(rows.map((row) => reading.viewport.beside(row, -1))).toEqual([undefined, ...rows.slice(0, -1)]);
    }),
    { ...SEEDED, numRuns: 50 },
  );
});

test('the top line stays through any resizing', () => {
  const { viewport, shown } = read(printed(numbered(500, 75), { cols: 40, rows: 20 }));
  viewport.scroll(-103);
  const before = shown();
  viewport.resize({ cols: 120, rows: 20 }, false);
  expect(shown()[0]).toBe('line 439 '.padEnd(75, '.'));
  for (const cols of [7, 1, 33, 40]) viewport.resize({ cols, rows: 20 }, false);
  expect(shown()).toEqual(before);
});

test('it stays as it was while the history is overwritten and cleared', () => {
  const emulator = printed(numbered(3000, 30), { cols: 40, rows: 6 }, 1000);
  const reading = read(emulator);
  emulator.write(`${'\r\nsomething else that is fairly long'.repeat(5000)}\x1b[3J\x1b[2J`);
  expect(reading.press('gVG').copied()).toBe(numbered(3000, 30).slice(-1006).join('\n'));
});

test('above the alternate screen lies all that it covers', () => {
  const emulator = printed(numbered(8));
  emulator.write('\x1b[?1049h\x1b[Heditor');
  const reading = read(emulator);
  expect(reading.shown()[0]).toBe('editor');
  expect(reading.press('gVG').copied()).toBe([...numbered(8), 'editor'].join('\n'));
});

test('a row that was drawn over is not joined to the one below', () => {
  const emulator = printed(['x'.repeat(45)]);
  emulator.write('\x1b[1;4H\x1b[K');
  expect(read(emulator).shown().slice(0, 2)).toEqual(['xxx', 'xxxxx']);
});

test('scrolling unpacks only what it shows', () => {
  const emulator = printed(numbered(50_000), { cols: 40, rows: 6 }, 100_000);
  const lent = emulator.history.lend();
  const touched = new Set();
  emulator.history.lend = () =>
    lent.map(({ count, bytes }, index) => ({
      count,
      get bytes() {
        touched.add(index);
        return bytes;
      },
    }));
  expect(read(emulator).press('\x02\x02g\x06').shown()[0]).toBe('line 5');
  expect(lent.length).toBeGreaterThan(30);
  expect(touched.size).toBeLessThanOrEqual(3);
});
