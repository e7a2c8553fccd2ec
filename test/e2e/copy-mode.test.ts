// Scrollback, copy mode and the mouse, with real programs in the pane.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';

const [LEFT, MIDDLE, RIGHT, SHIFT, DRAG, WHEEL_UP, WHEEL_DOWN] = [0, 1, 2, 4, 32, 64, 65];
const CLUSTERS = '\u{1f1f5}\u{1f1f9}\u{1f469}\u200d\u{1f4bb}語';

const numbered = (count: number, width = 0) =>
  Array.from({ length: count }, (_, index) => `${`row-${index + 1}.`.padEnd(width, '.')}\n`).join('');

function user(box, options = {}) {
  const screen = attach(box, { cols: 80, rows: 24, env: { EDITOR: 'vi' }, ...options });
  const report = (button: number, { x, y }, end = 'M') => `\x1b[<${button};${x + 1};${y + 1}${end}`;
  const copies = () =>
    [...screen.received().matchAll(/\x1b\]52;c;(.*?)\x07/g)].map(([, text]) => Buffer.from(text, 'base64').toString());
  return {
    ...screen,
    copies,
    copied: (text: string) => expect.poll(() => copies().at(-1)).toBe(text),
    mouse: (button: number, at, end?: string) => screen.type(report(button, at, end)),
    click: (button: number, at, times = 1) => screen.type((report(button, at) + report(button, at, 'm')).repeat(times)),
    wheel: (button: number, times = 1) => screen.type(report(button, { x: 10, y: 8 }).repeat(times)),
    drag: (from, to, held = 0) => screen.type(report(held, from) + report(held + DRAG, to) + report(held, to, 'm')),
  };
}

/** A shell that has printed this text. */
async function showing(text: string, options = {}) {
  const box = sandbox();
  writeFile(path.join(box.project, 'text'), text);
  const screen = user(box, options);
  await screen.shows(PROMPT);
  screen.type('cat text; echo shown-$?\r');
  await screen.shows(/shown-0.*\n.*ready>/);
  return { box, screen };
}

async function probe({ box, screen }, modes: string) {
  const file = path.join(box.project, 'got');
  screen.type(`stty raw -echo; printf '${modes}\\033[2J\\033[H%sing' prob; cat >got\r`);
  await screen.shows('probing');
  return () => (fs.existsSync(file) ? fs.readFileSync(file, 'latin1') : '');
}

test('a wrapped line is found, copied whole and pasted from another terminal, while the view stays frozen', async () => {
  const line = `${'wide '.repeat(15)}Needle ${CLUSTERS} end`;
  const { box, screen } = await showing(`a needle\n\x1b[31mred\x1b[m\n${line}    \n${numbered(200)}`);
  screen.leader('[');
  await screen.shows(/copy +↑ 0\/\d+/);
  await box.ok('run', 'shell', 'echo later-$((1 + 1))');
  screen.type('?needle');
  await screen.shows('2 of 2');
  expect(screen.cellOf('a needle').isInverse()).toBeFalsy();
  expect(screen.cellOf('needle').isInverse()).toBeTruthy();
  expect(screen.text()).toContain(CLUSTERS);
  expect(screen.cellOf('red').getFgColor()).toBe(1);
  screen.type(KEY.escape);
  await screen.shows('shown-0');
  expect(screen.text()).not.toContain('later-2');

  screen.type('?Needle\rVy');
  await screen.copied(line);
  await screen.shows('Sent the selection to your terminal');
  await screen.shows('later-2');
  const other = user(box);
  await other.shows('later-2');
  other.leader(']');
  await other.shows(`${PROMPT} wide wide`);
  expect(other.copies()).toEqual([]);
});

