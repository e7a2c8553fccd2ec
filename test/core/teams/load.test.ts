import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Home } from '../../../src/core/home.ts';
import { LocalMachine } from '../../../src/core/machines/local.ts';
import { loadTeam } from '../../../src/core/teams/load.ts';
import { fillCommand, fillText } from '../../../src/core/teams/template.ts';
import { ROOT, scratchDir, scrubbedEnv, writeFile } from '../../support/scratch.ts';

function load(content: string | Buffer, set = {}, dir = scratchDir()) {
  fs.writeFileSync(path.join(dir, 't.yaml'), content);
  writeFile(path.join(dir, '.git/HEAD'), 'ref: refs/heads/main\n');
  const env = scrubbedEnv(dir);
  env.PATH += `:${path.join(ROOT, 'test/agent-clis/node_modules/.bin')}`;
  const setting = { dir, env, set, machine: new LocalMachine(), home: new Home(dir) };
  return loadTeam('t.yaml', setting);
}

const TEAM = `name: révision
vars: { times: 2 }
cards:
  Dev:   { agent: codex, role: Développeur, worktree: true, permissions: workspace-write }
  Lead:  { agent: claude, dir: "@Dev" }
  Bot:   { command: node bot.mjs, args: [007, 1.10], env: { PORT: 80 } }
  Tests: { kind: shell, dir: "@Lead", lock: free }
  Plan:
    kind: note
    text: |
      à faire
      $\${kept}
cables: [[Lead, Dev], [Dev, Tests], [dev, Plan], [Bot, Tests]]
tasks:
  review: { to: Lead, prompt: "Review this: \${fix.result}", checks: "test -n \${fix.result}" }
  fix:    { to: Dev, prompt: "Fix \${issue}", checks: [true], protect: ["test/**"], retries: "\${times}" }
limits: { minutes: 30, tokens: 2_000_000 }
`;

test('a team file is read, with tasks in the order of their needs', async () => {
  const team = await load(TEAM, { issue: '${fix.result} ${times}' });
  expect(team.cards).toMatchObject([
    { name: 'Dev', line: 4, hasWorktree: true, fields: { agent: { permissions: 'workspace-write' } } },
    { name: 'Lead', sharesDirOf: 'Dev', fields: { agent: { driver: 'claude', permissions: 'read-only' } } },
    { name: 'Bot', env: { PORT: '80' }, fields: { agent: { driver: 'command', args: ['007', '1.10'] } } },
    { name: 'Tests', sharesDirOf: 'Dev', lock: 'free' },
    { name: 'Plan', text: 'à faire\n${kept}\n' },
  ]);
  expect(team.cables[2]).toEqual(['Dev', 'Plan']);
  expect(team.limits).toEqual({ minutes: 30, tokens: 2_000_000 });
  const [fix, review] = team.tasks;
  expect([fix, review]).toMatchObject([
    { id: 'fix', retries: 2, checks: [['true']] },
    { id: 'review', needs: ['fix'] },
  ]);
  const results = new Map([['fix', 'a; b']]);
  // A value is never read for placeholders of its own.
  expect(fillText(fix.prompt, results)).toBe('Fix ${fix.result} ${times}');
  expect(fillCommand(review.checks[0], results)).toBe("test -n 'a; b'");
});

test('line ends, byte order marks, encodings and letter case change nothing', async () => {
  const dir = scratchDir();
  const clean = await load(TEAM, { issue: '1' }, dir);
  for (const variant of [
    `\ufeff${TEAM.replaceAll('\n', '\r\n')}\r\n\r\n`,
    Buffer.from(`\ufeff${TEAM}`, 'utf16le'),
    Buffer.from(TEAM, 'latin1'),
    TEAM.replace('cards:', 'Cards:').replace('agent: codex', 'Agent: Codex').replace('kind: note', 'KIND: Note'),
  ])
    expect(await load(variant, { issue: '1' }, dir)).toEqual(clean);
});

