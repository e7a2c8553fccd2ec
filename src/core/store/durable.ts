import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure, hasCode, messageOf } from '../failure.ts';

/**
 * Replaces a file so that a crash leaves either the old text or the new, and resolves once the new is on disk.
 * Calls for one file must not overlap.
 */
export async function writeDurably(
  file: string,
  data: string | Uint8Array,
  mode = 0o600,
  place: (draft: string, file: string) => Promise<void> | void = fs.rename,
): Promise<void> {
  const draft = path.join(path.dirname(file), `.${path.basename(file)}.new`);
  try {
    await fs.writeFile(draft, data, { mode, flush: true });
    await place(draft, file);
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
