import { spawn } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { OCTOPUS, runProgram, sandbox } from '../support/sandbox.ts';
import { isRunning, ROOT, scratchDir, writeFile } from '../support/scratch.ts';
import { failure, puppet } from '../support/team.ts';

describe('the server', () => {
  test('status, stop, help and --version never start it', async () => {
    const box = sandbox();
    expect(await box.run(['status'])).toMatchObject(failure(1, 'not running'));
    expect(await box.ok('stop')).toBe('');
    expect(await box.ok('--version')).toBe(`${manifest.version}\n`);
    expect(await box.ok('new', 'shell', '--help')).toContain('--size WxH');
    expect(await box.ok('help')).toContain('recruit NAME');
    expect(fs.existsSync(box.env.OCTOPUS_HOME)).toBe(false);
  });

  test('ten commands at once start one server, on a cold home and after a crash', async () => {
    const box = sandbox();
    for (const round of ['a', 'b']) {
      await Promise.all(Array.from({ length: 10 }, (_, index) => box.ok('new', 'note', `${round}${index}`)));
      if (round === 'a') await box.killServer();
    }
    expect(await box.json('status')).toMatchObject({ version: manifest.version, cards: 20, clients: 0, problems: [] });
    expect(await box.json('workspaces')).toHaveLength(1);
    expect(fs.readFileSync(path.join(box.env.OCTOPUS_HOME, 'journal.jsonl'), 'utf8').match(/"started"/g)).toHaveLength(
      2,
    );
    expect(fs.statSync(box.env.OCTOPUS_HOME).mode & 0o777).toBe(0o700);
  });

  test('stop ends every program, and the next start brings the cards back without rerunning a command', async () => {
    const box = sandbox();
    await box.ok('new', 'shell', 'Work');
    await box.ok('new', 'shell', 'Once', '--command', 'echo ran >>log; echo done; sleep 600');
    await box.shows('Once', 'done');
    await box.ok('run', 'Work', 'mkdir sub; cd sub; sleep 600 & echo $! >pid');
    const pid = Number(fs.readFileSync(`${box.project}/sub/pid`, 'utf8'));
    await box.ok('group', 'Work', 'Once', '--name', 'Both');
    await box.ok('connect', 'Work', 'Once');
    const before = await box.json('canvas');
    await box.ok('stop');
    expect(isRunning(pid)).toBe(false);

    expect(await box.ok('run', 'Work', 'pwd; cat ../log')).toBe(`${box.project}/sub\nran\n`);
    expect(await box.json('canvas')).toMatchObject({
      cables: before.cables,
      groups: [{ name: 'Both', cards: ['Work', 'Once'] }],
    });
    expect(await box.state('Once')).toBe('exited');
    await box.ok('reconnect', 'Once');
    await box.shows('Once', 'done');
  });

  test('restart works from inside one of its own panes', async () => {
    const box = sandbox();
    await box.ok('new', 'shell', 'Work');
    const first = await box.serverPid();
    await box.ok('run', 'Work', 'true');
    await box.ok('keys', 'Work', 'octopus restart', 'Enter');
    await expect.poll(async () => (await box.serverPid()) ?? first).not.toBe(first);
    expect(await box.ok('run', 'Work', 'echo back')).toBe('back\n');
  });

  test('a damaged document is kept aside, and a newer one is left alone', async () => {
    const box = sandbox();
    await box.ok('new', 'note', 'First');
    await box.ok('new', 'note', 'Second');
    await box.ok('stop');
    const dir = path.join(box.env.OCTOPUS_HOME, 'workspaces');
    const file = path.join(
      dir,
      fs.readdirSync(dir).find((name) => name.endsWith('.json')),
    );
    fs.writeFileSync(file, '{"version": 99, "data": "from the future"}');
    expect(await box.run(['canvas'])).toMatchObject(failure(125, `${file} was written by a newer Octopus`));
    expect(await box.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('newer Octopus') });
    expect(fs.readFileSync(file, 'utf8')).toContain('from the future');
    fs.writeFileSync(file, '{"vers');
    expect(await box.run(['canvas'])).toMatchObject(failure(0, `${file} was damaged and is kept as`));
    expect(await box.ok('status')).toContain('last good copy');
    expect(await box.card('Second')).toBeDefined();
  });

  test('a home with a very long, odd path works, also through a link to the program', async () => {
    const box = sandbox({ env: { OCTOPUS_HOME: path.join(scratchDir(), "it's long é ".repeat(12)) } });
    await box.ok('new', 'shell', 'Work');
    expect(await box.ok('run', 'Work', 'octo list')).toContain('Work · shell');
    fs.symlinkSync(OCTOPUS, path.join(box.home, 'linked'));
    expect((await runProgram(path.join(box.home, 'linked'), ['--version'], { env: box.env })).stdout).toContain(
      manifest.version,
    );
  });
});

