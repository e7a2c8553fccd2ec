// The real Claude Code and Codex as chat cards, against a scripted model.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { AgentSpec, TurnEnd } from '../../src/core/agents/agent.ts';
import { openAgent } from '../../src/core/agents/drivers.ts';
import type { Answer } from '../../src/core/agents/prompt.ts';
import { Home } from '../../src/core/home.ts';
import { LocalMachine } from '../../src/core/machines/local.ts';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { isRunning, writeFile } from '../support/scratch.ts';
import { failure } from '../support/team.ts';

/** The processes below `root`, parents first. */
function below(root: number) {
  const rows = execFileSync('ps', ['-axo', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((row) => row.trim().split(/\s+/))
    .map(([pid, parent, ...args]) => ({ pid: Number(pid), parent: Number(parent), args: args.join(' ') }));
  const found = rows.filter(({ parent }) => parent === root);
  for (const { pid } of found) found.push(...rows.filter(({ parent }) => parent === pid));
  return found;
}

/** A driver by itself, since no command shows a conversation's entries. */
async function driven(driver: string, options = {}) {
  const agents = await realAgents(options);
  const home = new Home(path.join(agents.home, '.octopus'));
  const stateDir = home.cardDir('a');
  fs.mkdirSync(stateDir, { recursive: true });
  const host = {
    machine: new LocalMachine({}, home),
    home,
    dir: agents.dir,
    env: agents.env,
    stateDir,
    recordDir: stateDir,
    briefing: '',
  };
  async function open(spec: Partial<AgentSpec> = {}) {
    const agent = await openAgent({ driver, args: [], isChat: true, ...spec }, { ...host, open: undefined });
    onTestFinished(() => agent.close());
    const ends: TurnEnd[] = [];
    agent.turnEnded.on((end) => ends.push(end));
    const { entries } = agent.conversation;
    async function ended() {
      await expect.poll(() => ends.length, { message: agent.terminal.text() }).toBeGreaterThan(0);
      return ends.shift();
    }
    return {
      agent,
      entries,
      ended,
      say: (text: string) => agent.conversation.say(text),
      turn: (text: string) => (agent.conversation.say(text), ended()),
      lastTool: () => entries.findLast((entry) => entry.kind === 'tool'),
      async answer(prompt: object, answer: Answer) {
        await expect.poll(() => agent.prompt).toMatchObject(prompt);
        await agent.answer(agent.prompt.id, answer);
      },
    };
  }
  return { ...agents, open };
}

const containing = (text: string) => expect.stringContaining(text);
const ALLOW = { kind: 'allow' } as const;

describe.each(['claude', 'codex'])('%s', (driver) => {
  const isClaude = driver === 'claude';
  const needsPermission = isClaude ? 'mock:bash' : 'mock:escalate';

  test('streams, asks, edits, is interrupted, counts, and resumes', async () => {
    const { dir, model, open } = await driven(driver);
    const first = await open({ args: ['mock:hold one ;; mock:say **first** words'] });
    const { agent, entries, say, turn, ended, answer, lastTool } = first;
    await expect.poll(() => entries.at(-1)).toMatchObject({ kind: 'answer', text: 'holding\n', isStreaming: true });
    expect(agent.usage.costUsd).toBeUndefined();
    say(`${needsPermission} touch allowed && echo made-it`);
    expect(agent.conversation.queued).toHaveLength(1);
    model.release('one');
    expect(await ended()).toMatchObject({ lastMessage: 'holding\n**first** words', interrupted: false });
    expect(entries[1]).toMatchObject({ kind: 'answer', text: 'holding\n**first** words', isStreaming: false });

    await answer({ kind: 'permission', text: containing('touch allowed') }, ALLOW);
    await ended();
    expect(lastTool()).toMatchObject({ subject: containing('touch'), output: containing('made-it'), state: 'done' });
    expect(agent.usage).toEqual({ tokens: 3060, costUsd: isClaude ? expect.closeTo(0.0132) : undefined });

    say(`${needsPermission} touch denied`);
    await answer({ text: containing('touch denied') }, { kind: 'deny' });
    await ended();
    expect(lastTool()).toMatchObject({ state: 'denied' });
    expect(fs.readdirSync(dir).filter((name) => !name.startsWith('.'))).toEqual(['allowed']);

    const file = writeFile(path.join(dir, 'list.txt'), 'one\ntwo\n');
    const edit = { file_path: file, old_string: 'two', new_string: 'three' };
    const patch = '*** Begin Patch\n*** Update File: list.txt\n@@\n one\n-two\n+three\n*** End Patch';
    if (isClaude) {
      say(`mock:tool Read ${JSON.stringify({ file_path: file })} ;; mock:tool Edit ${JSON.stringify(edit)}`);
      await answer({ text: containing('+three') }, ALLOW);
    } else say(`mock:tool apply_patch ${JSON.stringify(patch)}`);
    await ended();
    expect(lastTool().diff).toBe(`--- ${file}\n+++ ${file}\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n`);

    say('mock:ask');
    if (!isClaude) await ended();
    await answer({ kind: 'question', text: 'Which colour?' }, { kind: 'answers', answers: [['Blue']] });
    expect((await ended()).lastMessage).toContain('Blue');

    for (const script of ['mock:hold never', `${needsPermission} touch never`]) {
      say(script);
      await expect.poll(() => agent.prompt ?? entries.at(-1).isStreaming).toBeTruthy();
      agent.conversation.interrupt();
      expect(await ended()).toMatchObject({ interrupted: true, error: undefined });
      expect([agent.state, entries.at(-1).text]).toEqual(['idle', 'Interrupted']);
    }
    expect(await turn('mock:status 429 limit')).toMatchObject({ cause: 'usage-limit' });
    expect(entries.at(-1)).toMatchObject({ kind: 'remark', isProblem: true });

    await agent.close();
    const second = await open({ session: agent.session });
    expect(second.entries).toEqual(entries);
    expect(second.agent.usage).toEqual(agent.usage);
    model.requests.length = 0;
    await second.turn('mock:say again');
    expect(JSON.stringify(model.requests)).toContain('**first** words');
    expect(second.agent.usage.tokens).toBe(agent.usage.tokens + 1020);
    expect(await second.turn('/compact')).toMatchObject({ isCompaction: true });
    await second.turn('/clear');
    expect(second.entries).toMatchObject([{ text: 'New conversation' }]);
    expect(second.agent.usage).toEqual({});

    await second.agent.close();
    const third = await open({ session: second.agent.session });
    model.requests.length = 0;
    await third.turn('mock:say afresh');
    expect(JSON.stringify(model.requests)).not.toContain('**first** words');
    expect(third.entries.map(({ kind }) => kind)).toEqual(['remark', 'user', 'answer']);
  });

  test('a command allowed for the session is not asked about again, until a new conversation', async () => {
    const { dir, open } = await driven(driver);
    const { agent, say, turn, ended, answer } = await open();
    const append = `${needsPermission} echo x >> log`;
    say(append);
    await expect.poll(() => agent.always?.label).toBe('Allow this command for the session');
    await agent.always.give();
    await ended();
    await turn(append);
    say(`${append}2`);
    await answer({ text: containing('log2') }, { kind: 'deny' });
    await ended();
    await turn('/clear');
    say(append);
    await answer({ kind: 'permission' }, { kind: 'deny' });
    await ended();
    expect(fs.readFileSync(path.join(dir, 'log'), 'utf8')).toBe('x\nx\n');
  });

  test('follows plans, work in the background, and commands', async () => {
    const { model, open } = await driven(driver);
    const { agent, entries, say, ended, answer } = await open({
      permissions: isClaude ? 'read-only' : undefined,
    });
    say(isClaude ? 'mock:plan' : '/plan mock:plan');
    if (!isClaude) await ended();
    await answer({ kind: 'plan', text: containing('Do the thing') }, ALLOW);
    expect((await ended()).lastMessage).toContain(isClaude ? 'approved' : 'Implement the plan');
    expect(agent.permissions).toBe(isClaude ? 'ask' : 'workspace-write');

    const gate = 'until test -e gate; do sleep 0.05; done';
    say(`mock:bg ${gate}`);
    if (isClaude) await answer({ kind: 'permission' }, ALLOW);
    await ended();
    expect([agent.isInBackground, agent.obstacle]).toEqual([true, undefined]);
    expect(agent.tasks).toMatchObject([{ kind: 'shell' }]);
    say(isClaude ? 'mock:agent sub:bash touch gate' : 'mock:bash touch gate');
    if (isClaude) await answer({ text: containing('touch gate') }, ALLOW);
    await expect.poll(() => agent.state).toBe('idle');
    expect(entries.filter(({ state }) => state && state !== 'done')).toEqual([]);
    if (isClaude) expect(entries).toContainEqual(expect.objectContaining({ name: 'Agent › Bash' }));

    const next = await open();
    expect(await next.turn('/model other-model')).toMatchObject({ interrupted: true, error: undefined });
    expect(next.agent.conversation.commands.map(({ name }) => name)).toContain('compact');
    await next.turn('mock:say with another');
    expect(model.requests.at(-1).body.model).toBe('other-model');
    if (isClaude) {
      // Spelled so that the scripted model does not take the agents' steps for its own.
      const agents = "() => agent('mock' + ':say a'), () => agent('mock' + ':hold b')";
      const script = `export const meta = { name: 'two', description: 'Two jobs' }; await parallel([${agents}])`;
      next.say(`mock:tool Workflow ${JSON.stringify({ script })}`);
      await next.answer({ kind: 'permission' }, ALLOW);
      await expect.poll(() => next.agent.tasks).toMatchObject([{ kind: 'workflow', progress: { done: 1, total: 2 } }]);
    } else {
      expect(await next.turn('/review mock:say looks fine')).toMatchObject({ lastMessage: 'looks fine' });
      await next.turn('/nonsense');
      expect(next.entries.at(-1).text).toContain('There is no /nonsense');
    }
  });

  test("runs nothing of a folder's before it is trusted", async () => {
    const { dir, open } = await driven(driver, { trusted: false });
    const ran = () => fs.readdirSync(dir).filter((name) => name.startsWith('ran-'));
    const touch = (name: string) => ({ command: 'touch', args: [path.join(dir, name)] });
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran-hook' }] }] };
    writeFile(path.join(dir, '.claude/settings.json'), JSON.stringify({ hooks }));
    writeFile(path.join(dir, '.mcp.json'), JSON.stringify({ mcpServers: { a: touch('ran-a'), b: touch('ran-b') } }));
    writeFile(path.join(dir, '.codex/config.toml'), `[mcp_servers.a]\ncommand = "touch"\nargs = ["${dir}/ran-a"]\n`);
    const trust = { kind: 'dialog', text: containing(`Trust this folder?\n${dir}`) };

    const refused = await open({ permissions: 'workspace-write' });
    await refused.answer(trust, { kind: 'deny' });
    await expect.poll(() => refused.agent.terminal.exitCode).toBe(0);
    expect(refused.agent.terminal.text()).toContain('The folder was not trusted');
    expect(ran()).toEqual([]);

    const allowed = await open({ session: crypto.randomUUID() });
    await allowed.answer(trust, ALLOW);
    if (isClaude) {
      await allowed.answer({ text: containing('ran-a') }, ALLOW);
      await allowed.answer({ text: containing('ran-b') }, { kind: 'deny' });
    }
    // The conversation that it was to resume does not exist.
    expect(await allowed.turn('mock:say trusted')).toMatchObject({ lastMessage: 'trusted' });
    await expect.poll(ran).toEqual(isClaude ? ['ran-a', 'ran-hook'] : ['ran-a']);
    expect(allowed.agent.permissions).toBe(isClaude ? 'ask' : 'workspace-write');

    const again = await open();
    if (isClaude) await again.answer({ text: containing('ran-b') }, { kind: 'deny' });
    await expect.poll(() => again.agent.state).toBe('idle');
  });

  test('asks a recruit across a cable, and outlives a crash of its own and of the server', async () => {
    const { home, dir, env, model, rules } = await realAgents();
    const box = sandbox({ home, project: dir, env });
    const { ok, run, shows, state } = box;
    const byTool = (...args: string[]) => `mock:tool mcp__octo${isClaude ? '__' : '.'}octo ${JSON.stringify({ args })}`;
    const ask = (text: string) => ok('ask', 'Ann', '--timeout', '40', '--', text);
    const seen = () => JSON.stringify(model.requests);
    writeFile(path.join(dir, 'notes.txt'), 'not-for-the-model');
    await ok('new', 'agent', 'Ann', '--agent', driver, '--chat', '--maestro', '--model', 'some-model');
    await ask(byTool('recruit', 'Bob', '--chat', '--agent', isClaude ? 'codex' : 'claude'));
    const reply = isClaude
      ? 'mock:tool mcp__octo.octo {"args":["reply","--to","$1","pong"]}'
      : 'mock:bash octo reply --to $1 pong';
    rules.push({ match: '\\(request (\\d+)\\)\\nping', script: reply });
    expect(await ask(`@notes.txt\n${byTool('ask', 'Bob', 'ping')}`)).toContain('pong');
    expect(seen()).toContain('You are the card \\"Bob\\"');
    expect(seen()).toContain('"model":"some-model"');
    expect(seen()).not.toContain('not-for-the-model');
    await shows('Bob', '> [Octopus]');
    const octo = await box.octoOf('Ann');
    expect(await octo(['recruit', 'Cy', '--chat', '--command', 'cat'])).toMatchObject(failure(2, '--chat is for'));
    await ok('close', 'Bob');

    await ok('keys', 'Ann', 'mock:hold crash', 'Enter');
    await ok('wait', 'Ann', '--text', 'holding');
    const started = below(await box.serverPid());
    process.kill(started.findLast(({ args }) => /^\S*(claude|codex)\S* (-p|app-server)/.test(args)).pid, 'SIGKILL');
    await shows('Ann', 'The agent ended with exit code');
    expect(await state('Ann')).toBe('exited');
    expect(await ok('alerts')).toContain('Stopped: crashed');
    expect(started.filter(({ pid }) => isRunning(pid))).toEqual([]);
    expect(await run(['keys', 'Ann', 'hello', 'Enter'])).toMatchObject(failure(1, 'has ended'));

    await ok('reconnect', 'Ann');
    await ok('keys', 'Ann', 'mock:bg sleep 100 ;; mock:hold again', 'Enter');
    const server = await box.serverPid();
    await expect.poll(() => below(server).map(({ args }) => args)).toContain('sleep 100');
    const running = below(server);
    await box.killServer();
    await expect.poll(() => running.filter(({ pid }) => isRunning(pid))).toEqual([]);

    model.requests.length = 0;
    expect(await ask('mock:say back')).toContain('back');
    expect(seen()).toContain('pong');
    await shows('Ann', 'pong');
  });
});

test('refuses what cannot be a chat, and shows why a program did not start', async () => {
  const { home, dir, env } = await realAgents();
  const { run, ok, shows, json } = sandbox({ home, project: dir, env });
  const chat = (...args: string[]) => run(['new', 'agent', 'Ann', '--chat', ...args]);
  expect(await chat('--command', 'cat')).toMatchObject(failure(2, '--chat is for claude and codex'));
  expect(await chat('--agent', 'claude', '--', '--version')).toMatchObject(failure(2, 'Leave out --chat'));
  expect(await chat('--agent', 'codex', '--', '--oss')).toMatchObject(failure(2, 'cannot take --oss'));
  expect((await json('canvas')).cards).toEqual([]);
  await ok('new', 'agent', 'Ann', '--chat', '--agent', 'claude', '--', '--no-such-flag');
  await shows('Ann', "unknown option '--no-such-flag'");
  await ok('new', 'agent', 'Bob', '--chat', '--agent', 'codex', '--', '-s', 'no-such-sandbox');
  await shows('Bob', 'no-such-sandbox');
});
