import fs from 'node:fs';
import path from 'node:path';
import type { TurnEnd } from '../agents/agent.ts';
import { checkAgent } from '../agents/drivers.ts';
import type { Canvas } from '../canvas/canvas.ts';
import { addCard, connect, removeCard } from '../canvas/edits.ts';
import { isTerminalCard, type Card, type CardOf, type TerminalCard, type Workspace } from '../canvas/model.ts';
import { placed } from '../canvas/placement.ts';
import { Emitter, NEVER, Owner } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import type { Home } from '../home.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import type { Journal } from '../store/journal.ts';
import type { Settings } from '../store/settings.ts';
import { NEW_TERMINAL_SIZE } from '../terminal/terminal.ts';
import { quoted } from '../text.ts';
import { cardEnvironment, cardMark, inheritable } from './environment.ts';
import type { Launches } from './launches.ts';
import { checkFolder, HUNG_UP, movedFolder, startProgram, whyNotRestored, type Program } from './programs.ts';
import { endedTerminal, readScrollback, ScrollbackKeeper, showScrollback } from './scrollback.ts';

/** An empty secret would be the user's. */
const NO_SECRET = 'none';
const SECOND_LOOK_MS = 500;

export const CARD_STATES = ['starting', 'idle', 'working', 'waiting', 'exited'] as const;
export type CardState = (typeof CARD_STATES)[number];

type Fields<Each extends Card> = Each extends Card ? Omit<Each, 'id' | 'machine' | 'lock' | 'grants'> : never;
export type NewCard = Fields<Card>;

interface Slot {
  program?: Program;
  keeper?: ScrollbackKeeper;
  /** Fires a little after a shell turns busy. */
  secondLook?: NodeJS.Timeout;
  /** Settles once the program has started or failed to. */
  opening?: Promise<void>;
  /** Why there is no program. */
  failure?: string;
  state: CardState;
  since: number;
  readonly owner: Owner;
}

export interface CardServices {
  readonly canvas: Canvas;
  readonly home: Home;
  readonly machine: Machine;
  readonly settings: Settings;
  readonly journal: Journal;
}

function stateOf({ program, failure }: Slot): CardState {
  if (!program) return failure ? 'exited' : 'starting';
  if (program.terminal.exitCode !== undefined || program.agent?.obstacle === 'not-running') return 'exited';
  if (program.agent) return program.agent.state;
  const obstacle = program.shell?.obstacle;
  return obstacle === 'busy' ? 'working' : obstacle === 'starting' ? 'starting' : 'idle';
}

/** Makes and closes cards, and holds the running program of each. Events carry the card's id. */
export class Cards {
  /** Its state, its obstacle or its program may differ. */
  readonly changed = new Emitter<string>();
  /** Its program was started again, after a restart or by Reconnect. */
  readonly resumed = new Emitter<string>();
  /** The user is about to end its program and start it again. */
  readonly reconnecting = new Emitter<string>();
  readonly turnEnded = new Emitter<TurnEnd & { card: string }>();
  readonly #slots = new Map<string, Slot>();
  /** By shell, the agent whose keys were the last typed in it. */
  readonly #typists = new Map<string, string>();
  #isStopped = false;

  constructor(
    private readonly launches: Launches,
    private readonly services: CardServices,
  ) {}

  program(id: string): Program | undefined {
    return this.#slots.get(id)?.program;
  }

  /** The program, once a start that is under way has settled. */
  async opened(id: string): Promise<Program | undefined> {
    await this.#slots.get(id)?.opening;
    return this.program(id);
  }

  /** The program's own state. `Alerts.stateOf` adds what the card needs the user for. */
  state(id: string): CardState {
    return this.#slots.get(id)?.state ?? 'idle';
  }

  since(id: string): number {
    return this.#slots.get(id)?.since ?? 0;
  }

  /** Why a shell or agent card has no program. */
  failure(id: string): string | undefined {
    return this.#slots.get(id)?.failure;
  }

  /** The environment that a card was made with, without what Octopus adds. */
  inherited(id: string): Environment {
    return this.launches.env(id);
  }

  secret(id: string): string {
    return this.launches.secret(id) ?? NO_SECRET;
  }

  environment(id: string): Environment {
    return { ...cardEnvironment(this.inherited(id), this.secret(id), this.services.home), OCTO_CARD: id };
  }

  bySecret(secret: string): Card | undefined {
    return this.services.canvas.card(this.launches.owner(secret) ?? '');
  }

