import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { runProgram, sandbox } from '../support/sandbox.ts';
import { isRunning, ROOT, scratchDir, writeFile } from '../support/scratch.ts';
import { attach } from '../support/screen.ts';
import { failure, nextMail, puppet } from '../support/team.ts';

test('every confirmed change is there after each of 100 kills at random moments', { timeout: 600_000 }, async () => {
  const box = sandbox();
  await box.ok('new', 'note', 'Log');
  await puppet(box, 'Ann');
  const confirmed = { cards: [], cables: [], lines: [], requests: [] };
  let serial = 0;
  const edits = [
    async (attempt) => {
      const name = `N${++serial}`;
      if (await attempt('new', 'note', name)) confirmed.cards.push(name);
      if (await attempt('connect', 'Log', name)) confirmed.cables.push(['Log', name]);
    },
    async (attempt) => {
      const line = `line ${++serial}`;
      if (await attempt('note', 'append', 'Log', line)) confirmed.lines.push(line);
    },
    async (attempt) => {
      const text = `request ${++serial}`;
      if (await attempt('send', 'Ann', text)) confirmed.requests.push(text);
    },
  ];

  for (const delayMs of fc.sample(fc.noBias(fc.integer({ min: 0, max: 60 })), 100)) {
    const { pid } = await box.json('start');
    let isKilled = false;
    let onConfirmed;
    const attempt = async (...args: string[]) => {
      const isConfirmed = !isKilled && (await box.run(args)).code === 0;
      if (isConfirmed) onConfirmed();
      return isConfirmed;
    };
    const editing = edits.map(async (edit) => {
      while (!isKilled) await edit(attempt);
    });
    // From the first confirmed change, so that the kill lands among writes on a slow machine too.
    await new Promise((resolve) => (onConfirmed = resolve));
    await sleep(delayMs);
    isKilled = true;
    process.kill(pid, 'SIGKILL');
    await Promise.all(editing);

    const canvas = await box.json('canvas');
    expect(canvas.cards.map(({ name }) => name)).toEqual(expect.arrayContaining(confirmed.cards));
    expect(canvas.cables).toEqual(expect.arrayContaining(confirmed.cables));
    const lines = (await box.ok('note', 'read', 'Log')).split('\n');
    const requests = (await box.json('requests')).map(({ text }) => text);
    for (const [found, wanted] of [
      [lines, confirmed.lines],
      [requests, confirmed.requests],
    ]) {
      expect(found).toEqual(expect.arrayContaining(wanted));
      expect(new Set(found).size).toBe(found.length);
    }
  }
  expect((await box.json('status')).problems).toEqual([]);
  for (const kind of Object.values(confirmed)) expect(kind.length).toBeGreaterThan(0);
});

test.runIf(fs.existsSync('/dev/full'))('a full disk gives an error, and leaves the old data whole', async () => {
  const box = sandbox();
  const { path: note } = await box.json('new', 'note', 'Plan');
  await box.ok('note', 'write', 'Plan', 'old');
  const [{ id }] = await box.json('workspaces');
  for (const file of [note, path.join(box.env.OCTOPUS_HOME, 'workspaces', `${id}.json`)]) {
    fs.symlinkSync('/dev/full', path.join(path.dirname(file), `.${path.basename(file)}.new`));
  }
  expect(await box.run(['note', 'write', 'Plan', 'new'])).toMatchObject(failure(1, 'the disk is full'));
  expect(await box.run(['rename', 'Plan', 'Other'])).toMatchObject(failure(1, 'the disk is full'));
  expect(await box.ok('note', 'read', 'Plan')).toBe('old');
  await box.killServer();
  expect(await box.ok('note', 'read', 'Plan')).toBe('old');
});

