// A check speaks only for the files that it ran on. When a team has finished, those of changed folders run again.
import type { Core } from '../core.ts';
import type { Place } from '../runs/protect.ts';
import type { Run, Snapshot } from '../runs/run.ts';
import { removeIgnored, snapshotOf } from '../runs/snapshot.ts';

const NEVER_ABORTS = new AbortController().signal;

const keyOf = ({ machine, dir }: Place) => `${machine.name}:${dir}`;

export class Recheck {
  /** By folder, the ignored files of a worktree whose work leaves as a patch, from before the work began. */
  readonly #setUp = new Map<string, ReadonlySet<string>>();
  readonly #final = new Map<string, Snapshot | undefined>();
  /** Tasks that are checked alike share one answer. */
  readonly #answers = new Map<string, Run>();

  constructor(private readonly core: Core) {}

  /** Call it before any of these cards has a task. */
  async begin(ids: Iterable<string>): Promise<void> {
    const { canvas, home, runs, worktrees } = this.core;
    for (const id of home.isTemporary ? ids : []) {
      const card = canvas.card(id);
      if (!card || !worktrees.around(card)) continue;
      const place = runs.placeOf({ card: id, name: card.name }, NEVER_ABORTS);
      if (!this.#setUp.has(keyOf(place))) this.#setUp.set(keyOf(place), new Set((await snapshotOf(place))?.ignored));
    }
  }

  /** For a verified run. Gives nothing if its result stands as it is; `tell` hears why it does not. */
  async of(run: Run, tell: (why: string) => void): Promise<{ why: string; again: Run } | undefined> {
    const { runs } = this.core;
    const checked = run.result?.snapshot;
    if (!checked) return undefined;
    const place = runs.placeOf(run, NEVER_ABORTS);
    const notInPatch = (snapshot: Snapshot | undefined) =>
      snapshot?.ignored.filter((name) => this.#setUp.get(keyOf(place))?.has(name) === false) ?? [];
    if (!this.#final.has(keyOf(place))) this.#final.set(keyOf(place), await snapshotOf(place));
    const final = this.#final.get(keyOf(place));
    const leftOut = notInPatch(checked);
    if (leftOut.length === 0 && final?.digest === checked.digest) return undefined;

    const why =
      leftOut.length > 0
        ? `It passed beside files that git ignores and the patch lacks (${leftOut.slice(0, 5).join(', ')}), and was checked again without them.`
        : 'Its files changed after it had passed, and it was checked again.';
    tell(why);
    if (notInPatch(final).length > 0) await removeIgnored(place, notInPatch(final));
    const key = JSON.stringify([run.card, run.task.checks, run.baseline]);
    const again = this.#answers.get(key) ?? (await runs.ended((await runs.checkAgain(run)).id));
    this.#answers.set(key, again);
    return { why, again };
  }
}
