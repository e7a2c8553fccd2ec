// Time that grows faster than the text. Each reader gets a few of its own words, repeated, between a few others.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seconds } from '../../src/bridge/params.ts';
import { parse } from '../../src/bridge/parse.ts';
import { parseFlags } from '../../src/core/agents/flags.ts';
import { closed } from '../../src/core/agents/messages.ts';
import { parseReport } from '../../src/core/agents/reports.ts';
import { NO_RULES, readScreen } from '../../src/core/agents/screen.ts';
import { gistOf } from '../../src/core/alerts/endings.ts';
import { parseDefinition } from '../../src/core/definitions/parse.ts';
import { allows } from '../../src/core/definitions/tools.ts';
import { parseDiff } from '../../src/core/files/git-diff.ts';
import { ControlParser } from '../../src/core/machines/ssh/tmux/parser.ts';
import { merge } from '../../src/core/notes/merge.ts';
import { keyNamed } from '../../src/core/store/setting-keys.ts';
import { allows as ruleAllows } from '../../src/core/teams/allow.ts';
import { parseNodes } from '../../src/core/teams/source.ts';
import { fillCommand } from '../../src/core/teams/template.ts';
import { Emulator } from '../../src/core/terminal/emulator.ts';
import { encodeKeys } from '../../src/core/terminal/key-names.ts';
import { Capture } from '../../src/core/terminal/shells/capture.ts';
import { asSeen, barred, oneLine } from '../../src/core/text.ts';
import { readCommandLine } from '../../src/portals/gcloud/command-line.ts';
import { fileUses } from '../../src/portals/gcloud/local-files.ts';
import { verdictOn } from '../../src/portals/gcloud/verdict.ts';
import { TABLE } from '../../src/table.ts';
import { Decoder } from '../../src/tui/input/decoder.ts';
import { argumentsOf } from '../../src/tui/palette/line.ts';
import { wrap } from '../../src/tui/screen/text.ts';
import { alertLines } from '../../src/tui/views/alert.ts';
import { chunksOf, LONG_MS, within, wordsOf } from './fuzzing.ts';

const inChunks = (text: string, take: (chunk: Buffer) => unknown) => chunksOf(Buffer.from(text), [4096]).forEach(take);
const ESCAPES = [
  '\x1b',
  '[',
  ']',
  'P',
  '1',
  ';',
  'a',
  'm',
  '\r',
  '\n',
  '\b',
  '\x07',
  '\u0301',
  '\x1b[200~',
  '\x1b[201~',
];
const PROSE = [...'a1 \n\t?.*_`#>|-[]()<&\\', '```', '**', '](', '://', '\u0301', '\u2800', '😀'];
const leaf = { commands: {}, flags: { '--format': 'value', '--source': 'value' } };
const TREE = {
  commands: { container: { commands: { clusters: { commands: { list: leaf }, flags: {} } }, flags: {} } },
  flags: {},
};

const READERS: Record<string, [words: string[], read: (text: string) => unknown]> = {
  keys: [ESCAPES, (text, decoder = new Decoder()) => inChunks(text, (chunk) => decoder.feed(chunk))],
  'run markers': [
    [...ESCAPES, '\x1b]7770;k;start;i\x07'],
    (text) => {
      const capture = new Capture({ key: 'k', id: 'i', echo: '', show() {}, onOutput() {} });
      capture.hide();
      inChunks(text, (chunk) => capture.take(String(chunk)));
      capture.output.drop();
    },
  ],
  terminals: [ESCAPES, (text) => new Emulator({ cols: 80, rows: 24 }, 100).write(text)],
  'tmux control mode': [
    ['%output %1 ', '%begin 1', '%end 1', '\\', '0', ' ', '\n'],
    (text, parser = new ControlParser(() => {})) => inChunks(text, (chunk) => parser.write(chunk)),
  ],
  'state reports': [['state=working', ':', '=', 'a', 'msg=', 'MSAg'], parseReport],
  'key names': [
    ['C-', 'ctrl+', 'a', '-', '^'],
    (text) => [keyNamed(text), encodeKeys([text], { applicationCursorKeysMode: false })],
  ],
  'command lines': [[...'a -=\'"\\', '--json ', '-w '], (text) => parse(TABLE, ['ask', ...argumentsOf(text)], 'octo')],
  "agents' flags": [[...'a-=\n'], (text) => parseFlags([text], () => 1)],
  seconds: [[...'1.sx'], (text) => seconds.read([text], '', undefined)],
  'front matter': [
    [...'a: \n#-[](),"\'*&', 'tools:', '\ntools: ', '\nname: '],
    (text) => parseDefinition(`---\ndescription: a\n${text}\n---`, ''),
  ],
  'tool names': [['mcp__', '__', '_', 'a', '\n'], (text) => allows(['a'], text)],
  'team files': [[...'a: \n#-[]{},"\'*&?', '- ', ': '], parseNodes],
  templates: [
    [...'a \'"\\$({;§', '${', 'sh ', '-c ', 'eval ', ' -a', '/'],
    (text) => fillCommand(text.split(/(§)/).map((part) => (part === '§' ? { value: 'v' } : part))),
  ],
  'allow rules': [[...'a *;/'], (text) => ruleAllows('a*a*a*b', text)],
  gcloud: [
    [...'a-_^,=/ {(', 'projects/', 'value(', '--format=', '--source=', '\0', '-file', 'local-'],
    (text) => {
      const line = readCommandLine(['container', 'clusters', 'list', ...text.split('\0')], TREE);
      return [verdictOn(line), fileUses(line)];
    },
  ],
  messages: [[...PROSE, '@', '$', '/'], (text) => [oneLine(text), asSeen(text), barred(text), closed(text)]],
  alerts: [PROSE, (text) => [gistOf({ kind: 'done', text }), alertLines({ text })]],
  screens: [
    [...'a :?.\n─', '(y/n', 'password', 'press enter', '(y)es/(n)o', 'enter', '1.'],
    (text) => readScreen(text, NO_RULES, true),
  ],
  wrapping: [PROSE, (text) => wrap(text, 80)],
  diffs: [['@@ -', '1', ' ', '+', '\n', 'diff --git ', 'a/', '"'], (text) => parseDiff(text)],
  notes: [[...'ab\n'], (text) => merge(text, `a\n${text}`, text.replaceAll('a', 'b'))],
};

/** Processor time, which other work on the machine hardly changes. A refusal is as good as a result. */
function costOf(read: () => unknown): number {
  const before = process.cpuUsage();
  try {
    within(20_000, read);
  } catch (error) {
    if (error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return Infinity;
  }
  return process.cpuUsage(before).user / 1000;
}

for (const [name, [words, read]] of Object.entries(READERS)) {
  test.runIf(LONG_MS)(`growth: ${name}`, { timeout: 300_000 + LONG_MS }, () => {
    const shape = fc.tuple(wordsOf(words, 3), wordsOf(words, 3).filter(Boolean), wordsOf(words, 3));
    const property = fc.property(shape, ([start, middle, end]) => {
      const cost = (length: number) => costOf(() => read(start + middle.repeat(length / middle.length) + end));
      // Four times the text takes four times as long, or sixteen times.
      const isSteep = (small = cost(15_000)) => small === Infinity || (small > 10 && cost(60_000) > 11 * small);
      expect(isSteep() && isSteep()).toBe(false);
    });
    fc.assert(property, { numRuns: Infinity, interruptAfterTimeLimit: LONG_MS, endOnFailure: true });
  });
}
