// Decides what an agent's claim of success is worth.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { exitCodeOfSignal, messageOf } from '../failure.ts';
import { within } from '../limiter.ts';
import { quoted, withoutControls } from '../text.ts';
import { checkLine } from './messages.ts';
import { differences, digests, type Difference, type Place } from './protect.ts';
import type { CheckResult, Claim, Outcome, Run } from './run.ts';
import { snapshotOf } from './snapshot.ts';

const KEPT_OUTPUT = 16 * 1024;
/** For a run with no time limit of its own. */
const LONGEST_CHECK_MS = 60 * 60_000;
/** Something that the check started, and that has left its session, may hold its output open. */
const LAST_OUTPUT_MS = 500;
const NAMED_FILES = 5;
/** Neither a later line nor the end of a pipe may hide a failure. Debian's sh has no pipefail. */
const STRICT_SHELL = `exec 2>&1
[ ! -x /bin/bash ] || exec /bin/bash --norc --posix -eo pipefail -c "$1" sh
exec /bin/sh -eo pipefail -c "$1"`;

export interface Finding extends Outcome {
  readonly checks: CheckResult[];
  /** Another attempt could put it right. */
  readonly mayRetry?: boolean;
}

async function runCheck({ machine, dir, env, signal }: Place, command: string): Promise<CheckResult> {
  signal.throwIfAborted();
  const startedAt = performance.now();
  const child = machine.spawn({ file: '/bin/sh', args: ['-c', STRICT_SHELL, 'sh', command], dir, env });
  let output = '';
  const note = (text: string) => (output = (output + text).slice(-KEPT_OUTPUT));
  for (const pipe of [child.stdout, child.stderr]) pipe.setEncoding('utf8').on('data', note);
  child.stdin.on('error', () => {}).end();
  const drained = new Promise((resolve) => child.on('close', resolve));
  const exitCode = await within(LONGEST_CHECK_MS, signal, (limit) => once(child, 'exit', { signal: limit })).then(
    ([code, killer]) => (code as number | null) ?? exitCodeOfSignal(killer as NodeJS.Signals),
    (error: Error) => (note(`\nIt did not finish: ${messageOf(error.cause ?? error)}`), null),
  );
  const ms = Math.round(performance.now() - startedAt);
  await child.end();
  await Promise.race([drained, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
  for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
  return { command, exitCode, output: withoutControls(stripVTControlCharacters(output)).trim(), ms };
}

function tampering(changes: readonly Difference[], checks: CheckResult[]): Finding {
  const named = changes.slice(0, NAMED_FILES).map(({ file, how }) => `${quoted(file)} (${how})`);
  const more = changes.length > NAMED_FILES ? `, and ${changes.length - NAMED_FILES} more` : '';
  return { status: 'failed', reason: `A protected path was changed: ${named.join(', ')}${more}.`, checks };
}

export async function verify(run: Run, claim: Claim, place: Place, note: (what: string) => void): Promise<Finding> {
  const { task, baseline = {} } = run;
  const changed = async () => differences(baseline, await digests(place, task.protect));
  const altered = async () => (await changed()).filter(({ how }) => how !== 'new');
  const before = await (run.rechecks ? altered() : changed());
  if (before.length > 0) return tampering(before, []);
  const snapshot = task.mustLast && task.checks.length > 0 ? await snapshotOf(place) : undefined;

  const checks: CheckResult[] = [];
  for (const command of task.checks) {
    const check = await runCheck(place, command);
    place.signal.throwIfAborted();
    checks.push(check);
    note(checkLine(check));
  }
  // The checks run the agent's code. They may leave files of their own, but not alter those that were there.
  const after = checks.length > 0 ? await altered() : [];
  if (after.length > 0) return tampering(after, checks);

  const unproven = task.criteria.flatMap((_, at) => (claim.evidence[at + 1] ? [] : at + 1));
  const faults = checks.filter(({ exitCode }) => exitCode !== 0).map(checkLine);
  if (unproven.length > 0) faults.push(`No evidence was given for criterion ${unproven.join(', ')}.`);
  if (faults.length > 0) return { status: 'failed', reason: faults.join(' '), checks, mayRetry: true };
  if (checks.length > 0) return { status: 'done', verified: true, checks, snapshot };
  const reason =
    task.criteria.length > 0
      ? "There was no check to run, and the evidence is the agent's own word."
      : 'There was nothing to check it against.';
  return { status: 'done', reason, checks };
}
