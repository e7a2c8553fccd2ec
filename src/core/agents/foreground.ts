// What the processes that hold a keyboard say about who would read a key.
import path from 'node:path';
import type { ProcessInfo } from '../machines/machine.ts';
import { dialectOf, isInteractiveShell } from '../terminal/shells/detect.ts';

/** These pass keys on to a terminal whose processes we cannot see. */
const RELAYS = new Set([
  ...['ssh', 'mosh-client', 'et', 'tmux', 'screen', 'zellij', 'script'],
  ...['docker', 'docker-compose', 'podman', 'kubectl', 'sudo', 'su'],
]);

const nameOf = ({ argv: [program = ''] }: ProcessInfo): string => path.basename(program);

/** A shell that an agent keeps as a tool has the agent above it, and does not count. */
export function isLeftToShell(processes: readonly ProcessInfo[]): boolean {
  const at = processes.findIndex(({ argv }) => isInteractiveShell(argv));
  return at >= 0 && processes.slice(0, at).every(({ argv }) => dialectOf(argv[0] ?? '') !== undefined);
}

/** A shell script with nothing running under it is waiting in `read`. */
export const readsLines = (process: ProcessInfo): boolean =>
  dialectOf(nameOf(process)) !== undefined ||
  nameOf(process) === 'tee' ||
  (nameOf(process) === 'cat' && process.argv.slice(1).every((arg) => arg.startsWith('-')));

/** What is left of a wrapper script between two programs is not one. A process that is ending has no arguments. */
export const isProgram = (process: ProcessInfo): boolean =>
  !readsLines(process) && !['', 'sleep', 'curl'].includes(nameOf(process));

export const isRelayed = (processes: readonly ProcessInfo[]): boolean =>
  processes.filter(isProgram).some((process, at) => at === 0 && RELAYS.has(nameOf(process)));

export const isHookCall = ({ argv }: ProcessInfo): boolean => /(?:^|[/ ]|--as-)octo hook\b/.test(argv.join(' '));

/** The name that a person would give a process: its script's, where an interpreter runs one. */
export function programName(process: ProcessInfo): string {
  const name = nameOf(process);
  const isInterpreter = dialectOf(name) !== undefined || /^(?:node|bun|deno|python[\d.]*|ruby|perl)$/i.test(name);
  const script = process.argv[1];
  return isInterpreter && script && !script.startsWith('-') ? path.parse(script).name : name;
}
