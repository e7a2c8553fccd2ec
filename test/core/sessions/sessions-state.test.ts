import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WORKSPACE_FORMAT } from '../../../src/core/canvas/model.ts';
import { eventsOf, hook, hub, jsonLines, row } from '../../support/sessions.ts';

const HOUR = 3600_000;
const codexEvent = (payload: object) => ({ timestamp: new Date().toISOString(), type: 'event_msg', payload });

function fakeTime() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
}

test('hooks raise the alerts that a card would, and say where to answer', async () => {
  const { session, core, raised, run } = hub();
  const one = session('s1', { user: 'ann' });
  await one.tell(hook.start());
  expect(one.state()).toBe('idle');
  await one.tell(hook.prompt('1'));
  expect(core.alerts.running()).toMatchObject([{ activity: 'Working on laptop' }]);
  await one.tell(hook.asks('1'));
  await one.tell({ hook_event_name: 'Notification', notification_type: 'permission_prompt', message: 'Needs you' });
  expect(core.alerts.list()).toMatchObject([
    { text: 'Bash: touch x\n\n→ Answer in Claude Code, at ann@laptop:/src/shop', choices: [] },
  ]);
  expect((await run('answer', 'ann-claude-shop', '--allow')).text).toContain('ann@laptop:/src/shop');
  await one.tell(hook.ran('1'));
  expect(one.state()).toBe('working');
  await one.tell(hook.stop('1'));
  expect(one.state()).toBe('done');
  await one.tell(hook.prompt('2'));
  expect(core.alerts.list()).toEqual([]);
  await one.tell({
    hook_event_name: 'StopFailure',
    prompt_id: '2',
    error: 'rate_limit',
    last_assistant_message: '429',
  });
  await one.tell(hook.prompt('3'), hook.end('gone'));
  expect(one.state()).toBe('exited');
  expect(raised).toEqual([
    'Asked for permission: Bash: touch x',
    'Done: All fixed.',
    'Stopped: usage limit: 429',
    'Stopped: crashed: The agent quit in the middle of its turn',
  ]);
  await one.tell(hook.start('resume'));
  expect(one.state()).not.toBe('exited');
});

test('an event that comes twice counts once, also after a restart, which keeps the open question', async () => {
  const first = hub();
  const [turn, asking] = [
    eventsOf([hook.prompt('1'), hook.asks('1'), hook.ran('1')]),
    eventsOf([hook.asks('1', 'rm y')]),
  ];
  for (const events of [turn, turn, asking]) await first.session('s1').send(events);
  const [alert] = first.core.alerts.list();
  await first.stop();

  const { session, core, raised } = hub({ root: first.root });
  await session('s1').send(turn);
  expect(core.alerts.list()).toEqual([alert]);
  await session('s1').tell(hook.stop('1'));
  expect([...first.raised, ...raised]).toEqual(['Asked for permission: Bash: rm y', 'Done: All fixed.']);
});

test('a backlog ends in the right state, and raises only what still holds', async () => {
  const { session, raised, core } = hub();
  const [live, over] = [session('live'), session('over')];
  const old = (...hooks: unknown[]) => eventsOf(hooks, Date.now() - HOUR);
  await over.send(old(hook.prompt('1'), hook.stop('1'), hook.end('other')));
  for (const turn of ['1', '2', '3']) {
    await live.send(old(hook.prompt(turn), hook.asks(turn)));
    await live.send(old(hook.ran(turn), hook.stop(turn, `Turn ${turn}`)));
  }
  await expect.poll(live.state).toBe('done');
  expect(raised).toEqual(['Done: Turn 3']);
  expect(over.state()).toBe('exited');
  expect(core.canvas.cards).toHaveLength(1);
});

test('Done waits for a subagent in the background', async () => {
  const { session, raised } = hub();
  const one = session('s1');
  await one.tell(hook.prompt('1'), {
    ...hook.stop('1', 'Started'),
    background_tasks: [{ id: 'a1', type: 'subagent' }],
  });
  expect(one.state()).toBe('working');
  await one.tell(hook.prompt('2', '<task-notification>'), hook.stop('2'));
  expect(raised).toEqual(['Done: All fixed.']);
});

test("Claude Code's Esc shows only in the transcript, and an earlier turn's ends nothing", async () => {
  const { session, core } = hub();
  const one = session('s1');
  const escape = (turn: string) =>
    jsonLines(row.user([{ type: 'text', text: '[Request interrupted by user for tool use]' }], turn));
  await one.tell(hook.prompt('2'));
  await one.write(escape('1'));
  await one.tell(hook.asks('2'));
  expect(one.state()).toBe('waiting');
  await one.write(escape('2'));
  await expect.poll(one.state).toBe('idle');
  expect(core.alerts.needsYou()).toEqual([]);
});

test("Codex's errors, questions and plans", async () => {
  const { session, raised } = hub();
  const one = session('s1', { agent: 'codex' });
  const question = { tool_name: 'request_user_input_async', tool_input: { questions: [{ title: 'Which colour?' }] } };
  await one.tell(hook.prompt('1'), { hook_event_name: 'PreToolUse', ...question }, hook.ran('1'));
  expect(one.state()).toBe('working');
  await one.tell(hook.stop('1'));
  await one.tell(hook.prompt('2'), hook.stop('2', null));
  await one.write(
    jsonLines(codexEvent({ type: 'item_completed', turn_id: '2', item: { type: 'Plan', id: 'p', text: 'Do it' } })),
  );
  await expect.poll(() => raised).toHaveLength(2);
  // The program may be gone before its last rows arrive.
  await one.tell(hook.prompt('3'), hook.end('other'));
  const error = { message: 'Out of usage', codex_error_info: 'usage_limit_exceeded' };
  await one.write(jsonLines(codexEvent({ type: 'task_complete', turn_id: '3', error })));
  await expect
    .poll(() => raised)
    .toEqual(['Asked: Which colour?', 'Asked: Implement this plan?', 'Stopped: usage limit: Out of usage']);
});

