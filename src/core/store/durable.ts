import { renameSync, statSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure, hasCode, messageOf } from '../failure.ts';

/**
 * Replaces a file so that a crash leaves either the old text or the new, and resolves once the new is on disk.
 * Calls for one file must not overlap.
 */
export const writeDurably = (file: string, data: string | Uint8Array, mode = 0o600): Promise<void> =>
  writeBeside(file, data, mode, (draft) => fs.rename(draft, file));

function markOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return [stats?.ino, stats?.size, stats?.mtimeMs].join();
}

/** The same, for a file that an editor may save meanwhile. Unless it `isUntouched` at the last moment, it is left alone. */
export async function writeIf(file: string, data: string | Uint8Array, isUntouched: () => boolean): Promise<boolean> {
  let isWritten = false;
  await writeBeside(file, data, 0o600, async (draft) => {
    // To read a large file takes long enough for a save to come in between.
    const before = markOf(file);
    if ((isWritten = isUntouched() && markOf(file) === before)) renameSync(draft, file);
    else await fs.rm(draft);
  });
  return isWritten;
}

async function writeBeside(
  file: string,
  data: string | Uint8Array,
  mode: number,
  place: (draft: string) => Promise<void>,
) {
  const draft = path.join(path.dirname(file), `.${path.basename(file)}.new`);
  try {
    await fs.writeFile(draft, data, { mode, flush: true });
    await place(draft);
    await syncFolder(path.dirname(file));
  } catch (error) {
    await fs.rm(draft, { force: true }).catch(() => {});
    const cause = hasCode(error, 'ENOSPC', 'EDQUOT') ? 'the disk is full' : messageOf(error);
    throw new Failure('failed', `Could not save ${file}: ${cause}. What was stored before is unchanged.`);
  }
}

export async function syncFolder(dir: string): Promise<void> {
  const folder = await fs.open(dir, 'r');
  await folder.sync().finally(() => folder.close());
}
