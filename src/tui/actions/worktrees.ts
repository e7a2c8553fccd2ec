// Reviewing, merging and clearing away worktrees from the screen.
import type { Card } from '../../core/canvas/model.ts';
import { takesRequests } from '../../core/cards/presence.ts';
import { Failure } from '../../core/failure.ts';
import { quoted } from '../../core/text.ts';
import type { Merge } from '../../core/worktrees/merge.ts';
import { mergeReport, shortChanges } from '../../core/worktrees/words.ts';
import type { Worktree } from '../../core/worktrees/worktree.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { changesLabel, shortPath } from '../views/labels.ts';
import { Menu } from '../widgets/menu.ts';
import { Picker } from '../widgets/picker.ts';
import { confirm } from './prompts.ts';

function treeOf(view: View, card: Card): Worktree {
  const tree = view.core.worktrees.around(card);
  if (!tree)
    throw new Failure('failed', `${quoted(card.name)} is not in a worktree. The New agent form can give an agent one.`);
  return tree;
}

async function review(view: View, tree: Worktree): Promise<void> {
  const { ReviewPage } = await import('../views/review.ts');
  view.page = new ReviewPage(view, tree, () => void view.attempt(() => askMerge(view, tree)));
}

function showObstacle(view: View, tree: Worktree, result: Merge): void {
  const agent = view.core.canvas.card(tree.card ?? '');
  const request = `Your work conflicts with ${result.onto}. Commit it, run "git merge ${result.onto}", resolve the conflicts, and commit again.`;
  const ask = async () => {
    await view.core.notices.post(agent!.id, 'merge', request);
    view.say(`Asked ${quoted(agent!.name)}. Merge again when it is done.`);
  };
  const canAsk = result.outcome === 'conflicts' && agent !== undefined && takesRequests(agent, view.core.cards);
  const items = [
    { key: 'n', label: 'Leave it', run() {} },
    canAsk && { key: 'a', label: `Ask ${agent.name} to resolve them`, run: () => void view.attempt(ask) },
  ];
  view.dialog = new Menu(
    'Not merged',
    items,
    mergeReport({ ...tree, root: shortPath(view, tree.root) }, result).join('\n'),
  );
}

async function merge(view: View, tree: Worktree): Promise<void> {
  const { worktrees, counts, canvas } = view.core;
  const result = await worktrees.merge(tree, {});
  if (result.outcome === 'conflicts' || result.outcome === 'blocked') return showObstacle(view, tree, result);
  if (view.page && 'tree' in view.page) view.page = undefined;
  view.say(mergeReport(tree, result).join(' '), 'warning');
  await (canvas.card(tree.card ?? '') ? counts.count(tree) : worktrees.release(tree));
}

async function askMerge(view: View, tree: Worktree): Promise<void> {
  const { counts, cards, worktrees } = view.core;
  await counts.count(tree);
  const question = [
    `${shortChanges(counts.of(tree) ?? {}) || 'Its commits'} go into ${tree.into ?? 'HEAD'} in ${shortPath(view, tree.checkout)}.`,
    'What is not committed yet becomes a commit. If anything conflicts, nothing changes.',
    cards.state(tree.card ?? '') === 'working' && `${quoted(worktrees.nameOf(tree))} is still working.`,
  ];
  const run = () => void view.attempt(() => merge(view, tree));
  confirm(view, `Merge ${tree.branch}?`, question.filter(Boolean).join(' '), 'Yes, merge it', run);
}

async function askRemove(view: View, tree: Worktree): Promise<void> {
  const { worktrees } = view.core;
  const remove = async () => {
    await view.run(['worktree', 'remove', '--force', tree.root]);
    view.say(`Removed ${tree.branch}.`);
  };
  // With a card in it the command refuses, and says why.
  if (worktrees.cardsIn(tree).length > 0) return remove();
  const holds = await worktrees.release(tree);
  if (!holds) return view.say(`Removed ${tree.branch}.`);
  const question = `It holds ${holds}, which cannot be brought back.`;
  confirm(view, `Delete ${tree.branch}?`, question, 'Yes, delete that work', () => void view.attempt(remove));
}

export const reviewCard = (view: View, card: Card) => review(view, treeOf(view, card));
export const mergeCard = (view: View, card: Card) => askMerge(view, treeOf(view, card));

export function pickWorktree(view: View): void {
  const { worktrees, counts, canvas } = view.core;
  for (const tree of worktrees.all) void counts.count(tree);
  const action = (key: string, label: string, run: (view: View, tree: Worktree) => Promise<void>) => ({
    key,
    label,
    run: (tree: Worktree) => void view.attempt(() => run(view, tree)),
  });
  view.dialog = new Picker<Worktree>({
    title: 'Worktrees',
    items: () => worktrees.all.map((tree) => ({ ...tree, name: worktrees.nameOf(tree) })),
    row: (tree, theme) => ({
      left: [tree.name, span(`  ${tree.branch}`, theme.muted)],
      right: [changesLabel(view, tree), !canvas.card(tree.card ?? '') && span(' closed', theme.alert)],
    }),
    actions: [action('Enter', 'review', review), action('C-x', 'remove', askRemove)],
    empty: 'There is none. A new agent can be given one.',
  });
}
