// The folders of a tree: listed without holding up the server, and watched. Links are never followed.
import path from 'node:path';
import type { Dispose } from '../events.ts';
import { Failure, hasCode, messageOf } from '../failure.ts';
import { LOCAL } from '../machines/machine.ts';
import { diskOf, type Disk, type Entry } from './disk.ts';
import { childOf } from './git-status.ts';
import { spotText, type Spot } from './spot.ts';

export type { Entry };

export interface Listing {
  readonly entries: readonly Entry[];
  /** Why it is not all there. */
  readonly problem?: string;
}

const MOST_ENTRIES = 100_000;
/** Folded folders are watched too, for git's marks, nearest the top first. Watches are scarce, and shared with editors. */
const MOST_WATCHED = 1000;
/** Names are sorted this many at a time as they come, which leaves the last sort only runs to merge. */
const SORTED_RUN = 8192;
const SEARCH = { entries: 500_000, found: 1000, foldersAtOnce: 16 };

/** Folders first; then by name, whatever its case, with numbers in their order. A collator takes ten times as long. */
export function sortKey({ name, kind }: Entry): string {
  const natural = name.toLowerCase().replace(/\d+/g, (digits) => String.fromCharCode(48, digits.length) + digits);
  return `${kind === 'folder' ? 0 : 1}${natural}\0${name}`;
}

async function list(disk: Disk, dir: string, isWhole: boolean): Promise<Listing> {
  const entries = new Map<string, Entry>();
  const keys: string[] = [];
  let run: string[] = [];
  let problem: string | undefined;
  try {
    for await (const entry of disk.entries(dir)) {
      if (entry.name === '.git' || !(isWhole || entry.kind === 'folder')) continue;
      if (entries.size === MOST_ENTRIES) {
        problem = `Only ${MOST_ENTRIES} of its entries are shown.`;
        break;
      }
      const key = sortKey(entry);
      entries.set(key, entry);
      if (run.push(key) === SORTED_RUN) {
        keys.push(...run.sort());
        run = [];
      }
    }
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) problem = 'This folder is not there. It will show when it is.';
    else problem = hasCode(error, 'EACCES', 'EPERM') ? 'You may not read this folder.' : messageOf(error);
  }
  return {
    entries: keys
      .concat(run)
      .sort()
      .map((key) => entries.get(key)!),
    problem,
  };
}

/** All of a folder with its sizes, or a refusal. */
export async function listWithSizes(spot: Spot) {
  const { machine } = spot;
  const tooMany = () =>
    new Failure('failed', `${spotText(spot)} has over ${MOST_ENTRIES} entries. Give the path of one of them.`);
  // Here each size takes a look of its own, so the names are counted first. A server sends both at once.
  if (machine.name === LOCAL) {
    const names = diskOf(machine).entries(spot.path)[Symbol.asyncIterator]();
    for (let count = 1; !(await names.next()).done; count++) {
      if (count <= MOST_ENTRIES) continue;
      await names.return?.();
      throw tooMany();
    }
  }
  const entries = await machine.files.list(spot.path);
  if (entries.length > MOST_ENTRIES) throw tooMany();
  return entries;
}

interface Known {
  listing?: Listing;
  /** Files are kept only for a folder that is unfolded. */
  isWhole?: boolean;
  isStale: boolean;
  unwatch?: Dispose;
}

export interface Interest {
  isUnfolded(folder: string): boolean;
  /** Whether changes there matter even while it is folded. */
  isFollowed(folder: string): boolean;
}

type News = Record<'isShownChanged' | 'isWatchingMore', boolean>;

/** Paths are from the root, which is itself ''. */
export class Folders {
  readonly #known = new Map<string, Known>();
  /** As of the last refresh: whether every folder of interest is watched. */
  isAllWatched = true;

  constructor(
    private readonly disk: Disk,
    private readonly root: string,
    private readonly changed: (path: string, isContentOnly: boolean) => void,
  ) {}

  listing(folder: string): Listing | undefined {
    const known = this.#known.get(folder);
    return known?.isWhole ? known.listing : undefined;
  }

  /** Reads again those that have changed or are new, and lets go of those that no longer matter. */
  async refresh(interest: Interest, signal: AbortSignal): Promise<News> {
    const wanted = new Map([['', true]]);
    const news = { isShownChanged: false, isWatchingMore: false };
    let isAllWatched = true;
    for (const [folder, isShown] of wanted) {
      if (signal.aborted) return news;
      const before = { ...this.#known.get(folder) };
      const { listing, unwatch } = await this.#read(folder, isShown);
      news.isShownChanged ||= isShown && listing !== before.listing;
      news.isWatchingMore ||= unwatch !== undefined && before.unwatch === undefined;
      isAllWatched &&= unwatch !== undefined;
      for (const { name, kind } of listing!.entries) {
        if (kind !== 'folder') break;
        const child = childOf(folder, name);
        if (isShown && interest.isUnfolded(child)) wanted.set(child, true);
        else if (!this.disk.isWatched || !interest.isFollowed(child)) continue;
        else if (wanted.size < MOST_WATCHED) wanted.set(child, false);
        else isAllWatched = false;
      }
    }
    for (const [folder, known] of this.#known) if (!wanted.has(folder) && this.#known.delete(folder)) known.unwatch?.();
    this.isAllWatched = isAllWatched;
    return news;
  }

  /** Stops watching, until the next refresh. */
  rest(): void {
    for (const known of this.#known.values()) {
      known.unwatch?.();
      known.unwatch = undefined;
    }
  }

  async #read(folder: string, isWhole: boolean): Promise<Known> {
    const known = this.#known.get(folder) ?? { isStale: true };
    this.#known.set(folder, known);
    if (!known.isStale && known.unwatch && (known.isWhole || !isWhole)) return known;
    const dir = path.join(this.root, folder);
    // Afresh, since it may be another folder under the same name.
    const unwatchOld = known.unwatch;
    known.isStale = false;
    known.unwatch = this.disk.watchFolder(dir, (name, isContentOnly) => {
      const child = childOf(folder, name ?? '');
      if (!isContentOnly) for (const one of [known, this.#known.get(child)]) if (one) one.isStale = true;
      this.changed(child, isContentOnly);
    });
    unwatchOld?.();
    return Object.assign(known, { listing: await list(this.disk, dir, isWhole), isWhole });
  }
}

/** The entries at any depth whose paths pass a test, nearest the top first. */
export async function findBelow(
  disk: Disk,
  root: string,
  { isWanted, isSkipped }: Record<'isWanted' | 'isSkipped', (path: string) => boolean>,
  signal: AbortSignal,
): Promise<{ found: Map<string, Entry['kind']>; isCut: boolean }> {
  const [found, folders] = [new Map<string, Entry['kind']>(), ['']];
  let [seen, isCut] = [0, false];
  for (let next = 0; next < folders.length;) {
    const batch = folders.slice(next, next + (disk.isWatched ? 1 : SEARCH.foldersAtOnce));
    next += batch.length;
    const listings = await Promise.all(batch.map((folder) => list(disk, path.join(root, folder), true)));
    for (const [at, folder] of batch.entries()) {
      const { entries, problem } = listings[at]!;
      isCut ||= problem !== undefined && entries.length === MOST_ENTRIES;
      for (const { name, kind } of entries) {
        if (signal.aborted || seen++ === SEARCH.entries || found.size === SEARCH.found) return { found, isCut: true };
        const child = childOf(folder, name);
        if (isWanted(child)) found.set(child, kind);
        if (kind === 'folder' && !isSkipped(child)) folders.push(child);
      }
    }
  }
  return { found, isCut };
}
