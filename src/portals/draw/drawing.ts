// One drawing: its file, which is the truth and which others may edit; and beside it our record, with the revision,
// the last good scene and the steps.
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, hasCode, messageOf } from '../../core/failure.ts';
import { readWhole } from '../../core/files/whole.ts';
import { writeDurably, writeIf } from '../../core/store/durable.ts';
import { byteSize } from '../../core/text.ts';
import { Board } from './board.ts';
import { adoptTexts } from './edits.ts';
import { DRAWING_BYTES } from './limits.ts';
import { checkCount, EMPTY, parseScene, textOfScene, type Scene } from './scene.ts';
import {
  applied,
  differenceOf,
  inverseOf,
  stamped,
  withMissedSteps,
  witnessed,
  type Author,
  type Step,
} from './steps.ts';

const KEPT = { steps: 100, bytes: 4_000_000 };
/** A file that does not parse may be in the middle of being saved. */
const HALF_WRITTEN = { tries: 6, pauseMs: 100 };
const ELSEWHERE: Author = { kind: 'file', name: 'An editor' };

interface Record {
  readonly rev: number;
  readonly scene: Scene;
  readonly steps: readonly Step[];
  /** Of the file as we last knew it. */
  readonly digest?: string;
}

type Deed = Pick<Step, 'by' | 'what' | 'undid' | 'redid'>;

const digestOf = (data: string | Uint8Array) => createHash('sha256').update(data).digest('hex');

/** Undefined when it cannot be read. */
function digestOfFile(file: string): string | undefined {
  try {
    return digestOf(readWhole(file, DRAWING_BYTES));
  } catch {
    return undefined;
  }
}

/** An editor saved the file just before we would have. The turn starts again from that. */
class SavedMeanwhile extends Error {}

const sizes = new WeakMap<object, number>();
function bounded(steps: readonly Step[]): Step[] {
  let bytes = 0;
  const firstTooOld = steps.slice(0, -1).findLastIndex(({ changes, rest }) => {
    if (!sizes.has(changes)) sizes.set(changes, JSON.stringify([changes, rest]).length);
    return (bytes += sizes.get(changes)!) > KEPT.bytes;
  });
  return steps.slice(firstTooOld + 1).slice(-KEPT.steps);
}

export class Drawing {
  /** Why the file cannot be read just now. The scene is then the last good one. */
  problem: string | undefined;
  #record: Record = { rev: 0, scene: EMPTY, steps: [] };
  #queue: Promise<unknown>;
  readonly #recordFile: string;

  constructor(
    readonly file: string,
    private readonly tell: { changed(): void; problem(text: string): void },
  ) {
    this.#recordFile = path.join(path.dirname(file), `.${path.basename(file)}.steps`);
    this.#queue = this.#loadRecord();
  }

  get rev(): number {
    return this.#record.rev;
  }

  get scene(): Scene {
    return this.#record.scene;
  }

  get steps(): readonly Step[] {
    return this.#record.steps;
  }

  /** Takes in what was saved elsewhere. */
  refresh(): Promise<this> {
    return this.#inTurn(() => this.#absorb().then(() => this));
  }