test('emacs keys search and copy, in a pane whose program has ended', async () => {
  const { screen } = await showing(`one two three\n${numbered(50)}`, { env: {} });
  screen.type('exit 3\r');
  await screen.shows('exit code 3');
  screen.leader('\x1b[5~');
  await screen.shows(/↑ 1\d\//);
  screen.type('\x12one t\r\0\0\x1bf\x1bf\x1bw');
  await screen.copied('one two');
  await screen.hides('↑');
});

test('the same line stays in view when the pane is widened, and no size is too small', async () => {
  const { screen } = await showing(numbered(500, 75), { cols: 40, rows: 20 });
  screen.wheel(WHEEL_UP, 37);
  await screen.shows('↑ 111/');
  const [top] = /row-\d+\./.exec(screen.text());
  screen.resize(120, 20);
  await screen.shows(top.padEnd(75, '.'));
  // The very top row may have been the second half of the line before.
  expect(screen.cellOf(top).y).toBeLessThanOrEqual(3);

  screen.leader('[?row');
  await screen.shows('Search up');
  screen.resize(1, 1);
  screen.type('\rvkk');
  screen.resize(60, 20);
  await screen.shows('y copy');
});

test('the wheel scrolls back, and the end or a key returns to the live screen', async () => {
  const { screen } = await showing(numbered(100));
  screen.wheel(WHEEL_UP, 10);
  await screen.shows('↑ 30/');
  await screen.shows('row-60.');
  screen.wheel(WHEEL_DOWN, 10);
  await screen.hides('↑');
  screen.wheel(WHEEL_UP, 10);
  screen.type('quiet=1');
  await screen.shows(`${PROMPT} quiet=1`);
  screen.wheel(WHEEL_UP, 10);
  screen.paste('23');
  await screen.shows(`${PROMPT} quiet=123`);
});

test('clicks and drags select and copy, and a plain click does not', async () => {
  const { box, screen } = await showing(`${numbered(40)}see src/a-b.ts:12, then\nsecond line\n`);
  const [word, second] = [screen.cellOf('a-b.ts'), screen.cellOf('second')];
  screen.click(LEFT, second);
  screen.click(LEFT, word, 2);
  await screen.copied('src/a-b.ts:12');
  expect(screen.copies()).toHaveLength(1);
  screen.click(LEFT, screen.cellOf('then'), 3);
  await screen.copied('see src/a-b.ts:12, then');

  // The pane goes on by itself, with no key pressed.
  screen.drag({ x: second.x + 5, y: second.y }, word);
  await screen.copied('a-b.ts:12, then\nsecond');
  await box.ok('run', 'shell', 'echo later-$((1 + 1))');
  await screen.shows('later-2');

  const last = screen.cellOf('row-40.');
  screen.mouse(LEFT, { x: 70, y: last.y });
  screen.mouse(DRAG, { x: 0, y: 0 });
  await screen.shows('cat text');
  screen.mouse(DRAG, screen.cellOf('row-1.'));
  screen.mouse(LEFT, screen.cellOf('row-1.'), 'm');
  await expect.poll(() => screen.copies().at(-1)).toContain(numbered(40).trim());

  screen.click(LEFT, screen.cellOf('row-5.'), 2);
  await screen.copied('row-5');
  screen.click(MIDDLE, word);
  await screen.shows(`${PROMPT} row-5`);
});

test('a program gets the mouse as it asked for it, but not with Shift', async () => {
  const session = await showing('');
  const { screen } = session;
  const got = await probe(session, '\\033[?1002h');
  const { x, y } = screen.cellOf('probing');
  screen.drag({ x, y }, { x: x + 4, y }, SHIFT);
  await screen.copied('probi');
  screen.mouse(DRAG + 3, { x, y });
  screen.drag({ x: x + 2, y: y + 1 }, { x: 0, y: 0 });
  screen.click(RIGHT, { x, y });
  screen.mouse(WHEEL_UP, { x, y });
  await expect.poll(got).toBe('\x1b[M #"\x1b[M@!!\x1b[M#!!\x1b[M"!!\x1b[M#!!\x1b[M`!!');
});

test('a program that did not ask gets nothing of the mouse', async () => {
  const session = await showing('');
  const { screen } = session;
  const got = await probe(session, '');
  const at = screen.cellOf('probing');
  screen.click(LEFT, at);
  screen.mouse(DRAG + 3, at);
  screen.wheel(WHEEL_UP);
  screen.wheel(WHEEL_DOWN, 2);
  screen.drag(at, { x: 9, y: 9 });
  screen.type(`${KEY.escape}!`);
  await expect.poll(got).toBe('\x1b!');
});

test('the wheel scrolls less, and a click moves the cursor of vim', async () => {
  const { box, screen } = await showing(numbered(100));
  screen.type('less text\r');
  await screen.shows('row-1.');
  screen.wheel(WHEEL_DOWN, 2);
  await screen.shows(/─╮\n│row-7\./);
  screen.type('q');
  await screen.shows(PROMPT);
  screen.type(`vim -u NONE -N -c 'set mouse=a ttymouse=sgr' text\r`);
  await screen.shows(/row-12\.[^]*"text"/);
  const { x, y } = screen.cellOf('row-12.');
  screen.click(LEFT, { x: x + 3, y });
  screen.type('r=:wq\r');
  await expect.poll(() => fs.readFileSync(path.join(box.project, 'text'), 'utf8')).toContain('row-11.\nrow=12.');
});

test('a selection goes to an agent', async () => {
  const { box, screen } = await showing('it failed here\n');
  await box.ok('new', 'agent', 'Fixer', '--command', fakeAgent().command);
  screen.drag(screen.cellOf('failed'), { x: 70, y: screen.cellOf('failed').y });
  screen.leader('[s');
  await screen.shows('Send the selection to');
  screen.type('\r');
  await screen.shows('Send to "Fixer"');
  screen.type('\r');
  await expect.poll(async () => (await box.json('requests'))[0]?.text).toContain('failed here');
});

test('keys typed during a long search act on what it finds', async () => {
  const box = sandbox({ env: { OCTOPUS_SCROLLBACK: '1000000' } });
  const screen = user(box);
  await screen.shows(PROMPT);
  screen.type('echo first-$? word; seq 300000\r');
  await screen.shows(/300000.*\n.*ready>/, 30_000);
  screen.leader('[?first-0\rv$yecho after-$?\r');
  await screen.copied('first-0 word');
  await screen.shows('after-0');
});
