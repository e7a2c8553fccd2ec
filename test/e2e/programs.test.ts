// Real programs in a pane, and Octopus in tmux.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { OCTOPUS, PROMPT, sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { around, attach, KEY, looksOf } from '../support/screen.ts';

const SIZE = { cols: 80, rows: 24 };
const SOURCE = Array.from({ length: 200 }, (_, at) => `\tconst café${at} = "語 ${at}"; // note ${at}\n`).join('');

/** Runs a command directly and in a pane. `step` types at both, and waits until they show some text and look alike. */
async function sideBySide(box, commandFor: (side: string) => string) {
  const { outer, pane } = around(SIZE);
  const direct = attach(box, { ...SIZE, file: '/bin/sh', args: ['-c', `exec ${commandFor('direct')}`] });
  await box.ok('new', 'shell', 'it', '--command', commandFor('pane'), '--size', `${SIZE.cols}x${SIZE.rows}`);
  await box.ok('focus', 'it');
  const through = attach(box, outer);
  return async function step(keys: string, text: string | RegExp) {
    for (const screen of [direct, through]) screen.type(keys);
    await Promise.all([direct.shows(text), through.shows(text)]);
    const both = () => [looksOf(through.terminal, pane), looksOf(direct.terminal)];
    await expect.poll(() => both()[0].filter((row, y) => row !== both()[1][y])).toEqual([]);
  };
}

function tmuxOf(box, name: string, config = '') {
  const args = ['-u', '-S', path.join(box.home, name), '-f', writeFile(path.join(box.home, `${name}.conf`), config)];
  const run = (...more: string[]) => execFileSync('tmux', [...args, ...more], { env: box.env, encoding: 'utf8' });
  onTestFinished(() => void spawnSync('tmux', [...args, 'kill-server'], { env: box.env }));
  return { args, run };
}

test('vim looks as it does outside', async () => {
  const box = sandbox();
  writeFile(path.join(box.project, 'a.js'), SOURCE);
  const rc = writeFile(path.join(box.home, 'rc'), 'set nocp number cursorline termguicolors bg=dark ruler\nsyntax on');
  const step = await sideBySide(box, () => `vim -n -i NONE -u ${rc} a.js`);
  await step('', 'café20');
  await step(':vsplit\r100Gzt', 'café109');
  await step('ohello 👋', '-- INSERT --');
  await step('\x1c\x0eVjj', '-- VISUAL LINE --');
});

test('less looks as it does outside', async () => {
  const box = sandbox();
  writeFile(path.join(box.project, 'log'), SOURCE.replaceAll(/note \d+/g, '\x1b[1;38;5;208m$&\x1b[m'));
  const step = await sideBySide(box, () => 'less -R log');
  await step('', 'café20');
  await step(' ', 'café40');
  await step('/café15.\r', 'café170');
  await step('kk', 'café148');
});

test('htop looks as it does outside', async () => {
  const box = sandbox();
  // One sleeping process, and no meter or column that moves.
  const sleeper = spawn('sleep', ['600']);
  onTestFinished(() => void sleeper.kill());
  const meters = 'left_meters=Hostname\nleft_meter_modes=2\nright_meters=Blank\nright_meter_modes=2';
  const rc = (side) => writeFile(path.join(box.home, side), `fields=0 48 18 1\nsort_key=0\n${meters}\n`);
  const step = await sideBySide(box, (side) => `env HTOPRC=${rc(side)} htop -p ${sleeper.pid}`);
  await step('', 'sleep 600');
  await step('\x1b[17~', 'Sort by');
  await step(`${KEY.enter}h`, 'CPU usage bar');
});

test('tmux looks as it does outside', async () => {
  const box = sandbox();
  const config = 'set -g status-right fixed\nset -g automatic-rename off\nset -g assume-paste-time 0\n';
  const step = await sideBySide(box, (side) => `tmux ${tmuxOf(box, side, config).args.join(' ')} new -n main`);
  await step('', PROMPT);
  await step('\x02%', /ready>.*│ready>/);
  await step(`seq 100; printf '\\033[31;44m語\\033[m%s\\n' $((6 * 7))\r`, /語42[^]*│ready>/);
  await step('\x02[', /\[0\/\d+\]/);
});

test('inside tmux as it is shipped, it draws, takes keys, follows the size and copies', async () => {
  const box = sandbox();
  const tmux = tmuxOf(box, 'outer');
  const screen = attach(box, { ...SIZE, file: 'tmux', args: [...tmux.args, 'new', OCTOPUS] });
  await screen.shows(PROMPT);
  screen.leader('%');
  await screen.shows(/ready>.*ready>/);
  screen.type(`echo "[$TMUX]"; printf '\\033]52;c;b2N0bw==\\a'\r`);
  await screen.shows('│[]');
  await expect.poll(screen.received).toMatch(/\x1b\]52;c?;b2N0bw==/);
  expect(tmux.run('show-buffer')).toBe('octo');
  screen.resize(60, 20);
  await screen.shows(/^╭.{28}╮╭.{28}╮$/m);
  screen.leader('d');
  expect(await screen.exited).toBe(0);
});

test('a notification gets through a tmux that allows it', async () => {
  const box = sandbox();
  const tmux = tmuxOf(box, 'outer', 'set -gq allow-passthrough on\n');
  const screen = attach(box, { ...SIZE, file: 'tmux', args: [...tmux.args, 'new', OCTOPUS] });
  await screen.shows(PROMPT);
  await box.ok('new', 'agent', 'Ada', '--command', fakeAgent('--menu').command);
  await expect.poll(screen.received).toContain('\x1b]9;Octopus: Ada in project: Asked');
});
