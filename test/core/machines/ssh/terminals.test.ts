import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { isRunning, writeFile } from '../../../support/scratch.ts';
import { startServers } from '../../../support/servers.ts';
import { openMachines, reaches, sh, SIZE, watch } from './harness.ts';

const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => from + at).join('\n');
const waitFor = (file: string) => `until [ -e ${file} ]; do sleep 0.05; done`;

test.each([
  ['tmux', undefined],
  ['sshd', ['tmux', 'node']],
])('a terminal of %s takes keys, sizes and signals, and tells its program and its exit', async (_, without) => {
  const { alpha, env } = await startServers({ alpha: { without } });
  writeFile(
    path.join(alpha.home, '.tmux.conf'),
    'set -g default-command false\nset-hook -g after-new-window kill-server\n',
  );
  const { machines, online, stop } = openMachines(env);
  const machine = await online('alpha');
  expect(machine.keepsTerminals).toBe(!without);

  const launch = sh(machine, 'exec bash --norc', { PS1: 'ready> ', SECRET: 'hush-hush' });
  const shell = watch(machine.openPty(launch, SIZE, 'one'));
  shell.pty.write('echo "語 $SECRET ${TMUX-none} $TERM $(stty size)"\r');
  await shell.shows('語 hush-hush none xterm-256color 10 60');
  expect(alpha.processes().filter(({ command }) => command.includes('hush'))).toEqual([]);
  expect(await shell.pty.foreground()).toEqual([{ pid: shell.pty.pid, argv: ['bash', '--norc'] }]);
  shell.terminal.resize({ cols: 70, rows: 12 });
  shell.pty.write('cd /usr; stty size; sleep 1000\r');
  await shell.shows('12 70');
  await expect.poll(async () => (await shell.pty.foreground()).map(({ argv }) => argv)).toEqual([['sleep', '1000']]);
  if (process.platform === 'linux') expect(await shell.pty.folder()).toBe('/usr');
  shell.pty.write('\x03');
  await expect.poll(shell.text).toMatch(/ready>$/);
  shell.pty.write('exit 3\r');
  await shell.exits(3);

  // One answer to a question, every byte as it was typed, and all of a flood.
  const bytes = Buffer.from(Array.from({ length: 100_000 }, (_, at) => at % 256));
  const script = `stty raw -echo; printf '\\033[6n'; head -c 6 >answer; echo asked; head -c 100000 >typed; stty sane; seq 50000`;
  const probe = watch(machine.openPty(sh(machine, script), SIZE, 'two'));
  await probe.shows('asked');
  probe.pty.write(bytes);
  await probe.exits(0);
  expect(fs.readFileSync(path.join(alpha.home, 'answer'), 'utf8')).toBe('\x1b[1;1R');
  expect(fs.readFileSync(path.join(alpha.home, 'typed')).equals(bytes)).toBe(true);
  expect(probe.raw().replaceAll('\r', '')).toContain(numbers(1, 50000));
  expect(probe.pty.backlog).toBe(0);

  const asking = `stty raw -echo; printf '\\033]11;?\\a'; head -c 23 | tail -c 18`;
  machines.colors = { foreground: 0x111111, background: 0xfdf6e3 };
  if (!without) {
    const painter = watch(machine.openPty(sh(machine, asking), SIZE, 'colors'));
    await painter.exits(0);
    expect(painter.text()).toMatch(/rgb:fd(fd)?\/f6/);
  }

  const lost = watch(machine.openPty({ ...launch, dir: '/no/such/folder' }, SIZE, 'three'));
  await lost.exits(126);
  expect(lost.text()).toContain('/no/such/folder');

  const stubborn = watch(machine.openPty(sh(machine, `trap '' HUP; echo up; sleep 1000`), SIZE, 'four'));
  await stubborn.shows('up');
  await watch(machine.openPty(sh(machine, 'echo again'), SIZE, 'four')).exits(0);
  expect(isRunning(stubborn.pty.pid)).toBe(false);
  await stop();
  await expect.poll(alpha.processes).toEqual([]);
});

