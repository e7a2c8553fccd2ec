import fs from 'node:fs';
import path from 'node:path';

/** For when the system has no watches left to give, or does not see the file's changes. */
const UNWATCHED_MS = 200;

/** Lets a tail sleep until one of its files changes. */
export class Wakeups {
  #watchers = new Map<string, fs.FSWatcher>();
  #wanted = new Set<string>();
  #isBlind = false;
  #isDue = false;
  #wake = () => {};

  /** `spool` may get any event; the `files` need not exist yet, nor their folders. */
  watch(spool: string, files: readonly string[]): void {
    const steps = files.map((file) => {
      while (!fs.existsSync(path.dirname(file))) file = path.dirname(file);
      return file;
    });
    this.#wanted = new Set(steps);
    const folders = new Set([spool, ...steps.map((step) => path.dirname(step))]);
    for (const folder of this.#watchers.keys()) if (!folders.has(folder)) this.#drop(folder);
    this.#isBlind = false;
    for (const folder of folders) if (!this.#watchers.has(folder)) this.#add(folder);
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
    for (const folder of this.#watchers.keys()) this.#drop(folder);
  }

  #add(folder: string): void {
    try {
      const watcher = fs.watch(folder, (_, name) => {
        if (name && !name.endsWith('.event') && !this.#wanted.has(path.join(folder, name))) return;
        this.#isDue = true;
        this.#wake();
      });
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.#drop(folder)),
      );
      // Something may have changed just before.
      this.#isDue = true;
    } catch {
      this.#isBlind = true;
    }
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }
}
