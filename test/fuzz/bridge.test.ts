// Calls and answers on the socket, from both of their ends, and command lines.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import type { Sources } from '../../src/bridge/params.ts';
import { optionsOf, parse, readInput } from '../../src/bridge/parse.ts';
import { decodeCall, decodeOutput, encodeCall, encodeOutput } from '../../src/bridge/wire.ts';
import { checkJsonSize } from '../../src/core/json-size.ts';
import { shellWord } from '../../src/core/text.ts';
import { TABLE } from '../../src/table.ts';
import { argumentsOf } from '../../src/tui/palette/line.ts';
import { ROOT, scrubbedEnv } from '../support/scratch.ts';
import { fuzz, mutated, orRefusal, wordsOf } from './fuzzing.ts';

const PIECES = [...'a0 \n\t\\%"\'$`*-=é😀\x01\x7f', '\\c', '\\0', '\\n', '%s', '%b', '--', 'octo-end-of-input'];
const word = wordsOf(PIECES, 5);
const call = fc.record({
  program: fc.constantFrom('octo' as const, 'octopus' as const),
  secret: word,
  cwd: word,
  args: fc.array(word),
  stdin: fc.oneof(
    fc.constantFrom('terminal' as const, 'unread' as const),
    word.map((text) => Buffer.from(`${text}\0`)),
  ),
  env: fc.option(fc.dictionary(fc.constantFrom('A', 'b c', '__proto__'), word), { nil: undefined }),
});
const body = mutated(
  call.map((one) => String(encodeCall(one))),
  [...'\0iv=9', '\0\0', '0x1', '\0octo-end-of-input'],
);

fuzz('frames: a damaged call is refused, or is a call that survives the wire', body, async (text) => {
  const read = await orRefusal(() => decodeCall(Buffer.from(text)));
  if (read) expect(decodeCall(encodeCall(read))).toEqual(read);
});

const SHELLS = ['dash', 'bash', 'zsh'].filter((name) => fs.existsSync(`/bin/${name}`));
/** Runs a line with the functions of bin/octo. */
const inShell = (shell: string, line: string, args: string[], input?: string) =>
  execFileSync(
    `/bin/${shell}`,
    ['-c', `octo_program=octopus; . ${shellWord(path.join(ROOT, 'bin/octo'))}; ${line}`, 'sh', ...args],
    {
      argv0: 'sh',
      env: scrubbedEnv('/nonexistent'),
      input,
    },
  );

const output = fc
  .tuple(fc.constantFrom(0, 2040), fc.array(fc.oneof(word, fc.uint8Array())))
  .map(([padding, parts]) => Buffer.concat(['x'.repeat(padding), ...parts].map((part) => Buffer.from(part))));

fuzz(
  'frames: in each shell, octo sends any arguments and prints any bytes unchanged',
  fc.tuple(fc.constantFrom(...SHELLS), fc.array(word), output),
  ([shell, args, bytes]) => {
    expect(decodeCall(inShell(shell, 'octo_plain_call "$@"', args)).args).toEqual(args);
    const frames = encodeOutput('o', bytes);
    expect(Buffer.concat(frames.split('\n').map(decodeOutput)).equals(bytes)).toBe(true);
    expect(inShell(shell, 'octo_frames', [], `nname\n\n${frames}x0\n`).toString('hex')).toBe(bytes.toString('hex'));
  },
  40,
);

const VALUES = [
  'x',
  '0',
  '1.5',
  '-1',
  '1e999',
  '9'.repeat(20),
  '80x24',
  '15m',
  'a=b',
  '=',
  '{',
  'null',
  '[]',
  '',
  '-',
  '--',
  'http://[',
  '2026-13-45',
  '__proto__',
  'constructor',
  '\u2028',
  '%',
];
const value = fc.oneof(fc.constantFrom(...VALUES), word);
const lineOf = (command: (typeof TABLE)[number]) => {
  const option = fc.constantFrom('-w', '--json', ...Object.keys(optionsOf(command)).map((name) => `--${name}`));
  const part = fc.oneof(
    value,
    option,
    fc.tuple(option, value),
    fc.tuple(option, value).map((pair) => pair.join('=')),
  );
  return fc.array(part, { maxLength: 6 }).map((parts) => [...command.name.split(' '), ...parts.flat()]);
};
const sources = { card: () => ({}), onlyCard: () => ({}), stdin: () => Buffer.from('x') } as unknown as Sources;

fuzz(
  "command lines: any values for a command's own options are read or refused",
  fc.constantFrom(...TABLE.keys()).chain((at) => lineOf(TABLE[at])),
  async (line) => {
    const input = await orRefusal(() => readInput(parse(TABLE, line, 'octo'), sources, 'octo'));
    JSON.stringify(input, (_, one) => (typeof one === 'number' && expect(one).not.toBeNaN(), one));
  },
  3000,
);

fuzz(
  'command lines: the palette splits one as sh does',
  wordsOf([...'ab \'"\\é', '\\"', "''"]),
  (text) => {
    const script = `printf '%s\\0' . ${text}`;
    let printed;
    try {
      printed = execFileSync('/bin/sh', ['-c', script], { stdio: 'pipe', encoding: 'utf8' });
    } catch {
      return;
    }
    // It drops a backslash that is still waiting for its character.
    if (!text.endsWith('\\')) expect(argumentsOf(text)).toEqual(printed.split('\0').slice(1, -1));
  },
  60,
);

const depthOf = (one: unknown): number =>
  one && typeof one === 'object' ? 1 + Math.max(0, ...Object.values(one).map(depthOf)) : 0;

fuzz(
  'JSON: it is refused from 101 levels, whatever its strings hold',
  fc.tuple(wordsOf([...'[]{}"\\,']), fc.jsonValue()),
  (pair) => {
    const nested = (depth: number, more = depth - depthOf(pair)) =>
      '['.repeat(more) + JSON.stringify(pair) + ']'.repeat(more);
    checkJsonSize(nested(100), 'It');
    expect(() => checkJsonSize(nested(101), 'It')).toThrow('more than 100 deep');
  },
);
