// An agent that started in a shell with nothing of ours on its command line. It is known by what it reports.
import type { ProcessInfo } from '../machines/machine.ts';
import type { Agent, AgentHost, Delivery, Message, Obstacle, Permissions } from './agent.ts';
import { driverFileFor } from './command/driver-files.ts';
import { rulesOf } from './drivers.ts';
import { isProgram, isRelayed, readsLines } from './foreground.ts';
import { parseHook } from './hooks.ts';
import { withoutMentions } from './messages.ts';
import { PaneAgent } from './pane-agent.ts';
import type { Pane } from './pane.ts';
import { NO_RULES, PROMPT_END, type ScreenRules } from './screen.ts';
import type { Reader } from './typist.ts';

/** How an agent was come upon. */
export interface Sighting {
  readonly driver: string | undefined;
  readonly processes: readonly ProcessInfo[];
  /** False when only a hook told of it, which a job in the background may have sent. */
  readonly isSure: boolean;
  /** Keys were pressed there since the last Enter. */
  readonly hasDraft: boolean;
}

class PassiveAgent extends PaneAgent {
  readonly permissions: Permissions = 'ask';
  readonly session = undefined;
  #processes: readonly ProcessInfo[];
  #isSure: boolean;
  #hasPrompted = false;

  constructor(host: AgentHost, pane: Pane, rules: ScreenRules, { processes, isSure, hasDraft }: Sighting) {
    super(host, pane, rules);
    this.#processes = processes;
    this.#isSure = isSure;
    this.watch.stepped.on(({ signal }) => {
      this.#isSure ||= signal.kind === 'report';
      if (signal.kind === 'tick' && this.watch.status.movingUntil === undefined) void this.#onStill();
    });
    this.watch.apply({ kind: 'box', hasText: hasDraft });
    this.watch.look();
  }

  override get obstacle(): Obstacle | undefined {
    return super.obstacle ?? (this.#takesKeys ? undefined : 'no-input');
  }

  hook(payload: unknown): void {
    const signal = parseHook(payload);
    // Its process tells when it has left. Until then, it may be on its way out.
    if (signal?.kind === 'presence') this.#isSure = false;
    else this.watch.apply(signal);
    this.publish();
  }

  protected override async send(message: Message, onReceipt: () => void): Promise<Delivery> {
    return super.send(await withoutMentions(message, this.host), onReceipt);
  }

  protected override async reader(): Promise<Reader> {
    this.#processes = await this.pane.foreground();
    if (this.isOutOfReach || !this.#takesKeys) return 'gone';
    return this.#processes.every(readsLines) ? 'lines' : 'agent';
  }

  /** Text that a program leaves unread goes to the shell after it, so there must be a sign that it reads. */
  get #takesKeys(): boolean {
    const processes = this.#processes;
    if (!this.#isSure || processes.length === 0 || isRelayed(processes)) return false;
    if (processes.every(readsLines)) return true;
    return processes.some(isProgram) && (this.terminal.emulator.modes.bracketedPasteMode || this.#hasPrompted);
  }

  async #onStill(): Promise<void> {
    const processes = await this.pane.foreground();
    if (processes.length === 0) return;
    this.#processes = processes;
    const { x, y } = this.terminal.emulator.cursor;
    this.#hasPrompted ||= x > 0 && PROMPT_END.test(this.terminal.emulator.textRows()[y]?.text ?? '');
    const { report, screen } = this.watch.status;
    if (!report && (screen.shows === 'idle' || screen.shows === 'plain')) this.watch.apply({ kind: 'ready' });
    this.publish();
  }
}

function rulesFromFile({ home }: AgentHost, processes: readonly ProcessInfo[]): ScreenRules {
  try {
    return driverFileFor(processes.flatMap(({ argv }) => argv).join(' '), home.path('drivers')).rules;
  } catch {
    // The program is already running, and its own signals say most of what rules would.
    return NO_RULES;
  }
}

export async function followPassively(host: AgentHost, pane: Pane, sighting: Sighting): Promise<Agent> {
  const rules = sighting.driver ? await rulesOf(sighting.driver) : rulesFromFile(host, sighting.processes);
  return new PassiveAgent(host, pane, rules, sighting);
}
