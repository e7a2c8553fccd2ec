// Reviewing, merging and clearing away the worktrees of cards.
import { StringDecoder } from 'node:string_decoder';
import type { Card } from '../../core/canvas/model.ts';
import { sameName } from '../../core/canvas/names.ts';
import { Failure } from '../../core/failure.ts';
import { counted, quoted, shellWord, withControlsVisible } from '../../core/text.ts';
import { mergeReport, shortChanges } from '../../core/worktrees/words.ts';
import type { Worktree } from '../../core/worktrees/worktree.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { columns, jsonLine } from '../output.ts';
import { flag, optional, value, word } from '../params.ts';

/** Sent at once, a patch would take several times its size in memory. */
const PIECE_BYTES = 64 * 1024;
/** What follows the patch, which is the last field. */
const JSON_END = '"}\n';

/** A kept worktree has no card, so the name is taken for a card's only once it is known to be no such one. */
const target = {
  ...value('NAME', (given, _, sources) => ({ given, card: () => sources.card(given, ['agent', 'shell']) })),
  suggests: { kinds: ['agent', 'shell'] as const },
};
type Target = ReturnType<typeof target.read>;

function treeNamed({ given, card }: Target, { worktrees, workspace, canvas, caller }: Context): Worktree {
  const isHere = (tree: Worktree) => tree.workspace === workspace.id || tree.checkout === workspace.dir;
  const isKept = (tree: Worktree) => tree.card !== undefined && !canvas.card(tree.card);
  const isCard = workspace.cards.some(({ name }) => sameName(name, given));
  const fits = (tree: Worktree) => tree.branch === given || (isKept(tree) && !isCard && sameName(tree.name, given));
  const [found, other] = caller
    ? []
    : worktrees.all.filter((tree) => tree.root === given || (isHere(tree) && fits(tree)));
  if (found && other)
    throw new Failure('usage', `${quoted(given)} may be ${found.branch} or ${other.branch}. Give the branch.`);
  const tree = found ?? worktrees.around(card());
  if (tree) return tree;
  throw new Failure('failed', `${quoted(card().name)} is not in a worktree. "octopus worktrees" lists them.`);
}

/** The worktree that a new card was given, if any, from the checkout that `dir` is in. */
export function madeWorktree(card: string, dir: string, { worktrees, counts, settings }: Context) {
  const tree = worktrees.of(card);
  const withheld = tree && settings.withheld(worktrees.projectOf(dir));
  const isUnready = withheld?.lines.some((line) => line.startsWith('worktree.'));
  return tree && { ...counts.describe(tree), untrusted: isUnready ? withheld?.file : undefined };
}

export const printWorktree = ({ branch, path, port, untrusted }: NonNullable<ReturnType<typeof madeWorktree>>) =>
  `It works in ${path}, on ${branch}, with PORT=${port}.` +
  (untrusted ? `\nThe worktree settings in ${untrusted} were not used. "octopus trust" allows them from then on.` : '');

/** Also gives what became of its worktree, if that is still there. */
export async function closeCard(card: Card, { cards, canvas, worktrees }: Context) {
  const around = worktrees.around(card);
  // One that it only shares is news once its own card has gone.
  const tree = around?.card === card.id || !canvas.card(around?.card ?? '') ? around : undefined;
  await cards.close(card.id);
  const holds = tree && (await worktrees.release(tree));
  return { id: card.id, name: card.name, kept: holds ? { branch: tree.branch, path: tree.root, holds } : undefined };
}

export function printClosed({ name, kept }: Awaited<ReturnType<typeof closeCard>>): string {
  const note =
    kept && `\nIts worktree is kept for ${kept.holds}: ${kept.path}, on ${kept.branch}. See "octopus worktrees".`;
  return `Closed ${quoted(name)}.${note ?? ''}`;
}

const list = defineCommand({
  name: 'worktrees',
  summary: "The worktrees that Octopus made: those of cards, and those kept for a closed card's work",
  callers: 'user',
  async run(_, { worktrees, counts, canvas }) {
    await Promise.all(worktrees.all.map((tree) => counts.count(tree)));
    return worktrees.all.map((tree) => ({
      name: worktrees.nameOf(tree),
      ...counts.describe(tree),
      workspace: canvas.workspace(tree.workspace)?.name ?? null,
      checkout: tree.checkout,
      into: tree.into ?? null,
      cards: worktrees.cardsIn(tree).map(({ name }) => name),
      holds: tree.kept ?? null,
      kept: tree.card !== undefined && !canvas.card(tree.card),
    }));
  },
  print(all) {
    if (all.length === 0) return 'There are no worktrees. "octopus new agent NAME --worktree" makes one.';
    const rows = all.map((one) => [
      one.kept ? `${one.name} (closed)` : one.name,
      one.branch,
      one.files === undefined ? 'unreadable' : shortChanges(one) || (one.holds ?? 'none'),
      one.path,
    ]);
    const next = '\n\nFor a closed one, use "octopus worktree diff|merge|remove" with its branch, or its folder.';
    return columns([['CARD', 'BRANCH', 'UNMERGED', 'FOLDER'], ...rows]) + (all.some(({ kept }) => kept) ? next : '');
  },
});

