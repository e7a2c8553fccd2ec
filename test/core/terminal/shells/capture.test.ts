import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Capture } from '../../../../src/core/terminal/shells/capture.ts';

const START = '\x1b]7770;key;start;id\x07';
const END = '\x1b]7770;key;end;id;3;/dir\x07';

afterEach(() => void vi.useRealTimers());

function capturing() {
  const seen = { output: '', screen: '' };
  const capture = new Capture({
    key: 'key',
    id: 'id',
    echo: '<command>',
    show: (text) => (seen.screen += text),
    onOutput: (text) => (seen.output += text),
  });
  capture.hide();
  return { seen, capture };
}

function cut(...chunks: string[]) {
  const { seen, capture } = capturing();
  for (const chunk of chunks) capture.take(chunk);
  return { ...seen, code: capture.exitCode };
}

test.each([
  ['line ends', 'a\r\nb\r\r\n\r\nc', 'a\nb\n\nc'],
  ['tabs and wide characters', 'a\t語\r\n', 'a\t語\n'],
  ['colours, links and images', '\x1b[1;31ma\x1b(B\x1b]8;;x\x1b\\b\x1bPq#0\x1b\\\x07', 'ab'],
  ['a progress bar', 'start\r\n 10%\r 50%\r100%\r\n', 'start\n100%\n'],
  ['a bar that erases itself', 'working\r\x1b[Kdone\r\nworking\x1b[2K\x1b[1G', 'done\n'],
  ['a spinner and overstrike', 'wait |\b/\b-\bok b\bb _\bu 😀\b!', 'wait ok b u !'],
  ['a string sequence that never ends', 'a\x1b]junk\r\nb\x1b]', 'a\nb'],
  ['marks of others', `\x1b]7770;key;end;old;0;/\x07\x1b]7770;guess;end;id;0;/\x07${START}a`, 'a'],
])('output is plain text: %s', (_, raw, output) => {
  expect(cut(`typed${START}${raw}${END}prompt`)).toMatchObject({ output, code: 3 });
});

test('the typed line is replaced by the command, and its mode changes still reach the screen', () => {
  const { screen } = cut(`. file\x1b[3D\x1b]2;title\x07\r\n\x1b[?2004l\x1b>${START}out${END}$ `);
  expect(screen).toBe(`\x1b[?2004l\x1b>${START}<command>out${END}$ `);
});

test('a line that started nothing is shown after all', () => {
  const { seen, capture } = capturing();
  capture.take('. file\r\ndenied\r\n');
  capture.reveal();
  capture.take('$ ');
  expect(seen).toEqual({ screen: '. file\r\ndenied\r\n$ ', output: '' });
});

test('an unfinished line is passed on after a pause, and only once', () => {
  vi.useFakeTimers();
  const { seen, capture } = capturing();
  capture.take(`${START}Name: `);
  expect(seen.output).toBe('');
  vi.runAllTimers();
  expect(seen.output).toBe('Name: ');
  capture.take('Ada\r\n0%');
  vi.runAllTimers();
  capture.take(`\r100%${END}`);
  expect(seen.output).toBe('Name: Ada\n0%\n100%');
});

test('a line of any length streams', () => {
  const { seen, capture } = capturing();
  capture.take(START);
  for (let count = 0; count < 1000; count++) capture.take('x'.repeat(5000));
  expect(seen.output.length).toBe(5_000_000);
  capture.take(END);
});

test('where the stream is cut makes no difference, and nothing hides the end', () => {
  const pieces = [
    'a',
    '語',
    '\r',
    '\n',
    '\b',
    '\t',
    '\x07',
    '\x1b',
    '\\',
    '[',
    ']',
    'P',
    '2',
    'K',
    'G',
    ';',
    '\x1b[0m',
  ];
  const noise = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40 });
  fc.assert(
    fc.property(noise, noise, fc.array(fc.nat(150)), (echo, body, places) => {
      const stream = `${echo}${START}${body}${END}$ `;
      const cuts = [0, ...places.toSorted((a, b) => a - b)];
      const whole = cut(stream);
      expect(whole.code).toBe(3);
      expect(whole.output).not.toMatch(/[^\P{Cc}\t\n]/u);
      expect(cut(...cuts.map((from, index) => stream.slice(from, cuts[index + 1])))).toEqual(whole);
      expect(cut(...stream)).toEqual(whole);
    }),
    { numRuns: 500 },
  );
});
