// The real Claude Code and Codex on servers, against a scripted model.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { agentsOnServers, withServers } from '../support/far.ts';
import { writeFile } from '../support/scratch.ts';

const tool = (driver: string, ...args: string[]) =>
  `mock:tool mcp__octo${driver === 'claude' ? '__' : '.'}octo ${JSON.stringify({ args })}`;

test('Claude Code asks Codex on another server, which uses a third: through cuts and a crash, all happens once', async () => {
  const { env, dir, home, model, rules } = await agentsOnServers();
  const box = await withServers({
    alpha: { env },
    gamma: { env },
    jump: {},
    beta: { without: ['node', 'tmux'], through: 'jump' },
  });
  const { alpha, gamma, beta } = box.servers;
  await Promise.all([
    box.ok('new', 'agent', 'Ann', '--agent=claude', '--server=alpha', '--dir', dir),
    box.ok('new', 'shell', 'Bob', '--server=gamma', '--dir', dir),
    box.ok('new', 'shell', 'Build', '--server=beta'),
  ]);
  await box.becomes('Bob', 'idle');
  await box.ok('keys', 'Bob', 'codex', 'Enter');
  await box.shows('Bob', 'OpenAI Codex');
  await box.ok('connect', 'Ann', 'Bob');
  await box.ok('connect', 'Bob', 'Build');
  await box.ok('lock', 'Build', 'free');
  await Promise.all(['Ann', 'Bob', 'Build'].map((name) => box.becomes(name, 'idle')));
  for (const driver of ['claude', 'codex'])
    expect(fs.existsSync(path.join(home, `.${driver}/skills/octopus/SKILL.md`))).toBe(true);
  const programs = () =>
    [...alpha.processes(), ...gamma.processes()]
      .filter(({ command }) => /^\S*(claude|codex) /.test(command))
      .map(({ pid }) => pid);
  const started = programs();
  expect(started.length).toBeGreaterThanOrEqual(3);

  const build = tool('codex', 'run', 'Build', 'echo $1 >>runs; until [ -e go-$1 ]; do sleep 0.1; done');
  rules.push({
    match: 'request (\\d+)\\)\\nbuild',
    script: `${build} ;; ${tool('codex', 'reply', '--to', '$1', 'built-$1')}`,
  });
  const runs = () => fs.readFileSync(path.join(beta.home, 'runs'), 'utf8');
  const mostTimesHeard = (text: string) =>
    Math.max(...model.requests.map(({ body }) => JSON.stringify(body?.messages ?? '').split(`"${text}"`).length - 1));

  for (const [at, cut] of (['reset', 'silence'] as const).entries()) {
    const id = at + 1;
    await box.ok('keys', 'Ann', `mock:bash octo ask Bob build${id}`);
    await box.shows('Ann', `build${id}`);
    await box.ok('keys', 'Ann', 'End', 'Enter');
    await expect.poll(runs).toContain(`${id}\n`);
    for (const server of [alpha, gamma]) server[cut]();
    await Promise.all(['Ann', 'Bob'].map((name) => box.becomes(name, 'offline')));
    writeFile(path.join(beta.home, `go-${id}`), '');
    await box.becomes('Build', 'idle');
    for (const server of [alpha, gamma]) server.restore();

    await box.shows('Ann', `DONE built-${id}`);
    await box.becomes('Bob', 'idle');
    await expect.poll(() => box.json('alerts')).toMatchObject([{ card: 'Ann', text: `DONE built-${id}` }]);
    expect(mostTimesHeard(`built-${id}`)).toBe(1);
    await box.ok('seen', 'Ann');
  }
  const events = (await box.ok('events'))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.filter(({ type }) => type === 'alert').map(({ card }) => card)).toEqual(['Ann', 'Ann']);

  await box.killServer();
  await box.ok('start');
  const answers = ['Bob', 'Ann'].map((name) => box.ok('ask', name, 'mock:say still here'));
  for (const answer of await Promise.all(answers)) expect(answer).toContain('still here');
  expect(await box.ok('check', 'Ann', '--lines=500')).toContain('DONE built-1');
  expect(await box.ok('check', 'Bob', '--lines=500')).toContain('build1');
  expect(programs()).toEqual(started);
  expect(runs()).toBe('1\n2\n');
  expect(model.prompts().filter((text) => /Reply from|\)\nbuild\d/.test(text))).toHaveLength(2);
  await box.ok('stop', '--all');
  await expect.poll(programs).toEqual([]);
});

test('a chat keeps its turn through a cut, and without tmux Reconnect resumes an agent', async () => {
  const { env, dir, model } = await agentsOnServers();
  const box = await withServers({ alpha: { env }, bare: { env, without: ['tmux'] } });
  const { alpha, bare } = box.servers;
  const each = (act: (driver: string) => Promise<unknown>) => Promise.all(['claude', 'codex'].map(act));
  const open = (name: string, driver: string, ...more: string[]) =>
    box.ok('new', 'agent', name, '--agent', driver, '--dir', dir, ...more);

  await each((driver) => open(driver, driver, '--chat', '--server=alpha'));
  const answers = each((driver) => box.ok('ask', driver, `mock:hold ${driver} ;; mock:say the whole turn`));
  await each((driver) => box.shows(driver, 'holding'));
  alpha.reset();
  await each((driver) => box.becomes(driver, 'offline'));
  await each(async (driver) => model.release(driver));
  alpha.restore();
  for (const answer of await answers) expect(answer).toContain('the whole turn');
  await each(async (driver) => {
    expect(await box.ok('ask', driver, tool(driver, 'list'))).toContain(` · alpha · ${dir}`);
    await box.ok('close', driver);
  });

  await each((driver) => open(driver, driver, '--server=bare'));
  await each((driver) => box.ok('ask', driver, `mock:say first words of ${driver}`));
  bare.reset();
  await each((driver) => box.becomes(driver, 'offline'));
  bare.restore();
  model.requests.length = 0;
  await each(async (driver) => {
    await box.ok('reconnect', driver);
    expect(await box.ok('ask', driver, 'mock:say back')).toContain('back');
    expect(JSON.stringify(model.requests.map(({ body }) => body))).toContain(`first words of ${driver}`);
  });
  await box.ok('stop', '--all');
  await expect.poll(() => [...alpha.processes(), ...bare.processes()]).toEqual([]);
});
