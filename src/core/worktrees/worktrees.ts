import path from 'node:path';
import type { Canvas } from '../canvas/canvas.ts';
import { freeName } from '../canvas/edits.ts';
import { isTerminalCard, type Card, type Workspace } from '../canvas/model.ts';
import { randomId } from '../canvas/names.ts';
import type { Cards, NewCard } from '../cards/cards.ts';
import { environmentOn } from '../cards/environment.ts';
import { presentDir } from '../cards/presence.ts';
import { Emitter } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import { isInside } from '../files/paths.ts';
import { Limiter } from '../limiter.ts';
import { LOCAL, type Environment } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import { listIn } from '../store/setting-table.ts';
import type { Settings } from '../store/settings.ts';
import { quoted } from '../text.ts';
import type { Merge, MergeOptions } from './merge.ts';
import type { Host } from './repository.ts';
import type { Worktree } from './worktree.ts';

interface Services {
  readonly canvas: Canvas;
  readonly cards: Cards;
  readonly machines: Machines;
  readonly settings: Settings;
  readonly journal: Journal;
}

const NEVER_ABORTS = new AbortController().signal;

/** The worktrees that Octopus made: those of cards, and those kept for the work in them. */
export class Worktrees {
  /** One has lost its last card, and stays because of what it holds. */
  readonly kept = new Emitter<Worktree>();
  /** Git's list of worktrees, and a checkout's index, bear one writer at a time. */
  readonly #writing = new Limiter(1);
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #stopping = new AbortController();

  constructor(
    readonly records: Records<Worktree>,
    private readonly services: Services,
  ) {}

  get all(): Worktree[] {
    return this.records.all();
  }

  /** The card's own. */
  of(card: string): Worktree | undefined {
    return this.all.find((tree) => tree.card === card);
  }

  at(dir: string, machine = LOCAL): Worktree | undefined {
    return this.all.find((tree) => tree.machine === machine && isInside(tree.root, dir));
  }

  /** The card's own, or the one that it works in. */
  around(card: Card): Worktree | undefined {
    return isTerminalCard(card)
      ? (this.of(card.id) ?? this.at(presentDir(card, this.services.cards), card.machine))
      : undefined;
  }

  cardsIn(tree: Worktree): Card[] {
    const cards = this.services.canvas.cards;
    return cards.filter(
      (card) => ('path' in card ? this.at(card.path, card.machine) : this.around(card))?.id === tree.id,
    );
  }

  nameOf(tree: Worktree): string {
    return this.services.canvas.card(tree.card ?? '')?.name ?? tree.name;
  }

  /** What a card that starts in this folder gets. */
  envAt(dir: string, machine?: string): Environment {
    const tree = this.at(dir, machine);
    return tree ? { PORT: String(tree.port) } : {};
  }

  /** Whose settings make a worktree of this folder ready. Never a worktree's own, which its agent may have written. */
  projectOf(dir: string, machine?: string): { dir: string } {
    const tree = this.at(dir, machine);
    return tree ? this.projectOf(path.join(tree.checkout, path.relative(tree.root, dir)), machine) : { dir };
  }

  hostOf({ card = '', machine: name }: Worktree): Host {
    const machine = this.services.machines.get(name);
    return { machine, env: environmentOn(machine, this.services.cards.inherited(card)), signal: NEVER_ABORTS };
  }

