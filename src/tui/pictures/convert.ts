import path from 'node:path';
import type { Worker } from 'node:worker_threads';
import type { Pixels } from '../../core/files/picture.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';

/** In a picture's own pixels. */
export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Order {
  readonly png: Uint8Array;
  readonly width: number;
  readonly height: number;
  readonly erased: readonly Box[];
  readonly isSixel: boolean;
}

/** `behind` has the colour that each erased box was given. */
export type Outcome = { sixel: string } | { pixels: Pixels; behind: number[] } | { problem: string };

const IDLE_MS = 30_000;

/** Has worker.ts carry out orders in turn. The thread is there only while pictures change. */
export class Converter {
  #worker: Worker | undefined;
  readonly #waiting: ((outcome: Outcome) => void)[] = [];
  #idleTimer: NodeJS.Timeout | undefined;

  async convert(order: Order): Promise<Outcome> {
    const { Worker } = await import('node:worker_threads');
    clearTimeout(this.#idleTimer);
    this.#worker ??= new Worker(path.join(PACKAGE_ROOT, 'dist/picture-worker.cjs'))
      .on('message', (outcome: Outcome) => this.#waiting.shift()?.(outcome))
      .on('error', ({ message }) => this.stop(message));
    this.#worker.postMessage(order);
    const outcome = await new Promise<Outcome>((resolve) => this.#waiting.push(resolve));
    if (this.#waiting.length === 0) this.#idleTimer = setTimeout(() => this.stop(), IDLE_MS).unref();
    return outcome;
  }

  stop(problem = 'It was stopped.'): void {
    clearTimeout(this.#idleTimer);
    void this.#worker?.terminate();
    this.#worker = undefined;
    for (const resolve of this.#waiting.splice(0)) resolve({ problem });
  }
}
