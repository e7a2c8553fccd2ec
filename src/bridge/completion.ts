// Completion in shells. The scripts only pass the words on, so they are never out of date.
import type { Command, Context } from './command.ts';
import type { Param, Params } from './params.ts';
import { COMMON_OPTIONS, optionsOf, parse } from './parse.ts';

export const COMPLETION_SCRIPTS = {
  bash: String.raw`_octopus() {
  local word words=()
  COMPREPLY=()
  # The words come as typed: take their quotes and backslashes off.
  for word in "${'$'}{COMP_WORDS[@]:1:COMP_CWORD}"; do words+=("${'$'}{word//[\\\"\']/}"); done
  while IFS= read -r word; do
    case ${'$'}{COMP_WORDS[COMP_CWORD]} in [\"\']*) ;; *) printf -v word %q "$word" ;; esac
    COMPREPLY+=("$word")
  done < <(octopus complete -- "${'$'}{words[@]}" 2>/dev/null)
}
complete -o default -F _octopus octopus`,
  zsh: String.raw`_octopus() {
  local -a found
  found=(${'$'}{(f)"$(octopus complete -- "${'$'}{(@Q)words[2,CURRENT-1]}" "${'$'}{(Q)PREFIX}" 2>/dev/null)"})
  if (( $#found )); then compadd -U -a found; else _files; fi
}
compdef _octopus octopus`,
  fish: String.raw`function __octopus_words
  set -l last (commandline -ct | string replace -ra '[\\\\"\']' '')
  octopus complete -- (commandline -opc)[2..] "$last" 2>/dev/null
  or __fish_complete_path (commandline -ct)
end
complete -c octopus -f -a '(__octopus_words)'
complete -c octopus -F -n '__fish_seen_subcommand_from file tree --dir'`,
};

type Running = Pick<Context, 'canvas' | 'workspace'>;

function valuesOf(param: Param<unknown> | undefined, cards: Context['workspace']['cards']): readonly string[] {
  const { words = [], kinds } = param?.suggests ?? {};
  return [...words, ...cards.filter(({ kind }) => kinds === 'any' || kinds?.includes(kind)).map(({ name }) => name)];
}

function candidates(
  table: readonly Command[],
  before: string[],
  last: string,
  running: Running | undefined,
): readonly string[] {
  if (/^(-w|--workspace)$/.test(before.at(-1) ?? '')) return running?.canvas.workspaces.map(({ name }) => name) ?? [];
  const at = before.findIndex((word) => /^(-w|--workspace)$/.test(word));
  const named = at >= 0 ? before[at + 1] : undefined;
  const cards = (named ? running?.canvas.workspaceNamed(named) : running?.workspace)?.cards ?? [];
  const line = (at >= 0 ? before.toSpliced(at, 2) : before).filter((word) => word !== '--json');

  const names = table.filter(({ isHidden }) => !isHidden).map(({ name }) => name.split(' '));
  const topic = line[0] === 'help' ? line.slice(1) : line;
  const next = names.flatMap((name) =>
    topic.every((word, index) => name[index] === word) ? (name[topic.length] ?? []) : [],
  );
  const isWhole = names.some((name) => name.join(' ') === line.join(' '));
  if (line[0] === 'help' || (!isWhole && next.length > 0)) return next;
  if (line[0] === 'as' && line.length > 1) return candidates(table, line.slice(2), last, running);

  const pending = /^--(.+)/.exec(line.at(-1) ?? '')?.[1] ?? '';
  const { command, words } = parse(table, [...line, pending ? '--help' : '--json'], 'octopus');
  const options: Params = { ...optionsOf(command), ...COMMON_OPTIONS };
  if (Object.hasOwn(options, pending) && options[pending]?.takes !== 'none') return valuesOf(options[pending], cards);
  if (last.startsWith('-')) return [...next, ...Object.keys(options).map((name) => `--${name}`)];
  const open = Object.entries(command.args ?? {}).find(([name, { takes }]) => takes === 'many' || !words[name]?.length);
  return valuesOf(open?.[1], cards);
}

/** What the last of `words` could be. Card names need a running server. */
export function suggestions(
  table: readonly Command[],
  words: readonly string[],
  running: Running | undefined,
): string[] {
  const last = words.at(-1) ?? '';
  const found = candidates(table, words.slice(0, -1), last, running);
  return [...new Set(found)].filter((word) => word.toLowerCase().startsWith(last.toLowerCase()));
}
