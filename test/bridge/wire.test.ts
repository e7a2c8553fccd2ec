import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from '../../src/bridge/parse.ts';
import { decodeCall, decodeOutput, encodeCall, encodeOutput } from '../../src/bridge/wire.ts';
import { Failure } from '../../src/core/failure.ts';
import { TABLE } from '../../src/table.ts';

const word = fc.string({ unit: 'binary' }).filter((text) => !text.includes('\0'));
const call = fc.record({
  program: fc.constantFrom('octo', 'octopus'),
  secret: word,
  cwd: word,
  args: fc.array(word),
  stdin: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  printsToTerminal: fc.boolean(),
});

test('a call survives the wire, and no part of one with input passes for the whole', () => {
  fc.assert(
    fc.property(call, fc.nat(), (fields, cut) => {
      const body = encodeCall(fields);
      expect(decodeCall(body)).toEqual({ ...fields });
      expect(() => decodeCall(body.subarray(0, cut % body.length))).toThrow(Failure);
    }),
  );
});

test.each(['dash', 'bash'])('output survives the wire, as read by Node and by %s', (shell) => {
  const bytes = Buffer.concat(
    fc.sample(fc.oneof(fc.uint8Array(), fc.constantFrom('\\c', '\\0', '\n7').map(Buffer.from)), 2000),
  );
  const lines = encodeOutput('o', bytes);
  expect(Buffer.concat(lines.trimEnd().split('\n').map(decodeOutput))).toEqual(bytes);
  expect(execFileSync(shell, ['-c', 'while IFS= read -r f; do printf %b "${f#?}"; done'], { input: lines })).toEqual(
    bytes,
  );
});

test('after a lone --, every word is text', () => {
  const tricky = fc.oneof(word, fc.constantFrom('--', '--json', '--wait', '-w', '--timeout=1', '--help'));
  fc.assert(
    fc.property(fc.array(tricky), (words) => {
      const parsed = parse(TABLE, ['ask', 'Ann', '--', ...words], 'octo');
      expect([parsed.command.name, parsed.words]).toEqual(['ask', { agent: ['Ann'], text: words }]);
    }),
  );
});

test('any command line is parsed or refused as usage', () => {
  const known = fc.constantFrom(
    ...TABLE.flatMap(({ name }) => name.split(' ')),
    '--',
    '-w',
    '--to',
    '--constructor',
    '__proto__',
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(known, known, word), { maxLength: 5 }), (line) => {
      try {
        expect(TABLE).toContain(parse(TABLE, line, 'octo').command);
      } catch (error) {
        expect(error).toMatchObject({ kind: 'usage' });
      }
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['pytest', 'a.py', '--timeout', '5'],
  ['git', 'checkout', '--', 'file'],
  ['printf', '[%s]', 'a b'],
  ['ls', '-h'],
])('an unquoted command is refused where it would be changed: %s', (...command) => {
  expect(() => parse(TABLE, ['run', 'Tests', ...command], 'octo')).toThrow(/quote/);
});
