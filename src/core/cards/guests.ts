// Agents that are started by hand in a card's shell. Each makes it an agent card for as long as its process lives.
import path from 'node:path';
import type { Agent, AgentHost, HookCaller, TurnEnd } from '../agents/agent.ts';
import { DRIVERS, isInteractive, openAgent } from '../agents/drivers.ts';
import { isHookCall, isLeftToShell, isProgram, isRelayed, programName } from '../agents/foreground.ts';
import { parseHook } from '../agents/hooks.ts';
import { fieldsOf } from '../agents/json.ts';
import type { Judging, Subject } from '../agents/judge.ts';
import { listenForReports, Pane } from '../agents/pane.ts';
import { appOf, parseReport } from '../agents/reports.ts';
import { Emitter, Owner, type Dispose } from '../events.ts';
import { Failure } from '../failure.ts';
import { keptWithin } from '../machines/kept.ts';
import { isOnline } from '../machines/link.ts';
import type { Environment, ProcessInfo } from '../machines/machine.ts';
import type { Shell } from '../terminal/shell.ts';
import { oneLine } from '../text.ts';
import { guestsFolder, keepResumeHint, restoreModes } from './guest-traces.ts';

/** A shell without our marks gives no sign that it is back, so the processes are read after each pause in output. */
const REST_MS = 400;
/** More reports than this before their program is known are a flood, of which only the last matter. */
const KEPT_REPORTS = 50;
const LONGEST_TITLE = 40;

export interface Guest {
  /** Its program, for people to read. */
  readonly title: string;
  readonly driver: string | undefined;
  readonly dir: string;
  /** The card whose `run` or `keys` started it. It acts as that card, and never as this one. */
  readonly starter: string | undefined;
  readonly pane: Pane;
  readonly judge: Judging;
  /** Missing while its driver starts. */
  agent?: Agent;
  /** The process that it lives as long as. */
  pid: number;
}

/** What the shell's `claude` or `codex` function was given. */
export interface Typed {
  readonly pid: number;
  readonly program: string;
  readonly args: readonly string[];
  readonly dir: string;
  readonly env: Environment;
  readonly briefing: string;
}

type GuestHost = Pick<AgentHost, 'machine' | 'home' | 'env' | 'stateDir' | 'recordDir' | 'kept'> & {
  judgeOf(subject: Subject): Judging;
};

/** What is noted of a guest with a driver, beside that driver's own notes. */
type Noted = Pick<Guest, 'title' | 'dir' | 'pid'> & { driver: string; args: readonly string[] };

