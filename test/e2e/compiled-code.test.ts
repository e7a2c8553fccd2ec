// The code that V8 compiled, which the server starts from.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';

async function startAndStop(box) {
  await box.ok('start');
  await box.ok('stop');
}

test("under the build's own Node, the package's code is taken and the home keeps none", async () => {
  const box = sandbox();
  await startAndStop(box);
  expect(fs.readdirSync(box.env.OCTOPUS_HOME)).not.toContain('server.cache');
});

test('code that V8 refuses is compiled again once, and then taken from the home', async () => {
  const box = sandbox();
  const [buildId] = fs.readFileSync(path.join(ROOT, 'dist/server.js'), 'latin1').split('\n', 1);
  const cache = writeFile(
    path.join(box.env.OCTOPUS_HOME, 'server.cache'),
    `${buildId}\n${'of another Node '.repeat(9)}`,
  );
  await startAndStop(box);
  const { size, ino } = fs.statSync(cache);
  expect(size).toBeGreaterThan(100_000);
  await startAndStop(box);
  expect(fs.statSync(cache).ino).toBe(ino);
});
