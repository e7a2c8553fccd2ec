import fs from 'node:fs';
import path from 'node:path';
import { Failure, hasCode } from '../failure.ts';

/** Linux's own limit on a chain of links. */
export const MOST_LINKS = 40;

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith('../');
}

/** Where a path really leads, even if its end does not exist yet or is a link to nothing. */
export function realPath(file: string, linksLeft = MOST_LINKS): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) throw new Failure('failed', `A part of ${file} is a file, not a folder.`);
    if (!hasCode(error, 'ENOENT') || linksLeft === 0) throw error;
  }
  const inParent = path.join(realPath(path.dirname(file), linksLeft), path.basename(file));
  if (!fs.lstatSync(inParent, { throwIfNoEntry: false })?.isSymbolicLink()) return inParent;
  return realPath(path.resolve(path.dirname(inParent), fs.readlinkSync(inParent)), linksLeft - 1);
}

/** Resolves what someone typed; `~` needs doing here, since these paths usually come in quotes. */
export const typedPath = (typed: string, dir: string, homeDir: string | undefined): string =>
  path.resolve(dir, homeDir ? typed.replace(/^~(?=\/|$)/, () => homeDir) : typed);

/** An empty `.git` is no repository: Codex's sandbox makes one in each folder that it may write to, such as /tmp. */
export function isGitRoot(folder: string): boolean {
  const git = path.join(folder, '.git');
  if (!fs.existsSync(git)) return false;
  return fs.statSync(git).isFile() || fs.existsSync(path.join(git, 'HEAD'));
}

/** `dir` and its parents as far as the git root; outside a repository, `dir` alone. */
export function upToGitRoot(dir: string): string[] {
  const folders = [];
  for (let folder = dir; ; folder = path.dirname(folder)) {
    folders.push(folder);
    if (isGitRoot(folder)) return folders;
    if (folder === path.dirname(folder)) return [dir];
  }
}
