// The private file that a shell is told to source. It sets the run's variables, evaluates the command between a `start`
// and an `end` mark, and puts everything back. Ctrl+C abandons the rest of a sourced file, so each dialect has a second
// way to reach `__octopus_end`. Command names are escaped against aliases.
import type { Environment } from '../../machines/machine.ts';
import type { Dialect } from './detect.ts';
import { markFormat } from './marks.ts';
import { keepOnPath, quote, safeDir } from './quoting.ts';

/** Nobody is there to page through a run's output. */
export const NO_PAGERS: Environment = Object.fromEntries(
  ['PAGER', 'GIT_PAGER', 'MANPAGER', 'GH_PAGER', 'SYSTEMD_PAGER', 'AWS_PAGER'].map((name) => [name, 'cat']),
);

export const RUN_FILE_PREFIX = 'octo-run-';

/** `fc -p` sends the line to a history that zsh drops after the hook. Merely refused, it would linger under Up. */
export const ZSH_HISTORY_HOOK = `
  __octopus_history() { [[ $1 != *'/${RUN_FILE_PREFIX}'* ]] || \\builtin fc -p }
  zshaddhistory_functions=(\${\${zshaddhistory_functions-}:#__octopus_history} __octopus_history)`;

export interface RunScript {
  readonly file: string;
  /** The shell's key, and this run's. */
  readonly key: string;
  readonly id: string;
  readonly command: string;
  readonly env: Environment;
  readonly bin: string;
  /** Printed before the `start` mark, and so hidden like the typed line. */
  readonly caption: string;
}

/**
 * The space keeps the line out of most histories. fish has no job control inside a sourced file, and Ctrl+Z would hang
 * it there; so its file prints what is to be evaluated.
 */
export const sourceLine = (dialect: Dialect, file: string): string =>
  dialect === 'fish' ? ` eval (source ${quote(dialect, file)})` : ` \\. ${quote(dialect, file)}`;

/** A shell may have coloured it. */
const SOURCE_LINE = new RegExp(String.raw` (?:\x1b\[[\d;:]*m)*(?:\\\.|eval\b).{1,1000}/${RUN_FILE_PREFIX}.*$`);
const CAPTION = new RegExp(String.raw`^((?:\x1b\[[\d;:]*m)*)\$ `);

/** Lines as a server's tmux saw them, with each run's caption in the place of the line that was typed for it. */
export function withoutSourceLines(lines: readonly string[]): string[] {
  const kept: string[] = [];
  for (const line of lines) {
    const last = kept.at(-1);
    const at = last?.includes(RUN_FILE_PREFIX) && CAPTION.test(line) ? last.search(SOURCE_LINE) : -1;
    kept.push(at < 0 ? line : kept.pop()!.slice(0, at) + line.replace(CAPTION, '$1'));
  }
  return kept;
}

const eachVariable = (env: Environment, statement: (name: string, value: string) => string) =>
  Object.entries(env)
    .map(([name, value]) => statement(name, value))
    .join('\n');

/** What bash, dash and zsh share. A pager that the command chose itself stays, like any other export. */
function bournePrelude({ key, id, command, env, bin, caption }: RunScript, builtin: string): string {
  const restore = (name: string) => `case \${__octopus_was_${name}-} in
    '') \\unset ${name} ;; *) ${name}=\${__octopus_was_${name}#:} ;; esac`;
  const variables = { ...NO_PAGERS, ...env };
  return `{ __octopus_code=$? __octopus_flags=$-; \\set +xv; } 2>/dev/null
${keepOnPath('posix', bin)}
${eachVariable(variables, (name, value) => `__octopus_was_${name}=\${${name}+:$${name}}; \\export ${name}=${quote('posix', value)}`)}
__octopus_text=${quote('posix', command)}
case $__octopus_flags in *x*) __octopus_text='\\set -x; '$__octopus_text ;; esac
case $__octopus_flags in *v*) __octopus_text='\\set -v; '$__octopus_text ;; esac
__octopus_start() {
  ${builtin} printf '%s${markFormat(key, 'start', id)}' ${quote('posix', caption)} >/dev/tty
  \\return "$__octopus_code"
}
__octopus_finish() {
  ${eachVariable(variables, (name) => (name in env ? restore(name) : `case \${${name}-} in cat) ${restore(name)} ;; esac`))}
  \\unset __octopus_text __octopus_code __octopus_flags ${Object.keys(variables)
    .map((name) => `__octopus_was_${name}`)
    .join(' ')}
  ${builtin} printf '${markFormat(key, 'end', id, '%s', '%s')}' "$1" ${safeDir('posix')} >/dev/tty
  \\return "$1"
}
`;
}

