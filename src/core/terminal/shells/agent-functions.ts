// Shell functions by which an agent's program, typed by its bare name, starts with the arguments of its driver.
// One is defined only where the name leads to a program and the user has no function of that name. An alias still
// applies first. The PATH is searched again only when it has changed.
import path from 'node:path';
import type { ShellHost } from '../shell.ts';
import { quote } from './quoting.ts';

/**
 * Becomes the program, so that the shell's job is the agent itself. Whatever goes wrong, it is started as typed.
 * This is not part of `octo`, which agents may run unasked.
 */
export const launcherScript = ({ bin }: ShellHost): string => `#!/bin/sh
[ -t 0 ] && [ -t 1 ] &&
  octo_launch=$(${quote('posix', path.join(bin, 'octo'))} launch $$ "$@" </dev/null 2>/dev/null) &&
  eval "$octo_launch"
exec "$@"
`;

export const LAUNCHER_FILE = 'launch-agent';

const launcher = ({ stateDir }: ShellHost) => path.join(stateDir, LAUNCHER_FILE);
const each = ({ agentPrograms = [] }: ShellHost, text: (name: string) => string) => agentPrograms.map(text).join('\n');

const bourneBody = (name: string, isFound: string) => `{
    if \\[ -t 0 ] && \\[ -t 1 ] && \\[ -x "\${__octopus_launch-}" ] && ${isFound} >/dev/null
    then "$__octopus_launch" ${name} "$@"; else \\command ${name} "$@"; fi
  }`;

/** Defines `__octopus_agents`, for the prompt hook to call. */
export const bashAgents = (host: ShellHost): string => `
__octopus_launch=${quote('posix', launcher(host))}
__octopus_agents() {
  [[ \${PATH-} != "\${__octopus_path-}" ]] || \\return 0
  __octopus_path=\${PATH-}
  ${each(
    host,
    (name) => `if ! \\declare -F ${name} >/dev/null && \\type -P ${name} >/dev/null; then
  function ${name} ${bourneBody(name, `\\type -P ${name}`)}; fi`,
  )}
}`;

export const zshAgents = (host: ShellHost): string => `
__octopus_launch=${quote('zsh', launcher(host))}
__octopus_agents() {
  [[ \${PATH-} != "\${__octopus_path-}" ]] || return 0
  typeset -g __octopus_path=\${PATH-}
  ${each(
    host,
    (name) => `if (( ! $+functions[${name}] )) && builtin whence -p ${name} >/dev/null; then
  function ${name} ${bourneBody(name, `builtin whence -p ${name}`)}; fi`,
  )}
}`;

export const fishAgents = (host: ShellHost): string => `
set -g __octopus_launch ${quote('fish', launcher(host))}
function __octopus_agents
  test "$PATH" != "$__octopus_path"; or return 0
  set -g __octopus_path "$PATH"
  ${each(
    host,
    (name) => `if not functions -q ${name}; and command -q ${name}
    function ${name}
      if test -x "$__octopus_launch"; and command -q ${name}
        $__octopus_launch ${name} $argv
      else
        command ${name} $argv
      end
    end
  end`,
  )}
end`;

/** dash has no prompt hook, so it looks once. It would expand an alias in the name of a new function. */
export const dashAgents = (host: ShellHost): string => `
__octopus_launch=${quote('posix', launcher(host))}
${each(
  host,
  (name) => `__octopus_alias=$(\\alias ${name} 2>/dev/null) && \\unalias ${name}
case $(\\command -v ${name}) in */*)
  \\eval ${quote('posix', `${name}() ${bourneBody(name, `(\\unset -f ${name}; \\unalias -a; \\command -v ${name})`)}`)}
esac
\\eval "\${__octopus_alias:+\\\\alias $__octopus_alias}"`,
)}
\\unset __octopus_alias`;
