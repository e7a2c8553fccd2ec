// What a worktree has changed: commits, edits and new files alike, but not what was copied into it.
import { Failure } from '../failure.ts';
import { gitFailure, MOST_BYTES, Repository, type Host } from './repository.ts';
import type { Changes, Worktree } from './worktree.ts';

/** A copy of the index, so that the agent's own is neither locked nor changed, and hides no edit. */
export const WITH_PLAIN_INDEX = `
export GIT_INDEX_FILE="$GIT_DIR/octopus-index-$$"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
trap 'exit 1' HUP TERM PIPE
cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"
git ls-files -v | sed -n 's/^[a-z] //p' | git update-index --no-assume-unchanged --stdin
git ls-files -v | sed -n 's/^S //p' | while IFS= read -r name; do [ ! -e "$name" ] || printf '%s\\n' "$name"; done |
  git update-index --no-skip-worktree --stdin`;

export const WITH_NEW_FILES = `${WITH_PLAIN_INDEX}
git add --all --intent-to-add`;

/** With `INTO` set, what the worktree has since taken from that branch is left out. */
const DIFF = `${WITH_NEW_FILES}
since=$([ -n "$INTO" ] && git merge-base HEAD "$BASE" "refs/heads/$INTO" 2>/dev/null) || since=$BASE
git diff --no-ext-diff --no-textconv --no-color --no-renames --no-relative --submodule=short \\
  --ignore-submodules=dirty "$since" "$@"`;

export const withoutCopies = ({ copied }: Worktree): string[] => [
  ...['--', '.'],
  ...copied.map((name) => `:(exclude,literal)${name}`),
];

async function diff(tree: Worktree, host: Host, flags: readonly string[], into = '', mostBytes = MOST_BYTES) {
  const repository = Repository.of(tree, host).with({ BASE: tree.base, INTO: into });
  const result = await repository.attempt(DIFF, [...flags, ...withoutCopies(tree)], mostBytes);
  if (result.code !== 0 && !result.isCut) throw gitFailure(result);
  return result;
}

export async function countChanges(tree: Worktree, host: Host): Promise<Changes> {
  const summary = String((await diff(tree, host, ['--shortstat'], tree.into)).output);
  const count = (word: string) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  return { files: count('file'), added: count('insertion'), removed: count('deletion') };
}

/** For `git apply`: on the base, or else on the branch as far as the worktree has followed it. */
export async function patchOf(tree: Worktree, host: Host, since: 'base' | 'branch'): Promise<Buffer> {
  const flags = ['--binary', '-U3', '--src-prefix=a/', '--dst-prefix=b/'];
  const { output, isCut } = await diff(tree, host, flags, since === 'branch' ? tree.into : '');
  if (isCut) throw new Failure('failed', `The patch is over ${MOST_BYTES / 2 ** 20} MB. The work is in ${tree.root}.`);
  return output;
}

/** In the form that `parseDiff` reads. */
export const diffToRead = (tree: Worktree, host: Host, mostBytes: number) =>
  diff(tree, host, ['--no-prefix'], tree.into, mostBytes);
