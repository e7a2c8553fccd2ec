import { expect } from 'vitest';
import { parseHook } from '../../../src/core/agents/hooks.ts';
import type { Signal } from '../../../src/core/agents/signals.ts';
import { nextDeadline, reduce } from '../../../src/core/agents/state.ts';
import { obstacleOf, STARTING, stateOf, waitingFor } from '../../../src/core/agents/status.ts';

/** Plays signals at one instant. `'later'` lets time pass until nothing more is due, and a number that many ms. */
export function play(...script: (Signal | 'later' | number | undefined)[]) {
  let [status, now] = [STARTING, 0];
  const ends = [];
  const apply = (signal: Signal) => {
    const step = reduce(status, signal, now);
    status = step.status;
    if (step.ended) ends.push(step.ended);
  };
  for (const item of script) {
    if (typeof item === 'object') apply(item);
    else if (item !== undefined) {
      const limit = item === 'later' ? Infinity : now + item;
      for (let due; (due = nextDeadline(status)) !== undefined && due <= limit;) {
        expect(due).toBeGreaterThan(now);
        now = due;
        apply({ kind: 'tick' });
      }
      if (item !== 'later') now = limit;
    }
  }
  return { status, ends, state: stateOf(status), obstacle: obstacleOf(status, true), waitingFor: waitingFor(status) };
}

export const report = (state, text?): Signal => ({ kind: 'report', state, text });
export const prompt = (turn?): Signal => ({ kind: 'prompt', turn });
export const stop = (turn?, more = {}): Signal => ({ kind: 'stop', turn, lastMessage: `words of ${turn}`, ...more });
export const key = (name): Signal => ({ kind: 'typing', key: name });
export const screen = (shows): Signal => ({ kind: 'screen', shows });
export const hook = (name, more = {}) => parseHook({ hook_event_name: name, ...more });
export const asks = (id = 'p', more = {}): Signal => ({
  kind: 'asks',
  ask: { id, kind: 'permission', text: `may I ${id}?`, isAnswerable: true, isUntracked: true, ...more },
});
export const verdict = (waitsFor, hold = 1): Signal => ({ kind: 'verdict', hold, waitsFor, basis: 'test' });
export const TESTS = { id: 't', kind: 'shell', text: 'npm test' };
export const said = (turn) => ({ lastMessage: `words of ${turn}`, interrupted: false });
