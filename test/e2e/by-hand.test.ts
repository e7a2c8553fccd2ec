// Agents that the user starts in a shell card.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/core/machines/local.ts';
import { RC_FILES, SHELLS } from '../core/terminal/shells/harness.ts';
import { fakeAgent } from '../support/fake-agent.ts';
import { realAgents } from '../support/real-agents.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { isRunning, writeFile } from '../support/scratch.ts';
import { failure, puppet, theApproval } from '../support/team.ts';

/** A card called Sh, at its first prompt. */
async function inShell(box: Sandbox = sandbox(), kind = 'shell', ...flags: string[]) {
  await box.ok('new', kind, 'Sh', ...flags);
  const becomes = (fields: object) => expect.poll(() => box.card('Sh')).toMatchObject(fields);
  await becomes({ state: 'idle' });
  const request = async (id: number) => (await box.json('requests')).find((one) => one.id === id);
  return {
    ...box,
    becomes,
    keys: (...keys: string[]) => box.ok('keys', 'Sh', '--', ...keys),
    enter: (line: string) => box.ok('keys', 'Sh', '--', line, 'Enter'),
    ask: (text: string) => box.ok('ask', 'Sh', '--timeout', '40', '--', text),
    request,
    requestBecomes: (id: number, fields: object) => expect.poll(() => request(id)).toMatchObject(fields),
  };
}

const AGENT = { kind: 'agent', state: 'idle' };
const SHELL = { kind: 'shell', state: 'idle' };
const NOT_RUNNING = { state: 'failed', error: expect.stringContaining('agent not running') };

/** The processes whose command line has all these words. */
const processesWith = (...words: string[]) =>
  execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => words.every((word) => line.includes(word)))
    .map((line) => parseInt(line));

describe.each([
  { driver: 'claude', program: 'Claude Code', tool: 'mcp__octo__octo', resume: /claude --resume [\w-]+/ },
  { driver: 'codex', program: 'Codex', tool: 'mcp__octo.octo', resume: /codex resume [\w-]+/ },
])('$driver in bash', ({ driver, program, tool, resume }) => {
  async function setUp() {
    const { home, dir, env, model } = await realAgents();
    const box = await inShell(sandbox({ home, project: dir, env }));
    const helpers = () => processesWith('app-server', home);
    const own = () => processesWith(...(driver === 'claude' ? ['claude-mcp.json', home] : ['--remote', dir]));
    return { ...box, model, helpers, own };
  }
  const byMcp = (...args: string[]) => `mock:tool ${tool} ${JSON.stringify({ args })}`;

  test('is a full agent through a suspension and a restart, and leaves nothing when it crashes', async () => {
    const { ok, run, keys, enter, ask, shows, becomes, requestBecomes, model, helpers, own } = await setUp();
    await enter(`export FLAVOUR=mint; ${driver} ${driver === 'claude' ? "--allowedTools 'Bash(printenv *)'" : ''}`);
    await becomes({ ...AGENT, program });
    expect(await ask('mock:bash printenv FLAVOUR')).toMatch(/without replying[^]*mint/);
    expect(await ask(byMcp('reply', '--to', '2', 'by tool'))).toBe('by tool\n');
    expect(JSON.stringify(model.requests.map(({ body }) => body))).toContain('You are the card \\"Sh\\"');
    expect(helpers().length > 0).toBe(driver === 'codex');
    // The reply comes before the end of its turn.
    await becomes({ ...AGENT, state: 'done' });
    await ok('seen');

    await keys('C-z');
    await becomes(SHELL);
    expect(await ok('send', 'Sh', 'mock:say back again')).toContain('suspended');
    await enter('octopus approvals; echo code=$?');
    await shows('Sh', 'code=0');
    await enter('fg');
    await requestBecomes(3, { reply: expect.stringContaining('back again') });

    await ok('send', 'Sh', 'mock:hold long');
    await shows('Sh', 'holding');
    await ok('restart');
    await requestBecomes(4, NOT_RUNNING);
    await becomes({ kind: 'shell', state: 'stopped', reason: 'Stopped: cut off' });
    await ok('seen');
    await becomes(SHELL);
    expect([...helpers(), ...own()]).toEqual([]);
    await enter(resume.exec(await ok('check', 'Sh'))[0]);
    await becomes(AGENT);
    model.requests.length = 0;
    expect(await ask(byMcp('reply', '--to', '5', 'resumed'))).toBe('resumed\n');
    expect(JSON.stringify(model.requests.map(({ body }) => body))).toContain('back again');

    const asked = run(['ask', 'Sh', 'mock:hold again']);
    await requestBecomes(6, { state: 'delivered' });
    for (const pid of own()) process.kill(pid, 'SIGKILL');
    expect(await asked).toMatchObject(failure(1, 'agent not running'));
    await becomes({ kind: 'shell', state: 'stopped', reason: 'Stopped: crashed' });
    await ok('seen');
    await becomes(SHELL);
    await expect.poll(helpers).toEqual([]);
    expect(await run(['ask', 'Sh', 'touch marker'])).toMatchObject(failure(1, 'agent not running'));
    expect(await ok('run', 'Sh', 'echo $((6 * 7))')).toBe('42\n');
    // The shell's own screen is back.
    expect(await ok('check', 'Sh')).toMatch(resume);
  });

  test('is recognised and typed at when it is started another way, and ends with Ctrl+C or its card', async () => {
    const { ok, keys, enter, ask, shows, card, becomes, requestBecomes, model, helpers, own } = await setUp();
    await enter(`${driver} --version; echo code=$?`);
    await shows('Sh', 'code=0');
    await enter(`command ${driver}`);
    await becomes({ ...AGENT, program });
    // Claude Code reports no work for a turn that is over within one of its frames, as only a scripted one can be.
    await ok('send', 'Sh', 'mock:hold first ;; mock:say hello there');
    await requestBecomes(1, { state: 'delivered' });
    await shows('Sh', 'holding');
    model.release('first');
    await becomes({ ...AGENT, state: 'done' });
    await ok('seen');
    await expect.poll(async () => (await keys('C-c'), card('Sh')), { interval: 300 }).toMatchObject({ kind: 'shell' });
    expect((await ok('events')).match(/"type":"program".*"kind":"agent"/g)).toHaveLength(1);

    await becomes(SHELL);
    await enter(driver);
    await becomes(AGENT);
    if (driver === 'codex') {
      await ask(byMcp('reply', '--to', '2', 'noted'));
      await becomes({ ...AGENT, state: 'done' });
      await ok('seen');
      await keys('C-d');
      await becomes(SHELL);
      await enter(/codex --remote .*/.exec(await ok('check', 'Sh'))[0]);
      await becomes(AGENT);
    }
    const pids = [...helpers(), ...own()];
    await ok('close', 'Sh');
    expect(pids.map(isRunning)).toEqual(pids.map(() => false));
    expect(pids).not.toEqual([]);
  });
});

