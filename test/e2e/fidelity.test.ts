// What a pane's program prints is what the user's terminal shows, and what the user types is what it reads.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { probe } from '../support/probe.ts';
import { sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { around, attach, headlessTerminal, KEY, looksOf, ROUTES } from '../support/screen.ts';

const DATA = path.join(ROOT, '../shared/data');
const SIZE = { cols: 80, rows: 25 };
/** xterm.js differs from xterm on these. */
const KNOWN_TO_DIFFER = /^t(0055|0084|0103|0504)/;

const trimmed = (text: string) => text.replace(/ +$/gm, '').trimEnd();
const count = (text: string, part: string) => text.split(part).length - 1;

async function open(options = {}, box = sandbox()) {
  const pane = await probe(box);
  const screen = attach(box, { ...around(SIZE).outer, ...options });
  await screen.shows('probe');
  return { box, screen, ...pane };
}

/** Plays each in one pane. It must look as in a bare terminal, to a client that watched and to one that comes later. */
async function play(recordings: { name: string; size: typeof SIZE; bytes: Buffer; text?: string }[]) {
  const session = await open();
  const { box, print } = session;
  let { screen } = session;
  for (const { name, size, bytes, text } of recordings) {
    const { outer, pane } = around(size);
    const bare = headlessTerminal(size.cols, size.rows);
    await new Promise<void>((resolve) => bare.write(bytes.toString(), resolve));
    const expected = looksOf(bare);
    screen.resize(outer.cols, outer.rows);
    await screen.shows(new RegExp(`╰.{${size.cols}}╯\n.*$`));
    await print(Buffer.concat([Buffer.from('\x1bc'), bytes]));
    const looksRight = (when: string) =>
      expect
        .poll(() => looksOf(screen.terminal, pane), { message: `${name}, ${when}`, interval: 10 })
        .toEqual(expected);
    await looksRight('as it plays');
    if (text !== undefined) {
      const shown = screen.lines().slice(pane.y, pane.y + pane.rows);
      expect(trimmed(shown.map((line) => line.slice(1, -1)).join('\n')), name).toBe(trimmed(text));
    }
    screen.leader('d');
    await screen.exited;
    screen = attach(box, outer);
    await looksRight('after reattaching');
  }
}

describe.skipIf(!fs.existsSync(DATA))('recordings', () => {
  const read = (...parts: string[]) => fs.readFileSync(path.join(DATA, ...parts));

  test("xterm's escape sequence files give xterm's screens", async () => {
    const names = fs.readdirSync(path.join(DATA, 'xterm-escape')).flatMap((file) => /^(.+)\.in$/.exec(file)?.[1] ?? []);
    const recordings = names.map((name) => ({
      name,
      size: SIZE,
      bytes: Buffer.from(read('xterm-escape', `${name}.in`).toString().replaceAll('\n', '\r\n')),
      text: KNOWN_TO_DIFFER.test(name) ? undefined : read('xterm-escape', `${name}.text`).toString(),
    }));
    expect(recordings.filter(({ text }) => text !== undefined)).toHaveLength(72);
    await play(recordings);
  });

  test("Alacritty's recordings look as they do in a bare terminal", async () => {
    const folders = fs.readdirSync(path.join(DATA, 'alacritty-ref'), { withFileTypes: true });
    const recordings = folders
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => {
        const { columns, screen_lines } = JSON.parse(read('alacritty-ref', name, 'size.json').toString());
        const bytes = read('alacritty-ref', name, 'alacritty.recording');
        return { name, size: { cols: columns, rows: screen_lines }, bytes };
      });
    expect(recordings).toHaveLength(21);
    await play(recordings);
  });
});

test('colours, underlines, links, flags and joined emoji arrive whole', () => {
  const output = [
    '\x1b[38;2;1;2;3;48;5;200;1;3mcolour\x1b[m \x1b[4:3;58;2;255;0;0mcurly\x1b[4:2;59mdouble\x1b[m',
    '\x1b]8;;https://example.com/a;b\x07a link \x1b[1m語\x1b]8;;\x07 after\x1b[m',
    '🇵🇹 👩‍💻 x⚠️y e\u0301',
  ];
  return play([{ name: 'sample', size: SIZE, bytes: Buffer.from(output.join('\r\n')) }]);
});

test('Shift+Enter, Enter and a bare line feed stay three keys for a program that speaks kitty', async () => {
  const { screen, print, got } = await open();
  await print('\x1b[>1uon');
  await screen.shows('│on');
  screen.type('a\x1b[13;2ub\r\n');
  await expect.poll(got).toBe('a\x1b[13;2ub\r\n');
});

test.each(Object.entries(ROUTES))('a paste of many lines is one block through the %s', async (_, command) => {
  const { screen, print, got } = await open({ file: '/bin/sh', args: ['-c', `exec ${command}`] });
  await print('\x1b[?2004hon');
  await screen.shows('│on');
  expect(screen.terminal.modes.bracketedPasteMode).toBe(true);
  screen.paste('line\r'.repeat(12));
  await expect.poll(got).toBe(`\x1b[200~${'line\r'.repeat(12)}\x1b[201~`);
});

// The pauses here are the input: a slow link.
test('reports that a slow link cuts or delays are never typed', async () => {
  const { screen, got } = await open();
  const inTwo = async (first: string, pauseMs: number, second: string) => {
    screen.type(first);
    await sleep(pauseMs);
    screen.type(second);
  };
  await inTwo('\x1b]', 100, '11;rgb:1111/2222/3333\x07');
  const report = '\x1b[<65;40;12M';
  for (let cut = 3; cut < report.length; cut++) await inTwo(report.slice(0, cut), 100, report.slice(cut));
  await inTwo('\x1b', 30, '\x1b[<35;8;8M.');
  await expect.poll(got).toBe('\x1b.');
});

