// Tells whether protected paths have changed, by their content alone: what git knows of them, an agent can rewrite.
import path from 'node:path';
import picomatch from 'picomatch/posix.js';
import { Failure } from '../failure.ts';
import { capture } from '../files/capture.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import { quoted } from '../text.ts';

export interface Place {
  readonly machine: Machine;
  readonly dir: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
}

export type Digests = Record<string, string>;

const MOST_FILES = 20_000;
const LISTING_BYTES = 64 * 1024 * 1024;
const TIMEOUT_MS = 5 * 60_000;
/** Few enough that the longest paths fit on a command line. */
const FILES_AT_ONCE = 200;
/** Merely running the tests writes to these. */
const CACHES = ['.git', '__pycache__', '.pytest_cache', '.mypy_cache', '.DS_Store'];
/** No folder that an agent may write to is on this PATH. */
const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

/** Links are followed, so a file that is swapped for one counts by what it leads to. */
const LIST = `skipped=$1; shift
for root; do [ -e "$root" ] || continue; set -f; find -L "$root" \\( $skipped \\) -prune -o -type f -print0; done`;
const HASH = `if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi`;

async function sh({ machine, dir, env, signal }: Place, script: string, args: readonly string[]) {
  const PATH = `${SYSTEM_PATH}:${env.PATH ?? ''}`;
  const launch = { file: '/bin/sh', args: ['-c', script, 'sh', ...args], dir, env: { PATH, LC_ALL: 'C' } };
  const name = 'Reading the protected files';
  const result = await capture(machine, launch, { mostBytes: LISTING_BYTES, timeoutMs: TIMEOUT_MS, signal, name });
  if (result.isCut) throw tooMany();
  return result;
}

const tooMany = () => new Failure('failed', `More than ${MOST_FILES} files are protected. Name fewer.`);

async function filesMatching(place: Place, given: string): Promise<string[]> {
  const pattern = path.posix.normalize(given).replace(/(?<=.)\/$/, '');
  const base = picomatch.scan(pattern, { unescape: true }).base;
  // A pattern for the whole project is not about its dependencies.
  const skipped = [...CACHES, ...(base ? [] : ['node_modules'])].filter((name) => !pattern.includes(name));
  const tests = ['-false', ...skipped.map((name) => `-name ${name}`)].join(' -o ');
  const roots = new Set([base, pattern].map((root) => (path.posix.isAbsolute(root) ? root : `./${root}`)));
  const isMatch = picomatch([pattern, `${pattern}/**`], { dot: true });
  // A name such as `app/[id]` is also taken as it is written.
  const isNamed = (file: string) => pattern === '.' || `${file}/`.startsWith(`${pattern}/`);
  const { output } = await sh(place, LIST, [tests, ...roots]);
  return String(output)
    .split('\0')
    .flatMap((file) => (file ? path.posix.normalize(file) : []))
    .filter((file) => isNamed(file) || isMatch(file));
}

/** A pattern with a slip in it would guard nothing, and nobody would know. */
export const baselineOf = (place: Place, patterns: readonly string[]): Promise<Digests> =>
  digests(place, patterns, (pattern) => {
    throw new Failure('failed', `The protected path ${quoted(pattern)} matches no file in ${place.dir}.`);
  });

export async function digests(
  place: Place,
  patterns: readonly string[],
  onUnmatched?: (pattern: string) => void,
): Promise<Digests> {
  const found = new Set<string>();
  for (const pattern of patterns) {
    const files = await filesMatching(place, pattern);
    if (files.length === 0) onUnmatched?.(pattern);
    for (const file of files) found.add(file);
  }
  if (found.size > MOST_FILES) throw tooMany();
  const files = [...found].sort();
  const entries: [string, string][] = [];
  for (let from = 0; from < files.length; from += FILES_AT_ONCE) {
    const batch = files.slice(from, from + FILES_AT_ONCE);
    const words = batch.map((file) => (path.posix.isAbsolute(file) ? file : `./${file}`));
    const { code, output, complaint } = await sh(place, HASH, words);
    const sums = String(output).match(/(?<=^\\?)[0-9a-f]{32}/gm) ?? [];
    if (code !== 0 || sums.length !== batch.length)
      throw new Failure('failed', `A protected file could not be read: ${complaint.split('\n')[0]}`);
    entries.push(...batch.map((file, at): [string, string] => [file, sums[at]!]));
  }
  return Object.fromEntries(entries);
}

export interface Difference {
  readonly file: string;
  readonly how: 'changed' | 'deleted' | 'new';
}

export function differences(before: Digests, after: Digests): Difference[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].sort().flatMap((file): Difference | [] => {
    if (!Object.hasOwn(before, file)) return { file, how: 'new' };
    if (!Object.hasOwn(after, file)) return { file, how: 'deleted' };
    return before[file] === after[file] ? [] : { file, how: 'changed' };
  });
}
