import fs from 'node:fs';
import { hasCode } from '../failure.ts';

/** Room for several of the largest messages, or a very large paste. */
export const INPUT_QUEUE_BYTES = 16 * 1024 * 1024;
const LONGEST_RETRY_MS = 50;

/** Feeds a non-blocking descriptor and backs off while it is full, so a program that does not read costs nothing. */
export class InputQueue {
  #chunks: Uint8Array[] = [];
  #bytes = 0;
  #retryMs = 1;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(private readonly fd: number) {}

  get bytes(): number {
    return this.#bytes;
  }

  push(data: string | Uint8Array): boolean {
    const chunk = typeof data === 'string' ? Buffer.from(data) : data;
    if (this.#closed || this.#bytes + chunk.length > INPUT_QUEUE_BYTES) return false;
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    if (!this.#retry) this.#flush();
    return true;
  }

  close(): void {
    this.#closed = true;
    this.#chunks = [];
    this.#bytes = 0;
    clearTimeout(this.#retry);
  }

  #flush(): void {
    this.#retry = undefined;
    let sent = 0;
    try {
      for (let chunk = this.#chunks[0]; chunk; chunk = this.#chunks[sent]) {
        const written = fs.writeSync(this.fd, chunk);
        this.#bytes -= written;
        this.#retryMs = 1;
        if (written < chunk.length) this.#chunks[sent] = chunk.subarray(written);
        else sent++;
      }
    } catch (error) {
      if (!hasCode(error, 'EAGAIN')) return this.close();
      this.#retry = setTimeout(() => this.#flush(), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
    }
    this.#chunks.splice(0, sent);
  }
}
