// The panes of notes, files and trees, and sending them to an agent.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { attach, KEY, type Screen } from '../support/screen.ts';
import { nextMail, puppet } from '../support/team.ts';
import { repository } from '../tui/cards/repository.ts';

/** Makes a card named It, and opens it. */
async function show(box, kind: string, target?: string, options = {}) {
  await box.ok('new', kind, ...(target ? [target, '--name'] : []), 'It');
  const screen = attach(box, { cols: 90, rows: 24, ...options });
  await screen.shows('help');
  screen.leader('fIt\r');
  await screen.shows('s send');
  return screen;
}

const mouse = (screen: Screen, button: number, { x, y }, end = 'M') =>
  screen.type(`\x1b[<${button};${x + 1};${y + 1}${end}`);

function click(screen: Screen, text: string, times = 1) {
  const cell = screen.cellOf(text);
  for (const end of 'Mm'.repeat(times)) mouse(screen, 0, cell, end);
}

function drag(screen: Screen, from: string, to: string) {
  const [start, end] = [screen.cellOf(from), screen.cellOf(to)];
  const last = { x: end.x + to.length - 1, y: end.y };
  mouse(screen, 0, start);
  mouse(screen, 32, last);
  mouse(screen, 0, last, 'm');
}

const clipboard = (screen: Screen) =>
  expect.poll(() =>
    String(Buffer.from([...screen.received().matchAll(/\x1b]52;c;([\w+/=]*)/g)].at(-1)?.[1] ?? '', 'base64')),
  );