test.each(['stop', 'crash'])(
  'after a %s, shells come back with their scrollback, and a command runs again only if marked',
  async (how) => {
    const box = sandbox();
    await box.ok('new', 'shell', 'Work');
    await box.ok('new', 'shell', 'Once', '--command', 'echo >>once; echo once=$(wc -l <once); sleep 600');
    await box.ok(
      'new',
      'shell',
      'Always',
      '--restart',
      '--command',
      'echo >>always; echo always=$(wc -l <always); sleep 600',
    );
    await box.ok('run', 'Work', `seq 3000; printf '\\033[31m語 %0200d\\033[m\\n' 7`);
    await box.shows('Once', 'once=1');
    await box.shows('Always', 'always=1');
    if (how === 'stop') await box.ok('stop');
    else {
      for (const [name, text] of [
        ['Work', '00007'],
        ['Once', 'once=1'],
        ['Always', 'always=1'],
      ]) {
        const saved = path.join(box.env.OCTOPUS_HOME, 'cards', (await box.card(name)).id, 'scrollback');
        await expect.poll(() => fs.existsSync(saved) && fs.readFileSync(saved).includes(text)).toBe(true);
      }
      await box.killServer();
    }

    expect(await box.ok('run', 'Work', 'echo after')).toBe('after\n');
    const text = await box.ok('check', 'Work', '--lines', '5000');
    expect(text).toContain(
      `\n${Array.from({ length: 3000 }, (_, index) => index + 1).join('\n')}\n語 ${'7'.padStart(200, '0')}\n`,
    );
    expect(await box.ok('check', 'Work')).toMatch(/3000\n語[^]*after/);
    await box.shows('Always', 'always=2');
    expect(await box.card('Once')).toMatchObject({
      state: 'exited',
      failure: expect.stringContaining('not run again'),
    });
    expect(await box.ok('check', 'Once')).toContain('once=1');
    await box.ok('reconnect', 'Once');
    await box.shows('Once', 'once=2');
  },
);

test('a shell that a shutdown killed before the server comes back, and one that the user ended does not', async () => {
  const box = sandbox();
  for (const name of ['Killed', 'Ended']) await box.ok('new', 'shell', name);
  await box.run(['run', 'Ended', 'exit 3']);
  process.kill(Number(await box.ok('run', 'Killed', 'echo $$')), 'SIGHUP');
  await box.ok('wait', 'Killed', '--state', 'exited');
  await box.ok('restart');
  expect(await box.ok('run', 'Killed', 'echo back')).toBe('back\n');
  expect(await box.card('Ended')).toMatchObject({ state: 'exited', exitCode: 3 });
});

test('after a crash, both real agents are resumed, each in its own conversation and with its flags', async () => {
  const { home, dir, env, model } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  const agents = [
    ['Ann', 'claude'],
    ['Bob', 'codex'],
    ['Cy', 'claude'],
  ];
  for (const [name, agent] of agents) {
    await box.ok('new', 'agent', name, '--agent', agent, '--', '--model', `model-of-${name}`);
    await box.ok('ask', name, `mock:say secret-of-${name}`);
  }
  await box.killServer();
  await box.ok('start');
  for (const [name] of agents) {
    await box.ok('ask', name, `mock:say again-${name}`);
    const sent = model.requests
      .filter(({ body }) => body.model === `model-of-${name}`)
      .map(({ body }) => JSON.stringify(body));
    const resumed = sent.filter((body) => body.includes(`again-${name}`)).join();
    expect([...new Set(resumed.match(/secret-of-\w+/g))]).toEqual([`secret-of-${name}`]);
  }
});

test('an agent that fails as it is restored shows why, and is resumed at the next start', async () => {
  const box = sandbox();
  const script = path.join(box.project, 'sub/agent.sh');
  fs.mkdirSync(path.dirname(script));
  fs.mkdirSync(path.join(box.env.OCTOPUS_HOME, 'drivers'), { recursive: true });
  fs.writeFileSync(path.join(box.env.OCTOPUS_HOME, 'drivers/agent.toml'), 'resume = "./agent.sh --resume {session}"\n');
  const body = `[ -e ../fault ] && { echo broken; exit 1; }
echo '{"hook_event_name":"SessionStart","session_id":"s1"}' | octo hook
echo "started: $* FOO=$FOO in \${PWD##*/}"; sleep 600`;
  fs.writeFileSync(script, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  await box.run(['new', 'agent', 'Fake', '--command', './agent.sh', '--dir', 'sub', '--', '--mode', 'x'], {
    env: { FOO: '1' },
  });
  await box.shows('Fake', 'started: --mode x FOO=1 in sub');

  fs.writeFileSync(path.join(box.project, 'fault'), '');
  await box.ok('restart');
  await box.ok('wait', 'Fake', '--state', 'exited');
  await box.shows('Fake', 'broken');
  fs.rmSync(path.join(box.project, 'fault'));
  await box.ok('restart');
  await box.shows('Fake', 'started: --resume s1 --mode x FOO=1 in sub');
});

test('restart --when-idle waits for a busy shell, from outside and from that very shell', async () => {
  const box = sandbox();
  await box.ok('new', 'shell', 'Work');
  await box.run(['run', 'Work', 'read -r word; echo "$word" >finished', '--timeout=0']);
  await box.ok('wait', 'Work', '--state', 'working');
  const first = await box.serverPid();
  const restarting = box.run(['restart', '--when-idle']);
  await new Promise((resolve) => restarting.child.stderr.once('data', resolve));
  await box.ok('keys', 'Work', 'whole', 'Enter');
  expect(await restarting).toMatchObject({ code: 0, stderr: expect.stringContaining('waiting for "Work"') });
  expect(fs.readFileSync(path.join(box.project, 'finished'), 'utf8')).toBe('whole\n');
  const second = await box.serverPid();
  expect(second).not.toBe(first);

  expect(await box.ok('run', 'Work', 'octopus restart --when-idle')).toContain('will restart once');
  await expect.poll(async () => (await box.serverPid()) ?? second).not.toBe(second);
});

test('a server keeps working when its package is replaced, and offers a restart', async () => {
  const installed = scratchDir();
  const install = () => {
    for (const name of ['bin', 'dist', 'skills', 'package.json'])
      fs.cpSync(path.join(ROOT, name), path.join(installed, name), { recursive: true });
  };
  install();
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(installed, 'node_modules'));
  const box = sandbox();
  const octopus = path.join(installed, 'bin/octopus');
  await runProgram(octopus, ['new', 'shell', 'Work'], { env: box.env, cwd: box.project });
  const pid = await box.serverPid();

  fs.rmSync(path.join(installed, 'dist'), { recursive: true });
  // Each of these loads a part of the server that has not been used yet.
  const ann = await puppet(box, 'Ann');
  await box.ok('send', 'Ann', 'still there?');
  expect(await nextMail(ann)).toHaveLength(1);
  expect(await box.ok('map')).toContain('Ann');
  expect((await box.run(['doctor'])).stdout).toContain('pty');

  install();
  const build = path.join(installed, 'dist/server.js');
  fs.writeFileSync(build, `// another build\n${fs.readFileSync(build, 'utf8')}`);
  const screen = attach(box, { file: octopus });
  await screen.shows('restart --when-idle');
  expect(await box.ok('status')).toContain('restart --when-idle');
  expect(isRunning(pid)).toBe(true);
});

