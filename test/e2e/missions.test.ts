import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { spawning } from '../support/helpers.ts';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach } from '../support/screen.ts';
import { failure, nextMail, puppet } from '../support/team.ts';

test("a mission's workers share a conversation, and each keeps its owner, assignment, decisions and result", async () => {
  const box = sandbox();
  const [dev, qa, lead, other] = await Promise.all(['Dev', 'QA', 'Lead', 'Other'].map((name) => puppet(box, name)));
  const create = (...flags: string[]) => box.run(['missions', 'create', 'Ship the parser', ...flags]);
  expect(await create('--worker', 'Deb=Write it')).toMatchObject(failure(2, 'Did you mean "Dev"'));
  expect(await create(...Array(6).fill('--worker=claude=x'))).toMatchObject(failure(2, 'at most 5 workers'));
  expect(await create('--worker=Dev=x', '--check=QA=true')).toMatchObject(failure(2, '"QA" is not a worker'));
  await create(
    '--worker=Dev=Write it',
    '--worker=qa=Test it',
    '--owner=QA=Lead',
    '--check=Dev=test -f a=b',
    '--name=parser',
  );
  expect((await nextMail(dev))[0].text).toMatch(/Ship the parser[^]*Write it[^]*- QA: Test it/);
  await nextMail(qa);

  expect((await dev(['missions', 'say', '1', '--decision', 'No regexes'])).stdout).toContain('sent to "QA".');
  expect((await nextMail(qa))[0].text).toMatch(/"Dev" decided.*\n│ No regexes/);
  await box.ok('missions', 'say', 'parser', 'Hurry');
  for (const worker of [dev, qa]) expect((await nextMail(worker))[0].text).toContain('Hurry');
  expect(await other(['missions', 'show', '1'])).toMatchObject(failure(126, 'no part in'));
  expect(await lead(['missions', 'say', '1', 'Stop'])).toMatchObject(failure(126, 'Only its workers'));

  const { id: late } = await box.json(...spawning('sleep 600', '--detach', '--name=Late'));
  const join = (mission: string) =>
    box.run(['subagents', 'reassign', String(late), '--owner-agent-id=Other', `--mission-id=${mission}`]);
  expect(await join('parsers')).toMatchObject(failure(1, 'Did you mean "parser"'));
  expect((await join('parser')).code).toBe(0);
  await box.ok('subagents', 'kill', String(late));
  await qa(['done', 'All pass']);
  expect((await nextMail(lead))[0].text).toContain('All pass');
  await box.ok('restart');
  writeFile(path.join(box.project, 'a=b'), '');
  await dev(['done', 'Written']);
  await expect.poll(async () => (await box.json('missions', 'list'))[0].state).toBe('failed');
  expect(await box.json('missions', 'show', '1')).toMatchObject({
    verified: false,
    workers: [
      {
        name: 'Dev',
        owner: null,
        assignment: 'Write it',
        decisions: ['No regexes'],
        result: { text: 'Written', verified: true },
      },
      { name: 'QA', owner: 'Lead', decisions: [], result: { text: 'All pass', verified: false } },
      { name: 'Late', owner: 'Other', state: 'killed' },
    ],
    conversation: [
      { from: 'Dev', text: 'No regexes' },
      { from: 'the user', text: 'Hurry' },
    ],
  });
  expect(await box.ok('missions', 'show', '1')).toMatch(/"QA" \(run \d+, for "Lead"\): done, unverified: /);
  expect(await box.run(['missions', 'say', '1', 'More'])).toMatchObject(failure(1, 'has ended'));

  // On a busy machine the time can run out before the worker has started, and then there is no mission to watch.
  let minutes = 0.0005;
  const tooSlow = () =>
    box.json('missions', 'create', `Too slow ${(minutes *= 4)}`, '--worker=Other=Wait', `--minutes=${minutes}`);
  const { run, name } = await tooSlow().catch(tooSlow).catch(tooSlow).catch(tooSlow);
  expect((await box.run(['gather', String(run)])).code).toBe(124);
  expect((await box.json('missions', 'show', name.toLowerCase())).workers[0].state).toBe('limit');
});

/** Answers each message with its folder and how many it has had. */
const COUNTER = 'n=0; while octo inbox --wait >/dev/null; do n=$((n+1)); octo done "$(basename "$PWD") $n"; done';

test("a binding's priority, reason, folder and memory scope decide who answers, where, and with what memory", async () => {
  const box = sandbox();
  await box.ok('new', 'agent', 'Bot', '--command', COUNTER);
  fs.mkdirSync(path.join(box.home, 'elsewhere'));
  const set = (id: string, ...flags: string[]) => box.run(['agents', 'bindings', 'set', '--binding-id', id, ...flags]);
  const bot = ['--agent-id=bot', '--tool-profile=full', '--sandbox-policy=workspace-write'];
  const answer = async (conversation = 'a') =>
    (await box.json('route', 'Hello', '--conversation', conversation)).answer;
  expect(await box.run(['route', 'Hello'])).toMatchObject(failure(1, 'no agent definition here, and no binding'));
  expect(await box.run(['agents', 'bindings'])).toMatchObject(failure(2, 'agents bindings set'));
  expect(await set('x', '--agent-id=Bot')).toMatchObject(failure(126, 'cannot limit the program'));
  expect(await set('x', ...bot, '--workspace-path=nowhere')).toMatchObject(failure(1, 'There is no folder'));

  await set('low', ...bot, '--priority=-1');
  expect([await answer(), await answer()]).toEqual(['project 1', 'project 1']);
  await set('high', ...bot, '--workspace-path=../elsewhere', '--memory-scope=channel', '--reason=On call');
  expect((await Promise.all([answer(), answer(), answer('b')])).sort()).toEqual([
    'elsewhere 1',
    'elsewhere 1',
    'elsewhere 2',
  ]);
  await set('HIGH', '--priority=7');
  expect(await box.ok('route', 'Hello', '--conversation=a')).toMatch(
    /^To Bot: .*"HIGH".* 7 \(On call\)[^]*elsewhere 3/,
  );
  await set('high', '--memory-scope=agent');
  expect([await answer('a'), await answer('b')]).toEqual(['elsewhere 1', 'elsewhere 2']);
  expect(await box.ok('agents', 'bindings', 'list', '--verbose')).toMatch(
    /On call\n +conversations +Bot \(cli\)\n\n"low".*comes first/,
  );

  await box.ok('agents', 'bindings', 'remove', '--binding-id', 'high');
  expect((await box.json('canvas')).cards.map(({ name }) => name)).toEqual(['Bot']);
  await set('narrow', '--agent-id=codex', '--priority=-1');
  await box.ok('restart');
  expect(await box.json('agents', 'bindings', 'list')).toMatchObject([
    {
      bindingId: 'narrow',
      toolProfile: 'minimal',
      sandboxPolicy: 'read-only',
      memoryScope: 'message',
      approvalScope: 'message',
    },
    { bindingId: 'low', active: false },
  ]);
});

