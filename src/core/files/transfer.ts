import { randomBytes } from 'node:crypto';
import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { Failure } from '../failure.ts';
import { isInside, realPath, statOf } from './paths.ts';

export const MOST_FILES = 500_000;

/** A copy, worked out in full before anything is written. Parents come before their children. */
export interface Transfer {
  readonly from: string;
  readonly to: string;
  readonly entries: readonly { readonly from: string; readonly to: string; readonly stats: Stats }[];
}

/** As with `cp`, a destination that is a folder, or ends in a slash, gets the source inside it. */
export function landingPlace(source: string, destination: string, isFolder: boolean): string {
  const goesInside = isFolder || fs.statSync(destination, { throwIfNoEntry: false })?.isDirectory();
  return realPath(goesInside ? path.join(destination, path.basename(source)) : destination);
}

export async function planTransfer(from: string, to: string, mayReplace: boolean): Promise<Transfer> {
  const root = { from, to, stats: statOf(from) };
  if (!root.stats.isFile() && !root.stats.isDirectory())
    throw new Failure('failed', `${from} is not a file or a folder.`);
  if (isInside(from, to))
    throw new Failure('failed', `${from} cannot be copied onto or into itself. Name another place.`);
  const entries = [root];
  for (const entry of entries) {
    const existing = fs.lstatSync(entry.to, { throwIfNoEntry: false });
    // This also keeps a link among the destination's folders from leading the copy somewhere else.
    if (existing && existing.isDirectory() !== entry.stats.isDirectory()) {
      throw new Failure(
        'failed',
        `${entry.to} exists, and only one of it and its source is a folder. Name another place.`,
      );
    }
    if (existing && !existing.isDirectory() && !mayReplace) {
      throw new Failure('failed', `${entry.to} exists. Add --force to replace it, or name another place.`);
    }
    if (!entry.stats.isDirectory()) continue;
    for (const name of await fs.promises.readdir(entry.from)) {
      const stats = await fs.promises.lstat(path.join(entry.from, name));
      if (!stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()) continue;
      entries.push({ from: path.join(entry.from, name), to: path.join(entry.to, name), stats });
    }
    if (entries.length > MOST_FILES)
      throw new Failure('failed', `${from} holds over ${MOST_FILES} files. Copy an archive of it.`);
  }
  return { from, to, entries };
}

/** Keeps modes, times and links, and never leaves a partial file under its final name. */
export async function runTransfer({ to, entries }: Transfer): Promise<{ files: number; bytes: number }> {
  const copied = { files: 0, bytes: 0 };
  const madeFolders = [];
  await fs.promises.mkdir(path.dirname(to), { recursive: true });
  for (const entry of entries) {
    const { stats } = entry;
    if (stats.isDirectory()) {
      if (await fs.promises.mkdir(entry.to, { recursive: true })) madeFolders.push(entry);
      continue;
    }
    const draft = path.join(path.dirname(entry.to), `.octo-${randomBytes(6).toString('hex')}`);
    try {
      if (stats.isSymbolicLink()) await fs.promises.symlink(await fs.promises.readlink(entry.from), draft);
      else await fs.promises.copyFile(entry.from, draft, fs.constants.COPYFILE_FICLONE);
      await fs.promises.lutimes(draft, stats.atime, stats.mtime);
      await fs.promises.rename(draft, entry.to);
    } catch (error) {
      await fs.promises.rm(draft, { force: true });
      throw error;
    }
    copied.files++;
    copied.bytes += stats.size;
  }
  for (const { to, stats } of madeFolders.reverse()) {
    await fs.promises.chmod(to, stats.mode);
    await fs.promises.utimes(to, stats.atime, stats.mtime);
  }
  return copied;
}
