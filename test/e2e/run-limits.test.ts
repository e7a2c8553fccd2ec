import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { busy, pidIn, reaches, spawning } from '../support/helpers.ts';
import { realAgents } from '../support/real-agents.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { isRunning, writeFile } from '../support/scratch.ts';
import { failure, puppet, theApproval, type Octo } from '../support/team.ts';

const exists = (box: Sandbox, file: string) => fs.existsSync(path.join(box.project, file));
const define = (box: Sandbox, name: string, more = '') =>
  writeFile(
    `${box.project}/.octo/agents/${name}/AGENT.md`,
    `---\nname: ${name}\ndescription: A test\n${more}---\nWork.\n`,
  );

/** An agent starts a scripted helper, with the user's leave. Gives the helper's `octo`. */
async function helperOf(box: Sandbox, parent: Octo, name: string, ...flags: string[]) {
  const started = parent(spawning('true', '--detach', '--name', name, ...flags));
  await box.ok('approve', (await theApproval(box)).id);
  expect(await started).toMatchObject({ code: 0 });
  return box.octoOf(name);
}

test('depth and width refuse a helper before anything of it starts', async () => {
  const box = sandbox();
  const [lead, plain] = [await puppet(box, 'Lead', '--maestro'), await puppet(box, 'Plain')];
  expect(await plain(spawning('touch started'))).toMatchObject(failure(126, 'Only a Maestro'));
  const child = await helperOf(box, lead, 'Child', '--width', '1');
  const grandchild = await helperOf(box, child, 'Grandchild');
  expect(await grandchild(spawning('touch started'))).toMatchObject(failure(126, 'depth limit of 2'));
  expect(await child(spawning('touch started'))).toMatchObject(failure(126, 'width limit of 1'));
  expect(await box.run(spawning('touch started', '--width', '33'))).toMatchObject(failure(2, '0 to 32'));
  expect(exists(box, 'started')).toBe(false);

  expect((await child(['subagents', 'kill', 'Grandchild'])).code).toBe(0);
  await helperOf(box, child, 'Next');
  await box.ok('dismiss', 'Lead');
  await reaches(box, 'Next', 'killed');
});

test('eight specialists work at once, and a ninth waits its turn', async () => {
  const box = sandbox({ env: { OCTOPUS_HELPER_WIDTH: '9' } });
  define(box, 'worker');
  const start = (name: string) => box.run(spawning(`touch ${name}`, '--as', 'worker', '--detach', '--name', name));
  const eight = [...'abcdefgh'];
  await box.ok('canvas');
  await Promise.all(eight.map(start));
  await start('ninth');
  expect(await start('tenth')).toMatchObject(failure(126, 'width limit of 9'));
  await expect.poll(() => eight.every((name) => exists(box, name))).toBe(true);
  await expect.poll(() => box.state('ninth')).toBe('idle');
  expect([(await box.json('inspect', 'ninth')).state, exists(box, 'ninth')]).toEqual(['queued', false]);
  await box.ok('dismiss', 'ninth');
  await reaches(box, 'ninth', 'killed');
  await start('ninth');
  const first = await box.octoOf('a');
  await first(['done']);
  await expect.poll(() => exists(box, 'ninth')).toBe(true);
});

test('time stops work that would not end, and a check that would not', async () => {
  const box = sandbox();
  const limit = ['--minutes', '0.12'];
  const timed = [
    spawning(busy('work.pid'), ...limit),
    spawning('octo done', '--check', busy('check.pid'), ...limit),
  ].map((line) => box.run(line));
  const pids = await Promise.all(['work.pid', 'check.pid'].map((file) => pidIn(box, file)));
  for (const ended of await Promise.all(timed))
    expect(ended).toMatchObject({ code: 124, stdout: expect.stringContaining('limit, unverified: The time limit') });
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  expect(await box.json('subagents', 'list')).toHaveLength(2);
});

test('a child gains no limit, folder, cable, lock or permission that its parent lacks', async () => {
  const box = sandbox();
  const lead = await puppet(box, 'Lead', '--maestro');
  await box.ok('new', 'shell', 'Tests');
  await box.ok('new', 'note', 'Private');
  await expect.poll(() => box.state('Tests')).toBe('idle');
  fs.mkdirSync(`${box.project}/part`);
  fs.symlinkSync('..', `${box.project}/part/up`);
  const bounds = ['--tokens', '1000', '--cost', '1', '--minutes', '10', '--width', '2'];
  const parent = await helperOf(box, lead, 'Parent', ...bounds, '--dir', 'part', '--cable', 'Tests');

  for (const raise of ['--tokens=1001', '--cost=1.5', '--minutes=11', '--width=3', '--depth=3'])
    expect(await parent(spawning('true', raise))).toMatchObject(failure(126, 'cannot raise a limit'));
  for (const dir of [box.project, `${box.project}/part/up`])
    expect(await parent(spawning('true', '--dir', dir))).toMatchObject(failure(126, 'works in your folder'));
  expect(await parent(spawning('true', '--cable', 'Private'))).toMatchObject(failure(126, 'in your reach'));
  expect(await parent(['recruit', 'Other'])).toMatchObject(failure(126, 'Only a Maestro'));

  const child = await helperOf(box, parent, 'Child', '--cable', 'Tests', '--permissions', 'full');
  expect((await box.json('inspect', 'Child')).limits).toEqual({
    depth: 2,
    width: 2,
    tokens: 1000,
    costUsd: 1,
    minutes: 10,
  });
  const [file] = fs.readdirSync(`${box.env.OCTOPUS_HOME}/workspaces`).filter((name) => /^\w+\.json$/.test(name));
  const { cards } = JSON.parse(fs.readFileSync(`${box.env.OCTOPUS_HOME}/workspaces/${file}`, 'utf8')).data;
  expect(cards.at(-1)).toMatchObject({ name: 'Child', dir: `${box.project}/part`, agent: { permissions: 'ask' } });
  expect(await child(['note', 'read', 'Private'])).toMatchObject(failure(126, 'in your reach'));
  expect(await child(['subagents', 'kill', 'Parent'])).toMatchObject({ code: 126 });

  // The shell's lock holds for it as for anyone, and only the user can change that.
  expect(await child(['lock', 'Tests', 'free'])).toMatchObject({ code: 126 });
  const run = child(['run', 'Tests', 'touch ran']);
  const { id } = await theApproval(box);
  expect(await box.json('inspect', 'Child')).toMatchObject({ state: 'waiting', waitsFor: 'Asked to run on "Tests"' });
  await box.ok('deny', id);
  expect([(await run).code, exists(box, 'ran')]).toEqual([126, false]);
  await box.ok('disconnect', 'Parent', 'Tests');
  expect(await child(['check', 'Tests'])).toMatchObject(failure(126, 'in your reach'));
});

