// Crashes between storing that a message is handed to a call, and answering that call.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { nextMail, puppet } from '../support/team.ts';

async function pair() {
  const box = sandbox();
  const [ann, bob] = [await puppet(box, 'Ann'), await puppet(box, 'Bob')];
  await box.ok('connect', 'Ann', 'Bob');
  const file = path.join(box.env.OCTOPUS_HOME, 'requests/1.json');
  const copy = `${file}.bak`;
  const stored = (from = file) => JSON.parse(fs.readFileSync(from, 'utf8')).data;
  return {
    ann,
    bob,
    stored,
    copy,
    /** A write ends with the last good copy. With a FIFO in its place, the next is on disk and never returns. */
    holdWrites() {
      fs.rmSync(copy);
      execFileSync('mkfifo', [copy]);
    },
    async crash() {
      await box.killServer();
      fs.rmSync(copy);
      await box.ok('start');
    },
  };
}

const REPLY = { text: '[Octopus] Reply from "Bob" (request 1)\nyes', mayBeRepeat: true };

test('a reply that inbox was about to give outlives a crash', async () => {
  const { ann, bob, stored, holdWrites, crash } = await pair();
  await ann(['ask', 'Bob', 'well?', '--timeout', '0']);
  await bob(['reply', '--to', '1', 'yes']);
  holdWrites();
  const pulling = ann(['inbox']);
  await expect.poll(() => stored().ending.mail).not.toBe('queued');
  await crash();
  expect(await pulling).toMatchObject({ code: 125, stdout: '' });
  expect(JSON.parse((await ann(['inbox', '--json'])).stdout)).toMatchObject([REPLY]);
  expect((await ann(['inbox', '--json'])).stdout).toBe('[]\n');
});

test('a reply that ask was about to give outlives a crash', async () => {
  const { ann, bob, stored, copy, holdWrites, crash } = await pair();
  const asking = ann(['ask', 'Bob', 'well?']);
  await nextMail(bob);
  await expect.poll(() => stored(copy).mail).toBe('done');
  holdWrites();
  void bob(['reply', '--to', '1', 'yes']);
  await expect.poll(() => stored().ending).toBeDefined();
  // The reply's own write goes through.
  if (stored().ending.mail === 'queued') await fs.promises.readFile(copy);
  await expect.poll(() => stored().ending.mail).not.toBe('queued');
  await crash();
  expect(await asking).toMatchObject({ code: 125, stdout: '' });
  expect(JSON.parse((await ann(['inbox', '--json'])).stdout)).toMatchObject([REPLY]);
});