/** A `set -e` that outlived the command would close the shell at the user's next slip. */
const UNDO_ERREXIT = 'case $__octopus_flags in *e*) ;; *) \\set +e ;; esac';

/**
 * Under a `set -e` of the command's own, a failure ends the command and not the shell. In a function it cannot.
 * The code is kept in a variable too, since bash 3.2 turns that of a trap's `return` into 0.
 */
const bashErrexitTrap = (file: string) => `{ __octopus_line=$?
  if [[ $- == *e* && \${BASH_SOURCE-} == ${quote('posix', file)} && \${FUNCNAME-source} == source ]]; then
    \\set +e; __octopus_failed=$__octopus_line; \\return $__octopus_line
  fi; } 2>/dev/null`;

const BASH_PROMPT_HOOK = '{ \\eval "${__octopus_hook-}"; } 2>/dev/null;';

/** With a trap on INT, bash would no longer break loops on Ctrl+C. So it borrows the prompt hook, and dash a trap. */
const posixScript = (script: RunScript) => `${bournePrelude(script, '\\command')}
case \${BASH_VERSION-} in
?*)
  __octopus_line=$(HISTTIMEFORMAT= \\builtin history 1)
  case $__octopus_line in *${script.id}*) \\builtin history -d $((\${__octopus_line%%[!0-9 ]*})) ;; esac
  [[ $- == *e* || $(\\trap -p ERR) ]] || \\trap ${quote('posix', bashErrexitTrap(script.file))} ERR
  # Not a function: one cannot remove an ERR trap.
  __octopus_hook='{ __octopus_code=\${__octopus_failed-$?}; [[ $(\\trap -p ERR) != *__octopus* ]] || \\trap - ERR
    __octopus_end $__octopus_code; } 2>/dev/null'
  PROMPT_COMMAND='${BASH_PROMPT_HOOK}'\${PROMPT_COMMAND-}
  __octopus_end() {
    ${UNDO_ERREXIT}
    PROMPT_COMMAND=\${PROMPT_COMMAND-}
    # By way of a variable: bash 3.2 ends a pattern at a slash, even a quoted one.
    __octopus_line='${BASH_PROMPT_HOOK}'
    PROMPT_COMMAND=\${PROMPT_COMMAND/"$__octopus_line"}
    \\unset __octopus_hook __octopus_line __octopus_failed
    __octopus_finish "$1"
  }
  __octopus_start && \\:; \\eval "$__octopus_text"; { \\eval "$__octopus_hook"; } 2>/dev/null ;;
*)
  __octopus_trap=
  \\trap >|${quote('posix', `${script.file}.traps`)}
  while IFS= \\read -r __octopus_line; do
    case $__octopus_line in 'trap -- '*' INT') __octopus_trap=$__octopus_line ;; esac
  done <${quote('posix', `${script.file}.traps`)}
  __octopus_end() {
    ${UNDO_ERREXIT}
    \\trap - INT
    \\eval "$__octopus_trap"
    \\unset __octopus_trap __octopus_line
    __octopus_finish "$1"
  }
  __octopus_eval() { __octopus_start && \\:; \\command eval "$__octopus_text"; }
  \\trap '{ __octopus_end 130 || \\kill -INT $$; } 2>/dev/null' INT
  __octopus_eval; { __octopus_end $?; } 2>/dev/null ;;
esac
`;

/** ERR_RETURN takes over from a `set -e` of the command's own, so that a failure ends the command and not the shell. */
const zshScript = (script: RunScript) => `${bournePrelude(script, '\\builtin')}
() { \\builtin emulate -L zsh; ${ZSH_HISTORY_HOOK} }
if [[ ! -o errexit && ! -o errreturn && -z \${functions[TRAPZERR]-} && $(\\trap) != *ERR* ]]; then
  __octopus_trap=1
  \\trap '{ [[ ! -o errexit ]] || \\setopt noerrexit errreturn } 2>/dev/null' ZERR
fi
{
  __octopus_start && \\:; \\builtin eval "$__octopus_text"
} always {
  {
    __octopus_code=$(( TRY_BLOCK_INTERRUPT > 0 ? 130 : $? ))
    ${UNDO_ERREXIT}
    [[ -z \${__octopus_trap-} ]] || { \\trap - ZERR; \\unsetopt errreturn; \\unset __octopus_trap }
    __octopus_finish $__octopus_code || \\:
  } 2>/dev/null
}
`;