test('with the real Codex, a binding\'s tool profile and sandbox hold, and an "always" reaches as far as its scope', async () => {
  const { home, dir, env } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  const set = (...flags: string[]) => box.ok('agents', 'bindings', 'set', '--binding-id=b', ...flags);
  async function writes(...flags: string[]) {
    await set(...flags);
    await box.ok('route', 'mock:bash touch made');
    return fs.existsSync(path.join(dir, 'made'));
  }
  expect(await writes('--agent-id=codex', '--sandbox-policy=workspace-write')).toBe(false);
  expect(await writes('--tool-profile=coding', '--sandbox-policy=read-only')).toBe(false);
  expect(await writes('--sandbox-policy=workspace-write', '--memory-scope=agent')).toBe(true);

  const screen = attach(box);
  const step = 'mock:escalate echo x >>../outside';
  /** Says "always" to all that a message asks, and gives how often that was. */
  async function asks(
    conversation: string,
    task = step,
    say = (card: string): unknown => box.ok('answer', card, '--always'),
  ) {
    const { run } = await box.json('route', task, '--conversation', conversation, '--detach');
    for (let count = 0; ; count++) {
      let state = '';
      await expect
        .poll(async () => ({ state } = await box.json('inspect', String(run.id))).state, { interval: 200 })
        .toMatch(/waiting|done/);
      if (state === 'done') return count;
      await say(`#${run.cardId}`);
    }
  }
  const inChat = async (card: string) => {
    await box.ok('focus', card);
    await screen.shows('4 Always, for this message');
    await screen.shows('Enter confirm');
    screen.type('4');
    await screen.hides('Always, for');
  };
  expect([await asks('a', `${step} ;; ${step}`, inChat), await asks('a')]).toEqual([1, 1]);
  await set('--approval-scope=channel');
  expect([await asks('a'), await asks('a'), await asks('b')]).toEqual([1, 0, 1]);
  await set('--approval-scope=agent');
  expect(await asks('a')).toBe(1);
  await box.ok('restart');
  expect(await asks('b')).toBe(0);
  expect((await box.json('agents', 'bindings', 'list'))[0].conversations).toEqual(['codex (cli)']);
  expect(fs.readFileSync(path.join(home, 'outside'), 'utf8')).toBe('x\n'.repeat(8));
});

test('with no binding, the real Claude Code takes a task as the definition that fits it, and works on a mission as one', async () => {
  const { home, dir, env } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  for (const [name, description] of Object.entries({ dba: 'Tunes slow SQL queries', writer: 'Writes release notes' }))
    writeFile(
      path.join(dir, `.octo/agents/${name}/AGENT.md`),
      `---\nname: ${name}\ndescription: ${description}\n---\nBe brief.\n`,
    );
  expect(await box.run(['route', 'Water the plants'])).toMatchObject(failure(1, 'fits none of the 2 definitions'));
  expect(await box.ok('route', 'This SQL is slow\nmock:say Add an index')).toMatch(
    /^To dba: .*"slow"[^]*unverified[^]*│ Add an index/,
  );
  const { run } = await box.json(
    'missions',
    'create',
    'Release',
    '--worker=writer=mock:bash octo missions say 1 Drafted',
  );
  await box.ok('gather', String(run));
  expect(await box.json('missions', 'show', '1')).toMatchObject({
    state: 'done',
    conversation: [{ from: 'writer', text: 'Drafted' }],
  });
});

test("the real Claude Code in a terminal has its tokens counted, with its subagents', and a limit stops it", async () => {
  const { home, dir, env } = await realAgents({
    rules: [{ match: '^Dig deep', script: 'mock:tokens 60000 ;; mock:bash octo list ;; mock:hold never ;; mock:say' }],
  });
  const box = sandbox({ home, project: dir, env });
  await box.ok('new', 'agent', 'Ann', '--agent', 'claude');
  async function work(script: string) {
    const { run } = await box.json('missions', 'create', 'Work', '--tokens', '50000', '--worker', `Ann=${script}`);
    await box.run(['gather', String(run)]);
    return box.json('inspect', String(run));
  }
  expect(await work('mock:bash octo list ;; mock:tokens 3000 ;; mock:say ok')).toMatchObject({
    state: 'done',
    usage: { tokens: 1020 + 3020, costUsd: null },
  });
  const costly = 'mock:agent Dig deep ;; mock:hold never ;; mock:say ok';
  expect(await work(costly)).toMatchObject({ state: 'limit', reason: expect.stringContaining('token limit') });
});
