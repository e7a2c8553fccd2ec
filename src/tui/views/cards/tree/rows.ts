// Which rows a tree shows.
import { sortKey, type Entry, type Listing } from '../../../../core/files/folders.ts';
import { childOf, parentOf, type GitStatus } from '../../../../core/files/git-status.ts';

export interface TreeRow {
  readonly path: string;
  readonly name: string;
  /** A remark stands under a folder, and has its path with a slash after it. */
  readonly kind: Entry['kind'] | 'remark';
  readonly depth: number;
  readonly isUnfolded: boolean;
}

export type Listings = (folder: string) => Listing | undefined;

function inOrder(entries: readonly Entry[]): Entry[] {
  const byKey = new Map(entries.map((entry) => [sortKey(entry), entry]));
  return [...byKey.keys()].sort().map((key) => byKey.get(key)!);
}

/** The folders that would hold just these paths. */
export function listingsOf(paths: Iterable<readonly [string, Entry['kind']]>): Listings {
  const folders = new Map<string, Map<string, Entry>>();
  for (let [path, kind] of paths) {
    for (; path; [path, kind] = [parentOf(path), 'folder']) {
      const [folder, name] = [parentOf(path), path.slice(path.lastIndexOf('/') + 1)];
      const known = folders.get(folder);
      folders.set(folder, (known ?? new Map<string, Entry>()).set(name, { name, kind }));
      if (known) break;
    }
  }
  return (folder) => folders.get(folder) && { entries: inOrder([...folders.get(folder)!.values()]) };
}

export const changedPaths = (status: GitStatus | undefined): [string, Entry['kind']][] =>
  Array.from(status?.files ?? [], ([path, { isFolder }]) => [path, isFolder ? 'folder' : 'file']);

/** What is on disk, and in their old places the files that git knows to be deleted. */
export function withDeleted(onDisk: Listings, status: GitStatus | undefined): Listings {
  const deleted = listingsOf(changedPaths(status).filter(([path]) => status?.files.get(path)?.change === 'deleted'));
  return (folder) => {
    const [listing, gone] = [onDisk(folder), deleted(folder)];
    if (!listing || !gone) return listing ?? gone;
    const names = new Set(listing.entries.map(({ name }) => name));
    return {
      ...listing,
      entries: inOrder([...listing.entries, ...gone.entries.filter(({ name }) => !names.has(name))]),
    };
  };
}

export function rowsOf(listings: Listings, isUnfolded: (folder: string) => boolean): TreeRow[] {
  const rows: TreeRow[] = [];
  function add(folder: string, depth: number): void {
    const { entries = [], problem } = listings(folder) ?? {};
    if (problem) rows.push({ path: `${folder}/`, name: problem, kind: 'remark', depth, isUnfolded: false });
    for (const { name, kind } of entries) {
      const path = childOf(folder, name);
      const row = { path, name, kind, depth, isUnfolded: kind === 'folder' && isUnfolded(path) };
      rows.push(row);
      if (row.isUnfolded) add(path, depth + 1);
    }
  }
  add('', 0);
  return rows;
}
