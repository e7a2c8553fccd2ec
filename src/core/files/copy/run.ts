// Carries out a copy. The bytes pass through Octopus only when they must, and then as a stream that it does not read.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../failure.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { oneLine, shellWord } from '../../text.ts';
import { capture } from '../capture.ts';
import { onMachine, spotText } from '../spot.ts';
import { findHop, pulling, pushing, shellOn } from './direct.ts';
import { conflicts, type Plan } from './plan.ts';
import { piped, placing, receiving, REFUSED, removal, sending, stagedPath } from './scripts.ts';

const PROGRESS_MS = 500;
const ERRAND_MS = 10 * 60_000;
const COMPLAINT_CHARACTERS = 2000;

export type Route = 'same-machine' | 'direct' | 'relayed';

export interface CopyOptions {
  readonly machines: Machines;
  readonly signal: AbortSignal;
  readonly progress?: (bytes: number) => void;
}

type Step = readonly [machine: Machine, script: string];

function failureOf({ from, to }: Plan, said: string): Failure {
  if (/no space left|quota exceeded|wrote only \d+ of/i.test(said)) {
    const disk = `The disk that holds ${path.dirname(to.path)}${onMachine(to.machine)}`;
    return new Failure('failed', `${disk} is full. Free some space there, or name another place.`);
  }
  const why = /\btar: .*not found/.test(said)
    ? 'a folder needs tar on both machines. Install it, or copy single files'
    : oneLine(said).slice(-400) || 'it ended early';
  return new Failure('failed', `${spotText(from)} was not copied to ${spotText(to)}: ${why}.`);
}

const errand = ([machine, script]: Step, signal = new AbortController().signal) =>
  capture(machine, shellOn(machine, script), { mostBytes: 65_536, timeoutMs: ERRAND_MS, signal, name: 'The copy' });

/** Each step's output is the next one's input. The first to fail ends the others. */
async function runSteps(plan: Plan, steps: readonly Step[], signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const children = steps.map(([machine, script]) => machine.spawn(shellOn(machine, script)));
  const running = new Set(children);
  const endings = children.map(async (child, at) => {
    let said = '';
    child.stderr.on('data', (chunk) => (said = (said + String(chunk)).slice(-COMPLAINT_CHARACTERS)));
    child.on('error', () => {}).stdin.on('error', () => {});
    const next = children[at + 1];
    if (at === 0) child.stdin.end();
    if (next) child.stdout.pipe(next.stdin);
    else child.stdout.resume();
    const [code] = (await once(child, 'close', { signal })) as [number | null];
    running.delete(child);
    if (code !== 0) throw failureOf(plan, said);
  });
  try {
    await Promise.all(endings);
  } finally {
    for (const child of running) child.stdout.unpipe().resume();
    await Promise.allSettled([...running].map((child) => child.end()));
  }
}

async function chooseRoute(plan: Plan, stage: string, options: CopyOptions): Promise<[Route, ...Step[]]> {
  const [from, to] = [plan.from.machine, plan.to.machine];
  const [send, receive] = [sending(plan), receiving(plan, stage)];
  if (from === to) return ['same-machine', [to, piped(send, receive)]];
  const hop = await findHop(from, to, options.machines, options.signal);
  if (hop) return ['direct', [hop.runner, (hop.runner === from ? pushing : pulling)(hop, send, receive)]];
  return ['relayed', [from, send], [to, receive]];
}

/** By what has arrived, which can be asked whatever the route. */
async function followProgress(plan: Plan, staged: string, progress: (bytes: number) => void, signal: AbortSignal) {
  const { machine } = plan.to;
  async function arrived(): Promise<number> {
    if (plan.source.kind === 'file') return (await machine.files.stat(staged))?.size ?? 0;
    const { output } = await errand([machine, `du -sk ${shellWord(staged)}`], signal);
    return ((parseInt(String(output)) || 0) * 1024 * plan.bytes) / (plan.diskBytes || 1);
  }
  for (let tookMs = 0; ;) {
    await sleep(Math.max(PROGRESS_MS, 10 * tookMs), undefined, { signal });
    const started = performance.now();
    const bytes = await arrived();
    signal.throwIfAborted();
    progress(Math.min(plan.bytes, Math.round(bytes)));
    tookMs = performance.now() - started;
  }
}

async function place(plan: Plan, stage: string): Promise<void> {
  const { machine } = plan.to;
  const { kind, mode, modifiedMs } = plan.source;
  const staged = stagedPath(plan, stage);
  // BSD's tar leaves out the time of the folder that it works in.
  await Promise.all([
    machine.files.setTime(staged, modifiedMs),
    kind === 'file' && machine.files.setMode(staged, mode & 0o777),
  ]);
  // An interrupt no longer stops it: only renames are left.
  const { code, output, complaint } = await errand([machine, placing(plan, stage)]);
  if (code === REFUSED.kind) throw conflicts.kind({ machine, path: String(output) });
  if (code === REFUSED.file) throw conflicts.file({ machine, path: String(output) });
  if (code === REFUSED.dot) throw failureOf(plan, 'it now holds a dot folder that tools run things from. Try again');
  if (code !== 0) throw failureOf(plan, complaint);
}

/** Now, or when the link is back. */
async function clear(machine: Machine, stage: string): Promise<void> {
  await errand([machine, removal(stage)]).catch(() => {
    const stop = machine.linkChanged.on(() => {
      if (machine.link.state !== 'online') return;
      stop();
      void clear(machine, stage);
    });
  });
}

/** Keeps modes, times and links, and never leaves a partial file under its final name. */
export async function runCopy(plan: Plan, options: CopyOptions): Promise<Route> {
  const { to, isMerge } = plan;
  // A folder that is there may be a disk of its own, or in one that cannot be written to.
  const stage = path.join(isMerge ? to.path : path.dirname(to.path), `.octo-${randomBytes(6).toString('hex')}`);
  const [route, ...steps] = await chooseRoute(plan, stage, options);
  const arrived = new AbortController();
  if (options.progress) followProgress(plan, stagedPath(plan, stage), options.progress, arrived.signal).catch(() => {});
  try {
    await runSteps(plan, steps, options.signal).finally(() => arrived.abort());
    await place(plan, stage);
    return route;
  } catch (error) {
    await clear(to.machine, stage);
    if (error instanceof Failure && error.kind === 'unavailable')
      throw new Failure('unavailable', `${error.message} The copy was cut off, and left no partial file. Copy again.`);
    throw error;
  }
}
