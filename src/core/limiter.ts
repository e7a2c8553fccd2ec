import { Emitter, until } from './events.ts';

/** Lets only so many tasks run at once. One that waits gives up when its signal aborts. */
export class Limiter {
  readonly #freed = new Emitter();
  #running = 0;

  constructor(private readonly most: number) {}

  async run<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const hasRoom = () => this.#running < this.most;
    while (!hasRoom()) {
      await until([this.#freed], hasRoom, { signal });
      signal?.throwIfAborted();
    }
    this.#running++;
    try {
      return await task();
    } finally {
      this.#running--;
      this.#freed.emit();
    }
  }
}

/** Gives a task a signal that aborts with `signal`, or when the time is up. */
export async function within<T>(
  ms: number,
  signal: AbortSignal,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`it took more than ${ms / 1000} s`)), ms);
  try {
    return await task(AbortSignal.any([signal, deadline.signal]));
  } finally {
    clearTimeout(timer);
  }
}
