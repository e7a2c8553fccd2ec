// Panes, tabs, dialogs and what reaches a program.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';

async function open(options = {}, box = sandbox()) {
  const screen = attach(box, options);
  await screen.shows(PROMPT);
  return { box, screen };
}

/** Has the focused shell set some modes, and then keep every byte that it gets. */
async function probe({ box, screen }, modes: string, first = '') {
  const file = path.join(box.project, 'got');
  screen.type(`stty raw -echo; printf '${modes}%sing' prob; ${first} cat >got\r`);
  await screen.shows('probing');
  return () => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
}

const focused = (screen) => /^▌..\S (.+?) {2}/m.exec(screen.text())?.[1];
const hasFocus = (screen, name: string) => expect.poll(() => focused(screen)).toBe(name);

test('the first run shows the main keys, takes none, and never returns once the leader is known', async () => {
  const { box, screen } = await open();
  await screen.shows('Welcome to Octopus');
  screen.type('echo typed-$((1 + 1))\r');
  await screen.shows('typed-2');
  await screen.hides('Welcome');
  screen.leader('');
  await screen.shows('new card of any kind');
  const { screen: later } = await open({ args: ['-w', 'other'] }, box);
  expect(later.text()).not.toContain('Welcome');
});

test("a split is a shell in the focused card's folder, and gets what was typed ahead", async () => {
  const { box, screen } = await open();
  screen.type('mkdir deep; cd deep\r');
  await screen.shows('~/project/deep');
  screen.leader('%echo in-$(basename "$PWD") $(stty size)\r');
  await box.shows('shell 2', 'in-deep 44 65');
  screen.leader('-');
  await hasFocus(screen, 'shell 3');
  for (const [key, name] of [
    [KEY.left, 'shell'],
    [KEY.right, 'shell 3'],
    [KEY.up, 'shell 2'],
    [KEY.tab, 'shell 3'],
  ]) {
    screen.leader(key);
    await hasFocus(screen, name);
  }
  screen.leader('\x1b[1;5D\x1b[1;5D');
  await expect.poll(() => screen.cellOf('$ shell 2').x).toBe(92);
  screen.leader('z');
  await screen.shows('zoomed');
  screen.leader('b');
  await screen.hides('CARDS');
  screen.type('stty size\r');
  await screen.shows('44 158');
});

test('going between tabs does not resize a pane', async () => {
  const { screen } = await open();
  screen.type(`sh -c 'trap "echo resized-$$" WINCH; echo set-$$; while read _; do echo line-$$; done'\r`);
  await screen.shows(/set-\d/);
  screen.leader('c');
  await hasFocus(screen, 'shell 2');
  for (const [key, name] of [
    ['n', 'shell'],
    ['p', 'shell 2'],
    ['1', 'shell'],
  ]) {
    screen.leader(key);
    await hasFocus(screen, name);
  }
  screen.type('\r');
  await screen.shows(/line-\d/);
  expect(screen.text()).not.toMatch(/resized-\d/);
});

test('closing asks only when the card is busy', async () => {
  const { box, screen } = await open();
  screen.type('sleep 100\r');
  await screen.shows('running');
  screen.leader('c');
  await expect.poll(() => box.state('shell 2')).toBe('idle');
  screen.leader('x');
  await hasFocus(screen, 'shell');
  screen.leader('x');
  await screen.shows('It is busy');
  screen.type('y');
  await screen.shows('No cards');
});

test('an ended program leaves its screen and exit code, and r starts it again', async () => {
  const { screen } = await open();
  screen.type('echo last-$((1 + 1)); exit 3\r');
  await screen.shows(/last-2[^]*exit code 3.*r restart/);
  screen.paste('text');
  await screen.shows('None of it was sent');
  screen.type('recho back-$((1 + 1))\r');
  await screen.shows('back-2');
});

test("tmux's habits: its commands in the palette, a key that is not ours, and Ctrl+D to be rid of a pane", async () => {
  const { screen } = await open();
  screen.leader(':split-window -h\r');
  await screen.shows(new RegExp(`${PROMPT} .*${PROMPT} `));
  screen.leader('q');
  await screen.shows('Ctrl+Space f: find a card');
  screen.type('\x04');
  await screen.shows(/exit code 0.*Ctrl\+D close/);
  screen.type('\x04');
  await screen.hides('shell 2');
});

test('cards are found, cabled, locked, grouped, renamed and hidden from the screen', async () => {
  const box = sandbox();
  await box.ok('new', 'shell', 'Build');
  await box.ok('new', 'tree', '.', '--name', '資料 café');
  const screen = attach(box);
  await screen.shows('2 cards, none open');
  screen.type('\rbui\r');
  await screen.shows(PROMPT);
  screen.leader(`fcafe${KEY.tab}`);
  await screen.shows(/\$ Build .*▤ 資料 café/);
  screen.leader('l\r');
  await screen.shows(/╭─\$ Build.*\n▌╰─▤ 資料 café/);
  screen.leader(',Build\r');
  await screen.shows('already a card named');
  screen.type('\x15--docs\r');
  await hasFocus(screen, '--docs');
  await screen.hides('Rename');
  screen.leader('.gBackend\r');
  await screen.hides('Group "');
  screen.leader('.h');
  await hasFocus(screen, 'Build');
  screen.leader('.kf');
  await screen.shows('lock: free');
  expect(await box.json('canvas')).toMatchObject({
    cables: [['--docs', 'Build']],
    groups: [{ name: 'Backend', cards: ['--docs'] }],
  });
});

