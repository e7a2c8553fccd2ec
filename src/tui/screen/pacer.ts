/** A program often answers a key in two writes. */
const ECHO_CHUNKS = 2;
const ECHO_WINDOW_MS = 100;
/** So that the prompt after Ctrl+C does not wait behind the last of a flood. */
const AFTER_KEY = { forMs: 30, everyMs: 1 };
/** Time for the rest of a burst to arrive. */
const GATHER_MS = 2;
const FRAME_MS = 16;
const FLOOD = { chunks: 24, frameMs: 33 };

/** Decides when to draw: at once for the echo of a key, and otherwise no more often than an eye can use. */
export class Pacer {
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #drawnAt = -Infinity;
  #typedAt = -Infinity;
  #echoesLeft = 0;
  #requests = 0;
  #isFlood = false;

  constructor(private readonly draw: (now: number, isEcho: boolean) => void) {}

  typed(at: number): void {
    this.#typedAt = at;
    this.#echoesLeft = ECHO_CHUNKS;
  }

  /** `mayBeEcho` is for output of the pane that has the keyboard. */
  request(mayBeEcho = false): void {
    const now = performance.now();
    const sinceKey = mayBeEcho ? now - this.#typedAt : Infinity;
    this.#requests++;
    if (sinceKey < ECHO_WINDOW_MS && this.#echoesLeft-- > 0) return this.now(now, true);
    const frameMs = this.#isFlood ? FLOOD.frameMs : FRAME_MS;
    this.#at(sinceKey < AFTER_KEY.forMs ? now + AFTER_KEY.everyMs : Math.max(now + GATHER_MS, this.#drawnAt + frameMs));
  }

  /** Draws no later than this time. */
  #at(dueAt: number): void {
    if (dueAt >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(() => this.now(), Math.ceil(dueAt - performance.now()));
  }

  now(now = performance.now(), isEcho = false): void {
    this.cancel();
    this.#isFlood = this.#requests > FLOOD.chunks;
    this.#requests = 0;
    this.#drawnAt = now;
    this.draw(now, isEcho);
  }

  cancel(): void {
    if (this.#dueAt < Infinity) clearTimeout(this.#timer);
    this.#dueAt = Infinity;
  }
}
