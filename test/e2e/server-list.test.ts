import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CODE, PASSWORD, startGatekeeper } from '../support/gatekeeper.ts';
import { OCTOPUS, sandbox } from '../support/sandbox.ts';
import { attach } from '../support/screen.ts';
import { startServers } from '../support/servers.ts';

test('servers are added, tested, listed and removed, and a terminal is asked what a login needs', async () => {
  const { jump } = await startGatekeeper();
  const { alpha, env } = await startServers({ alpha: {}, guarded: { ssh: jump, without: ['tmux'] } });
  const box = sandbox({ env });
  expect(await box.ok('servers', 'list')).toMatch(/No servers yet.*\nFrom your ssh config: alpha, guarded/);
  expect(await box.ok('servers', 'add', 'build', 'alpha')).toMatch(/^Added "build".\nbuild works: /);
  expect(await box.run(['servers', 'add', 'build', 'guarded'])).toMatchObject({ code: 1 });
  expect(await box.run(['servers', 'add', 'a;b'])).toMatchObject({ code: 2 });
  expect(await box.run(['servers', 'test', 'guarded'])).toMatchObject({
    code: 125,
    stderr: expect.stringContaining('not known'),
  });

  const args = ['-c', '"$0" servers add guarded; echo "exit $?"; read a', OCTOPUS];
  const screen = attach(box, { file: 'sh', args, cols: 100, rows: 30 });
  for (const [question, answer] of [
    ['(yes/no)', 'yes'],
    ['Password:', PASSWORD],
    ['Verification code:', CODE],
  ]) {
    await screen.shows(question);
    screen.type(`${answer}\r`);
  }
  await screen.shows('exit 0');
  expect(screen.text()).toMatch(/SHA256:.*guarded works, in part.*no tmux/s);
  for (const secret of [PASSWORD, CODE])
    expect(screen.received() + fs.readFileSync(path.join(box.env.OCTOPUS_HOME, 'journal.jsonl'), 'utf8')).not.toContain(
      secret,
    );

  await box.ok('restart');
  expect(await box.json('servers', 'list')).toMatchObject([
    { name: 'build', destination: 'alpha', state: 'unconnected', listed: true },
    { name: 'guarded', listed: true },
    { name: 'alpha', listed: false },
  ]);
  expect(await box.json('servers', 'remove', 'build')).toEqual({ name: 'build', cleaned: true });
  expect(fs.existsSync(path.join(alpha.home, '.octopus-remote'))).toBe(false);
  expect(await box.ok('servers', 'remove', 'guarded')).toContain('could not be reached');
});
