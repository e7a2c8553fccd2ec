import type { Core } from '../../core.ts';
import { Failure, messageOf } from '../../failure.ts';
import { quoted } from '../../text.ts';
import { workBeyond } from '../../worktrees/removal.ts';
import type { Worktree } from '../../worktrees/worktree.ts';
import type { Secrets } from '../secrets.ts';
import { patchText } from './patch-text.ts';
import { fileName, type Artifacts, type Report } from './report.ts';

const INNER_REPOSITORY = /^diff --git .* "?b\/(.*)\nnew file mode 160000$/m;

/** Adds a patch for each worktree that has changes. `discard` removes those that hold nothing more than their patch. */
export async function takePatches({ worktrees, journal }: Core, secrets: Secrets, artifacts: Artifacts) {
  const withheld: Report['withheld'][number][] = [];
  const spent: Worktree[] = [];
  let isComplete = true;
  await worktrees.stop();
  for (const tree of worktrees.all) {
    const card = worktrees.nameOf(tree);
    const kept = `Its work stays in ${tree.root}, on the branch ${tree.branch}.`;
    try {
      const content = await worktrees.patch(tree);
      const text = patchText(content);
      const inner = INNER_REPOSITORY.exec(text)?.[1];
      if (inner) throw new Failure('failed', `${inner} is a repository of its own, whose files no patch can carry.`);
      const beyond = await workBeyond(text, tree, worktrees.hostOf(tree));
      if (beyond) journal.report(`The patch of ${quoted(card)} cannot carry ${beyond.work}. ${kept}`);
      if (beyond?.isInFiles) isComplete = false;
      const variables = secrets.foundIn(text);
      if (variables.length > 0) {
        withheld.push({ card, variables });
        journal.report(
          `The patch of ${quoted(card)} is withheld: it holds the value of ${variables.join(', ')}. ${kept}`,
        );
        continue;
      }
      if (content.length > 0) artifacts.add({ path: `patches/${fileName(card)}.patch`, content });
      if (!beyond) spent.push(tree);
    } catch (error) {
      isComplete = false;
      journal.report(`The patch of ${quoted(card)} could not be made: ${messageOf(error)} ${kept}`);
    }
  }
  const discard = () => Promise.all(spent.map((tree) => worktrees.discard(tree).catch(journal.report)));
  return { withheld, isComplete, discard };
}
