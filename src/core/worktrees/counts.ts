// Counts each worktree's changed lines when its cards do something, and lets it go when the last one closes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Canvas } from '../canvas/canvas.ts';
import type { Card } from '../canvas/model.ts';
import type { Cards } from '../cards/cards.ts';
import { Emitter, Owner, type Dispose } from '../events.ts';
import { Limiter } from '../limiter.ts';
import { LOCAL } from '../machines/machine.ts';
import type { Journal } from '../store/journal.ts';
import type { Changes, Worktree } from './worktree.ts';
import type { Worktrees } from './worktrees.ts';

const SETTLE_MS = 200;
/** A working agent changes state with every tool; in a large repository, a count for each would be felt. */
const WHILE_WORKING_MS = 3000;
/** On each machine. */
const COUNTS_AT_ONCE = 4;
/** A server may be dead, and not known to be yet. After this, the last count will do. */
const FAR_PATIENCE_MS = 500;

export class WorktreeCounts {
  /** Carries the worktree's id. */
  readonly changed = new Emitter<string>();
  readonly #known = new Map<string, Changes | undefined>();
  readonly #due = new Map<string, { timer: NodeJS.Timeout; delay: number }>();
  readonly #latest = new Map<string, Promise<unknown>>();
  readonly #counting = new Map<string, Limiter>();
  readonly #stopping = new AbortController();

  constructor(private readonly services: { canvas: Canvas; cards: Cards; journal: Journal; worktrees: Worktrees }) {}

  /** As of the last count. Undefined before that, and where git cannot read the worktree. */
  of(tree: Worktree): Changes | undefined {
    return this.#known.get(tree.id);
  }

  /** For `--json`. */
  describe(tree: Worktree) {
    const { branch, root: path, port } = tree;
    return { branch, path, port, ...this.of(tree) };
  }

  around(card: Card) {
    const tree = this.services.worktrees.around(card);
    return tree && this.describe(tree);
  }

  async count(tree: Worktree): Promise<void> {
    const { signal } = this.#stopping;
    const host = { ...this.services.worktrees.hostOf(tree), signal };
    const limiter = this.#counting.get(tree.machine) ?? new Limiter(COUNTS_AT_ONCE);
    this.#counting.set(tree.machine, limiter);
    const counting = limiter.run(async () => (await import('./changes.ts')).countChanges(tree, host), signal);
    // An earlier count that ends later must not have the last word.
    const inTurn = Promise.allSettled([counting, this.#latest.get(tree.id)]).then(([counted]) => {
      const changes = counted.status === 'fulfilled' ? counted.value : undefined;
      const isNews = JSON.stringify(changes) !== JSON.stringify(this.of(tree));
      this.#known.set(tree.id, changes);
      if (isNews) this.changed.emit(tree.id);
    });
    this.#latest.set(tree.id, inTurn);
    await inTurn;
  }

  /** For whoever asks: an editor outside Octopus gives no sign of its changes. */
  async countAround(cards: readonly Card[]): Promise<void> {
    const trees = new Set(cards.flatMap((card) => this.services.worktrees.around(card) ?? []));
    const patience = (tree: Worktree) =>
      tree.machine === LOCAL ? [] : [sleep(FAR_PATIENCE_MS, undefined, { ref: false })];
    await Promise.all([...trees].map((tree) => Promise.race([this.count(tree), ...patience(tree)])));
  }

  start(): Dispose {
    const { canvas, cards, worktrees, journal } = this.services;
    const owner = new Owner();
    const releaseUnused = (trees: Worktree[]) => {
      const unused = trees.filter((tree) => !tree.kept && !canvas.card(tree.card ?? ''));
      for (const tree of unused) worktrees.release(tree).catch(journal.report);
    };
    const onCard = (id: string) => {
      const card = canvas.card(id);
      const tree = card && worktrees.around(card);
      if (tree) this.#countSoon(tree.id, cards.state(id) === 'working' ? WHILE_WORKING_MS : SETTLE_MS);
    };
    owner.own(
      cards.changed.on(onCard),
      cards.turnEnded.on(({ card }) => onCard(card)),
      // One that has had no card yet is still being made.
      cards.closed.on(() => releaseUnused(worktrees.all.filter(({ card }) => card))),
      () => this.#due.forEach(({ timer }) => clearTimeout(timer)),
      () => this.#stopping.abort(),
    );
    if (!canvas.hasDamage) releaseUnused(worktrees.all);
    return () => owner.dispose();
  }

  #countSoon(id: string, delay: number): void {
    const due = this.#due.get(id);
    if (due && due.delay <= delay) return;
    clearTimeout(due?.timer);
    const timer = setTimeout(() => {
      this.#due.delete(id);
      const tree = this.services.worktrees.records.get(id);
      if (tree) void this.count(tree);
    }, delay);
    this.#due.set(id, { timer, delay });
  }
}
