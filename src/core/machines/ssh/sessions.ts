import { Emitter, until } from '../../events.ts';
import { messageOf } from '../../failure.ts';
import type { Client } from 'ssh2';
import { unlessAborted, type Connection } from './dial.ts';
import { LinkProblem } from './problem.ts';

interface Lane {
  readonly client: Client;
  used: number;
  /** The server's MaxSessions, once it has shown. */
  limit: number;
}

interface Closing {
  once(event: 'close', listener: () => void): unknown;
}

export type Opener<T> = (client: Client, done: (error: Error | undefined, session: T) => void) => void;

const WAIT_FOR_ROOM_MS = 60_000;

/** Opens sessions on a host, and further connections when sshd allows no more on those that there are. */
export class Sessions {
  readonly #lanes: Lane[] = [];
  readonly #changed = new Emitter();
  #isGrowing = false;
  /** As when each login takes a one-time code. Sessions then wait their turn. */
  #cannotGrow: string | undefined;

  constructor(
    readonly name: string,
    first: Connection,
    private readonly dialAnother: () => Promise<Connection>,
    readonly ended: AbortSignal,
  ) {
    this.#add(first);
  }

  async open<T extends Closing>(opener: Opener<T>): Promise<T> {
    for (;;) {
      const lane = await this.#takeRoom();
      const release = () => {
        lane.used--;
        this.#changed.emit();
      };
      const opening = new Promise<T>((resolve, reject) => {
        opener(lane.client, (error, session) => {
          if (error) return reject(error);
          session.once('close', release);
          resolve(session);
        });
      });
      try {
        return await unlessAborted(opening, this.ended);
      } catch (error) {
        const isFull =
          !this.ended.aborted && typeof (error as { reason?: unknown }).reason === 'number' && lane.used > 1;
        if (isFull) lane.limit = Math.min(lane.limit, lane.used - 1);
        release();
        if (!isFull) throw error;
      }
    }
  }

  #add({ client }: Connection): void {
    this.#lanes.push({ client, used: 0, limit: this.#lanes[0]?.limit ?? Infinity });
  }

  async #takeRoom(): Promise<Lane> {
    const free = () => this.#lanes.find(({ used, limit }) => used < limit);
    for (;;) {
      this.ended.throwIfAborted();
      const lane = free();
      if (lane) {
        lane.used++;
        return lane;
      }
      this.#grow();
      if (await until([this.#changed], () => Boolean(free()), { timeoutMs: WAIT_FOR_ROOM_MS, signal: this.ended }))
        continue;
      this.ended.throwIfAborted();
      const reason = `${this.name} allows no more sessions, and a further login failed: ${this.#cannotGrow}`;
      this.#cannotGrow = undefined;
      throw new LinkProblem(reason, 'Close a chat card there, or raise MaxSessions in its sshd_config.');
    }
  }

  #grow(): void {
    if (this.#isGrowing || this.#cannotGrow) return;
    this.#isGrowing = true;
    void this.dialAnother()
      .then((connection) => this.#add(connection))
      .catch((error: unknown) => (this.#cannotGrow = error instanceof LinkProblem ? error.reason : messageOf(error)))
      .then(() => {
        this.#isGrowing = false;
        this.#changed.emit();
      });
  }
}