test.each(SHELLS)('%s starts an agent with our arguments and its own, and all else as typed', async (name) => {
  const box = sandbox();
  const bin = path.join(box.home, 'tools');
  const log = path.join(box.home, 'log');
  // It notes how it was started, and stays only when told to.
  const script = `#!/bin/sh\nprintf '%s\\n' "$PWD" "$FLAVOUR" "$@" >${log}.new; mv ${log}.new ${log}
case $* in *stay*) printf '\\033]7501;state=idle\\033\\\\'; exec sleep 600 ;; esac; exit 7\n`;
  writeFile(path.join(bin, 'claude'), script, 0o755);
  fs.mkdirSync(path.join(box.home, '.local/share/fish/generated_completions'), { recursive: true });
  writeFile(path.join(box.home, '.zshenv'), 'skip_global_compinit=1\n');
  const isFish = name === 'fish';
  const rc = isFish
    ? `set -x PATH ${bin} /usr/bin /bin; function c; claude --verbose $argv; end`
    : `PATH=${bin}:/usr/bin:/bin; alias claude='claude --verbose' c=claude`;
  writeFile(path.join(box.home, RC_FILES[name]), `${rc}\n`);
  box.env.SHELL = findProgram(name, box.env, '/');
  const { ok, keys, enter, shows, becomes } = await inShell(box);
  const status = isFish ? '$status' : '$?';
  async function started(line: string) {
    fs.rmSync(log, { force: true });
    await enter(line);
    await expect.poll(() => fs.existsSync(log)).toBe(true);
    return fs.readFileSync(log, 'utf8').split('\n').slice(2, -1);
  }

  expect(await started(`c -p 'a "b"' ''; echo code=${status}`)).toEqual(['--verbose', '-p', 'a "b"', '']);
  await shows('Sh', 'code=7');
  expect(await started('c mcp list')).toEqual(['--verbose', 'mcp', 'list']);
  expect(await started("c 'two words' | cat")).toEqual(['--verbose', 'two words']);
  expect(await started('c --settings missing.json')).toEqual(['--verbose', '--settings', 'missing.json']);
  await becomes(SHELL);
  expect((await box.run(['run', 'Sh', 'command -v codex'])).stdout).toBe('');

  const args = await started(`cd ${bin}; FLAVOUR=mint c "it's to stay"`);
  expect([args[0], ...args.slice(-2)]).toEqual(['--mcp-config', '--verbose', "it's to stay"]);
  expect(fs.readFileSync(log, 'utf8').split('\n', 2)).toEqual([bin, 'mint']);
  await becomes({ kind: 'agent', program: 'Claude Code', dir: bin });
  await keys('C-z');
  await becomes(SHELL);
  await enter('fg');
  await becomes({ kind: 'agent' });
  await keys('C-c');
  await becomes(SHELL);

  await ok(
    'run',
    'Sh',
    isFish ? 'function claude; echo mine$argv; end' : "unalias claude; eval 'claude() { echo mine$1; }'",
  );
  await ok('run', 'Sh', isFish ? 'set -a PATH /nowhere' : 'PATH=$PATH:/nowhere');
  expect(await ok('run', 'Sh', 'claude 1')).toBe('mine1\n');
});

