// Alerts as the user meets them: where they show, Now, Leader J, and what clears them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import http from 'node:http';
import { fakeAgent } from '../support/fake-agent.ts';
import { PROMPT, sandbox, type Sandbox } from '../support/sandbox.ts';
import { scratchDir, writeFile } from '../support/scratch.ts';
import { attach, KEY, type Screen } from '../support/screen.ts';

/** An agent that reports what it is told to, and shows what is typed to it. */
async function puppet(box: Sandbox, name: string, cwd = box.project) {
  const file = writeFile(path.join(scratchDir(), 'reports'), '');
  const report = (state: string, words = '') =>
    fs.appendFileSync(file, `\x1b]7501;state=${state}:app=x:msg=${Buffer.from(words).toString('base64')}\x07`);
  report('working');
  const command = `echo 'I am ${name}'; tail -s 0.05 -f ${file} & exec sed 's/^/got /'`;
  expect((await box.run(['new', 'agent', name, '--command', command], { cwd })).code).toBe(0);
  return report;
}

async function opened(options = {}) {
  const box = sandbox();
  const screen = attach(box, options);
  await screen.shows(PROMPT);
  return { box, screen };
}

const titleOf = (screen: Screen) => [...screen.received().matchAll(/\x1b\]2;(.*?)\x1b/g)].at(-1)[1];

test('Leader J visits the waiting agents of two workspaces oldest first; what came while detached is offered', async () => {
  const box = sandbox();
  const posted: string[] = [];
  const hook = http.createServer(async (request, response) => {
    posted.push((await request.toArray()).join(''));
    response.end();
  });
  await new Promise<void>((resolve) => hook.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void hook.close());
  const settings = `alert_after = 0\nalert_webhook = "http://127.0.0.1:${hook.address().port}/"\n`;
  writeFile(path.join(box.env.OCTOPUS_HOME, 'config.toml'), settings);
  const other = path.dirname(writeFile(path.join(box.home, 'other/.keep'), ''));
  const agents = { Ann: await puppet(box, 'Ann'), Bob: await puppet(box, 'Bob', other), Cy: await puppet(box, 'Cy') };
  const order = ['Cy', 'Bob', 'Ann'];
  for (const name of order) {
    agents[name]('blocked', `${name} has a question`);
    await expect.poll(() => posted.join()).toContain(`${name} has a question`);
  }

  const screen = attach(box);
  await screen.shows(/Cy needs you.*\+2 others[^]*Cy has a question[^]*j to open/);
  expect(screen.text()).toMatch(/▲ 3 waiting[^]*project +▲ 2[^]*other +▲ 1/);
  expect(titleOf(screen)).toMatch(/^\(3\) /);
  for (const name of order) {
    screen.leader(`jto ${name}\r`);
    await screen.shows(new RegExp(`I am ${name}[^]*got to ${name}`));
  }
  expect(screen.text()).not.toContain('to open');
  expect(titleOf(screen)).toBe('Ann - project');
  // They are seen, and still not answered.
  expect(screen.lines()[0]).toMatch(/Cy ▲.*Ann ▲/);
  screen.leader('j');
  await screen.shows('I am Cy');
});

test('an alert shows on the card, tab, group, map and title, and goes when the user turns to it', async () => {
  const { box, screen } = await opened();
  const [ann, bob] = [await puppet(box, 'Ann'), await puppet(box, 'Bob')];
  await box.ok('group', '--name', 'Team', 'Ann', 'Bob');
  screen.leader('fAnn\t');
  await screen.shows('Ann  · working');
  screen.leader('fBob\r');
  await screen.shows('I am Bob');
  screen.leader('1');
  screen.leader(KEY.left);
  await screen.shows(/2 Bob [⠀-⣿][^]*● 2 running[^]*▌ +\$ shell[^]*Team +[⠀-⣿]/);
  const isAlerted = (is: boolean) => expect.poll(() => titleOf(screen).startsWith('(')).toBe(is);
  async function finishes(agent: typeof ann) {
    agent('working');
    agent('done');
    await isAlerted(true);
  }

  await finishes(ann);
  bob('blocked:kind=permission', 'rm it');
  await screen.shows(/\+1 ✓ +2 Bob ▲[^]*Ann · waiting for you.*✓ Done[^]*Team +▲ 1 ✓ 1/);
  const colorOf = (text: string) => screen.cellOf(text).getFgColor();
  expect(colorOf('╭─ ◆ Ann')).toBe(colorOf('✓ Done'));
  expect(colorOf('╭─ ◆ Ann')).not.toBe(colorOf('▲ 2 waiting'));
  expect(await box.ok('map')).toMatch(/✓ done[^]*▲ needs you|▲ needs you[^]*✓ done/);
  expect(await box.ok('map', '--mermaid')).toMatch(/Ann.*:::done\n.*Bob.*:::waiting/);
  screen.leader('b');
  await screen.shows(/\[Team ▲ 1 ✓ 1\] +▲ 2 waiting/);
  screen.leader('b');
  bob('working');
  await screen.shows(/✓ 1 waiting [⠀-⣿]/);

  await screen.click('I am Ann');
  await isAlerted(false);
  await finishes(bob);
  await screen.click('2 Bob');
  await isAlerted(false);
  await finishes(ann);
  await screen.click('Team');
  await isAlerted(false);
  await screen.shows('I am Ann');

  // The card in front of the user raises none, unless their terminal has lost the focus.
  ann('working');
  await screen.shows('1 running');
  const notices = () => screen.received().split('Ann in project').length;
  const before = notices();
  ann('done');
  await screen.shows('all quiet');
  expect([await box.state('Ann'), notices()]).toEqual(['idle', before]);
  screen.type('\x1b[Oaway');
  await screen.shows('away');
  await finishes(ann);
  screen.type('\x1b[I!');
  await isAlerted(false);

  await finishes(bob);
  screen.type('\x1b[111;6u');
  await screen.shows(
    /Needs you {2}1[^]*1 ✓ project › Team +Bob +Done.* here +\ds[^]*Enter opens its card[^]*Working \d+ s.*Waiting/,
  );
  await screen.click('Mark all as seen');
  await screen.shows('Nothing needs you, and nothing is running.');
  await screen.click({ x: 0, y: 40 });
  await screen.hides('Mark all as seen');
  await screen.click('all quiet');
  await screen.shows('Mark all as seen');
});

