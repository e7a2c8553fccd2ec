// What the fuzzers, and a search of the regular expressions, have found.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { seconds } from '../../src/bridge/params.ts';
import { decodeCall } from '../../src/bridge/wire.ts';
import { readOrEmpty } from '../../src/core/agents/chat/trust.ts';
import { entryOf } from '../../src/core/agents/codex/chat-items.ts';
import { projectServers } from '../../src/core/agents/codex/tool-limits.ts';
import { summary } from '../../src/core/agents/reports.ts';
import { NO_RULES, readScreen } from '../../src/core/agents/screen.ts';
import { parseDefinition } from '../../src/core/definitions/parse.ts';
import { allows } from '../../src/core/definitions/tools.ts';
import { parseDiff } from '../../src/core/files/git-diff.ts';
import { LOCAL_FILES } from '../../src/core/machines/local-files.ts';
import { keyNamed } from '../../src/core/store/setting-keys.ts';
import { statementsIn, withValue } from '../../src/core/store/toml-edit.ts';
import { parseNodes } from '../../src/core/teams/source.ts';
import { Emulator } from '../../src/core/terminal/emulator.ts';
import { screenObstacle, UNSEEN } from '../../src/core/terminal/shells/prompt-state.ts';
import { holdsInOrder } from '../../src/core/text.ts';
import { Decoder } from '../../src/tui/input/decoder.ts';
import { csiInput } from '../../src/tui/input/sequences.ts';
import { scratchDir } from '../support/scratch.ts';
import { within } from './fuzzing.ts';

const SCRIPT = 'chromium = """\nmouse = true\n[keys]\n"""\n';

test.each([
  ['a line of a long text is no setting', SCRIPT, 'mouse', false, `${SCRIPT}mouse = false\n`],
  ['and is not taken out as one', SCRIPT, 'mouse', undefined, SCRIPT],
  ['a table in braces gets a value', 'keys = { a = "x" }\n', 'keys.b', 'y', 'keys = { b = "y", a = "x" }\n'],
  ['and changes one', 'keys = { a = "x", b = "y" }\n', 'keys.b', 'z', 'keys = { a = "x", b = "z" }\n'],
  ['and loses one', 'keys = { a = "x", b = "y" }\n', 'keys.b', undefined, 'keys = { a = "x" }\n'],
  ['a list of any length is one value', `a = [\n${'1,\n'.repeat(200)}] # c\n`, 'a', 2, 'a = 2 # c\n'],
])('editing settings: %s', (_, text, name, value, edited) => expect(withValue(text, name, value)).toBe(edited));

test('in front matter, a word that starts with * is no alias', () => {
  const text = '---\nname: a\ndescription: [*new*]\ntools:\n- Read\n- *a\n---';
  expect(parseDefinition(text, '')).toMatchObject({ description: '[*new*]', tools: ['Read', '*a'] });
});

test('in front matter, "tools:" on the second line of a quoted text is no list, unless the quote never ends', () => {
  const toolsAfter = (end: string) =>
    parseDefinition(`---\nname: a\ndescription: "It has\n  tools: Read${end}\n---`, '').tools;
  expect([toolsAfter('"'), toolsAfter('')]).toEqual([null, ['Read']]);
});

test.each(['\x1b]1', '\x1b_Gi='])("a terminal's overlong answer is not cut inside a character", (start) => {
  const keys = new Decoder().feed(Buffer.from(`${start}${'x'.repeat(511)}😀😀`));
  expect(keys).toMatchObject([{ name: '😀' }]);
});

test('a summary is not cut inside a character', () => {
  expect(summary(`${'x'.repeat(499)}😀`)).toBe('x'.repeat(499));
});

test('Ctrl and a dotted capital I is one character', () => {
  expect(csiInput('304;5', 'u')).toMatchObject({ name: 'i' });
});

test('a mouse report of column 0 is at the edge, and not beyond it', () => {
  expect(csiInput('<32;0;0', 'M')).toMatchObject({ x: 0, y: 0 });
});

test('a letter that is two in its other case names no key there', () => {
  expect(['C-İ', 'S-ß', 'ß'].map(keyNamed)).toEqual([undefined, undefined, 'ß']);
});

test('rows of a damaged scrollback that hold a control, or no character, are left out', () => {
  const emulator = new Emulator({ cols: 9, rows: 3 }, 9);
  emulator.load(Buffer.from('\0a\x1b\0' + '\0\x02\xff\xff\x5f\0\0' + '\0good\0', 'latin1'));
  expect(emulator.textRows().map(({ text }) => text)).toEqual(['good', '', '']);
});

test('a call of nothing but empty words is refused before they fill the memory', () => {
  const body = Buffer.concat([Buffer.from('octo\0\0/\0\x0030000000\0'), Buffer.alloc(30_000_000)]);
  expect(() => decodeCall(body)).toThrow('at most 500000 words');
});

test("a project's file that has no end is an error, and does not pass for none", async () => {
  const dir = scratchDir();
  fs.mkdirSync(path.join(dir, '.codex'));
  for (const name of ['.mcp.json', '.codex/config.toml']) fs.symlinkSync('/dev/zero', path.join(dir, name));
  await expect(readOrEmpty(LOCAL_FILES, path.join(dir, '.mcp.json'))).rejects.toThrow('at most 64 MB');
  await expect(projectServers(LOCAL_FILES, [dir])).rejects.toThrow('at most 64 MB');
  expect(await readOrEmpty(LOCAL_FILES, '/dev/null')).toBe('');
});

const many = (text: string) => text.repeat(1_000_000 / text.length);
const refusal = (read: () => unknown) => () =>
  expect(read).toThrow(/must be a number|nested more|front matter is over/);
const spot = (before: string) => ({ before, above: '', hasTextAfter: false });

// Each takes milliseconds, where a pattern that goes back over the text takes from minutes to years.
test.each(
  Object.entries({
    "zsh's continuation prompt": () =>
      screenObstacle({ ...UNSEEN, prompt: spot('$ ') }, { spot: spot('heredocdquote'.repeat(60)) } as never),
    'a question on a screen': () => readScreen(`press enter${many(' ')}!`, NO_RULES, true),
    "Codex's diff": () => entryOf({ type: 'fileChange', changes: [{ path: 'a', diff: `${many('\n')}a` }] }, true),
    "git's diff": () => parseDiff(`@@ -${many('1')}`),
    "a tool's name": () => allows(['a'], `${many('mcp__')}\n`),
    'an address that is waited for': () => expect(holdsInOrder(many('/'), '/*/*/*a'.split('*'))).toBe(false),
    'a line of settings': () => statementsIn(`a = 1${many(' ')}\n${many(' ')}`),
    'a number of seconds': refusal(() => seconds.read([`${many('1')}x`], '', undefined)),
    'front matter': refusal(() => parseDefinition(`---\nname: ${many(']')}\n---`, '')),
    'a team file': refusal(() => parseNodes(many('['))),
  }),
)('reading comes to an end: %s', (_, read) => void within(20_000, read));
