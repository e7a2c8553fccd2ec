// The suite gives each fuzzer a few hundred seeded runs. `npm run fuzz` gives it a time, and a new seed.
import vm from 'node:vm';
import fc from 'fast-check';
import { test } from 'vitest';
import { Failure } from '../../src/core/failure.ts';

/** For each fuzzer. It is 0 in the suite. */
export const LONG_MS = Number(process.env.FUZZ_SECONDS ?? 0) * 1000;

export function fuzz<T>(name: string, input: fc.Arbitrary<T>, check: (value: T) => unknown, runs = 300): void {
  test(name, { timeout: 90_000 + LONG_MS }, async () => {
    const length = LONG_MS ? { numRuns: Infinity, interruptAfterTimeLimit: LONG_MS } : { numRuns: runs };
    let count = 0;
    const property = fc.asyncProperty(input, async (value) => void (count++, await check(value)));
    await fc.assert(property, length);
    if (LONG_MS) console.log(`${count} runs`);
  });
}

/** What breaks parsers of any grammar. */
const AWKWARD = [
  ...'\0\r\n\t \x1b\x7f\x85\xa0\u2028\ufeff\u0301"\'\\é語😀İß',
  '\r\n',
  '__proto__',
  'constructor',
  '-1',
  '1e999',
];

export const wordsOf = (words: readonly string[], most = 12): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...words), { maxLength: most, size: 'max' }).map((some) => some.join(''));

/** Texts of the grammar, with parts cut out, doubled or moved, and with its own words or awkward ones put in. */
export function mutated(valid: fc.Arbitrary<string>, words: readonly string[]): fc.Arbitrary<string> {
  const edit = fc.record({
    kind: fc.constantFrom('insert', 'replace', 'double', 'move', 'end'),
    place: fc.nat(),
    length: fc.nat(20),
    word: fc.oneof(fc.constantFrom(...words), fc.constantFrom('', ...AWKWARD)),
  });
  return fc.tuple(valid, fc.array(edit, { maxLength: 4 })).map(([text, edits]) =>
    edits.reduce((sofar, { kind, place, length, word }) => {
      const [all, at] = [[...sofar], place % ([...sofar].length + 1)];
      const [before, part, after] = [all.slice(0, at), all.slice(at, at + length), all.slice(at + length)];
      const results = {
        insert: [before, word, part, after],
        replace: [before, word, after],
        double: [before, part, part, after],
        move: [part, before, after],
        end: [before],
      };
      return results[kind].flat().join('');
    }, text),
  );
}

/** The lengths of a stream's chunks, which repeat. */
export const chunking = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 600 })), {
  minLength: 1,
});

export function chunksOf(bytes: Buffer, lengths: readonly number[]): Buffer[] {
  const chunks = [];
  for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += lengths[chunks.length % lengths.length])));
  return chunks;
}

/** Gives the result, or undefined for a refusal. Anything else that is thrown is a finding. */
export async function orRefusal<T>(read: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

/** Throws if the work is not done by then. A test's own time-out cannot stop a regular expression. */
export const within = <T>(ms: number, work: () => T): T => vm.runInNewContext('work()', { work }, { timeout: ms });
