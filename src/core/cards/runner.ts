import path from 'node:path';
import type { TurnEnd } from '../agents/agent.ts';
import type { Judges, Judging, Subject } from '../agents/judge.ts';
import type { Canvas } from '../canvas/canvas.ts';
import { isTerminalCard, type CardOf, type TerminalCard } from '../canvas/model.ts';
import { Emitter, NEVER, Owner } from '../events.ts';
import { messageOf } from '../failure.ts';
import type { Home } from '../home.ts';
import { keptIn, paused, readNotes, type Kept } from '../machines/kept.ts';
import { isOnline, whenOnline } from '../machines/link.ts';
import type { Environment, Machine, Pty, Size } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import type { Journal } from '../store/journal.ts';
import type { Settings } from '../store/settings.ts';
import { NEW_TERMINAL_SIZE, type Terminal } from '../terminal/terminal.ts';
import { quoted } from '../text.ts';
import { HUNG_UP, movedFolder, startProgram, whyNotRestored, type Program } from './programs.ts';
import { endedTerminal, readScrollback, ScrollbackKeeper, showScrollback } from './scrollback.ts';

export type ProgramState = 'starting' | 'idle' | 'working' | 'waiting' | 'exited';

export interface CardServices {
  readonly canvas: Canvas;
  readonly home: Home;
  readonly machine: Machine;
  readonly machines: Machines;
  readonly settings: Settings;
  readonly journal: Journal;
}

/** A program that has outlived Octopus. */
interface Living {
  readonly earlier?: Kept['earlier'];
  readonly found?: () => Pty;
}

const RESTARTED = 'Octopus restarted';
/** A busy shell's folder is looked at again and again, at intervals that double. */
const FIRST_LOOK_MS = 500;
const RAREST_LOOK_MS = 600_000;

function stateOf(program: Program | undefined, failure: string | undefined): ProgramState {
  if (!program) return failure ? 'exited' : 'starting';
  if (program.terminal.exitCode !== undefined || program.agent?.obstacle === 'not-running') return 'exited';
  if (program.agent) return program.agent.state;
  const obstacle = program.shell?.obstacle;
  return obstacle === 'busy' ? 'working' : obstacle === 'starting' ? 'starting' : 'idle';
}

/** Starts, follows and ends the program of one shell or agent card, and stores what its next start needs. */
export class Runner {
  /** Its state, its obstacle or its program may differ. */
  readonly changed = new Emitter();
  readonly turnEnded = new Emitter<TurnEnd>();
  program: Program | undefined;
  /** Why it is not running, if it never started. */
  failure: string | undefined;
  /** Settles once the program has started or failed to. */
  opening: Promise<void> | undefined;
  state: ProgramState = 'starting';
  since = Date.now();
  /** The agent whose keys were the last typed here. */
  typist: string | undefined;
  readonly #following = new Owner();
  #keeper: ScrollbackKeeper | undefined;

  constructor(
    private readonly id: string,
    readonly machine: Machine,
    private readonly services: CardServices,
    private readonly judges: Judges,
  ) {}

  /** `remark` goes below the scrollback that an earlier program left. */
  open(card: TerminalCard, env: Environment, remark = ''): Promise<void> {
    return this.#begin(this.#start(card, env, remark));
  }

