import { Emitter } from '../events.ts';
import type { TurnEnd } from './agent.ts';
import type { Signal } from './signals.ts';
import { nextDeadline, reduce, STARTING, type Status } from './state.ts';

/** Gives the reducer an agent's signals and the time, and keeps the status that results. */
export class Tracker {
  status: Status = STARTING;
  /** Each signal, once it has been applied, with the turn that it ended. */
  readonly stepped = new Emitter<{ signal: Signal; ended?: TurnEnd }>();
  #tick: NodeJS.Timeout | undefined;

  apply(signal: Signal | undefined): void {
    if (!signal || this.status.presence === 'exited') return;
    const before = this.status;
    const { status, ended } = reduce(before, signal, performance.now());
    this.status = status;
    const deadline = nextDeadline(status);
    if (signal.kind === 'tick' || deadline !== nextDeadline(before)) {
      clearTimeout(this.#tick);
      if (deadline !== undefined)
        this.#tick = setTimeout(() => this.apply({ kind: 'tick' }), deadline - performance.now());
    }
    this.stepped.emit({ signal, ended });
  }
}
