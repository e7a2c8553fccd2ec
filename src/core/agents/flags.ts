// Just enough of an agent's command line to add to it without undoing what the user gave.

/** A flag with its values, or with no `name` a word that belongs to no flag. */
export interface Flag {
  readonly name?: string;
  readonly value?: string;
  /** As they were given. */
  readonly words: readonly string[];
}

/** `arity` says how many values a flag takes at most. */
export function parseFlags(args: readonly string[], arity: (name: string) => number): Flag[] {
  const flags: Flag[] = [];
  for (let rest = args; rest[0] !== undefined; rest = rest.slice(flags.at(-1)?.words.length)) {
    const [word, ...following] = rest as [string, ...string[]];
    const [, name, attached] = /^(--[^=]+|-[^-])(?:=?(.+))?$/s.exec(word) ?? [];
    if (word === '--') flags.push({ words: rest });
    else if (name === undefined || attached !== undefined) flags.push({ name, value: attached, words: [word] });
    else {
      const nextFlag = following.findIndex((next) => /^--?(?:[a-z][^\s]*)?$|^--[\w-]+=/i.test(next));
      const values = following.slice(0, Math.min(arity(name), nextFlag < 0 ? Infinity : nextFlag));
      flags.push({ name, value: values[0], words: [word, ...values] });
    }
  }
  return flags;
}

const isOneOf = ({ name }: Flag, names: readonly string[]): boolean => name !== undefined && names.includes(name);

export const only = (flags: readonly Flag[], ...names: string[]): Flag[] =>
  flags.filter((flag) => isOneOf(flag, names));

export const without = (flags: readonly Flag[], ...names: string[]): Flag[] =>
  flags.filter((flag) => !isOneOf(flag, names));

export const lastValue = (flags: readonly Flag[], ...names: string[]): string | undefined =>
  only(flags, ...names).at(-1)?.value;

/** The first word that belongs to no flag, if it looks like a subcommand: new ones come with every version. */
export function subcommandIn(flags: readonly Flag[]): string | undefined {
  const word = flags.find(({ name }) => name === undefined)?.words[0];
  return word !== undefined && /^[a-z][a-z\d-]*$/.test(word) ? word : undefined;
}

export const wordsOf = (flags: readonly Flag[]): string[] => flags.flatMap(({ words }) => words);
