import path from 'node:path';

/** The languages in which commands can be run. */
export type Dialect = 'posix' | 'zsh' | 'fish';

const POSIX_SHELLS = ['bash', 'dash', 'sh', 'ash', 'ksh', 'mksh'];
const SHELLS = new Set([...POSIX_SHELLS, 'zsh', 'fish', 'csh', 'tcsh', 'nu', 'elvish', 'xonsh', 'pwsh']);

const TAKES_VALUE = /^([-+][a-zA-Z]*[oO]|--(rcfile|init-file|emulate))$/;
const FISH_TAKES_VALUE = /^(-[a-zA-Z]*[Cdfop]|--(init-command|debug|debug-output|features|profile))$/;
const ENDS_BY_ITSELF = /^(-[a-zA-Z]*c[a-zA-Z]*|--(command(=.*)?|version|help))$/s;

/** `bash` for `/bin/bash`, a login shell's `-bash`, and `bash-5.2`. */
export const shellName = (program: string): string => path.basename(program).replace(/^-|-?\d[\d.]*$/g, '');

export function dialectOf(program: string): Dialect | undefined {
  const name = shellName(program);
  if (name === 'zsh' || name === 'fish') return name;
  return POSIX_SHELLS.includes(name) ? 'posix' : undefined;
}

/** A known shell with no script operand and no `-c`. */
export function isInteractiveShell(argv: readonly string[]): boolean {
  const [program = '', ...args] = argv;
  if (!SHELLS.has(shellName(program))) return false;
  const takesValue = dialectOf(program) === 'fish' ? FISH_TAKES_VALUE : TAKES_VALUE;
  for (let at = 0; at < args.length; at++) {
    const word = args[at]!;
    if (word === '--' || word === '-') return at === args.length - 1;
    if (!/^[-+]/.test(word) || ENDS_BY_ITSELF.test(word)) return false;
    if (takesValue.test(word)) at++;
  }
  return true;
}

const WORD = /(?:[^\s'"\\;&|<>()`]|\\.|'[^']*'|"[^"`]*")+/g;

/** The words of a command line that is one simple command, or none. */
export function simpleWords(command: string): string[] {
  if (!/^[ \t]*$/.test(command.trim().replace(WORD, ''))) return [];
  return (command.match(WORD) ?? []).map((word) => word.replace(/\\(.)|'([^']*)'|"([^"]*)"/g, '$1$2$3'));
}

/** Steps that only set the scene for what follows. */
const PREPARATION = /^(?:\s*(?:cd|export) [^;&|(`\n]*(?:&&|;))+/;

/** The command line is just an interactive shell, with or without flags, `exec`, `env`, variables and a `cd` first. */
export function isShellCommand(command: string): boolean {
  const words = simpleWords(command.replace(PREPARATION, ''));
  const program = words.findIndex((word) => !/^(exec$|(\/usr\/bin\/)?env$|\w+=)/.test(word));
  return program >= 0 && isInteractiveShell(words.slice(program));
}
