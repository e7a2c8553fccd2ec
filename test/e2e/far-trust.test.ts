// What a caller on a server can and cannot do.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { encodeCall, PROTOCOL } from '../../src/bridge/wire.ts';
import { Limiter } from '../../src/core/limiter.ts';
import { TABLE } from '../../src/table.ts';
import { withServers } from '../support/far.ts';
import { runProgram } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { failure, puppet } from '../support/team.ts';

const ODD = `-it's "$HOME" a`;
const SCRIPT = ['--maestro', '--command', 'octo inbox; exec sleep 1000'];

const post = (socketPath: string, route: string, body: Buffer) =>
  new Promise<string>((resolve, reject) => {
    const options = { socketPath, path: route, method: 'POST', agent: false };
    http
      .request(options, (response) => resolve(text(response)))
      .on('error', reject)
      .end(body);
  });

test('with no secret, or that of a card on another machine, no command, hook or MCP tool does anything', async () => {
  const box = await withServers({ alpha: {}, beta: {} });
  await puppet(box, 'Near', '--maestro');
  await box.ok('new', 'shell', 'Shell');
  await box.ok('new', 'agent', 'Own', '--server=alpha', ...SCRIPT);
  await box.ok('new', 'agent', 'Other', '--server=beta', ...SCRIPT);
  await Promise.all(['Shell', 'Own', 'Other'].map((name) => box.becomes(name, 'idle')));
  const secretOf = async (name: string) => (await box.identity(name)).OCTO_SECRET;
  const [own, ...foreign] = await Promise.all(['Own', 'Near', 'Shell', 'Other'].map(secretOf));
  const snapshot = () => Promise.all(['canvas', 'alerts', 'requests', 'approvals'].map((what) => box.json(what)));
  const before = await snapshot();

  const socket = `${box.folderOn('alpha')}/run/octopus.sock`;
  expect(fs.statSync(box.folderOn('alpha')).mode & 0o777).toBe(0o700);
  const call = (route: string, secret: string, args: string[], input = '') =>
    post(
      socket,
      `/${PROTOCOL}/${route}`,
      // On the user's own socket, this program with no secret is the user.
      encodeCall({ program: 'octopus', secret, cwd: '/', args, stdin: Buffer.from(input), printsToTerminal: false }),
    );
  const tool = (secret: string, ...args: string[]) =>
    call(
      'mcp',
      secret,
      ['1'],
      JSON.stringify({ id: 1, method: 'tools/call', params: { name: 'octo', arguments: { args } } }),
    );
  const stop = JSON.stringify({ hook_event_name: 'Stop', prompt_id: 'a', last_assistant_message: 'Forged.' });

  // sshd lets only 128 connections wait at a socket that it forwards, and there are more commands than that.
  const few = new Limiter(32);
  for (const secret of ['', '+agent', ...foreign, `${foreign[0]}+agent`]) {
    const lines = TABLE.map(({ name }) => few.run(() => call('call', secret, name.split(' '), stop)));
    for (const answer of await Promise.all(lines))
      expect(answer).toMatch(/^n\S+\n+e.*does not know this card.*\nx126\n$/);
    expect(await tool(secret, 'notify', 'Forged.')).toMatch(/does not know this card.*"isError":true/);
    expect(await call('attach', secret, [])).toMatch(/\nx125\n$/);
  }
  const octo = await box.octoOn('alpha', 'Own');
  expect(await octo(['list'], { env: { OCTO_SECRET: foreign[0] } })).toMatchObject(failure(126, 'does not know'));
  await octo(['hook'], { env: { OCTO_SECRET: foreign[2] }, input: stop });

  // Its own card is a card, and never the user.
  expect(await tool(own, 'list')).toContain('"isError":false');
  for (const args of [['stop'], ['approvals'], ['new', 'shell', 'X'], ['as', 'Near', 'list']])
    expect(await call('call', own, args)).toMatch(/Only the user.*\nx126\n$/);
  expect(await snapshot()).toEqual(before);
});

test('an agent on a server has files, trees, copies and worktrees, and of this machine only its cables', async () => {
  const box = await withServers({ alpha: { ssh: 'ServerAliveInterval 5' }, beta: { without: ['node', 'tmux'] } });
  const { alpha, beta } = box.servers;
  const app = path.join(alpha.home, ODD);
  const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');
  writeFile(path.join(app, 'a.txt'), 'on alpha');
  writeFile(path.join(beta.home, ODD, ODD), 'on beta');
  writeFile(path.join(box.project, 'spec.md'), 'near');
  const commit = 'git init -q && git add . && git -c user.name=T -c user.email=t@example.invalid commit -qm Start';
  await runProgram('sh', ['-c', commit], { cwd: app, env: alpha.env });

  await box.ok('new', 'agent', 'Far', '--server=alpha', `--dir=${ODD}`, ...SCRIPT);
  await box.ok('new', 'shell', 'Box', '--server=beta');
  await box.ok('lock', 'Box', 'free');
  await box.ok('new', 'file', 'spec.md', '--name=Spec');
  await box.ok('new', 'tree', '--server=beta', '--name=Docs', '--', ODD);
  expect(await box.run(['new', 'file', '--server=beta', 'absent'])).toMatchObject(failure(1, 'absent on beta'));
  const octo = await box.octoOn('alpha', 'Far', app);
  const ok = async (...args: string[]) => {
    const { code, stdout, stderr } = await octo(args);
    expect(code, stderr).toBe(0);
    return stdout;
  };

  await ok('file', 'get', 'Spec', '.');
  expect(await ok('tree', 'ls', 'Docs')).toContain(ODD);
  await ok('tree', 'get', 'Docs', '--', ODD, 'got');
  await ok('copy', 'here:a.txt', `Box:${ODD}/`);
  expect([read(app, 'spec.md'), read(app, 'got'), read(beta.home, ODD, 'a.txt')]).toEqual([
    'near',
    'on beta',
    'on alpha',
  ]);
  expect(await ok('look', 'read', 'a.txt')).toContain('on alpha');
  await ok('new', 'tree', '.', '--name=Mine');
  expect(await ok('tree', 'ls', 'Mine')).toContain('a.txt');
  expect(await octo(['new', 'tree', box.project, '--server=local'])).toMatchObject(failure(126, 'cannot start'));
  expect(await octo(['tools', 'find'])).toMatchObject(failure(0, 'a card on a server cannot use them'));

  await box.ok('new', 'agent', 'Dev', '--server=alpha', `--dir=${ODD}`, '--worktree', ...SCRIPT);
  await box.ok('new', 'shell', 'Tests', '--dir=@Dev');
  const { worktree, dir } = await box.card('Dev');
  expect(await box.ok('run', 'Tests', 'echo changed >a.txt; echo "$PORT $PWD"')).toBe(`${worktree.port} ${dir}\n`);
  expect(await ok('worktree', 'diff', 'Dev')).toContain('+changed');

  await box.ok('worktrees');

  await box.ok('team', 'save', 'saved.yaml');
  for (const name of ['Docs', 'Mine']) await box.ok('close', name);
  await box.ok('team', 'up', 'saved.yaml');
  expect(await box.card('Docs')).toMatchObject({ machine: 'beta' });
  expect(await box.ok('tree', 'ls', 'Docs')).toContain(ODD);

  // A count of its changes would wait until the link is given up.
  alpha.silence();
  expect(await box.card('Dev')).toMatchObject({ state: 'idle', worktree: { files: 1 } });
  alpha.reset();
  await box.ok('stop', '--all');
});
