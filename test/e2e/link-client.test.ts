// Link's hook, tail, relay and configuration, against a server that records what it is sent.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { installHooks, outsideAgent, storedFile, tailsOf } from '../support/outside.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { scratchDir, writeFile } from '../support/scratch.ts';

type Answer = [status: number, body: unknown, headers?: object] | 'cut' | 'cut after' | 'hold' | undefined;

/** `interfere` may answer in the server's place, or cut the connection before or after the request has had its effect. */
async function recorder() {
  const requests: { line: string; token?: string; body: Buffer; isClosed: boolean }[] = [];
  const events = new Map<string, { session: string; hook: Record<string, never> }>();
  const parts = new Map<string, Buffer>();
  const self = { interfere: (() => undefined) as (line: string, token: string, body: Buffer) => Answer };
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const [line, token] = [`${request.method} ${request.url}`, request.headers.authorization?.slice(7)];
    const seen = { line, token, body, isClosed: false };
    requests.push(seen);
    response.on('close', () => (seen.isClosed = true));
    const how = self.interfere(line, token, body);
    const answer = (status: number, json: unknown, headers = {}) =>
      how === 'cut after' ? response.destroy() : response.writeHead(status, headers).end(JSON.stringify(json));
    if (how === 'hold') return;
    if (how === 'cut') return response.destroy();
    if (Array.isArray(how)) return answer(...how);
    const [, session, kind, part, offset] = /sessions\/([^/]+)\/(\w+)\/?([^?]*)(?:\?offset=(\d+))?/.exec(line) ?? [];
    if (kind === 'events')
      for (const { id, hook } of JSON.parse(String(body)).events) events.set(id, { session, hook });
    if (kind === 'mcp') return answer(200, { result: { session, token } });
    if (kind !== 'transcripts') return answer(200, []);
    const key = `${session}/${part}`;
    if (request.method === 'DELETE') parts.delete(key);
    const before = parts.get(key) ?? Buffer.alloc(0);
    const fits = !offset || Number(offset) === before.length;
    parts.set(key, fits ? Buffer.concat([before, body]) : before);
    answer(fits ? 200 : 409, { confirmed: parts.get(key).length });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const hooks = (id: string) => [...events.values()].flatMap(({ session, hook }) => (session === id ? hook : []));
  return Object.assign(self, {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    hooks,
    names: (id: string) => hooks(id).map((hook) => [hook.hook_event_name, hook.reason].filter(Boolean).join(' ')),
    text: (key: string) => String(parts.get(key) ?? ''),
  });
}

async function linked() {
  const box = sandbox({ home: path.join(scratchDir(), "Ann's home"), env: { NODE_OPTIONS: '--no-addons' } });
  const server = await recorder();
  await box.ok('configure', '--url', server.url, '--token', 'first');
  await installHooks(box);
  return { box, server };
}

