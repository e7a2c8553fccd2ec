// Clients and panes that misbehave, restarts, and notifications.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { probe } from '../support/probe.ts';
import { PROMPT, sandbox } from '../support/sandbox.ts';
import { attach, ROUTES } from '../support/screen.ts';

const megabytesOf = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
const through = (command: string) => ({ file: '/bin/sh', args: ['-c', `exec ${command}`] });
/** The same on every run. */
const noise = (seed: number, outputLength: number) =>
  createHash('shake256', { outputLength }).update(String(seed)).digest();

test.each(Object.entries(ROUTES))(
  'after a restart the %s comes back by itself, each client to its place',
  async (_, command) => {
    const box = sandbox();
    const first = attach(box, through(`${command} attach -d -w side`));
    await first.shows(PROMPT);
    const second = attach(box, through(`${command} -w side`));
    await second.shows(PROMPT);
    first.type('which=one; echo tab-$which\r');
    second.leader('cwhich=two; echo tab-$which\r');
    await Promise.all([first.shows('tab-one'), second.shows('tab-two')]);

    for (const restart of [() => box.ok('restart'), () => second.type('octopus restart\r')]) {
      const pid = await box.serverPid();
      await restart();
      const status = async () => JSON.parse((await box.run(['status', '--json'])).stdout || '{}');
      await expect.poll(status).toSatisfy((now) => now.pid !== pid && now.clients === 2);
      await Promise.all([first.shows(/tab-one[^]*ready>/), second.shows(/tab-two[^]*ready>/)]);
    }
    first.resize(60, 20);
    await first.shows(/^╭.{58}╮$/m);
    first.type('stty size\r');
    await first.shows('16 58');
    first.leader('d');
    expect(await first.exited).toBe(0);
    expect(first.terminal.buffer.active.type).toBe('normal');
  },
);

test('a terminal of one cell and a huge one attach beside an ordinary one', async () => {
  const box = sandbox();
  const usual = attach(box, { cols: 80, rows: 24 });
  await usual.shows(PROMPT);
  const [tiny, huge] = [attach(box, { cols: 1, rows: 1 }), attach(box, { cols: 1200, rows: 600 })];
  await huge.shows(PROMPT);
  huge.type('stty size\r');
  await usual.shows('496 972');
  tiny.type('echo from-$((1 + 1))\r');
  await usual.shows('from-2');
  usual.type('stty size\r');
  await huge.shows('20 78');
  expect(await box.json('status')).toMatchObject({ clients: 3, problems: [] });
});

test('ten stopped clients cost nothing as output flows, and each is right once it goes on', async () => {
  const box = sandbox();
  const { print } = await probe(box);
  const size = { cols: 90, rows: 40 };
  const live = attach(box, size);
  const stopped = Array.from({ length: 10 }, (_, at) => attach(box, { ...size, ...(at < 2 && through(ROUTES.relay)) }));
  await Promise.all([live, ...stopped].map((screen) => screen.shows('probe')));
  for (const { child } of stopped) {
    child.pause();
    child.kill('SIGSTOP');
  }
  const pid = await box.serverPid();
  const descriptors = () => (process.platform === 'linux' ? fs.readdirSync(`/proc/${pid}/fd`).length : 0);
  const before = megabytesOf(pid);

  for (let frame = 0; frame < 60; frame++) {
    const cells = [...noise(frame, 3000)].map((byte) => `\x1b[38;5;${byte}m${byte % 10}`);
    await print(`\x1b[H${cells.join('')} frame ${frame}.`);
    await live.shows(`frame ${frame}.`);
  }
  expect(megabytesOf(pid) - before).toBeLessThan(60);
  // A few for each client and the server's own, and none for a frame.
  expect(descriptors()).toBeLessThan(140);
  for (const { child } of stopped) {
    child.kill('SIGCONT');
    child.resume();
  }
  for (const screen of stopped) {
    await expect.poll(screen.text).toBe(live.text());
    expect(screen.received().length).toBeLessThan(live.received().length / 2);
  }
});

