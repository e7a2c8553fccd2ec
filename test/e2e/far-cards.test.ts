// Cards on servers, through real sshd, with shells and scripts for agents.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withServers } from '../support/far.ts';
import { writeFile } from '../support/scratch.ts';
import { startServers } from '../support/servers.ts';
import { teamProject, worker } from '../support/team-run.ts';

const ODD = `-it's "$HOME" a`;
const untilThere = (file: string) => `until [ -e ${file} ]; do sleep 0.1; done`;

test('a far shell has the variables of its server, runs commands through a cut, and outlives Octopus', async () => {
  const box = await withServers({ alpha: { env: { FAR: 'there' } } }, { NEAR_KEY: 'here' });
  const { alpha } = box.servers;
  fs.mkdirSync(path.join(alpha.home, ODD));
  expect(await box.ok('new', 'shell', 'Far', '--server', 'alpha', `--dir=${ODD}`)).toContain('on alpha');
  expect(await box.ok('run', 'Far', 'echo "$FAR,${NEAR_KEY-},$PWD"')).toBe(`there,,${alpha.home}/${ODD}\n`);
  expect(await box.ok('run', '--outside', 'Far', 'echo "$FAR,${NEAR_KEY-}"')).toBe('there,\n');
  await box.ok('keys', 'Far', 'echo sum=$((40 + 2))', 'Enter');
  await box.shows('Far', 'sum=42');
  const missing = await box.run(['new', 'shell', 'Lost', '--server', 'alpha', '--dir', 'nowhere']);
  expect(missing.stderr).toContain(`no folder ${alpha.home}/nowhere on alpha`);
  const pid = await box.ok('run', 'Far', 'seq 1 300 >&2; echo $$ >~/pid').then(() => box.ok('run', 'Far', 'echo $$'));

  const cutOff = box.run(['run', 'Far', `echo begun; ${untilThere('~/go')}; echo ended; touch ~/gone; (exit 7)`]);
  await box.shows('Far', '\nbegun');
  alpha.reset();
  expect(await cutOff).toMatchObject({
    code: 124,
    stdout: 'begun\n',
    stderr: expect.stringMatching(/unknown.*run --wait/),
  });
  expect(await box.card('Far')).toMatchObject({ state: 'offline', outage: expect.stringContaining('alpha') });
  expect((await box.run(['keys', 'Far', 'x'])).code).toBe(125);
  writeFile(path.join(alpha.home, 'go'), '');
  await expect.poll(() => fs.existsSync(path.join(alpha.home, 'gone'))).toBe(true);
  alpha.restore();
  expect(await box.run(['run', '--wait', 'Far'])).toMatchObject({ code: 7, stdout: 'ended\n' });

  alpha.reset();
  await box.becomes('Far', 'offline');
  const held = box.run(['run', 'Far', 'echo later']);
  expect(String(await once(held.child.stderr, 'data'))).toContain('Waiting, since "Far" is offline');
  alpha.restore();
  expect(await held).toMatchObject({ code: 0, stdout: 'later\n' });

  await box.killServer();
  await box.ok('start');
  await box.becomes('Far', 'idle');
  expect(await box.ok('run', 'Far', 'echo $$')).toBe(pid);
  const restored = await box.ok('check', 'Far', '--lines', '1000');
  expect(restored).toMatch(/sum=42\n[^]*\S seq 1 300 .*\n1\n2\n[^]*\n300\n[^]*\nended\n/);
  expect(restored).not.toContain('octo-run');

  expect(await box.ok('stop')).toContain('Left running on servers: 1 card');
  expect(await box.ok('run', 'Far', 'echo $$')).toBe(pid);

  await box.ok('stop');
  alpha.reset();
  expect(await box.ok('stop', '--all')).toContain('Could not reach alpha');
  alpha.restore();
  expect(await box.ok('stop', '--all')).toBe('');
  await expect.poll(() => alpha.processes()).toEqual([]);
});

