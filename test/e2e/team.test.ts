// The main job from end to end, with both real agents, a real shell and the real screen.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { scratchDir, writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';

const viaMcp = (...args: string[]) => `mock:tool mcp__octo.octo ${JSON.stringify({ args })}`;

test('Claude Code recruits Codex, which fixes a test in a cabled shell, while the client is killed and reattached', async () => {
  const { home, dir, env, model } = await realAgents({
    rules: [
      {
        match: 'Get the test fixed',
        script: [
          'mock:bash octo recruit Dev --agent codex --role Developer --note Plan',
          'mock:bash octo connect Dev Tests',
          'mock:bash octo send Dev "Make check.sh pass"',
          'mock:say Dev is on it.',
        ].join('\n'),
      },
      {
        match: 'Request from "Lead" \\(request (\\d+)\\)\\nMake check',
        script: [
          'mock:bash touch ../escaped; octo list',
          viaMcp('run', 'Tests', 'sh check.sh'),
          'mock:bash echo 42 >answer',
          viaMcp('run', 'Tests', 'sh check.sh'),
          viaMcp('note', 'append', 'Plan', '- answer fixed'),
          viaMcp('reply', '--to', '$1', 'check.sh passes now'),
          'mock:say Replied.',
        ].join('\n'),
      },
      { match: 'Reply from "Dev".*\\n(check.sh passes now)', script: 'mock:say Dev reports: $1' },
    ],
  });
  const box = sandbox({ home, project: dir, env });
  writeFile(path.join(dir, 'check.sh'), 'if grep -qs 42 answer; then echo 1 passed; else echo 1 failed; exit 3; fi\n');
  await box.ok('new', 'agent', 'Lead', '--agent', 'claude', '--maestro');
  await box.ok('new', 'shell', 'Tests');
  await box.ok('new', 'note', 'Plan');
  await box.ok('focus', 'Lead');

  const first = attach(box);
  await expect.poll(() => box.state('Lead')).toBe('idle');
  await first.shows('Claude Code');
  first.paste('Get the test fixed');
  await first.shows('Get the test fixed');
  first.type(KEY.enter);

  async function approveOn(screen) {
    await screen.shows('Asked to run on "Tests"', 40_000);
    await screen.shows('sh check.sh');
    screen.leader('j');
    await screen.shows('Yes, once');
    screen.type('y');
  }
  await approveOn(first);
  await box.shows('Tests', '1 failed');
  await expect.poll(async () => (await box.json('approvals'))[0]?.id).toBe(2);
  first.child.kill('SIGKILL');
  await expect.poll(async () => (await box.json('status')).clients).toBe(0);

  const second = attach(box);
  await approveOn(second);
  await box.ok('focus', 'Lead');
  await second.shows('Dev reports: check.sh passes now', 40_000);

  expect(await box.json('requests')).toMatchObject([
    { from: 'Lead', to: 'Dev', state: 'answered', reply: 'check.sh passes now' },
  ]);
  expect(await box.ok('note', 'read', 'Plan')).toBe('- answer fixed\n');
  expect((await box.ok('check', 'Tests')).match(/sh check\.sh|1 \w+ed/g)).toEqual([
    'sh check.sh',
    '1 failed',
    'sh check.sh',
    '1 passed',
  ]);
  const seenByCodex = JSON.stringify(model.requests.findLast(({ path }) => path.endsWith('/responses')).body);
  expect(seenByCodex).toMatch(/1 failed\\+n\(exit code 3\)/);
  // Its sandbox was in force all along.
  expect(seenByCodex).toContain('Use the MCP tool');
  expect(fs.existsSync(path.join(home, 'escaped'))).toBe(false);
});

test('the demo shows a team at work, asks for an approval, and leaves nothing behind', async () => {
  const temporary = scratchDir();
  const box = sandbox({ env: { TMPDIR: temporary } });
  const screen = attach(box, { args: ['demo'] });
  for (const text of ['A script, not a model.', 'FAIL empty cart', 'ok   empty cart', 'Asked to run on "Release"'])
    await screen.shows(text);
  screen.leader('j');
  await screen.shows('Yes, once');
  screen.type('y');
  await screen.shows('Lead: Fixed, tested');
  await screen.hides('A script, not a model.');
  await screen.shows('Release');
  screen.leader('d');
  expect(await screen.exited).toBe(0);
  expect(fs.readdirSync(temporary)).toEqual([]);
  expect(fs.existsSync(box.env.OCTOPUS_HOME)).toBe(false);
});

test('the demo can be left while its approval waits', async () => {
  const screen = attach(sandbox(), { args: ['demo'] });
  await screen.shows('Asked to run on "Release"');
  screen.leader('d');
  expect(await screen.exited).toBe(0);
  await screen.shows('The demo has ended');
});

test('the demo runs with no terminal, and checks its own result', async () => {
  const box = sandbox();
  expect(await box.ok('demo', '--headless')).toMatch(
    /FAIL empty cart[^]*approve: git commit[^]*Committed: Fix the total/,
  );
  expect(await box.run(['demo'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--headless') });
});