test('w goes to another workspace, and a new leader applies at once', async () => {
  const { box, screen } = await open();
  await box.ok('-w', 'website', 'new', 'note', 'Ideas');
  await box.ok('config', 'set', 'leader', 'C-a');
  await screen.shows('Ctrl+A then');
  screen.type('\x01w\r');
  await screen.shows(/● website[^]*Ideas/);
});

test('a missing agent program is explained in the form, and nothing is made', async () => {
  const { box, screen } = await open();
  screen.leader(`a${KEY.left}no-such-program\r`);
  await screen.shows(/✕.*no-such-program/);
  expect((await box.json('canvas')).cards).toHaveLength(1);
});

test('a note shows what is written to it, scrolls, and opens in the editor', async () => {
  const box = sandbox();
  const editor = writeFile(
    path.join(box.home, 'edit'),
    '#!/bin/sh\necho editing now; read line; echo "$line" >"$1"\n',
    0o755,
  );
  const { screen } = await open({ env: { EDITOR: editor } }, box);
  screen.leader('+nPlan\r');
  await screen.shows('This note is empty');
  await box.ok('note', 'append', 'Plan', Array.from({ length: 100 }, (_, at) => `step ${at}.\x1b[2J`).join('\r\n'));
  await screen.shows('step 99.');
  screen.type('g');
  await screen.shows('step 0.');
  screen.type('e');
  await screen.shows('editing now');
  screen.type('rewritten\r');
  await screen.shows(/│ rewritten/);
});

test('keys, pastes and focus reach a program as it asked for them, and reports never do', async () => {
  const session = await open();
  const { screen } = session;
  const got = await probe(session, '\\033[>1u\\033[?2004h\\033[?1004h\\033[?1h');
  screen.type('a\x1b[13;2ub\r\n\x1b[A\x1b[<35;8;8M\x1b]11;rgb:1111/2222/3333\x07\x1b[O');
  await expect.poll(got).toBe('a\x1b[13;2ub\r\n\x1bOA\x1b[O');
  screen.type('\x1b[I\0\0');
  screen.paste('one\r\0two');
  screen.type('\x1b');
  await expect.poll(got).toBe('a\x1b[13;2ub\r\n\x1bOA\x1b[O\x1b[I\0\x1b[200~one\r\0two\x1b[201~\x1b');
});

test('a megabyte pasted at a program that is not reading holds nothing up, and arrives whole', async () => {
  const session = await open();
  const { box, screen } = session;
  const got = await probe(session, '', 'mkfifo go; read _ <go;');
  const text = 'é123456789'.repeat(100_000);
  screen.paste(text);
  screen.leader('%echo next-$((1 + 1))\r');
  await screen.shows('next-2');
  await fs.promises.writeFile(path.join(box.project, 'go'), '\n');
  await expect.poll(() => got() === text).toBe(true);
});

test("a pane's bell, copy and cursor shape reach the terminal, and it is told the terminal's colours", async () => {
  const session = await open({ colors: { foreground: 'rgb:00/00/00', background: 'rgb:ffff/fefe/fdfd' } });
  const got = await probe(session, '\\033]0;title\\a\\a\\033]52;c;b2N0bw==\\a\\033[6 q\\033]11;?\\a');
  await expect.poll(got).toBe('\x1b]11;rgb:ffff/fefe/fdfd\x1b\\');
  await expect.poll(session.screen.received).toContain('\x1b]52;c;b2N0bw==\x07');
  expect(session.screen.received().split('\x07')).toHaveLength(3);
  expect(session.screen.received()).toContain('\x1b[6 q');
});

test('vim edits a file in a pane', async () => {
  const { box, screen } = await open({ cols: 80, rows: 24 });
  screen.type('vim -u NONE -N file\r');
  await screen.shows('│~');
  screen.type(`ione\r語${KEY.up}${KEY.end}!${KEY.escape}:wq\r`);
  await screen.hides('│~');
  expect(fs.readFileSync(path.join(box.project, 'file'), 'utf8')).toBe('one!\n語\n');
});

test('a few keys put Claude Code, Codex and a shell side by side, cabled, and Shift+Enter works in both', async () => {
  const { home, dir, env } = await realAgents();
  const { box, screen } = await open({}, sandbox({ home, project: dir, env }));
  for (const [keys, name] of [
    ['a\r', 'Claude'],
    [`a${KEY.right}\r`, 'Codex'],
  ]) {
    screen.leader(keys);
    await expect.poll(() => box.state(name), { timeout: 40_000 }).toBe('idle');
    // A whole turn comes first: Claude Code may echo text a moment before it asks for the kitty protocol.
    screen.type('hello');
    await box.shows(name, 'hello');
    // Codex may let an Enter go by just after it has started.
    await expect.poll(() => (screen.type('\x1b[F\r'), box.ok('check', name)), { interval: 500 }).toMatch(/ECHO hello/);
    for (const [typed, seen] of [
      [`${name}-one`, /-one/],
      ['\x1b[13;2u', /-one/],
      ['two', /-one\s*\n\s+two/],
    ]) {
      screen.type(typed);
      await expect.poll(() => box.ok('check', name)).toMatch(seen);
    }
  }
  expect(screen.lines()[1]).toMatch(/shell.*Claude.*Codex/);
  expect((await box.json('canvas')).cables).toHaveLength(3);
});
