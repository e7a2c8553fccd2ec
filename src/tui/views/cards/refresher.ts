import type { View } from '../../view.ts';

/** Changes come in bursts, and an editor saves in several steps. */
const SETTLE_MS = 60;
/** However fast things change, reading them takes at most one part in this many of the time. */
const DUTY = 4;
const LONGEST_PAUSE_MS = 5000;
/** A view that is not drawn this long after asking is hidden. */
const HIDDEN_AFTER_MS = 1000;

export interface Source {
  /** The signal is that of the refresher's end. */
  load(signal: AbortSignal): Promise<void>;
  /** It is hidden, and need not watch for changes before its next load. */
  rest(): void;
}

/** Loads a view's content again after it changes, but only once the view is drawn: a hidden one costs nothing. */
export class Refresher {
  readonly #end = new AbortController();
  #state: 'fresh' | 'settling' | 'due' = 'due';
  #isLoading = false;
  #pauseMs = SETTLE_MS;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly view: View,
    private readonly source: Source,
  ) {}

  /** The source has changed. */
  readonly touch = (): void => {
    if (this.#state !== 'fresh') return;
    this.#state = 'settling';
    if (!this.#isLoading) this.#after(this.#pauseMs, () => this.hurry());
  };

  /** With no pause. */
  hurry(): void {
    this.#state = 'due';
    if (this.#isLoading || this.#end.signal.aborted) return;
    this.#after(HIDDEN_AFTER_MS, () => this.source.rest());
    this.view.changed.emit();
  }

  /** It loads when it is next drawn, and does not ask to be. */
  forget(): void {
    this.#state = 'due';
  }

  /** To be called whenever the view is drawn. */
  drawn(): void {
    if (this.#state !== 'due' || this.#isLoading) return;
    clearTimeout(this.#timer);
    [this.#state, this.#isLoading] = ['fresh', true];
    void this.view.attempt(() => this.#load());
  }

  dispose(): void {
    this.#end.abort();
    clearTimeout(this.#timer);
    this.forget();
    this.source.rest();
  }

  async #load(): Promise<void> {
    const started = performance.now();
    try {
      await this.source.load(this.#end.signal);
    } finally {
      this.#isLoading = false;
      this.#pauseMs = Math.min(LONGEST_PAUSE_MS, Math.max(SETTLE_MS, (performance.now() - started) * (DUTY - 1)));
      if (this.#end.signal.aborted) this.source.rest();
      else if (this.#state === 'settling') this.#after(this.#pauseMs, () => this.hurry());
      else if (this.#state === 'due') this.hurry();
    }
  }

  #after(ms: number, act: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, ms);
  }
}
