// Each real agent CLI, in each kind of card, through each situation that it has. docs/agents.md shows the table.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { processesUnder, ROOT, writeFile } from '../support/scratch.ts';

const COLUMNS = {
  claude: ['--agent', 'claude', '--', '--allowedTools', 'mcp__shop', 'Bash(./task)'],
  'claude chat': ['--agent', 'claude', '--chat', '--', '--allowedTools', 'mcp__shop', 'Bash(./task)'],
  codex: ['--agent', 'codex'],
  'codex chat': ['--agent', 'codex', '--chat'],
  'codex alone': ['--agent', 'codex', '--', '--no-daemon'],
};
type Column = keyof typeof COLUMNS;

const PERMISSION = 'Asked for permission';
const MCP_SERVER = path.join(ROOT, 'test/support/asking-mcp.js');

async function setUp({ trusted }: { trusted: boolean }) {
  // The judge is asked through the real CLI too.
  const rules = [
    { match: '"last_message":"[^"]*server is up', script: 'mock:say user' },
    { match: '"last_message"', script: 'mock:say work' },
    // Claude Code tells of a task's end in a reminder, which leaves the prompt empty.
    { match: '^$|^.Request interrupted', script: 'mock:say went on' },
    { match: 'Implement the plan', script: 'mock:say implemented' },
  ];
  const { home, dir, env, model } = await realAgents({ rules, trusted });
  const shop = { command: process.execPath, args: [MCP_SERVER] };
  const claudeFile = path.join(home, '.claude.json');
  writeFile(claudeFile, JSON.stringify({ ...JSON.parse(fs.readFileSync(claudeFile, 'utf8')), mcpServers: { shop } }));
  fs.appendFileSync(
    path.join(home, '.codex/config.toml'),
    `[mcp_servers.shop]\ncommand = "${shop.command}"\nargs = ["${MCP_SERVER}"]\ndefault_tools_approval_mode = "approve"\n`,
  );
  writeFile(path.join(dir, 'task'), '#!/bin/sh\nuntil [ -e over ]; do sleep 0.1; done\n', 0o755);
  return { ...sandbox({ home, project: dir, env }), model };
}

/** Opens a card, and gives the means to play its user. */
async function agentIn(box: Awaited<ReturnType<typeof setUp>>, column: Column) {
  const name = column.replace(' ', '-');
  const [isClaude, isChat, isAlone] = ['claude', 'chat', 'alone'].map((word) => column.includes(word));
  await box.ok('new', 'agent', name, ...COLUMNS[column]);
  const keys = (...names: string[]) => box.ok('keys', name, ...names);
  const alerts = async () => (await box.json('alerts')).filter(({ card }) => card === name);
  const expected: string[] = [];
  const raised = async () =>
    (await box.ok('events'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ type, card }) => type === 'alert' && card === name)
      .map(({ reason }) => reason);
  const screen = () => box.ok('check', name);
  return {
    ...box,
    name,
    isClaude,
    isChat,
    isAlone,
    keys,
    screen,
    becomes: (state: string) => expect.poll(() => box.state(name)).toBe(state),
    sees: (text: string) => expect.poll(screen).toContain(text),
    exists: (file: string) => fs.existsSync(path.join(box.project, file)),
    hasNoFalseAlert: async () => expect(await raised()).toEqual(expected),
    alerts,
    async say(text: string) {
      await keys(text);
      // Without a key in between, an Enter so soon after text is taken for part of a paste.
      if (!isChat) await expect.poll(screen).toContain(text.slice(-20));
      await keys('End', 'Enter');
    },
    /** Waits for this alert, which must be the only one since the last. */
    async raises(color: string, reason: string, text: string, more = {}, timeout = 20_000) {
      await expect
        .poll(alerts, { timeout })
        .toMatchObject([{ color, reason, text: expect.stringContaining(text), ...more }]);
      expected.push(reason);
      expect(await raised()).toEqual(expected);
      return (await alerts())[0];
    },
    /** Answers from outside the card, or with these keys where only its pane can take the answer. */
    async answer({ id }, answer: string, ...inPane: string[]) {
      if (!isAlone) return void (await box.ok('answer', name, `--prompt=${id}`, answer));
      // A dialog ignores keys in its first moments.
      const isOpen = async () => (await alerts()).some((alert) => alert.id === id);
      const press = async () => {
        await keys(...inPane);
        await expect.poll(isOpen, { timeout: 2000 }).toBe(false);
      };
      await expect.poll(screen).toMatch(/^ *› 1\. /m);
      await vi.waitFor(press, { timeout: 20_000 });
    },
  };
}
type Player = Awaited<ReturnType<typeof agentIn>>;

const needsPermission = ({ isClaude }: Player) => (isClaude ? 'bash' : 'escalate');

