import type { Launch, Pty } from '../../machines/machine.ts';
import type { Shell, ShellHost } from '../shell.ts';
import { isShellCommand, simpleWords } from './detect.ts';
import { LiveShell } from './live-shell.ts';
import { randomKey } from './marks.ts';
import type { WatchOptions } from './prompt-watcher.ts';
import { loginLaunch } from './startup.ts';

type Watching = Omit<WatchOptions, 'dir' | 'machine'>;

function start(host: ShellHost, launch: Launch, shell: Watching): Shell {
  host.kept?.note({ shell });
  return new LiveShell(host, host.machine.openPty(launch, host.size, host.kept?.key), shell);
}

/** Starts `program`, a full path, as an interactive login shell. */
export async function openShell(host: ShellHost, program: string): Promise<Shell> {
  const key = randomKey();
  const { hasHooks, ...launch } = await loginLaunch(host, program, key);
  return start(host, launch, { key, hookedArgs: hasHooks ? launch.args : undefined, startsWithShell: true });
}

/** Starts a command line. Commands can be run there whenever a shell is at its prompt. */
export async function openCommand(host: ShellHost, command: string): Promise<Shell> {
  const { machine, dir, env } = host;
  const startsWithShell = isShellCommand(command);
  const [name, ...flags] = startsWithShell ? simpleWords(command) : [];
  const program = name && flags.length === 0 && (await machine.which(name, env, dir));
  if (program) return openShell(host, program);
  return start(host, { file: '/bin/sh', args: ['-c', command], dir, env }, { key: randomKey(), startsWithShell });
}

/** Takes up a shell that has outlived Octopus. */
export function rejoinShell(host: ShellHost, pty: Pty): Shell {
  const { shell, prompt } = host.kept?.earlier as { shell: Watching; prompt: Watching['prompt'] };
  return new LiveShell(host, pty, { ...shell, prompt, startsWithShell: false });
}
