import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const handlers = () => process.eventNames().map((name) => [name, process.listenerCount(name)]);

test('a chart fills its room, is labelled up to its highest value, and leaves the process alone', () => {
  const before = handlers();
  const { plot } = createRequire(import.meta.url)('../../dist/plot.cjs');
  const hour = fc.array(fc.nat(10_000), { minLength: 60, maxLength: 60 });
  const size = fc.tuple(fc.integer({ min: 17, max: 60 }), fc.integer({ min: 5, max: 7 }));
  const scale = fc.constantFrom(0, 1e-5, 1e-4, 1e-3, 0.03);
  fc.assert(
    fc.property(hour, scale, size, fc.constantFrom('whole', 'cents'), (numbers, by, [cols, rows], unit) => {
      const values = numbers.map((number) => number * by);
      const lines = plot(values, cols, rows, unit).map((row) => row.map(({ text }) => text).join(''));
      expect(lines.map(({ length }) => length)).toEqual(Array(rows).fill(cols));
      expect(parseFloat(lines[0])).toBeGreaterThanOrEqual(Math.max(...values) - 1e-9);
      expect(lines.at(-3)).toMatch(/^ *0/);
      expect(lines.at(-1)).toContain('-60m');
    }),
    { numRuns: 60 },
  );
  expect(handlers()).toEqual(before);
});
