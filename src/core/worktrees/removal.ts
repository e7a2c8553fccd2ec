// Takes a worktree away, and says beforehand what would be lost with it.
import { counted } from '../text.ts';
import { WITH_PLAIN_INDEX, withoutCopies } from './changes.ts';
import { checksumsOf } from './make.ts';
import { namesIn, Repository, type Host } from './repository.ts';
import type { Worktree } from './worktree.ts';

/** The worktree's HEAD counts beside its branch: an agent may have left that. */
const UNMERGED = `
own=$(git --git-dir="$1" rev-parse -q --verify HEAD 2>/dev/null) || own=
checkout=$(git -C "$2" rev-parse -q --verify HEAD 2>/dev/null) || checkout=
git --git-dir=. rev-list --count --ignore-missing $own "refs/heads/$3" --not $checkout \${4:+"refs/heads/$4"} --`;

/** A submodule's commits are stored with the worktree, even once the commit that names them is merged. */
const UNPUSHED_BELOW = `
git ls-files --stage | sed -n 's/^160000 [^	]*	//p' | while IFS= read -r name; do
  [ ! -e "./$name/.git" ] || git --git-dir="./$name/.git" rev-list -n 1 HEAD --branches --not --remotes --tags
done`;

const hasChangedCopies = async (tree: Worktree, host: Host) =>
  Boolean(tree.checksums) && tree.checksums !== (await checksumsOf(tree, host));

/** The work that is nowhere else, in a few words. Undefined if there is none. */
export async function workIn(tree: Worktree, host: Host): Promise<string | undefined> {
  const [own, common] = [Repository.of(tree, host), new Repository(host, tree.commonDir)];
  const found: string[] = [];
  const commits = Number(await common.run(UNMERGED, [tree.gitDir, tree.checkout, tree.branch, tree.into ?? '']));
  if (commits > 0) found.push(counted(commits, 'unmerged commit'));
  if (await own.exists()) {
    const flags = ['--porcelain', '-z', '-uall', '--no-renames', '--ignore-submodules=none'];
    const status = await own.run(`${WITH_PLAIN_INDEX}\ngit status "$@"`, [...flags, ...withoutCopies(tree)]);
    const files = namesIn(status).length;
    if (files > 0) found.push(counted(files, 'uncommitted file'));
    if (await own.run(UNPUSHED_BELOW)) found.push('commits in a submodule');
    if (await hasChangedCopies(tree, host)) found.push('changes to a copied file');
  }
  return found.join(', ') || undefined;
}

/** In `git status --porcelain=v2`, a submodule with edits or new files of its own. */
const EDITED_SUBMODULE = /^1 .. S.(?:M.|.U)(?: \S+){5} (.*)/s;
const MOVED_SUBMODULE = /^index \S+ 160000$/m;

/**
 * The work that this patch of the worktree lacks, in a few words. With `isInFiles`, checks have run on it, so the
 * patch is not what they passed.
 */
export async function workBeyond(patch: string, tree: Worktree, host: Host) {
  const own = Repository.of(tree, host);
  const status = await own.git('status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=none');
  const [edited] = namesIn(status).flatMap((entry) => EDITED_SUBMODULE.exec(entry)?.[1] ?? []);
  if (edited) return { work: `changes in the submodule ${edited}`, isInFiles: true };
  if (await hasChangedCopies(tree, host)) return { work: 'changes to a file of worktree.copy', isInFiles: true };
  if (MOVED_SUBMODULE.test(patch) && (await own.run(UNPUSHED_BELOW)))
    return { work: 'commits in a submodule that were not pushed', isInFiles: true };
  const left = await own.git(
    'rev-list',
    '-n1',
    '--ignore-missing',
    `refs/heads/${tree.branch}`,
    '^HEAD',
    `^${tree.base}`,
    '--',
  );
  return left ? { work: 'commits on the branch, which its agent had left', isInFiles: false } : undefined;
}

/**
 * Not `git worktree prune`, which would also forget the user's own worktrees on a disk that is away. Git's record of
 * this one stays if the user has moved it, or has removed it and made another of that name.
 */
const REMOVE = `
rm -rf "$1" 2>/dev/null || { chmod -R u+w "$1"; rm -rf "$1"; }
[ "$(cat "$2/gitdir" 2>/dev/null)" != "$1/.git" ] || rm -rf "$2"
rmdir "$(dirname "$1")" 2>/dev/null || :
[ -d "$3" ] || exit 0
git --git-dir="$3" worktree list --porcelain | grep -Fxq "branch refs/heads/$4" ||
  git --git-dir="$3" -c core.packedRefsTimeout=10000 update-ref -d "refs/heads/$4"`;

/** Its folder and its branch, unless the user has that checked out elsewhere. */
export async function removeWorktree({ root, gitDir, commonDir, branch }: Worktree, host: Host): Promise<void> {
  await new Repository(host, '/').run(REMOVE, [root, gitDir, commonDir, branch]);
}
