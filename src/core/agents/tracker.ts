import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Emitter } from '../events.ts';
import type { AgentHost, Moment, TurnEnd, Verdict } from './agent.ts';
import type { Prompt } from './prompt.ts';
import type { Ask, Signal } from './signals.ts';
import { nextDeadline, reduce } from './state.ts';
import { askedOf, SEEN, STARTING, stateOf, type Hold, type Status } from './status.ts';
import { describeStep } from './timeline.ts';

const KEPT_MOMENTS = 300;

/** Gives the reducer an agent's signals, the time and the judge's verdicts, and keeps the status that results. */
export class Tracker {
  status: Status = STARTING;
  /** What the user is asked, under an id that lasts for as long as the same dialog does. */
  prompt: Prompt | undefined;
  readonly timeline: Moment[] = [];
  /** Each signal, once it has been applied, with the turn that it ended. */
  readonly stepped = new Emitter<{ signal: Signal; ended?: TurnEnd }>();
  #tick: NodeJS.Timeout | undefined;
  #judging: AbortController | undefined;

  constructor(private readonly judge: AgentHost['judge']) {}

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
    if (status.hold?.number !== before.hold?.number) {
      this.#judging?.abort();
      if (status.hold) void this.#consult(status.hold);
    }
    this.#follow(askedOf(before), askedOf(status));
    const what = describeStep(before, signal, { status, ended });
    if (what && this.timeline.push({ at: Date.now(), what, state: stateOf(status) }) > KEPT_MOMENTS)
      this.timeline.shift();
    this.stepped.emit({ signal, ended });
  }

  #follow(before: Ask | undefined, ask: Ask | undefined): void {
    // An event that says more about a dialog which was only seen is not a second prompt.
    const isSame = before?.id === SEEN || before?.id === ask?.id;
    const id = isSame ? this.prompt?.id : undefined;
    if (!ask) this.prompt = undefined;
    else {
      const { kind, text, actions, questions, isAnswerable } = ask;
      const prompt = { id: id ?? randomUUID().slice(0, 8), kind, text, actions, questions, isAnswerable };
      if (!isDeepStrictEqual(prompt, this.prompt)) this.prompt = prompt;
    }
  }

  async #consult({ number, end }: Hold): Promise<void> {
    const { signal } = (this.#judging = new AbortController());
    const tasks = this.status.tasks.map(({ kind, text }) => `${kind}: ${text}`);
    const forUser = (basis: string): Verdict => ({ waitsFor: 'user', basis });
    const verdict = await Promise.resolve()
      .then(() => this.judge?.({ lastMessage: end.lastMessage ?? '', tasks }, signal) ?? forUser('there is no judge'))
      .catch(() => forUser('the judge failed'));
    if (!signal.aborted) this.apply({ kind: 'verdict', hold: number, ...verdict });
  }
}
