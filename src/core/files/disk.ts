// A machine's files as a view needs them. This machine's are watched, and read a page at a time. A server tells of no
// change, and a frame cannot wait for it, so its files are looked at again now and then, and read ahead into memory.
import fs from 'node:fs/promises';
import type { Dispose } from '../events.ts';
import { LOCAL, type FileInfo, type Machine } from '../machines/machine.ts';
import { bytesOf, checkIsFile, PagedFile, readStart, type Bytes } from './open-file.ts';
import { readPart, type Spot } from './spot.ts';
import { watchFolder, watchPath } from './watch.ts';

export interface Entry {
  readonly name: string;
  readonly kind: 'folder' | 'file' | 'link';
}

export interface OpenFile {
  readonly size: number;
  readonly inode: number;
  start(mostBytes: number): Promise<Buffer>;
  /** Of a huge file on a server, only the start. */
  bytes(): Promise<Bytes>;
  /** For a program on this machine: its path here, or else its content. */
  whole(): Promise<string | Buffer>;
}

export interface Disk {
  readonly machine: Machine;
  /** Otherwise `watchFolder` gives nothing, and `watchPath` only says when it is time to look again. */
  readonly isWatched: boolean;
  readonly watchFolder: typeof watchFolder;
  readonly watchPath: typeof watchPath;
  entries(dir: string): AsyncIterable<Entry>;
  /** It may give `before` again, if the file is as it was then. */
  open(file: string, before?: OpenFile): Promise<OpenFile>;
}

const LOOK_AGAIN_MS = 2000;
const MOST_FETCHED = 16_000_000;
/** If this much of a large file's start and old end is as it was, it has only grown. */
const TELLING_BYTES = 64 * 1024;
/** SFTP's times are whole seconds, so a second change may hide behind the first. */
const UNSETTLED_MS = 1000;

const nearDisk = (machine: Machine): Disk => ({
  machine,
  isWatched: true,
  watchFolder,
  watchPath,
  async *entries(dir) {
    for await (const found of await fs.opendir(dir, { bufferSize: 512 }))
      yield { name: found.name, kind: found.isDirectory() ? 'folder' : found.isSymbolicLink() ? 'link' : 'file' };
  },
  async open(file) {
    const { size, ino: inode } = await fs.stat(file);
    return {
      size,
      inode,
      start: (mostBytes) => readStart(file, mostBytes),
      bytes: () => Promise.resolve(new PagedFile(file, size)),
      whole: () => Promise.resolve(file),
    };
  },
});

class FetchedFile implements OpenFile {
  readonly inode = 0;
  readonly #seenAt = performance.now();
  /** When it was first seen with this size and time. */
  #sameSince = this.#seenAt;
  #fetched: Buffer = Buffer.alloc(0);

  constructor(
    private readonly spot: Spot,
    private readonly info: FileInfo,
  ) {}

  get size(): number {
    return this.info.size;
  }

  async start(mostBytes: number): Promise<Buffer> {
    // The kernel's own files say that they are empty.
    const [had, wanted] = [this.#fetched, Math.min(mostBytes, this.size || TELLING_BYTES)];
    if (had.length < wanted)
      this.#fetched = Buffer.concat([had, await readPart(this.spot, had.length, wanted - had.length)]);
    return this.#fetched.subarray(0, wanted);
  }

  async bytes(): Promise<Bytes> {
    return bytesOf(await this.start(MOST_FETCHED));
  }

  whole(): Promise<Buffer> {
    return this.start(this.size);
  }

  async next(info: FileInfo): Promise<FetchedFile> {
    const isSame = info.size === this.size && info.modifiedMs === this.info.modifiedMs;
    if (isSame && this.#seenAt - this.#sameSince > UNSETTLED_MS) return this;
    const next = new FetchedFile(this.spot, info);
    if (isSame) next.#sameSince = this.#sameSince;
    const had = this.#fetched;
    const isAsItWas = async (at: number) =>
      (await readPart(this.spot, at, TELLING_BYTES)).equals(had.subarray(at, at + TELLING_BYTES));
    const mayHaveGrown = info.size > this.size && had.length > 16 * TELLING_BYTES;
    if (mayHaveGrown && (await isAsItWas(0)) && (await isAsItWas(had.length - TELLING_BYTES))) next.#fetched = had;
    return next;
  }
}

const farDisk = (machine: Machine): Disk => ({
  machine,
  isWatched: false,
  watchFolder: () => undefined,
  watchPath(_, changed): Dispose {
    const timer = setTimeout(changed, LOOK_AGAIN_MS);
    return () => clearTimeout(timer);
  },
  async *entries(dir) {
    await machine.ready();
    for (const { name, kind } of await machine.files.list(dir)) yield { name, kind: kind === 'other' ? 'file' : kind };
  },
  async open(path, before) {
    await machine.ready();
    const info = await machine.files.stat(path);
    if (!info) throw Object.assign(new Error(`${path} is not there.`), { code: 'ENOENT' });
    checkIsFile(info.kind);
    return before instanceof FetchedFile ? before.next(info) : new FetchedFile({ machine, path }, info);
  },
});

export const diskOf = (machine: Machine): Disk => (machine.name === LOCAL ? nearDisk : farDisk)(machine);
