// Follows a stored job on behalf of one call, and says how it stands when the call ends.
import { EXIT } from '../core/failure.ts';
import type { Job } from '../core/operations/job.ts';
import type { Jobs, Watch } from '../core/operations/jobs.ts';
import { shellWord } from '../core/text.ts';
import { waiterOf } from './call.ts';
import { Exit, type Context } from './command.ts';
import { WAIT_MS } from './params.ts';

interface Standing {
  readonly outcome: string;
  readonly code: number;
  readonly message?: string;
}

function standing(job: Job, jobs: Jobs, follow: string | undefined): Standing {
  const { ending } = job;
  if (ending?.outcome === 'exited') return { outcome: 'exited', code: ending.exitCode ?? 0 };
  if (ending) return { ...ending, code: ending.outcome === 'refused' ? EXIT.refused : EXIT.failed };
  const later = job.caller
    ? `The outcome will reach you as a message${follow ? `, or by: ${follow}` : '.'}`
    : `To go on following it: ${follow}`;
  const pending = (outcome: string, state: string) => ({ outcome, code: EXIT.timeout, message: `${state} ${later}` });
  if (job.stage === 'asking')
    return pending('approval-pending', 'approval pending: the user has not answered yet. Do not ask again.');
  if (job.stage === 'allowed')
    return pending('waiting', `It has not begun yet: ${jobs.waitsFor(job.id) ?? 'it is queued.'}`);
  return pending('running', 'The command is still running.');
}

/** `isOwnCall` is the call that made the job: when that one gives up, a job that never began does not run later. */
export async function followJob(
  { call, json, jobs, canvas }: Context,
  {
    timeoutMs = WAIT_MS,
    isOwnCall,
    isShellJob,
  }: { timeoutMs: number | undefined; isOwnCall: boolean; isShellJob: boolean },
  watch: (watch: Watch) => Promise<Job>,
): Promise<Exit> {
  const collected: Uint8Array[] = [];
  const print = json && isShellJob ? (piece: Uint8Array) => void collected.push(piece) : call.out;
  const job = await watch({ ...waiterOf(call, timeoutMs), print });
  const shell = canvas.card(job.shell ?? '');
  let state = standing(job, jobs, shell && `${call.program} run --wait ${shellWord(shell.name)}`);

  if (isOwnCall && call.signal.aborted) jobs.cancel(job.id, 'the call was interrupted.', true);
  const reason = jobs.waitsFor(job.id);
  if (isOwnCall && state.outcome === 'waiting' && reason && jobs.cancel(job.id, reason, true)) {
    state = { outcome: 'not-run', code: EXIT.timeout, message: `It was not run: ${reason}` };
  }

  const { outcome, code, message } = state;
  const output = isShellJob ? Buffer.concat(collected).toString() : undefined;
  // Any other command has printed its own JSON, if it ran.
  const isPrinted = !isShellJob && outcome === 'exited';
  return new Exit(
    code,
    message,
    isPrinted ? undefined : { outcome, exitCode: job.ending?.exitCode ?? null, output, message },
  );
}
