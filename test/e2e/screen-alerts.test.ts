// What needs the user, and being shown a card.
import path from 'node:path';
import { expect, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';

/** An agent that has asked to run this in the user's shell. */
async function asking(command: string, options = {}) {
  const box = sandbox();
  const screen = attach(box, options);
  await screen.shows(PROMPT);
  await box.ok('new', 'agent', 'Tester', '--command', fakeAgent().command);
  await box.ok('connect', 'Tester', 'shell');
  const run = box.run(['as', 'Tester', 'run', 'shell', command]);
  await screen.shows('Tester needs you');
  return { box, screen, run };
}

test('an approval shows without taking the keyboard, and is answered by a key but not by a paste', async () => {
  const { box, screen, run } = await asking('echo ran-$((1 + 1))');
  expect(screen.text()).toMatch(/Asked to run on "shell".*\n.*echo ran-/);
  screen.type('y');
  await screen.shows(`${PROMPT} y`);
  screen.type('\x15');
  screen.leader('jy');
  await screen.shows('Yes, once');
  screen.paste('y');
  screen.type('yy');
  screen.leader('b');
  await screen.hides('CARDS');
  expect(await box.json('approvals')).toHaveLength(1);

  screen.leader('j');
  await screen.shows('Yes, once');
  screen.type('y');
  expect(await run).toMatchObject({ code: 0, stdout: 'ran-2\n' });
  await screen.hides('needs you');
});

test('a refusal carries its reason to the agent', async () => {
  const { screen, run } = await asking('true');
  screen.leader('j');
  await screen.shows('Yes, once');
  screen.type('n');
  await screen.shows('A reason for the agent');
  screen.type('--not today\r');
  expect(await run).toMatchObject({ code: 126, stderr: expect.stringContaining('--not today') });
});

test('padding hides nothing, and a long command must be read to its end', async () => {
  const command = `echo safe${' '.repeat(900)}; true${'\n'.repeat(200)}${': filler\n'.repeat(30)}echo the-end`;
  const { screen, run } = await asking(command, { cols: 50, rows: 15 });
  screen.leader('j');
  await screen.shows(/‹900 spaces› ; true[^]*‹199 blank lines›[^]*more[^]*Yes, once/);
  screen.type('y');
  await screen.shows('Scroll to the end');
  screen.type(KEY.end);
  await screen.shows('echo the-end');
  screen.type('y');
  expect((await run).stdout).toContain('the-end');
});

test('the dialog closes by itself when its alert is answered elsewhere', async () => {
  const { box, screen } = await asking('true');
  screen.leader('j');
  await screen.shows('Yes, once');
  await box.ok('deny', String((await box.json('approvals'))[0].id));
  await screen.hides('Yes, once');
});

test('a card that is asked for is shown, but not while the user is in the middle of something', async () => {
  const box = sandbox();
  for (const name of ['First', 'Second']) await box.ok('new', 'note', name);
  await box.ok('note', 'write', 'Second', 'the second text');
  await box.ok('focus', 'First');
  const screen = attach(box);
  await screen.shows('This note is empty');
  screen.leader(',half');
  await screen.shows('half');
  await box.ok('focus', 'Second');
  await screen.shows('2 Second');
  expect(screen.text()).not.toContain('the second text');
  screen.type('\r');
  await screen.shows('the second text');
  expect(await box.card('half')).toBeDefined();
});

test('a problem that no caller heard of is shown', async () => {
  const box = sandbox();
  const screen = attach(box);
  await screen.shows(PROMPT);
  writeFile(path.join(box.env.OCTOPUS_HOME, 'config.toml'), 'leader = 7\n');
  await screen.shows(/✕ .*config.toml, line 1/);
});
