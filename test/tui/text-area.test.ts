import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ALT, CTRL, type Key } from '../../src/tui/input/keys.ts';
import { Frame } from '../../src/tui/screen/frame.ts';
import { Surface } from '../../src/tui/screen/surface.ts';
import { widthOf } from '../../src/tui/screen/text.ts';
import { themeFor } from '../../src/tui/screen/theme.ts';
import { TextArea } from '../../src/tui/widgets/text-area.ts';

const theme = themeFor('true', 0x16171e);
const keyOf = (id: string): Key => {
  const [, held, name] = /^(?:([CM])-)?(.+)$/su.exec(id);
  return { type: 'key', name, modifiers: { C: CTRL, M: ALT }[held] ?? 0 };
};
const press = (area: TextArea, ...ids: string[]) => ids.map((id) => area.key(keyOf(id))).at(-1);
const holding = (text: string) => Object.assign(new TextArea(), { value: text });

function drawn(area: TextArea, cols: number, rows = area.rows(cols)) {
  const surface = Surface.of(new Frame({ cols, rows }));
  const lines: { text: string }[][] = [];
  let cursor: { x: number; y: number };
  surface.write = (_, y, text) => ((lines[y] ??= text as never), 0);
  surface.cursor = (x, y) => void (cursor = { x, y });
  area.draw(surface, theme, {});
  return { lines: lines.map((line) => line.map(({ text }) => text).join('')), cursor };
}

const CHARACTERS = ['a', 'b', ' ', ' ', '.', '\n', '漢', 'e\u0301', '👩‍👩‍👧', '🇧🇷'];
const characters = fc.array(fc.constantFrom(...CHARACTERS), { maxLength: 40 });
// prettier-ignore
const KEYS = ['Left', 'Right', 'Up', 'Down', 'Home', 'End', 'M-b', 'M-f', 'Backspace', 'Delete', 'C-w', 'C-u', 'C-k', 'M-d', 'C-y'];

test('it edits as a list of whole characters would, even when they come a code point at a time', () => {
  const steps = fc.array(fc.constantFrom(...CHARACTERS, 'Left', 'Right', 'Backspace', 'Delete'), { maxLength: 80 });
  fc.assert(
    fc.property(steps, (all) => {
      const [area, before, after] = [new TextArea(), [], []];
      for (const step of all) {
        if (CHARACTERS.includes(step)) [...step].forEach((point) => area.insert(point));
        else press(area, step);
        if (step === 'Left') after.unshift(...before.splice(-1));
        else if (step === 'Right') before.push(...after.splice(0, 1));
        else if (step === 'Backspace') before.pop();
        else if (step === 'Delete') after.shift();
        else before.push(step);
      }
      area.insert('|');
      expect(area.value).toBe([...before, '|', ...after].join(''));
    }),
  );
});

test('after any keys its rows fit and hold all of the text, and the cursor is in view', () => {
  const keys = fc.array(fc.constantFrom(...KEYS), { maxLength: 30 });
  fc.assert(
    fc.property(characters, keys, fc.integer({ min: 8, max: 30 }), (text, ids, cols) => {
      const area = holding(text.join(''));
      area.rows(cols);
      press(area, ...ids);
      const { lines } = drawn(area, cols);
      expect(lines.join('')).toBe(area.value.replaceAll('\n', ''));
      expect(lines.filter((line) => widthOf(line) > cols)).toEqual([]);
      const { cursor } = drawn(area, cols, 2);
      expect(cursor.y === 0 || cursor.y === 1).toBe(true);
    }),
  );
});

test('what is killed can be put back', () => {
  const kills = fc.constantFrom('C-w', 'C-u', 'C-k', 'M-d', 'M-Backspace');
  fc.assert(
    fc.property(characters, fc.nat(40), kills, (text, back, kill) => {
      const area = holding(text.join(''));
      press(area, ...Array<string>(back).fill('Left'), kill, 'C-y');
      expect(area.value).toBe(text.join(''));
    }),
  );
});

test('it wraps at words, and Up and Down keep their column and stop at the edges', () => {
  const area = holding('one two three\nx\nfour five');
  expect(drawn(area, 12)).toEqual({ lines: ['one two ', 'three', 'x', 'four five'], cursor: { x: 9, y: 3 } });
  expect(press(area, 'Down')).toBe(false);
  press(area, 'M-b', 'Up', 'Up', 'Up');
  expect(drawn(area, 12).cursor).toEqual({ x: 5, y: 0 });
  expect(press(area, 'Up')).toBe(false);
  press(area, 'C-w');
  expect(area.value).toBe('one wo three\nx\nfour five');
});

test('a large paste is one label that keeps its text, without controls', () => {
  const area = holding('see ');
  area.insert('\x1b[2Jline\r\n'.repeat(50_000));
  expect(drawn(area, 40).lines).toEqual(['see [50000 lines]']);
  expect(area.value).toBe(`see ${'[2Jline\n'.repeat(50_000)}`);
  press(area, 'Backspace');
  expect(area.value).toBe('see ');
});

test('a large paste that comes as keys is folded as it grows', () => {
  const area = new TextArea();
  for (const name of 'word '.repeat(6000)) press(area, name);
  expect(area.value).toBe('word '.repeat(6000));
  expect(area.rows(80)).toBeLessThan(110);
});
