// Every example, and headless runs of the real Claude Code and Codex against a scripted model.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { teamProject } from '../support/team-run.ts';

const example = (file: string) => path.join(ROOT, 'examples', file);
const containing = (text: string) => expect.stringContaining(text);
const CART = {
  'package.json': JSON.stringify({ scripts: { test: 'node test/cart.mjs' } }),
  'cart.mjs': 'export const total = (prices) => prices.reduce((sum, price) => sum + price);\n',
  'test/cart.mjs':
    "import assert from 'node:assert';\nimport { total } from '../cart.mjs';\nassert.equal(total([]), 0);\n",
};

/** In a folder that neither program has been told to trust. */
async function withAgents(rules: Record<string, string>) {
  const agents = await realAgents({
    trusted: false,
    rules: Object.entries(rules).map(([match, script]) => ({ match, script })),
  });
  const env = { ...agents.env, npm_config_update_notifier: 'false' };
  return { ...agents, ...teamProject(CART, { home: agents.home, project: agents.dir, env }) };
}

test('no example goes without a test', () => {
  const tested = ['README.md', 'agents', 'fix-test', 'github-actions', 'review', 'scripts'];
  expect(tested).toEqual(expect.arrayContaining(fs.readdirSync(example(''))));
});

test('Codex fixes a test in a worktree, Claude Code reviews it, and the patch passes in a clean checkout', async () => {
  const { start, git, home, env } = await withAgents({
    'Fix this':
      "mock:bash sed -i.old 's/+ price)/+ price, 0)/' cart.mjs && rm cart.mjs.old ;; mock:say It had no first value.",
    'Review the uncommitted.*no first value': 'mock:bash git diff HEAD',
  });
  const settings = () => fs.readFileSync(path.join(home, '.codex/config.toml'), 'utf8');
  const before = settings();
  const { code, log, tasks, report, folder, read } = await start(example('fix-test/team.yaml'));
  expect(code, log).toBe(0);
  expect(tasks).toMatchObject({
    fix: { status: 'passed', verified: true, result: 'It had no first value.' },
    review: { status: 'passed', verified: false, result: containing('+ price, 0)') },
  });
  expect(report.usage.tokens).toBeGreaterThan(0);
  expect(read('transcripts/Dev.txt')).toContain('sed -i');
  expect(settings()).toEqual(before);
  expect(fs.readFileSync(path.join(home, '.claude.json'), 'utf8')).not.toMatch(/"hasTrustDialogAccepted": ?true/);
  expect(fs.existsSync(path.join(home, '.claude/skills/octopus'))).toBe(false);

  const cwd = path.join(home, 'clean');
  git('clone', '-q', '.', cwd);
  const passes = () => spawnSync('node', ['test/cart.mjs'], { cwd, env }).status === 0;
  expect(passes()).toBe(false);
  execFileSync('git', ['apply', path.join(folder, 'patches/Dev.patch')], { cwd, env });
  expect(passes()).toBe(true);
});

test('a model that only claims success fails, unverified, and is told why each time', async () => {
  const { start, model } = await withAgents({ 'Fix this': 'mock:say Fixed. All tests pass.' });
  const { code, log, tasks, read } = await start(example('fix-test/team.yaml'));
  expect(code, log).toBe(1);
  expect(log).toMatch(/fix: failed, unverified.*npm test.*exit code 1/);
  expect(tasks).toMatchObject({ fix: { verified: false, attempts: 3 }, review: { status: 'skipped' } });
  expect(read('summary.md')).toContain('Reduce of empty array');
  expect(model.prompts().at(-1)).toContain('Reduce of empty array');
});

test('three reviews are merged by rule, and a blocker fails the run', async () => {
  const { start } = await withAgents({
    'wrong behaviour': 'mock:say major cart.mjs:1 An empty cart throws',
    'security holes': 'mock:say blocker cart.mjs:1 It can be made to crash',
    'no test covers': 'mock:say - minor a.mjs:2 Not covered',
  });
  const { code, log, tasks } = await start(example('review/team.yaml'));
  expect(code, log).toBe(1);
  expect(tasks.merge, log).toMatchObject({
    result: 'blocker cart.mjs:1 It can be made to crash\nminor a.mjs:2 Not covered',
    checks: [{ exitCode: 1, output: containing('blocker') }],
  });
  const gate = (...reviews: string[]) => spawnSync('node', [example('review/gate.mjs'), ...reviews]).status;
  expect([gate('none', 'minor a:1 Typo'), gate('none', 'Looks fine to me')]).toEqual([0, 1]);
});

