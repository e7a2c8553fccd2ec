import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';

const write = (box: Sandbox, name: string, text: string) => writeFile(path.join(box.project, name), text);

function makeRepository({ project, env }: Sandbox) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '--allow-empty', '-m', 'Start']])
    execFileSync('git', args, { cwd: project, env, stdio: 'ignore' });
}

/** The stored workspace, with names for ids and one name for every worktree. */
function storedCanvas({ env }: Sandbox) {
  const folder = path.join(env.OCTOPUS_HOME, 'workspaces');
  const [file] = fs.readdirSync(folder).filter((name) => /^\w+\.json$/.test(name));
  const { cards, cables, groups, tabs } = JSON.parse(fs.readFileSync(path.join(folder, file), 'utf8')).data;
  const names = new Map(cards.map(({ id, name }) => [id, name]));
  const canvas = { cards, cables, groups, tabs: tabs.map(({ layout }) => layout) };
  const plain = (key: string, value) => (key === 'ratio' ? value.toFixed(3) : (names.get(value) ?? value));
  return JSON.parse(JSON.stringify(canvas, plain).replace(/"[^"]*\/dev"/g, '"worktree"'));
}

test('team save, then team up on another server, gives the same canvas, and the file holds no secret', async () => {
  const secrets = { DEPLOY_TOKEN: 'hunter2-hunter2', API_KEY: 'typed-by-hand-1' };
  const first = sandbox({ env: { DEPLOY_TOKEN: secrets.DEPLOY_TOKEN } });
  write(first, 'src/a.txt', 'a');
  makeRepository(first);
  write(
    first,
    'team.yaml',
    `cards:
  Dev: { command: cat, worktree: true, role: "Dév: \${HOME}", allow: ["Bash: npm *"], env: { MODE: fast, DB_PASSWORD: "\${DEPLOY_TOKEN}" } }
  Tests: { kind: shell, dir: "@Dev", lock: free, color: pink, place: [3, -2] }
  Plan: { kind: note, text: "x", recruiter: Dev }
tabs: [{ row: [Dev, { column: [Tests, Plan] }], sizes: [1, 2] }]
# The work
tasks: { fix: { to: Dev, prompt: go } }`,
  );
  await first.ok('team', 'up', 'team.yaml');
  await first.ok('new', 'agent', 'true', '--command', `API_KEY=${secrets.API_KEY} cat`, '--maestro', '--dir', 'src');
  await first.ok('new', 'shell', '@Logs', '--command', 'echo "${HOME}"; cat', '--restart', '--size', '90x20');
  await first.ok('new', 'file', 'src/a.txt');
  await first.ok('new', 'tree', 'src');
  await first.ok('connect', 'Dev', 'Tests');
  await first.ok('connect', 'true', 'a.txt');
  await first.ok('group', 'Dev', 'Tests', '--name', 'Back end');
  const note = `# Plan\r\n  \${literal} $\${too} 😀\ntoken ${secrets.DEPLOY_TOKEN}\n\n`;
  await first.run(['note', 'write', 'Plan'], { input: note });
  expect(await first.ok('team', 'save', 'team.yaml')).toMatch(/takes them from: DEPLOY_TOKEN, API_KEY/);
  const saved = fs.readFileSync(path.join(first.project, 'team.yaml'), 'utf8');
  for (const secret of Object.values(secrets)) expect(saved).not.toContain(secret);
  expect(saved).toContain('# The work\ntasks:');
  const [before, map] = [storedCanvas(first), await first.ok('map')];
  await first.ok('workspace', 'close', 'project');

  const second = sandbox({ project: first.project, env: secrets });
  await second.ok('team', 'up', 'team.yaml');
  expect(storedCanvas(second)).toEqual(before);
  const shapeOf = (text: string) => text.replace(/[^─│╭╮╰╯\n]/g, ' ');
  expect(shapeOf(await second.ok('map'))).toBe(shapeOf(map));
  expect(await second.ok('note', 'read', 'Plan')).toBe(note);
  expect((await second.card('Tests')).dir).toBe((await second.card('Dev')).dir);
  expect(await second.ok('team', 'up', 'team.yaml')).toContain('7 already there');

  write(second, 'other.yaml', 'name: CI\non: push\n');
  expect(await second.run(['team', 'save', 'other.yaml'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not a team file'),
  });
});

test('a bad file starts nothing, and a team that cannot be made leaves nothing', async () => {
  const box = sandbox();
  write(box, 'bad.yaml', 'cards:\n  A: { command: touch started }\ncables: [[A, B]]\n');
  const checked = await box.run(['team', 'check', 'bad.yaml']);
  expect([checked.code, checked.stderr]).toEqual([2, expect.stringContaining('bad.yaml:3: There is no card "B"')]);
  expect(await box.serverPid()).toBeUndefined();
  expect((await box.run(['team', 'up', 'bad.yaml'])).code).toBe(2);

  makeRepository(box);
  write(box, 'empty/.keep', '');
  execFileSync('git', ['init', 'empty'], { cwd: box.project, env: box.env, stdio: 'ignore' });
  write(
    box,
    'half.yaml',
    'cards:\n  A: { command: touch started }\n  B: { command: cat, worktree: true }\n  C: { command: cat, worktree: true, dir: empty }\n',
  );
  const failed = await box.run(['team', 'up', 'half.yaml']);
  expect([failed.code, failed.stderr]).toEqual([1, expect.stringContaining('half.yaml:4: ')]);
  expect((await box.json('canvas')).cards).toEqual([]);
  expect(execFileSync('git', ['branch', '--list', 'octopus/*'], { cwd: box.project, env: box.env })).toHaveLength(0);
  expect(fs.existsSync(path.join(box.project, 'started'))).toBe(false);
});

test('team up --run attaches, and the Agent team view explains, steers, reassigns and kills', async () => {
  const box = sandbox();
  const [quick, slow, boss] = [fakeAgent('--hooks'), fakeAgent('--hooks'), fakeAgent('--hooks')];
  const cards = { Quick: { command: quick.command }, Slow: { command: slow.command }, Boss: { command: boss.command } };
  const tasks = {
    good: { to: 'Quick', prompt: 'fake:reply fine', checks: ['true'] },
    lie: { to: 'Quick', prompt: 'fake:reply all tests pass', checks: ['echo 2 tests broke; exit 3'] },
    long: { to: 'Slow', prompt: 'fake:hold', minutes: 5 },
  };
  write(box, 'crew.yaml', JSON.stringify({ cards, tasks }));
  const screen = attach(box, { args: ['team', 'up', 'crew.yaml', '--run'] });
  await screen.shows('Fake agent');
  screen.leader('t');
  await screen.shows(/good Quick +verified/);
  await screen.shows(/lie Quick +failed/);
  await screen.click('lie Quick');
  await screen.shows('│ 2 tests broke');
  await screen.shows(/It said +all tests pass/);

  await screen.click('long Slow');
  await screen.shows(/Time .*─ \d+s of 5m/);
  screen.type('r');
  await screen.shows('Who gets the result');
  screen.type(`Boss${KEY.enter}`);
  await screen.shows(/Owner +Boss/);
  await screen.click('s steer');
  await screen.shows('Steer "long"');
  screen.type(`--use the cache${KEY.enter}`);
  await screen.shows('Steered: --use the cache');
  screen.type('x');
  await screen.shows('Kill "long"?');
  screen.type('y');
  await screen.shows(/long Slow +killed/);

  const terms = ['--tool-profile=full', '--sandbox-policy=workspace-write'];
  await box.ok('agents', 'bindings', 'set', '--binding-id=support', '--agent-id=Boss', ...terms);
  await box.ok('missions', 'create', 'Refunds work', '--name=refunds', '--worker=Boss=fake:hold');
  screen.type('q');
  await screen.hides('Agent team');
  screen.leader('t');
  await screen.shows(/Boss +working +fake:hold/);
  await screen.shows(/Outcome +Refunds work/);
  screen.type('s');
  await screen.shows('Steer "refunds"');
  screen.type(`Use cents${KEY.enter}`);
  await screen.shows(/Talk +the user +Use cents/);
  await screen.click('⇄ support');
  await screen.shows('Messages on cli go to Boss');
  await screen.click('x remove');
  await screen.click('Remove it');
  await screen.hides('⇄ support');
});
