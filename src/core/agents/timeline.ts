// Signals as the diagnostics show them: their kinds and ids, never the words in them.
import type { TurnEnd } from './agent.ts';
import type { Signal } from './signals.ts';
import { stateOf, type Status, type Step } from './status.ts';

function outcome({ cause, interrupted, isCompaction }: TurnEnd): string {
  return cause ? `stopped (${cause})` : interrupted ? 'interrupted' : isCompaction ? 'compacted' : 'done';
}

function named(signal: Signal): string {
  if (signal.kind === 'report') return `report${signal.id === undefined ? '' : ' of a part'}: ${signal.state}`;
  if (signal.kind === 'asks') return `asks: ${signal.ask.kind}${signal.ask.from ? ', for a subagent' : ''}`;
  if (signal.kind === 'tasks') return `tasks: ${signal.tasks.length}`;
  if (signal.kind === 'verdict') return `verdict: waits for ${signal.waitsFor} (${signal.basis})`;
  if (signal.kind === 'screen') return `screen: ${signal.shows}`;
  if (signal.kind === 'presence') return signal.isPresent ? 'came back' : 'left';
  return signal.kind === 'tick' ? 'time passed' : signal.kind;
}

/** These come by the hundred, and are listed only when they change something. */
const FREQUENT: readonly Signal['kind'][] = ['screen', 'typing', 'box', 'tick', 'presence'];

export function describeStep(before: Status, signal: Signal, { status, ended }: Step): string | undefined {
  if (ended) return `${named(signal)}; turn ended: ${outcome(ended)}`;
  if (status.holds > before.holds) return `${named(signal)}; end held for background work`;
  return FREQUENT.includes(signal.kind) && stateOf(before) === stateOf(status) ? undefined : named(signal);
}
