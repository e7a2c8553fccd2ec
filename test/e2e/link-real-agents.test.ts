// The real Claude Code, Codex and DeepSeek Harness, started in a plain terminal after `hooks install`.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { askPlainly } from '../../src/core/agents/judge-programs.ts';
import { installHooks, storedFile, tailsOf } from '../support/outside.ts';
import { realAgents } from '../support/real-agents.ts';
import { PROMPT, runProgram, sandbox, type Sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';
import { serve } from '../support/service.ts';

const DSH = path.join(ROOT, 'test/deepseek-cli/node_modules/.bin/dsh');
const NEWER_NODE = parseInt(process.versions.node) >= 24 ? process.execPath : path.join(ROOT, '.scratch/node/bin/node');

async function linked(agent: string) {
  const { home, dir, env, model } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  await installHooks(box, agent);
  await box.ok(agent, 'mcp', 'install');
  const screen = attach(box, { cols: 120, rows: 36 });
  await screen.shows(PROMPT);
  await box.ok('new', 'note', 'Plan');
  screen.leader('o');
  await screen.shows('Mark all as seen');
  // Nothing of Octopus's is in its environment.
  return { box, screen, model, outside: { env, project: dir } };
}

const sessionsOf = (box: Sandbox) => box.json('sessions', 'list');

const logsIn = (box: Sandbox, folder: string) =>
  fs
    .readdirSync(path.join(box.home, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.jsonl(\.zstd)?$/.test(name))
    .map((name) => fs.readFileSync(path.join(box.home, folder, name), 'base64'));

/** Once the agent has gone, the server has each of the session's files, byte for byte, and no tail is left. */
async function expectStored(box: Sandbox, folder: string, count: number) {
  await expect.poll(() => tailsOf(box)).toEqual([]);
  const files = logsIn(box, folder);
  const copies = [];
  for (const { id, state } of await sessionsOf(box)) {
    expect(state).toBe('exited');
    for (const part of (await box.json('sessions', 'show', id)).parts) copies.push(storedFile(box, id, { part }));
  }
  expect(files).toHaveLength(count);
  expect(copies.map((file) => fs.readFileSync(file, 'base64')).sort()).toEqual(files.sort());
}

const CLIS = {
  claude: { ready: '? for shortcuts', run: 'mock:bash', tool: 'mcp__octo__octo', logs: '.claude/projects' },
  codex: { ready: 'Ask Codex', run: 'mock:escalate', tool: 'mcp__octo.octo', logs: '.codex/sessions' },
};

test.each(['claude', 'codex'] as const)(
  '%s in a plain terminal calls from Now, and has tools once cabled',
  async (agent) => {
    const { ready, run, tool, logs } = CLIS[agent];
    const { box, screen, outside } = await linked(agent);
    const args = agent === 'claude' ? ['--allowedTools', 'mcp__octo'] : [];
    const terminal = attach(outside, { file: agent, args, cols: 120, rows: 50 });
    async function say(text: string) {
      terminal.paste(text);
      await terminal.shows(text.slice(-12));
      terminal.type(KEY.enter);
    }
    const read = () => say(`mock:tool ${tool} {"args":["note","read","Plan"]}`);
    await terminal.shows(ready);

    await say(`${run} touch from-outside`);
    await screen.shows(new RegExp(`Needs you {2}1\\b.*\\n.*▲ project +${agent}-project +Asked`));
    await screen.shows('touch from-outside');
    const [{ id }] = await sessionsOf(box);
    await expect.poll(() => box.ok('sessions', 'show', id)).toContain('touch from-outside');
    // Codex holds its dialog back while keys come, and both ignore keys for a moment after it opens.
    await terminal.shows(/Do you want to proceed|Would you like to run/);
    const isTaken = () => fs.existsSync(path.join(box.project, 'from-outside')) || terminal.type(KEY.enter);
    await expect.poll(isTaken, { interval: 300 }).toBe(true);
    await expect.poll(() => box.json('alerts')).toMatchObject([{ reason: 'Done' }]);

    await box.ok('note', 'write', 'Plan', 'The plan is secret');
    await read();
    await terminal.shows('exit code');
    expect(terminal.text()).not.toContain('The plan is secret');
    await box.ok('connect', `${agent}-project`, 'Plan');
    await read();
    await terminal.shows('The plan is secret');

    await expect.poll(sessionsOf.bind(null, box)).toMatchObject([{ state: expect.stringMatching(/idle|done/) }]);
    await say('/clear');
    await terminal.hides('The plan is secret');
    await say('mock:agent sub:say from the child ;; mock:say asked it');
    await expect.poll(() => box.ok('sessions', 'search', 'from the child')).toContain('from the child');
    const next = (await sessionsOf(box)).find((one) => one.id !== id).id;
    await expect.poll(async () => (await box.json('sessions', 'show', next)).parts).toHaveLength(2);
    await read();
    await terminal.shows('The plan is secret');

    terminal.child.kill('SIGHUP');
    await terminal.exited;
    await expectStored(box, logs, 3);
  },
);

test.each(['claude', 'codex'])(
  '%s in a card, or as the judge, is not reported, and keeps its own tool',
  async (agent) => {
    const { box, outside } = await linked(agent);
    await box.ok('note', 'write', 'Plan', 'The plan is secret');
    for (const [name, ...flags] of [['Ann'], ['Bob', '--chat']]) {
      await box.ok('new', 'agent', name, '--agent', agent, ...flags);
      await box.ok('connect', name, 'Plan');
      await box.ok('send', name, `mock:tool ${CLIS[agent].tool} {"args":["note","read","Plan"]}`);
      await box.shows(name, 'The plan is secret');
    }
    const run = async (args, input) =>
      (await runProgram(agent, args, { input, env: outside.env, cwd: box.project })).stdout;
    expect(await askPlainly(agent, 'Judge.', 'the case', run)).toContain('ECHO');
    // Just the folder that installing made.
    expect(fs.readdirSync(path.join(box.env.OCTOPUS_HOME, 'link/spool'), { recursive: true })).toHaveLength(1);
  },
);

test("a CI job's Codex reaches the service whole, with its edits, calls, questions and errors", async () => {
  const [host, { home, dir, env }] = [sandbox(), await realAgents()];
  const { url, user } = await serve(host);
  const job = sandbox({
    home,
    project: dir,
    env: { ...env, OCTOPUS_URL: url, OCTOPUS_TOKEN: (await user('ci')).token },
  });
  await installHooks(job, 'codex');
  await job.ok('codex', 'mcp', 'install');
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: a.txt\n+hello\n*** End Patch');
  const steps = [
    `tool apply_patch ${patch}`,
    'tool mcp__octo.octo {"args":["list"]}',
    'ask',
    'tool absent {}',
    'say Over',
  ];
  const args = ['exec', '--sandbox', 'workspace-write', steps.map((step) => `mock:${step}`).join(' ;; ')];
  await runProgram('codex', args, { input: '', env: job.env, cwd: dir });
  await job.ok('codex', 'hooks', 'wait');

  const [{ id, state }] = await sessionsOf(job);
  expect(state).toBe('exited');
  const [log] = logsIn(job, '.codex/sessions');
  expect(fs.readFileSync(storedFile(host, id, { user: 'ci' }), 'base64')).toBe(log);
  const { entries } = await job.json('sessions', 'show', id);
  expect(entries.filter(({ kind }) => kind === 'tool')).toMatchObject([
    { name: 'Edit', diff: expect.stringContaining('+hello'), state: 'done' },
    { name: 'octo.octo', subject: 'list', output: expect.stringContaining('No card is cabled') },
    { name: 'Question', subject: 'Which colour?' },
    { name: 'Script', output: expect.stringMatching(/^TypeError/), state: 'failed' },
  ]);
});

/** Its headless profile has nobody to ask. This waits, as its web interface would, until a file appears. */
const APPROVER = `import fs from 'node:fs';
export const apply = (context) => void context.on('approval/request', async () => {
  while (!fs.existsSync('approved')) await new Promise((resolve) => setTimeout(resolve, 50));
  return 'allowed-once';
});`;

test.runIf([DSH, NEWER_NODE].every(fs.existsSync))(
  'DeepSeek Harness calls from Now, and has tools once cabled',
  async () => {
    const { box, screen, model, outside } = await linked('deepseek');
    const approver = writeFile(path.join(box.home, 'approver.mjs'), APPROVER);
    const patch = writeFile(path.join(box.home, 'patch.yml'), JSON.stringify([{ insert: [{ name: approver }] }]));
    const escalated = { sandbox_permissions: 'danger-full-access', justification: 'Needed' };
    const steps = [
      'mock:tool subagent {"description":"Greet","prompt":"hello child"}',
      `mock:tool bash ${JSON.stringify({ command: 'touch from-outside', description: 'Touch', ...escalated })}`,
      'mock:tool mcp__octo__octo {"args":["note","read","Plan"]}',
    ];
    const terminal = attach(outside, {
      file: NEWER_NODE,
      args: [DSH, '--profile', 'headless', '--patch', patch, steps.join(' ;; ')],
      env: { DEEPSEEK_API_KEY: 'dummy', DEEPSEEK_BASE_URL: model.url },
    });
    await screen.shows(/Needs you {2}1\b.*\n.*▲ project +deepseek-project +Asked/);
    await screen.shows('touch from-outside');
    const [{ id }] = await sessionsOf(box);
    await expect.poll(() => box.ok('sessions', 'show', id)).toContain('hello child');
    await box.ok('note', 'write', 'Plan', 'The plan is secret');
    await box.ok('connect', 'deepseek-project', 'Plan');
    writeFile(path.join(box.project, 'approved'), '');
    expect(await terminal.exited).toBe(0);
    await expect.poll(() => box.json('alerts')).toMatchObject([{ reason: 'Done' }]);
    expect(await box.ok('sessions', 'show', id)).toContain('The plan is secret');
    await expectStored(box, '.dsh/sessions', 2);
  },
);
