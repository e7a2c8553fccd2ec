// What a copy will do, worked out before anything is written.
import path from 'node:path';
import { Failure, hasCode } from '../../failure.ts';
import type { FileInfo } from '../../machines/machine.ts';
import { DOT_FOLDERS } from '../folder-rule.ts';
import { isInside } from '../paths.ts';
import { infoAt, realSpot, spotText, type Spot } from '../spot.ts';

const MOST_FILES = 500_000;
/** Each takes several round trips to a server. */
const FOLDERS_AT_ONCE = 32;
const BLOCK_BYTES = 4096;

/** Both paths are real ones. */
export interface Plan {
  readonly from: Spot;
  readonly to: Spot;
  readonly source: FileInfo;
  readonly mayReplace: boolean;
  /** The destination is a folder already. */
  readonly isMerge: boolean;
  files: number;
  bytes: number;
  /** About what it will take on a disk. */
  diskBytes: number;
  /** Where it would make something that tools run things from. */
  dotPath?: string;
}

/** As with `cp`, a destination that is a folder, or ends in a slash, gets the source inside it. */
export async function landingPlace(name: string, destination: Spot, isFolder: boolean): Promise<Spot> {
  const { machine } = destination;
  await machine.ready();
  const goesInside = isFolder || (await machine.files.stat(destination.path))?.kind === 'folder';
  return realSpot({ machine, path: path.join(destination.path, goesInside ? name : '') });
}

export const conflicts = {
  kind: (spot: Spot) =>
    new Failure(
      'failed',
      `${spotText(spot)} exists, and only one of it and its source is a folder. Name another place.`,
    ),
  file: (spot: Spot) =>
    new Failure('failed', `${spotText(spot)} exists. Add --force to replace it, or name another place.`),
};

/** This also keeps a link among the destination's folders from leading the copy somewhere else. */
export function checkRoom(spot: Spot, kind: FileInfo['kind'], there: FileInfo | undefined, mayReplace: boolean): void {
  if (there && (there.kind === 'folder') !== (kind === 'folder')) throw conflicts.kind(spot);
  if (there && there.kind !== 'folder' && !mayReplace) throw conflicts.file(spot);
}

const below = ({ machine, path: root }: Spot, name: string): Spot => ({ machine, path: path.join(root, name) });

const entriesOf = ({ machine, path }: Spot) =>
  machine.files.list(path).catch((error: unknown) => {
    // A name that is not UTF-8 cannot be given back. It is copied all the same.
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  });

function count(plan: Plan, { kind, size }: FileInfo): void {
  if (kind !== 'link') plan.diskBytes += Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
  if (kind === 'folder') return;
  plan.files++;
  plan.bytes += size;
}

async function survey(plan: Plan, signal: AbortSignal): Promise<void> {
  const waiting = [{ folder: '', isMerge: plan.isMerge }];
  let seen = 0;
  async function visit({ folder, isMerge }: (typeof waiting)[number]) {
    const [entries, existing] = await Promise.all([
      entriesOf(below(plan.from, folder)),
      isMerge ? entriesOf(below(plan.to, folder)) : [],
    ]);
    const there = new Map(existing.map((entry) => [entry.name, entry]));
    seen += entries.length;
    for (const entry of entries) {
      const { name, kind } = entry;
      if (kind === 'other') continue;
      const landing = () => below(plan.to, path.join(folder, name));
      if (there.has(name)) checkRoom(landing(), kind, there.get(name), plan.mayReplace);
      if (DOT_FOLDERS.has(name.toLowerCase())) plan.dotPath ??= landing().path;
      if (kind === 'folder') waiting.push({ folder: path.join(folder, name), isMerge: there.has(name) });
      count(plan, entry);
    }
  }
  while (waiting.length > 0) {
    signal.throwIfAborted();
    await Promise.all(waiting.splice(-FOLDERS_AT_ONCE).map(visit));
    if (seen > MOST_FILES)
      throw new Failure('failed', `${spotText(plan.from)} holds over ${MOST_FILES} files. Copy an archive of it.`);
  }
}

export async function planCopy(from: Spot, to: Spot, mayReplace: boolean, signal: AbortSignal): Promise<Plan> {
  const [source, there] = await Promise.all([infoAt(from), to.machine.files.lstat(to.path)]);
  if (source.kind === 'other') throw new Failure('failed', `${spotText(from)} is not a file or a folder.`);
  if (from.machine === to.machine && isInside(from.path, to.path))
    throw new Failure('failed', `${spotText(from)} cannot be copied onto or into itself. Name another place.`);
  checkRoom(to, source.kind, there, mayReplace);
  const plan: Plan = {
    from,
    to,
    source,
    mayReplace,
    isMerge: there?.kind === 'folder',
    files: 0,
    bytes: 0,
    diskBytes: 0,
  };
  count(plan, source);
  if (source.kind === 'folder') await survey(plan, signal);
  return plan;
}
