// What a folder held when it was checked, so that a later change is noticed. Only a git checkout has a snapshot.
import { namesIn, Repository } from '../worktrees/repository.ts';
import type { Place } from './protect.ts';
import type { Snapshot } from './run.ts';

/**
 * By content, so a commit is no change, and none of the repository's filters is run. Outside the folder, an untracked
 * folder counts only by its name: the repository may be a whole home.
 */
const DIGEST = `git rev-parse --show-toplevel >/dev/null
{ git ls-files -zc :/; git ls-files -zo --exclude-standard; git ls-files -zo --exclude-standard --directory :/ ':!./'; } |
  sort -zu | xargs -0 sh -c 'for file; do [ ! -x "$file" ] || echo "$file"; done; cksum -- "$@"' sh 2>&1 | cksum
git ls-files -zoi --exclude-standard --directory :/`;

/** Dependencies and caches, which a clean checkout gets by itself. */
const NOT_WORK = /(^|\/)(node_modules|venv|vendor|target|__pycache__|[^/]+\.egg-info|\.(?!\.\/)[^/]+)\//;
const MOST_IGNORED = 1000;

export async function snapshotOf(place: Place): Promise<Snapshot | undefined> {
  const { code, output } = await new Repository(place, place.dir).attempt(DIGEST);
  if (code !== 0) return undefined;
  const end = output.indexOf('\n');
  const ignored = namesIn(output.subarray(end + 1)).filter((name) => !NOT_WORK.test(name));
  return { digest: String(output.subarray(0, end)), ignored: ignored.slice(0, MOST_IGNORED) };
}

/** `names` are from a snapshot of that place. */
export async function removeIgnored(place: Place, names: readonly string[]): Promise<void> {
  await new Repository(place, place.dir).git('--literal-pathspecs', 'clean', '-qffdX', '--', ...names);
}
