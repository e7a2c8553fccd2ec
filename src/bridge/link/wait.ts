// For a job that is torn down right after its agent: waits until the tails have sent everything.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../core/failure.ts';
import { childProcess } from '../../core/machines/child-process.ts';
import type { Environment } from '../../core/machines/machine.ts';
import type { Installation } from './install/installation.ts';
import { isAlive, spoolsIn, type Spool } from './spool.ts';

const LOOK_EVERY_MS = 100;

/** As bin/link.sh names it, so that on a shared runner no job waits for what another sent with other variables. */
function variablesMark({ OCTOPUS_URL = '', OCTOPUS_TOKEN = '' }: Environment): string | undefined {
  if (!OCTOPUS_URL && !OCTOPUS_TOKEN) return undefined;
  const input = `${OCTOPUS_URL}\n${OCTOPUS_TOKEN}\n`;
  return String(parseInt(childProcess().execFileSync('cksum', { input, encoding: 'utf8' })));
}

function isUnsent(spool: Spool): boolean {
  // A tail that has just ended may be handing a last event on to another.
  if (!spool.isOpen && spool.events().length === 0) return false;
  const { state } = spool;
  return state.endedAt !== undefined || !isAlive(state);
}

/** Sessions that are still running are not waited for. */
export async function untilSent(installation: Installation, env: Environment, ms: number, signal: AbortSignal) {
  const { agent, title, home } = installation;
  if (installation.presence('hooks') === 'absent')
    throw new Failure('failed', `${title} has reported nothing. Before it runs: octopus ${agent} hooks install`);
  const mark = variablesMark(env);
  const places = installation.places.filter((place) => path.basename(place).split('-')[2] === mark);
  // What was wrong may have been put right since. One tail sees to all that is left in its place.
  const tails = places.flatMap((place) => {
    const left = spoolsIn(place).find((spool) => !spool.tailPid && isUnsent(spool));
    return left?.startTail({ ...env, OCTOPUS_HOME: home.root, NODE_OPTIONS: undefined }) ?? [];
  });
  for (const deadline = performance.now() + ms; ; await sleep(LOOK_EVERY_MS, undefined, { signal })) {
    const isTrying = tails.some(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
    const unsent = places.flatMap(spoolsIn).filter(isUnsent);
    if (unsent.length === 0) return;
    const isHopeless = !isTrying && unsent.every(({ state, tailPid }) => state.isRefused && !tailPid);
    if (!isHopeless && performance.now() < deadline) continue;
    const lines = unsent.map(({ session, state }) => `The session ${session} is not all sent. ${state.problem ?? ''}`);
    throw new Failure(isHopeless ? 'failed' : 'timeout', lines.map((line) => line.trim()).join('\n'));
  }
}
