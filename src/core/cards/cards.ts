import fs from 'node:fs';
import type { TurnEnd } from '../agents/agent.ts';
import { checkAgent, DRIVERS } from '../agents/drivers.ts';
import { Judges } from '../agents/judge.ts';
import type { Always } from '../agents/prompt.ts';
import { addCard, connect, freeName, removeCard } from '../canvas/edits.ts';
import { isTerminalCard, type Card, type TerminalCard, type Workspace } from '../canvas/model.ts';
import { placed } from '../canvas/placement.ts';
import { Emitter } from '../events.ts';
import { Failure } from '../failure.ts';
import { findProgram } from '../machines/local.ts';
import { isOnline, outageOf, whenOnline } from '../machines/link.ts';
import { LOCAL, type Environment, type Machine } from '../machines/machine.ts';
import type { Judge } from '../store/setting-table.ts';
import { quoted } from '../text.ts';
import { cardEnvironment, cardMark, environmentOn, spoolOf } from './environment.ts';
import type { Launches } from './launches.ts';
import { checkFolderOn, type Program } from './programs.ts';
import { Runner, type CardServices, type ProgramState } from './runner.ts';

/** An empty secret would be the user's. */
const NO_SECRET = 'none';

type Fields<Each extends Card> = Each extends Card ? Omit<Each, 'id' | 'machine' | 'lock' | 'grants'> : never;
/** Without a `machine`, it is on this one. */
export type NewCard = Fields<Exclude<Card, { kind: 'session' }>> & { machine?: string };

export interface CardOrder {
  readonly fields: NewCard;
  /** Used only if it is from the card's machine: see `environmentOn`. */
  readonly env: Environment;
  readonly prepare?: (id: string) => Promise<unknown>;
}

/** As Promise.all, but nothing is still under way when it fails. */
async function allOrFirstFailure<T>(steps: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}

/** Makes and closes cards, and holds the running program of each. Events carry the card's id. */
export class Cards {
  /** Its state, its obstacle or its program may differ. */
  readonly changed = new Emitter<string>();
  /** Its program was started again, after a restart or by Reconnect. */
  readonly resumed = new Emitter<string>();
  /** The user is about to end its program and start it again. */
  readonly reconnecting = new Emitter<string>();
  /** It is gone, and so are its processes. */
  readonly closed = new Emitter<string>();
  /** It is about to be closed, and still has its program. */
  readonly closing = new Emitter<Card>();
  readonly turnEnded = new Emitter<TurnEnd & { card: string }>();
  /** Whether what a card's agent asks now can be allowed for good. Whoever else keeps such answers wraps this. */
  alwaysFor = (card: string): Always | undefined => this.program(card)?.agent?.always;
  readonly #runners = new Map<string, Runner>();
  readonly #judges: Judges;
  #isStopped = false;

