import { expect, onTestFinished, test, vi } from 'vitest';
import { textOf } from '../../src/core/terminal/cells.ts';
import { Emulator, extraAt } from '../../src/core/terminal/emulator.ts';

test.each([
  ['\x1b]11;?\x07\x1b[c', '\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[?1;2c'],
  ['\x1b]10;?;?\x07', '\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\'],
  ['\x1b]4;196;?\x07', '\x1b]4;196;rgb:ffff/0000/0000\x1b\\'],
  ['\x1b[>0q', expect.stringMatching(/^\x1bP>\|Octopus [\d.]+\x1b\\$/)],
  ['\x1b[?2026$p', '\x1b[?2026;2$y'],
  ['\x1b[?u\x1b[>5u\x1b[?u', '\x1b[?0u\x1b[?1u'],
  ['\x1b[18t\x1b[16t\x1b[14t', '\x1b[8;5;20t\x1b[6;16;8t\x1b[4;80;160t'],
  ['\x1b]52;c;?\x07', ''],
])('%j is answered in order, with no client', (query, answer) => {
  const emulator = new Emulator({ cols: 20, rows: 5 }, 0);
  let heard = '';
  emulator.replies.on((reply) => (heard += reply));
  emulator.write(query);
  expect(heard).toEqual(answer);
});

test('a synchronized frame is shown only when whole, or when its program has taken too long', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const emulator = new Emulator({ cols: 20, rows: 5 }, 0);
  const after = (text: string) => (emulator.write(text), textOf(emulator.picture.row(0)).text);
  const begin = '\x1b[?2026h\x1b[2J\x1b[H';
  expect(after(`one${begin}tw`)).toBe('one');
  expect(after(`o\x1b[?2026l${begin}three`)).toBe('two');
  vi.runAllTimers();
  expect(after('')).toBe('three');
});

test('a title is one short line, and comes back after a program has saved and changed it', () => {
  const emulator = new Emulator({ cols: 20, rows: 5 }, 0);
  const after = (text: string) => (emulator.write(text), emulator.title.text);
  expect(after(`\x1b]2;shell\x07\x1b[22;2t\x1b]0;${'v'.repeat(5000)}\x07`)).toHaveLength(200);
  expect(after('\x1b[23;2t')).toBe('shell');
});

test("a link's address is printable ASCII, and only the newest links are kept", () => {
  const emulator = new Emulator({ cols: 20, rows: 5 }, 0);
  const link = (url: string) => `\x1b]8;;${url}\x07x\x1b]8;;\x07`;
  const urlAt = (col: number) => extraAt(emulator.row(0), col)?.link?.url;
  emulator.write(link('http://a/é b') + link(`http://${'a'.repeat(3000)}`));
  expect([urlAt(0), urlAt(1)]).toEqual(['http://a/%c3%a9%20b', undefined]);
  for (let number = 0; number < 2000; number++) emulator.write(`${link(`http://${number}`)}\b`);
  expect([urlAt(0), urlAt(2)]).toEqual([undefined, 'http://1999']);
});

test('a copy that is too long is dropped whole, and the next one is not', () => {
  const emulator = new Emulator({ cols: 20, rows: 5 }, 0);
  const copied = [];
  emulator.copied.on((base64) => copied.push(base64.length));
  for (const length of [1_000_000, 1_100_000, 4]) emulator.write(`\x1b]52;c;${'A'.repeat(length)}\x07`);
  expect([copied, textOf(emulator.row(0)).text]).toEqual([[1_000_000, 4], '']);
});
