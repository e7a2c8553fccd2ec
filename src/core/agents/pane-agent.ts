import type { Terminal } from '../terminal/terminal.ts';
import type { AgentHost, Delivery, Message, Obstacle, TurnEnd } from './agent.ts';
import { causeOf } from './causes.ts';
import type { Pane } from './pane.ts';
import { summary } from './reports.ts';
import type { ScreenRules } from './screen.ts';
import { AN_ERROR } from './state.ts';
import { obstacleOf } from './status.ts';
import { TrackedAgent } from './tracked-agent.ts';
import { Typist, type Reader } from './typist.ts';
import { Watch } from './watch.ts';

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
    this.#typist = new Typist(watch, host, () => this.reader());
    // One that is taken up again has long since started, and will not say so.
    if (host.kept?.earlier) watch.apply({ kind: 'ready' });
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
