import fs from 'node:fs';
import path from 'node:path';
import type { Dispose } from '../events.ts';
import { realPath } from './paths.ts';

/** Tells of changes to a folder's entries. Undefined if it is not there, or the system has no more watches to give. */
export function watchFolder(
  dir: string,
  changed: (name: string | null, isContentOnly: boolean) => void,
): Dispose | undefined {
  try {
    const watcher = fs.watch(dir, (event, name) => changed(name, event === 'change'));
    watcher.on('error', () => changed(null, false));
    return () => watcher.close();
  } catch {
    return undefined;
  }
}

/** By its folder, since editors save by renaming; and by the nearest one that is there, since that may go too. */
function watchName(file: string, changed: () => void): Dispose | undefined {
  const dir = path.dirname(file);
  if (dir === file) return undefined;
  const names = [null, path.basename(file).normalize(), path.basename(dir).normalize()];
  return watchFolder(dir, (name) => names.includes(name && name.normalize()) && changed()) ?? watchName(dir, changed);
}

function endOf(file: string): string {
  try {
    return realPath(file);
  } catch {
    return file;
  }
}

/** Tells when a file changes, goes or comes. It must be watched afresh after that. */
export function watchPath(file: string, changed: () => void): Dispose {
  const stops = [...new Set([file, endOf(file)])].map((name) => watchName(name, changed));
  return () => stops.forEach((stop) => stop?.());
}
