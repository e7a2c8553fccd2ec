import fs from 'node:fs';
import path from 'node:path';

/** For when the system has no watches left to give, or does not see the file's changes. */
const UNWATCHED_MS = 200;

type Concerns = (name: string) => boolean;

/** The file if it is there, else the nearest folder that is. Many sessions share a folder, and each would wake all. */
function nearest(file: string): { key: string; watched: string } {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // A file that takes another's name needs a watch of its own.
  return stats ? { key: `${stats.ino} ${file}`, watched: file } : nearest(path.dirname(file));
}

/** Lets a tail sleep until one of its files changes. */
export class Wakeups {
  #watchers = new Map<string, fs.FSWatcher>();
  #isBlind = false;
  #isDue = false;
  #wake = () => {};

  /** `spool` may get any event; the `files` need not exist yet, nor their folders. */
  watch(spool: string, files: readonly string[]): void {
    const wanted = new Map<string, { watched: string; concerns: Concerns }>();
    wanted.set(spool, { watched: spool, concerns: (name) => name.endsWith('.event') });
    this.#isBlind = false;
    for (const file of files) {
      try {
        const { key, watched } = nearest(file);
        const leadsToFile = (name: string) => `${file}/`.startsWith(path.join(watched, name, '/'));
        wanted.set(`${key} ${file}`, { watched, concerns: watched === file ? () => true : leadsToFile });
      } catch {
        this.#isBlind = true;
      }
    }
    for (const key of this.#watchers.keys()) if (!wanted.has(key)) this.#drop(key);
    for (const [key, { watched, concerns }] of wanted) if (!this.#watchers.has(key)) this.#add(key, watched, concerns);
  }

  /** Returns at once if anything has changed since the last time. */
  async sleep(ms: number): Promise<void> {
    if (!this.#isDue) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, this.#isBlind ? Math.min(ms, UNWATCHED_MS) : ms);
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
    this.#isDue = false;
  }

  close(): void {
    for (const key of this.#watchers.keys()) this.#drop(key);
  }

  #add(key: string, watched: string, concerns: Concerns): void {
    try {
      const watcher = fs.watch(watched, (_, name) => {
        if (name && !concerns(name)) return;
        this.#isDue = true;
        this.#wake();
      });
      this.#watchers.set(
        key,
        watcher.on('error', () => this.#drop(key)),
      );
      // Something may have changed just before.
      this.#isDue = true;
    } catch {
      this.#isBlind = true;
    }
  }

  #drop(key: string): void {
    this.#watchers.get(key)?.close();
    this.#watchers.delete(key);
  }
}
