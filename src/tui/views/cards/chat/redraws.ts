/** However fast words come, they are drawn this often: smooth to read, and the other panes' keys have the rest. */
const STREAM_MS = 50;

/** Asks for drawings on behalf of a view, once for each time that it is drawn: a hidden one costs nothing. */
export class Redraws {
  #timer: NodeJS.Timeout | undefined;
  #drawnAt = -Infinity;
  #isAsked = true;

  constructor(private readonly ask: () => void) {}

  soon(): void {
    if (this.#isAsked) return;
    this.#isAsked = true;
    this.#after(this.#drawnAt + STREAM_MS - performance.now());
  }

  /** `againMs` is when something on it changes by the clock alone. */
  drawn(againMs = 0): void {
    [this.#drawnAt, this.#isAsked] = [performance.now(), false];
    clearTimeout(this.#timer);
    if (againMs > 0) this.#after(againMs + 1);
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  #after(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.ask, Math.max(0, ms));
  }
}
