import { setMaxListeners } from 'node:events';
import type { Duplex } from 'node:stream';
import { Emitter } from '../../events.ts';
import type { Environment, Link } from '../machine.ts';
import { parseDestination, resolveRoute } from './config.ts';
import { dial, unlessAborted } from './dial.ts';
import type { Facts, Far } from './far.ts';
import type { Unlocked } from './login.ts';
import { findTools, prepare } from './prepare.ts';
import { dropped, LinkProblem, problemOf } from './problem.ts';
import type { Prompter } from './question.ts';
import { Sessions } from './sessions.ts';

export interface LinkServices {
  /** Names the private folder there. */
  readonly id: () => string;
  readonly destination: () => string;
  /** Ours, for ssh and its agent. */
  readonly env: () => Environment;
  /** Whoever is at a screen now. */
  readonly prompter: () => Prompter | undefined;
  /** Whether anything waits for a link that is down. */
  readonly isUsed: () => boolean;
  readonly onCaller: (socket: Duplex) => void;
}

const FIRST_PAUSE_MS = 250;
/** Short for the first few minutes, when someone is likely to be waiting. */
const longestPauseMs = (failures: number) => (failures < 60 ? 5000 : 30_000);
/** A link that drops sooner than this does not start the pauses afresh. */
const STEADY_MS = 10_000;
/** Logged in, but the first commands never finish: a home on a dead file server does that. */
const PREPARE_MS = 60_000;

/** Keeps one server connected, from the first `ready` until `close`. */
export class SshLink {
  readonly changed = new Emitter();
  state: Link = { state: 'offline' };
  facts: Facts | undefined;
  /** Set a moment before the state says `online`, while terminals are picked up again. */
  far: Far | undefined;
  #problem: LinkProblem | undefined;
  #attempt: { done: Promise<void>; mayPrompt: boolean } | undefined;
  #life = new AbortController();
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  #isClosed = false;

  constructor(
    private readonly name: string,
    private readonly services: LinkServices,
    private readonly resume: (far: Far) => Promise<void>,
  ) {}

  /** Throws while the link is down. */
  need(): Far {
    if (this.far) return this.far;
    throw this.#problem ?? new LinkProblem(`${this.name} is not connected yet.`, 'Try again in a moment.');
  }

  /** `isUrgent` cuts a pause short. Only with a prompter is anything asked. */
  async ready(isUrgent: boolean, prompter?: Prompter): Promise<void> {
    if (this.state.state === 'online') return;
    if (this.#isClosed) throw dropped(this.name, 'was closed');
    if (this.#attempt) {
      const isEnough = this.#attempt.mayPrompt || !prompter;
      return this.#attempt.done.catch((error: unknown) => {
        if (isEnough || !this.#problem?.needsUser) throw error;
        return this.ready(true, prompter);
      });
    }
    if (this.#problem && !isUrgent && (this.#retry ?? this.#problem.needsUser)) throw this.#problem;
    return this.#connect(prompter);
  }

  /** Looks again for the programs that were missing. */
  async recheck(): Promise<void> {
    const far = this.need();
    this.facts = Object.assign(far, await findTools(this.name, far.errands, far.env));
    this.changed.emit();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    this.#life.abort(new LinkProblem(`The link to ${this.name} was closed.`, 'Open a card there to connect again.'));
  }

  #connect(prompter?: Prompter): Promise<void> {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    const life = (this.#life = new AbortController());
    setMaxListeners(0, life.signal);
    let onlineAt = Infinity;
    life.signal.addEventListener('abort', () => {
      if (Date.now() - onlineAt > STEADY_MS) this.#failures = 0;
      this.#fell(life.signal.reason as LinkProblem);
    });
    const done = unlessAborted(this.#open(life, prompter), life.signal).then(
      () => {
        life.signal.throwIfAborted();
        [onlineAt, this.#attempt, this.#problem] = [Date.now(), undefined, undefined];
        this.#enter({ state: 'online' });
      },
      (error: unknown) => {
        life.abort(problemOf(error, this.name));
        throw life.signal.reason;
      },
    );
    this.#attempt = { done, mayPrompt: Boolean(prompter) };
    // A quiet retry is no news: the card goes on saying why it is offline.
    if (prompter || !this.#problem) this.#enter({ state: 'connecting' });
    return done;
  }

  async #open(life: AbortController, prompter: Prompter | undefined): Promise<void> {
    const { name, services } = this;
    const destination = parseDestination(services.destination());
    if (!destination) {
      throw new LinkProblem(
        `${JSON.stringify(name)} is not the name of a server.`,
        'Give what you would give to ssh.',
        true,
      );
    }
    const env = services.env();
    const route = await resolveRoute(destination, env);
    const unlocked: Unlocked = new Map();
    const connect = async (asker?: Prompter) => {
      const connection = await dial(route, { env, unlocked, prompter: asker, signal: life.signal });
      connection.ended.throwIfAborted();
      connection.ended.addEventListener('abort', () => life.abort(connection.ended.reason));
      return connection;
    };
    const first = await connect(prompter);
    const stuck = new LinkProblem(`${name} let you in, but runs no command.`, `Check that "ssh ${name} true" ends.`);
    const deadline = setTimeout(() => life.abort(stuck), PREPARE_MS).unref();
    try {
      const far = await prepare(first, new Sessions(name, first, connect, life.signal), {
        id: services.id(),
        // The user who reconnects may have mended their profile.
        env: prompter ? undefined : this.facts?.env,
        onCaller: services.onCaller,
      });
      life.signal.throwIfAborted();
      far.errands.closed.on(() => life.abort(dropped(name)));
      this.facts = this.far = far;
    } finally {
      clearTimeout(deadline);
    }
    await this.resume(this.need());
  }

  #fell(problem: LinkProblem): void {
    [this.far, this.#attempt, this.#problem] = [undefined, undefined, problem];
    if (!problem.needsUser && !this.#isClosed) {
      const pause = Math.min(longestPauseMs(this.#failures), FIRST_PAUSE_MS * 2 ** this.#failures++);
      const retry = () => {
        this.#retry = undefined;
        if (this.services.isUsed()) this.#connect().catch(() => {});
      };
      // Scattered, so that the hosts behind one jump host do not all knock at once.
      this.#retry = setTimeout(retry, pause * (0.5 + Math.random() / 2)).unref();
    }
    this.#enter({ state: problem.needsUser ? 'needs-user' : 'offline', cause: problem.reason, remedy: problem.remedy });
  }

  #enter(state: Link): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.changed.emit();
  }
}