const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}.\n`).join('');

test('a note is rendered as agents write, and can be searched, selected and sent', async () => {
  const box = sandbox();
  const screen = await show(box, 'note');
  screen.type('s');
  await screen.shows('There is no agent to send it to. Ctrl+Space a opens one.');
  await box.ok('note', 'write', 'It', '# Plan\n- [ ] a **bold** step\n\nfirst\nsecond');
  await screen.shows(/□ a bold step.*\n.*\n│ first +│\n│ second/);
  expect(screen.cellOf('bold').isBold()).toBeTruthy();
  await box.ok('note', 'append', 'It', numbered(100));
  await screen.shows('line 100.');
  mouse(screen, 64, screen.cellOf('line 100.'));
  await screen.hides('line 98.');
  screen.type('/BOLD');
  await screen.shows('no match');
  screen.type('\x15bold step\r');
  await screen.shows('Plan');
  expect(screen.cellOf('step').isInverse()).toBeTruthy();

  await puppet(box, 'Other');
  const octo = await puppet(box, 'Writer');
  drag(screen, 'first', 'sec');
  await clipboard(screen).toBe('first\nsec');
  screen.type('sWriter\r');
  await screen.shows('This cables "It" to "Writer"');
  screen.type('Finish this\r');
  const [mail] = await nextMail(octo);
  expect(mail.from).toBe('User');
  expect(mail.text).toMatch(/^Finish this\n[^]*octo note read It\n[^]*```\nfirst\nsec\n```$/);
  expect((await octo(['note', 'read', 'It'])).stdout).toContain('# Plan');
  screen.type('s');
  await screen.shows(/Writer +⇄ cabled.*\n.*Other/);
});

test('a file follows the disk through edits, removal and changes of kind', async () => {
  const box = sandbox();
  const file = writeFile(path.join(box.project, 'docs/a.md'), '# Title\r\n\x1b]52;c;eA==\x07');
  const screen = await show(box, 'file', file);
  await screen.shows(/│ Title/);
  screen.type('m');
  await screen.shows(/1 {2}# Title.*\n.* 2 {2}\^\[]52;c;eA==\^G/);
  expect(screen.received()).not.toContain('\x1b]52');
  click(screen, 'Title', 2);
  await clipboard(screen).toBe('Title');
  fs.renameSync(writeFile(`${file}~`, Buffer.from('\ufeffsaved anew', 'utf16le')), file);
  await screen.shows('1  saved anew');
  screen.type('y');
  await clipboard(screen).toBe('saved anew');
  fs.rmSync(path.dirname(file), { recursive: true });
  await screen.shows('This file is not there.');
  writeFile(file, '%PDF-1.7');
  await screen.shows('A PDF document of 8 bytes.');
  fs.copyFileSync(path.join(ROOT, 'test/tui/cards/red-blue.png'), file);
  await screen.shows('▀▀');
  expect(screen.cellOf('▀').getFgColor()).toBe(0xff0000);
  fs.rmSync(file);
  execFileSync('mkfifo', [file]);
  await screen.shows('a pipe');
});

test('a huge file opens, is numbered to its end, is searched, and is followed as it grows', async () => {
  const box = sandbox();
  const file = writeFile(path.join(box.project, 'log'), numbered(400_000));
  const screen = await show(box, 'file', file);
  await screen.shows(' 1  line 1.');
  screen.type('G');
  await screen.shows('400000  line 400000.');
  fs.appendFileSync(file, 'more\n');
  await screen.shows('400001  more');
  screen.type('/line 234567.\r');
  await screen.shows('234567  line 234567.');
  screen.type('y');
  await screen.shows('too much for the clipboard');
  fs.writeFileSync(file, 'rotated\n');
  await screen.shows('1  rotated');
});

test('a tree marks what changes at any depth, and shows files and diffs', async () => {
  const box = sandbox();
  const files = { 'src/deep/a.ts': 'old\n', 'src/b.ts': 'bee\n', gone: 'was here\n', '.gitignore': 'out\n' };
  const { git, write } = repository(box.project, box.env, files);
  write('out/x', '');
  const octo = await puppet(box, 'Reviewer');
  const screen = await show(box, 'tree', '.');
  await screen.shows(/ main │/);
  await screen.shows('out/');
  expect(screen.cellOf('out/').isDim()).toBeTruthy();
  write('src/deep/a.ts', 'new\n');
  fs.rmSync(path.join(box.project, 'gone'));
  await screen.shows(/src\/ {2}•[^]*gone {2}D/);
  click(screen, 'src/');
  await screen.shows('b.ts');
  click(screen, 'b.ts', 2);
  await screen.shows('1  bee');
  screen.type('qc');
  await screen.shows('a.ts  M');
  expect(screen.text()).not.toContain('b.ts');
  screen.type('gjjd');
  await screen.shows(/not staged[^]*- old[^]*\+ new/);
  expect(screen.cellOf('- old').getFgColor()).not.toBe(screen.cellOf('+ new').getFgColor());
  git('add', 'src');
  await screen.shows('a.ts  staged');
  screen.type('s\r\r');
  const [{ text }] = await nextMail(octo);
  const { stdout } = await octo(/octo (tree get It src\/deep\/a.ts)$/.exec(text)[1].split(' '), {
    env: { TMPDIR: box.home },
  });
  expect(fs.readFileSync(stdout.trim(), 'utf8')).toBe('new\n');
  fs.rmSync(path.dirname(stdout.trim()), { recursive: true });
  screen.type(KEY.escape);
  git('commit', '-am', 'Second');
  await screen.shows('Nothing has changed');
});

test('a tree with no repository finds names, keeps them text, and stays inside its folder', async () => {
  const box = sandbox();
  for (const name of ['a/b/needle.txt', 'file10', 'file9', 'x\x1b[2J\ny'])
    writeFile(path.join(box.project, name), 'inside');
  fs.symlinkSync(writeFile(path.join(box.home, 'private'), 'outside'), path.join(box.project, 'link'));
  const screen = await show(box, 'tree', '.');
  await screen.shows(/file9.*\n.*file10.*\n.*link →.*\n.*x\^\[\[2J\^Jy/);
  screen.type('Gk\r');
  await screen.shows('leads out of the tree');
  screen.type('q/needle');
  await screen.shows('1 found');
  screen.type('\ry');
  await clipboard(screen).toBe('a/b/needle.txt');
  screen.type(KEY.escape);
  await screen.shows(/▌.*needle.txt[^]*file9/);
  fs.renameSync(box.project, `${box.project}.away`);
  await screen.shows('This folder is not there.');
  fs.renameSync(`${box.project}.away`, box.project);
  await screen.shows('file9');
});

test('a tree is browsed while git hangs, and runs no git while it is hidden', async () => {
  const box = sandbox();
  const { write } = repository(box.project, box.env, { 'src/a.ts': '' });
  const [gate, log] = [path.join(box.home, 'gate'), writeFile(path.join(box.home, 'log'), '')];
  const script = `#!/bin/sh\nuntil [ -e '${gate}' ]; do sleep 0.1; done\necho "$*" >>'${log}'\nPATH='${box.env.PATH}' exec git "$@"\n`;
  writeFile(path.join(box.home, 'bin/git'), script, 0o755);
  await box.ok('new', 'note', 'Elsewhere');
  const screen = await show(box, 'tree', '.', { env: { PATH: `${box.home}/bin:${box.env.PATH}` } });
  await screen.shows('src/');
  screen.type('\r');
  await screen.shows('a.ts');
  writeFile(gate, '');
  await screen.shows(/ main │/);
  screen.leader('fElsewhere\r');
  await screen.shows('This note is empty');
  // A look that was under way may still begin.
  const calls = () => fs.readFileSync(log, 'utf8').split('rev-parse').length;
  const before = calls();
  for (const name of ['one', 'two', 'three']) {
    write(name, '');
    await box.ok('note', 'append', 'Elsewhere', name);
    await screen.shows(name);
  }
  expect(calls()).toBeLessThanOrEqual(before + 1);
  screen.leader('fIt\r');
  await screen.shows('three  ?');
});

test('sending from a shell says that it cables the shell, and cancelling cables nothing', async () => {
  const box = sandbox();
  const screen = attach(box, { cols: 90, rows: 24 });
  await screen.shows(PROMPT);
  await puppet(box, 'Helper');
  screen.leader('.s\r');
  await screen.shows(/This cables the shell "shell" to "Helper"[^]*cable and send/);
  screen.type(KEY.escape);
  await screen.hides('cable and send');
  expect((await box.json('canvas')).cables).toEqual([]);
});