test.each(['reset', 'silence'])('what is printed during a cut by %s comes once, exits included', async (cut) => {
  const { alpha, env } = await startServers({ alpha: {} });
  const machine = await openMachines(env).online('alpha');
  const open = (key: string, script: string) => watch(machine.openPty(sh(machine, `echo up; ${script}`), SIZE, key));
  const steady = open('steady', `n=0; until [ -e enough ]; do echo $((n += 1)); sleep 0.02; done; echo end; cat`);
  const ending = open('ending', `${waitFor('go')}; printf 'last words\\033]9;alert\\a'; : >gone; exit 5`);
  const doomed = open('doomed', 'sleep 1000');
  const plain = watch(machine.openPty(sh(machine, `trap '' HUP; echo up; sleep 1000`), SIZE));
  await Promise.all([steady, ending, doomed, plain].map(({ shows }) => shows('up')));

  alpha[cut]();
  writeFile(path.join(alpha.home, 'go'), '');
  await reaches(machine, 'offline');
  expect(steady.pty.write('refused')).toBe(false);
  expect([plain.terminal.exitCode, plain.pty.wasCut]).toEqual([129, true]);
  await doomed.pty.kill();
  await expect.poll(() => fs.existsSync(path.join(alpha.home, 'gone'))).toBe(true);
  alpha.restore();
  await machine.ready({ mayPrompt: true }).catch(() => reaches(machine, 'online'));

  await ending.exits(5);
  expect(ending.raw()).toBe('up\r\nlast words\x1b]9;alert\x07');
  expect([isRunning(doomed.pty.pid), isRunning(plain.pty.pid)]).toEqual([false, false]);
  writeFile(path.join(alpha.home, 'enough'), '');
  await steady.shows('end');
  expect(steady.text()).toBe(`up\n${numbers(1, steady.text().split('\n').length - 2)}\nend`);
  steady.pty.write('typed\r');
  await steady.shows('typed\ntyped');
});

test('a silent link holds up no flood, and afterwards the end of it is shown and the screen is right', async () => {
  const { alpha, env } = await startServers({ alpha: {} });
  const machine = await openMachines(env).online('alpha');
  const errandShells = () =>
    alpha.processes().flatMap(({ pid, command }) => (/sh -s octopus-/.test(command) ? pid : []));
  const first = errandShells();
  const flood = `printf '\\033[?2004h'; yes "$(printf '\\033[m%.0s' $(seq 300))" | head -c 9500000; printf '\\033[H\\033[Jover'`;
  const shell = watch(machine.openPty(sh(machine, `echo up; ${waitFor('go')}; ${flood}; : >gone; cat`), SIZE, 'flood'));
  await shell.shows('up');
  alpha.silence();
  writeFile(path.join(alpha.home, 'go'), '');
  await reaches(machine, 'offline');
  await expect.poll(() => fs.existsSync(path.join(alpha.home, 'gone'))).toBe(true);
  alpha.restore();
  await reaches(machine, 'online');
  await expect.poll(() => shell.terminal.text()).toBe('over');
  expect(shell.raw().length).toBeLessThan(5e6);
  expect(shell.raw()).toContain('\x1b[?2004h');
  // sshd still holds the silent connection, but not our shell on it.
  expect(first).not.toEqual([]);
  await expect.poll(() => first.filter(isRunning)).toEqual([]);
});

test('a later Octopus finds a terminal with its scrollback, screen and modes', async () => {
  const { alpha, env } = await startServers({ alpha: {} });
  const earlier = openMachines(env);
  const first = await earlier.online('alpha');
  const modes = '\\033[?1049h\\033[?2004h\\033[?1002h\\033[?1006h\\033[?1h\\033[>1u\\033]2;A title\\a';
  const script = `seq 100; printf '%070d\\n%%end 1 2 1\\n' 0; printf '${modes}\\033[3;5H\\033[31mred 語\\033[m'; read a; printf '\\033[?1049lback'; cat`;
  const before = watch(first.openPty(sh(first, script), SIZE, 'kept'));
  const ended = watch(first.openPty(sh(first, `echo up; ${waitFor('go')}`), SIZE, 'ended'));
  await Promise.all([before.shows('red'), ended.shows('up')]);
  await before.pty.foreground();
  await earlier.stop();
  writeFile(path.join(alpha.home, 'go'), '');
  await expect.poll(() => fs.existsSync(first.home.path('terminals/ended/exit'))).toBe(true);

  const second = await openMachines(env, earlier.home).online('alpha');
  expect([await second.findPty('ended', SIZE), await second.findPty('never', SIZE)]).toEqual([undefined, undefined]);
  const after = watch(await second.findPty('kept', SIZE));
  await after.shows('red');
  expect(after.pty.pid).toBe(before.pty.pid);
  expect(after.terminal.text()).toBe(before.terminal.text());
  for (const mode of ['?2004h', '?1002h', '?1006h', '?1h', '>1u', '31m']) expect(after.raw()).toContain(`\x1b[${mode}`);
  after.pty.write('\r');
  await after.shows('back');
  expect(after.text()).toBe(`${numbers(1, 100)}\n${'0'.repeat(70)}\n%end 1 2 1\nback`);

  // As when the server restarts.
  process.kill(alpha.processes().find(({ command }) => /^tmux|tmux .*new-session/.test(command)).pid, 'SIGKILL');
  await after.exits(129);
  expect(after.pty.wasCut).toBe(true);
});
