// Through their structured interfaces, the programs ask nothing before they run a project's hooks and servers.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isGitRoot } from '../../files/paths.ts';
import type { Home } from '../../home.ts';

export const trustQuestion = (dir: string, program: string): string =>
  `Trust this folder?\n${dir}\n${program} will use the folder's own settings, which can run programs.`;

export class NotTrusted extends Error {
  override readonly message = 'The folder was not trusted. Reconnect asks again.';
}

export const foldersUpFrom = (dir: string): string[] =>
  dir === path.dirname(dir) ? [dir] : [dir, ...foldersUpFrom(path.dirname(dir))];

export function readOrEmpty(file: string): string {
  try {
    return new TextDecoder().decode(fs.readFileSync(file));
  } catch {
    return '';
  }
}

/** The root of the repository that `dir` is in and, if that is a worktree, of the one that it belongs to. */
export function repositoriesOf(dir: string): string[] {
  const root = foldersUpFrom(dir).find(isGitRoot);
  if (root === undefined) return [];
  const link = path.join(root, '.git');
  const [, record, main] = /^gitdir: ((.+)\/\.git\/worktrees\/[^/\n]+)$/m.exec(readOrEmpty(link)) ?? [];
  // Any folder can claim to be a worktree, so the repository must say so too.
  const isOwned = record && main && readOrEmpty(path.resolve(root, record, 'gitdir')).trim() === link;
  return isOwned ? [root, path.resolve(root, main)] : [root];
}

/** A yes that the program has no interface to store. It holds for every chat card. */
export class Consent {
  readonly #file: string;

  constructor(home: Home, ...subject: unknown[]) {
    this.#file = home.path('consents', createHash('sha256').update(JSON.stringify(subject)).digest('hex'));
  }

  get isGiven(): boolean {
    return fs.existsSync(this.#file);
  }

  give(): void {
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(this.#file, '');
  }
}
