import path from 'node:path';
import { expect, test } from 'vitest';
import { driverFileFor } from '../../../src/core/agents/command/driver-files.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

const CLEAN = `working = 'esc to stop'\nneeds_you = ['Allow\\?', 'Pick one']\nidle = '^> $'\nresume = 'aider --restore'\n`;

function load(files: Record<string, string>, command: string) {
  const dir = scratchDir();
  for (const [name, text] of Object.entries(files)) writeFile(path.join(dir, name), text);
  return driverFileFor(command, dir);
}

test('a file is for the program that it is named after, or for the commands that it matches', () => {
  const files = { 'aider.toml': CLEAN, 'z.toml': `match = 'run\\s+bot'\nresume = 'z'`, 'notes.txt': 'not toml' };
  const commands = ['aider', 'cd x && A=1 /opt/aider --yes', 'npm run  bot', 'raider'];
  expect(commands.map((command) => load(files, command).resume)).toEqual([
    'aider --restore',
    'aider --restore',
    'z',
    undefined,
  ]);
});

test('a file saved with a BOM, CRLF and other spellings of its keys reads like a clean one', () => {
  const saved = `\ufeff\n${CLEAN.replace('needs_you', 'Needs-You')}`.replaceAll('\n', '\r\n');
  expect(load({ 'Aider.TOML': saved }, 'aider')).toEqual(load({ 'aider.toml': CLEAN }, 'aider'));
});

test.each([
  ["idle = '>'\nworking = busy", /bad\.toml:2: invalid value/],
  ['\n\nidle = "\\d"', /bad\.toml:3: .*single quotes/],
  ["idle = '>'\nworkin = 'x'", /bad\.toml:2: unknown key "workin"; the keys are/],
  ["idle = [\n  'a',\n  '(b',\n]", /bad\.toml:3: Invalid regular expression/],
  ['\nidle = 3', /bad\.toml:2: idle must be a pattern/],
  ["resume = ['a']", /bad\.toml:1: resume must be a command line/],
])('a bad file gives its name, line and cause: %j', (text, message) => {
  expect(() => load({ 'bad.toml': text }, 'bad')).toThrow(message);
});