test('a closed note comes back with its text and its cables', async () => {
  const box = sandbox();
  await box.ok('new', 'note', 'Plan');
  await box.ok('new', 'note', 'Other');
  await box.ok('connect', 'Plan', 'Other');
  await box.ok('note', 'write', 'Plan', 'kept');
  await box.ok('close', 'Plan');
  await box.ok('restart');
  expect(await box.run(['reopen', 'Plna'])).toMatchObject(failure(1, '"Plan"'));
  await box.ok('new', 'note', 'plan');
  expect(await box.ok('reopen')).toBe('"Plan 2" is back.\n');
  expect(await box.ok('note', 'read', 'Plan 2')).toBe('kept');
  expect((await box.json('canvas')).cables).toEqual([['Plan 2', 'Other']]);
});

test('a card whose stored environment is lost gets a new secret, not the rights of the user', async () => {
  const box = sandbox();
  await box.ok('new', 'agent', 'Ann', '--command', 'octopus approvals; echo "code=$? in $HOME"; sleep 600');
  await box.ok('stop');
  fs.rmSync(path.join(box.env.OCTOPUS_HOME, 'launches'), { recursive: true });
  expect(await box.ok('start')).toContain('The stored environment of "Ann" was lost');
  await box.shows('Ann', 'Only the user');
  await box.shows('Ann', `code=126 in ${box.home}`);
});

test.runIf(process.platform === 'linux')("closing a card ends its daemons too, but not another card's", async () => {
  const box = sandbox();
  const pids = [];
  for (const name of ['Closed', 'Open']) {
    await box.ok('new', 'shell', name);
    pids.push(Number(await box.ok('run', name, "setsid -w sh -c 'sleep 600 >/dev/null 2>&1 & echo $!'")));
  }
  await box.ok('close', 'Closed');
  expect(pids.map(isRunning)).toEqual([false, true]);
  await box.ok('stop');
  expect(pids.map(isRunning)).toEqual([false, false]);
});

test.runIf(process.platform === 'linux')(
  'a shell that moved and then never came back to its prompt is restored where it was',
  async () => {
    const box = sandbox();
    await box.ok('new', 'shell', 'Work');
    await box.run(['run', 'Work', 'mkdir app && sleep 1 && cd app && sleep 600', '--timeout=0']);
    await expect.poll(async () => (await box.card('Work')).dir).toBe(path.join(box.project, 'app'));
    await box.ok('restart');
    expect(await box.ok('run', 'Work', 'pwd')).toBe(`${box.project}/app\n`);
  },
);

test('attaching says why a server cannot start', async () => {
  const box = sandbox();
  writeFile(path.join(box.env.OCTOPUS_HOME, 'jobs/1.json'), '{"version": 99, "data": 0}');
  const screen = attach(box);
  await screen.shows('written by a newer Octopus');
  expect(await screen.exited).toBe(125);
});
