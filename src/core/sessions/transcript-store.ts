// The stored transcripts: each is one file, which equals the start of the agent's own.
import { appendFile, closeSync, fdatasync, openSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { Failure, hasCode, messageOf } from '../failure.ts';
import { syncFolder } from '../store/durable.ts';
import { digest } from './session.ts';

export interface Appended {
  readonly confirmed: number;
  /** False if the offset was not the end of what is stored. */
  readonly isWritten: boolean;
}

const orMissing = (error: unknown): undefined => {
  if (!hasCode(error, 'ENOENT')) throw error;
};

/** Shorter than asked for at the file's end, and empty if there is no file yet. */
export async function readPiece(file: string, start: number, length: number): Promise<Buffer> {
  const handle = await fs.open(file).catch(orMissing);
  if (!handle) return Buffer.of();
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, start);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** Only what waits for the disk goes to another thread. On a busy machine, each hand-over costs the panes their turn. */
async function appendDurably(file: string, bytes: Uint8Array): Promise<void> {
  const fd = openSync(file, 'a', 0o600);
  try {
    await promisify(appendFile)(fd, bytes);
    await promisify(fdatasync)(fd);
  } finally {
    closeSync(fd);
  }
}

export const sizeOf = async (file: string): Promise<number> => (await fs.stat(file).catch(orMissing))?.size ?? 0;

/**
 * A file's length is all the state that there is. A write that a crash cut short leaves a shorter start of the same
 * bytes, and the client goes on from there. Calls for one session must not overlap.
 */
export class TranscriptStore {
  /** By session and file, the lengths that are known to be on disk. */
  readonly #synced = new Map<string, Map<string, number>>();

  constructor(private readonly root: string) {}

  file(key: string, part: string): string {
    return path.join(this.root, key, digest(part));
  }

  async confirmed(key: string, part: string): Promise<number> {
    const known = this.#synced.get(key)?.get(part);
    if (known !== undefined) return known;
    const handle = await fs.open(this.file(key, part), 'r+').catch(orMissing);
    if (!handle) return 0;
    try {
      // An earlier server may have been killed between its write and its sync.
      await handle.datasync();
      return this.#note(key, part, (await handle.stat()).size);
    } finally {
      await handle.close();
    }
  }

  /** `offset` must be what `confirmed` gave. */
  async append(key: string, part: string, offset: number, bytes: Uint8Array): Promise<number> {
    const file = this.file(key, part);
    this.#synced.get(key)?.delete(part);
    try {
      if (offset === 0) await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
      await appendDurably(file, bytes);
      if (offset === 0) for (const dir of [path.dirname(file), this.root]) await syncFolder(dir);
    } catch (error) {
      // After a failed sync, what reads back may not be on disk.
      await fs.truncate(file, offset).catch(() => {});
      const cause = hasCode(error, 'ENOSPC', 'EDQUOT') ? 'the disk is full' : messageOf(error);
      throw new Failure('unavailable', `Could not store the transcript: ${cause}.`);
    }
    return this.#note(key, part, offset + bytes.length);
  }

  async size(key: string, part: string): Promise<number> {
    return this.#synced.get(key)?.get(part) ?? sizeOf(this.file(key, part));
  }

  async empty(key: string, part: string): Promise<void> {
    this.#synced.get(key)?.delete(part);
    await fs.truncate(this.file(key, part)).catch(orMissing);
    // It syncs the file.
    await this.confirmed(key, part);
  }

  async remove(key: string): Promise<void> {
    this.#synced.delete(key);
    await fs.rm(path.join(this.root, key), { recursive: true, force: true });
  }

  #note(key: string, part: string, length: number): number {
    this.#synced.set(key, (this.#synced.get(key) ?? new Map<string, number>()).set(part, length));
    return length;
  }
}