const BOT = 'cards:\n  Bot: { command: cat }\n';
const TASK = `${BOT}tasks:\n  a:\n    to: Bot\n    prompt: go\n`;
const BOMB = Array.from({ length: 9 }, (_, at) => `x-${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]`).join('\n');

test.each([
  ['', ':1: The file needs "cards"'],
  [`${TASK}    chekcs: [true]`, ':7: The task "a" has an unknown key "chekcs". Did you mean "checks"?'],
  [`${TASK}    retries: many`, ':7: "retries" must be a whole number from 0 to 100, but it is "many"'],
  [`${TASK}    checks:\n      - ! grep -q TODO x`, ':8: Text that starts with ! needs quotes'],
  [`${TASK}    checks: [""]`, ':7: A check is empty'],
  [`${TASK}    checks: ["echo \${nope}"]`, ':7: The variable "nope" is not set. Give --set nope=VALUE'],
  [`${TASK}    checks: [echo \${x}]`, 'text with ${…} needs quotes'],
  [
    `${TASK}    needs: [b]\n  b: { to: Bot, prompt: "\${a.result}" }`,
    ':4: There is a cycle in "needs", so none of these could start: a → b → a',
  ],
  [`${TASK}    needs: [c]`, ':7: There is no task "c"'],
  [`${TASK}  b: { to: Bto, prompt: go }`, ':7: There is no card "Bto". Did you mean "Bot"?'],
  [`${TASK}  b: { to: Bot }`, ':7: The task "b" needs "prompt"'],
  [`${TASK}limits: { cost: 1 }`, ':7: "Bot" does not report its cost'],
  [`${BOT}  bot: { command: cat }`, ':3: "bot" is already on line 2'],
  [`${BOT}  B:\n    command: no-such-program -x`, ':4: The program "no-such-program" was not found'],
  [`${BOT}  B: { command: cat, dir: gone }`, ':3: There is no folder'],
  [`${BOT}  B: { command: cat, dir: "@B" }`, ':3: These folders go round in a circle: B → B'],
  [`${BOT}  B: { as: nobody }`, ':3: There is no agent definition "nobody"'],
  [`${BOT}  B: { text: hello }`, ':3: The card "B" has an unknown key "text". That is for kind: note'],
  [`${BOT}cables:\n  - [Bot, Bot]`, ':4: A cable joins two different cards'],
  [`${BOT}tabs: [Bot, Bot]`, ':3: "Bot" is already in a tab'],
  [`${BOT}\tB: {}`, ':3: YAML is indented with spaces'],
  [`x-0: &a0 lol\n${BOMB}`, 'With its aliases written out, the file is too large'],
  [`cards: ${'['.repeat(5000)}${']'.repeat(5000)}`, 't.yaml:1: '],
  ['#'.repeat(5_000_000), 'is over the limit of 4 MB'],
])('mistake %# is named with its line', async (content, message) => {
  await expect(load(content)).rejects.toMatchObject({ kind: 'usage', message: expect.stringContaining(message) });
});

test('mistakes are given together, and an unused --set is pointed out', async () => {
  await expect(load(`${BOT}  B: { comand: cat }\nlimit: {}`)).rejects.toThrow(/^t.yaml:3: .*\nt.yaml:4: .*"limits"\?$/);
  expect((await load(BOT, { isue: '1' })).warnings).toEqual(['t.yaml does not use --set isue.']);
});

test('anchors and merges are read, and a long chain of needs is ordered', async () => {
  const chain = Array.from({ length: 3000 }, (_, at) => `  t${at}: { <<: *task, needs: t${at + 1} }`).join('\n');
  const { tasks } = await load(`x-task: &task { to: Bot, prompt: go }\n${BOT}tasks:\n${chain}\n  t3000: *task`);
  expect([tasks.length, tasks[0].id, tasks.at(-1).id, tasks.at(-1).to]).toEqual([3001, 't3000', 't0', 'Bot']);
});
