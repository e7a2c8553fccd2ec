// Keeps the server's copy of one transcript equal to the agent's file. Only the server knows how far it has got.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { unlessGone, type Part } from '../../bridge/link/spool.ts';
import { fieldsOf } from '../../core/agents/json.ts';
import { BODY_BYTES } from '../../core/sessions/wire.ts';
import type { Reporter } from './reporter.ts';

const CHUNK_BYTES = BODY_BYTES / 2;
const SEAM_BYTES = 4096;

/** A tail sends one chunk at a time, so its transcripts share this. Two tails in one process must not. */
export const chunkBuffer = (): Buffer => Buffer.allocUnsafeSlow(CHUNK_BYTES);

function seamAt(fd: number, at: number): NonNullable<Part['seam']> {
  const bytes = Buffer.alloc(Math.min(at, SEAM_BYTES));
  const length = fs.readSync(fd, bytes, 0, bytes.length, at - bytes.length);
  return { at, digest: createHash('sha256').update(bytes.subarray(0, length)).digest('base64') };
}

export class Upload {
  #confirmed: number | undefined;
  /** The file as it was when the server had all of it. */
  #sentVersion: string | undefined;

  constructor(
    private readonly name: string,
    private readonly chunk: Buffer,
    /** Must be on disk when it returns. */
    private readonly keepSeam: (seam: Part['seam']) => void,
  ) {}

  /** After a failure, the server may have more than it confirmed, or have lost everything. */
  forget(): void {
    this.#confirmed = this.#sentVersion = undefined;
  }

  /** Sends one chunk, and tells whether more may be waiting. */
  async step(reporter: Reporter, { file, seam }: Part): Promise<boolean> {
    const stats = unlessGone(() => fs.statSync(file));
    const version = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    if (!stats?.isFile() || version === this.#sentVersion) return false;
    const offset = (this.#confirmed ??= await this.#ask(reporter, 'GET'));
    const length = unlessGone(() => this.#read(file, offset, seam)) ?? 0;
    if (length === 'rewritten') {
      this.#confirmed = await this.#ask(reporter, 'DELETE');
      this.keepSeam(undefined);
    } else if (length > 0) this.#confirmed = await this.#ask(reporter, 'PUT', this.chunk.subarray(0, length));
    else this.#sentVersion = version;
    return length !== 0;
  }

  #read(file: string, offset: number, seam: Part['seam']): number | 'rewritten' {
    const fd = fs.openSync(file, 'r');
    try {
      if (fs.fstatSync(fd).size < offset || (seam && seamAt(fd, seam.at).digest !== seam.digest)) return 'rewritten';
      const length = fs.readSync(fd, this.chunk, 0, CHUNK_BYTES, offset);
      if (offset + length > (seam?.at ?? 0)) this.keepSeam(seamAt(fd, offset + length));
      return length;
    } finally {
      fs.closeSync(fd);
    }
  }

  async #ask(reporter: Reporter, method: string, bytes?: Uint8Array): Promise<number> {
    const route = `transcripts/${this.name}${bytes ? `?offset=${this.#confirmed}` : ''}`;
    const { confirmed } = fieldsOf((await reporter.request(method, route, bytes)).json);
    const isStuck = (bytes && confirmed === this.#confirmed) || (method === 'DELETE' && confirmed !== 0);
    if (typeof confirmed === 'number' && Number.isSafeInteger(confirmed) && confirmed >= 0 && !isStuck)
      return confirmed;
    throw new Error("The server's answer does not say how much of the transcript it has.");
  }
}
