// Follows a stored job on behalf of one call, and says how it stands when the call ends.
import { until } from '../core/events.ts';
import { EXIT } from '../core/failure.ts';
import type { Job } from '../core/operations/job.ts';
import type { Jobs, Watch } from '../core/operations/jobs.ts';
import { shellWord, withoutControls } from '../core/text.ts';
import { waiterOf } from './call.ts';
import { Exit, type Context } from './command.ts';
import { complain } from './output.ts';
import { WAIT_MS } from './params.ts';

/** However short its timeout, a run gives a new shell this long to reach its first prompt. */
const SHELL_START_MS = 5000;

interface Standing {
  readonly outcome: string;
  readonly code: number;
  readonly message?: string;
}

function standing(job: Job, jobs: Jobs, follow: string | undefined, outage?: string): Standing {
  const { ending } = job;
  if (ending?.outcome === 'exited') return { outcome: 'exited', code: ending.exitCode ?? 0 };
  if (ending) return { ...ending, code: ending.outcome === 'refused' ? EXIT.refused : EXIT.failed };
  const later = job.caller
    ? `The outcome will reach you as a message${follow ? `, or by: ${follow}` : '.'}`
    : follow
      ? `To go on following it: ${follow}`
      : 'It goes on in the background.';
  const pending = (outcome: string, state: string) => ({ outcome, code: EXIT.timeout, message: `${state} ${later}` });
  if (job.stage === 'asking')
    return pending('approval-pending', 'approval pending: the user has not answered yet. Do not ask again.');
  if (job.stage === 'allowed')
    return pending('waiting', `It has not begun yet: ${jobs.waitsFor(job.id) ?? 'it is queued.'}`);
  if (outage)
    return pending(
      'unknown',
      `Outcome unknown: the shell is offline, and the command may still be running. ${outage} Do not run it again.`,
    );
  return pending('running', 'The command is still running.');
}

/** `isOwnCall` is the call that made the job: when that one gives up, a job that never began does not run later. */
export async function followJob(
  { call, caller, json, jobs, canvas, cards }: Context,
  {
    timeoutMs = WAIT_MS,
    isOwnCall,
    isProgram,
    endsWithCall,
    shellId,
  }: {
    timeoutMs: number | undefined;
    isOwnCall: boolean;
    isProgram: boolean;
    endsWithCall?: boolean;
    shellId?: string;
  },
  watch: (watch: Watch) => Promise<Job>,
): Promise<Exit> {
  if (shellId && timeoutMs < SHELL_START_MS) {
    const hasStarted = () => cards.program(shellId)?.shell?.obstacle !== 'starting';
    await until([cards.changed], hasStarted, { timeoutMs: SHELL_START_MS - timeoutMs, signal: call.signal });
  }
  const collected: Uint8Array[] = [];
  const print = json && isProgram ? (piece: Uint8Array) => void collected.push(piece) : call.out;
  // The call that is cut off says so at once. `run --wait` waits for the link.
  const cut = new AbortController();
  const isCutOff = ({ shell, stage, ending, call: { args } }: Job) =>
    shell === shellId && stage === 'started' && !ending && String(args) === String(call.args);
  const stop = cards.changed.on((card) => {
    if (isOwnCall && card === shellId && cards.outage(card) && jobs.unsettled().some(isCutOff)) cut.abort();
  });
  // A script's standard error is left alone, unless the wait may have no end.
  const tell = (reason: string) => {
    if (call.printsToTerminal || cards.outage(shellId ?? '')) complain(call, `Waiting, since ${reason}`);
  };
  const onStall = caller || !shellId ? undefined : tell;
  const job = await watch({ ...waiterOf(call, timeoutMs), givesUp: cut.signal, print, onStall }).finally(stop);
  const shell = canvas.card(job.shell ?? '');
  let state = standing(
    job,
    jobs,
    shell && `${call.program} run --wait ${shellWord(shell.name)}`,
    shell && cards.outage(shell.id),
  );

  if (isOwnCall && call.signal.aborted) jobs.cancel(job.id, 'the call was interrupted.', true);
  const reason = jobs.waitsFor(job.id);
  if (isOwnCall && state.outcome === 'waiting' && reason && jobs.cancel(job.id, reason, true)) {
    state = { outcome: 'not-run', code: EXIT.timeout, message: `It was not run: ${reason}` };
  }

  if (endsWithCall && state.outcome === 'running') {
    await jobs.abandon(job.id);
    const message = `It had not finished after ${timeoutMs / 1000} s, and was ended. Ask for less, or give --timeout.`;
    state = { outcome: 'timed-out', code: EXIT.timeout, message };
  }

  const errors = job.ending?.errors;
  if (errors && !(json && isProgram)) call.err(call.printsToTerminal ? withoutControls(errors) : errors);
  const { outcome, code, message } = state;
  const output = isProgram ? Buffer.concat(collected).toString() : undefined;
  // Any other command has printed its own JSON, if it ran.
  const isPrinted = !isProgram && outcome === 'exited';
  return new Exit(
    code,
    message,
    isPrinted ? undefined : { outcome, exitCode: job.ending?.exitCode ?? null, output, errors, message },
  );
}
