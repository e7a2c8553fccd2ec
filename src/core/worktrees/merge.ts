// The merge is worked out among git's objects, and the checkout then only moves forward, which it does wholly or not at all.
import { Failure } from '../failure.ts';
import { quoted } from '../text.ts';
import { WITH_NEW_FILES } from './changes.ts';
import { gitFailure, namesIn, Repository, type Host } from './repository.ts';
import type { Worktree } from './worktree.ts';

export interface Merge {
  /** `blocked` is by the user's own uncommitted changes. Only `merged` has changed anything. */
  readonly outcome: 'merged' | 'nothing' | 'conflicts' | 'blocked';
  readonly into: string;
  /** That branch as git can name it, which for a detached HEAD is its commit. */
  readonly onto: string;
  /** Those that were merged, or that are in the way. */
  readonly files: readonly string[];
  /** The worktree's last commit, which is now in the checkout. */
  readonly commit?: string;
}

export interface MergeOptions {
  readonly name: string;
  /** For the commit of what was uncommitted. */
  readonly message?: string;
  /** Into whatever the checkout has now, even if that is not what the worktree came from. */
  readonly here?: boolean;
}

const SNAPSHOT = `${WITH_NEW_FILES}
[ $# = 0 ] || git rm -rqf --cached --ignore-unmatch -- "$@"
git add --update
git write-tree`;

const UNFINISHED = `
for mark in MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply; do
  [ ! -e "$(git rev-parse --git-path $mark)" ] || echo $mark
done
git ls-files --unmerged`;

/** Only where git does not know who the user is. */
const COMMIT = `
git var GIT_COMMITTER_IDENT >/dev/null 2>&1 && git var GIT_AUTHOR_IDENT >/dev/null 2>&1 ||
  export GIT_AUTHOR_NAME=Octopus GIT_AUTHOR_EMAIL=octopus@localhost GIT_COMMITTER_NAME=Octopus GIT_COMMITTER_EMAIL=octopus@localhost
[ "$(git config --type=bool commit.gpgSign)" != true ] || set -- -S "$@"
exec git commit-tree "$@"`;

/** A commit of all that the worktree holds, on no branch yet. */
async function commitAll(tree: Worktree, own: Repository, head: string, message: string): Promise<string> {
  const copies = tree.copied.map((name) => `:(literal)${name}`);
  const files = await own.run(SNAPSHOT, copies);
  // A copied `.env` that the agent committed must not get into the user's history, so then its commits become one.
  const isTainted = copies.length > 0 && (await own.git('rev-list', '-n1', `${tree.base}..${head}`, '--', ...copies));
  const parent = isTainted ? tree.base : head;
  if (files === (await own.git('rev-parse', `${parent}^{tree}`))) return parent;
  return own.run(COMMIT, [files, '-p', parent, '-m', message]);
}

export async function merge(tree: Worktree, { name, message, here }: MergeOptions, host: Host): Promise<Merge> {
  const [own, checkout] = [Repository.of(tree, host), new Repository(host, tree.checkout)];
  for (const [repository, dir] of [[checkout, tree.checkout] as const, [own, tree.root] as const]) {
    if (await repository.run(UNFINISHED))
      throw new Failure('failed', `${dir} is in the middle of a merge or a rebase. Finish or abort that first.`);
  }
  const branch = await checkout.branch();
  const into = branch ?? 'a detached HEAD';
  if (branch !== tree.into && !here) {
    const cause = `${quoted(name)} started from ${tree.into ?? 'a detached HEAD'}, but ${tree.checkout} is now on ${into}`;
    throw new Failure('failed', `${cause}. Switch back, or add --here to merge into that.`);
  }
  const [ours, head] = await Promise.all([checkout.git('rev-parse', 'HEAD'), own.git('rev-parse', 'HEAD')]);
  const onto = branch ?? ours;
  const theirs = await commitAll(tree, own, head, message ?? `Work by ${name}`);
  const shared = await checkout.ask('merge-base', ours, theirs);
  if (shared === theirs) return { outcome: 'nothing', into, onto, files: [] };

  let merged = theirs;
  if (shared !== ours) {
    const tried = await checkout.attempt('exec git merge-tree --write-tree --name-only --no-messages -z "$@"', [
      ours,
      theirs,
    ]);
    const [result = '', ...conflicts] = namesIn(tried.output);
    if (tried.code === 1 && result) return { outcome: 'conflicts', into, onto, files: conflicts };
    if (tried.code !== 0) throw gitFailure(tried);
    merged = await checkout.run(COMMIT, [result, '-p', ours, '-p', theirs, '-m', `Merge branch '${tree.branch}'`]);
  }

  const forward = 'exec git merge -q --ff-only --no-squash --commit --no-autostash --no-overwrite-ignore "$1"';
  const moved = await checkout.with({ GIT_REFLOG_ACTION: `merge ${tree.branch}` }).attempt(forward, [merged]);
  if (moved.code !== 0 && !/would (be overwritten|be removed|lose untracked)/.test(moved.complaint))
    throw gitFailure(moved);
  if (moved.code !== 0) return { outcome: 'blocked', into, onto, files: moved.complaint.match(/(?<=^\t).+/gm) ?? [] };

  // The worktree's files stay as they are. If its agent has just committed, its branch does too.
  if (theirs !== head)
    await own.attempt('git update-ref -m "octopus: merged" HEAD "$1" "$2"; git reset -q', [theirs, head]);
  const files = namesIn(await checkout.git('diff-tree', '-r', '--name-only', '-z', ours, merged));
  return { outcome: 'merged', into, onto, files, commit: theirs };
}
