// Merges results by fixed rules. Nothing of when or in what order they came goes in: no number, name, time or usage.
import { counted, oneLine } from '../text.ts';
import { resultText } from './messages.ts';
import type { EndedRun } from './run.ts';

const HEADING = 200;

/** By task, then by result. Runs with the same task and the same result become one entry. */
export function merge(runs: readonly EndedRun[]) {
  const alike = new Map<string, { run: EndedRun; count: number }>();
  for (const run of runs) {
    // A check's output holds timings.
    const bare = { ...run, result: { ...run.result, checks: [] } };
    const key = JSON.stringify([run.task.text, run.definition ?? '', run.task.criteria, resultText(bare)]);
    alike.set(key, { run: bare, count: (alike.get(key)?.count ?? 0) + 1 });
  }
  // By code unit, which no locale changes.
  const entries = [...alike.keys()].sort().flatMap((key) => alike.get(key) ?? []);
  const verified = runs.filter(({ result }) => result.verified).length;
  const sections = entries.map(({ run, count }) => {
    const notes = [run.definition, count > 1 && `${count} alike`].filter(Boolean).join(', ');
    return `## ${oneLine(run.task.text.slice(0, HEADING))}${notes && ` (${notes})`}\n${resultText(run)}`;
  });
  const total = `${counted(runs.length, 'result')}: ${verified} verified, ${runs.length - verified} unverified.`;
  return {
    text: [total, ...sections].join('\n\n'),
    data: {
      ok: runs.every(({ result }) => result.status === 'done'),
      verified: verified === runs.length,
      results: entries.map(({ run: { task, definition = null, result }, count }) => {
        const { status, verified, reason = null, text, evidence } = result;
        return { task: task.text, definition, count, status, verified, reason, text, evidence };
      }),
    },
  };
}
