import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { Records } from '../../../src/core/store/records.ts';
import { scratchDir } from '../../support/scratch.ts';

const FORMAT = { folder: 'test', version: 1, schema: z.object({ id: z.int(), value: z.int() }) };
const open = (dir: string) => new Records(dir, FORMAT, expect.unreachable);

test('however changes overlap, the disk ends up as memory is', async () => {
  const step = fc.record({ id: fc.integer({ min: 1, max: 3 }), value: fc.option(fc.integer()), waits: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(step), async (steps) => {
      const dir = scratchDir();
      const records = open(dir);
      for (const { id, value, waits } of steps) {
        const done = value === null ? records.delete(id) : records.put({ id, value });
        if (waits && value !== null) await done.then(() => expect(open(dir).get(id)).toEqual({ id, value }));
      }
      await records.settled();
      expect(open(dir).all()).toEqual(records.all().sort((a, b) => a.id - b.id));
    }),
    { numRuns: 20 },
  );
});

test('a change that cannot be saved is an error, and is taken back', async () => {
  const dir = scratchDir();
  const records = open(dir);
  await records.put({ id: 1, value: 1 });
  fs.mkdirSync(path.join(dir, '.1.json.new'));
  await expect(records.put({ id: 1, value: 2 })).rejects.toThrow('Could not save');
  expect([records.get(1).value, open(dir).get(1).value]).toEqual([1, 1]);
});

test('what has already happened stands while it cannot be saved, and is saved once it can', async () => {
  const dir = scratchDir();
  const problems = [];
  const records = new Records(dir, FORMAT, (problem) => problems.push(problem));
  await records.put({ id: 1, value: 1 });
  fs.mkdirSync(path.join(dir, '.1.json.new'));
  await records.witness(1, { value: 2 });
  expect([records.get(1).value, open(dir).get(1).value, problems.length]).toEqual([2, 1, 1]);
  fs.rmdirSync(path.join(dir, '.1.json.new'));
  await expect.poll(() => open(dir).get(1).value).toBe(2);
});

test('a subset follows every change, even one that is taken back', async () => {
  const dir = scratchDir();
  const records = open(dir);
  await Promise.all([1, 2, 3].map((id) => records.put({ id, value: id })));
  const odd = records.subset(({ value }) => value % 2 === 1);
  await Promise.all([records.update(2, { value: 5 }), records.delete(1)]);
  expect(odd().map(({ id }) => id)).toEqual([3, 2]);
  fs.mkdirSync(path.join(dir, '.2.json.new'));
  await expect(records.update(2, { value: 6 })).rejects.toThrow('Could not save');
  expect(odd().map(({ value }) => value)).toEqual([3, 5]);
});