describe('workspaces and names', () => {
  test("a folder's workspace is found upward as far as the git root", async () => {
    const box = sandbox();
    const [sub, loose] = [path.join(box.project, 'a/b'), path.join(box.home, 'loose')];
    writeFile(path.join(box.project, '.git/HEAD'), 'ref: refs/heads/main\n');
    // An empty .git, as Codex's sandbox leaves them, is no repository.
    for (const dir of [sub, loose, path.join(box.home, '.git')]) fs.mkdirSync(dir, { recursive: true });
    await box.run(['new', 'note', 'Above'], { cwd: box.home });
    await box.ok('new', 'note', 'Plan');
    const namesFrom = async (cwd: string, ...flags: string[]) =>
      JSON.parse((await box.run([...flags, 'canvas', '--json'], { cwd })).stdout).cards.map(({ name }) => name);
    expect(await namesFrom(sub)).toEqual(['Plan']);
    expect(await namesFrom(loose)).toEqual([]);
    expect(await namesFrom(loose, '-w', 'PROJECT')).toEqual(['Plan']);
    expect(await box.run(['note', 'read', 'Plan'], { cwd: loose })).toMatchObject(failure(126, 'add -w "project"'));
    expect(await box.run(['-w', 'projet', 'canvas'])).toMatchObject(failure(1, 'Did you mean "project"?'));
    expect(await box.json('workspaces')).toHaveLength(2);
  });

  test('names take any script, and a wrong one gets the nearest among the cards in reach', async () => {
    const box = sandbox();
    const dev = await puppet(box, 'Dev');
    for (const name of ['Revisão 語', 'Revision']) await box.ok('new', 'note', name);
    await box.ok('connect', 'dev', 'REVISA\u0303O 語');
    // Both names are ten columns wide with their padding.
    expect(await box.ok('canvas')).toMatch(/Revisão 語 {2}note\n.*Revision {4}note/);
    expect(await box.run(['new', 'note', 'revisão 語'])).toMatchObject(failure(1, 'already a card named'));
    expect(await box.run(['new', 'note', 'a\x1b[2J'])).toMatchObject(failure(2, 'control characters'));
    const wrong = await dev(['note', 'read', 'Revisao 語']);
    expect(wrong).toMatchObject(failure(126, 'Did you mean "Revisão 語"?'));
    expect(wrong.stderr).not.toContain('Revision');
    expect((await dev(['note', 'read', `#${(await box.card('Revisão 語')).id}`])).code).toBe(0);
    expect((await dev(['note', 'read', `#${(await box.card('Revision')).id}`])).code).toBe(126);
  });

  test.each([
    ['conect A B', 2, 'Did you mean "connect"?'],
    ['new', 2, 'octopus new shell'],
    ['new shel A', 2, 'Did you mean "shell"?'],
    ['new shell A --comand ls', 2, 'Did you mean --command?'],
    ['kill-server', 2, 'use "octopus stop"'],
    ['new -s work', 2, 'use "octopus -w NAME"'],
    ['new shell', 2, 'NAME is missing'],
    ['new shell A --size big', 2, 'must be like 120x40'],
    ['new shell A --dir nowhere', 1, 'There is no folder'],
    ['new shell My Shell', 2, 'needs quotes'],
    ['new agent A --agent codex', 1, /codex[^]*PATH/],
    ['new agent A', 1, 'No agent program was found'],
    ['new agent A --command no-such-program', 1, 'no-such-program'],
    ['new file .', 1, 'use "new tree"'],
    ['list', 2, 'octopus as NAME list'],
    ['config set langauge pt', 2, 'Did you mean language?'],
  ])('octopus %s says what is wrong, and makes nothing', async (line, code, said) => {
    const box = sandbox({ env: { PATH: onlyPrograms('node', 'curl', 'env', 'head', 'sh'), SHELL: '/bin/sh' } });
    writeFile(path.join(box.home, '.profile'), `PATH=${box.env.PATH}`);
    expect(await box.run(line.split(' '))).toMatchObject(failure(code, said));
    expect((await box.json('canvas')).cards).toEqual([]);
  });
});