async function withRealAgents() {
  const { home, dir, env, model, rules } = await realAgents();
  return { box: sandbox({ home, project: dir, env }), model, rules };
}

test("a check of an agent's is run only with the user's leave, and a child has no tool beyond its parent's", async () => {
  const { box, rules } = await withRealAgents();
  const lead = await puppet(box, 'Lead', '--maestro');
  const denied = lead(['spawn', 'mock:say ok', '--check', 'touch checked']);
  const approval = await theApproval(box);
  expect(approval.text).toBe('touch checked');
  await box.ok('deny', approval.id);
  expect([(await denied).code, await box.json('subagents', 'list')]).toEqual([126, []]);

  define(box, 'reader', 'tools: Read\n');
  define(box, 'writer', 'tools: Read, Write, Bash\n');
  const octo = (...args: string[]) => `mock:tool mcp__octo__octo ${JSON.stringify({ args })}`;
  rules.push(
    { match: 'Delegate it', script: octo('spawn', 'Write it', '--as', 'writer', '--name', 'Child') },
    { match: 'Write it', script: `mock:bash touch written ;; ${octo('done', 'tried')}` },
  );
  const parent = await box.json(
    'spawn',
    'Delegate it',
    '--as',
    'reader',
    '--permissions',
    'workspace-write',
    '--agent',
    'claude',
  );
  expect(parent.result.text).toMatch(/does not get Write, Bash[^]*tried/);
  expect(exists(box, 'written')).toBe(false);
  const child = await box.json('inspect', 'Child');
  expect(child.usage.costUsd).toBeGreaterThan(0);
  expect(parent.usage.tokens).toBeGreaterThan(child.usage.tokens);
});

test("a child's tokens spend its parent's budget, which stops both", async () => {
  const { box, rules } = await withRealAgents();
  rules.push({
    match: 'Spend',
    script: 'mock:tokens 9000 ;; mock:bash true ;; mock:hold never ;; mock:bash touch late',
  });
  await box.ok(...spawning(busy('parent.pid'), '--detach', '--name', 'Parent', '--tokens', '5000'));
  const pid = await pidIn(box, 'parent.pid');
  const parent = await box.octoOf('Parent');
  await parent(['spawn', 'Spend', '--agent', 'codex', '--detach']);
  const ended = await box.run(['gather', '1', '2']);
  expect(ended).toMatchObject({ code: 124, stdout: expect.stringContaining('token limit of 5,000 was reached') });
  expect([isRunning(pid), exists(box, 'late'), (await box.json('canvas')).cards]).toEqual([false, false, []]);
  expect(await box.ok('inspect', '2')).toMatch(/Cost +unknown/);
  expect(await box.run(['spawn', 'x', '--agent', 'codex', '--cost', '1'])).toMatchObject(failure(126, 'token limit'));
});

test('cost stops Claude Code within its turn; steering interrupts one; an API error fails its run', async () => {
  const { box, rules } = await withRealAgents();
  const claude = ['--agent', 'claude', '--permissions', 'workspace-write'];
  const costly = 'mock:tokens 50000 ;; mock:bash touch early ;; mock:bash touch late ;; mock:bash touch late';
  const spent = await box.run(['spawn', costly, ...claude, '--cost', '0.01']);
  expect(spent).toMatchObject({ code: 124, stdout: expect.stringContaining('cost limit of $0.0100 was reached') });
  expect(exists(box, 'late')).toBe(false);

  rules.push({ match: 'Change course', script: 'mock:bash touch steered ;; mock:status 500' });
  await box.ok('spawn', 'mock:hold never', ...claude, '--detach');
  await expect.poll(async () => (await box.json('requests')).at(-1).state).toBe('delivered');
  await box.ok('subagents', 'steer', '2', 'Change course');
  expect(await box.run(['gather', '2'])).toMatchObject({ code: 1, stdout: expect.stringContaining('Stopped: API') });
  expect(exists(box, 'steered')).toBe(true);
});
