// What programs and a far tmux print, and what is stored of it.
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseReport } from '../../src/core/agents/reports.ts';
import { ControlParser, type ControlEvent } from '../../src/core/machines/ssh/tmux/parser.ts';
import { textOf } from '../../src/core/terminal/cells.ts';
import { Emulator } from '../../src/core/terminal/emulator.ts';
import { indexRows } from '../../src/core/terminal/history.ts';
import { Capture } from '../../src/core/terminal/shells/capture.ts';
import { chunking, chunksOf, fuzz, mutated, wordsOf } from './fuzzing.ts';

const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;
const PRINTED = [
  ...'a \r\n\b\t\x07\x18語😀\u0301',
  '\r\n',
  '\x1b',
  '\x1b[',
  '\x1b]',
  '\x1bP',
  '\x1b\\',
  '\x1b[K',
  '\x1b[2K',
  '\x1b[G',
  '\x1b[31m',
  '\x1b[48;2;1;2;3m',
  '\x1b[?2004l',
  '👩‍💻',
];
const FORGED = ['\x1b]7770;guess;end;id;0;/\x07', '\x1b]7770;k3y;end;old;0;/\x07', ']7770;k3y;end;no;0;/\x07'];
const printed = mutated(wordsOf([...PRINTED, ...FORGED], 20), PRINTED).filter((text) => !/k3y;\w+;id/.test(text));

function captured(chunks: string[]) {
  const seen = { output: '', screen: '' };
  const show = (text: string) => (seen.screen += text);
  const capture = new Capture({ key: 'k3y', id: 'id', echo: '', show, onOutput: (text) => (seen.output += text) });
  capture.hide();
  for (const chunk of chunks) capture.take(chunk);
  return { ...seen, code: capture.exitCode };
}

fuzz(
  'run markers: no output hides or forges the end, or depends on where it is cut',
  fc.tuple(printed, printed, fc.nat(255), chunking),
  ([before, output, code, cuts]) => {
    const rest = `\x1b]7770;k3y;start;id\x07${output}\x1b]7770;k3y;end;id;${code};/\x07$ `;
    const whole = captured([before + rest]);
    expect(whole.code).toBe(code);
    expect(whole.screen.endsWith(rest)).toBe(true);
    expect(whole.output).not.toMatch(CONTROL);
    const decoder = new TextDecoder('utf8', { ignoreBOM: true });
    const chunks = chunksOf(Buffer.from(before + rest), cuts).map((chunk) => decoder.decode(chunk, { stream: true }));
    expect(captured(chunks)).toEqual(whole);
  },
);

function eventsIn(...chunks: Buffer[]): ControlEvent[] {
  const events: ControlEvent[] = [];
  const parser = new ControlParser((event) => events.push(event));
  for (const chunk of chunks) parser.write(chunk);
  return events;
}

const TMUX = [
  '%output %1 ',
  '%begin 1 2 1\n',
  '%end 1 2 1\n',
  '%error 1 2 1\n',
  '%begin 1 3 0\n',
  '%end 1 3 0\n',
  '%window-close @1\n',
  '%session-changed $0 a\n',
  '\\033',
  '\\134',
  '\\',
  'é',
  'a',
  ' ',
  '\n',
];
const octal = (byte: number) =>
  byte < 32 || byte === 92 ? `\\${byte.toString(8).padStart(3, '0')}` : String.fromCharCode(byte);

fuzz(
  'tmux control mode: any stream reads the same however it is cut, and damage ends with its line or block',
  fc.tuple(mutated(wordsOf(TMUX, 20), TMUX), fc.uint8Array(), chunking),
  ([damaged, bytes, cuts]) => {
    const stream = Buffer.from(damaged);
    expect(eventsIn(...chunksOf(stream, cuts))).toEqual(eventsIn(stream));
    const next = Buffer.from(`\n%output %7 ${[...bytes].map(octal).join('')}\n`, 'latin1');
    const events = eventsIn(Buffer.from(damaged.replaceAll('%begin', '')), ...chunksOf(next, cuts));
    expect(events.at(-1)).toEqual({ kind: 'output', pane: '%7', bytes: Buffer.from(bytes) });
  },
);

const SIZE = { cols: 12, rows: 3 };
const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(3), fc.nat(255))), { maxLength: 4 });

fuzz(
  'scrollback: a damaged file loads as text, which reads the same by rows and by cells',
  fc.tuple(
    wordsOf(
      PRINTED.filter((one) => !/^\x1b.?$/.test(one)),
      80,
    ),
    damage,
    fc.nat(3),
    fc.integer({ min: 2, max: 20 }),
  ),
  ([text, changes, cut, cols]) => {
    const [first, second] = [new Emulator(SIZE, 100), new Emulator(SIZE, 100)];
    first.write(text);
    const bytes = Buffer.concat(first.packedRows());
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    second.load(bytes.subarray(0, bytes.length - cut));
    second.resize({ ...SIZE, cols });
    for (const row of second.textRows()) expect(row.text).not.toMatch(CONTROL);
    for (const block of second.history.lend()) {
      const rows = indexRows(block);
      for (let at = 0; at < block.count; at++) {
        expect(textOf(rows.cells(at)).text).not.toMatch(CONTROL);
        if (changes.length === 0) expect(rows.text(at).trimEnd()).toBe(textOf(rows.cells(at)).text.trimEnd());
      }
    }
    for (const emulator of [first, second]) emulator.dispose();
  },
);

const FIELDS = [
  'state=working',
  'state=blocked',
  'state=done',
  ':kind=auth',
  ':kind=question',
  ':id=startup/trust',
  ':app=a',
  ':',
  '=',
];
const message = mutated(wordsOf(PRINTED), ['x'.repeat(499)]).map(
  (text) => `:msg=${Buffer.from(text).toString('base64')}`,
);

fuzz(
  'state reports: whatever one says, its text is a short line',
  mutated(
    fc.tuple(wordsOf(FIELDS, 4), message).map((parts) => parts.join('')),
    FIELDS,
  ),
  (data) => {
    const report = parseReport(data);
    if (report?.kind === 'report') expect(report.text ?? '').toMatch(/^[^\p{Cc}\p{Cs}]{0,500}$/u);
  },
);