describe('any program that reports', () => {
  test('is an agent behind a wrapper and under another name, and its messages end with it', async () => {
    const [box, fake, later] = [await inShell(), fakeAgent('--hooks', '--renames'), fakeAgent('--reports')];
    const { ok, enter, ask, becomes, project, requestBecomes } = box;
    const peer = await puppet(box, 'Peer');
    await ok('connect', 'Peer', 'Sh');
    await enter(writeFile(path.join(project, 'wrapper'), `#!/bin/bash\n${fake.command}\nread -r line\n`, 0o755));
    await becomes(AGENT);
    expect((await peer(['list'])).stdout).toMatch(/"Sh" #\w+: agent \(.+\), idle/);
    expect(await ask('fake:reply still me')).toBe('still me\n');

    await ok('send', 'Sh', 'fake:hold ;; fake:quit');
    await expect.poll(fake.holds).toBe(1);
    await ok('send', 'Sh', 'touch marker');
    await ok('assign', 'Sh', 'a stale role');
    await box.run(['as', 'Sh', 'ask', 'Peer', '--timeout=0', 'a question']);
    fake.release();
    await requestBecomes(3, NOT_RUNNING);
    await becomes({ kind: 'shell', state: 'working' });
    await peer(['reply', '--to', '4', 'a stale reply']);

    await enter('');
    await becomes(SHELL);
    await enter(later.command);
    await becomes({ ...AGENT, program: 'fake' });
    await ask('fake:reply fresh');
    expect(later.submitted()).toEqual([expect.stringContaining('fresh')]);
    expect(fs.existsSync(path.join(project, 'marker'))).toBe(false);
  });

  test('is not typed at while it shows no sign of reading', async () => {
    const { ok, enter, keys, becomes, requestBecomes } = await inShell();
    await enter(`sh -c 'sleep 600 & printf "\\033]7501;state=done\\007"; wait'`);
    await becomes(AGENT);
    await ok('send', 'Sh', 'marker');
    await requestBecomes(1, { waitsFor: 'no-input' });
    await keys('C-c');
    await requestBecomes(1, NOT_RUNNING);
    expect(await ok('check', 'Sh')).not.toContain('marker');
  });

  test('leaves an agent card whose program is a shell unable to take a question for a command', async () => {
    const [box, fake] = [await inShell(sandbox(), 'agent', '--command', 'bash'), fakeAgent('--hooks')];
    expect(await box.ask('echo $((6 * 7))')).toBe('42\n');
    await box.enter(fake.command);
    await box.becomes({ ...AGENT, program: 'fake-agent' });
    await box.keys('fake:quit', 'Enter');
    await box.becomes({ program: 'bash' });
    expect(await box.run(['ask', 'Sh', 'touch marker'])).toMatchObject(failure(1, 'agent not running'));
    expect(await box.ok('check', 'Sh')).not.toContain('marker');
  });

  test("has the card's rights and not the user's, and is out of reach of other agents' commands", async () => {
    const [box, fake] = [await inShell(), fakeAgent('--hooks')];
    const { ok, enter, keys, becomes } = box;
    const peer = await puppet(box, 'Peer');
    await ok('connect', 'Peer', 'Sh');
    const env = await box.identity('Sh');
    const queued = peer(['run', 'Sh', 'echo later']);
    const { id } = await theApproval(box);
    await enter(fake.command);
    await becomes(AGENT);
    await ok('approve', id, '--free');

    expect(await box.run(['lock', 'Sh', 'ask'], { env })).toMatchObject(failure(126, 'Only the user'));
    expect(await peer(['run', 'Sh', 'true'])).toMatchObject(failure(126, 'is an agent'));
    expect(await peer(['keys', 'Sh', 'Enter'])).toMatchObject(failure(126, 'cannot send keys'));
    expect(fake.bytes()).toBe('');
    await keys('fake:quit', 'Enter');
    expect((await queued).stdout).toBe('later\n');
    expect((await box.run(['lock', 'Sh', 'ask'], { env })).code).toBe(0);
  });

  test('gets nothing of the card when another agent started it, even once the user has typed there', async () => {
    const [box, fake] = [await inShell(), fakeAgent('--hooks')];
    const peer = await puppet(box, 'Peer');
    await box.ok('new', 'note', 'Private');
    for (const name of ['Peer', 'Private']) await box.ok('connect', 'Sh', name);
    await box.ok('lock', 'Sh', 'free');
    await peer(['keys', 'Sh', fake.command, 'Enter']);
    await box.becomes(AGENT);
    await box.keys('fake:hold', 'Enter');
    await box.becomes({ state: 'working' });

    const env = await box.identity('Sh');
    expect(await box.run(['note', 'read', 'Private'], { env })).toMatchObject(failure(126, 'in your reach'));
    expect(await peer(['ask', 'Sh', 'anything'])).toMatchObject(failure(126, 'only from the user'));
  });
});