/** A folder with links to just these programs. */
function onlyPrograms(...names: string[]) {
  const dir = scratchDir();
  for (const name of names) {
    const found = process.env.PATH.split(':').find((folder) => fs.existsSync(path.join(folder, name)));
    fs.symlinkSync(path.join(found, name), path.join(dir, name));
  }
  return dir;
}

describe("a card's environment", () => {
  test('it is that of the command that made it, less the marks of other agents and terminals', async () => {
    const marks = { CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1', ITERM_SESSION_ID: 'x', TMUX: 'x' };
    const box = sandbox({ env: marks });
    await box.run(['start'], { env: { STALE: 'yes' } });
    await box.run(['new', 'shell', 'Work'], { env: { FRESH: 'two\nlines=é' } });
    const env = await box.ok('run', 'Work', 'env');
    expect(env).toContain('FRESH=two\nlines=é\n');
    for (const name of [...Object.keys(marks), 'STALE']) expect(env).not.toContain(`${name}=`);
  });

  test('octo says why it cannot reach the bridge', async () => {
    const box = sandbox();
    const dev = await puppet(box, 'Dev');
    expect(await runProgram(path.join(ROOT, 'bin/octo'), ['list'], { env: box.env })).toMatchObject(
      failure(125, 'not an Octopus card'),
    );
    expect(await dev(['list'], { env: { OCTO_SECRET: '' } })).toMatchObject(failure(125, 'not an Octopus card'));
    expect(await dev(['list'], { env: { OCTO_SECRET: 'old.secret' } })).toMatchObject(failure(126, 'Use Reconnect'));
    expect(await box.run(['canvas'], { env: { OCTO_SECRET: 'old.secret' } })).toMatchObject(
      failure(126, 'Use Reconnect'),
    );
    await box.ok('stop');
    expect(await dev(['list'], { env: { CODEX_SANDBOX_NETWORK_DISABLED: '1' } })).toMatchObject(
      failure(125, /sandbox.*MCP tool "octo"/),
    );
    expect(await dev(['hook'], { input: '{}' })).toMatchObject({ code: 0, stdout: '', stderr: '' });
  });

  test('a call whose input was cut short does nothing', async () => {
    const box = sandbox();
    await box.ok('new', 'note', 'Plan');
    const body = ['octopus', '', box.project, 'i', 3, 'note', 'write', 'Plan', 'half of the te'].join('\0');
    const socket = net.connect(path.join(box.env.OCTOPUS_HOME, 'run/octopus.sock'));
    onTestFinished(() => void socket.destroy());
    socket.write(`POST /v1/call HTTP/1.1\r\nHost: o\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
    expect(String(await new Promise((resolve) => socket.once('data', resolve)))).toContain('cut short');
    expect(await box.ok('note', 'read', 'Plan')).toBe('');
  });
});

describe.each([
  ['with curl', () => ({})],
  ['with no curl', () => ({ PATH: onlyPrograms('node', 'sleep') })],
])('octo %s', (_, makeEnv) => {
  test('carries text both ways, and the exit code', async () => {
    const box = sandbox();
    const dev = await puppet(box, 'Dev', '--maestro');
    const env = makeEnv();
    await box.run(['new', 'note', 'Plan'], { env });
    await dev(['note', 'write', 'Plan'], { input: 'é\\n%s\0\n', env });
    expect((await dev(['note', 'read', 'Plan'], { env })).stdout).toBe('é\\n%s\0\n');
    expect(await dev(['note', 'read', 'Nothing'], { env })).toMatchObject(failure(126, 'octo: No card named'));
  });

  test('serves MCP, cancels a call, and outlives the server', async () => {
    const box = sandbox();
    await puppet(box, 'Dev', '--maestro');
    await box.ok('new', 'note', 'Plan');
    await box.ok('new', 'shell', 'Tests');
    const relay = spawn(path.join(box.env.OCTOPUS_HOME, 'bin/octo'), ['mcp'], {
      cwd: box.project,
      env: { ...box.env, ...(await box.identity('Dev')), ...makeEnv() },
    });
    onTestFinished(() => void relay.kill());
    let heard = '';
    relay.stdout.setEncoding('utf8').on('data', (text) => (heard += text));
    const send = (message: object) => relay.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    const answers = () =>
      heard
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    async function request(id: number | string, method: string, params?: object) {
      send({ method, params, id });
      await expect.poll(() => answers().find((answer) => answer.id === id)).toBeDefined();
      return answers().find((answer) => answer.id === id);
    }
    const call = (id: number | string, input: object) =>
      request(id, 'tools/call', { name: 'octo', arguments: input, _meta: { id: 99 } });

    expect((await request(1, 'initialize', { protocolVersion: '2025-06-18' })).result.protocolVersion).toBe(
      '2025-06-18',
    );
    expect((await request(2, 'tools/list')).result.tools).toMatchObject([
      { name: 'octo' },
      { name: 'task_complete' },
      { name: 'escalate_question' },
    ]);
    expect((await request(3, 'server/discover')).error.code).toBe(-32601);
    const long = 'a "long" \\ line é\n'.repeat(10_000);
    await call(4, { args: ['note', 'write', 'Plan'], stdin: long });
    const reads = await Promise.all([5, 6, 7, 8].map((id) => call(id, { args: ['note', 'read', 'Plan'] })));
    expect(reads.every(({ result }) => result.content[0].text === long)).toBe(true);
    expect((await call(9, { args: ['lock', 'Tests', 'free'] })).result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('(exit code 126)') }],
    });
    expect((await call(10, { args: 'list' })).result.isError).toBe(true);

    send({ id: 11, method: 'tools/call', params: { name: 'octo', arguments: { args: ['run', 'Tests', 'true'] } } });
    await expect.poll(() => box.json('approvals')).toHaveLength(1);
    send({ method: 'notifications/cancelled', params: { requestId: 11 } });
    await expect.poll(() => box.json('approvals')).toEqual([]);

    await box.killServer();
    for (const id of [12, 'x-13'])
      expect((await call(id, { args: ['"id": 5'] })).error.message).toMatch(/bridge is not available/);
    await box.ok('start');
    expect((await call(14, { args: ['list'] })).result.content[0].text).toContain('Dev ·');
  });
});

test('commands that only read need no curl once FIFOs are in stock, however many come at once', async () => {
  const box = sandbox();
  const dev = await puppet(box, 'Dev', '--maestro');
  await box.ok('new', 'shell', 'Long', '--command', 'seq 100000 109000; sleep 600');
  await box.shows('Long', '109000');
  const brokenCurl = scratchDir();
  writeFile(path.join(brokenCurl, 'curl'), '#!/bin/sh\nexit 7\n', 0o755);
  const withoutCurl = (args: string[]) => dev(args, { env: { PATH: `${brokenCurl}:${box.env.PATH}` } });
  await expect.poll(async () => (await withoutCurl(['list'])).stdout).toContain('Dev ·');
  expect((await withoutCurl(['check', 'Long', '--lines=10000'])).stdout.split('\n')).toHaveLength(9002);
  expect(await withoutCurl(['check', 'Lnog'])).toMatchObject(failure(126, 'Did you mean "Long"?'));

  const counts = Array.from({ length: 80 }, (_, index) => index + 1);
  const answers = await Promise.all(counts.map((count) => dev(['check', 'Long', `--lines=${count}`])));
  expect(answers.map(({ stdout }) => stdout.split('\n').length - 1)).toEqual(counts);
  const env = { ...box.env, ...(await box.identity('Dev')) };
  await box.killServer();
  expect(await dev(['list'])).toMatchObject(failure(125, 'not available'));
  // On macOS, Fedora and Arch, sh is bash.
  const asBash = runProgram('bash', ['--posix', path.join(ROOT, 'bin/octo'), 'list'], { env });
  onTestFinished(() => void asBash.child.kill());
  expect(await asBash).toMatchObject(failure(125, 'not available'));
  expect(await box.card('Dev')).toBeDefined();
});
