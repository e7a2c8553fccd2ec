// Through their structured interfaces, the programs ask nothing before they run a project's hooks and servers.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { unlessTooLarge } from '../../files/whole.ts';
import type { Home } from '../../home.ts';
import type { Files } from '../../machines/machine.ts';

export const trustQuestion = (dir: string, program: string): string =>
  `Trust this folder?\n${dir}\n${program} will use the folder's own settings, which can run programs.`;

export class NotTrusted extends Error {
  override readonly message = 'The folder was not trusted. Reconnect asks again.';
}

export const foldersUpFrom = (dir: string): string[] =>
  dir === path.dirname(dir) ? [dir] : [dir, ...foldersUpFrom(path.dirname(dir))];

export const readOrEmpty = (files: Files, file: string): Promise<string> =>
  files.read(file).then(
    (bytes) => new TextDecoder().decode(bytes),
    (error) => unlessTooLarge(error, ''),
  );

/** The root of the repository that `dir` is in and, if that is a worktree, of the one that it belongs to. */
export async function repositoriesOf(files: Files, dir: string): Promise<string[]> {
  const folders = foldersUpFrom(dir);
  const isFile = async (file: string) => (await files.stat(file).catch(() => undefined))?.kind === 'file';
  // An empty `.git` is no repository: Codex's sandbox makes one in each folder that it may write to.
  const isRoot = async (folder: string) => (await isFile(`${folder}/.git/HEAD`)) || isFile(`${folder}/.git`);
  const root = folders[(await Promise.all(folders.map(isRoot))).indexOf(true)];
  if (root === undefined) return [];
  const link = path.join(root, '.git');
  const [, record, main] = /^gitdir: ((.+)\/\.git\/worktrees\/[^/\n]+)$/m.exec(await readOrEmpty(files, link)) ?? [];
  // Any folder can claim to be a worktree, so the repository must say so too.
  const isOwned = record && main && (await readOrEmpty(files, path.resolve(root, record, 'gitdir'))).trim() === link;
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
