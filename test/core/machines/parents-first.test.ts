import { expect, test } from 'vitest';
import { parentsFirst } from '../../../src/core/machines/processes.ts';

test('a program comes before its helpers, also when their ids have wrapped round', () => {
  const rows = [
    { pid: 301, parent: 300 },
    { pid: 300, parent: 32_760 },
    { pid: 32_760, parent: 9 },
    { pid: 32_761, parent: 9 },
  ];
  expect(parentsFirst(rows).map(({ pid }) => pid)).toEqual([32_760, 32_761, 300, 301]);
});
