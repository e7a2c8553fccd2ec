// Reading a file of any size a little at a time.
import fs from 'node:fs';
import { Failure } from '../failure.ts';
import type { FileInfo } from '../machines/machine.ts';

export interface Bytes {
  readonly size: number;
  /** Shorter than asked at the end, or if the file has shrunk. */
  read(from: number, to: number): Buffer;
}

export const PAGE_BYTES = 64 * 1024;
/** Enough for a screenful and its surroundings. */
const KEPT_PAGES = 8;
/** Opening a named pipe would otherwise wait for a writer. */
const READING = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

export const bytesOf = (buffer: Buffer): Bytes => ({
  size: buffer.length,
  read: (from, to) => buffer.subarray(from, to),
});

export function checkIsFile(kind: FileInfo['kind']): void {
  if (kind === 'folder') throw new Failure('failed', 'It is a folder, not a file.');
  if (kind !== 'file') throw new Failure('failed', 'It is a device, a pipe or a socket, and is not read.');
}

export async function readStart(file: string, mostBytes: number): Promise<Buffer> {
  const stats = await fs.promises.stat(file);
  checkIsFile(stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other');
  const handle = await fs.promises.open(file, READING);
  try {
    // The kernel's own files say that they are empty.
    const buffer = Buffer.alloc(Math.min(mostBytes, stats.size || PAGE_BYTES));
    return buffer.subarray(0, (await handle.read(buffer, 0, buffer.length, 0)).bytesRead);
  } finally {
    await handle.close();
  }
}

/** Holds a few pages, and no descriptor. */
export class PagedFile implements Bytes {
  readonly #pages = new Map<number, Buffer>();

  constructor(
    private readonly file: string,
    readonly size: number,
  ) {}

  read(from: number, to: number): Buffer {
    const parts: Buffer[] = [];
    const end = Math.min(to, this.size);
    for (let start = from - (from % PAGE_BYTES); start < end; start += PAGE_BYTES)
      parts.push(this.#page(start).subarray(Math.max(0, from - start), end - start));
    return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
  }

  #page(start: number): Buffer {
    const page = this.#pages.get(start) ?? this.#load(start);
    this.#pages.delete(start);
    this.#pages.set(start, page);
    if (this.#pages.size > KEPT_PAGES) this.#pages.delete(this.#pages.keys().next().value!);
    return page;
  }

  #load(start: number): Buffer {
    let descriptor: number | undefined;
    try {
      const page = Buffer.allocUnsafe(PAGE_BYTES);
      descriptor = fs.openSync(this.file, READING);
      return page.subarray(0, fs.readSync(descriptor, page, 0, PAGE_BYTES, start));
    } catch {
      // It went from under us. Whoever watches it is about to open it again, and says so then.
      return Buffer.alloc(0);
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }
}