export class Guests {
  readonly changed = new Emitter();
  readonly turnEnded = new Emitter<TurnEnd>();
  /** Settles once the guest of a shell that outlived Octopus is known again. */
  readonly rejoined: Promise<void> | undefined;
  /** The guest that messages to the card are for. It may be suspended. */
  holder: Guest | undefined;
  /** When `holder` last changed, or 0. What began earlier was another's business. */
  since = 0;
  /** With the suspended ones, which `fg` may bring back. */
  readonly #all = new Set<Guest>();
  /** Listeners that only a shell with guests pays for. */
  readonly #vigil = new Owner();
  readonly #folder: string;
  #actor: { readonly card: string; readonly stop: Dispose } | undefined;
  #reports: string[] = [];
  #arrivals: Promise<unknown> = Promise.resolve();
  /** Settles once the helpers of the guests that have ended are gone too. */
  #departures: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(
    private readonly shell: Shell,
    private readonly host: GuestHost,
  ) {
    this.#folder = guestsFolder(host.stateDir);
    this.rejoined = host.kept?.earlier && this.#inTurn(() => this.#rejoin()).catch(() => {});
    listenForReports(shell.terminal, (report) => this.#onReport(report));
    shell.terminal.exited.on(() => this.#all.forEach((guest) => this.#end(guest)));
  }

  /** The guest that has the terminal. */
  get present(): Guest | undefined {
    return this.holder?.pane.isHeld ? this.holder : undefined;
  }

  /** Notes whose `run` or `keys` came last; undefined is the user. It holds until someone types at a prompt. */
  markActor(card: string | undefined): void {
    this.#actor?.stop();
    const onKey = () => this.shell.isAtPrompt && this.markActor(undefined);
    this.#actor = card === undefined ? undefined : { card, stop: this.shell.terminal.typed.on(onKey) };
  }

  /** Follows the agent that process `pid` is about to become, and gives the arguments to start it with. */
  async launch({ pid, program, args, dir, env, briefing }: Typed): Promise<readonly string[]> {
    const driver = DRIVERS.find((known) => known.program === program);
    const guest = await this.#inTurn(async () => {
      if (!driver || !(await isInteractive(driver.name, args))) return undefined;
      const isInFront = (await this.#look()).some((process) => process.pid === pid);
      // The last guest's helpers may still hold the conversation that this one is to resume.
      await this.#departures;
      if (!isInFront || this.present || this.#actor || this.#isClosed) return undefined;
      return this.#admit({ title: driver.title, driver: driver.name, dir, pid }, { args, env });
    });
    if (!guest || !driver) throw new Failure('refused', 'This is not an agent that the user is starting in a shell.');
    let launched = args;
    const open: AgentHost['open'] = (_, given) => ((launched = given), guest.pane);
    const kept = this.host.kept && keptWithin(this.host.kept, 'guest', String(pid));
    kept?.note({ launched: { title: driver.title, driver: driver.name, dir, pid, args } satisfies Noted });
    await this.#attach(guest, () =>
      openAgent({ driver: driver.name, args }, { ...this.#hostOf(guest), env, briefing, open, kept }),
    );
    return launched;
  }

  /** Takes what `octo hook` was given. A driver's own hooks carry a token, by which it knows them. */
  async hook(payload: unknown, args: readonly string[], caller?: HookCaller): Promise<void> {
    const signal = args.length === 0 ? parseHook(payload) : undefined;
    if (signal && signal.kind !== 'presence' && !(await this.#receiver()))
      await this.#inTurn(() => this.#notice(undefined));
    for (const guest of this.#all)
      if (args.length > 0 || guest === this.present) guest.agent?.hook(payload, args, caller);
  }

  /** Ends the guests and their helpers, and leaves word of how to resume them. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#vigil.dispose();
    await Promise.all([this.#departures, ...[...this.#all].map(async ({ agent }) => agent?.close())]);
  }

  /** The present guest, unless it is plain that what prints now is its successor. */
  async #receiver(): Promise<Guest | undefined> {
    const guest = this.present;
    return guest?.agent && (await this.#isAlive(guest)) && guest === this.present ? guest : undefined;
  }

  /** While the link is down, nothing says that it is not. */
  #isAlive({ pid }: Pick<Guest, 'pid'>): Promise<boolean> {
    return this.host.machine.signal(pid, 0).catch(() => true);
  }

  /** Takes up the guest that a shell had when Octopus stopped, if it still has the terminal. */
  async #rejoin(): Promise<void> {
    const { kept: whole, env } = this.host;
    const notes = fieldsOf(whole?.earlier?.guest);
    const noted = notes.launched as Noted | undefined;
    if (!whole || !noted || !(await this.#look()).some(({ pid }) => pid === noted.pid)) return;
    const { args, ...fields } = noted;
    const guest = this.#admit(fields, { args, env });
    const host = { ...this.#hostOf(guest), kept: keptWithin(whole, 'guest', String(noted.pid), notes) };
    // It is the same agent as before, so what was meant for that one is still for it.
    this.since = 0;
    await this.#attach(guest, () => openAgent({ driver: noted.driver, args }, { ...host, open: () => guest.pane }));
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#arrivals.then(task);
    this.#arrivals = result.catch(() => {});
    return result;
  }

  #onReport(report: string): void {
    if (this.#reports.push(report) > KEPT_REPORTS) this.#reports.shift();
    if (this.#reports.length > 1) return;
    void this.#inTurn(async () => {
      try {
        const isKnown = await this.#receiver();
        const sign = !isKnown && this.#reports.find((one) => !isFarewell(one) && parseReport(one));
        if (sign) await this.#notice(sign);
      } finally {
        for (const one of this.#reports.splice(0)) if (this.present) this.#pass(this.present, one);
      }
    });
  }

  #pass(guest: Guest, report: string): void {
    guest.pane.reports.emit(report);
    // Through ssh and the like, the process that we see outlives the agent.
    if (isFarewell(report)) void this.#look().then((processes) => isRelayed(processes) && this.#end(guest));
  }

  /** Something has sent a report, or with none a hook. Unless that is a known guest or the shell, it is a new guest. */
  async #notice(report: string | undefined): Promise<void> {
    const processes = await this.#look();
    const [first] = processes;
    if (!first || this.present || isLeftToShell(processes) || this.#isClosed) return;
    const names = [(report && appOf(report)) || programName(first), ...processes.map(programName)];
    const driver = DRIVERS.find(({ app, program }) => names.includes(app) || names.includes(program));
    const title = driver?.title ?? oneLine(names[0] ?? '').slice(0, LONGEST_TITLE);
    const pid = (this.#boxOwner(processes) ?? first).pid;
    const guest = this.#admit(
      { title, driver: driver?.name, dir: this.shell.dir, pid },
      { args: [], env: this.host.env },
    );
    const isSure = report !== undefined || processes.some(isHookCall);
    const sighting = { driver: driver?.name, processes, isSure, hasDraft: this.shell.hasUnsentKeys };
    await this.#attach(guest, async () => {
      const { followPassively } = await import('../agents/passive.ts');
      return followPassively({ ...this.#hostOf(guest), open: () => guest.pane }, guest.pane, sighting);
    });
  }

  /** A wrapper script that outlives the program with the input box is not the agent. */
  #boxOwner(processes: readonly ProcessInfo[]): ProcessInfo | undefined {
    const hasBox = this.shell.terminal.emulator.modes.bracketedPasteMode;
    return hasBox ? processes.find((process) => isProgram(process) && !isHookCall(process)) : undefined;
  }

  #hostOf({ dir, pid, judge }: Guest): Omit<AgentHost, 'open'> {
    return { ...this.host, dir, judge, stateDir: path.join(this.#folder, String(pid)), briefing: '', kept: undefined };
  }

  #admit(fields: Pick<Guest, 'title' | 'driver' | 'dir' | 'pid'>, start: Omit<Subject, 'driver'>): Guest {
    const pane: Pane = new Pane(this.shell.terminal, {
      foreground: () => this.#look(),
      close: async () => (pane.hasEnded ? undefined : this.host.machine.killTree(guest.pid).catch(() => {})),
    });
    const judge = this.host.judgeOf({ ...start, driver: fields.driver });
    const guest: Guest = { ...fields, judge, starter: this.#actor?.card, pane };
    const { stateDir } = this.#hostOf(guest);
    pane.ended.on(() => void (this.#isClosed || this.host.machine.files.remove(stateDir).catch(() => {})));
    if (this.#all.size === 0) this.#keepVigil();
    this.#all.add(guest);
    this.#handTo(guest);
    return guest;
  }

  async #attach(guest: Guest, open: () => Promise<Agent>): Promise<void> {
    const { stateDir } = this.#hostOf(guest);
    const agent = await open().catch((error: unknown) => {
      this.#end(guest);
      throw error;
    });
    if (guest.pane.hasEnded || this.#isClosed) return agent.close();
    guest.agent = agent;
    let kept: string | undefined;
    agent.turnEnded.on((turn) => {
      // A crash is told after the guest has left. A script that merely reports may well end at any time.
      if (turn.cause === 'quit' ? guest.driver && !this.holder : guest === this.holder) this.turnEnded.emit(turn);
    });
    agent.changed.on(() => {
      if (agent.session !== kept && !guest.pane.hasEnded)
        keepResumeHint(this.host.machine, stateDir, guest, (kept = agent.session));
      this.changed.emit();
    });
    this.changed.emit();
  }

  #keepVigil(): void {
    const { terminal, prompted, changed } = this.shell;
    const look = () => void this.#look();
    const rest = setTimeout(look, REST_MS);
    this.#vigil.own(
      () => clearTimeout(rest),
      terminal.output.on(() => rest.refresh()),
      changed.on(look),
      this.host.machine.linkChanged.on(look),
      prompted.on(() => {
        // At once, so that no byte of a message follows the prompt.
        if (this.holder) this.holder.pane.isAway = true;
        look();
      }),
    );
  }

  /** Brings the guests up to date with the processes, and gives those that hold the keyboard. */
  async #look(): Promise<ProcessInfo[]> {
    const { terminal } = this.shell;
    const processes = terminal.exitCode === undefined ? await terminal.pty.foreground().catch(() => []) : [];
    if (this.#isClosed || this.#all.size === 0 || !isOnline(this.host.machine)) return processes;
    const absent = [...this.#all].filter((guest) => !processes.some(({ pid }) => pid === guest.pid));
    const lives = await Promise.all(absent.map((guest) => this.#isAlive(guest)));
    const dead = absent.filter((_, at) => !lives[at]);
    const isShell = isLeftToShell(processes);
    for (const guest of this.#all) {
      const own = processes.find(({ pid }) => pid === guest.pid);
      guest.pane.isAway = !own;
      if (own ? isShell : dead.includes(guest)) {
        if (isShell) restoreModes(terminal);
        this.#end(guest);
      } else if (own) {
        if (guest.agent && !isProgram(own)) guest.pid = (this.#boxOwner(processes) ?? own).pid;
        if (guest !== this.holder) this.#handTo(guest);
      }
    }
    this.changed.emit();
    return processes;
  }

  #end(guest: Guest): void {
    if (!this.#all.delete(guest)) return;
    if (this.#all.size === 0) this.#vigil.dispose();
    if (guest === this.holder) this.#handTo(undefined);
    guest.pane.end();
    this.#departures = Promise.allSettled([this.#departures, guest.agent?.close()]).then(() => {});
  }

  #handTo(guest: Guest | undefined): void {
    this.holder = guest;
    this.since = Date.now();
    this.changed.emit();
  }
}

function isFarewell(report: string): boolean {
  const signal = parseReport(report);
  return signal?.kind === 'report' && signal.state === 'clear' && signal.id === undefined;
}
