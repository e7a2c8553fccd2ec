import { Emitter } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type {
  Agent,
  AgentState,
  Delivery,
  HookCaller,
  Message,
  Moment,
  Obstacle,
  Permissions,
  Task,
  TurnEnd,
  Usage,
} from './agent.ts';
import { checkAnswer } from './answers.ts';
import type { Answer, Prompt } from './prompt.ts';
import type { Ask } from './signals.ts';
import { askedOf, isInBackground, isOnlyServing, obstacleOf, stateOf, waitingFor } from './status.ts';
import type { Tracker } from './tracker.ts';

/** What all drivers share, in a terminal or not: the state that follows from their signals, and how it is told. */
export abstract class TrackedAgent implements Agent {
  abstract readonly terminal: Terminal;
  abstract readonly permissions: Permissions;
  abstract readonly session: string | undefined;
  usage: Usage = {};
  readonly changed = new Emitter();
  readonly turnEnded = new Emitter<TurnEnd>();
  #published = '';
  #publishedPrompt: Prompt | undefined;
  /** Turns whose end is yet to be told. No message goes meanwhile, or it would seem to belong to one of them. */
  readonly #ends: TurnEnd[] = [];
  /** From a message's receipt until its sender knows of it, so that its turn is not told to have ended before. */
  #holdsEnds = false;
  #answering: string | undefined;

  constructor(protected readonly tracker: Tracker) {
    tracker.stepped.on(({ ended }) => {
      if (ended) this.#ends.push(this.explained(ended));
      // After the other listeners, so that a signal which is both a receipt and an end counts as the receipt first.
      queueMicrotask(() => this.#flush());
    });
  }

  get state(): AgentState {
    return stateOf(this.tracker.status);
  }

  get waitingFor(): string | undefined {
    return waitingFor(this.tracker.status);
  }

  get prompt(): Prompt | undefined {
    return this.tracker.prompt;
  }

  get tasks(): readonly Task[] {
    return this.tracker.status.tasks.map(({ id, kind, text, progress }) => ({ id, kind, text, progress }));
  }

  get isInBackground(): boolean {
    return isInBackground(this.tracker.status);
  }

  get isLagging(): boolean {
    return this.state === 'working' && !this.tracker.status.turn && !this.isInBackground;
  }

  get isOnlyServing(): boolean {
    return isOnlyServing(this.tracker.status);
  }

  get timeline(): readonly Moment[] {
    return this.tracker.timeline;
  }

  get obstacle(): Obstacle | undefined {
    return obstacleOf(this.tracker.status, false) ?? (this.#ends.length > 0 ? 'working' : undefined);
  }

  async deliver(message: Message): Promise<Delivery> {
    try {
      if (this.obstacle) return { outcome: 'postponed' };
      return await this.send(message, () => (this.#holdsEnds = true));
    } catch (error) {
      return { outcome: 'unconfirmed', cause: messageOf(error) };
    } finally {
      setImmediate(() => {
        this.#holdsEnds = false;
        this.#flush();
      });
    }
  }

  async answer(id: string, answer: Answer): Promise<void> {
    const ask = askedOf(this.tracker.status);
    if (!ask || this.prompt?.id !== id || this.#answering === id)
      throw new Failure('failed', 'That prompt has been answered or has changed, so the answer was dropped.');
    checkAnswer(ask, answer);
    this.#answering = id;
    try {
      await this.respond(ask, answer);
    } finally {
      this.#answering = undefined;
    }
    this.tracker.apply({ kind: 'settled', id: ask.id });
  }

  abstract hook(payload: unknown, args: readonly string[], caller?: HookCaller): void;
  abstract pulled(): void;
  abstract close(): Promise<void>;

  /** Calls `onReceipt` no later than the signal that starts the message's turn. */
  protected abstract send(message: Message, onReceipt: () => void): Promise<Delivery>;

  /** Gives the program an answer that fits the prompt. Every driver with answerable prompts overrides it. */
  protected respond(ask: Ask, answer: Answer): Promise<void> | void {
    throw new Error(`This driver cannot give the answer "${answer.kind}" to a ${ask.kind}`);
  }

  /** A driver's chance to add what it knows of why a turn ended. */
  protected explained(end: TurnEnd): TurnEnd {
    return end;
  }

  /** Emits `changed` if anything has. */
  protected publish(): void {
    const { state, obstacle, permissions, session, tasks, isInBackground, isOnlyServing, usage, prompt } = this;
    const fields = JSON.stringify([state, obstacle, permissions, session, tasks, isInBackground, isOnlyServing, usage]);
    if (fields === this.#published && prompt === this.#publishedPrompt) return;
    this.#published = fields;
    this.#publishedPrompt = prompt;
    this.changed.emit();
  }

  #flush(): void {
    if (!this.#holdsEnds) {
      for (const end of this.#ends) this.turnEnded.emit(end);
      this.#ends.length = 0;
    }
    this.publish();
  }
}
