// `octo` needs no permission prompt, so it must not reach files that the agent itself could not.
import path from 'node:path';
import { isInside } from './paths.ts';

/** Tools run things that they find in these. */
export const DOT_FOLDERS: ReadonlySet<string> = new Set(['.git', '.claude', '.codex', '.octo', '.octopus']);

/** All paths are real ones. */
export interface Bounds {
  readonly folder: string;
  readonly temporary: readonly string[];
  readonly octopusHome: string;
  readonly isReadOnly: boolean;
}

/** Why the user must be asked before this path is touched, if they must. */
export function outOfBounds({ folder, temporary, octopusHome }: Bounds, file: string): string | undefined {
  if (isInside(octopusHome, file) || isInside(file, octopusHome)) return "Octopus's own files";
  return [folder, ...temporary].some((allowed) => isInside(allowed, file)) ? undefined : "outside the agent's folder";
}

/** Below `folder`, only the rest of the path counts: the user may well have put an agent in such a folder's worktree. */
export const dotFolderIn = (folder: string, file: string): string | undefined =>
  (isInside(folder, file) ? path.relative(folder, file) : file)
    .split('/')
    .find((part) => DOT_FOLDERS.has(part.toLowerCase()));

/** Why the user must be asked before these files are written, wherever they are. */
export function riskyWrite({ folder, isReadOnly }: Bounds, files: readonly string[]): string | undefined {
  if (isReadOnly) return 'the agent is read-only';
  for (const file of files) {
    const dot = dotFolderIn(folder, file);
    if (dot) return `into ${dot}, which tools run things from`;
  }
  return undefined;
}
