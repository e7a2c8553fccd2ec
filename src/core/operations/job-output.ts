import fs from 'node:fs';
import path from 'node:path';

export const OUTPUT_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;

/** The output of jobs, a file for each, so that it costs no memory and can be read again from any point. */
export class JobOutput {
  readonly #open = new Map<number, { fd: number; size: number }>();

  constructor(private readonly dir: string) {}

  append(job: number, text: string | Uint8Array): void {
    const file = this.#open.get(job) ?? { fd: fs.openSync(this.#file(job), 'a', 0o600), size: 0 };
    this.#open.set(job, file);
    if (file.size > OUTPUT_BYTES) return;
    file.size += Buffer.byteLength(text);
    const cut = `\n[Octopus] The output passed ${OUTPUT_BYTES / 2 ** 20} MB, and the rest is left out. Send it to a file.\n`;
    fs.appendFileSync(file.fd, file.size > OUTPUT_BYTES ? cut : text);
  }

  finish(job: number): void {
    const file = this.#open.get(job);
    if (file) fs.closeSync(file.fd);
    this.#open.delete(job);
  }

  size(job: number): number {
    return fs.statSync(this.#file(job), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** The next piece after `from`; empty at the end. */
  read(job: number, from: number): Buffer {
    const piece = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, this.size(job) - from)));
    if (piece.length === 0) return piece;
    const fd = fs.openSync(this.#file(job), 'r');
    try {
      return piece.subarray(0, fs.readSync(fd, piece, 0, piece.length, from));
    } finally {
      fs.closeSync(fd);
    }
  }

  remove(job: number): void {
    fs.rmSync(this.#file(job), { force: true });
  }

  #file(job: number): string {
    return path.join(this.dir, `${job}.out`);
  }
}
