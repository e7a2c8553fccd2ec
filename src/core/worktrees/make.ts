// Makes a worktree, and makes it ready.
import { createHash, randomInt } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '../failure.ts';
import { capture } from '../files/capture.ts';
import type { Machine } from '../machines/machine.ts';
import { withoutControls } from '../text.ts';
import { gitFailure, MOST_BYTES, namesIn, Repository, type Host } from './repository.ts';
import type { Worktree } from './worktree.ts';

/** In code points: at four bytes each, a name still fits a file's. */
const LONGEST_SLUG = 50;
/** Below the ports that systems give to outgoing connections, one of which could take ours at any time. */
const PORTS = [20_000, 30_000] as const;
const SETUP_MS = 20 * 60_000;
const SETUP_LINES = 20;
const MOST_COPIES = 1000;
const ADD_TRIES = 5;

/** A card's name as a part of a branch's and a folder's. In lower case, since some file systems ignore case. */
export function slugOf(name: string): string {
  const plain = name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, '-');
  return [...plain].slice(0, LONGEST_SLUG).join('').replace(/^-|-$/g, '') || 'card';
}

/** The checkout that a folder is in. `prefix` is the way from its top to that folder. */
export async function sourceAt(dir: string, host: Host) {
  const here = new Repository(host, dir);
  const found = await here.attempt(
    'exec git rev-parse --path-format=absolute --show-toplevel --git-common-dir --show-prefix',
  );
  if (found.code === 127) throw new Failure('failed', 'A worktree needs git, which is not on the PATH.');
  if (/not a git repository|must be run in a work tree/.test(found.complaint))
    throw new Failure('failed', `${dir} is not in a git checkout, so it can have no worktree. Name one with --dir.`);
  if (found.code !== 0) throw gitFailure(found);
  const [checkout = '', commonDir = '', prefix = ''] = String(found.output).split('\n');
  const [base, into] = await Promise.all([here.ask('rev-parse', '-q', '--verify', 'HEAD^{commit}'), here.branch()]);
  if (!base) throw new Failure('failed', `${checkout} has no commit yet for a worktree to start from. Commit first.`);
  return { checkout, commonDir, prefix, base, into };
}

/** Making the folder and the branch are each atomic, so two servers cannot take the same name. */
const CLAIM = `
mkdir -p -m 700 "$1"
for number in '' $(seq -f -%g 2 1000); do
  name=$2$number
  if [ -n "$(git for-each-ref "refs/heads/$4$name")" ]; then continue; fi
  mkdir "$1/$name" 2>/dev/null || { mkdir -p -m 700 "$1"; [ -w "$1" ] || mkdir "$1/$name"; continue; }
  if git update-ref -m 'octopus: made a worktree' "refs/heads/$4$name" "$3" ''; then cd "$1/$name"; pwd -P; exit; fi
  rmdir "$1/$name"
  git show-ref -q --verify "refs/heads/$4$name" || exit 1
done
echo "A thousand branches are named $4$2. Delete some." >&2
exit 1`;

/** Outside the checkout, where tools would find a second copy of all; and outside Octopus's home, which agents may not touch. */
function folderFor(commonDir: string, { env }: Host): string {
  const data = env.XDG_DATA_HOME?.startsWith('/') ? env.XDG_DATA_HOME : path.join(env.HOME ?? '/', '.local/share');
  const project = path.basename(commonDir.replace(/\/\.git$/, ''));
  const digest = createHash('sha256').update(commonDir).digest('hex').slice(0, 6);
  return path.join(data, 'octopus-worktrees', `${slugOf(project)}-${digest}`);
}

