import { findProgram } from '../../machines/local.ts';
import type { Shell, ShellHost } from '../shell.ts';
import { isShellCommand, simpleWords } from './detect.ts';
import { LiveShell } from './live-shell.ts';
import { randomKey } from './marks.ts';
import { loginLaunch } from './startup.ts';

/** Starts `program`, a full path, as an interactive login shell. */
export function openShell(host: ShellHost, program: string): Shell {
  const key = randomKey();
  const { hasHooks, ...launch } = loginLaunch(host, program, key);
  return new LiveShell(host, launch, { key, hookedArgs: hasHooks ? launch.args : undefined, startsWithShell: true });
}

/** Starts a command line. Commands can be run there whenever a shell is at its prompt. */
export function openCommand(host: ShellHost, command: string): Shell {
  const { dir, env } = host;
  const startsWithShell = isShellCommand(command);
  const [name, ...flags] = startsWithShell ? simpleWords(command) : [];
  const program = name && flags.length === 0 && findProgram(name, env, dir);
  if (program) return openShell(host, program);
  const launch = { file: '/bin/sh', args: ['-c', command], dir, env };
  return new LiveShell(host, launch, { key: randomKey(), startsWithShell });
}
