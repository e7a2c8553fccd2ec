import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { attach } from '../support/screen.ts';
import { failure } from '../support/team.ts';

test('wait follows a state or a text, even one that scrolls by at once', async () => {
  const box = sandbox();
  await box.ok(
    'new',
    'shell',
    'Build',
    '--command',
    'until [ -e go ]; do seq 200; echo needle; seq 200; sleep 0.2; done',
  );
  await box.ok('wait', 'Build', '--text', 'needle', '--timeout', '20');
  expect(await box.run(['wait', 'Build', '--state', 'exited', '--timeout', '0.1'])).toMatchObject(
    failure(124, 'Timed out'),
  );
  expect(await box.run(['wait', 'Build'])).toMatchObject(failure(2, '--state or --text'));
  const [exit, never] = [
    box.run(['wait', 'Build', '--state', 'exited']),
    box.run(['wait', 'Build', '--text', 'never']),
  ];
  writeFile(path.join(box.project, 'go'), '');
  expect((await exit).code).toBe(0);
  expect(await never).toMatchObject(failure(1, 'has exited'));
});

test('events are JSON lines, past and to come', async () => {
  const box = sandbox();
  await box.ok('new', 'note', 'Plan');
  const following = box.run(['events', '--follow']);
  let heard = '';
  following.child.stdout.on('data', (text) => (heard += text));
  const events = () =>
    heard
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  await expect.poll(events).toContainEqual(expect.objectContaining({ type: 'card-made', card: 'Plan' }));
  await box.ok('new', 'shell', 'Work');
  await box.ok('connect', 'Work', 'Plan');
  await box.run(['run', 'Work', 'exit 3']);
  await expect.poll(events).toContainEqual(expect.objectContaining({ type: 'state', card: 'Work', state: 'exited' }));
  expect(events()).toContainEqual(
    expect.objectContaining({ type: 'cable', from: 'Work', to: 'Plan', connected: true }),
  );
  following.child.kill();
  expect((await box.ok('events')).startsWith(heard)).toBe(true);
});

test('doctor names what is missing and how to get it, with or without a server', async () => {
  const box = sandbox();
  const noAgents = { PATH: '/usr/bin:/bin:' + path.dirname(process.execPath) };
  const env = { ...noAgents, OCTOPUS_CHROMIUM: '/bin/sh', OCTOPUS_GCLOUD: '/no/gcloud' };
  const checks = JSON.parse((await box.run(['doctor', '--json'], { env })).stdout);
  const check = (name: string) => checks.find((one) => one.name === name);
  expect(check('pty')).toMatchObject({ status: 'ok' });
  for (const name of ['git', 'ssh', 'tar'])
    expect(check(name)).toMatchObject({ status: 'ok', found: expect.stringMatching(/^\d+\.\d+/) });
  expect(check('chromium')).toMatchObject({ status: 'ok', found: '/bin/sh' });
  expect(check('gcloud')).toMatchObject({ status: 'note', remedy: expect.stringContaining('config set gcloud') });
  expect(await box.serverPid()).toBeUndefined();

  await box.ok('start');
  writeFile(path.join(box.env.OCTOPUS_HOME, 'config.toml'), 'leader = 5\n');
  const { code, stdout } = await box.run(['doctor'], { env: { EDITOR: 'no-such-editor' } });
  expect(code).toBe(1);
  expect(stdout).toMatch(/FAIL +settings .*line 1/);
  expect(stdout).toMatch(/note +editor +no-such-editor not found\n +→ Set EDITOR/);
});

test.each([
  ['bash', ['--norc', '-i'], 'eval "$(octopus completion bash)"'],
  ['zsh', ['-f', '-i'], 'autoload -U compinit; compinit -u; eval "$(octopus completion zsh)"'],
  ['fish', ['-N', '-i'], 'octopus completion fish | source'],
])('%s completes commands, card names with spaces, and options', async (shell, args, load) => {
  const box = sandbox();
  await box.ok('new', 'shell', 'My tests');
  const screen = attach(box, { file: shell, args, env: { PATH: `${ROOT}/bin:${box.env.PATH}` } });
  screen.type(`${load}; echo load''ed\r`);
  await screen.shows('loaded');
  screen.type('octopus loc\tMy\tbl\t--js\t\r');
  await screen.shows('{"card":"My tests","lock":"blocked"}');
});

test('uninstall takes back our skills, leaves an edited one and the data, and --purge takes the data too', async () => {
  const { home, dir, env } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  for (const agent of ['claude', 'codex']) await box.ok('new', 'agent', agent, '--agent', agent);
  const skills = (agent: string) =>
    fs.readdirSync(path.join(home, `.${agent}/skills`)).filter((name) => name.startsWith('octopus'));
  fs.appendFileSync(path.join(home, '.codex/skills/octopus/SKILL.md'), 'My own rule.\n');

  expect(await box.ok('uninstall')).toContain('Your data stays');
  expect([skills('claude'), skills('codex')]).toEqual([[], ['octopus']]);
  expect(fs.readdirSync(path.join(home, '.codex/skills/octopus'))).toEqual(['SKILL.md']);
  expect(await box.serverPid()).toBeUndefined();
  expect(fs.readdirSync(box.env.OCTOPUS_HOME)).toContain('workspaces');
  await box.ok('uninstall', '--purge');
  expect(fs.existsSync(box.env.OCTOPUS_HOME)).toBe(false);
});

test("uninstall leaves the user's own files in a home that is shared with them", async () => {
  const box = sandbox();
  const own = ['bin/tool', 'notes/mine.txt'].map((name) => writeFile(path.join(box.env.OCTOPUS_HOME, name), 'mine'));
  await box.ok('start');
  expect(await box.run(['uninstall', '--purge'])).toMatchObject(failure(1, 'bin/tool'));
  await box.ok('uninstall');
  expect(own.map((file) => fs.readFileSync(file, 'utf8'))).toEqual(['mine', 'mine']);
  expect(fs.readdirSync(path.join(box.env.OCTOPUS_HOME, 'bin'))).toEqual(['tool']);
});
