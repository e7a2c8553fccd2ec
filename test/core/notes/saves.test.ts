// An editor saves a note's file just as Octopus reads or writes it.
import fs from 'node:fs';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Notes } from '../../../src/core/notes/notes.ts';
import { scratchDir } from '../../support/scratch.ts';

async function plan() {
  const notes = new Notes(scratchDir(), undefined);
  await notes.write('n', Buffer.from('one\ntwo\n'));
  const append = (line: string) => notes.append('n', Buffer.from(line), 'agent');
  await append('early');
  return { file: notes.file('n'), append, text: async () => String(await notes.read('n')) };
}

test.each([
  ['empties the file first', (file: string) => fs.openSync(file, 'w')],
  ['moves the file away first', (file: string) => (fs.renameSync(file, `${file}~`), file)],
])('nothing is lost to an editor that %s', async (_, begin) => {
  const { file, append, text } = await plan();
  const target = begin(file);
  const appending = append('late');
  await turn();
  fs.writeFileSync(target, 'ONE\ntwo\n');
  await appending;
  expect(await text()).toBe('ONE\ntwo\nearly\nlate\n');
});

test("a save that lands while an agent's append is on its way to the disk is kept", async () => {
  const { file, append, text } = await plan();
  const writeFile = fs.promises.writeFile;
  const spy = vi.spyOn(fs.promises, 'writeFile').mockImplementationOnce(async (...args) => {
    await writeFile(...args);
    fs.writeFileSync(file, 'ONE\ntwo\nearly\n');
  });
  onTestFinished(() => spy.mockRestore());
  await append('late');
  expect(await text()).toBe('ONE\ntwo\nearly\nlate\n');
});

test('a file that the user empties stays empty', async () => {
  const { file, append, text } = await plan();
  fs.writeFileSync(file, '');
  expect(await text()).toBe('');
  await append('anew');
  expect(await text()).toBe('anew\n');
});
