/** Work that may be long, and yields wherever it can be put down. */
export type Steps<T = void> = Generator<void, T, void>;

/** Short enough that the echo in another pane does not seem late. */
const SLICE_MS = 5;

/** Runs one piece of work at a time, letting the rest of the server in between slices. */
export class Slices {
  #long: { readonly ended: Promise<void>; end(): void } | undefined;
  #next: NodeJS.Immediate | undefined;

  constructor(private readonly report: (error: unknown) => void) {}

  /** While work is under way: resolves when it is done or dropped. */
  get ended(): Promise<void> | undefined {
    return this.#long?.ended;
  }

  /** Drops what was under way. Short work is done when this returns. */
  start(steps: Steps): void {
    this.stop();
    if (!this.#slice(steps)) return;
    let end = () => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#long = { ended, end };
    const goOn = () => (this.#slice(steps) && this.#long ? (this.#next = setImmediate(goOn)) : this.stop());
    this.#next = setImmediate(goOn);
  }

  stop(): void {
    clearImmediate(this.#next);
    this.#long?.end();
    this.#long = undefined;
  }

  /** Says whether there is more to do. */
  #slice(steps: Steps): boolean {
    try {
      for (const until = performance.now() + SLICE_MS; !steps.next().done;) if (performance.now() > until) return true;
    } catch (error) {
      this.report(error);
    }
    return false;
  }
}
