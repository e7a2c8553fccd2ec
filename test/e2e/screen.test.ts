// Attaching and leaving.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { OCTOPUS, PROMPT, sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, ROUTES } from '../support/screen.ts';

const clients = async (box) => (await box.json('status')).clients;

describe.each(Object.entries(ROUTES))('through the %s', (_, command) => {
  const start = (box, options = {}, args = '') =>
    attach(box, { file: '/bin/sh', args: ['-c', `exec ${command} ${args}`], ...options });

  test('a pane outlives a killed client and a closed terminal', async () => {
    const box = sandbox();
    const first = start(box);
    await first.shows(PROMPT);
    first.type('echo sum=$((40 + 2))\r');
    await first.shows('sum=42');
    expect(await clients(box)).toBe(1);
    first.child.kill('SIGKILL');
    await expect.poll(() => clients(box)).toBe(0);

    const second = start(box);
    await second.shows('sum=42');
    second.child.destroy();
    await expect.poll(() => clients(box)).toBe(0);
    await start(box).shows('sum=42');
  });

  test.each(['detach', 'SIGTERM', 'SIGHUP', 'stop', 'crash'])('the terminal is restored after %s', async (way) => {
    const box = sandbox();
    const script = `before=$(stty -g); echo earlier; sh -c 'echo $$ >pid; exec ${command}'
      echo "code $?"; [ "$before" = "$(stty -g)" ] && echo same settings; read _`;
    const screen = attach(box, { file: '/bin/sh', args: ['-c', script] });
    await screen.shows(PROMPT);
    if (way === 'detach') screen.leader('d');
    else if (way === 'stop') await box.ok('stop');
    else if (way === 'crash') await box.killServer();
    else process.kill(Number(fs.readFileSync(path.join(box.project, 'pid'), 'utf8')), way);

    await screen.shows('same settings');
    const said = { stop: 'Octopus has stopped.*\ncode 0', crash: 'The server has gone.*\ncode 1' }[way];
    expect(screen.text()).toMatch(new RegExp(`^earlier\n${said ?? 'Detached.*\ncode 0'}`));
    expect(screen.terminal.modes).toMatchObject({
      bracketedPasteMode: false,
      mouseTrackingMode: 'none',
      sendFocusMode: false,
      wraparoundMode: true,
    });
    expect(screen.terminal.buffer.active.type).toBe('normal');
    for (const undo of ['\x1b[<u', '\x1b[?1006l', '\x1b[23;2t']) expect(screen.received()).toContain(undo);
    if (way === 'crash') await start(box).shows(PROMPT);
  });

  test('the pane follows the size of the terminal, down to one cell and back', async () => {
    const screen = start(sandbox(), { cols: 80, rows: 24 });
    await screen.shows(PROMPT);
    screen.resize(1, 1);
    screen.leader('?');
    screen.leader('a\x03');
    screen.resize(60, 20);
    await screen.shows(/lock: ask ─╯\n.*help\s*$/);
    screen.type('clear; stty size\r');
    await screen.shows('16 58');
  });

  test('a terminal that stops reading holds up nobody, and is right when it reads again', async () => {
    const box = sandbox();
    const other = start(box);
    await other.shows(PROMPT);
    const stalled = start(box);
    await stalled.shows(PROMPT);
    stalled.child.pause();
    other.type('for i in $(seq 100); do head -c 6000 /dev/urandom | base64; sleep 0.02; done; echo end-$i\r');
    await other.shows('end-100');
    const before = stalled.received().length;
    stalled.child.resume();
    await expect.poll(() => stalled.text() === other.text()).toBe(true);
    expect(stalled.received().length - before).toBeLessThan(other.received().length);
  });

  test('-d detaches the others, and -w opens another workspace', async () => {
    const box = sandbox();
    const first = start(box);
    await first.shows(PROMPT);
    const second = start(box, {}, 'attach -d -w "side work"');
    expect(await first.exited).toBe(0);
    expect(first.text()).toContain('another terminal took over');
    await second.shows(/● side work[^]*\$ shell/);
  });

  test('inside one of its own panes it says so in one line', async () => {
    const screen = start(sandbox());
    await screen.shows(PROMPT);
    screen.type(`${command}; echo code=$?\r`);
    await screen.shows(/already a pane of Octopus.*\n.*code=1/);
  });
});

test('no Node process stays behind the launcher', async () => {
  const screen = attach(sandbox());
  await screen.shows(PROMPT);
  const terminal = screen.child.ptsName.replace('/dev/', '');
  const programs = execFileSync('ps', ['-o', 'comm=', '-t', terminal], { encoding: 'utf8' });
  expect(programs).toMatch(/sh|octopus/);
  expect(programs).not.toMatch(/node|curl/);
});

test('a terminal that the server cannot open is relayed', async () => {
  const box = sandbox();
  const bin = path.dirname(writeFile(path.join(box.home, 'bin/tty'), '#!/bin/sh\necho /dev/no-such-tty\n', 0o755));
  const screen = attach(box, { env: { PATH: `${bin}:${box.env.PATH}` } });
  await screen.shows(PROMPT);
  expect(fs.readdirSync(path.join(box.env.OCTOPUS_HOME, 'run')).join()).not.toContain('client-');
});

test('with no terminal it says so and starts nothing', async () => {
  const box = sandbox();
  expect(await box.run([])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^octopus: .*needs a terminal.*\n$/),
  });
  expect(await box.serverPid()).toBeUndefined();
});

test("another home's pane may attach, and gets keys by the leader twice", async () => {
  const [outer, inner] = [sandbox(), sandbox()];
  await inner.ok('start');
  const screen = attach(outer);
  await screen.shows(PROMPT);
  screen.type(`OCTOPUS_HOME=${inner.env.OCTOPUS_HOME} ${OCTOPUS}\r`);
  await expect.poll(() => clients(inner)).toBe(1);
  screen.leader('\0d');
  await screen.shows('Detached.');
  expect([await clients(outer), await clients(inner)]).toEqual([1, 0]);
});

test("old cards follow the newest client's SSH agent", async () => {
  const box = sandbox();
  await attach(box, { env: { SSH_AUTH_SOCK: '/agent-a' } }).shows(PROMPT);
  const second = attach(box, { env: { SSH_AUTH_SOCK: '/agent-b' } });
  await second.shows(PROMPT);
  second.type('readlink "$SSH_AUTH_SOCK"\r');
  await second.shows('/agent-b');
});

test('each client has its own tab, and a pane has the size of the one that last typed in it', async () => {
  const box = sandbox();
  const large = attach(box);
  await large.shows(PROMPT);
  const small = attach(box, { cols: 50, rows: 15 });
  await small.shows(PROMPT);
  small.type('stty size\r');
  await large.shows('11 48');
  large.type('stty size\r');
  await small.shows('44 132');

  large.leader('cecho only-$((1 + 1))\r');
  await large.shows('only-2');
  await small.shows('2 shell 2');
  expect(small.text()).not.toContain('only-2');
  small.leader('d');
  await small.exited;
  large.leader('d');
  await large.exited;
  await attach(box).shows('only-2');
});
