import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROMPT, sandbox, type Sandbox } from '../support/sandbox.ts';
import { attach, KEY, type Screen } from '../support/screen.ts';
import { failure, puppet, theApproval } from '../support/team.ts';

const SHIFT = { down: '\x1b[1;2B', right: '\x1b[1;2C' };

const cables = async (box: Sandbox) => (await box.json('canvas')).cables.map((ends) => ends.sort().join('-')).sort();
const groups = async (box: Sandbox) => (await box.json('canvas')).groups;
const places = async (box: Sandbox) =>
  Object.fromEntries((await box.json('map')).cards.map(({ name, place }) => [name, `${place.x},${place.y}`]));

/** The selected card's box has heavy sides. */
const selects = (screen: Screen, name: string) => screen.shows(new RegExp(`[┃┣┫┠┨] . ${name}\\b`));

function mouse(screen: Screen) {
  type Cell = { x: number; y: number };
  const send = (button: number, { x, y }: Cell, final = 'M') => `\x1b[<${button};${x + 1};${y + 1}${final}`;
  return {
    click: (cell: Cell, times = 1) => screen.type((send(0, cell) + send(0, cell, 'm')).repeat(times)),
    drag: (from: Cell, to: Cell) => screen.type(send(0, from) + send(32, to) + send(0, to, 'm')),
    wheelDown: (cell: Cell, times: number) => screen.type(send(65, cell).repeat(times)),
  };
}

/** Ann, Bob, Cy and Di lie in a square, in reading order. */
async function openMap(names = ['Ann', 'Bob', 'Cy', 'Di'], size = { cols: 90, rows: 24 }) {
  const box = sandbox();
  await box.ok('new', 'shell', names[0]);
  for (const name of names.slice(1)) await box.ok('new', 'note', name);
  const screen = attach(box, size);
  await screen.shows('help');
  screen.leader('m');
  await selects(screen, names[0]);
  return { box, screen };
}