  /** If `change` throws, nothing has changed. It may name the step better than `what` does. */
  edit<T>(by: Author, change: (board: Board) => { what: string } & T): Promise<T & { rev: number }> {
    return this.#writing(async () => {
      const board = new Board(this.scene);
      adoptTexts(board);
      const result = change(board);
      await this.#commit(stamped(this.scene, board.scene, this.rev + 1), { by, what: result.what });
      return { ...result, rev: this.rev };
    });
  }

  replace(by: Author, scene: Scene, expectedRev?: number): Promise<number> {
    return this.#writing(async () => {
      if (expectedRev !== undefined && expectedRev !== this.rev) {
        const last = this.steps.at(-1);
        throw new Failure(
          'failed',
          `The drawing is at revision ${this.rev}, not ${expectedRev}${last ? ` (last: ${last.by.name} ${last.what})` : ''}. ` +
            'Nothing was written. Read it again, and make your change on that.',
        );
      }
      // The stamps of another drawing would pass for ours.
      const foreign = scene.elements.some(({ customData }) => Number(customData?.octopusRevision) > this.rev);
      await this.#commit(foreign ? stamped(EMPTY, scene, this.rev + 1) : scene, { by, what: 'replaced the drawing' });
      return this.rev;
    });
  }

  /** The newest step that can be undone, of those that `isWanted` lets pass. */
  undoable(isWanted: (by: Author) => boolean = () => true): Step | undefined {
    return this.steps.findLast((step) => !step.undid && !step.redid && !step.isUndone && isWanted(step.by));
  }

  undo(by: Author, isWanted?: (by: Author) => boolean): Promise<Step | undefined> {
    return this.#writing(async () => {
      const step = this.undoable(isWanted);
      if (step) await this.#turn(step, { by, what: `undid: ${step.what}`, undid: step.rev });
      return step;
    });
  }

  /** The step that this author undid last. */
  redo(by: Author): Promise<Step | undefined> {
    return this.#writing(async () => {
      const undone = new Map(this.steps.filter(({ isUndone }) => isUndone).map((step) => [step.rev, step]));
      const step = undone.get(
        this.steps.findLast((one) => one.by.card === by.card && undone.has(one.undid ?? 0))?.undid ?? 0,
      );
      if (step) await this.#turn(step, { by, what: `redid: ${step.what}`, redid: step.rev });
      return step;
    });
  }

  settled(): Promise<unknown> {
    return this.#queue;
  }

  #turn(step: Step, deed: Deed): Promise<void> {
    const scene = applied(this.scene, step.isUndone ? step : inverseOf(step), false);
    const steps = this.steps.map((one) => (one === step ? { ...one, isUndone: !one.isUndone } : one));
    return this.#commit(stamped(this.scene, scene, this.rev + 1), deed, steps);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const attempt = (): Promise<T> =>
      work().catch((error: unknown) => {
        if (error instanceof SavedMeanwhile) return attempt();
        throw error;
      });
    const done = this.#queue.then(attempt);
    this.#queue = done.catch(() => {});
    return done;
  }

  #writing<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      await this.#absorb();
      for (let tries = HALF_WRITTEN.tries; this.problem && tries > 0; tries--)
        await sleep(HALF_WRITTEN.pauseMs).then(() => this.#absorb());
      return work();
    });
  }

  async #loadRecord(): Promise<void> {
    try {
      const record = JSON.parse(await fs.readFile(this.#recordFile, 'utf8')) as Record;
      if (Array.isArray(record.scene.elements) && Array.isArray(record.steps)) this.#record = record;
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) this.tell.problem(`The history of ${this.file} is lost: ${messageOf(error)}`);
    }
  }

  async #absorb(): Promise<void> {
    const before = this.problem;
    let saved: { scene: Scene; digest: string } | undefined;
    try {
      const stats = await fs.stat(this.file);
      if (!stats.isFile()) throw new Error(`${this.file} is not a file.`);
      if (stats.size > DRAWING_BYTES) throw new Error(`${this.file} is over ${byteSize(DRAWING_BYTES)}.`);
      const bytes = await fs.readFile(this.file);
      const digest = digestOf(bytes);
      if (digest !== this.#record.digest) saved = { scene: parseScene(bytes, this.file), digest };
      this.problem = undefined;
    } catch (error) {
      this.problem = hasCode(error, 'ENOENT') ? `${this.file} is missing.` : messageOf(error);
    }
    if (saved) await this.#takeIn(saved.scene, saved.digest);
    if (saved || before !== this.problem) this.tell.changed();
  }

  async #takeIn(saved: Scene, digest: string): Promise<void> {
    if (this.rev === 0) {
      const rev = Number.isSafeInteger(saved.revision) ? Math.max(1, saved.revision as number) : 1;
      return this.#keep({ rev, scene: saved, steps: [], digest });
    }
    // To save an empty drawing is to clear it.
    const whole = saved.elements.length > 0 ? withMissedSteps(saved, this.scene, this.steps, this.rev + 1) : saved;
    const deed = { by: ELSEWHERE, what: 'changed the file' };
    const next = this.#next(whole, deed, this.steps);
    if (whole !== saved) return this.#save(next ?? { ...this.#record, scene: whole }, digest);
    // The file stays as it was saved, so that an editor which has it open sees no change.
    return this.#keep({ ...(next ?? { ...this.#record, scene: saved }), digest });
  }

  #next(scene: Scene, deed: Deed, steps: readonly Step[]): Record | undefined {
    const [difference, rev] = [differenceOf(this.scene, scene), this.rev + 1];
    const isReordered = scene.elements.some(({ id }, at) => id !== this.scene.elements[at]?.id);
    if (difference.changes.length === 0 && !difference.rest && !isReordered && steps === this.steps) return undefined;
    return { rev, scene, steps: bounded([...steps, { ...deed, ...difference, rev }]) };
  }

  async #commit(scene: Scene, deed: Deed, steps = this.steps): Promise<void> {
    checkCount(scene.elements.length);
    const next = this.#next(scene, deed, steps);
    if (next) await this.#save({ ...next, scene: witnessed(next.scene, next.rev) });
    else if (this.problem) await this.#save(this.#record);
  }

  /** `over` is the digest of the file that it replaces. */
  async #save(record: Record, over = this.problem ? undefined : this.#record.digest): Promise<void> {
    const text = textOfScene(record.scene, record.rev);
    if (Buffer.byteLength(text) > DRAWING_BYTES)
      throw new Failure(
        'failed',
        `The drawing would be over the limit of ${byteSize(DRAWING_BYTES)}. It is unchanged.`,
      );
    if (this.problem) await this.#putAside();
    if (!(await writeIf(this.file, text, () => digestOfFile(this.file) === over))) throw new SavedMeanwhile();
    await this.#keep({ ...record, digest: digestOf(text) });
    this.tell.changed();
  }

  async #putAside(): Promise<void> {
    const aside = this.file.replace(/\.excalidraw$/, `.unreadable-${Date.now()}$&`);
    try {
      await fs.rename(this.file, aside);
      this.tell.problem(
        `A drawing's file could not be read, and is kept as ${aside}. The drawing goes on from revision ${this.rev}.`,
      );
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) throw error;
    }
    this.problem = undefined;
  }

  /** The file is written first. If this fails, it is taken in later as a change from elsewhere. */
  async #keep(record: Record): Promise<void> {
    this.#record = record;
    await writeDurably(this.#recordFile, JSON.stringify(record)).catch((error: unknown) =>
      this.tell.problem(messageOf(error)),
    );
  }
}