  /**
   * Once its machine is online, takes up the program that Octopus left, or else starts another and calls `onResumed`.
   * `clear` ends what is left of the old one.
   */
  restore(card: TerminalCard, env: () => Environment, clear: () => Promise<void>, onResumed: () => void): void {
    const bringBack = async () => {
      const mayRun = card.exitCode === undefined && !(card.kind === 'agent' && card.agent.isChat);
      if (mayRun && this.machine.keepsTerminals && (await this.#rejoin(card, env()))) return false;
      const why = whyNotRestored(card);
      if (why) this.#leaveEnded(card, why);
      else await (card.kind === 'agent' ? clear() : Promise.resolve()).then(() => this.#start(card, env(), RESTARTED));
      return !why;
    };
    const orRetry = (error: unknown) => {
      if (isOnline(this.machine)) throw error;
      this.restore(card, env, clear, onResumed);
    };
    const report = (error: unknown) =>
      this.services.journal.report(`${quoted(card.name)} could not start: ${messageOf(error)}`);
    const begin = () => this.#begin(bringBack().catch(orRetry)).then((isNew) => isNew && onResumed(), report);
    this.#following.own(whenOnline(this.machine, () => void begin()));
  }

  /** Follows a program that Octopus did not start, in place of any that it followed before. */
  adopt(program: Program): void {
    this.#following.dispose();
    this.program = program;
    this.#following.own(
      program.changed.on(() => this.#refresh()),
      program.turnEnded.on((turn) => this.turnEnded.emit(turn)),
    );
    this.#refresh();
  }

  #begin<T>(started: Promise<T>): Promise<T> {
    this.opening = started
      .catch((error: unknown) => void (this.failure = messageOf(error)))
      .then(() => {
        this.opening = undefined;
        this.#refresh();
      });
    return this.opening.then(() => started);
  }

  async #rejoin(card: TerminalCard, env: Environment): Promise<boolean> {
    const earlier = readNotes(this.#keptFile);
    const pty = earlier && (await this.machine.findPty(this.id, this.#size(card)));
    if (pty) await this.#start(card, env, '', { earlier, found: paused(pty) });
    return pty !== undefined;
  }

  /** Shows what its last program left, and starts none. */
  #leaveEnded({ size, exitCode = HUNG_UP }: TerminalCard, why: string): void {
    const saved = readScrollback(this.#scrollbackFile, this.services.journal.report);
    const terminal = endedTerminal(saved?.size ?? size ?? NEW_TERMINAL_SIZE, this.#scrollbackLines, exitCode);
    showScrollback(terminal, saved, why);
    this.program = { terminal, changed: NEVER, turnEnded: NEVER, close: () => terminal.close() };
    this.failure = why;
    this.#refresh();
  }

  /** Whether its program would outlive Octopus, for the next one to take up. */
  get isKept(): boolean {
    const terminal = this.program?.terminal;
    return terminal ? terminal.pty.detach !== undefined && terminal.exitCode === undefined : !isOnline(this.machine);
  }

  /** Ends the program without taking that for an exit; or, if it `isLeft`, only lets go of it. */
  async shut(isLeft = false): Promise<void> {
    await this.opening;
    const [program, keeper] = [this.program, this.#keeper];
    this.#following.dispose();
    this.program = this.failure = this.typist = this.#keeper = undefined;
    this.#refresh();
    await Promise.all([keeper?.close(), isLeft ? program?.terminal.pty.detach?.() : program?.close()]);
  }

  get #keptFile(): string {
    return path.join(this.services.home.cardDir(this.id), 'kept.json');
  }

  #size(card: TerminalCard, saved = readScrollback(this.#scrollbackFile, this.services.journal.report)): Size {
    return saved?.size ?? card.size ?? NEW_TERMINAL_SIZE;
  }

  get #scrollbackFile(): string {
    return path.join(this.services.home.cardDir(this.id), 'scrollback');
  }

  get #scrollbackLines(): number {
    return this.services.settings.of(this.services.canvas.locate(this.id)?.workspace).scrollback;
  }

  async #start(card: TerminalCard, env: Environment, remark: string, { earlier, found }: Living = {}): Promise<void> {
    const { canvas, home, journal } = this.services;
    const { machine } = this;
    const saved = readScrollback(this.#scrollbackFile, journal.report);
    const size = this.#size(card, saved);
    const recruiter = canvas.card(card.recruiter ?? '');
    const program = await startProgram(card, {
      machine,
      home,
      env,
      size,
      scrollback: this.#scrollbackLines,
      recruiter,
      kept: machine.keepsTerminals ? keptIn(this.#keptFile, this.id, earlier, journal.report) : undefined,
      found,
      judgeOf: (subject) => this.#judgeOf(subject),
    });
    const { terminal, shell, changed, turnEnded } = (this.program = program);
    // An agent draws its own conversation again.
    if (shell) this.#keeper = new ScrollbackKeeper(terminal, this.#scrollbackFile, journal.report);
    if (saved && !found) showScrollback(terminal, saved, remark);

    let nextLook: NodeJS.Timeout | undefined;
    const lookAfter = (ms: number) => {
      clearTimeout(nextLook);
      nextLook = setTimeout(() => {
        this.#remember(program);
        if (this.state === 'working') lookAfter(Math.min(2 * ms, RAREST_LOOK_MS));
      }, ms);
    };
    const refresh = () => {
      this.#refresh();
      if (shell && this.state === 'working') lookAfter(FIRST_LOOK_MS);
    };
    if (shell) lookAfter(FIRST_LOOK_MS);
    this.#following.own(
      () => clearTimeout(nextLook),
      terminal.exited.on(refresh),
      changed.on(refresh),
      terminal.typed.on(() => (this.typist = undefined)),
      turnEnded.on((turn) => this.turnEnded.emit(turn)),
    );
  }

  #judgeOf(subject: Subject): Judging {
    const { canvas, settings, journal } = this.services;
    return async (unclear, signal) => {
      const { alerts, alert_done: wantsDone, judge } = settings.of(canvas.locate(this.id)?.workspace);
      const choice = alerts && wantsDone ? judge : 'rules';
      const verdict = await this.judges.decide(choice, { ...subject, machine: this.machine }, unclear, signal);
      if (!signal.aborted) journal.record('verdict', { card: this.id, ...verdict });
      return verdict;
    };
  }

  #refresh(): void {
    const state = stateOf(this.program, this.failure);
    if (state !== this.state) [this.state, this.since] = [state, Date.now()];
    if (this.program && !this.failure) this.#remember(this.program);
    this.changed.emit();
  }

  async #followFolder(terminal: Terminal, shell: NonNullable<Program['shell']>): Promise<void> {
    const { canvas } = this.services;
    const dir = (await movedFolder(this.machine, terminal, shell.dir)) ?? shell.dir;
    const card = canvas.card(this.id);
    const isStale = shell !== this.program?.shell || shell.obstacle !== 'busy';
    if (!isStale && card?.kind === 'shell' && card.dir !== dir) await canvas.changeCard<TerminalCard>(this.id, { dir });
  }

  /** Stores a shell's folder, an agent's conversation, and an exit. */
  #remember({ terminal, shell, agent }: Program): void {
    const { canvas, journal } = this.services;
    const card = canvas.card(this.id);
    if (!card || !isTerminalCard(card)) return;
    const change: Partial<Pick<CardOf<'agent'>, 'dir' | 'exitCode' | 'agent'>> = {};
    if (card.kind === 'shell' && shell) {
      // A shell tells its folder only at a prompt, and `cd app && npm run dev` may never come back to one.
      if (shell.obstacle === 'busy' && !card.command) this.#followFolder(terminal, shell).catch(() => {});
      else if (shell.dir !== card.dir) change.dir = shell.dir;
    }
    if (terminal.exitCode !== card.exitCode) change.exitCode = terminal.exitCode;
    if (card.kind === 'agent' && agent?.session && agent.session !== card.agent.session) {
      change.agent = { ...card.agent, session: agent.session };
    }
    if (Object.keys(change).length > 0) canvas.changeCard<CardOf<'agent'>>(this.id, change).catch(journal.report);
  }
}
