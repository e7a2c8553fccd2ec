// Git and file operations for worktrees. Each is a POSIX sh script, so that it works on any machine.
import path from 'node:path';
import { Failure } from '../failure.ts';
import { capture, type Captured } from '../files/capture.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import type { Worktree } from './worktree.ts';

export interface Host {
  readonly machine: Machine;
  readonly env: Environment;
  readonly signal: AbortSignal;
}

/** A large repository takes minutes to check out. */
const TIMEOUT_MS = 10 * 60_000;
export const MOST_BYTES = 256 * 1024 * 1024;

/** Hooks may lie in the files that an agent edits, and these commands run outside its sandbox. */
const SETTINGS = Object.entries({
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': '',
  'core.quotePath': 'false',
  'core.safecrlf': 'false',
  'diff.suppressBlankEmpty': 'false',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
  'worktree.useRelativePaths': 'false',
});

/** Set inside a git hook, say. They would point every command at another repository, or change what a path means. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|DIFF_OPTS|\w+_PATHSPECS)$/;

function environmentFor(env: Environment): Environment {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const settings = SETTINGS.flatMap(([key, value], at): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + at}`, key],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  return {
    ...Object.fromEntries([...Object.entries(env).filter(([name]) => !REDIRECTS.test(name)), ...settings]),
    // A relative entry would find a `git` in the worktree itself.
    PATH: (env.PATH ?? '/usr/bin:/bin')
      .split(':')
      .filter((dir) => path.isAbsolute(dir))
      .join(':'),
    LC_ALL: 'C',
    GIT_CONFIG_COUNT: String(first + SETTINGS.length),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
  };
}

export const gitFailure = ({ complaint }: Captured): Failure =>
  new Failure('failed', complaint.trim().replace(/^(fatal|error): /, 'git: ') || 'git failed, and did not say why.');

export const namesIn = (output: string | Buffer): string[] => String(output).split('\0').filter(Boolean);

export class Repository {
  constructor(
    private readonly host: Host,
    private readonly dir: string,
    private readonly variables: Environment = {},
  ) {}

  /** By the recorded `gitDir`: the worktree's own `.git` file is within its agent's reach. */
  static of({ root, gitDir }: Worktree, host: Host): Repository {
    return new Repository(host, root, { GIT_DIR: gitDir, GIT_WORK_TREE: root });
  }

  with(variables: Environment): Repository {
    return new Repository(this.host, this.dir, { ...this.variables, ...variables });
  }

  /** Whatever its exit code. The script stops at its first error. */
  attempt(script: string, args: readonly string[] = [], mostBytes = MOST_BYTES): Promise<Captured> {
    const { machine, env, signal } = this.host;
    const enter = 'cd "$0" 2>/dev/null || { printf "There is no folder %s." "$0" >&2; exit 128; }';
    const launch = {
      file: '/bin/sh',
      args: ['-ec', `${enter}\n${script}`, this.dir, ...args],
      dir: '/',
      env: { ...environmentFor(env), ...this.variables },
    };
    return capture(machine, launch, { mostBytes, signal, timeoutMs: TIMEOUT_MS, name: 'git' });
  }

  /** Its output, without the last line end. */
  async run(script: string, args: readonly string[] = []): Promise<string> {
    const result = await this.attempt(script, args);
    if (result.code !== 0) throw gitFailure(result);
    return String(result.output).replace(/\n$/, '');
  }

  git(...args: string[]): Promise<string> {
    return this.run('exec git "$@"', args);
  }

  /** For a command that says no with exit code 1, which gives undefined. */
  async ask(...args: string[]): Promise<string | undefined> {
    const result = await this.attempt('exec git "$@"', args);
    if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
    return result.code === 0 ? String(result.output).trim() : undefined;
  }

  /** Undefined on a detached HEAD. */
  async branch(): Promise<string | undefined> {
    return (await this.ask('symbolic-ref', '-q', 'HEAD'))?.replace('refs/heads/', '');
  }

  async exists(): Promise<boolean> {
    return (await this.attempt(':')).code === 0;
  }
}