describe('on the screen', () => {
  test('keys go from card to card, Enter opens one, and Esc leaves', async () => {
    const { screen } = await openMap();
    for (const [key, name] of [
      [KEY.right, 'Bob'],
      ['j', 'Di'],
      ['h', 'Cy'],
      [KEY.tab, 'Di'],
      ['/bo\r', 'Bob'],
    ]) {
      screen.type(key);
      await selects(screen, name);
    }
    screen.type(KEY.enter);
    await screen.shows('This note is empty');
    screen.leader('m');
    await selects(screen, 'Bob');
    screen.type(KEY.escape);
    await screen.shows('This note is empty');
  });

  test('keys that are typed while the map loads go to it, and not to the pane', async () => {
    const box = sandbox();
    const screen = attach(box);
    await screen.shows(PROMPT);
    await box.ok('new', 'note', 'Plan');
    screen.leader('mclc');
    await expect.poll(() => cables(box)).toEqual(['Plan-shell']);
    expect(await box.ok('check', 'shell')).not.toContain('clc');
  });

  test('c adds a cable and cuts it, Esc gives one up, and undo keeps what others did meanwhile', async () => {
    const { box, screen } = await openMap();
    screen.type('cl');
    await screen.shows(/Cable +\$ Ann ⇄ ≡ Bob/);
    screen.type(KEY.escape);
    await selects(screen, 'Ann');
    screen.type(`cj${KEY.enter}`);
    await expect.poll(() => cables(box)).toEqual(['Ann-Cy']);
    screen.type('c/ann\r');
    await expect.poll(() => cables(box)).toEqual([]);

    await box.ok('connect', 'Bob', 'Di');
    screen.type('u');
    await expect.poll(() => cables(box)).toEqual(['Ann-Cy', 'Bob-Di']);
    screen.type('uu');
    await expect.poll(() => cables(box)).toEqual(['Bob-Di']);
    await screen.shows('nothing to undo');
  });

  test('moves, groups and a layout are stored and can be undone', async () => {
    const { box, screen } = await openMap();
    const start = await places(box);
    screen.type(SHIFT.right + SHIFT.right + 'J');
    const moved = { ...start, Ann: '2,1', Bob: '0,0' };
    await expect.poll(() => places(box)).toEqual(moved);
    screen.type(' h gCrew\r');
    await screen.shows('┈ Crew ┈');
    expect(await groups(box)).toEqual([{ name: 'Crew', cards: ['Ann', 'Di'] }]);
    screen.type('L');
    await expect.poll(() => places(box)).not.toEqual(moved);
    screen.type('u');
    await expect.poll(() => places(box)).toEqual(moved);
    screen.type('uuu');
    await expect.poll(() => places(box)).toEqual({ ...start, Ann: '1,0', Bob: '0,0' });
    expect(await groups(box)).toEqual([]);

    await screen.shows('Undid the move');
    await box.ok('stop');
    expect(await places(box)).toEqual({ ...start, Ann: '1,0', Bob: '0,0' });
  });

  test("the nearest zoom shows each card's last lines as they come", async () => {
    const { box, screen } = await openMap();
    screen.type('--');
    await screen.shows('● chips');
    await screen.hides('local');
    screen.type('++');
    await screen.shows(PROMPT);
    await box.ok('run', 'Ann', 'echo sum=$((40 + 2))');
    await screen.shows('sum=42');
    await box.ok('note', 'append', 'Bob', 'ship it');
    await screen.shows('ship it');
  });

  test('a request shows on its cable and grows older until it is answered, and so does an approval', async () => {
    const { box, screen } = await openMap(['Tests'], { cols: 160, rows: 48 });
    const [ann, bob] = [await puppet(box, 'Ann'), await puppet(box, 'Bob')];
    for (const other of ['Bob', 'Tests']) await box.ok('connect', 'Ann', other);
    await screen.shows('[ask]');
    await ann(['ask', 'Bob', 'why?', '--timeout', '0']);
    await screen.shows(/ #1 \d+s /);
    const [first] = / #1 \d+s /.exec(screen.text());
    await screen.hides(first);
    await screen.shows(/ #1 \d+s /);
    await bob(['reply', '--to', '1', 'because']);
    await screen.hides(' #1 ');

    await ann(['run', 'Tests', 'true', '--timeout', '0']);
    await screen.shows('▲ approve');
    await box.ok('deny', (await theApproval(box)).id);
    await screen.hides('▲ approve');
  });

  test('closing asks first, and the selection goes to a card nearby', async () => {
    const { box, screen } = await openMap();
    screen.type('ljx');
    await screen.shows('Close "Di"?');
    screen.type('y');
    await selects(screen, 'Bob');
    expect(await box.card('Di')).toBeUndefined();
  });

  test('the mouse selects, moves, cables and opens', async () => {
    const { box, screen } = await openMap();
    const { click, drag } = mouse(screen);
    const cell = (name: string) => screen.cellOf(`≡ ${name}`);
    click(cell('Di'));
    await selects(screen, 'Di');
    drag(cell('Bob'), cell('Cy'));
    await expect.poll(() => places(box)).toMatchObject({ Bob: '0,1', Cy: '1,0' });
    await screen.shows(/≡ Bob.*≡ Di/);
    drag({ x: cell('Di').x, y: cell('Di').y - 1 }, cell('Cy'));
    await expect.poll(() => cables(box)).toEqual(['Cy-Di']);
    click(cell('Bob'), 2);
    await screen.shows('This note is empty');
  });

  test('on a map larger than the screen the view follows, pans, and jumps by the minimap', async () => {
    const names = Array.from({ length: 25 }, (_, at) => `n${String.fromCharCode(97 + at)}`);
    const { screen } = await openMap(names, { cols: 80, rows: 24 });
    const { click, drag, wheelDown } = mouse(screen);
    await screen.shows('■');
    screen.type('lllljjjj');
    await selects(screen, 'ny');
    await screen.hides('$ na');
    screen.type('hhhhkkkk');
    await selects(screen, 'na');
    wheelDown({ x: 5, y: 5 }, 20);
    await screen.shows('≡ nu');
    click({ x: 77, y: 20 });
    await screen.shows('≡ ny');
    const { x, y } = screen.cellOf('≡ ny');
    drag({ x: x - 4, y }, { x: x + 1, y });
    await screen.shows(new RegExp(`^.{${x + 5}}≡ ny`, 'm'));
  });

  test('beside the sidebar, a map that only just fits is not cut', async () => {
    const box = sandbox();
    for (const name of ['Ann', 'Bob']) await box.ok('new', 'shell', name);
    await box.ok('connect', 'Ann', 'Bob');
    const screen = attach(box, { cols: 120, rows: 20 });
    await screen.shows('Ctrl+Space');
    screen.leader('m');
    await screen.shows(/[┓╮] +[┏╭][━─]+[┓╮]/);
  });

  test('it survives a tiny terminal, and a workspace that empties', async () => {
    const { box, screen } = await openMap(['Ann', 'Bob']);
    screen.resize(1, 1);
    screen.type('l+-');
    screen.resize(50, 15);
    await selects(screen, 'Bob');
    for (const name of ['Ann', 'Bob']) await box.ok('close', name);
    await screen.shows('No cards yet');
    screen.type('lcgLx\r?');
    await screen.shows('card that way');
    expect(await box.ok('events')).not.toMatch(/TypeError|RangeError/);
  });
});

describe('octopus map', () => {
  async function team() {
    const box = sandbox();
    await box.ok('new', 'shell', 'Révision');
    for (const name of ['設計', 'a "b" <c>']) {
      await box.ok('new', 'note', name);
      await box.ok('connect', 'Révision', name);
    }
    return box;
  }

  test('prints plain text within a width, or Mermaid', async () => {
    const box = await team();
    const text = await box.ok('map');
    for (const part of ['$ Révision', '≡ 設計', '≡ a "b" <c>', '╭─']) expect(text).toContain(part);
    expect(text).not.toContain('\x1b');
    for (const line of (await box.ok('map', '--width', '30')).split('\n')) expect(line.length).toBeLessThanOrEqual(30);
    expect(await box.ok('map', '--mermaid')).toMatch(/^flowchart TD\n[^]*a #34;b#34; #60;c#62;[^]*n1 --- n3/);
    expect(await box.run(['map', '--width', 'wide'])).toMatchObject(failure(2, 'whole number'));
  });

  test("writes a picture where the caller's folder says, or says why not", async () => {
    const box = await team();
    await box.ok('map', '--png', 'map.png');
    const png = fs.readFileSync(path.join(box.project, 'map.png'));
    expect(png.subarray(1, 4).toString()).toBe('PNG');
    expect(png.readUInt32BE(16)).toBeGreaterThan(800);
    expect(await box.run(['map', '--png', 'no/such.png'])).toMatchObject(failure(1, 'could not be written'));
  });
});
