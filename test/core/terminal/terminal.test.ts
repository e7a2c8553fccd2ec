import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { INPUT_QUEUE_BYTES } from '../../../src/core/machines/input-queue.ts';
import { LocalMachine } from '../../../src/core/machines/local.ts';
import { textOf } from '../../../src/core/terminal/cells.ts';
import { Emulator } from '../../../src/core/terminal/emulator.ts';
import { Terminal } from '../../../src/core/terminal/terminal.ts';
import { isRunning, scratchDir, scrubbedEnv } from '../../support/scratch.ts';

const SIZE = { cols: 40, rows: 10 };

function open(script: string, machine = new LocalMachine()) {
  const dir = scratchDir();
  const launch = { file: '/bin/sh', args: ['-c', script], dir, env: scrubbedEnv(dir) };
  const terminal = new Terminal(machine.openPty(launch, SIZE), SIZE, 1000);
  onTestFinished(() => terminal.close());
  return { terminal, dir, launch };
}

test('the last output of a program that exits at once is kept', async () => {
  const terminals = Array.from({ length: 10 }, () => open('seq 1 20000; exit 3').terminal);
  for (const terminal of terminals) {
    await expect.poll(() => terminal.exitCode).toBe(3);
    expect(terminal.text({ lines: 2 })).toBe('19999\n20000');
  }
});

test('wrapped lines are joined, across the edge of the scrollback too', async () => {
  const long = 'word '.repeat(200).trim();
  const { terminal } = open(`echo first; echo '${long}'`);
  await expect.poll(() => terminal.exitCode).toBe(0);
  expect(terminal.text({ lines: 5 })).toBe(`first\n${long}`);
  expect(terminal.text({ lines: 30, joinWrapped: false }).split('\n')).toHaveLength(26);
});

test('input waits for a program that is not reading, and arrives whole', async () => {
  const { terminal, dir } = open(
    'stty raw -echo; echo ready; until [ -e go ]; do sleep 0.05; done; head -c 1000000 >got',
  );
  await expect.poll(() => terminal.text()).toContain('ready');
  const paste = '0123456789'.repeat(100_000);
  expect(terminal.type(paste, 'text')).toBe(true);
  expect(terminal.type(Buffer.alloc(INPUT_QUEUE_BYTES), 'text')).toBe(false);
  fs.writeFileSync(`${dir}/go`, '');
  await expect.poll(() => terminal.exitCode).toBe(0);
  expect(fs.readFileSync(`${dir}/got`, 'utf8') === paste).toBe(true);
});

test('closing ends the whole tree, even what ignores a hang-up', async () => {
  const { terminal } = open(`(trap '' HUP TERM; exec sh -c 'echo pid=$$; exec sleep 300') & wait`);
  await expect.poll(() => terminal.text()).toMatch(/pid=\d+/);
  const pid = Number(/pid=(\d+)/.exec(terminal.text())[1]);
  await terminal.close();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test.runIf(process.platform === 'linux')("no pane or child process holds another pane's terminal", async () => {
  const machine = new LocalMachine();
  open('sleep 300', machine);
  const { terminal, launch } = open('ls -l /proc/self/fd/', machine);
  let listing = '';
  for await (const chunk of machine.spawn(launch).stdout) listing += chunk;
  await expect.poll(() => terminal.exitCode).toBe(0);
  expect(terminal.text({ lines: 99 })).toContain('/dev/pts/');
  expect(listing).toContain('/dev/null');
  expect(listing + terminal.text({ lines: 99 })).not.toContain('ptmx');
});

test.each([
  ['😀', 2],
  ['語', 2],
  ['🇵🇹', 2],
  ['👩‍💻', 2],
  ['e\u0301', 1],
])('%s is %d columns wide', (text, width) => {
  const emulator = new Emulator(SIZE, 0);
  emulator.write(text);
  expect(emulator.cursor.x).toBe(width);
});

test('the history gives back the cells that scrolled into it', () => {
  const piece = fc.constantFrom('a', ' ', 'é', '語', '👩‍💻', '\t', '\x1b[31m', '\x1b[48;2;1;2;3m', '\x1b[m');
  const line = fc.array(piece, { maxLength: 4 }).map((pieces) => `${pieces.join('')}.`);
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 30 }), (lines) => {
      const emulator = new Emulator({ cols: 40, rows: 1 }, 20);
      const shown = lines.map((text) => {
        emulator.write(text);
        const row = emulator.row(0);
        const seen = { ...textOf(row), words: [...row.words.subarray(0, emulator.cursor.x * 3)] };
        emulator.write('\r\n');
        return seen;
      });
      const kept = [...emulator.history.backwards()].map((row) => ({ ...textOf(row), words: [...row.words] }));
      expect(kept).toEqual(shown.reverse().slice(0, 20));
    }),
  );
});

test('the text that is kept of rows is never stale', () => {
  const csi = fc
    .tuple(fc.constantFrom('', 1, 2, 3), fc.constantFrom(...'ABDHJKLMPSTX@b'))
    .map((all) => `\x1b[${all.join('')}`);
  const others = ['\x1bM', '\x1bc', '\x1b#8', '\x1b[2;3r', '\x1b[?1049h', '\x1b[?1049l', '\x1b[?2026h', '\x1b[?2026l'];
  const piece = fc.oneof(csi, fc.constantFrom('a', 'abcdefg', '語', '\u0301', '\r\n', '\b', ...others));
  const size = fc.record({ cols: fc.integer({ min: 2, max: 9 }), rows: fc.integer({ min: 1, max: 5 }) });
  const step = fc.oneof({ arbitrary: fc.array(piece, { maxLength: 3 }), weight: 9 }, size);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const emulator = new Emulator({ cols: 6, rows: 4 }, 0);
      for (const one of steps) {
        if (Array.isArray(one)) emulator.write(one.join(''));
        else emulator.resize(one);
        const rows = Array.from({ length: emulator.size.rows }, (_, y) => textOf(emulator.row(y)));
        expect(emulator.textRows()).toEqual(rows);
      }
      emulator.dispose();
    }),
    { numRuns: 100 },
  );
});

test('a smaller screen moves its rows into the history', () => {
  const emulator = new Emulator(SIZE, 100);
  const lines = Array.from({ length: 9 }, (_, index) => String(index).repeat(30));
  emulator.write(lines.map((line) => `${line}\r\n`).join(''));
  emulator.resize({ cols: 10, rows: 3 });
  const rows = [...[...emulator.history.backwards()].reverse().map(textOf), ...emulator.textRows()];
  expect(rows.map(({ text }) => text).join('')).toBe(lines.join(''));
});
