// Reads a repository that may be anyone's. Git takes no lock here, and runs no program that a configuration names.
import path from 'node:path';
import { Failure } from '../failure.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import { capture, type Captured } from './capture.ts';

const TIMEOUT_MS = 20_000;
/** About 100,000 changed files. */
const STATUS_BYTES = 4 * 1024 * 1024;

const SETTINGS = [
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'core.quotePath=false',
  // Else `git diff` takes the index's lock, whatever GIT_OPTIONAL_LOCKS says.
  'diff.autoRefreshIndex=false',
  'diff.suppressBlankEmpty=false',
];
/** Looking into a submodule's files would run git there, under the submodule's own filters. */
const COMMON_FLAGS = ['--no-renames', '--ignore-submodules=dirty'];
const DIFF_FLAGS = ['--no-ext-diff', '--no-textconv', '--no-color', '--no-prefix', '--relative', '--submodule=short'];

function gitEnvironment({ PATH = '', HOME = '/', XDG_CONFIG_HOME }: Environment): Environment {
  return {
    // A relative entry would find a `git` in the folder itself.
    PATH: PATH.split(':')
      .filter((dir) => path.isAbsolute(dir))
      .join(':'),
    HOME,
    ...(XDG_CONFIG_HOME && { XDG_CONFIG_HOME }),
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_LITERAL_PATHSPECS: '1',
    // A partial clone would fetch what it lacks, by a program that its configuration names.
    GIT_ALLOW_PROTOCOL: '',
    GIT_NO_LAZY_FETCH: '1',
  };
}

type Run = (args: readonly string[], mostBytes?: number) => Promise<Captured>;

function succeeded(result: Captured): Captured {
  if (result.code === 0 || result.isCut) return result;
  throw new Failure('failed', `git: ${result.complaint.split('\n')[0] || 'it failed, and did not say why'}`);
}

/** Settings that turn off each of the filters that git knows here. */
async function withoutFilters(run: Run): Promise<string[]> {
  const { output, isCut } = succeeded(await run(['config', '--list', '--name-only', '-z']));
  const names = new Set(String(output).match(/(?<=(?:^|\0)filter\.)[^\0]*(?=\.\w+\0)/g));
  if (isCut || [...names].some((name) => /[=\ufffd]/.test(name)))
    throw new Failure(
      'refused',
      'Git is not run here, since its configuration has a filter that cannot be turned off.',
    );
  const off = ['clean=', 'smudge=', 'process=', 'required=false'];
  return [...names].flatMap((name) => off.flatMap((setting) => ['-c', `filter.${name}.${setting}`]));
}

/** Git for one folder, and for one look at it: the configuration may have changed by the next. */
export class Git {
  private constructor(
    readonly machine: Machine,
    private readonly run: Run,
    /** The way from the top of the work tree to the folder: empty, or ending in a slash. */
    readonly prefix: string,
    /** Where the index and HEAD are. */
    readonly gitDir: string,
  ) {}

  /** Undefined outside a repository, or with no git. */
  static async at(dir: string, machine: Machine, userEnv: Environment, signal: AbortSignal): Promise<Git | undefined> {
    const env = gitEnvironment(userEnv);
    const file = await machine.which('git', env, '/');
    if (!file) return undefined;
    const common = ['--no-pager', ...SETTINGS.flatMap((setting) => ['-c', setting])];
    const run: Run = (args, mostBytes = STATUS_BYTES) =>
      capture(
        machine,
        { file, args: [...common, ...args], dir, env },
        { mostBytes, signal, timeoutMs: TIMEOUT_MS, name: 'git' },
      );
    const found = await run(['rev-parse', '--is-inside-work-tree', '--absolute-git-dir', '--show-prefix']);
    if (found.complaint.includes('not a git repository')) return undefined;
    const [isInside, gitDir = '', ...prefix] = String(succeeded(found).output).slice(0, -1).split('\n');
    if (isInside !== 'true') return undefined;
    common.push(...(await withoutFilters(run)));
    return new Git(machine, async (...given) => succeeded(await run(...given)), prefix.join('\n'), gitDir);
  }

  /** In the form that `parseStatus` reads. */
  status(target = '.'): Promise<Captured> {
    const flags = ['--porcelain=v1', '-z', '--branch', '--no-ahead-behind', '-uall', '--ignored=matching'];
    return this.run(['status', ...flags, ...COMMON_FLAGS, '--', target]);
  }

  /** `--ours` makes a plain diff of a file with conflicts. */
  diff(which: 'staged' | 'unstaged', target: string, mostBytes: number): Promise<Captured> {
    const side = which === 'staged' ? '--cached' : '--ours';
    return this.run(['diff', side, ...DIFF_FLAGS, ...COMMON_FLAGS, '--', target], mostBytes);
  }
}