function fishScript({ file, key, id, command, env, bin, caption }: RunScript): string {
  const variables = { ...NO_PAGERS, ...env };
  const restore = (name: string) => `begin
    set -eg ${name}; set -q __octopus_was_${name}; and set -gx ${name} $__octopus_was_${name}; end`;
  // A universal variable is only hidden by our global one, and shows again when that goes.
  const save = (name: string) => `set -qg ${name}; and set -g __octopus_was_${name} $${name}`;
  return `set -g __octopus_code $status
builtin history delete --exact --case-sensitive -- ${quote('fish', sourceLine('fish', file))}
${keepOnPath('fish', bin)}
${eachVariable(variables, (name, value) => `${save(name)}; set -gx ${name} ${quote('fish', value)}`)}
set -g __octopus_text ${quote('fish', command)}
set -g __octopus_stopped (count (builtin jobs | string match '*stopped*'))
function __octopus_start
  builtin printf '%s${markFormat(key, 'start', id)}' ${quote('fish', caption)} >/dev/tty
  # A bare "set" or "&" leaves the status as it is, so the last one is kept only for a command that reads it.
  string match -q '*$status*' -- $__octopus_text; and return $__octopus_code
  return 0
end
function __octopus_end --on-event fish_postexec
  set -l code $status
  # fish leaves the status as it was when a job stops.
  test (count (builtin jobs | string match '*stopped*')) -gt $__octopus_stopped; and set code 148
  functions -e __octopus_start __octopus_end
  ${eachVariable(variables, (name) => `${name in env ? '' : `contains -- cat $${name}; and `}${restore(name)}; set -e __octopus_was_${name}`)}
  set -e __octopus_code __octopus_text __octopus_stopped
  builtin printf '${markFormat(key, 'end', id, '%s', '%s')}' $code ${safeDir('fish')} >/dev/tty
  return $code
end
builtin echo '__octopus_start; eval $__octopus_text; __octopus_end'
`;
}

export const runScript = (dialect: Dialect, script: RunScript): string =>
  ({ posix: posixScript, zsh: zshScript, fish: fishScript })[dialect](script);

/**
 * For a run whose `end` mark never came, because another shell has the keyboard now. One that the command started has
 * inherited the run's variables, and is given the card's instead; the run has succeeded. If the run's shell (`pid`) is
 * gone, this one holds its exit code. So does the run's own shell, if the command undid our hook and was interrupted.
 */
export function handoverScript(dialect: Dialect, script: RunScript, pid: number, cardEnv: Environment): string {
  const { key, id, env } = script;
  const word = (text: string) => quote(dialect, text);
  const marks = `printf '${markFormat(key, 'start', id)}${markFormat(key, 'end', id, '%s', '%s')}'`;
  const reset = eachVariable({ ...NO_PAGERS, ...env }, (name, value) => {
    const earlier = cardEnv[name];
    return dialect === 'fish'
      ? `contains -- ${word(value)} $${name}; and set ${earlier === undefined ? `-e ${name}` : `-gx ${name} ${word(earlier)}`}`
      : `case \${${name}-} in ${word(value)}) ${earlier === undefined ? `\\unset ${name}` : `${name}=${word(earlier)}`} ;; esac`;
  });
  return dialect === 'fish'
    ? `set -l code $status
sh -c 'kill -0 ${pid}' 2>/dev/null; and set code 0
${reset}
builtin ${marks} $code ${safeDir(dialect)} >/dev/tty
`
    : `{ __octopus_last=$?
case \${__octopus_text+pending} in
  pending) __octopus_end $__octopus_last ;;
  *) \\kill -0 ${pid} && __octopus_last=0
${reset} ;;
esac
\\${marks} $__octopus_last ${safeDir(dialect)} >/dev/tty; \\unset __octopus_last; } 2>/dev/null
`;
}
