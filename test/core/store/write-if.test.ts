import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeIf } from '../../../src/core/store/durable.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

test('a save that lands while the file is being compared is not written over', async () => {
  const file = writeFile(path.join(scratchDir(), 'note'), 'old');
  const isUntouched = () => {
    const text = fs.readFileSync(file, 'utf8');
    fs.renameSync(writeFile(`${file}~`, 'new'), file);
    return text === 'old';
  };
  expect(await writeIf(file, 'ours', isUntouched)).toBe(false);
  expect([fs.readdirSync(path.dirname(file)), fs.readFileSync(file, 'utf8')]).toEqual([['note'], 'new']);
});