test('what is closed or stopped while the link is down is ended afterwards, or else the user is told', async () => {
  const box = await withServers({ alpha: {} });
  const { alpha } = box.servers;
  const sleepers = () => alpha.processes().filter(({ command }) => command === 'sleep 1000');
  async function open(name: string) {
    await box.ok('new', 'shell', name, '--server=alpha');
    await box.ok('run', name, '(nohup sleep 1000 >/dev/null 2>&1 &)');
    await expect.poll(sleepers).toHaveLength(1);
    alpha.reset();
    await box.becomes(name, 'offline');
  }
  await open('Closed');
  await box.ok('close', 'Closed');
  await box.ok('stop');
  alpha.restore();
  await box.ok('start');
  await expect.poll(sleepers).toEqual([]);

  await open('Stopped');
  expect(await box.json('stop', '--all')).toEqual({ stopped: true, unreached: ['alpha'] });
  alpha.restore();
  await box.ok('start');
  await box.ok('stop', '--all');
  await expect.poll(() => alpha.processes()).toEqual([]);
});

test('without tmux the card says so, a cut ends it, and Reconnect starts it again', async () => {
  const box = await withServers({ beta: { without: ['node', 'tmux'] } });
  expect(await box.ok('new', 'shell', 'Far', '--server', 'beta')).toContain('will not outlive the link');
  expect(await box.ok('run', 'Far', 'octo list')).toContain('Far · shell · beta');
  const cutOff = box.run(['run', 'Far', 'echo begun; sleep 100']);
  await box.shows('Far', '\nbegun');
  box.servers.beta.reset();
  expect((await cutOff).stderr).toContain('Outcome unknown');
  await box.becomes('Far', 'offline');
  box.servers.beta.restore();
  await box.ok('reconnect', 'Far');
  expect(await box.ok('run', 'Far', 'echo again')).toBe('again\n');
});

test('calls and hooks from while the link is down arrive afterwards, once', async () => {
  const box = await withServers({ alpha: {} });
  const { alpha } = box.servers;
  await box.ok('new', 'agent', 'Far', '--server', 'alpha', '--command', 'octo inbox; exec sleep 1000');
  await box.ok('new', 'agent', 'Near', '--command', 'octo inbox; exec sleep 1000');
  await box.ok('connect', 'Far', 'Near');
  await Promise.all(['Far', 'Near'].map((name) => box.becomes(name, 'idle')));
  const [far, near] = [await box.octoOn('alpha', 'Far'), await box.octoOf('Near')];
  const texts = async () => (await box.json('requests')).map(({ text }) => text).sort();

  const inFlight = far(['ask', 'Near', '-'], { input: 'in flight' });
  await expect.poll(texts).toEqual(['in flight']);
  alpha.reset();
  await box.becomes('Far', 'offline');
  await near(['reply', '--to', '1', 'first answer']);
  const waiting = far(['ask', 'Near', 'waiting']);
  const spooled = await far(['ask', 'Near', 'spooled'], { env: { OCTO_PATIENCE: '0' } });
  expect(spooled).toMatchObject({ code: 124, stderr: expect.stringContaining('once the link is back') });
  await far(['reply', '--to', '99', 'to nobody'], { env: { OCTO_PATIENCE: '0' } });
  for (const hook_event_name of ['UserPromptSubmit', 'Stop'])
    await far(['hook'], {
      input: JSON.stringify({ hook_event_name, prompt_id: 'a', last_assistant_message: 'Built.' }),
    });
  expect((await near(['ask', 'Far', 'queued', '--timeout=0'])).stderr).toContain('is offline');

  alpha.restore();
  expect(await inFlight).toMatchObject({ code: 0, stdout: 'first answer\n' });
  await expect.poll(texts).toEqual(['in flight', 'queued', 'spooled', 'waiting']);
  for (const { id, text } of await box.json('requests'))
    if (['spooled', 'waiting'].includes(text)) await near(['reply', '--to', String(id), `to ${text}`]);
  expect((await waiting).stdout).toBe('to waiting\n');
  await expect.poll(() => box.json('alerts')).toMatchObject([{ card: 'Far', text: 'Built.' }]);

  let mail = '';
  await expect.poll(async () => (mail += (await far(['inbox'])).stdout)).toContain('to spooled');
  expect(mail.match(/first answer|to waiting|to spooled|queued|did not go through/g).sort()).toEqual([
    'did not go through',
    'queued',
    'to spooled',
  ]);
  expect(await texts()).toHaveLength(4);
  await expect
    .poll(() => fs.readdirSync(`${box.folderOn('alpha')}/spool`).filter((name) => name !== 'down'))
    .toEqual([]);
});

