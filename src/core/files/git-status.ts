/** Weightiest first: a folder shows the weightiest change below it. */
const CHANGES = ['conflict', 'modified', 'deleted', 'added', 'untracked'] as const;
export type Change = (typeof CHANGES)[number];

export interface FileStatus {
  readonly change: Change;
  /** All of the change is in the index. */
  readonly isStaged: boolean;
  /** A repository inside this one is listed as one thing. */
  readonly isFolder: boolean;
}

/** Paths are from the tree's folder, which is itself ''. */
export interface GitStatus {
  readonly branch: string;
  readonly files: ReadonlyMap<string, FileStatus>;
  readonly folders: ReadonlyMap<string, Change>;
  readonly ignored: ReadonlySet<string>;
}

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

function changeOf(code: string): Change {
  if (code === '??') return 'untracked';
  if (/U|AA|DD/.test(code)) return 'conflict';
  return code.includes('D') ? 'deleted' : code.includes('A') ? 'added' : 'modified';
}

/** Reads `git status --porcelain=v1 -z --branch --no-renames`, whose paths are from the top of the work tree. */
export function parseStatus(output: string, prefix: string): GitStatus {
  const [head = '', ...records] = output.split('\0').slice(0, -1);
  const [files, folders, ignored] = [new Map<string, FileStatus>(), new Map<string, Change>(), new Set<string>()];
  for (const record of records) {
    const code = record.slice(0, 2);
    const isFolder = record.endsWith('/');
    const path = record.startsWith(prefix, 3) ? record.slice(3 + prefix.length, isFolder ? -1 : undefined) : '';
    if (code === '!!') ignored.add(path);
    if (code === '!!' || !path) continue;
    const change = changeOf(code);
    files.set(path, { change, isStaged: code[1] === ' ', isFolder });
    for (let folder = path; folder;) {
      const known = folders.get((folder = parentOf(folder)));
      if (known && CHANGES.indexOf(known) <= CHANGES.indexOf(change)) break;
      folders.set(folder, change);
    }
  }
  return { branch: head.replace(/^## (No commits yet on )?|\.\.\..*/g, ''), files, folders, ignored };
}

export const isIgnored = (status: GitStatus | undefined, path: string): boolean =>
  status !== undefined && (status.ignored.has(path) || (path !== '' && isIgnored(status, parentOf(path))));
