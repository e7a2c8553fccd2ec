// Answering the real Claude Code and Codex from Now, against a scripted model.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { attach, KEY } from '../support/screen.ts';

const options = (...labels: string[]) => labels.map((label) => ({ label, description: `Pick ${label}` }));
const PARTS = [
  { header: 'Fruit', question: 'Which fruits?', multiSelect: true, options: options('Apple', 'Pear', 'Plum') },
  { header: 'Name', question: 'What name?', multiSelect: false, options: options('Tom', 'Tim') },
];

test.each(['claude', 'codex'])('%s is answered from Now with its card never opened', async (driver) => {
  const { home, dir, env, model } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  const screen = attach(box, { cols: 100, rows: 30 });
  await screen.shows(PROMPT);
  await box.ok('new', 'agent', 'Ann', '--agent', driver);
  const send = (text: string) => box.ok('send', 'Ann', text);
  const lastSent = () => JSON.stringify(model.requests.slice(-3).map(({ body }) => body.messages ?? body.input));
  const touch = (file: string) => send(`${driver === 'claude' ? 'mock:bash' : 'mock:escalate'} touch ${file}`);
  async function chooses(wanted: RegExp, key = KEY.down) {
    await screen.shows(/Needs you {2}1\b.*\n.*▲ project +Ann +Asked/);
    screen.type(key);
    await screen.shows(wanted);
  }
  screen.leader('o');
  await screen.shows('Mark all as seen');
  // The first row to come is chosen by itself; after an answer, none is.
  await touch('from-now');
  await chooses(/│ .*touch from-now[^]*y Yes/, '');
  screen.type('y');
  await expect.poll(() => fs.existsSync(path.join(dir, 'from-now'))).toBe(true);
  await screen.hides('Asked for permission');

  await send('mock:ask');
  await chooses(/│ Which colour\?[^]*· Blue[^]*Tab Answer here/);
  screen.type(KEY.tab);
  await screen.shows('back to the list');
  const before = lastSent().split('Blue').length;
  screen.type('2');
  await expect.poll(() => lastSent().split('Blue').length).toBeGreaterThan(before);
  await screen.hides('Which colour?');

  if (driver === 'claude') {
    await send(`mock:tool AskUserQuestion ${JSON.stringify({ questions: PARTS })}`);
    await chooses(/│ Which fruits\?[^]*Tab Answer here/);
    screen.type(`${KEY.tab}13`);
    await screen.shows('[✓] Plum');
    screen.type(KEY.enter);
    await screen.shows('│ What name?');
    screen.type('Ada 2');
    await screen.shows('Ada 2');
    screen.type(KEY.enter);
    await expect.poll(lastSent).toMatch(/Apple, Plum.*Ada 2/);
    await screen.hides('What name?');
  }

  await touch('from-pane');
  await chooses(/│ .*touch from-pane[^]*y Yes/);
  await box.shows('Ann', driver === 'claude' ? 'Do you want to proceed?' : 'Would you like to run');
  // Both ignore keys for a moment after a dialog opens.
  const isTaken = async () => fs.existsSync(path.join(dir, 'from-pane')) || void (await box.ok('keys', 'Ann', 'Enter'));
  await expect.poll(isTaken, { interval: 300 }).toBe(true);
  await screen.shows('That no longer needs you.');
  await screen.hides('Asked for permission');
  screen.type(KEY.escape);
  await screen.hides('Mark all as seen');
  expect(screen.lines()[0]).not.toContain('Ann');

  const copied = () => atob([...screen.received().matchAll(/\x1b\]52;c;(.*?)\x07/g)].at(-1)?.[1] ?? '');
  screen.leader('fAnn\r');
  screen.leader('.i');
  await expect.poll(copied).toMatch(/^[\da-f-]{36}$/);
  const session = copied();
  screen.leader('.d');
  await expect.poll(copied).toMatch(new RegExp(`^\\{[^]*${session}`));
});
