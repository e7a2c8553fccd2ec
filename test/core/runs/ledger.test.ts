import { expect, test } from 'vitest';
import { Ledger } from '../../../src/core/runs/ledger.ts';
import { RUN_FORMAT, type Run } from '../../../src/core/runs/run.ts';
import { Journal } from '../../../src/core/store/journal.ts';
import { Records } from '../../../src/core/store/records.ts';
import { scratchDir } from '../../support/scratch.ts';

test('the oldest ended runs go, but for those that open work rests on', () => {
  const dir = scratchDir();
  const journal = new Journal(`${dir}/journal.jsonl`);
  const ledger = new Ledger(new Records<Run>(dir, RUN_FORMAT, journal.report, true), journal);
  const result = { status: 'done', verified: false, text: '', evidence: {}, checks: [], at: 0 };
  const add = (fields: object) =>
    ledger.add({ kind: 'task', parent: null, owner: null, task: { text: '' }, ...fields } as Run, 'Started').run.id;
  const parent = add({ result });
  const open = add({ parent });
  const team = add({ kind: 'group', plan: { tasks: [], cards: {} } });
  const step = add({ parent: team, result });
  const rest = Array.from({ length: 2005 }, () => add({ result }));
  expect(ledger.all().map(({ id }) => id)).toEqual([parent, open, team, step, ...rest.slice(-1998)]);

  const large = [1, 2, 3].map(() => add({ result: { ...result, text: 'x'.repeat(30 * 1024 * 1024) } }));
  expect(ledger.all().map(({ id }) => id)).toEqual([parent, open, team, step, ...large.slice(1)]);
});