const diff = defineCommand({
  name: 'worktree diff',
  summary: "All that a card's worktree has not merged, as a patch",
  details: 'Commits, edits, new and binary files are in it. What `worktree.copy` brought is not.',
  callers: 'anyone',
  args: { target },
  async run({ target }, context) {
    const { worktrees, counts, json, call } = context;
    const tree = treeNamed(target, context);
    const patch = await worktrees.patch(tree, 'branch');
    if (json) await counts.count(tree);
    if (json) await call.out(jsonLine({ ...counts.describe(tree), patch: '' }).slice(0, -JSON_END.length));
    const decoder = new StringDecoder();
    for (let at = 0; at < patch.length && !call.signal.aborted; at += PIECE_BYTES) {
      const piece = patch.subarray(at, at + PIECE_BYTES);
      if (json) await call.out(jsonLine(decoder.write(piece)).trimEnd().slice(1, -1));
      else if (call.printsToTerminal) await call.out(decoder.write(piece).replace(/[^\t\n]+/g, withControlsVisible));
      // Into a pipe it goes byte for byte, for `git apply`.
      else await call.out(piece);
    }
    if (json) await call.out(JSON_END);
    return new Exit(0);
  },
});

const merge = defineCommand({
  name: 'worktree merge',
  summary: "Merge all of a card's work, committed or not, into the checkout that it came from",
  details:
    'If it would conflict, or touch a file with uncommitted changes in the checkout, the files are named, nothing ' +
    'changes, and the exit code is 1. From a Maestro it asks the user.',
  callers: 'maestro',
  args: { target },
  options: {
    message: optional(word('TEXT', 20_000), 'For the commit of what is not committed yet'),
    here: flag('Merge into the branch that the checkout is on now, though it started from another'),
  },
  needs({ target, here }, context) {
    const { branch, into, checkout } = treeNamed(target, context);
    const text = `merge ${branch} into ${here || !into ? 'whatever is checked out' : into} in ${checkout}`;
    return [{ target: branch, reason: `Asked to merge ${branch}`, text }];
  },
  async run({ target, message, here }, context) {
    const { worktrees, counts, canvas } = context;
    const tree = treeNamed(target, context);
    const result = { branch: tree.branch, ...(await worktrees.merge(tree, { message, here })) };
    if (result.outcome === 'conflicts' || result.outcome === 'blocked')
      return new Exit(1, mergeReport(tree, result).join('\n'), result);
    const holds = canvas.card(tree.card ?? '') ? 'its card' : await worktrees.release(tree);
    if (holds) await counts.count(worktrees.records.get(tree.id) ?? tree);
    return { ...result, removed: !holds, message: mergeReport(tree, result).join('\n') };
  },
  print: ({ message, removed }) => (removed ? `${message} Its worktree is removed.` : message),
});

const remove = defineCommand({
  name: 'worktree remove',
  summary: "Remove a closed card's worktree and its branch",
  callers: 'user',
  args: { target },
  options: { force: flag('Even if that deletes uncommitted or unmerged work') },
  async run({ target, force }, context) {
    const { worktrees } = context;
    const tree = treeNamed(target, context);
    const names = worktrees.cardsIn(tree).map(({ name }) => quoted(name));
    if (names.length > 0)
      throw new Failure(
        'failed',
        `${tree.branch} has ${counted(names.length, 'card')} in it. Close ${names.join(', ')} first.`,
      );
    const holds = force ? void (await worktrees.discard(tree)) : await worktrees.release(tree);
    if (!holds) return { branch: tree.branch, path: tree.root };
    const keep = `octopus worktree merge ${shellWord(tree.branch)}`;
    throw new Failure(
      'failed',
      `${tree.branch} holds ${holds}. Keep that with "${keep}", or add --force to delete it.`,
    );
  },
  print: ({ branch, path }) => `Removed ${path} and the branch ${branch}.`,
});

export const worktreeCommands = [list, diff, merge, remove];