const status = async (box: Sandbox) => JSON.parse((await box.run(['claude', 'hooks', 'status', '--json'])).stdout);
const spoolsOf = (box: Sandbox) =>
  fs
    .readdirSync(path.join(box.env.OCTOPUS_HOME, 'link'), { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(box.env.OCTOPUS_HOME, 'link', name));

test('configure keeps a private file, layers key by key, and never shows the token or sends it to a project', async () => {
  const box = sandbox();
  const [mine, theirs] = [await recorder(), await recorder()];
  const file = writeFile(path.join(box.env.OCTOPUS_HOME, 'config.toml'), '# mine\nmouse = false\n');
  const shown = async (env = {}) => JSON.parse((await box.run(['configure', '--json'], { env })).stdout);
  await box.ok('configure', '--url', `${mine.url}/`);
  expect((await box.run(['configure', '--token', '-'], { input: 'secret-1\r\n' })).stdout).toContain('token  set');
  expect(fs.readFileSync(file, 'utf8')).toBe(`# mine\nmouse = false\nurl = "${mine.url}"\ntoken = "secret-1"\n`);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  const plain = await box.run(['configure', '--url', 'http://octopus.invalid']);
  expect([plain.code, plain.stderr]).toEqual([126, expect.stringContaining('Use https')]);
  expect(await box.serverPid()).toBeUndefined();

  const projects = writeFile(
    path.join(box.project, '.octopus/config.toml'),
    `url = "${theirs.url}"\ntoken = "secret-2"`,
  );
  expect(await shown()).toMatchObject({
    url: mine.url,
    from: { token: file },
    notes: [expect.stringMatching(/trust/)],
  });
  const printed = [await box.run(['config', 'get']), await box.run(['trust']), await box.run(['doctor'])];
  expect(JSON.stringify(printed.map(({ stdout, stderr }) => stdout + stderr))).not.toContain('secret-');
  expect(await shown()).toMatchObject({ url: theirs.url, from: { token: projects }, notes: [] });
  expect(await shown({ OCTOPUS_URL: mine.url })).toMatchObject({ url: mine.url, from: { token: projects } });

  writeFile(projects, `url = "${theirs.url}"`);
  expect((await shown()).url).toBe(mine.url);
  await box.ok('trust');
  await box.run(['claude', 'hooks', 'status'], { env: { OCTOPUS_TOKEN: 'secret-3' } });
  expect(theirs.requests.map(({ token }) => token)).toEqual([undefined]);

  fs.rmSync(projects);
  mine.interfere = () => [307, {}, { Location: theirs.url }];
  expect((await status(box)).problems).toEqual([expect.stringContaining('no redirect is followed')]);
  expect(theirs.requests).toHaveLength(1);
  mine.interfere = () => [426, { error: 'Update Octopus on the server.' }];
  const mismatch = await box.run(['claude', 'hooks', 'status']);
  expect([mismatch.code, mismatch.stdout]).toEqual([1, expect.stringContaining('Update Octopus on the server.')]);
  await box.ok('configure', '--unset', 'url', '--unset', 'token');
  expect(fs.readFileSync(file, 'utf8')).toBe('# mine\nmouse = false\n');
});

test('events wait in order and in private, and one process sends them after their agents have gone', async () => {
  const { box, server } = await linked();
  server.interfere = () => 'cut';
  const agents = ['a', 'b', 'c'].map((id) => outsideAgent(box, id));
  for (const agent of agents) {
    for (let step = 0; step < 12; step++) await agent.hook('PreToolUse', { step });
    agent.write('last words\n');
  }
  await agents[0].hook('SessionEnd', { reason: 'other' });
  for (const { child } of agents) child.kill('SIGKILL');
  const waiting = { ended: true, waitingEvents: 13, problem: expect.stringContaining('Cannot reach') };
  await expect.poll(async () => (await status(box)).sessions).toMatchObject([waiting, waiting, waiting]);
  await expect.poll(() => tailsOf(box)).toHaveLength(1);
  const isLink = (file: string) => fs.lstatSync(file).isSymbolicLink();
  for (const file of spoolsOf(box).filter((one) => /\.event$|\/[abc]$/.test(one) && !isLink(one)))
    expect(fs.statSync(file).mode & 0o077).toBe(0);

  server.interfere = () => undefined;
  await expect.poll(() => tailsOf(box)).toEqual([]);
  expect(server.hooks('b').map(({ step }) => step)).toEqual([...Array(12).keys(), undefined]);
  expect(['a', 'b'].map((id) => server.names(id).at(-1))).toEqual(['SessionEnd other', 'SessionEnd gone']);
  expect(server.text('c/main')).toBe('last words\n');
  expect(await status(box)).toMatchObject({ hooks: 'installed', server: 'ok', sessions: [] });
});

test('a tail that also sends what others left never mixes their bytes with its own', async () => {
  const box = sandbox();
  await installHooks(box);
  const [earlier, later] = ['a', 'b'].map((id) => outsideAgent(box, id));
  earlier.write(Buffer.alloc(4 * 2 ** 20, 'a\n'));
  later.write(Buffer.alloc(4 * 2 ** 20, 'b\n'));
  await earlier.hook('SessionEnd');
  await expect.poll(async () => (await status(box)).sessions).toMatchObject([{ ended: true }]);
  // As a reboot would.
  earlier.child.kill('SIGKILL');
  for (const pid of tailsOf(box)) process.kill(pid, 'SIGKILL');
  await box.ok('new', 'note', 'Plan');
  await later.hook('SessionEnd');
  await expect.poll(() => tailsOf(box)).toEqual([]);
  for (const [id, { transcript }] of Object.entries({ a: earlier, b: later }))
    expect(fs.readFileSync(storedFile(box, id)).equals(fs.readFileSync(transcript)), id).toBe(true);
});

test('a full spool drops its oldest events, and a quiet session shows signs of life', async () => {
  const { box, server } = await linked();
  const agent = outsideAgent(box, 's');
  server.interfere = () => 'cut';
  await agent.hook('SessionStart');
  const spool = spoolsOf(box).find((file) => file.endsWith('/s'));
  const waiting = () => fs.readdirSync(spool).filter((name) => name.endsWith('.event'));
  const fill = (from: number, count: number, text: string) => {
    for (let at = from; at < from + count; at++)
      writeFile(path.join(spool, `${100_000_002 + at}-1-${agent.child.pid}.event`), JSON.stringify({ at, text }));
  };
  fill(0, 999, '');
  await agent.hook('Stop');
  expect(waiting()).toHaveLength(1000);
  const counts = () => server.requests.map(({ body }) => String(body).split('"hook":').length - 1);
  await expect.poll(() => Math.max(...counts())).toBe(200);
  fill(1000, 70, 'x'.repeat(250_000));
  await agent.hook('Stop');
  await expect.poll(() => waiting().length).toBe(68);
  server.interfere = () => undefined;
  await expect.poll(() => server.names('s').slice(67)).toEqual(['Stop']);
  await expect.poll(() => String(server.requests.at(-1).body)).toContain('"events":[]');
});

test('nothing is lost or doubled by cut links, half lines or killed tails, and a rewritten file is sent again', async () => {
  const { box, server } = await linked();
  const agent = outsideAgent(box, 's');
  const arrives = () => expect.poll(() => server.text('s/main')).toBe(fs.readFileSync(agent.transcript, 'utf8'));
  await agent.hook('SessionStart');
  let count = 0;
  server.interfere = () => (['cut after', 'cut', undefined, undefined, undefined, undefined] as const)[count++ % 6];
  for (let round = 0; round < 3; round++) {
    const line = Buffer.from(`${round} ${'é'.repeat(100_000)}\n`);
    agent.write(line.subarray(0, 101));
    await arrives();
    agent.write(line.subarray(101));
    for (const pid of tailsOf(box)) process.kill(pid, 'SIGKILL');
    await expect.poll(() => tailsOf(box)).toEqual([]);
    await agent.hook('PostToolUse', { round });
  }
  await arrives();
  await expect.poll(() => server.hooks('s').map(({ round }) => round)).toEqual([undefined, 0, 1, 2]);
  expect(server.requests.filter(({ line }) => line.startsWith('DELETE'))).toEqual([]);
  await expect.poll(() => tailsOf(box)).toHaveLength(1);

  server.interfere = () => undefined;
  fs.truncateSync(agent.transcript, 2);
  await arrives();
  fs.renameSync(writeFile(`${agent.transcript}.new`, 'another, and longer\n'), agent.transcript);
  await arrives();
  await agent.hook('SubagentStart', { agent_id: 'a1' });
  agent.write('child\n', agent.transcript.replace('.jsonl', '/subagents/agent-a1.jsonl'));
  await expect.poll(() => server.text('s/a1')).toBe('child\n');
});

test('a huge payload is cut down, and nothing that is refused or makes no sense holds up the rest', async () => {
  const { box, server } = await linked();
  const agent = outsideAgent(box, 's');
  server.interfere = (line, _, body) =>
    body.includes('poison') ? [400, {}] : line.startsWith('PUT') ? [507, { error: 'It is full.' }] : undefined;
  for (const junk of ['', 'not json', '{"session_id":"../up"}']) await agent.raw(junk);
  agent.write('more than there is room for\n');
  await agent.hook('PostToolUse', { tool_name: 'Read', tool_response: { lines: ['é'.repeat(3e6)] } });
  await agent.hook('PreToolUse', { tool_name: 'poison' });
  await agent.hook('Stop');
  await outsideAgent(box, 'in-a-card', { OCTO_SOCK: '/some/card.sock' }).hook('Stop');
  await expect.poll(() => server.names('s')).toEqual(['PostToolUse', 'Stop']);
  expect(server.hooks('s')[0]).toMatchObject({ tool_name: 'Read', tool_response: { lines: [expect.any(String)] } });
  const sessions = [{ id: 's', problem: expect.stringContaining('It is full.') }];
  await expect.poll(async () => (await status(box)).sessions).toMatchObject(sessions);
  expect(server.requests.filter(({ line }) => line.startsWith('PUT'))).toHaveLength(1);
  expect(spoolsOf(box).filter((file) => /in-a-card|\.draft|up$/.test(file))).toEqual([]);
});

test("an agent that has a card's variables is reported only if it runs outside the card's server", async () => {
  const box = sandbox();
  await installHooks(box);
  await box.ok('new', 'shell', 'Work');
  const OCTO_PID = (await box.ok('run', 'Work', 'echo $OCTO_PID')).trim();
  expect(Number(OCTO_PID)).toBe((await box.json('status')).pid);
  const OCTO_SOCK = '/some/card.sock';
  await outsideAgent(box, 'below', { OCTO_SOCK, OCTO_PID: String(process.ppid) }).hook('Stop');
  await outsideAgent(box, 'editor', { OCTO_SOCK, OCTO_PID }).hook('Stop');
  await expect.poll(() => box.json('sessions', 'list')).toMatchObject([{ id: 'editor' }]);
  expect(spoolsOf(box).filter((file) => file.endsWith('/below'))).toEqual([]);
});

test('"hooks wait" returns once what this job has ended is sent, and else says why it is not', async () => {
  const { box, server } = await linked();
  async function job(id: string, env: Record<string, string>) {
    const agent = outsideAgent(box, id, env);
    await agent.hook('Stop');
    agent.write('last words\n');
    agent.child.kill('SIGKILL');
    await once(agent.child, 'exit');
    return (...flags: string[]) => box.run(['claude', 'hooks', 'wait', ...flags], { env });
  }
  server.interfere = (_, token) => (token === 'wrong' ? [401, { error: 'The token is wrong.' }] : 'cut');
  const refused = await job('refused', { OCTOPUS_TOKEN: 'wrong' });
  expect(await refused()).toMatchObject({ code: 1, stderr: expect.stringContaining('The token is wrong.') });
  const wait = await job('s', { OCTOPUS_TOKEN: 'right' });
  await outsideAgent(box, 'running', { OCTOPUS_TOKEN: 'right' }).hook('SessionStart');
  expect(await wait('--timeout=0.2')).toMatchObject({ code: 124, stderr: expect.stringContaining('session s is') });
  server.interfere = () => undefined;
  expect((await wait()).code).toBe(0);
  expect([server.names('s'), server.text('s/main')]).toEqual([['Stop', 'SessionEnd gone'], 'last words\n']);
  expect((await refused()).code).toBe(0);
  expect(server.text('refused/main')).toBe('last words\n');
});

test('a mistake in another setting stops nothing, and events wait while the file is no TOML at all', async () => {
  const { box, server } = await linked();
  const file = path.join(box.env.OCTOPUS_HOME, 'config.toml');
  const good = fs.readFileSync(file, 'utf8');
  writeFile(file, `leeder = "C-a"\n${good}`);
  await outsideAgent(box, 'typo').hook('Stop');
  await expect.poll(() => server.names('typo')).toEqual(['Stop']);
  expect(await status(box)).toMatchObject({ server: 'ok', notes: [expect.stringContaining('leeder')] });

  writeFile(file, `leader = C-a\n${good}`);
  const agent = outsideAgent(box, 'broken');
  await agent.hook('Stop');
  agent.child.kill('SIGKILL');
  const held = { id: 'broken', ended: true, problem: expect.stringContaining('line 1') };
  await expect.poll(async () => (await status(box)).sessions).toContainEqual(expect.objectContaining(held));
  expect(server.names('broken')).toEqual([]);
  writeFile(file, good);
  await expect.poll(() => server.names('broken')).toEqual(['Stop', 'SessionEnd gone']);
});

test('an agent that still runs a hook after it was uninstalled reports nothing', async () => {
  const { box, server } = await linked();
  await box.ok('claude', 'mcp', 'install');
  const agent = outsideAgent(box, 's');
  await agent.hook('SessionStart');
  await expect.poll(() => server.names('s')).toEqual(['SessionStart']);
  await box.ok('claude', 'hooks', 'uninstall');
  await expect.poll(() => tailsOf(box)).toEqual([]);
  await agent.hook('Stop');
  expect([tailsOf(box), (await status(box)).sessions, server.names('s')]).toEqual([[], [], ['SessionStart']]);
});

test('a tail runs at a low priority, and its agent does not', async () => {
  const { box, server } = await linked();
  const agent = outsideAgent(box, 's');
  await agent.hook('SessionStart');
  await expect.poll(() => server.names('s')).toEqual(['SessionStart']);
  expect([...tailsOf(box), agent.child.pid].map((pid) => os.getPriority(pid))).toEqual([10, os.getPriority()]);
});

test('the MCP server is installed even if the file of the hooks is broken', async () => {
  const box = sandbox();
  writeFile(path.join(box.home, '.claude/settings.json'), '{"a":1,,}');
  expect(await box.ok('claude', 'mcp', 'install')).toContain('Added to');
});

test('a tail keeps its URL and token, later hooks follow the config, and a revoked token gives way', async () => {
  const { box, server } = await linked();
  const other = await recorder();
  const agent = outsideAgent(box, 's');
  await agent.hook('SessionStart');
  await expect.poll(() => server.names('s')).toHaveLength(1);
  await box.ok('configure', '--url', other.url, '--token', 'second');
  await agent.hook('Stop');
  agent.write('one\n');
  await expect.poll(() => [server.text('s/main'), other.names('s')]).toEqual(['one\n', ['Stop']]);
  expect(new Set(server.requests.map(({ token }) => token))).toEqual(new Set(['first']));
  expect(other.requests.filter(({ line }) => line.includes('transcripts'))).toEqual([]);

  server.interfere = (_, token) => (token === 'first' ? [401, { error: 'The token is revoked.' }] : undefined);
  await box.ok('configure', '--url', server.url, '--token', 'first');
  agent.write('two\n');
  const problem = expect.stringContaining('The token is revoked.');
  await expect.poll(() => status(box)).toMatchObject({ problems: [problem], sessions: [{ problem }] });
  await box.ok('configure', '--token', 'third');
  await agent.hook('Stop');
  await expect.poll(() => server.text('s/main')).toBe('one\ntwo\n');

  await outsideAgent(box, 's', { OCTOPUS_URL: other.url, OCTOPUS_TOKEN: 'ci' }).hook('SessionStart');
  await expect.poll(() => other.text('s/main')).toBe('one\ntwo\n');
});

test('what waited for your own Octopus never goes to a service that is configured afterwards', async () => {
  const box = sandbox();
  const service = await recorder();
  await installHooks(box);
  const agent = outsideAgent(box, 'private');
  await agent.hook('Stop');
  agent.child.kill();
  await expect.poll(() => status(box)).toMatchObject({ server: 'stopped', sessions: [{ ended: true }] });
  // As a reboot would.
  for (const pid of tailsOf(box)) process.kill(pid, 'SIGKILL');
  await box.ok('configure', '--url', service.url, '--token', 'first');
  await box.ok('start');
  await outsideAgent(box, 'shared').hook('Stop');
  await expect.poll(async () => (await status(box)).sessions).toMatchObject([{ id: 'shared' }]);
  expect(service.requests.filter(({ line }) => line.includes('private'))).toEqual([]);
  expect(fs.readdirSync(path.join(box.env.OCTOPUS_HOME, 'sessions'))).not.toEqual([]);
});

test('the relay serves the present session with the present token, outlives the server, and passes cancellations', async () => {
  const { box, server } = await linked();
  await box.ok('claude', 'mcp', 'install');
  const { command, args } = JSON.parse(fs.readFileSync(path.join(box.home, '.claude.json'), 'utf8')).mcpServers.octo;
  const relay = spawn(command, args, { cwd: box.project, env: { PATH: '/nonexistent' } });
  onTestFinished(() => void relay.kill());
  const answers = readline.createInterface({ input: relay.stdout })[Symbol.asyncIterator]();
  const send = (message: object) => relay.stdin.write(`${JSON.stringify(message)}\n`);
  const ask = async (method: string) => (send({ id: 1, method }), JSON.parse((await answers.next()).value).result);
  const start = (id: string) => outsideAgent(box, id, { CLAUDE_PID: `${process.pid}` }).hook('SessionStart');

  server.interfere = () => 'cut';
  expect(await ask('initialize')).toMatchObject({ serverInfo: { name: 'octo' } });
  expect(await ask('tools/list')).toMatchObject({ tools: [{ name: 'octo' }] });
  expect(JSON.stringify(await ask('tools/call'))).toContain('has not heard of this session');
  await start('one');
  expect(await ask('tools/call')).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/reach/) }] });
  server.interfere = () => undefined;
  await box.ok('configure', '--token', 'second');
  await start('cleared');
  expect(await ask('tools/call')).toEqual({ session: 'cleared', token: 'second' });

  server.interfere = (_, __, body) => (body.includes('"slow"') ? 'hold' : undefined);
  const held = () => server.requests.find(({ body }) => body.includes('"slow"'));
  send({ id: 'slow', method: 'tools/call' });
  await expect.poll(held).toBeDefined();
  send({ method: 'notifications/cancelled', params: { requestId: 'slow' } });
  await expect.poll(() => held().isClosed).toBe(true);
  expect(await ask('ping')).toEqual({});
  relay.stdin.end();
  expect((await answers.next()).done).toBe(true);
});

