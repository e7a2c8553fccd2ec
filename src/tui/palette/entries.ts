// What the palette offers for what has been typed.
import { mayCall } from '../../bridge/access.ts';
import type { Command } from '../../bridge/command.ts';
import { suggestions } from '../../bridge/completion.ts';
import { tmuxScreenCommand } from '../../bridge/tmux-habits.ts';
import { Failure } from '../../core/failure.ts';
import { scopeOf, type ViewCommand } from '../command.ts';
import type { View } from '../view.ts';
import { slashCommandsFor } from '../views/cards/chat/slash.ts';
import { matching, searchKey } from '../widgets/picker.ts';
import { splitLine } from './line.ts';

export type Entry =
  | { readonly kind: 'view'; readonly command: ViewCommand }
  | { readonly kind: 'octopus'; readonly command: Command }
  /** The line as it stands. */
  | { readonly kind: 'line'; readonly command: Command | undefined }
  | { readonly kind: 'word'; readonly word: string };

/** These need a terminal of their own, or take away the one that would show what they did. */
export const SHELL_ONLY = ['attach', 'start', 'demo', 'completion', 'uninstall'];

export const usageOf = ({ name, args = {} }: Command): string =>
  [name, ...Object.values(args).map(({ label, isOptional }) => (isOptional ? `[${label}]` : label))].join(' ');

const octopusCommands = ({ gate }: View) =>
  gate.table.filter((command) => !command.isHidden && mayCall(command, null) && !SHELL_ONLY.includes(command.name));

function viewCommands(view: View): ViewCommand[] {
  const scope = view.mode ? undefined : scopeOf(view);
  return view.keymap.commands.filter(
    (command) =>
      (command.scope === 'leader' || command.scope === scope) && !command.keysLabel && command.name !== 'palette',
  );
}

function completions(view: View, words: readonly string[]): string[] {
  try {
    return suggestions(view.gate.table, words, { canvas: view.core.canvas, workspace: view.workspace });
  } catch (error) {
    // A line that is wrong so far has no completions. Running it says what is wrong.
    if (error instanceof Failure) return [];
    throw error;
  }
}

/** Best first. Once a line has a command and goes on, that line comes first, and then the ways to go on. */
export function entriesFor(view: View, text: string): Entry[] {
  const { words } = splitLine(text);
  const own = viewCommands(view).map((command): Entry & { kind: 'view' } => ({ kind: 'view', command }));
  const slashed = slashCommandsFor(text.trim()).flatMap(({ runs }) =>
    own.filter(({ command }) => command.name === runs),
  );
  if (slashed.length > 0) return slashed;
  const others = octopusCommands(view).map((command): Entry & { kind: 'octopus' } => ({ kind: 'octopus', command }));
  const isBegun = ({ name }: Command) =>
    name.split(' ').every((word, at) => at < words.length - 1 && words[at] === word);
  const command = octopusCommands(view)
    .filter(isBegun)
    .sort((a, b) => b.name.length - a.name.length)[0];
  const labelsOf = ({ command: { name, summary } }: (typeof own)[number]) => [name.replaceAll('-', ' '), name, summary];
  if (command || words[0]!.startsWith('-')) {
    const wanted = searchKey(text);
    const named = own.filter(
      (entry) => words.at(-1) && labelsOf(entry).some((label) => searchKey(label).startsWith(wanted)),
    );
    const [whole, begun] = [true, false].map((is) => named.filter((entry) => labelsOf(entry).includes(wanted) === is));
    const next = completions(view, words).filter((word) => word !== words.at(-1));
    return [...whole!, { kind: 'line', command }, ...next.map((word): Entry => ({ kind: 'word', word })), ...begun!];
  }
  const names = [
    ...own.flatMap((entry) => labelsOf(entry).map((name) => ({ name, entry }))),
    ...others.map((entry) => ({ name: entry.command.name, entry })),
  ];
  const inSummary = others.filter((entry) => searchKey(entry.command.summary).includes(searchKey(text)));
  const habit = own.filter(({ command }) => command.name === tmuxScreenCommand(words));
  const found = [...new Set<Entry>([...habit, ...matching(names, text).map(({ entry }) => entry), ...inSummary])];
  return found.length > 0 ? found : [{ kind: 'line', command: undefined }];
}
