// Starts a login shell that reads the user's own files and then adds our hooks. The hooks keep `bin` on the PATH and
// print marks: `dir` before each prompt, `prompt` at its end, `more` at a continuation prompt, `command` as one starts.
import path from 'node:path';
import type { Environment, Launch } from '../../machines/machine.ts';
import type { ShellHost } from '../shell.ts';
import { bashAgents, dashAgents, fishAgents, LAUNCHER_FILE, launcherScript, zshAgents } from './agent-functions.ts';
import { shellName } from './detect.ts';
import { markFormat } from './marks.ts';
import { keepOnPath, quote, safeDir } from './quoting.ts';
import { ZSH_HISTORY_HOOK } from './run-script.ts';

const restore = (name: string, env: Environment) =>
  env[name] === undefined ? `\\unset ${name}` : `${name}=${quote('posix', env[name])}`;

const bashHooks = (host: ShellHost, key: string) => `${bashAgents(host)}
__octopus_prompt() {
  \\local code=$? prompt='\\[${markFormat(key, 'prompt')}\\]' more='\\[${markFormat(key, 'more')}\\]'
  \\local command='${markFormat(key, 'command')}'
  ${keepOnPath('posix', host.bin)}
  __octopus_agents
  PS0=\${PS0-} PS1=\${PS1-} PS2=\${PS2-}
  PS0=\${PS0//"$command"}$command PS1=\${PS1//"$prompt"}$prompt PS2=\${PS2//"$more"}$more
  \\builtin printf '${markFormat(key, 'dir', '%s')}' ${safeDir('posix')} >/dev/tty
  \\return $code
}
# From 5.1 it is a list, and assigning to it replaces only the first entry.
if (( BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501 )); then
  PROMPT_COMMAND[1000]='{ __octopus_prompt; } 2>/dev/null'
else
  PROMPT_COMMAND=\${PROMPT_COMMAND-}$'\\n{ __octopus_prompt; } 2>/dev/null'
fi
`;

const bashStartup = (host: ShellHost, key: string) => `
set +o posix
shopt -u inherit_errexit 2>/dev/null
${restore('ENV', host.env)}
${host.env.HISTFILE === undefined ? 'HISTFILE=~/.bash_history' : ''}
[ -r /etc/profile ] && . /etc/profile
if [ -r ~/.bash_profile ]; then . ~/.bash_profile
elif [ -r ~/.bash_login ]; then . ~/.bash_login
elif [ -r ~/.profile ]; then . ~/.profile
fi
${bashHooks(host, key)}`;

/** dash has no hooks, so its marks are part of the prompts. `sh` may be bash. */
const shStartup = (host: ShellHost, key: string) => `
${restore('ENV', host.env)}
[ -r /etc/profile ] && command . /etc/profile
[ -r ~/.profile ] && \\command . ~/.profile
[ -r "\${ENV-}" ] && \\command . "$ENV"
${keepOnPath('posix', host.bin)}
case \${BASH_VERSION-} in
  '')
    \\eval ${quote('posix', dashAgents(host))}
    PS1=\${PS1-}$(\\command printf '${markFormat(key, 'dir', '%s')}${markFormat(key, 'prompt')}' '${safeDir('posix').slice(1, -1)}')
    PS2=\${PS2-}$(\\command printf '${markFormat(key, 'more')}') ;;
  *) \\eval ${quote('posix', bashHooks(host, key))} ;;
esac
`;