  /** Until someone else types there, what runs in that shell is taken to be this agent's doing. */
  markTypist(shell: string, agent: string | undefined): void {
    if (agent) this.#typists.set(shell, agent);
    else this.#typists.delete(shell);
  }

  typist(shell: string): string | undefined {
    return this.#typists.get(shell);
  }

  /** Stores a card, cabled to `cables`, and starts its program. `prepare` stores what must be there before it. */
  async create(
    workspace: Workspace,
    fields: NewCard,
    env: Environment,
    cables: readonly string[] = [],
    prepare?: (id: string) => Promise<unknown>,
  ): Promise<Card> {
    const { canvas, home, machine, settings, journal } = this.services;
    const id = canvas.newCardId();
    const base = { id, machine: machine.name };
    const card: Card =
      'dir' in fields
        ? { ...fields, ...base, lock: settings.of(workspace).default_lock, grants: [] }
        : { ...fields, ...base };
    if (isTerminalCard(card)) {
      checkFolder(card.dir);
      const inherited = inheritable(env);
      // Checked with `octo` on the PATH, as it will be when the program runs.
      const { PATH = '' } = cardEnvironment(inherited, '', home);
      const checked =
        card.kind === 'agent' ? await checkAgent(card.agent, machine, { ...inherited, PATH }, card.dir) : inherited;
      await this.launches.add(id, checked);
    }
    await prepare?.(id);
    const add = (current: Workspace) =>
      placed(
        cables.reduce((next, other) => connect(next, id, other), addCard(current, card)),
        id,
        card.recruiter,
      );
    try {
      await canvas.edit(workspace, add);
      if (isTerminalCard(card)) await this.#open(card);
    } catch (error) {
      await this.close(id);
      throw error;
    }
    journal.record('card-made', { card: id, kind: card.kind });
    return canvas.card(id) ?? card;
  }

  /** Removes a card, with its cables and panes, and ends its whole process tree. */
  async close(id: string): Promise<void> {
    const { canvas, machine, journal } = this.services;
    const found = canvas.locate(id);
    if (found) {
      journal.record('card-closed', { card: id });
      await canvas.edit(found.workspace, (workspace) => removeCard(workspace, id));
    }
    await this.#shut(id);
    this.#slots.delete(id);
    this.#typists.delete(id);
    if (found && isTerminalCard(found.card)) await machine.killStrays([cardMark(id)]);
    await this.#forget(id);
  }

  /** Ends a card's program and starts it again; an agent resumes its conversation. */
  async reconnect(id: string): Promise<void> {
    const size = this.program(id)?.terminal.size;
    this.reconnecting.emit(id);
    await this.#shut(id);
    await this.services.canvas.changeCard<TerminalCard>(id, { exitCode: undefined, ...(size && { size }) });
    const card = this.services.canvas.card(id);
    // Another Reconnect may have got there first.
    if (!card || !isTerminalCard(card) || this.program(id) || this.#slots.get(id)?.opening) return;
    await this.#open(card, 'Started again');
    this.resumed.emit(id);
  }

  /** Starts the programs of the stored cards. */
  restore(): void {
    const { canvas, journal } = this.services;
    // A crash can leave these, keys and all. Those of a damaged workspace stay, in case the user mends it.
    const orphans = canvas.hasDamage ? [] : this.launches.cards.filter((id) => !canvas.card(id));
    for (const id of orphans) this.#forget(id).catch(journal.report);
    for (const card of canvas.workspaces.flatMap(({ cards }) => cards).filter(isTerminalCard)) {
      if (!this.launches.secret(card.id)) {
        journal.report(`The stored environment of ${quoted(card.name)} was lost, so it now has the server's.`);
        this.launches.add(card.id, this.launches.fallbackEnv).catch(journal.report);
      }
      const why = whyNotRestored(card);
      if (why) this.#leaveEnded(card, why);
      else
        this.#open(card, 'Octopus restarted').then(
          () => this.resumed.emit(card.id),
          (error: unknown) => journal.report(`${quoted(card.name)} could not start: ${messageOf(error)}`),
        );
    }
  }

