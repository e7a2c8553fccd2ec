// A call from a server that outlasts its connection. It is carried out once, and its answer is kept, so that a client
// which asks again after a cut, saying how many lines it has had, gets the rest.
import { Writable } from 'node:stream';

/** More than can be on its way in SSH's window and the sockets' buffers when a link drops. */
const KEPT_BYTES = 8 * 1024 * 1024;

/** What is written to it are the lines of wire.ts. Empty ones are neither kept nor counted. */
export class HeldCall extends Writable {
  /** Aborts the call. */
  readonly left = new AbortController();
  client: Writable | undefined;
  /** What was printed on standard error, still as lines, and the last line. */
  readonly ending: string[] = [];
  readonly #lines: string[] = [];
  #bytes = 0;
  #resume: (() => void) | undefined;

  /** `skipped` lines came from an earlier Octopus. */
  constructor(private skipped = 0) {
    super({ decodeStrings: false });
    this.left.signal.addEventListener('abort', () => this.#flow());
  }

  /** False if the lines that it lacks are no longer kept. */
  attach(client: Writable, seen: number): boolean {
    if (seen < this.skipped) return false;
    this.client?.destroy();
    this.client = client.on('drain', () => this.#flow());
    client.write(this.#lines.slice(seen - this.skipped).join('') || '\n');
    if (this.writableFinished) client.end();
    this.#flow();
    return true;
  }

  override _write(text: string, _: unknown, done: () => void): void {
    for (const line of text.match(/.+\n/g) ?? []) {
      this.#bytes += line.length;
      this.#lines.push(line);
      if (!/^[no]/.test(line)) this.ending.push(line);
    }
    let dropped = 0;
    while (this.client && this.#bytes > KEPT_BYTES) this.#bytes -= this.#lines[dropped++]!.length;
    this.skipped += this.#lines.splice(0, dropped).length;
    const hasRoom = this.client ? this.client.write(text) : this.#bytes < KEPT_BYTES;
    if (hasRoom || this.left.signal.aborted) done();
    else this.#resume = done;
  }

  override _final(done: () => void): void {
    this.once('finish', () => this.client?.end());
    done();
  }

  #flow(): void {
    const resume = this.#resume;
    this.#resume = undefined;
    resume?.();
  }
}
