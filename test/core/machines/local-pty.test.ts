import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { LocalPty } from '../../../src/core/machines/local-pty.ts';
import { scratchDir, scrubbedEnv } from '../../support/scratch.ts';

test('by the time that a kill is done, the exit has been told', async () => {
  const dir = scratchDir();
  const launch = { file: '/bin/sh', args: ['-c', 'tty; exec sleep 600'], dir, env: scrubbedEnv(dir) };
  const pty = new LocalPty(launch, { cols: 80, rows: 24 });
  onTestFinished(() => pty.kill());
  let printed = '';
  const codes: number[] = [];
  pty.output.on((text) => (printed += text));
  pty.exited.on((code) => codes.push(code));
  await expect.poll(() => printed).toContain('\n');
  // With its terminal open elsewhere, node-pty tells of the exit well after the process has gone.
  const held = fs.openSync(printed.trim(), fs.constants.O_RDWR | fs.constants.O_NOCTTY);
  onTestFinished(() => fs.closeSync(held));

  await pty.kill();
  expect(codes).toEqual([129]);
});