test('a synchronized frame shows with nothing after it', async () => {
  const { screen, print } = await open();
  await print(`\x1b[?2026h\x1b[H\x1b[2J${Array.from({ length: 10 }, (_, y) => `row ${y}\r\n`).join('')}\x1b[?2026l`);
  await expect.poll(() => count(screen.text(), '│row ')).toBe(10);
});

test('a dialog keeps its border over wide characters that move, and leaves them whole', async () => {
  const { screen, print } = await open();
  const { pane } = around(SIZE);
  const rows = (offset: number) =>
    `\x1b[H${Array(25)
      .fill(`${'.'.repeat(offset)}${'語'.repeat(39)}\x1b[K`)
      .join('\r\n')}`;
  const cell = (x: number, y: number) => screen.terminal.buffer.active.getLine(y).getCell(x).getChars();
  const draw = async (offset: number) => {
    await print(rows(offset));
    await expect.poll(() => cell(pane.x + offset, pane.y + 24)).toBe('語');
  };
  await draw(0);
  const before = looksOf(screen.terminal, pane);
  screen.leader(',');
  await screen.shows('Rename');
  const top = screen.cellOf('Rename').y;
  const left = Array.from({ length: 80 }, (_, x) => cell(x, top)).indexOf('╭');
  for (const offset of [1, 0, 1, 0]) {
    await draw(offset);
    const border = screen.lines().map((_, y) => cell(left, y) || ' ');
    expect(border.slice(top).join('')).toMatch(/^╭│+╰/);
  }
  screen.type(KEY.escape);
  await expect.poll(() => looksOf(screen.terminal, pane)).toEqual(before);
});

test("a pane's copy and a selection both go to the user's terminal, whatever clipboard the server has", async () => {
  const box = sandbox({ env: { DISPLAY: ':99' } });
  const used = path.join(box.home, 'xclip-ran');
  const xclip = writeFile(path.join(box.home, 'bin/xclip'), `#!/bin/sh\n: >${used}\n`, 0o755);
  box.env.PATH += `:${path.dirname(xclip)}`;
  const { screen, print, got } = await open({ env: { SSH_TTY: '/dev/pts/99' } }, box);
  const copies = () =>
    [...screen.received().matchAll(/\x1b\]52;c;(.*?)\x07/g)].map(([, text]) => Buffer.from(text, 'base64').toString());
  await print('\x1b]52;c;?\x07\x1b]52;c;b2N0bw==\x07a🇵🇹👩‍💻z');
  await screen.shows('a🇵🇹👩‍💻z');
  const { x, y } = screen.cellOf('a🇵🇹');
  screen.type(`\x1b[<0;${x + 1};${y + 1}M\x1b[<32;${x + 6};${y + 1}M\x1b[<0;${x + 6};${y + 1}m`);
  await expect.poll(copies).toEqual(['octo', 'a🇵🇹👩‍💻z']);
  expect([fs.existsSync(used), got()]).toEqual([false, '']);
});

test('a bell rings once and a title does not; the title and folder follow the pane, and are put back', async () => {
  const box = sandbox();
  const { screen, print } = await open({}, box);
  const told = (code: number) =>
    [...screen.received().matchAll(/\x1b\](\d+);(.*?)\x1b\\/g)].findLast((one) => one[1] === `${code}`)?.[2];
  await print('\x1b]0;my\u202e title\x07');
  await expect.poll(() => told(2)).toBe('my title - probe - project');
  await print('\x07rung');
  await screen.shows('rung');
  expect(count(screen.received(), '\x07')).toBe(1);

  screen.leader(`cmkdir 'a b'; cd 'a b'\r`);
  await expect.poll(() => told(7)).toMatch(/^file:\/\/.*\/project\/a%20b$/);
  screen.leader('d');
  await screen.exited;
  expect(told(7)).toMatch(/\/project$/);
  expect(screen.received().match(/\x1b\[2[23];2t/g)).toEqual(['\x1b[22;2t', '\x1b[23;2t']);
});

test('the terminal reports bare motion only while a pane in view wants it, and nothing with the mouse off', async () => {
  const { box, screen, print } = await open();
  const tracks = (mode: string) => expect.poll(() => screen.terminal.modes.mouseTrackingMode).toBe(mode);
  await tracks('drag');
  await print('\x1b[?1003h');
  await tracks('any');
  screen.leader('c');
  await tracks('drag');
  await box.ok('config', 'set', 'mouse', 'false');
  await tracks('none');
});

test('a locale that is not UTF-8, or the setting, gives a screen of ASCII; NO_COLOR gives one with no colour', async () => {
  const { box, screen, print } = await open({ cols: 120, env: { LC_ALL: 'C', NO_COLOR: '1' } });
  const other = attach(box, { cols: 120, rows: 29 });
  await print('\x1b]2;é\x07\x1b[31mcafé 語!');
  await Promise.all([screen.shows('|cafe ??!'), other.shows('│café 語!')]);
  await box.ok('config', 'set', 'ascii', 'true');
  await expect.poll(() => other.lines().slice(1, -1)).toEqual(screen.lines().slice(1, -1));
  screen.leader('m');
  await screen.hides('|cafe ??!');
  expect(screen.received()).not.toMatch(/[^\0-~]|\x1b\[([\d;]*;)?([349]\d|10\d)(;[\d;]*)?m/);
});
