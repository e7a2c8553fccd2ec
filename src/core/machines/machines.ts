import { createHash, randomBytes } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { Emitter } from '../events.ts';
import type { Home } from '../home.ts';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import { DEFAULT_COLORS } from '../terminal/palette.ts';
import { LOCAL, type Environment, type Machine } from './machine.ts';
import type { ServerRecord } from './servers.ts';
import { SshMachine } from './ssh/machine.ts';
import { offeredHosts } from './ssh/offered.ts';
import type { Prompter } from './ssh/question.ts';

interface Services {
  readonly home: Home;
  readonly machine: Machine;
  readonly journal: Journal;
  /** For ssh: its config, and the agent. */
  readonly env: () => Environment;
  readonly hasCards: (machine: string) => boolean;
  /** What the processes of its shells and agents are known by. */
  readonly marksOn: (machine: string) => string[];
}

export const unreachedText = (names: readonly string[]): string =>
  `Could not reach ${names.join(', ')}, so cards may still be running there. Once "octopus servers test" connects, ` +
  'run "octopus stop --all" again.';

const idOf = (name: string) => createHash('sha256').update(name).digest('hex').slice(0, 16);

/** Every machine by its name. A server is connected only once something asks it to be ready, and each by itself. */
export class Machines {
  /** A link, or the list, is different. */
  readonly changed = new Emitter();
  /** Connections to the bridge from programs on a server. */
  readonly callers = new Emitter<{ machine: string; socket: Duplex }>();
  /** Set by the screen. Gives nothing while nobody is attached. */
  prompter: () => Prompter | undefined = () => undefined;
  /** Set by the screen, for the programs that ask a server's tmux. */
  colors = DEFAULT_COLORS;
  /** Set before `stop`, for no terminal to outlive it. */
  keepsNone = false;
  /** Filled by `stop`: the servers on which that could not be seen to. */
  readonly unreached: string[] = [];
  readonly #servers = new Map<string, SshMachine>();

  constructor(
    private readonly records: Records<ServerRecord>,
    private readonly services: Services,
  ) {
    records.changed.on(() => this.changed.emit());
  }

  /** Any name gives a machine. Whether it can be reached, `ready` tells. */
  get(name: string = LOCAL): Machine {
    return name === LOCAL ? this.services.machine : this.server(name);
  }

  server(name: string): SshMachine {
    const known = this.#servers.get(name);
    if (known) return known;
    const { home, journal, env, hasCards } = this.services;
    const record = () => this.records.get(idOf(name));
    const machine = new SshMachine(name, {
      env,
      // With the home's path, since a copy of the home has the same records.
      id: () => idOf(`${(record() ?? this.#keep(name, {})).folder} ${home.root}`).slice(0, 12),
      destination: () => record()?.destination ?? name,
      prompter: () => this.prompter(),
      isUsed: () => hasCards(name) || Boolean(record()?.debts.length),
      colors: () => this.colors,
      onCaller: (socket) => this.callers.emit({ machine: name, socket }),
      debts: { get: () => record()?.debts ?? [], set: (debts) => record() && this.#keep(name, { debts: [...debts] }) },
    });
    machine.linkChanged.on(() => {
      journal.record('link', { machine: name, ...machine.link });
      this.changed.emit();
    });
    this.#servers.set(name, machine);
    return machine;
  }

  /** The servers on the list, and any other that has been used. */
  names(): string[] {
    return this.records
      .all()
      .map(({ name }) => name)
      .sort();
  }

  /** Those, and then the hosts of the user's ssh config. */
  hostsOffered(): string[] {
    return [...new Set([...this.names(), ...offeredHosts(this.services.env())])].filter((name) => name !== LOCAL);
  }

  destinationOf(name: string): string {
    return this.records.get(idOf(name))?.destination ?? name;
  }

  /** Where its name leads from here. */
  async addressOf(name: string): Promise<{ user: string; host: string; port: number }> {
    const { parseDestination, resolveHost } = await import('./ssh/config.ts');
    return resolveHost(parseDestination(this.destinationOf(name)) ?? { host: name }, this.services.env());
  }

  async add(name: string, destination: string): Promise<void> {
    await this.records.put(this.#recordWith(name, { destination }));
  }

  /** Resolves false if what Octopus has on the server could not be removed. */
  async remove(name: string): Promise<boolean> {
    const machine = this.server(name);
    const isClean = await machine.stop({ leavesNothing: true });
    this.#servers.delete(name);
    await this.records.delete(idOf(name));
    return isClean;
  }

  /** Connects to the servers on which something is still to be ended, though they may have no card left. */
  start(): void {
    for (const { name, debts } of this.records.all())
      if (debts.length > 0)
        this.server(name)
          .ready()
          .catch(() => {});
  }

  /** Terminals that were let go of keep running, except after a headless run. */
  async stop(): Promise<void> {
    const { home, marksOn } = this.services;
    const isBusy = ({ name, debts }: ServerRecord) => debts.length > 0 || marksOn(name).length > 0;
    const toEnd = (this.keepsNone ? this.records.all().filter(isBusy) : []).map(({ name }) => this.server(name));
    const stop = async (machine: SshMachine) => {
      const ending = toEnd.includes(machine) ? marksOn(machine.name) : undefined;
      const isTidy = await machine.stop({ leavesNothing: home.isTemporary && machine.facts !== undefined, ending });
      if (ending && !isTidy) this.unreached.push(machine.name);
    };
    await Promise.all([...this.#servers.values()].map(stop));
    this.unreached.sort();
  }

  #recordWith(name: string, change: Partial<ServerRecord>): ServerRecord {
    const id = idOf(name);
    return { id, name, folder: randomBytes(8).toString('hex'), debts: [], ...this.records.get(id), ...change };
  }

  #keep(name: string, change: Partial<ServerRecord>): ServerRecord {
    const record = this.#recordWith(name, change);
    this.records.put(record).catch(this.services.journal.report);
    return record;
  }
}
