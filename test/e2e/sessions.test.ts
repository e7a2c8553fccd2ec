import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { runProgram, sandbox } from '../support/sandbox.ts';
import { attach } from '../support/screen.ts';
import { hook, jsonLines, reporter, row } from '../support/sessions.ts';

test('a session calls from Now, and its pane follows and searches the whole transcript', async () => {
  const box = sandbox();
  await box.ok('new', 'note', 'Plan');
  const screen = attach(box, { cols: 100, rows: 30 });
  const one = reporter(box, 's1', { dir: '/elsewhere/shop' });
  await one.tell(hook.prompt('1'), hook.asks('1'));
  const filler = Array.from({ length: 6000 }, (_, at) => row.says(`Line ${at}. ${'word '.repeat(12)}`));
  const output = `${'noise\n'.repeat(60)}the needle in a result`;
  await one.write(
    jsonLines(
      row.user('A needle at the start'),
      ...filler.slice(0, 3000),
      row.calls('c', 'make'),
      row.gets('c', output),
      ...filler.slice(3000),
    ),
  );
  await screen.shows('1 waiting');
  screen.leader('O');
  await screen.shows('Answer in Claude Code, at laptop:/elsewhere/shop');
  screen.type('\r');
  await screen.shows('Line 5999.');
  const waited = box.run(['wait', 's1', '--text', 'Fresh news', '--timeout=20']);
  await one.write(jsonLines(row.says('Fresh news \x1b]0;owned\x07\x1b[?1049l')));
  await screen.shows('Fresh news');
  expect((await waited).code).toBe(0);
  expect(screen.received()).not.toContain('owned');

  screen.type('/needle\r');
  await screen.shows('the needle in a result');
  screen.type('n');
  await screen.shows('A needle at the start');
  screen.type('N');
  await screen.shows('the needle in a result');
  screen.type('\x1b');
  await screen.shows('Fresh news');
  // Past the edge of what the pane holds.
  await expect
    .poll(() => (screen.type('\x1b[5~'.repeat(5)), Number(/Line (\d+)/.exec(screen.text())?.[1])))
    .toBeLessThan(4500);
  screen.type('\x1b[H');
  await screen.shows('A needle at the start');

  screen.leader('l');
  await screen.shows('Cable "claude-shop" to…');
  screen.type('Plan\r');
  await expect.poll(async () => (await box.json('canvas')).cables).toEqual([['claude-shop', 'Plan']]);
  expect(await box.card('claude-shop')).toMatchObject({ kind: 'session', machine: 'laptop', state: 'waiting' });
  expect(await box.ok('map')).toContain('claude-shop');
});

test('a server that is killed in mid-stream loses and doubles nothing, and still knows the turn', async () => {
  const box = sandbox();
  await box.ok('start');
  const one = reporter(box, 's1');
  await one.tell(hook.prompt('1'));
  const bytes = jsonLines(...Array.from({ length: 12_000 }, (_, at) => row.says(`${at} ${'é'.repeat(500)}`)));
  for (let kills = 0; kills < 2; kills++) {
    const [pid, from] = [await box.serverPid(), await one.confirmed()];
    const writing = one.write(bytes.subarray(from)).catch(() => {});
    await expect.poll(() => one.confirmed(), { interval: 1 }).toBeGreaterThan(from);
    process.kill(pid, 'SIGKILL');
    await writing;
    await expect.poll(() => box.serverPid()).toBeUndefined();
    await box.ok('start');
  }
  await one.write(bytes.subarray(await one.confirmed()));
  expect((await box.run(['sessions', 'show', 's1', '--raw'])).bytes.equals(bytes)).toBe(true);
  // As a tail does every few seconds, or all this could take it offline.
  await one.tell();
  expect(await box.json('sessions', 'list')).toEqual([
    { id: 's1', agent: 'claude', user: '(owner)', machine: 'laptop', state: 'working' },
  ]);
  await one.tell(hook.stop('1'));
  expect(await box.json('alerts')).toMatchObject([{ reason: 'Done', text: 'All fixed.' }]);
  await box.ok('sessions', 'delete', 's1');
  expect([await box.json('sessions', 'list'), await box.json('alerts')]).toEqual([[], []]);
});

test('with a URL, the commands read the service with the token, and start no server', async () => {
  const [host, guest] = [sandbox(), sandbox()];
  const serving = host.run(['service', 'serve', '--listen', '127.0.0.1:0']);
  let said = '';
  for (const stream of [serving.child.stdout, serving.child.stderr]) stream.on('data', (chunk) => (said += chunk));
  await expect.poll(() => said).toMatch(/http:\/\/127\.0\.0\.1:\d+/);
  const url = /http:\/\/127\.0\.0\.1:\d+/.exec(said)[0];
  const { code } = await host.json('service', 'invite');
  await guest.ok(
    ...['service', 'user', 'create', `--url=${url}`, '--username=ann'],
    ...[`--invitationcode=${code}`, '--password=correct horse battery'],
  );
  const { token } = await guest.json('service', 'token', 'create');
  const bytes = jsonLines(row.says('olá from afar'));
  const headers = { 'Octopus-Link': '1', Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  const report = jsonLines({ agent: 'claude', machine: 'laptop', dir: '/src', events: [] });
  await fetch(`${url}/link/sessions/far/events`, { method: 'POST', headers, body: report });
  await fetch(`${url}/link/sessions/far/transcripts/main?offset=0`, { method: 'PUT', headers, body: bytes });
  await reporter(host, 'own').tell(hook.start());

  const run = (...args: string[]) => guest.run(['sessions', ...args]);
  expect(JSON.parse((await run('list', '--json')).stdout)).toEqual([
    { id: 'far', agent: 'claude', user: 'ann', machine: 'laptop', state: 'idle' },
  ]);
  for (const line of [
    ['show', 'far'],
    ['search', 'olá'],
  ])
    expect((await run(...line)).stdout).toContain('olá from afar');
  expect((await run('show', 'far', '--raw')).bytes).toEqual(bytes);
  expect((await run('delete', 'own')).code).toBe(1);
  expect((await run('delete', 'far')).code).toBe(0);
  expect(await host.json('sessions', 'list')).toMatchObject([{ id: 'own' }]);
  expect(await guest.serverPid()).toBeUndefined();
});

test.each([
  ['claude', ['-p', '--allowedTools', 'Bash', '--'], '.claude/projects', 'Bash'],
  ['codex', ['exec'], '.codex/sessions', 'Shell'],
])('the transcript of the real %s reads as a conversation', async (agent, args, folder, tool) => {
  const { home, dir, env } = await realAgents();
  const prompt = 'mock:bash echo sum=$((40 + 2)) ;; mock:say finished';
  expect((await runProgram(agent, [...args, prompt], { env, cwd: dir })).code).toBe(0);
  const file = fs
    .readdirSync(path.join(home, folder), { recursive: true, encoding: 'utf8' })
    .find((name) => name.endsWith('.jsonl'));
  const box = sandbox();
  await box.ok('start');
  const one = reporter(box, 's1', { agent });
  await one.tell();
  await one.write(fs.readFileSync(path.join(home, folder, file)));
  expect((await box.json('sessions', 'show', 's1')).entries).toMatchObject([
    { kind: 'user', text: prompt },
    {
      kind: 'tool',
      name: tool,
      subject: 'echo sum=$((40 + 2))',
      output: expect.stringContaining('sum=42'),
      state: 'done',
    },
    { kind: 'answer', text: 'finished' },
  ]);
});