const SITUATIONS: Record<string, (agent: Player) => Promise<unknown>> = {
  async 'a start-up dialog'({ isChat, raises, answer, screen, keys, becomes, project }) {
    const alert = await raises('amber', 'Asked', `Trust this folder?\n${project}`);
    // Both ignore keys for a moment after a dialog opens.
    const choosesYes = async () => /[❯›].*(Yes, I trust|Trust and continue)/.test(await screen());
    if (isChat) await answer(alert, '--allow');
    else {
      await expect.poll(async () => (await choosesYes()) || void (await keys('Down')), { interval: 300 }).toBe(true);
      await expect.poll(async () => (await choosesYes()) && keys('Enter'), { interval: 300 }).toBe(false);
    }
    await becomes('idle');
  },
  async done({ say, raises }) {
    await say('mock:say all good');
    await raises('green', 'Done', 'all good');
  },
  async 'done with a question'({ say, raises }) {
    await say('mock:say Shall I go on?');
    await raises('green', 'Asked', 'Shall I go on?');
  },
  async permission(agent) {
    await agent.say(`mock:${needsPermission(agent)} touch allowed ;; mock:say touched`);
    const alert = await agent.raises('amber', PERMISSION, 'touch allowed');
    const asItself = await (await agent.octoOf(agent.name))(['answer', agent.name, '--allow']);
    expect([asItself.code === 0, agent.exists('allowed')]).toEqual([false, false]);
    await agent.answer(alert, '--allow', 'y');
    await agent.raises('green', 'Done', 'touched');
    expect(agent.exists('allowed')).toBe(true);
  },
  async 'permission denied'(agent) {
    if (agent.isAlone) return;
    await agent.say(`mock:${needsPermission(agent)} touch denied ;; mock:say left it`);
    await agent.answer(await agent.raises('amber', PERMISSION, 'touch denied'), '--deny');
    await agent.raises('green', 'Done', 'left it');
    expect(agent.exists('denied')).toBe(false);
  },
  async 'permission answered in the pane first'(agent) {
    if (agent.isChat) return;
    const { say, raises, screen, keys, run, name, alerts, model, isClaude } = agent;
    await say(`mock:${needsPermission(agent)} touch first ;; mock:hold pane ;; mock:say after it`);
    const { id } = await raises('amber', PERMISSION, 'touch first');
    const isOpen = async () => /Do you want to proceed|Would you like to run/.test(await screen());
    await expect.poll(isOpen).toBe(true);
    await expect.poll(async () => (await isOpen()) && keys(isClaude ? 'Enter' : 'y'), { interval: 300 }).toBe(false);
    await expect.poll(alerts).toEqual([]);
    expect((await run(['answer', name, `--prompt=${id}`, '--deny'])).stderr).toContain('dropped');
    await expect.poll(async () => processesUnder(await agent.serverPid(), 'hook held')).toEqual([]);
    model.release('pane');
    await raises('green', 'Done', 'after it');
  },
  async "a subagent's permission"(agent) {
    await agent.say(`mock:agent sub:${needsPermission(agent)} touch by-sub ;; mock:hold parent ;; mock:say delegated`);
    await agent.answer(await agent.raises('amber', PERMISSION, 'touch by-sub'), '--allow', 'y');
    await expect.poll(() => agent.exists('by-sub')).toBe(true);
    await expect.poll(() => JSON.stringify(agent.model.requests.at(-1).reply)).toContain('DONE');
    agent.model.release('parent');
    await agent.raises('green', 'Done', '');
  },
  async question({ say, raises, answer, isAlone }) {
    await say('mock:ask');
    const options = [{ label: 'Red' }, { label: 'Blue' }];
    const alert = await raises('amber', 'Asked', 'Which colour?', isAlone ? {} : { questions: [{ options }] });
    await (isAlone ? say('Blue') : answer(alert, '--answer=1=Blue'));
    await raises('green', 'Done', 'Blue');
  },
  async "an MCP server's question"({ say, raises, answer, isClaude, isAlone }) {
    await say(`mock:tool mcp__shop${isClaude ? '__' : '.'}pick {}`);
    await answer(await raises('amber', 'Asked', isAlone ? '' : 'Which size?'), '--answer=1=large', '2');
    await raises('green', 'Done', 'picked large');
  },
  async Esc({ say, sees, keys, becomes }) {
    await say('mock:slow 60');
    await sees('working\n');
    await keys('Escape');
    await becomes('idle');
  },
  async 'background work that the agent waits for'({ isClaude, say, raises, project, ok, name, becomes }) {
    if (!isClaude) return;
    await say('mock:bg ./task ;; mock:say tests are running');
    await expect.poll(() => ok('diagnostics', name)).toContain('waits for work');
    await becomes('working');
    writeFile(path.join(project, 'over'), '');
    await raises('green', 'Done', 'went on');
    fs.rmSync(path.join(project, 'over'));
  },
  async 'Esc with a subagent at work'({ say, name, keys, ok, model, isClaude, isChat, raises, becomes }) {
    await say('mock:agent sub:hold sub ;; mock:hold never');
    const holds = () => model.requests.map(({ reply }) => reply?.hold);
    await expect.poll(holds).toEqual(expect.arrayContaining(['sub', 'never']));
    const interruptions = async () => (await ok('diagnostics', name)).split('ended: interrupted').length;
    const before = await interruptions();
    await keys('Escape');
    await expect.poll(interruptions).toBe(before + 1);
    model.release('sub');
    // In a chat, Claude Code ends the subagent too.
    await (isClaude && !isChat ? raises('green', 'Done', 'went on') : becomes('idle'));
  },
  async 'a failed login'({ say, raises }) {
    await say('mock:status 401');
    await raises('amber', 'Stopped: account or login', '401');
  },
  async 'usage limit'({ say, raises }) {
    await say('mock:status 429 limit');
    await raises('amber', 'Stopped: usage limit', '');
  },
  async 'server error'({ say, raises }) {
    await say('mock:status 500');
    await raises('amber', 'Stopped: API error', '');
  },
  async compaction({ say, raises }) {
    await say('mock:say once more');
    await raises('green', 'Done', 'once more');
    await say('/compact');
    await raises('green', 'Done', 'Conversation compacted');
  },
  async plan({ say, raises, answer, isClaude, isChat, isAlone, keys, sees }) {
    if (isChat) {
      await say('/plan');
      await sees('Plan mode is on');
    } else {
      await keys(...(isClaude ? ['BTab', 'BTab'] : ['BTab']));
      await sees(isClaude ? 'plan mode on' : 'Plan mode');
    }
    await say('mock:plan');
    await answer(await raises('amber', 'Asked', isAlone ? 'Implement this plan?' : '1. Do the thing'), '--allow', '1');
    await raises('green', 'Done', isClaude ? 'approved your plan' : 'implemented');
  },
  async 'a server left running'({ say, raises, ok, becomes }) {
    await say('mock:bg ./task ;; mock:say the server is up');
    await raises('green', 'Done', 'the server is up');
    await ok('seen');
    await becomes('idle');
  },
  async crash({ say, raises, model, serverPid, isClaude, ok, state, name, alerts }) {
    await say('mock:hold crash');
    await expect.poll(() => model.requests.some(({ reply }) => reply?.hold === 'crash')).toBe(true);
    const pids = processesUnder(await serverPid(), isClaude ? 'claude ' : 'bin/codex ');
    // Unlike process.kill, it does not mind that some have gone with their parent.
    spawnSync('sh', ['-c', `kill -9 ${pids.join(' ')}`]);
    const alert = await raises('amber', 'Stopped: crashed', '');
    await ok('restart');
    // Resumed, Claude Code takes an empty turn to note that its server is gone.
    if (isClaude) await expect.poll(() => ok('diagnostics', name)).toContain('turn ended: interrupted');
    await expect.poll(() => state(name)).toMatch(/stopped|exited/);
    expect(await alerts()).toMatchObject([{ id: alert.id }]);
  },
};

