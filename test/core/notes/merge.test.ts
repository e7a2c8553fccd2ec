import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merge } from '../../../src/core/notes/merge.ts';

const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

test('what either side added stays, and what either side removed goes', () => {
  const fate = fc.record({ isKept: fc.boolean(), addsAfter: fc.boolean() });
  fc.assert(
    fc.property(fc.array(fc.tuple(fate, fate)), (fates) => {
      const edit = (side: number) =>
        fates.flatMap((both, at) => [
          ...(both[side].isKept ? [`base ${at}`] : []),
          ...(both[side].addsAfter ? [`side ${side} ${at}`] : []),
        ]);
      const base = fates.map((_, at) => `base ${at}`);
      const [mine, theirs] = [edit(0), edit(1)];
      const merged = merge(text(base), text(mine), text(theirs)).split('\n').slice(0, -1);
      for (const [own, other] of [
        [mine, theirs],
        [theirs, mine],
      ]) {
        expect(merged.filter((line) => own.includes(line))).toEqual(
          own.filter((line) => line.startsWith('side') || other.includes(line)),
        );
      }
      expect(merged.filter((line) => !mine.includes(line) && !theirs.includes(line))).toEqual([]);
    }),
  );
});

test.each([
  ['both change one line', 'a\n', 'mine\n', 'theirs\n', 'mine\ntheirs\n'],
  ['the last line has no end', 'a', 'a\nmine', 'a\ntheirs', 'a\nmine\ntheirs'],
  ['the editor saved with CRLF', 'a\nb\n', 'A\r\nb\r\n', 'a\nb\nc\n', 'A\r\nb\r\nc\n'],
])('merging when %s', (_, base, mine, theirs, merged) => {
  expect(merge(base, mine, theirs)).toBe(merged);
});