/** The functions come first, out of reach of the user's aliases. `sched` fires after the last start-up file. */
const zshStartup = (host: ShellHost, key: string) => `${zshAgents(host)}
__octopus_prompt() {
  emulate -L zsh
  local ready=$'%{${markFormat(key, 'prompt')}%}' more=$'%{${markFormat(key, 'more')}%}'
  ${keepOnPath('zsh', host.bin)}
  __octopus_agents
  PS1=\${PS1//$ready}$ready PS2=\${PS2//$more}$more
  precmd_functions=(\${precmd_functions:#__octopus_prompt} __octopus_prompt)
  preexec_functions=(\${preexec_functions:#__octopus_command} __octopus_command)
  builtin printf '${markFormat(key, 'dir', '%s')}' ${safeDir('zsh')} >/dev/tty
}
__octopus_command() { builtin printf '${markFormat(key, 'command')}' >/dev/tty }
__octopus_arm() {
  emulate -L zsh
  unfunction __octopus_arm
  ${ZSH_HISTORY_HOOK}
  __octopus_prompt
}
zmodload zsh/sched && sched +0 __octopus_arm
${restore('ZDOTDIR', host.env)}
if [[ -r \${ZDOTDIR-$HOME}/.zshenv ]]; then source "\${ZDOTDIR-$HOME}/.zshenv"; fi
`;

/** Each wrapped prompt gets a name of its own: tools such as virtualenv copy ours and call it from theirs. */
const fishStartup = (host: ShellHost, key: string) => `${fishAgents(host)}
set -e OCTOPUS_STARTUP
function __octopus_prompt --on-event fish_prompt
  ${keepOnPath('fish', host.bin)}
  __octopus_agents
  builtin printf '${markFormat(key, 'dir', '%s')}' ${safeDir('fish')}
  functions -q fish_prompt; or return
  functions fish_prompt | string match -q '*__octopus_marked*'; and return
  set -l inner __octopus_prompt_(random)(random)
  functions -c fish_prompt $inner
  function fish_prompt -V inner
    __octopus_marked ($inner)
  end
end
function __octopus_marked
  set -q argv[2]; and builtin printf '%s\\n' $argv[1..-2]
  builtin printf '%s${markFormat(key, 'prompt')}' "$argv[-1]"
end
function __octopus_command --on-event fish_preexec
  builtin printf '${markFormat(key, 'command')}'
end
`;

async function isScript({ machine }: ShellHost, program: string): Promise<boolean> {
  // If it cannot be read, the card shows why it cannot start.
  const start = await machine.files.readStream(program, { end: 1 }).then(
    (stream) => stream.toArray(),
    () => [],
  );
  return start.join('') === '#!';
}

export async function loginLaunch(
  host: ShellHost,
  program: string,
  key: string,
): Promise<Launch & { hasHooks: boolean }> {
  const launch = (args: string[], env: Environment = {}, hasHooks = true) => ({
    file: program,
    args,
    dir: host.dir,
    env: { ...host.env, ...env },
    hasHooks,
  });
  const write = async (name: string, text: string, mode?: number) => {
    const file = path.join(host.stateDir, name);
    await host.machine.files.write(file, text, mode);
    return file;
  };

  await write(LAUNCHER_FILE, launcherScript(host), 0o700);
  switch (shellName(program)) {
    case 'bash': {
      const file = await write('startup.bash', bashStartup(host, key));
      // A login bash reads a file of ours only in POSIX mode, and Apple's build not even then.
      const isApples = program === '/bin/bash' && (await host.machine.files.stat('/System/Library/CoreServices'));
      return isApples ? launch(['--rcfile', file]) : launch(['--posix', '-l'], { ENV: file });
    }
    case 'zsh':
      return launch(['-l', '-i'], { ZDOTDIR: path.dirname(await write('zsh/.zshenv', zshStartup(host, key))) });
    case 'fish':
      // The flag's value has no space in it, since on macOS a process's arguments are read back split at spaces.
      return launch(['-l', '-C', 'source<$OCTOPUS_STARTUP'], {
        OCTOPUS_STARTUP: await write('startup.fish', fishStartup(host, key)),
      });
    case 'dash':
    case 'sh':
      // Not `-l`: a profile that sets ENV would drop our file.
      return launch(['-i'], { ENV: await write('startup.sh', shStartup(host, key)) });
    default:
      // tmux asks for a login through the program's name, which a script never sees. So a script gets no flag.
      return launch((await isScript(host, program)) ? [] : ['-l'], {}, false);
  }
}