/** Registers a worktree that has no files yet. A branch or a folder that is there already is never reused. */
export async function addWorktree(source: Pick<Worktree, 'checkout' | 'commonDir' | 'base'>, name: string, host: Host) {
  const checkout = new Repository(host, source.checkout);
  // Git cannot have both a branch `octopus` and branches below it.
  const prefix =
    (await checkout.ask('show-ref', '-q', '--verify', 'refs/heads/octopus')) === '' ? 'octopus-' : 'octopus/';
  const root = await checkout.run(CLAIM, [folderFor(source.commonDir, host), slugOf(name), source.base, prefix]);
  const branch = prefix + path.basename(root);
  const add = 'git worktree add -q --no-checkout "$1" "$2"; git -C "$1" rev-parse --absolute-git-dir';
  for (let tries = 1; ; tries++) {
    try {
      return { root, branch, gitDir: await checkout.run(add, [root, branch]) };
    } catch (error) {
      // Git trips over a worktree that another process is just adding or removing.
      if (tries < ADD_TRIES && /worktrees\//.test(messageOf(error))) await sleep(randomInt(20, 200));
      else {
        await checkout.attempt('git update-ref -d "refs/heads/$2"; rmdir "$1"', [root, branch]);
        throw error;
      }
    }
  }
}

export async function freePort(machine: Machine, isTaken: (port: number) => boolean): Promise<number> {
  const port = randomInt(...PORTS);
  const answer = await machine.connect({ port, host: '127.0.0.1' }).catch(() => undefined);
  answer?.destroy();
  return answer || isTaken(port) ? freePort(machine, isTaken) : port;
}

/** A link that is named is followed, since a relative one would lead nowhere from the new place. */
const COPY = `
to=$1; shift
for name; do
  if [ -e "$to/$name" ] || [ ! -e "./$name" ]; then continue; fi
  mkdir -p "$(dirname "$to/$name")"
  cp -pRH "./$name" "$to/$name"
  printf '%s\\0' "$name"
done`;

/** Checks the files out, and copies the untracked ones that `patterns` name from the top or from the card's folder. */
export async function fill(tree: Worktree, prefix: string, patterns: readonly string[], host: Host): Promise<string[]> {
  await Repository.of(tree, host).run('git reset -q --hard; mkdir -p "./$1"', [prefix]);
  if (patterns.length === 0) return [];
  const specs = patterns.flatMap((pattern) => [`:(top,glob)${pattern}`, `:(glob)${pattern}`]);
  const from = new Repository(host, path.join(tree.checkout, prefix));
  const found = namesIn(await from.git('ls-files', '-z', '--others', '--directory', '--full-name', '--', ...specs));
  if (found.length > MOST_COPIES)
    throw new Failure('failed', `worktree.copy matches over ${MOST_COPIES} files. Name their folder instead.`);
  const names = found.map((name) => name.replace(/\/$/, ''));
  return namesIn(await new Repository(host, tree.checkout).run(COPY, [tree.root, ...names]));
}

export const checksumsOf = async (tree: Worktree, host: Host): Promise<string | undefined> =>
  tree.copied.length === 0
    ? undefined
    : Repository.of(tree, host).run('for name; do [ ! -f "./$name" ] || cksum "./$name"; done', tree.copied);

/** Its output goes through a file, so that a server which it leaves running holds no pipe of ours. */
const SETUP = `/bin/sh -c "$1" >"$2" 2>&1 && exit; code=$?; tail -n ${SETUP_LINES} "$2"; exit $code`;

export async function setUp(tree: Worktree, dir: string, command: string, { machine, env, signal }: Host) {
  const launch = {
    file: '/bin/sh',
    args: ['-c', SETUP, 'sh', command, path.join(tree.gitDir, 'octopus-setup.log')],
    dir,
    env: { ...env, PORT: String(tree.port), OCTOPUS_CHECKOUT: tree.checkout },
  };
  const limits = { mostBytes: MOST_BYTES, timeoutMs: SETUP_MS, signal, name: 'worktree.setup' };
  const { code, output } = await capture(machine, launch, limits);
  if (code === 0) return;
  const said = withoutControls(String(output).slice(-4000)).trimEnd();
  throw new Failure('failed', `worktree.setup ended with exit code ${code}, so no card was made: ${command}\n${said}`);
}