test('a terminal that is behind when it detaches gets its folder back', async () => {
  const box = sandbox();
  const { print } = await probe(box);
  // The shell stays, since node-pty drops what is unread when its program ends.
  const args = ['-c', `${ROUTES.launcher} -w project; echo "left with $?"; sleep 600`];
  const [live, behind] = [attach(box), attach(box, { file: '/bin/sh', args, cwd: box.home })];
  await Promise.all([live.shows('probe'), behind.shows('probe')]);
  behind.child.pause();
  for (let frame = 0; frame < 10; frame++) {
    const cells = [...noise(frame, 5000)].map((byte) => `\x1b[38;5;${byte}m${byte % 10}`);
    await print(`\x1b[H${cells.join('')} frame ${frame}.`);
    await live.shows(`frame ${frame}.`);
  }
  behind.leader('d');
  await expect.poll(() => box.json('status')).toMatchObject({ clients: 1 });
  behind.child.resume();
  await behind.shows('left with 0');
  expect(behind.terminal.buffer.active.type).toBe('normal');
  expect([...behind.received().matchAll(/\x1b\]7;file:\/\/[^/]*([^\x1b]*)/g)].at(-1)[1]).toBe(box.home);
});

test('large frames that clear the screen never show blank, and the next pane takes keys meanwhile', async () => {
  const box = sandbox();
  const { print } = await probe(box);
  const screen = attach(box);
  await screen.shows('probe');
  screen.leader('%');
  await screen.shows(PROMPT);
  const body = `\x1b[32m${'transcript '.repeat(5)}\x1b[m\r\n`.repeat(1460);
  const frame = (number: number) => `\x1b[?2026h\x1b[2J\x1b[3J\x1b[H${body}frame ${number}.\x1b[?2026l`;
  await print(frame(0));
  await screen.shows('frame 0.');
  const start = screen.received().length;
  const pid = await box.serverPid();
  const sizes = [];
  for (let number = 1; number <= 60; number++) {
    screen.type('z');
    await print(frame(number));
    await screen.shows(`frame ${number}.`);
    if (number % 30 === 0) sizes.push(megabytesOf(pid));
  }
  await screen.shows('z'.repeat(50));
  // A blank or half frame would have had to be drawn over again.
  expect(screen.received().slice(start)).not.toMatch(/transcript|frame/);
  expect(sizes[1] - sizes[0]).toBeLessThan(30);
});

test('noise and hostile sequences leave the server small and the terminal untouched', async () => {
  const box = sandbox();
  const { print } = await probe(box, { reads: false });
  const screen = attach(box, { cols: 80, rows: 24 });
  await screen.shows('probe');
  const pid = await box.serverPid();
  const [before, start] = [megabytesOf(pid), screen.received().length];
  const hostile = [
    '\x1b[2147483647S\x1b[2147483647T\x1b[2147483647L\x1b[2147483647M\x1b[2147483647I\x1b[2147483647Zx\x1b[2147483647b',
    '\x1b[c\x1b[6n'.repeat(500_000),
    `\x1b]2;${'t'.repeat(5e6)}\x07\x1b[22t`,
    `\x1b]52;c;${'A'.repeat(5e6)}`,
    `\x1bP$q${'d'.repeat(5e6)}`,
    `e${'\u0301'.repeat(5e5)}`,
    Array.from({ length: 50_000 }, (_, at) => `\x1b]8;id=${at};http://a/${at}\x07x\r`).join(''),
    '\x1bPtmux;\x1b\x1b]50;font\x07\x1b\\\x1b]1337;File=x\x07\x1b_Gx\x1b\\\x1b[21t\x1b[8;1;1t\x1b[5i\x1b]9;spoof\x07',
    noise(0, 5e5),
  ];
  for (const [at, output] of hostile.entries()) {
    await print(output);
    await print(`\x18\x1bcdone ${at}.`);
    await screen.shows(`done ${at}.`);
  }
  expect(megabytesOf(pid) - before).toBeLessThan(120);
  // A notification is passed on in our own words.
  const own = '\x1b]9;Octopus: probe in project: Notice: spoof\x07';
  const sent = screen.received().slice(start).replace(own, '');
  expect(sent).not.toMatch(/\x1b(?![[\\]|\][28];)|\x1b\[[\d;]*[a-ln-qs-z]|[\x80-\x9f]|[^\x1b]{3000}/);
  expect(screen.terminal.buffer.active.type).toBe('alternate');
  expect(await box.json('status')).toMatchObject({ problems: [] });
});
