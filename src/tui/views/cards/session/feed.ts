// The part of a session's transcript that one pane holds. It is read only as it is drawn, so a hidden pane costs nothing.
import type { Dispose } from '../../../../core/events.ts';
import type { Outside } from '../../../../core/sessions/outside.ts';
import type { Excerpt, StoredTranscript } from '../../../../core/sessions/transcripts/index.ts';
import { MAIN_PART } from '../../../../core/sessions/wire.ts';

export const loadReading = () => import('../../../../core/sessions/transcripts/index.ts');

export class Feed {
  excerpt: Excerpt | undefined;
  #isBehind = true;
  #pending = 0;
  #last: Promise<unknown> = Promise.resolve();
  readonly dispose: Dispose;

  constructor(
    readonly outside: Outside,
    private readonly onGrowth: () => void,
    readonly part = MAIN_PART,
  ) {
    const stopGrowth = outside.grew.on((grown) => {
      if (grown !== part) return;
      this.#isBehind = true;
      onGrowth();
    });
    const stopEmptying = outside.emptied.on((emptied) => {
      // What it holds is of a file that is no more. A read that fails is made again with the next bytes.
      if (emptied === part) this.goTo().then(onGrowth, () => (this.excerpt = undefined));
    });
    this.dispose = () => (stopGrowth(), stopEmptying());
  }

  get isReading(): boolean {
    return this.#pending > 0;
  }

  /** Whether `catchUp` has something to do. */
  get isBehind(): boolean {
    return this.#isBehind && !this.isReading && this.excerpt?.isToEnd !== false;
  }

  stored(): Promise<StoredTranscript> {
    return this.outside.transcript(this.part);
  }

  catchUp(): Promise<Excerpt> {
    this.#isBehind = false;
    return this.#read(async (stored) => this.excerpt?.caughtUp() ?? (await loadReading()).Excerpt.last(stored));
  }

  /** Without a row, its end. */
  goTo(row?: number): Promise<Excerpt> {
    return this.#read(async (stored) => {
      const { Excerpt } = await loadReading();
      return row === undefined ? Excerpt.last(stored) : Excerpt.around(stored, row);
    });
  }

  /** One at a time. */
  #read(read: (stored: StoredTranscript) => Promise<Excerpt>): Promise<Excerpt> {
    this.#pending++;
    const done = this.#last
      .then(async () => (this.excerpt = await read(await this.stored())))
      .finally(() => {
        this.#pending--;
        if (this.isBehind) this.onGrowth();
      });
    this.#last = done.catch(() => {});
    return done;
  }
}
