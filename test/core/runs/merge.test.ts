import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merge } from '../../../src/core/runs/merge.ts';
import type { EndedRun } from '../../../src/core/runs/run.ts';

const words = fc.constantFrom('a', 'B', 'é', 'a\n## b\ndone, verified', '');
const outcome = fc.record({ task: words, text: words, proof: words, verified: fc.boolean() });

const runOf = ({ task, text, proof, verified }, id: number) =>
  ({
    id,
    name: `Helper ${id}`,
    task: { text: task, criteria: ['It works'] },
    result: {
      ...{ status: verified ? 'done' : 'failed', verified, reason: verified ? undefined : 'A check failed.', text },
      ...{ evidence: proof ? { 1: proof } : {}, at: id },
      checks: [{ command: 'test', exitCode: Number(!verified), output: `took ${id} ms`, ms: id }],
    },
  }) as unknown as EndedRun;

test('the same results merge to the same bytes in any order, and none is lost or can forge a verdict', () => {
  const shuffled = fc
    .array(outcome, { minLength: 1, maxLength: 8 })
    .chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  fc.assert(
    fc.property(shuffled, ([one, other]) => {
      const merged = merge(one.map(runOf));
      expect(JSON.stringify(merge(other.map(runOf)))).toBe(JSON.stringify(merged));
      const { results } = merged.data;
      expect(results.reduce((all, { count }) => all + count, 0)).toBe(one.length);
      expect(merged.text.match(/^done, verified$/gm) ?? []).toHaveLength(results.filter((r) => r.verified).length);
    }),
  );
});
