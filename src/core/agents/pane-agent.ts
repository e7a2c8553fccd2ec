import { Emitter } from '../events.ts';
import { messageOf } from '../failure.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { Agent, AgentHost, AgentState, Delivery, Message, Obstacle, Permissions, TurnEnd } from './agent.ts';
import type { Pane } from './pane.ts';
import type { ScreenRules } from './screen.ts';
import { obstacleOf, stateOf, waitingFor } from './state.ts';
import { Typist, unconfirmed, type Reader } from './typist.ts';
import { Watch } from './watch.ts';

/** What all drivers share: an agent in a terminal, its state, and typing as the way to reach it. */
export abstract class PaneAgent implements Agent {
  abstract readonly permissions: Permissions;
  abstract readonly session: string | undefined;
  readonly terminal: Terminal;
  readonly changed = new Emitter();
  readonly turnEnded = new Emitter<TurnEnd>();
  protected readonly watch: Watch;
  readonly #typist: Typist;
  #pulls = false;
  #published = '';
  /** Turns whose end is yet to be told. No message goes meanwhile, or it would seem to belong to one of them. */
  readonly #ends: TurnEnd[] = [];
  /** From a message's receipt until its sender knows of it, so that its turn is not told to have ended before. */
  #holdsEnds = false;

  constructor(
    protected readonly host: AgentHost,
    protected readonly pane: Pane,
    rules: ScreenRules,
  ) {
    this.terminal = pane.terminal;
    this.watch = new Watch(pane, rules);
    this.#typist = new Typist(this.watch, host.stateDir, () => this.reader());
    this.watch.stepped.on(({ ended }) => {
      if (ended) this.#ends.push(ended);
      // After the other listeners, so that a signal which is both a receipt and an end counts as the receipt first.
      queueMicrotask(() => this.#flush());
    });
  }

  get state(): AgentState {
    return stateOf(this.watch.status);
  }

  get waitingFor(): string | undefined {
    return waitingFor(this.watch.status);
  }

  get obstacle(): Obstacle | undefined {
    const obstacle = obstacleOf(this.watch.status, this.isTyped);
    if (obstacle === 'not-running') return obstacle;
    if (this.pane.isAway) return 'suspended';
    if (this.#pulls && this.isTyped && !this.terminal.emulator.modes.bracketedPasteMode) return 'pulls';
    return obstacle ?? (this.#ends.length > 0 ? 'working' : undefined);
  }

  async deliver(message: Message): Promise<Delivery> {
    try {
      this.watch.look();
      if (this.obstacle) return { outcome: 'postponed' };
      return await this.send(message, () => (this.#holdsEnds = true));
    } catch (error) {
      return unconfirmed(messageOf(error));
    } finally {
      setImmediate(() => {
        this.#holdsEnds = false;
        this.#flush();
      });
    }
  }

  abstract hook(payload: unknown, args: readonly string[]): void;

  pulled(): void {
    this.#pulls = true;
    this.publish();
  }

  close(): Promise<void> {
    return this.pane.close();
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

  /** Emits `changed` if anything has. */
  protected publish(): void {
    const fields = JSON.stringify([this.state, this.waitingFor, this.obstacle, this.permissions, this.session]);
    if (fields === this.#published) return;
    this.#published = fields;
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