  constructor(
    private readonly launches: Launches,
    private readonly services: CardServices,
  ) {
    this.#judges = new Judges();
    services.machines.changed.on(() => {
      for (const [id, { machine }] of this.#runners) if (machine !== services.machine) this.changed.emit(id);
    });
  }

  /** What the server was started with, without what a card does not inherit. */
  get serverEnv(): Environment {
    return this.launches.fallbackEnv;
  }

  program(id: string): Program | undefined {
    return this.#runners.get(id)?.program;
  }

  /** The program, once a start that is under way has settled. */
  async opened(id: string): Promise<Program | undefined> {
    await this.#runners.get(id)?.opening;
    return this.program(id);
  }

  /** The program's own state. `Alerts.stateOf` adds what the card needs the user for. */
  state(id: string): ProgramState {
    return this.#runners.get(id)?.state ?? 'idle';
  }

  since(id: string): number {
    return this.#runners.get(id)?.since ?? 0;
  }

  /** Why a shell or agent card has no program. */
  failure(id: string): string | undefined {
    return this.#runners.get(id)?.failure;
  }

  /** The environment that a card was made with, without what Octopus adds. */
  inherited(id: string): Environment {
    return this.launches.env(id) ?? environmentOn(this.machineOf(id), this.serverEnv);
  }

  secret(id: string): string {
    return this.launches.secret(id) ?? NO_SECRET;
  }

  environment(id: string): Environment {
    const { name, home, keepsTerminals } = this.machineOf(id);
    // Where a program outlives the link, its calls must too: see bin/octo.
    const spool = keepsTerminals && { OCTO_SPOOL: spoolOf(home) };
    // For bin/link.sh, to tell what runs in a card from what only has its variables.
    const server = name === LOCAL && { OCTO_PID: String(process.pid) };
    return { ...cardEnvironment(this.inherited(id), this.secret(id), home), ...spool, ...server, OCTO_CARD: id };
  }

  machineOf(id: string): Machine {
    return this.#runners.get(id)?.machine ?? this.services.machines.get(this.services.canvas.card(id)?.machine);
  }

  /** While its machine is out of reach: why, and the remedy. A program that had ended before is not concerned. */
  outage(id: string): string | undefined {
    const { terminal, outside } = this.program(id) ?? {};
    if (outside) return outside.outage;
    return terminal?.exitCode === undefined || terminal.pty.wasCut ? outageOf(this.machineOf(id)) : undefined;
  }

  /** Whether its program goes on when Octopus stops. */
  isKept(id: string): boolean {
    const { machines, home } = this.services;
    return !machines.keepsNone && !home.isTemporary && this.#runners.get(id)?.isKept === true;
  }

  bySecret(secret: string): Card | undefined {
    return this.services.canvas.card(this.launches.owner(secret) ?? '');
  }

  /** Whether the program that a `judge` setting names is on the PATH of the server or of a card. `auto` needs any one. */
  hasJudge(judge: Judge): boolean {
    const { home } = this.services;
    const environments = [this.serverEnv, ...this.launches.cards.map((id) => this.inherited(id))];
    const isFound = (program: string) => environments.some((env) => findProgram(program, env, home.root));
    return judge === 'rules' || DRIVERS.some(({ name, program }) => [name, 'auto'].includes(judge) && isFound(program));
  }

  /** Until someone else types there, what runs in that shell is taken to be this agent's doing. */
  markTypist(shell: string, agent: string | undefined): void {
    this.#runner(shell).typist = agent;
  }

  typist(shell: string): string | undefined {
    return this.#runners.get(shell)?.typist;
  }

  /** Stores a card, cabled to `cables`, and starts its program. `prepare` stores what must be there before it. */
  async create(
    workspace: Workspace,
    fields: NewCard,
    env: Environment,
    cables: readonly string[] = [],
    prepare?: (id: string) => Promise<unknown>,
  ): Promise<Card> {
    const arrange = (current: Workspace, [id = '']: readonly string[]) =>
      placed(
        cables.reduce((next, other) => connect(next, id, other), current),
        id,
        fields.recruiter,
      );
    return (await this.createAll(workspace, [{ fields, env, prepare }], arrange))[0]!;
  }

  /** Makes all of these or none. They are stored with what `arrange` adds before any program starts. */
  async createAll(
    workspace: Workspace,
    orders: readonly CardOrder[],
    arrange: (workspace: Workspace, ids: readonly string[]) => Workspace,
  ): Promise<Card[]> {
    const { canvas, journal } = this.services;
    const unique = new Set<string>();
    while (unique.size < orders.length) unique.add(canvas.newCardId());
    const ids = [...unique];
    try {
      const cards = await allOrFirstFailure(orders.map((order, at) => this.#admit(workspace, order, ids[at]!)));
      const stored = canvas.edit(workspace, (current) => arrange(cards.reduce(addCard, current), ids));
      // A plain shell does nothing by starting, so it need not wait for the disk.
      if (cards.some((card) => card.kind !== 'shell' || card.command || !canvas.card(card.id))) await stored;
      await allOrFirstFailure([stored, ...cards.filter(isTerminalCard).map((card) => this.#open(card))]);
      for (const { id, kind } of cards) journal.record('card-made', { card: id, kind });
      return cards.map((card) => canvas.card(card.id) ?? card);
    } catch (error) {
      await Promise.all(ids.map((id) => this.close(id)));
      throw error;
    }
  }

  /** Checks a new card, and stores what must be there before it. */
  async #admit(workspace: Workspace, { fields, env, prepare }: CardOrder, id: string): Promise<Card> {
    const { home, machines, settings } = this.services;
    freeName(workspace, fields.name);
    const machine = machines.get(fields.machine);
    await machine.ready();
    // Through its structured interface, an agent CLI has no dialog that only a person could answer.
    if (home.isTemporary && fields.kind === 'agent' && fields.agent.driver !== 'command')
      fields = { ...fields, agent: { ...fields.agent, isChat: true } };
    const base = { id, machine: machine.name };
    const card: Card =
      'dir' in fields
        ? { ...fields, ...base, lock: settings.of(workspace).default_lock, grants: [] }
        : { ...fields, ...base };
    if (isTerminalCard(card)) {
      await checkFolderOn(machine, card.dir);
      const inherited = environmentOn(machine, env);
      // Checked with `octo` on the PATH, as it will be when the program runs.
      const { PATH = '' } = cardEnvironment(inherited, '', machine.home);
      const checked =
        card.kind === 'agent' ? await checkAgent(card.agent, machine, { ...inherited, PATH }, card.dir) : inherited;
      await this.launches.add(id, checked);
      // So that it is `starting` from the moment that it shows.
      this.#runner(id, machine);
    }
    await prepare?.(id);
    return card;
  }

  /** Gives a stored card a program that runs elsewhere. */
  adopt(id: string, program: Program): void {
    if (!this.#isStopped) this.#runner(id).adopt(program);
  }

  /** Removes a card, with its cables and panes, and ends its whole process tree. */
  async close(id: string): Promise<void> {
    const { canvas, journal } = this.services;
    const [found, machine] = [canvas.locate(id), this.machineOf(id)];
    if (found) {
      this.closing.emit(found.card);
      journal.record('card-closed', { card: id });
      await canvas.edit(found.workspace, (workspace) => removeCard(workspace, id));
    }
    await this.#runners.get(id)?.shut();
    this.#runners.delete(id);
    if (found && isTerminalCard(found.card)) await machine.killStrays([cardMark(id)]);
    await this.#forget(id, machine);
    if (found) this.closed.emit(id);
  }

  /** Ends a card's program and starts it again; an agent resumes its conversation. False if only the link needed mending. */
  async reconnect(id: string, { mayPrompt = false } = {}): Promise<boolean> {
    const machine = this.machineOf(id);
    if (!isOnline(machine)) {
      await machine.ready({ mayPrompt });
      await this.opened(id);
      // A program that has lived through the cut is left alone.
      if (this.state(id) !== 'exited') return false;
    }
    const size = this.program(id)?.terminal.size;
    this.reconnecting.emit(id);
    await this.#runners.get(id)?.shut();
    await this.services.canvas.changeCard<TerminalCard>(id, { exitCode: undefined, ...(size && { size }) });
    const card = this.services.canvas.card(id);
    // Another Reconnect may have got there first.
    if (!card || !isTerminalCard(card) || this.program(id) || this.#runners.get(id)?.opening) return true;
    await this.#open(card, 'Started again');
    this.resumed.emit(id);
    return true;
  }

  /** Starts the programs of the stored cards. */
  restore(): void {
    const { canvas, journal } = this.services;
    // A crash can leave these, keys and all. Those of a damaged workspace stay, in case the user mends it.
    const orphans = canvas.hasDamage ? [] : this.launches.cards.filter((id) => !canvas.card(id));
    for (const id of orphans) this.#forget(id).catch(journal.report);
    // Those that were adopted before anything listened.
    for (const id of this.#runners.keys()) this.changed.emit(id);
    const cards = canvas.cards.filter(isTerminalCard);
    const clearings = new Map<Machine, Promise<void>>();
    /** After a crash an agent's old processes may linger, and Codex does not resume a conversation that they still hold. */
    const clear = ({ id }: Card, machine: Machine) => {
      if (machine.keepsTerminals) return machine.killStrays([cardMark(id)]);
      const agents = cards.filter((card) => card.kind === 'agent' && card.machine === machine.name);
      if (!clearings.has(machine)) clearings.set(machine, machine.killStrays(agents.map((card) => cardMark(card.id))));
      return clearings.get(machine)!;
    };
    for (const card of cards) {
      const runner = this.#runner(card.id);
      const environment = () => {
        if (!this.launches.secret(card.id)) {
          journal.report(`The stored environment of ${quoted(card.name)} was lost, so it now has the server's.`);
          this.launches.add(card.id, this.inherited(card.id)).catch(journal.report);
        }
        return this.environment(card.id);
      };
      // If it fails, the card says why, and the machine goes on trying.
      runner.machine.ready().catch(() => {});
      const resumed = () => this.resumed.emit(card.id);
      runner.restore(card, environment, () => clear(card, runner.machine), resumed);
    }
  }

  /**
   * Ends every program without a trace in the stored cards, so that the next start brings them back. Those that their
   * machine keeps go on running.
   */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#judges.stop();
    const marks = new Map<Machine, string[]>();
    const shut = async ([id, runner]: [string, Runner]) => {
      await runner.opening;
      const isLeft = this.isKept(id);
      if (!isLeft && !runner.program?.outside)
        marks.set(runner.machine, [...(marks.get(runner.machine) ?? []), cardMark(id)]);
      await runner.shut(isLeft);
    };
    await Promise.all([...this.#runners].map(shut));
    await Promise.all([...marks].map(([machine, own]) => machine.killStrays(own)));
  }

  async #forget(id: string, machine = this.services.machine): Promise<void> {
    await this.launches.remove(id);
    if (machine !== this.services.machine)
      whenOnline(machine, () => void machine.files.remove(machine.home.cardDir(id)).catch(() => {}));
    await fs.promises.rm(this.services.home.cardDir(id), { recursive: true, force: true });
  }

  #runner(id: string, machine = this.machineOf(id)): Runner {
    let runner = this.#runners.get(id);
    if (!runner) {
      this.#runners.set(id, (runner = new Runner(id, machine, this.services, this.#judges)));
      runner.changed.on(() => this.changed.emit(id));
      runner.turnEnded.on((turn) => this.turnEnded.emit({ ...turn, card: id }));
    }
    return runner;
  }

  async #open(card: TerminalCard, remark?: string): Promise<void> {
    if (this.#isStopped) throw new Failure('unavailable', 'Octopus is stopping.');
    await this.#runner(card.id).open(card, this.environment(card.id), remark);
  }
}
