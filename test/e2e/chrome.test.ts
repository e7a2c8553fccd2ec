// What lies around the panes: the mouse, the palette, settings, workspaces and groups.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { realAgents } from '../support/real-agents.ts';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';

const BUTTON = { left: 0, right: 2, drag: 32, wheelUp: 64, wheelDown: 65 };
const report = (button: number, { x, y }, end = 'M') => `\x1b[<${button};${x + 1};${y + 1}${end}`;

async function opened(options = {}, box = sandbox()) {
  const screen = attach(box, options);
  await screen.shows(PROMPT);
  /** On a cell, or on a text once it shows. */
  async function click(where: string | { x: number; y: number }, button = BUTTON.left, times = 1) {
    if (typeof where === 'string') await screen.shows(where);
    const cell = typeof where === 'string' ? screen.cellOf(where) : where;
    screen.type((report(button, cell) + (button < 64 ? report(button, cell, 'm') : '')).repeat(times));
  }
  const config = path.join(box.env.OCTOPUS_HOME, 'config.toml');
  return { box, screen, click, config };
}

function storedTabs(box) {
  const folder = path.join(box.env.OCTOPUS_HOME, 'workspaces');
  const file = fs.readdirSync(folder).find((name) => name.endsWith('.json'));
  return JSON.parse(fs.readFileSync(path.join(folder, file), 'utf8')).data.tabs;
}

test('the mouse splits, focuses, drags a border, and works tabs, menus and forms', async () => {
  const { box, screen, click } = await opened({ cols: 120, rows: 30 });
  await click('Ctrl+Space then');
  await click('split right');
  await screen.shows(/\$ shell .*\$ shell 2/);
  await click({ x: 40, y: 10 });
  screen.type('stty size\r');
  await screen.shows(/│26 45 +││/);

  screen.type(report(BUTTON.left, { x: 72, y: 10 }) + report(BUTTON.drag, { x: 62, y: 12 }));
  await expect.poll(() => screen.lines()[10].indexOf('││')).toBe(62);
  expect(storedTabs(box)[0].layout.ratio).toBe(0.5);
  screen.type(report(BUTTON.left, { x: 60, y: 12 }, 'm'));
  await expect.poll(() => storedTabs(box)[0].layout.ratio).toBe(35 / 94);

  await click({ x: screen.lines()[0].lastIndexOf('+'), y: 0 });
  await screen.shows('▌2 shell 3');
  await click({ x: 100, y: 0 }, BUTTON.wheelUp);
  await screen.shows('▌1 shell +1');
  await click('2 shell 3');
  await screen.shows('▌2 shell 3');

  await click({ x: 50, y: 5 }, BUTTON.right);
  await screen.shows('Send to an agent');
  await click({ x: 2, y: 25 });
  await screen.hides('Send to an agent');
  await click('$ shell 2', BUTTON.right);
  await click('Rename…');
  await screen.shows('Rename "shell 2"');
  screen.type('logs');
  await click('Enter rename');
  await screen.hides('Rename "shell 2"');
  await click('$ logs');
  await screen.shows(/▌1 shell \+1[^]*▌ +\$ logs/);
});

test('the sidebar scrolls by the wheel, and its groups fold, or move to the status line', async () => {
  const { box, screen, click } = await opened({ cols: 100, rows: 15 });
  await Promise.all([...'abcdefghi'].map((name) => box.ok('new', 'note', `note-${name}`)));
  await screen.shows('↓ 4 more');
  await click({ x: 8, y: 10 }, BUTTON.wheelDown);
  await screen.shows('↑ 3 more');
  screen.leader('.g');
  await screen.shows('New group');
  screen.type('builders\r');
  await screen.hides('New group');
  await click({ x: 8, y: 10 }, BUTTON.wheelDown, 3);
  await screen.shows(/▾ builders.*\n.*\$ shell/);
  await click('▾ builders');
  await screen.shows(/▸ builders +1/);
  screen.leader('b');
  await screen.shows(/\[builders\] +○ all quiet *$/);
  screen.leader('.gl');
  await screen.hides('builders');
});

test('no stray or double click answers an approval, but a choice and its confirmation do', async () => {
  const { box, screen, click } = await opened({ cols: 50, rows: 15 });
  await box.ok('new', 'agent', 'Tester', '--command', fakeAgent().command);
  await box.ok('connect', 'Tester', 'shell');
  const run = box.run(['as', 'Tester', 'run', 'shell', 'echo ran-$((1 + 1))']);
  await click('Tester needs you', BUTTON.left, 2);
  await click('Yes, once', BUTTON.left, 6);
  await screen.shows('Click to confirm');
  expect(await box.json('approvals')).toHaveLength(1);
  await click('Click to confirm');
  expect(await run).toMatchObject({ code: 0, stdout: 'ran-2\n' });
});

