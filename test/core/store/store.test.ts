import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod/mini';
import { Records } from '../../../src/core/store/records.ts';
import { Settings } from '../../../src/core/store/settings.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

const FORMAT = { version: 1, schema: z.object({ id: z.int(), value: z.int() }) };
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

function settingsFrom(text: string, env = {}) {
  const file = writeFile(path.join(scratchDir(), 'config.toml'), text);
  return { file, settings: new Settings(file, env, () => {}) };
}

test('a settings file reads the same with a BOM, CRLF and other letter case, and variables override it', () => {
  const { settings } = settingsFrom('\ufeff\r\nLanguage = "PT"\r\n\r\ndefault-lock = "Free"\r\nscrollback = 5\r\n', {
    OCTOPUS_SCROLLBACK: '7',
  });
  expect(settings.values).toMatchObject({ language: 'pt', default_lock: 'free', scrollback: 7, message_limit: 60 });
});

test.each([
  ['language = "fr"', 'language must be one of en, pt'],
  ['langage = "pt"', 'Did you mean language?'],
  ['language = pt', 'Invalid TOML'],
])('the edit %s gets file, line and cause, and the last good settings stay', async (line, cause) => {
  const { file, settings } = settingsFrom('scrollback = 5\n');
  onTestFinished(settings.watch());
  fs.renameSync(writeFile(`${file}.tmp`, `scrollback = 6\n${line}\n`), file);
  await expect.poll(() => settings.problem).toContain(`${file}, line 2: `);
  expect(settings.problem).toContain(cause);
  expect(settings.values.scrollback).toBe(5);
});

test("setting a value keeps the file's comments", async () => {
  const { file, settings } = settingsFrom('# mine\nlanguage = "en" # why\n');
  await Promise.all([settings.set('language', 'pt'), settings.set('leader', 'ctrl+a')]);
  expect(fs.readFileSync(file, 'utf8')).toBe('# mine\nlanguage = "pt" # why\nleader = "C-a"\n');
});