test('an agent gains no machine that the user did not give it', async () => {
  const box = await withServers({ alpha: { env: { FAR: 'there' } }, beta: {} }, { NEAR_KEY: 'here' });
  const script = ['--maestro', '--command', 'octo inbox; exec sleep 1000'];
  await box.ok('new', 'agent', 'Boss', ...script);
  const boss = await box.octoOf('Boss');
  const recruit = (name: string, ...more: string[]) => ['recruit', name, '--agent=shell', '--timeout=0', ...more];
  expect((await boss(recruit('Asked', '--server=alpha'))).stderr).toContain('approval pending');
  expect(box.servers.alpha.processes()).toEqual([]);
  await box.ok('approve', '1');
  await box.becomes('Asked', 'idle');
  expect((await boss(recruit('Given', '--server=alpha'))).code).toBe(0);
  expect(await box.ok('run', 'Given', 'echo "$FAR,${NEAR_KEY-}"')).toBe('there,\n');
  await box.ok('lock', 'Given', 'free');
  const { OCTO_SECRET } = await box.identity('Boss');
  expect((await boss(['run', 'Given', 'env'])).stdout).not.toContain(OCTO_SECRET);

  await box.ok('new', 'agent', 'Chief', '--server=alpha', ...script);
  const chief = await box.octoOn('alpha', 'Chief');
  expect((await chief(recruit('Own'))).code).toBe(0);
  expect(await box.card('Own')).toMatchObject({ machine: 'alpha', dir: box.servers.alpha.home });
  for (const home of ['--server=local', '--dir=@Boss']) expect((await chief(recruit('Home', home))).code).toBe(126);
  expect((await chief(['spawn', '--server=local', 'x'])).code).toBe(126);
  expect((await chief(recruit('Other', '--server=beta'))).stderr).toContain('approval pending');
});

test('a team on two servers runs headless, and leaves nothing there', async () => {
  const servers = await startServers({ alpha: {}, beta: { without: ['node', 'tmux'] } });
  const { alpha, beta } = servers;
  writeFile(path.join(alpha.home, 'app/a.txt'), 'one\n');
  const git = (line: string) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...line.split(' ')], {
      cwd: path.join(alpha.home, 'app'),
      env: alpha.env,
      encoding: 'utf8',
    });
  for (const line of ['init -q', 'add .', 'commit -qm Start']) git(line);
  const box = teamProject({}, { env: { ...servers.env, NEAR_KEY: 'here', LENT: 'lent' } });
  const team = {
    cards: {
      Dev: worker('echo two >>a.txt; (sleep 1000 &); octo done edited', {
        server: 'alpha',
        dir: 'app',
        worktree: true,
      }),
      Tests: { kind: 'shell', dir: '@Dev' },
      Ops: worker('octo done "$(printenv GIVEN NEAR_KEY | xargs) in $(pwd)"', {
        server: 'beta',
        env: { GIVEN: '${LENT}' },
      }),
    },
    tasks: {
      edit: { to: 'Dev', prompt: 'Edit.', checks: ['grep -q two a.txt'] },
      ship: { to: 'Ops', needs: ['edit'], prompt: 'Ship.', checks: ['! command -v node'] },
    },
  };
  const { code, log, tasks, read } = await box.start(team);
  expect(code, log).toBe(0);
  expect(JSON.stringify(tasks.ship)).toContain(`lent in ${beta.home}`);
  expect(read('patches/Dev.patch')).toContain('+two');
  await expect.poll(() => [...alpha.processes(), ...beta.processes()]).toEqual([]);
  for (const { home } of [alpha, beta]) expect(fs.existsSync(path.join(home, '.octopus-remote'))).toBe(false);
  expect(git('worktree list').trim().split('\n')).toHaveLength(1);

  const file = writeFile(path.join(box.project, 'team.yaml'), JSON.stringify({ cards: team.cards }));
  expect(await box.ok('team', 'check', file)).toContain('on beta');
  await box.ok('team', 'up', file);
  await box.ok('team', 'save', 'saved.yaml');
  expect(fs.readFileSync(path.join(box.project, 'saved.yaml'), 'utf8')).toMatch(
    /server: alpha\s+dir: app\s+worktree: true/,
  );
  await box.ok('stop', '--all');
});