test.each(['in order', 'out of order', 'codex'])('after /clear the card goes on with its cables: %s', async (how) => {
  const { session, ok, core } = hub();
  const agent = how === 'codex' ? 'codex' : 'claude';
  const [old, next] = [session('old', { agent }), session('next', { agent })];
  await old.tell(hook.prompt('1'), hook.stop('1'));
  await ok('new', 'note', 'Plan');
  await ok('connect', 'old', 'Plan');
  const { id } = old.card();
  if (how === 'in order') await old.tell(hook.end('clear'));
  await next.tell(hook.start('clear'));
  if (how === 'out of order') await old.tell(hook.end('clear'));
  await expect.poll(old.state).toBe('exited');
  expect(core.canvas.cards.filter(({ kind }) => kind === 'session')).toMatchObject([{ id, session: 'next' }]);
  expect(next.state()).toBe('idle');
  expect((await next.octo('note', 'read', 'Plan')).code).toBe(0);
});

test('heartbeats write nothing; without them it goes offline, and in time leaves the map but not the list', async () => {
  fakeTime();
  const { session, core, root } = hub();
  const one = session('s1');
  await one.tell(hook.prompt('1'), hook.asks('1'));
  const folder = path.join(root, '.octopus/sessions');
  const stamps = () =>
    fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name), { bigint: true }).ctimeNs);
  const before = stamps();
  for (let beats = 0; beats < 6; beats++) await vi.advanceTimersByTimeAsync(10_000).then(() => one.tell());
  expect([one.state(), stamps()]).toEqual(['waiting', before]);
  await vi.advanceTimersByTimeAsync(41_000);
  expect([one.state(), core.alerts.needsYou()]).toEqual(['offline', []]);
  await one.tell();
  expect(one.state()).toBe('waiting');
  await one.tell(hook.end('prompt_input_exit'));
  await vi.advanceTimersByTimeAsync(9 * 60_000);
  expect(one.card()).toBeDefined();
  await vi.advanceTimersByTimeAsync(2 * 60_000);
  vi.useRealTimers();
  await expect.poll(() => core.canvas.workspaces).toEqual([]);
  expect(one.state()).toBe('exited');
});

test("the owner's session joins its folder's workspace, and another user's never does", async () => {
  const { session, ok, core, root } = hub();
  await ok('new', 'note', 'Plan');
  for (const user of [undefined, 'ann']) await session('s1', { user, dir: root }).tell(hook.start());
  expect(
    core.canvas.workspaces.map(({ cards, tabs }) => [cards.map((card) => 'user' in card && card.user), tabs.length]),
  ).toEqual([
    [[false, '(owner)'], expect.any(Number)],
    [['ann'], 0],
  ]);
  await ok('team', 'save', 'team.yaml');
  expect(fs.readFileSync(path.join(root, 'team.yaml'), 'utf8')).not.toContain('claude');
});

test('a card that a crash in its move left in two workspaces stays in the one with its cables', async () => {
  const first = hub();
  await first.ok('new', 'note', 'Plan');
  await first.session('s1').tell(hook.start());
  const before = first.core.canvas.workspaces[1];
  await first.ok('connect', 's1', 'Plan');
  await first.stop();
  const file = path.join(first.core.home.path(WORKSPACE_FORMAT.folder), `${before.id}.json`);
  fs.writeFileSync(file, JSON.stringify({ version: WORKSPACE_FORMAT.version, data: before }));

  const { core, session } = hub({ root: first.root });
  await expect.poll(() => core.canvas.workspaces.map(({ cards }) => cards.length)).toEqual([2]);
  expect((await session('s1').octo('note', 'read', 'Plan')).code).toBe(0);
});

test('however much a session asks, its record stays small', async () => {
  const { session, core, raised } = hub();
  const asks = Array.from({ length: 150 }, (_, at) => ({
    ...hook.asks('1', `${at} `.repeat(2000)),
    agent_id: `a${at}`,
  }));
  await session('s1').tell(hook.prompt('1'), ...asks);
  expect(raised).toHaveLength(1);
  const folder = core.home.path('sessions');
  expect(fs.statSync(path.join(folder, fs.readdirSync(folder)[0])).size).toBeLessThan(60_000);
});

test('a closed card comes back with the next prompt, and no sooner', async () => {
  const { session, ok } = hub();
  const one = session('s1');
  await one.tell(hook.prompt('1'));
  await ok('close', 'claude-shop');
  await one.tell(hook.stop('1'));
  expect([one.card(), one.state()]).toEqual([undefined, 'idle']);
  await one.tell(hook.prompt('2'));
  expect(one.card()).toBeDefined();
});

test('a user has only so many cards, and one that needs the owner takes the place of one that does not', async () => {
  const { session, core, sessions, raised } = hub();
  const all = Array.from({ length: 40 }, (_, at) => session(`s${at}`, { user: 'ann' }));
  await Promise.all(all.map((one) => one.tell(hook.prompt('1'))));
  expect([core.canvas.cards.length, sessions.list('ann').length]).toEqual([25, 40]);
  await all.find((one) => !one.card()).tell(hook.asks('1'));
  expect([core.canvas.cards.length, raised]).toEqual([25, ['Asked for permission: Bash: touch x']]);
});
