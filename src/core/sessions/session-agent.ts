// An outside session, as the agent of a card. It shows only what has been published, so a backlog goes by unseen.
import { isDeepStrictEqual } from 'node:util';
import type { Agent, AgentState, Delivery, Moment, Obstacle, Task, TurnEnd } from '../agents/agent.ts';
import type { Prompt } from '../agents/prompt.ts';
import { askedOf, isInBackground, isOnlyServing, stateOf } from '../agents/status.ts';
import { Emitter } from '../events.ts';
import { Failure } from '../failure.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { Progress } from './progress.ts';

function viewOf({ status, askedAt }: Progress) {
  const ask = askedOf(status);
  return {
    state: stateOf(status),
    prompt: ask && { id: String(askedAt), kind: ask.kind, text: ask.text, isAnswerable: false },
    tasks: status.tasks.map(({ id, kind, text }) => ({ id, kind, text })),
    isInBackground: isInBackground(status),
    isOnlyServing: isOnlyServing(status),
  };
}

export class SessionAgent implements Agent {
  readonly usage = {};
  readonly permissions = 'ask';
  readonly changed = new Emitter();
  readonly turnEnded = new Emitter<TurnEnd>();
  #shown: ReturnType<typeof viewOf>;

  constructor(
    readonly session: string,
    private readonly progress: Progress,
    /** Nothing is ever shown or typed in it. */
    readonly terminal: Terminal,
  ) {
    this.#shown = viewOf(progress);
  }

  get state(): AgentState {
    return this.#shown.state;
  }

  get prompt(): Prompt | undefined {
    return this.#shown.prompt;
  }

  get waitingFor(): string | undefined {
    return this.prompt?.text;
  }

  get tasks(): readonly Task[] {
    return this.#shown.tasks;
  }

  get isInBackground(): boolean {
    return this.#shown.isInBackground;
  }

  get isOnlyServing(): boolean {
    return this.#shown.isOnlyServing;
  }

  get timeline(): readonly Moment[] {
    return this.progress.tracker.timeline;
  }

  get obstacle(): Obstacle {
    return this.state === 'exited' ? 'not-running' : 'pulls';
  }

  publish(end: TurnEnd | undefined): void {
    const before = this.#shown;
    this.#shown = viewOf(this.progress);
    if (end) this.turnEnded.emit(end);
    if (!isDeepStrictEqual(before, this.#shown)) this.changed.emit();
  }

  deliver(): Promise<Delivery> {
    return Promise.resolve({ outcome: 'postponed' });
  }

  answer(): Promise<void> {
    return Promise.reject(new Failure('failed', 'It runs outside Octopus, and can only be answered there.'));
  }

  hook(): void {}

  pulled(): void {}

  close(): Promise<void> {
    return Promise.resolve();
  }
}
