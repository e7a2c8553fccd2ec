import type { LinkEvent } from '../../core/sessions/wire.ts';
import { firstBatch, type Reporter } from './reporter.ts';

/** The newest say what state the session is in. */
const MOST_WAITING = 100;

/**
 * A tail stays with the server that it started with, but later hooks follow the configuration. So once that has
 * changed, their events go to the new place as well, and neither server waits for the other.
 */
export class LaterHooks {
  #waiting: { event: LinkEvent }[] = [];
  #sending: Promise<void> | undefined;

  constructor(readonly reporter: Reporter) {}

  add(event: LinkEvent): void {
    this.#waiting = [...this.#waiting.slice(1 - MOST_WAITING), { event }];
  }

  /** Never fails: what could not be sent goes with the next call. */
  send(isRunning: boolean): Promise<void> {
    return (this.#sending ??= this.#sendAll(isRunning)
      .catch(() => {})
      .finally(() => (this.#sending = undefined)));
  }

  async #sendAll(isRunning: boolean): Promise<void> {
    while (this.#waiting.length > 0 || (isRunning && this.reporter.owesHeartbeat)) {
      const batch = firstBatch(this.#waiting);
      await this.reporter.report(batch.map(({ event }) => event));
      this.#waiting = this.#waiting.filter((one) => !batch.includes(one));
    }
  }
}
