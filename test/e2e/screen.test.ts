import { expect, test } from 'vitest';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { attach } from '../support/screen.ts';

test('a pane outlives a killed client', async () => {
  const box = sandbox();
  const first = attach(box);
  await first.shows(PROMPT);
  first.type('echo sum=$((40 + 2))\r');
  await first.shows('sum=42');
  first.child.kill('SIGKILL');
  const second = attach(box, { cols: 110, rows: 20 });
  await second.shows('sum=42');
  second.leader('%');
  await second.shows('shell 2');
  second.leader('d');
  expect(await second.exited).toBe(0);
});
