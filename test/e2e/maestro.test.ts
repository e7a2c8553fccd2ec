import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { examples } from '../support/skills.ts';
import { failure, nextMail, puppet, theApproval } from '../support/team.ts';
import { webApp } from '../support/portals.ts';
import { realAgents } from '../support/real-agents.ts';
import { repository } from '../tui/cards/repository.ts';

test('a recruit has its role, its cables and the launch environment of its Maestro, never one that the agent supplies', async () => {
  const box = sandbox({ env: { FROM_USER: 'kept' } });
  const lead = await puppet(box, 'Lead', '--maestro');
  await lead(['new', 'note', 'Plan']);
  const flags = [
    '--role',
    'Tester',
    '--instructions',
    'Be brief.',
    '--color',
    'blue',
    '--note',
    'plan',
    '--task',
    'Test it',
  ];
  const command = 'octo inbox --wait; echo "[$FROM_USER$FROM_AGENT]"; sleep 600';
  const recruiting = lead(['recruit', 'QA', '--command', command, ...flags], { env: { FROM_AGENT: 'slipped in' } });
  const approval = await theApproval(box);
  expect(approval.text).toBe(command);
  expect(await box.card('QA')).toBeUndefined();
  await box.ok('approve', approval.id);
  expect((await recruiting).stdout).toContain('Made the agent "QA"');
  await box.shows('QA', '[kept]');

  const qa = await box.octoOf('QA');
  expect((await qa(['list'])).stdout).toMatch(
    /Role: Tester\nInstructions: Be brief\.\nRecruited by "Lead"\n[^]*"Lead".*\n.*"Plan"[^]*Test it/,
  );
  expect(await qa(['recruit', 'More'])).toMatchObject(failure(126, 'octopus maestro "QA" on'));
  await lead(['assign', 'QA', 'Chief', 'tester']);
  expect((await nextMail(qa))[0].text).toContain('"Lead" changed your role to: Chief tester');
  await qa(['reply', '--to', '1', 'tested']);
  expect((await nextMail(lead))[0].text).toContain('tested');
});

test('a Maestro asks before it leaves the workspace or closes a card that is not its own', async () => {
  const box = sandbox();
  const lead = await puppet(box, 'Lead', '--maestro');
  await box.ok('new', 'shell', 'Mine');
  fs.mkdirSync(path.join(box.project, '.git/hooks'), { recursive: true });
  for (const line of [
    'recruit Far --agent shell --dir ..',
    'recruit Hook --agent shell --dir .git/hooks',
    'new tree ..',
    'dismiss Mine',
  ]) {
    const asking = lead(line.split(' '));
    await box.ok('deny', (await theApproval(box)).id);
    expect((await asking).code).toBe(126);
  }
  expect((await lead(['recruit', 'Build', '--agent', 'shell'])).code).toBe(0);
  expect(await box.card('Build')).toMatchObject({ kind: 'shell', lock: 'ask', recruiter: 'Lead' });
  expect((await lead(['dismiss', 'Build'])).code).toBe(0);
  const closing = lead(['dismiss', 'Mine']);
  await box.ok('approve', (await theApproval(box)).id);
  expect(await closing).toMatchObject({ code: 0, stdout: 'Closed "Mine".\n' });
  expect((await box.json('canvas')).cards.map(({ name }) => name)).toEqual(['Lead']);
});

async function runAll(box, card: string, lines: string[]) {
  expect(lines.length).toBeGreaterThan(10);
  writeFile(path.join(box.project, 'examples.sh'), `set -ex\n${lines.join('\n')}\n`);
  const { OCTO_SECRET } = await box.identity(card);
  await box.ok('new', 'shell', 'Runner');
  const { code, stdout } = await box.run(['run', '--outside', 'Runner', `OCTO_SECRET=${OCTO_SECRET} sh examples.sh`]);
  expect(code, stdout).toBe(0);
}

test('every command in the octopus skill works', async () => {
  const box = sandbox();
  const lead = await puppet(box, 'Lead');
  await puppet(box, 'Me');
  await box.ok('new', 'agent', 'Reviewer', '--command', 'octo inbox --wait; octo reply --to 2 none; sleep 600');
  await box.ok('new', 'shell', 'Tests');
  await box.ok('lock', 'Tests', 'free');
  await box.ok('run', 'Tests', 'git init -q && echo report >report.txt');
  await box.ok('new', 'note', 'Plan');
  await box.ok('new', 'file', writeFile(path.join(box.project, 'docs/guide.md'), 'guide'), '--name', 'Spec');
  await box.ok('new', 'tree', 'docs');
  await box.ok('new', 'portal', 'Web');
  for (const name of ['Lead', 'Reviewer', 'Tests', 'Plan', 'Spec', 'Docs', 'Web']) await box.ok('connect', 'Me', name);
  await lead(['ask', 'Me', 'Fix the parser', '--timeout=0']);
  const { url } = await webApp();
  // The examples for accounts are with the tests of those.
  await runAll(
    box,
    'Me',
    examples('octopus')
      .filter((line) => !/^octo (whatsapp|gcloud)/.test(line))
      .map((line) => line.replace('localhost:3000', url)),
  );
});

test('every command in the Maestro skill works', async () => {
  const { home, dir, env } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  repository(dir, box.env, { 'README.md': '' });
  await puppet(box, 'Lead', '--maestro');
  await runAll(box, 'Lead', examples('octopus-maestro'));
  expect((await box.json('canvas')).cards.map(({ name }) => name)).toEqual([
    'Lead',
    'Runner',
    'Parser notes',
    'Dev',
    'Build',
    'Fixer',
    'Checks',
  ]);
});