  /**
   * As `Cards.create`, but in a new worktree of the repository that `fields.dir` is in. It takes as long as
   * `worktree.setup` does. If anything fails, or `signal` aborts, nothing is left.
   */
  createCard(
    workspace: Workspace,
    fields: Extract<NewCard, { dir: string }>,
    env: Environment,
    cables: readonly string[] = [],
    signal = NEVER_ABORTS,
    create: Cards['create'] = (...order) => this.services.cards.create(...order),
  ): Promise<Card> {
    const { machines, settings } = this.services;
    const machine = machines.get(fields.machine);
    const host = { machine, env: environmentOn(machine, env), signal: NEVER_ABORTS };
    const interruptible = { ...host, signal: AbortSignal.any([signal, this.#stopping.signal]) };
    return this.#track(async () => {
      freeName(workspace, fields.name);
      const { addWorktree, checksumsOf, fill, freePort, setUp, sourceAt } = await import('./make.ts');
      const { prefix, ...source } = await sourceAt(fields.dir, host);
      // Settings are read on this machine.
      const project = machine.name === LOCAL ? this.projectOf(fields.dir) : workspace;
      const { 'worktree.copy': copy, 'worktree.setup': setup } = settings.of(project);
      let tree: Worktree = await this.#alone(async () => {
        const port = await freePort(machine, (port) => this.all.some((other) => other.port === port));
        const owner = {
          id: randomId() + randomId(),
          machine: machine.name,
          workspace: workspace.id,
          name: fields.name,
        };
        const added = { ...owner, ...source, ...(await addWorktree(source, fields.name, host)), port, copied: [] };
        // The user may have removed an earlier one at this very place by hand.
        const stale = this.all.find((one) => one.root === added.root && one.machine === machine.name);
        await Promise.all([stale && this.records.delete(stale.id), this.records.put(added)]);
        return added;
      });
      try {
        const dir = path.resolve(tree.root, prefix);
        tree = { ...tree, copied: await fill(tree, prefix, listIn(copy), interruptible) };
        if (setup) await setUp(tree, dir, setup, interruptible);
        tree = { ...tree, checksums: await checksumsOf(tree, host) };
        interruptible.signal.throwIfAborted();
        const own = (card: string) => this.records.put({ ...tree, card });
        return await create(
          workspace,
          { ...fields, dir },
          { ...host.env, ...this.envAt(dir, machine.name) },
          cables,
          own,
        );
      } catch (error) {
        await this.#alone(() => this.#remove(tree));
        throw interruptible.signal.aborted
          ? new Failure('failed', 'The worktree was not made: that was called off.')
          : error;
      }
    });
  }

  /** All that it changed since its base, for `git apply`: commits, edits, new and binary files, and no copied ones. */
  async patch(tree: Worktree, since: 'base' | 'branch' = 'base'): Promise<Buffer> {
    return (await import('./changes.ts')).patchOf(tree, this.hostOf(tree), since);
  }

  merge({ id }: Worktree, options: Omit<MergeOptions, 'name'>): Promise<Merge> {
    return this.#alone(async () => {
      const tree = this.records.get(id);
      if (!tree) throw new Failure('failed', 'That worktree has just been removed.');
      const result = await (
        await import('./merge.ts')
      ).merge(tree, { ...options, name: this.nameOf(tree) }, this.hostOf(tree));
      if (result.commit) await this.records.update(id, { base: result.commit });
      return result;
    });
  }

  /** Removes one that no card is in and that holds no work. Otherwise it says why not. */
  release({ id }: Worktree): Promise<string | undefined> {
    return this.#alone(async () => {
      const tree = this.records.get(id);
      if (!tree) return undefined;
      const [inside] = this.cardsIn(tree);
      if (inside) return `the card ${quoted(inside.name)}`;
      const { workIn } = await import('./removal.ts');
      const kept = await workIn(tree, this.hostOf(tree)).catch((error) => `what git cannot read (${messageOf(error)})`);
      if (!kept) await this.#remove(tree);
      else if (kept !== tree.kept) await this.records.update(id, { kept });
      if (kept && !tree.kept) this.kept.emit({ ...tree, kept });
      return kept;
    });
  }

  /** Removes it and its branch, with all the work in them. */
  discard(tree: Worktree): Promise<void> {
    return this.#alone(() => this.#remove(tree));
  }

  /** Calls off those that are being made, and waits for merges and removals. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  async #remove(tree: Worktree): Promise<void> {
    await (await import('./removal.ts')).removeWorktree(tree, this.hostOf(tree));
    const heirs = this.all.filter(({ checkout, machine }) => checkout === tree.root && machine === tree.machine);
    await Promise.all(heirs.map(({ id }) => this.records.update(id, { checkout: tree.checkout, into: tree.into })));
    await this.records.delete(tree.id);
  }

  #alone<T>(task: () => Promise<T>): Promise<T> {
    return this.#track(() => this.#writing.run(task));
  }

  #track<T>(task: () => Promise<T>): Promise<T> {
    const done = task().finally(() => this.#underWay.delete(done));
    this.#underWay.add(done);
    return done;
  }
}