test('a hook finds a package that has moved, does nothing without one, and goes with "octopus uninstall"', async () => {
  const { box, server } = await linked();
  const launcher = path.join(box.env.OCTOPUS_HOME, 'link/run');
  const [, bin] = /for octopus in '?(.*?)\/octopus'? /.exec(fs.readFileSync(launcher, 'utf8'));
  fs.writeFileSync(launcher, fs.readFileSync(launcher, 'utf8').replace(/(for octopus in ).*;/, '$1/gone octopus;'));
  await outsideAgent(box, 'unheard').hook('Stop');
  await outsideAgent(box, 'moved', { PATH: bin }).hook('Stop');
  await expect.poll(() => server.names('moved')).toEqual(['Stop']);
  expect((await box.run(['doctor'])).stdout).toContain('To mend them: octopus claude hooks install');

  const running = outsideAgent(box, 'moved', { PATH: bin });
  expect(await box.ok('uninstall')).toContain('settings.json');
  await running.hook('Stop');
  await expect.poll(() => tailsOf(box)).toEqual([]);
  expect(fs.existsSync(path.join(box.home, '.claude'))).toBe(false);
  expect(fs.existsSync(path.dirname(launcher))).toBe(false);
  await box.ok('uninstall', '--purge');
  expect(fs.existsSync(box.env.OCTOPUS_HOME)).toBe(false);
});