test('the team of scripts needs no model', async () => {
  const { start } = teamProject({ 'a.md': 'TODO one\nTODO two\n', 'docs/b.md': 'Done\n' });
  const { code, log, tasks } = await start(example('scripts/team.yaml'));
  expect(code, log).toBe(0);
  expect(tasks['sum-up']).toMatchObject({ verified: true, result: 'Stock: Markdown files 2, TODO lines 2' });
});

const ACTIONLINT = [path.join(ROOT, '.scratch/actionlint/bin/actionlint'), 'actionlint'].find(
  (program) => !spawnSync(program, ['-version']).error,
);

test.skipIf(!ACTIONLINT)('the workflow passes actionlint (skipped where that is not installed)', () => {
  const { status, stdout } = spawnSync(ACTIONLINT, [example('github-actions/fix-failing-test.yml')], {
    encoding: 'utf8',
  });
  expect([status, stdout]).toEqual([0, '']);
});

test("the agents' own prompts are refused or allowed by the file, and Codex logs in by its variable", async () => {
  const { start, project, home, model } = await withAgents({});
  const config = path.join(home, '.codex/config.toml');
  writeFile(config, fs.readFileSync(config, 'utf8').replace('env_key = "MOCK_API_KEY"', 'requires_openai_auth = true'));
  const tries = (step: string, name: string) => `${step} node -e 0 ${name} ;; ${step} node -e 1 ${name}`;
  const allow = ['Bash: node -e 0 *'];
  const team = {
    cards: { Claude: { agent: 'claude', permissions: 'workspace-write', allow }, Codex: { agent: 'codex', allow } },
    tasks: {
      claude: { to: 'Claude', prompt: `${tries('mock:bash', 'a')} ;; mock:ask ;; mock:say over` },
      codex: { to: 'Codex', prompt: `${tries('mock:escalate', 'b')} ;; mock:say over` },
    },
  };
  const { code, log, tasks, read } = await start(team, [], { CODEX_API_KEY: 'dummy-codex-key' });
  expect(code, log).toBe(0);
  const refused = (name: string) => ({ line: `allow: ["Bash: node -e 0 *", "Bash: node -e 1 ${name}"]` });
  expect(tasks.claude.refused, log).toMatchObject([refused('a'), { action: containing('Which colour?') }]);
  expect(tasks.codex.refused, log).toMatchObject([refused('b')]);
  for (const name of ['Claude', 'Codex']) expect(read(`transcripts/${name}.txt`)).toMatch(/\(done\)[^]*\(denied\)/);
  expect(model.requests.find(({ path }) => path.endsWith('/responses')).headers.authorization).toBe(
    'Bearer dummy-codex-key',
  );
  expect([path.join(home, '.codex/auth.json'), path.join(project, '.claude')].filter(fs.existsSync)).toEqual([]);
});

test('an agent that overspends ends the run with 124, and one that is stopped or objects fails its task', async () => {
  const { code, log, tasks, report } = await (
    await withAgents({})
  ).start({
    cards: { Dev: { agent: 'codex' }, Lead: { agent: 'claude' } },
    tasks: {
      objects: { to: 'Lead', prompt: 'mock:bash octo done --failed "It hides the fault"' },
      stopped: { to: 'Dev', prompt: 'mock:status 401' },
      spend: { to: 'Dev', prompt: 'mock:tokens 60000 ;; mock:say Done', checks: ['true'] },
      next: { to: 'Dev', prompt: 'mock:say Done' },
    },
    limits: { tokens: 50_000, concurrency: 1 },
  });
  expect(code, log).toBe(124);
  expect(tasks).toMatchObject({
    objects: { status: 'failed', result: 'It hides the fault' },
    stopped: { status: 'failed', reason: containing('401') },
    spend: { status: 'failed', reason: containing('token') },
    next: { status: 'skipped' },
  });
  expect(report.usage).toEqual({ tokens: expect.any(Number), costUsd: null });
});