test.each(Object.keys(COLUMNS) as Column[])(
  '%s raises the right alert, and no other',
  { timeout: 240_000 },
  async (column) => {
    const agent = await agentIn(await setUp({ trusted: false }), column);
    for (const [situation, play] of Object.entries(SITUATIONS)) {
      try {
        await play(agent);
        await agent.hasNoFalseAlert();
      } catch (cause) {
        const seen = await Promise.all([agent.screen(), agent.ok('diagnostics', agent.name)]);
        const ends = seen.map((text) => text.split('\n').filter(Boolean).slice(-40).join('\n'));
        throw new Error(`In "${situation}":\n${ends.join('\n\n')}`, { cause });
      }
    }
  },
);

// Claude Code always goes on when its work ends, and Codex never does.
test('Codex is done 30 s after the work that it waited for has ended', async () => {
  const box = await setUp({ trusted: true });
  const agents = await Promise.all(
    (['codex', 'codex chat', 'codex alone'] as const).map((column) => agentIn(box, column)),
  );
  for (const { name, becomes, say } of agents) {
    await becomes('idle');
    await say('mock:bg ./task ;; mock:say tests are running');
    await expect.poll(() => box.ok('diagnostics', name)).toContain('waits for work');
    await becomes('working');
  }
  const endedAt = Date.now();
  writeFile(path.join(box.project, 'over'), '');
  for (const { raises } of agents) {
    const { since } = await raises('green', 'Done', 'tests are running', {}, 50_000);
    expect(new Date(since).getTime() - endedAt).toBeGreaterThanOrEqual(30_000);
  }
});