test('a key in Now answers the alert that was read, and never one that took its place', async () => {
  const { box, screen } = await opened({ cols: 80, rows: 24 });
  await box.ok('new', 'agent', 'Tester', '--command', fakeAgent().command);
  await box.ok('connect', 'Tester', 'shell');
  const pending = async () => (await box.json('approvals')).map(({ id }) => id);
  const runs = [];
  for (const command of ['echo one', 'echo two', `${': filler\n'.repeat(30)}echo three`, 'echo four']) {
    runs.push(box.run(['as', 'Tester', 'run', 'shell', command]));
    await expect.poll(pending).toHaveLength(runs.length);
  }
  const [first, ...rest] = await pending();
  /** Sends one key by itself, and then waits until it has been taken. */
  async function press(key: string) {
    screen.type(key);
    await box.ok('status');
  }

  screen.leader('o');
  await screen.shows(/│ echo one[^]*Yes, once/);
  screen.paste('y');
  await press('yy');
  await box.ok('deny', String(first));
  await screen.shows('That no longer needs you.');
  await press('y');
  screen.type(KEY.down);
  await screen.shows('│ echo two');
  expect(await pending()).toEqual(rest);
  screen.type('y');
  expect((await runs[1]).stdout).toBe('two\n');
  await screen.shows('Answered.');

  screen.type(KEY.down);
  await screen.shows('↓ more');
  screen.type('y');
  await screen.shows('Scroll to the end');
  screen.type('n');
  await screen.shows('A reason for the agent');
  await box.ok('deny', String(rest[1]));
  await screen.shows('Esc goes back to the list.');
  for (const key of ['1', KEY.enter, 'y', KEY.escape, KEY.down]) await press(key);
  await screen.shows(/Needs you {2}1[^]*│ echo four/);
  screen.type('nnot today\r');
  expect(await runs[3]).toMatchObject({ code: 126, stderr: expect.stringContaining('not today') });
});

test('each terminal is told in its own way, of a burst at once, and a tone plays only where the user sits', async () => {
  const box = sandbox();
  const player = writeFile(path.join(scratchDir(), 'afplay'), '#!/bin/sh\ncat "$1" > "$0.$WHO"\n');
  fs.chmodSync(player, 0o755);
  const PATH = `${path.dirname(player)}:${box.env.PATH}`;
  const agents = [await puppet(box, 'Ann'), await puppet(box, 'Bob'), await puppet(box, 'Cy')];
  const local = attach(box, { env: { PATH, WHO: 'local', TERM: 'xterm-kitty' } });
  const remote = attach(box, { env: { PATH, WHO: 'remote', SSH_TTY: '/dev/pts/99', TERM: 'foot' } });
  const inTmux = attach(box, { env: { SSH_TTY: '/dev/pts/98', TERM: 'tmux-256color' } });
  for (const screen of [local, remote, inTmux]) await screen.shows('3 running');

  agents[0]('blocked', 'May I; \x1b]52;c;eA==\x07\x9cgo?');
  await expect.poll(remote.received).toMatch(/\x1b\]777;notify;Ann in project;Asked: May I, [^;\x07\x1b\x9c]*go\?\x07/);
  agents[1]('blocked');
  agents[2]('done');
  await expect
    .poll(inTmux.received)
    .toMatch(/\x1bPtmux;\x1b\x1b\]9;Octopus: Ann in project: Asked: May I; [ -~]*go\?\x07\x1b\\/);
  await expect.poll(local.received).toContain(`;${btoa('Ann in project')}\x1b\\\x1b]99;`);
  await expect.poll(remote.received).toMatch(/777;notify;2 alerts;.*Cy in project \(Done\)/);
  expect(remote.received().split('777;notify')).toHaveLength(3);
  const bells = (screen: Screen) =>
    screen
      .received()
      .replace(/\x1b\][^\x07\x1b]*\x07/g, '')
      .split('\x07').length - 1;
  await expect.poll(() => bells(remote)).toBe(2);
  await expect.poll(() => fs.readFileSync(`${player}.local`, 'latin1')).toMatch(/^RIFF.{4}WAVEfmt .{20}data/s);
  expect([bells(local), fs.existsSync(`${player}.remote`)]).toEqual([0, false]);

  remote.leader('sAlerts\r');
  await remote.shows(/Settings › Alerts[^]*Who decides +auto [●○] (not )?found/);
  remote.type('hear\r');
  await expect.poll(() => bells(remote)).toBe(3);
  remote.type('\x15Alerts\r');
  await remote.shows(/Alerts +○ off/);
  await expect.poll(() => titleOf(local)).not.toMatch(/^\(/);
});
