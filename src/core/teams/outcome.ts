// A task's entry in the report. It passes on what Octopus saw, never on what its agent said.
import type { Run } from '../runs/run.ts';
import type { TeamTask } from './plan.ts';
import type { Spent, TaskOutcome } from './progress.ts';

export const spentBy = (run: Run | undefined): Spent => ({
  tokens: run?.usage.tokens ?? null,
  costUsd: run?.usage.isCostPartial ? null : (run?.usage.costUsd ?? null),
});

export const skipped = ({ id, to }: TeamTask, reason: string): TaskOutcome => ({
  id,
  card: to,
  status: 'skipped',
  verified: false,
  reason,
  result: '',
  evidence: {},
  checks: [],
  attempts: 0,
  seconds: 0,
  usage: spentBy(undefined),
  refused: [],
});

export const unstarted = (task: TeamTask, reason: string): TaskOutcome => ({
  ...skipped(task, reason),
  status: 'failed',
});

export function outcomeOf(task: TeamTask, run: Run, isStrict = false): TaskOutcome {
  const { result, attempt, createdAt } = run;
  if (!result) return unstarted(task, 'It did not end.');
  const { status, verified, reason, text, evidence, checks, at } = result;
  const isTooLax = status === 'done' && !verified && isStrict;
  return {
    ...skipped(task, ''),
    status: status === 'done' && !isTooLax ? 'passed' : 'failed',
    verified,
    reason: isTooLax ? `${reason} --strict fails such a task.` : reason,
    result: text,
    evidence,
    checks: checks.map(({ command, exitCode, output }) => ({ command, exitCode, output })),
    attempts: attempt,
    seconds: (at - createdAt) / 1000,
    usage: spentBy(run),
  };
}

/** A task that had passed, and has not passed its checks at the team's end. */
export const overturned = (before: TaskOutcome, reason: string, checks = before.checks): TaskOutcome => ({
  ...before,
  status: 'failed',
  verified: false,
  reason,
  checks,
});
