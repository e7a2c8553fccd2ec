import { randomUUID } from 'node:crypto';
import type { ClientChannel } from 'ssh2';
import { Emitter } from '../../events.ts';
import { Failure } from '../../failure.ts';
import { unlessAborted } from './dial.ts';
import { lastWords } from './problem.ts';
import { quote } from './script.ts';

/** No errand prints nearly as much, so a server that does is not believed. */
const MOST_BYTES = 64 * 1024 * 1024;

/** One sh on the server that runs short scripts in turn, each for the price of a round trip and not of a login shell. */
export class Errands {
  /** The shell has ended, and with it the use of the link. */
  readonly closed = new Emitter();
  readonly #mark = `\n${randomUUID()} `;
  readonly #waiting: ((code: number, printed: Buffer) => void)[] = [];
  #chunks: Buffer[] = [];
  #size = 0;
  #tail = '';

  constructor(
    private readonly channel: ClientChannel,
    private readonly ended: AbortSignal,
  ) {
    channel.on('data', (chunk: Buffer) => this.#take(chunk)).resume();
    channel.on('close', () => this.closed.emit()).stderr.resume();
  }

  /** Gives both its streams as one. A script that fails rejects with their last words. */
  bytes(script: string): Promise<Buffer> {
    const done = new Promise<Buffer>((resolve, reject) => {
      this.ended.throwIfAborted();
      this.#waiting.push((code, printed) =>
        code === 0
          ? resolve(printed)
          : reject(new Failure('failed', lastWords(String(printed)) || `exit code ${code}`)),
      );
      this.channel.write(`(eval ${quote(script)}) </dev/null 2>&1; printf '%s%03d' ${quote(this.#mark)} $?\n`);
    });
    return unlessAborted(done, this.ended);
  }

  async run(script: string): Promise<string> {
    return String(await this.bytes(script));
  }

  #take(chunk: Buffer): void {
    this.#chunks.push(chunk);
    if ((this.#size += chunk.length) > MOST_BYTES) return void this.channel.close();
    const recent = this.#tail + chunk.toString('latin1');
    this.#tail = recent.slice(-this.#mark.length - 3);
    if (!recent.includes(this.#mark)) return;
    let rest = Buffer.concat(this.#chunks);
    for (let at; (at = rest.indexOf(this.#mark)) >= 0 && at + this.#mark.length + 3 <= rest.length;) {
      const end = at + this.#mark.length + 3;
      this.#waiting.shift()?.(Number(rest.toString('latin1', end - 3, end)), rest.subarray(0, at));
      rest = rest.subarray(end);
    }
    [this.#chunks, this.#size] = [[rest], rest.length];
  }
}
