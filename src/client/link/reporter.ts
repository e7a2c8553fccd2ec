// One session's requests to one server.
import os from 'node:os';
import type { LinkTarget } from '../../bridge/link/config.ts';
import { linkRequest, refusalOf, type LinkAnswer } from '../../bridge/link/request.ts';
import type { Spool } from '../../bridge/link/spool.ts';
import { BODY_BYTES, HEARTBEAT_MS, MOST_EVENTS, type LinkEvent, type Report } from '../../core/sessions/wire.ts';

/** An answer other than the one that was hoped for. */
export class Refused extends Error {
  readonly status: number;

  constructor(target: LinkTarget, answer: LinkAnswer) {
    super(refusalOf(target, answer).message);
    this.status = answer.status;
  }
}

/** As many of the first events as fit in a request. */
export function firstBatch<T extends { event: LinkEvent }>(waiting: Iterable<T>): T[] {
  const batch: T[] = [];
  let bytes = 0;
  for (const one of waiting) {
    batch.push(one);
    bytes += Buffer.byteLength(JSON.stringify(one.event));
    if (bytes > BODY_BYTES / 2 || batch.length === MOST_EVENTS) break;
  }
  return batch;
}

export class Reporter {
  #reportedAt = -Infinity;

  constructor(
    readonly target: LinkTarget,
    private readonly spool: Spool,
    private readonly dir: string,
  ) {}

  /** A little early, since the tail looks only now and then. */
  get owesHeartbeat(): boolean {
    return performance.now() - this.#reportedAt > HEARTBEAT_MS * 0.75;
  }

  async report(events: readonly LinkEvent[]): Promise<void> {
    const body: Report = { agent: this.spool.agent, machine: os.hostname(), dir: this.dir, events };
    await this.request('POST', 'events', body);
    this.#reportedAt = performance.now();
  }

  /** Fails with `Refused` for any answer but a success or a 409. */
  async request(method: string, route: string, body?: unknown): Promise<LinkAnswer> {
    const answer = await linkRequest(this.target, method, `/link/sessions/${this.spool.session}/${route}`, { body });
    // A proxy's page, such as one to sign in on, confirms nothing.
    const isOurs = answer.json !== undefined && (answer.status === 200 || (answer.status === 409 && method === 'PUT'));
    if (!isOurs) throw new Refused(this.target, answer);
    return answer;
  }
}