test('the palette finds commands, completes a line, and shows output, errors and jobs', async () => {
  const { box, screen } = await opened({ cols: 80, rows: 24 });
  screen.leader(':spl dn');
  await screen.shows(/▌split down +Ctrl\+Space "/);
  screen.type('\r');
  await screen.shows('$ shell 2');

  screen.leader(':octopus lock she');
  await screen.shows(/lock NAME.*\n│ +shell +│\n│ +shell 2/);
  screen.type(`${KEY.down}${KEY.down}\tfre\t`);
  await screen.shows("lock 'shell 2' free");
  screen.type('\r');
  await screen.shows('lock: free');

  screen.leader(':close shel\r');
  await screen.shows(/: close shel.*\n.*✕ .*Did you mean/);
  screen.leader(':run shell "echo out-$((6 * 7)); (exit 3)"\r');
  await screen.shows(/exit code 3[^]*out-42/);
  screen.leader(':events --follow\r');
  await screen.shows('running');
  await box.ok('new', 'note', 'Followed');
  await screen.shows('"Followed"');
  screen.leader(':uninstall\r');
  await screen.shows('in a terminal outside');
  screen.leader(':sto\r');
  await screen.shows(': stop');

  screen.leader(':new note Plan\r');
  await screen.shows('▌2 Plan');
  screen.leader('xy');
  await screen.hides('2 Plan');
  screen.leader('+u\r');
  await screen.shows('▌2 Plan');
});

test('keys from config.toml apply live and show everywhere, and a bad binding leaves the last good ones', async () => {
  const { box, screen, config } = await opened();
  writeFile(config, '\ufeff[Keys]\r\nsplit_right = ["v", "no-leader Alt+v"]\r\nzoom = "x"\r\ndetach = ""\r\n');
  await screen.shows('x is taken by zoom, so it no longer does close.');
  screen.leader('v');
  await screen.shows(/\$ shell 2[^]*v split/);
  screen.type('\x1bv');
  await screen.shows('$ shell 3');
  screen.leader('d');
  await screen.shows('Ctrl+Space d does nothing');

  writeFile(config, '[keys]\nzoom = "q"\n\nfind = "q"\n');
  await screen.shows(/config.toml, line 4: q is bound to both zoom and find/);
  screen.leader('?');
  await screen.shows(/v, Alt\+v alone +split right/);
  expect(await box.run(['config', 'set', 'keys.zom', 'z'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean zoom?'),
  });
});

test('the settings page changes values and keys, and says where each comes from', async () => {
  const { screen, config } = await opened({ cols: 50, rows: 15 }, sandbox({ env: { OCTOPUS_SCROLLBACK: '77' } }));
  screen.leader('s');
  await screen.shows(/scrollback +77 +variable/);
  screen.type('\r');
  await screen.shows(/language +pt +yours/);
  screen.type('\x1b[3~');
  await screen.shows(/language +en +default/);
  screen.type('zoom\rrZ');
  await screen.shows(/zoom +Z +yours/);
  screen.type('\x15leader\ro`');
  await screen.shows(/leader +` +yours/);
  expect(fs.readFileSync(config, 'utf8')).toBe('leader = "`"\n[keys]\nzoom = "Z"\n');
  screen.type(`${KEY.escape}echo a\`\`b\`c`);
  await screen.shows('▌2 shell 2');
  screen.type('`L');
  await screen.shows(`${PROMPT} echo a\`b`);
});

test('the first run offers another leader by a key that needs none', async () => {
  const { screen } = await opened({ cols: 50, rows: 15 });
  await screen.shows('F2 picks another');
  screen.type('\x1bOQ2');
  await screen.shows('Press Ctrl+A, then');
  screen.type('\x01c');
  await screen.shows('▌2 shell 2');
});

test("a project's keys wait for trust, which is asked for without taking the keyboard", async () => {
  const { box, screen } = await opened({ cols: 80, rows: 24 });
  writeFile(path.join(box.project, '.octopus/config.toml'), '[keys]\nnew-shell = "Y"\n');
  await screen.shows(/Trust this project[^]*keys.new-shell = \["Y"\]/);
  screen.type('y');
  await screen.shows(`${PROMPT} y`);
  screen.leader('Y');
  await screen.shows('does nothing');
  screen.leader('j');
  await screen.shows('Yes, trust it');
  screen.type('y');
  await screen.hides('Trust this project');
  await expect.poll(() => box.json('config', 'get', 'keys.new-shell')).toEqual(['Y']);
  screen.leader('Y');
  await screen.shows('▌2 shell 2');
});

test('a workspace is made, renamed, recoloured and closed, and its programs end', async () => {
  const { box, screen, click } = await opened();
  fs.mkdirSync(path.join(box.home, 'site'));
  screen.leader('wnew\r');
  screen.type('\t../nowhere\r');
  await screen.shows('is not a folder');
  screen.type('\x15../site\r');
  await screen.shows('● site');
  screen.type('echo pid=$$ in ${PWD##*/}\r');
  await screen.shows(/pid=\d+ in site/);
  const pid = Number(/pid=(\d+)/.exec(screen.text())[1]);
  screen.leader('$Project\r');
  await screen.shows('already a workspace');
  screen.type('\x15web\r');
  await screen.hides('Rename the workspace');
  await click('● web', BUTTON.right);
  screen.type('c3');
  await expect.poll(() => box.json('workspaces')).toMatchObject([{}, { name: 'web', color: 'green' }]);
  screen.leader('wweb\tx');
  await screen.shows('It closes 1 card');
  screen.type('y');
  await screen.shows('● project');
  expect(await box.json('workspaces')).toHaveLength(1);
  expect(() => process.kill(pid, 0)).toThrow();
});

test('panes and tabs move as tmux users expect, and a program names its pane', async () => {
  const { screen } = await opened({ cols: 90, rows: 24 });
  screen.leader('%');
  screen.type("sleep 0.2; printf '\\033]2;%s\\a' my-$((1 + 1)); cat\r");
  await screen.shows(/\$ shell 2 +my-2/);
  screen.leader('{');
  await screen.shows(/\$ shell 2 .*\$ shell /);
  screen.leader(' ');
  await screen.shows(/\$ shell 2 [^]*\n╭─ \$ shell /);
  screen.leader(';');
  screen.leader('!');
  await screen.shows(/1 shell 2 +▌2 shell /);
  screen.leader('<');
  await screen.shows(/▌1 shell +2 shell 2/);
  screen.leader('L');
  await screen.shows('▌2 shell 2');
  screen.leader('@\r');
  await screen.shows('▌1 shell +1');
});

test('a shell shows as the agent that was started in it by hand', async () => {
  const { home, dir, env } = await realAgents();
  const screen = attach(sandbox({ home, project: dir, env }));
  await screen.shows(/\$ shell +ask ○/);
  screen.type('claude\r');
  await screen.shows(/◆ shell .*Claude Code[^]*▌ +◆ shell +○/, 60_000);
  expect(screen.text()).not.toContain('lock: ask');
});

test('after an upgrade the status line offers a restart, and a click starts it', async () => {
  const box = sandbox();
  const copy = path.join(box.home, 'package');
  for (const part of ['bin', 'dist', 'skills', 'package.json'])
    fs.cpSync(path.join(ROOT, part), path.join(copy, part), { recursive: true });
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(copy, 'node_modules'));
  const options = { file: path.join(copy, 'bin/octopus'), cols: 50, rows: 15 };
  expect((await opened(options, box)).screen.text()).not.toContain('restart');
  const build = path.join(copy, 'dist/server.js');
  fs.writeFileSync(build, `// newer\n${fs.readFileSync(build, 'utf8')}`);
  const before = await box.serverPid();
  await (await opened(options, box)).click('restart --when-idle');
  await expect.poll(async () => (await box.serverPid()) ?? before).not.toBe(before);
});

test('nothing fails at any small size, with any dialog open or wherever the mouse lands', async () => {
  const { box, screen } = await opened({ cols: 50, rows: 15 });
  await box.ok('group', 'shell');
  writeFile(path.join(box.project, '.octopus/config.toml'), 'default_lock = "free"\n');
  for (const [cols, rows] of [
    [1, 1],
    [2, 3],
    [7, 2],
    [13, 6],
    [100, 2],
  ]) {
    screen.resize(cols, rows);
    const wheel = report(BUTTON.wheelDown, { x: cols >> 1, y: rows >> 1 });
    for (const keys of ['s', 's', ':', ':canvas\r', 'w', '.', '.c', '?', 'j', 'a', '&']) {
      screen.leader(keys);
      screen.type(
        wheel + report(BUTTON.right, { x: cols - 1, y: rows - 1 }) + report(BUTTON.right, { x: 0, y: 0 }, 'm'),
      );
    }
    screen.leader(`,size-${cols}\r`);
    await expect.poll(() => box.card(`size-${cols}`)).toBeDefined();
  }
  expect((await box.json('status')).problems).toEqual([]);
});

test('a menu closes with its card, a pane says when another client has sized it, and the map keeps the user', async () => {
  const box = sandbox();
  const [large, small] = [attach(box), attach(box, { cols: 70, rows: 20 })];
  for (const screen of [large, small]) await screen.shows(PROMPT);
  large.type('x');
  await small.shows('sized for another client');
  small.type('y');
  await small.hides('sized for another client');
  await large.shows('sized for another client');

  await box.ok('new', 'agent', 'Ann', '--command', 'sleep 600', '--maestro');
  large.leader('m');
  await large.shows('2 cards');
  await box.run(['as', 'Ann', 'run', 'shell', 'true', '--timeout=0']);
  large.leader('j');
  await large.shows('Yes, once');
  large.type(KEY.escape);
  await large.hides('Yes, once');
  await large.shows('2 cards');

  small.leader('.');
  await small.shows('Close card');
  await box.ok('close', 'shell');
  await small.shows('"shell" was closed.');
  await small.hides('Close card');
});
