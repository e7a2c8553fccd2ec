// Crashes between storing that a message is handed to a call, and answering that call.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { spawning } from '../support/helpers.ts';
import { sandbox } from '../support/sandbox.ts';
import { nextMail, puppet, theApproval } from '../support/team.ts';

async function pair(record = 'requests/1.json') {
  const box = sandbox();
  const [ann, bob] = [await puppet(box, 'Ann'), await puppet(box, 'Bob')];
  await box.ok('connect', 'Ann', 'Bob');
  const file = path.join(box.env.OCTOPUS_HOME, record);
  const copy = `${file}.bak`;
  const stored = (from = file) => JSON.parse(fs.readFileSync(from, 'utf8')).data;
  return {
    box,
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

test('a result that gather was about to give outlives a crash', async () => {
  const { box, ann, stored, copy, holdWrites, crash } = await pair('runs/1.json');
  await box.ok(...spawning('octo done found', '--session-id', 'Ann'));
  await expect.poll(() => stored(copy)).toMatchObject({ mail: 'queued', result: { text: 'found' } });
  holdWrites();
  const gathering = ann(['gather', '1']);
  await expect.poll(() => stored().mail).not.toBe('queued');
  await crash();
  expect(await gathering).toMatchObject({ code: 125, stdout: '' });
  expect(stored().mail).not.toBe('done');
  expect(await ann(['gather', '1'])).toMatchObject({ code: 0, stdout: expect.stringContaining('found') });
  expect((await ann(['inbox', '--json'])).stdout).toBe('[]\n');
});

test('an exit code that run was about to give outlives a crash', async () => {
  const { box, ann, stored, copy, holdWrites, crash } = await pair('jobs/1.json');
  await box.ok('new', 'shell', 'Sh');
  await box.ok('connect', 'Ann', 'Sh');
  await ann(['run', 'Sh', 'echo late; (exit 7)', '--timeout', '0']);
  await box.ok('approve', (await theApproval(box)).id);
  await expect.poll(() => stored(copy).ending?.mail).toBe('queued');
  holdWrites();
  const waiting = ann(['run', '--wait', 'Sh', '--json']);
  await expect.poll(() => stored().ending.mail).not.toBe('queued');
  await crash();
  expect(await waiting).toMatchObject({ code: 125 });
  expect(JSON.parse((await ann(['inbox', '--json'])).stdout)).toMatchObject([
    { text: expect.stringMatching(/\b7\b[^]*late/), mayBeRepeat: true },
  ]);
});
