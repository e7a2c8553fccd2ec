import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FROM_SESSIONS } from '../../src/bridge/session-rules.ts';
import { writeFile } from '../support/scratch.ts';
import { hook, hub, jsonLines, row } from '../support/sessions.ts';

async function team() {
  const all = hub();
  const [ann, bob] = ['ann', 'bob'].map((user) => all.session('s1', { user }));
  for (const one of [ann, bob]) await one.tell(hook.prompt('1'));
  await bob.write(jsonLines(row.says('private words')));
  await all.ok('new', 'note', 'Plan');
  await all.ok('new', 'shell', 'Tests');
  await all.ok('new', 'agent', 'Lead', '--command', 'sleep 600', '--maestro');
  await all.ok('as', 'Lead', 'inbox');
  return { ...all, ann, bob };
}

test('every command refuses a session, or tells it nothing of what it has no cable to', async () => {
  const { ann, bob, ok, table, core, root } = await team();
  await ok('new', 'note', 'Own');
  await ok('connect', 'ann-claude-shop', 'Own');
  await ok('connect', 'bob-claude-shop', 'Plan');
  await ok('note', 'write', 'Plan', 'private words');
  await ok('lock', 'Tests', 'free');
  const file = writeFile(`${root}/secret`, 'private words');
  const shape = () => core.canvas.workspaces.map(({ cards, cables }) => [cards.map(({ id }) => id), cables]);
  const before = shape();

  const passed = new Set<string>();
  for (const { name, args = {} } of table) {
    for (const first of ['Plan', 'Tests', 'Lead', `#${bob.card().id}`, file]) {
      const words = Object.keys(args).map((_, at) => (at === 0 ? first : file));
      const { code, text } = await ann.octo(...name.split(' '), ...words, ...(name === 'reply' ? ['--to=1'] : []));
      if (code === 0) passed.add(name);
      if (!FROM_SESSIONS.includes(name)) expect.soft([2, 126], `${name}: ${text}`).toContain(code);
      expect(text.replaceAll(first, '').replaceAll(file, ''), name).not.toMatch(
        new RegExp(`Plan|Tests|Lead|bob|private words|${root}`),
      );
    }
  }
  expect([...passed].sort()).toEqual(['inbox', 'list', 'notify', 'requests', 'version']);
  expect([shape(), fs.readFileSync(file, 'utf8')]).toEqual([before, 'private words']);
  expect((await ann.octo('list', '-w', 'Sessions')).code).toBe(126);
  expect((await ann.octo('help')).text).not.toContain('spawn');
});

test('no command that a session may call takes a path of this machine', () => {
  const { table } = hub();
  for (const name of FROM_SESSIONS) {
    const { args, options, callers } = table.find((command) => command.name === name);
    const labels = Object.values({ ...args, ...options }).map(({ label }) => label);
    expect(['anyone', 'card'], name).toContain(callers);
    expect(labels.join(), name).not.toMatch(name === 'tree ls' ? /FILE|DEST|DIR/ : /FILE|DEST|DIR|PATH/);
  }
});

test('a Maestro neither sees, reads nor cables a session until the user has', async () => {
  const { ok, run, session } = await team();
  await ok('connect', 'bob-claude-shop', 'Plan');
  expect(await ok('as', 'Lead', 'canvas', '--json')).not.toContain('bob');
  for (const line of ['check bob-claude-shop', 'connect bob-claude-shop Lead', 'sessions show s1'])
    expect((await run('as', 'Lead', ...line.split(' '))).code).toBe(126);
  await ok('connect', 'Lead', 'bob-claude-shop');
  expect(await ok('as', 'Lead', 'check', 'bob-claude-shop')).toBe('private words\n');
  expect((await run('as', 'Lead', 'connect', 'bob-claude-shop', 'Tests')).code).toBe(126);
  expect((await session('s1', { user: 'eve' }).octo('note', 'read', 'Plan')).code).toBe(126);
});

test('once cabled, it asks, is asked, writes notes and runs commands under the lock', async () => {
  const { ann, ok, core } = await team();
  for (const card of ['Lead', 'Plan', 'Tests']) await ok('connect', 'ann-claude-shop', card);
  await ann.octo('note', 'write', 'Plan', 'hello');
  expect(await ok('note', 'read', 'Plan')).toBe('hello');

  const asked = ann.octo('ask', 'Lead', 'Ready?');
  await ok('as', 'Lead', 'inbox', '--wait');
  await ok('as', 'Lead', 'reply', '--to=1', 'Yes');
  expect((await asked).text).toBe('Yes\n');
  const asking = ok('as', 'Lead', 'ask', 'ann-claude-shop', 'And you?');
  expect((await ann.octo('inbox', '--wait')).text).toContain('And you?');
  await ann.octo('reply', '--to=2', 'Me too');
  expect(await asking).toBe('Me too\n');

  const ran = ann.octo('run', 'Tests', 'echo sum=$((40 + 2))');
  await expect.poll(() => core.jobs.approvals()).toHaveLength(1);
  await ok('approve', String(core.jobs.approvals()[0].id));
  expect((await ran).text).toContain('sum=42');
  await ok('lock', 'Tests', 'blocked');
  expect((await ann.octo('run', 'Tests', 'true')).code).toBe(126);
  await ok('disconnect', 'ann-claude-shop', 'Plan');
  expect((await ann.octo('note', 'read', 'Plan')).code).toBe(126);
});
