// A scripted agent that pulls its messages and answers each request. It logs what its calls gave, one JSON value a line.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const UNAVAILABLE = 125;

const log = (entry) => fs.appendFileSync(process.argv[2], `${JSON.stringify({ ...entry, at: Date.now() })}\n`);

async function octo(...args) {
  for (;;) {
    const result = spawnSync('octo', args, { encoding: 'utf8', maxBuffer: Infinity });
    if (result.status !== UNAVAILABLE) return result;
    await sleep(250);
  }
}

async function answer({ id, text }) {
  const { status, stderr } = await octo('reply', '--to', String(id), `re-${text}`);
  if (status === 0) log({ replied: text });
  else console.error(stderr);
}

for (;;) {
  const startedAt = Date.now();
  const { status, stdout, stderr } = await octo('inbox', '--wait', '--json');
  if (status !== 0) {
    log({ startedAt, failed: `inbox gave ${status}: ${stderr}` });
    await sleep(250);
    continue;
  }
  const letters = JSON.parse(stdout);
  log({ startedAt, letters });
  for (const letter of letters) if (letter.kind === 'request') await answer(letter);
  if (!letters.some(({ text }) => text.includes('still owe a reply'))) continue;
  for (const request of JSON.parse((await octo('list', '--json')).stdout).owed) {
    log({ recalled: request.text });
    await answer(request);
  }
}
