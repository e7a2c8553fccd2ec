export type Dispose = () => void;

/** What the owner of an emitter shows to others. */
export interface Events<T = void> {
  on(listener: (value: T) => void): Dispose;
}

export const NEVER: Events<never> = { on: () => () => {} };

export class Emitter<T = void> implements Events<T> {
  // Replaced, never edited, so that a listener may leave or join during an emit.
  #listeners: readonly ((value: T) => void)[] = [];

  on(listener: (value: T) => void): Dispose {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  emit(value: T): void {
    for (const listener of this.#listeners) listener(value);
  }
}

/** Holds the clean-ups of one owner, and runs them last to first. */
export class Owner {
  #cleanups: Dispose[] = [];

  own(...cleanups: Dispose[]): void {
    this.#cleanups.push(...cleanups);
  }

  dispose(): void {
    for (const cleanup of this.#cleanups.splice(0).reverse()) cleanup();
  }
}

/** Timers hold 32-bit delays; a longer one would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Checks `isMet` now and after each event. Resolves false when the time runs out or the signal aborts. */
export function until(
  sources: readonly Events<unknown>[],
  isMet: () => boolean,
  { timeoutMs = Infinity, signal }: { timeoutMs?: number; signal?: AbortSignal },
): Promise<boolean> {
  if (isMet()) return Promise.resolve(true);
  if (signal?.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const owner = new Owner();
    const finish = (met: boolean) => {
      owner.dispose();
      resolve(met);
    };
    const giveUp = () => finish(false);
    for (const source of sources) owner.own(source.on(() => isMet() && finish(true)));
    if (timeoutMs <= LONGEST_TIMER_MS) {
      const timer = setTimeout(giveUp, timeoutMs);
      owner.own(() => clearTimeout(timer));
    }
    signal?.addEventListener('abort', giveUp);
    owner.own(() => signal?.removeEventListener('abort', giveUp));
  });
}
