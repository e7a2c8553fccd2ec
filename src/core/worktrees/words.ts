// How a worktree's changes and merges are put, on the screen and on the command line alike.
import { counted, shellWord, withControlsVisible } from '../text.ts';
import type { Merge } from './merge.ts';
import type { Changes, Worktree } from './worktree.ts';

const MOST_NAMED = 10;

/** Empty when nothing has changed. */
export const shortChanges = ({ files, added, removed }: Partial<Changes>): string =>
  files ? `+${added} -${removed} in ${counted(files, 'file')}` : '';

export const branchLine = (tree: Partial<Changes> & { branch: string }): string =>
  `${tree.branch} ${shortChanges(tree)}`.trim();

export function mergeReport({ branch, root }: Worktree, { outcome, into, onto, files }: Merge): string[] {
  const named = files.slice(0, MOST_NAMED).map((file) => `  ${withControlsVisible(file)}`);
  if (files.length > MOST_NAMED) named.push(`  and ${files.length - MOST_NAMED} more`);
  switch (outcome) {
    case 'merged':
      return [`Merged ${branch} into ${into}: ${counted(files.length, 'file')}.`];
    case 'nothing':
      return [`${branch} has nothing that ${into} lacks.`];
    case 'conflicts':
      return [
        `Nothing was merged: ${branch} conflicts with ${into} in`,
        ...named,
        `In ${root}, commit, run "git merge ${shellWord(onto)}" and resolve them, or ask its agent to. Then merge again.`,
      ];
    case 'blocked':
      return [
        `Nothing was merged: ${branch} would overwrite what you have not committed in`,
        ...named,
        'Commit, stash or move that. Then merge again.',
      ];
  }
}
