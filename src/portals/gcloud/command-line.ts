// Cuts gcloud's arguments into the command, its flags and its other words, as gcloud's own parser does.
import { TRACKS, type Branch } from './command-tree.ts';

export interface Flag {
  readonly name: string;
  readonly value?: string;
  readonly isKnown: boolean;
}

export interface CommandLine {
  /** The words that lead to the command, without `alpha` or `beta`. */
  readonly path: readonly string[];
  /** A `group` has nothing after it to run, so gcloud prints its usage. */
  readonly found: 'command' | 'group' | 'nothing';
  readonly flags: readonly Flag[];
  readonly words: readonly string[];
  /** What to give gcloud. A command that was found comes first, so gcloud cannot take other words for it. */
  readonly args: readonly string[];
}

/** The table has no short flags. These take no value. */
const SHORT_FLAGS = /^-[qh]$/;
/** A letter differs by command: `-a` lists all versions in `ls`, and sets who may read in `cp`. */
const STORAGE_SHORT_FLAGS = /^storage ((ls|du) -[rRlLbas]|(cp|mv|rsync|rm) -[rRn])$/;

const isFlag = (token: string) => /^-[^\d.]/s.test(token);

export function readCommandLine(given: readonly string[], tree: Branch): CommandLine {
  const path: string[] = [];
  const rest: string[] = [];
  const words: string[] = [];
  const flags: Omit<Flag, 'isKnown'>[] = [];
  const kinds = new Map(Object.entries(tree.flags));
  let branch = tree;
  let isLost = false;

  for (let at = 0; at < given.length; at++) {
    const token = given[at]!;
    if (token === '--') {
      const remainder = given.slice(at + 1);
      for (const word of remainder) words.push(word);
      for (const word of [token, ...remainder]) rest.push(word);
      break;
    }
    if (isFlag(token)) {
      rest.push(token);
      const [, name = token, attached] = /^([^=]*)=(.*)$/s.exec(token) ?? [];
      const next = given[at + 1];
      const takesNext = attached === undefined && (kinds.get(name) ?? 'bool') !== 'bool' && next && !isFlag(next);
      if (takesNext) rest.push(given[++at]!);
      flags.push({ name, value: takesNext ? next : attached });
      continue;
    }
    // gcloud finds a command's file under either spelling.
    const name = token.replaceAll('_', '-');
    if (!isLost && Object.hasOwn(branch.commands, name)) {
      branch = branch.commands[name]!;
      path.push(name);
      for (const [flag, kind] of Object.entries(branch.flags)) kinds.set(flag, kind);
    } else {
      // After a flag that is not known, the word may be its value, and the command may still follow.
      isLost ||= !isFlag(given[at - 1] ?? '');
      words.push(token);
      rest.push(token);
    }
  }

  const own = TRACKS.includes(path[0] ?? '') ? path.slice(1) : path;
  const isKnown = (name: string) =>
    kinds.has(name) ||
    kinds.has(name.replace(/^--no-/, '--')) ||
    kinds.has(name.replace(/^--/, '--no-')) ||
    SHORT_FLAGS.test(name) ||
    STORAGE_SHORT_FLAGS.test([...own, name].join(' '));
  const isGroup = Object.keys(branch.commands).length > 0;
  const found = !isGroup ? 'command' : words.length === 0 ? 'group' : 'nothing';
  return {
    path: own,
    found,
    flags: flags.map((flag) => ({ ...flag, isKnown: isKnown(flag.name) })),
    words,
    args: found === 'nothing' ? given : [...path, ...rest],
  };
}

/** The last one counts. */
export const valueOf = ({ flags }: CommandLine, flag: string): string | undefined =>
  flags.findLast(({ name }) => name === flag)?.value;

/** A resource's full name says its project itself, whatever the default is. So does the word after `projects VERB`. */
export function projectsNamed({ path, words, args }: CommandLine): string[] {
  const inNames = args.flatMap((arg) =>
    [...arg.matchAll(/(?<![\w-])projects\/([a-z\d][\w.:-]*)/g)].map((one) => one[1]!),
  );
  return [...new Set([...(path[0] === 'projects' ? words.slice(0, 1) : []), ...inNames])];
}
