// Which runs a caller may see and direct, and how a call waits for their results.
import { isMaestro } from '../../core/canvas/model.ts';
import { sameName } from '../../core/canvas/names.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { handOver } from '../../core/operations/outbox.ts';
import { hasEnded, type EndedRun, type Run } from '../../core/runs/run.ts';
import { quoted, withoutControls } from '../../core/text.ts';
import { Exit, type Context } from '../command.ts';
import { WAIT_MS, word } from '../params.ts';

export const runName = word('RUN', 200);

/** Its own helpers, and theirs. */
const directs = (run: Run, { caller, runs }: Context): boolean =>
  !caller || runs.ledger.lineOf(run).some(({ owner }) => owner === caller.id);

function sees(run: Run, context: Context): boolean {
  const { caller, workspace } = context;
  if (run.workspace !== workspace.id) return false;
  return !caller || isMaestro(caller) || run.card === caller.id || directs(run, context);
}

export const visibleRuns = (context: Context): Run[] => context.runs.all().filter((run) => sees(run, context));

/** By its number, or the newest of that name. One out of reach and one that does not exist get the same answer. */
export function findRun(name: string, context: Context, intent: 'see' | 'direct' = 'see'): Run {
  const { caller, runs, call } = context;
  const run = /^\d+$/.test(name)
    ? runs.get(Number(name))
    : visibleRuns(context).findLast((one) => sameName(one.name, name));
  if (!run || (caller && !sees(run, context))) {
    const where = `"${call.program} subagents list" shows them.`;
    if (caller) throw new Failure('refused', `No run ${quoted(name)} is in your reach. ${where}`);
    throw new Failure('failed', `There is no run ${quoted(name)}. ${where}`);
  }
  if (intent === 'see' || directs(run, context)) return run;
  throw new Failure('refused', `Run ${run.id} is not one of yours. Only its owner or the user may do that.`);
}

/** Gives the runs once all have ended, or the exit for a wait that ran out. What it gives is not also sent as a message. */
export function awaitRuns(given: readonly Run[], timeout: number | undefined, context: Context) {
  const { runs, caller, call } = context;
  const deadline = performance.now() + (timeout ?? (caller ? WAIT_MS : Infinity));
  const ids = [...new Set(given.map(({ id }) => id))];
  const own = ids.filter((id) => caller && runs.get(id)?.owner === caller.id);
  return runs.results.holding(own, async (): Promise<EndedRun[] | { open: Run[]; message: string }> => {
    const limits = () => ({ timeoutMs: deadline - performance.now(), signal: call.signal });
    const all = await Promise.all(ids.map((id) => runs.ended(id, limits())));
    const open = all.filter((run) => !hasEnded(run));
    if (open.length > 0 || call.signal.aborted) {
      const states = open.map((run) => `Run ${run.id} is still ${runs.stateOf(run)}.`).join(' ');
      const later = caller ? 'Do not start it again: each result will come as a message, or by' : 'To go on waiting';
      return { open, message: `${states} ${later}: ${call.program} gather ${ids.join(' ')}` };
    }
    for (const { isDetached, card } of all) if (isDetached && card && !caller) context.alerts.see(card);
    const taken = own.flatMap((id) => runs.get(id) ?? []).filter(({ mail }) => mail === 'queued' || mail === 'stuck');
    await handOver(taken.map(({ id }) => ({ mark: (mail) => runs.ledger.change(id, { mail }) })));
    call.ifLost?.(() => Promise.all(taken.map(({ id, mail }) => runs.ledger.change(id, { mail }))));
    return all.filter(hasEnded);
  });
}

export function exitCodeFor(runs: readonly EndedRun[]): number {
  if (runs.some(({ result }) => result.status === 'limit')) return EXIT.timeout;
  return runs.every(({ result }) => result.status === 'done') ? 0 : EXIT.failed;
}

/** For output whose text is not made from its JSON alone. */
export async function show({ call, json }: Context, text: () => string, data: unknown, code = 0): Promise<Exit> {
  if (!json) await call.out(`${withoutControls(text())}\n`);
  return new Exit(code, undefined, data);
}
