import { until } from '../events.ts';
import { Failure } from '../failure.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { AgentHost, Delivery, Message, Obstacle, TurnEnd } from './agent.ts';
import { isSurelyUp } from './asks.ts';
import { causeOf } from './causes.ts';
import type { Pane } from './pane.ts';
import { summary } from './reports.ts';
import type { ScreenRules } from './screen.ts';
import { AN_ERROR } from './state.ts';
import { askedOf, obstacleOf } from './status.ts';
import { TrackedAgent } from './tracked-agent.ts';
import { Typist, type Reader } from './typist.ts';
import { Watch } from './watch.ts';

const KEY_EFFECT_MS = 2000;
const PRESSES = 3;

/** An agent in a terminal, and typing as the way to reach it. */
export abstract class PaneAgent extends TrackedAgent {
  readonly terminal: Terminal;
  protected readonly watch: Watch;
  readonly #typist: Typist;
  #pulls = false;
  #isClosing = false;

  constructor(
    protected readonly host: AgentHost,
    protected readonly pane: Pane,
    private readonly rules: ScreenRules,
  ) {
    const watch = new Watch(pane, rules, host.judge);
    super(watch);
    this.terminal = pane.terminal;
    this.watch = watch;
    this.#typist = new Typist(watch, host.stateDir, () => this.reader());
  }

  override get obstacle(): Obstacle | undefined {
    const obstacle = obstacleOf(this.watch.status, this.isTyped);
    if (obstacle === 'not-running') return obstacle;
    if (this.pane.isAway) return 'suspended';
    if (this.#pulls && this.isTyped && !this.terminal.emulator.modes.bracketedPasteMode) return 'pulls';
    return obstacle ?? super.obstacle;
  }

  override deliver(message: Message): Promise<Delivery> {
    this.watch.look();
    return super.deliver(message);
  }

  pulled(): void {
    this.#pulls = true;
    this.publish();
  }

  close(): Promise<void> {
    this.#isClosing = true;
    return this.pane.close();
  }

  protected override explained(end: TurnEnd): TurnEnd {
    if (this.#isClosing) return { ...end, cause: undefined };
    const { error: rule } = this.rules;
    const shown = end.error === AN_ERROR && rule ? [...this.terminal.text().matchAll(rule)].at(-1)?.[1] : undefined;
    return shown ? { ...end, error: summary(shown), cause: causeOf(shown) } : end;
  }

  /** Answers the open prompt by the number of an option on the screen, where nothing but a key will do. */
  protected async choose(label: RegExp): Promise<void> {
    const { prompt } = this;
    const id = askedOf(this.watch.status)?.id ?? '';
    const option = new RegExp(`^\\W*(\\d)\\. ${label.source}`, 'gm');
    const key = () => [...this.terminal.text().matchAll(option)].at(-1)?.[1];
    const isOver = () => this.prompt?.id !== prompt?.id;
    const wait = (isMet: () => boolean) => until([this.watch.stepped], isMet, { timeoutMs: KEY_EFFECT_MS });
    // A dialog ignores keys in its first moments.
    for (let presses = 0; presses < PRESSES; presses++) {
      await wait(() => isOver() || key() !== undefined);
      const digit = key();
      if (isOver() || !isSurelyUp(this.watch.status, id) || !digit || !this.pane.write(digit)) break;
      if (await wait(() => isOver() || key() === undefined)) return;
    }
    throw new Failure('failed', 'The agent did not take the answer. Open its card and answer there.');
  }

  /** Whether messages go through the keyboard. A driver with a channel of its own overrides this and `send`. */
  protected get isTyped(): boolean {
    return true;
  }

  protected send(message: Message, onReceipt: () => void): Promise<Delivery> {
    return this.#typist.type(message, onReceipt);
  }

  protected async reader(): Promise<Reader> {
    return (await this.pane.foreground()).length === 0 || this.isOutOfReach ? 'gone' : 'agent';
  }

  protected get isOutOfReach(): boolean {
    return this.obstacle === 'not-running' || this.obstacle === 'suspended' || this.obstacle === 'pulls';
  }
}
