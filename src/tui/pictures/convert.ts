import type { ChildProcess } from 'node:child_process';
import path from 'node:path';
import type { Pixels } from '../../core/files/picture.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';
import { childProcess } from '../../core/machines/child-process.ts';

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

/**
 * Has process.ts carry out orders in turn. It is there only while pictures change. A thread would do, but each one that
 * ends can leave 20 MB behind in an arena of glibc's.
 */
export class Converter {
  #child: ChildProcess | undefined;
  readonly #waiting: ((outcome: Outcome) => void)[] = [];
  #idleTimer: NodeJS.Timeout | undefined;

  async convert(order: Order): Promise<Outcome> {
    clearTimeout(this.#idleTimer);
    (this.#child ??= this.#start()).send(order);
    const outcome = await new Promise<Outcome>((resolve) => this.#waiting.push(resolve));
    if (this.#waiting.length === 0) this.#idleTimer = setTimeout(() => this.stop(), IDLE_MS).unref();
    return outcome;
  }

  stop(problem = 'It was stopped.'): void {
    clearTimeout(this.#idleTimer);
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
    for (const resolve of this.#waiting.splice(0)) resolve({ problem });
  }

  #start(): ChildProcess {
    const child = childProcess().fork(path.join(PACKAGE_ROOT, 'dist/picture-process.cjs'), {
      env: {},
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const fail = (problem: string) => child === this.#child && this.stop(problem);
    return child
      .on('message', (outcome: Outcome) => child === this.#child && this.#waiting.shift()?.(outcome))
      .on('error', ({ message }) => fail(message))
      .on('exit', () => fail('The process that reads pictures was killed.'));
  }
}