  /** Ends every program without a trace in the stored cards, so that the next start brings them back. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#slots.keys()].map((id) => this.#shut(id)));
    await this.services.machine.killStrays([...this.#slots.keys()].map(cardMark));
  }

  async #forget(id: string): Promise<void> {
    await this.launches.remove(id);
    await fs.promises.rm(this.services.home.cardDir(id), { recursive: true, force: true });
  }

  #reset(id: string, failure?: string): Slot {
    const slot: Slot = { failure, state: failure ? 'exited' : 'starting', since: Date.now(), owner: new Owner() };
    this.#slots.set(id, slot);
    this.changed.emit(id);
    return slot;
  }

  async #shut(id: string): Promise<void> {
    await this.#slots.get(id)?.opening;
    const slot = this.#slots.get(id);
    if (!slot) return;
    slot.owner.dispose();
    this.#reset(id);
    await Promise.all([slot.keeper?.close(), slot.program?.close()]);
  }

  #scrollbackFile(id: string): string {
    return path.join(this.services.home.cardDir(id), 'scrollback');
  }

  #linesOf(id: string): number {
    return this.services.settings.of(this.services.canvas.locate(id)?.workspace).scrollback;
  }

  #leaveEnded({ id, size, exitCode = HUNG_UP }: TerminalCard, why: string): void {
    const saved = readScrollback(this.#scrollbackFile(id), this.services.journal.report);
    const terminal = endedTerminal(saved?.size ?? size ?? NEW_TERMINAL_SIZE, this.#linesOf(id), exitCode);
    showScrollback(terminal, saved, why);
    this.#reset(id, why).program = { terminal, changed: NEVER, turnEnded: NEVER, close: () => terminal.close() };
  }

  /** `remark` goes below the scrollback that an earlier program left. */
  #open(card: TerminalCard, remark = ''): Promise<void> {
    const { canvas, home, machine, journal } = this.services;
    const slot = this.#reset(card.id);
    const start = async () => {
      if (this.#isStopped) throw new Failure('unavailable', 'Octopus is stopping.');
      const file = this.#scrollbackFile(card.id);
      const saved = readScrollback(file, journal.report);
      const program = await startProgram(card, {
        machine,
        home,
        env: this.environment(card.id),
        size: saved?.size ?? card.size ?? NEW_TERMINAL_SIZE,
        scrollback: this.#linesOf(card.id),
        recruiter: canvas.card(card.recruiter ?? ''),
      });
      slot.program = program;
      // An agent draws its own conversation again.
      if (program.shell) slot.keeper = new ScrollbackKeeper(program.terminal, file, journal.report);
      if (saved) showScrollback(program.terminal, saved, remark);
      this.#follow(card.id, slot, program);
    };
    const started = start();
    slot.opening = started
      .catch((error: unknown) => void (slot.failure = messageOf(error)))
      .then(() => {
        slot.opening = undefined;
        this.#refresh(card.id, slot);
      });
    return slot.opening.then(() => started);
  }

  #follow(id: string, slot: Slot, program: Program): void {
    const { terminal, shell, changed, turnEnded } = program;
    if (shell) slot.secondLook = setTimeout(() => this.#remember(id, program), SECOND_LOOK_MS);
    slot.owner.own(() => clearTimeout(slot.secondLook));
    const refresh = () => this.#refresh(id, slot);
    slot.owner.own(terminal.exited.on(refresh), changed.on(refresh));
    slot.owner.own(terminal.typed.on(() => this.#typists.delete(id)));
    slot.owner.own(turnEnded.on((turn) => this.turnEnded.emit({ ...turn, card: id })));
  }

  #refresh(id: string, slot: Slot): void {
    const state = stateOf(slot);
    if (state !== slot.state) Object.assign(slot, { state, since: Date.now() });
    if (slot.program) this.#remember(id, slot.program);
    if (state === 'working') slot.secondLook?.refresh();
    this.changed.emit(id);
  }

  /** Stores what the next start needs: a shell's folder, an agent's conversation, an exit. */
  #remember(id: string, { terminal, shell, agent }: Program): void {
    const { canvas, journal } = this.services;
    const card = canvas.card(id);
    if (!card || !isTerminalCard(card)) return;
    const change: Partial<Pick<CardOf<'agent'>, 'dir' | 'exitCode' | 'agent'>> = {};
    // A shell tells its folder only at a prompt, and `cd app && npm run dev` may never come back to one.
    const dir = (shell?.obstacle === 'busy' && movedFolder(terminal, shell.dir)) || shell?.dir;
    if (card.kind === 'shell' && dir && dir !== card.dir && (!card.command || shell?.obstacle !== 'busy'))
      change.dir = dir;
    if (terminal.exitCode !== card.exitCode) change.exitCode = terminal.exitCode;
    if (card.kind === 'agent' && agent?.session && agent.session !== card.agent.session) {
      change.agent = { ...card.agent, session: agent.session };
    }
    if (Object.keys(change).length > 0) canvas.changeCard<CardOf<'agent'>>(id, change).catch(journal.report);
  }
}
