// The kinds of argument that a command can declare. Parsing, help and the handler's types all come from these.
import type { Card, CardKind, CardOf } from '../core/canvas/model.ts';
import { Failure } from '../core/failure.ts';
import { MESSAGE_BYTES } from '../core/operations/request.ts';

/** What a parameter may draw on while it is read. Card names resolve only among what the caller reaches. */
export interface Sources {
  card<Kind extends CardKind>(name: string, kinds?: readonly Kind[]): CardOf<Kind>;
  /** The only one of these kinds that is cabled to the caller, or else in its reach. Preferred ones come first. */
  onlyCard<Kind extends CardKind>(kinds: readonly Kind[], prefers?: (card: Card) => boolean): CardOf<Kind>;
  /** Undefined when there is nothing to read. */
  stdin(limit: number): Buffer | undefined;
}

export interface Param<T> {
  /** As help shows it; empty for a flag. */
  readonly label: string;
  /** As an argument, `many` takes the rest of the line; as an option, it may be repeated. */
  readonly takes: 'none' | 'one' | 'many';
  readonly isOptional: boolean;
  readonly about?: string;
  /** For completion: fixed words, and the names of cards of these kinds. */
  readonly suggests?: { readonly words?: readonly string[]; readonly kinds?: readonly CardKind[] | 'any' };
  /** For a first argument that may be left out: whether this word is it, and not the next argument. */
  readonly claims?: (word: string, sources: Sources) => boolean;
  /** `where` names it in an error. */
  read(words: readonly string[], where: string, sources: Sources): T;
}

export type Params = Readonly<Record<string, Param<unknown>>>;
export type Values<P extends Params> = { readonly [Name in keyof P]: P[Name] extends Param<infer T> ? T : never };

const usage = (message: string) => new Failure('usage', message);

export function value<T>(label: string, convert: (word: string, where: string, sources: Sources) => T): Param<T> {
  return {
    label,
    takes: 'one',
    isOptional: false,
    read([given], where, sources) {
      if (given === undefined) throw usage(`${where} is missing.`);
      return convert(given, where, sources);
    },
  };
}

export const word = (label: string, longest = 4096): Param<string> =>
  value(label, (given, where) => {
    if (given === '') throw usage(`${where} is empty.`);
    if (given.length > longest) throw usage(`${where} can have at most ${longest} characters.`);
    return given;
  });

export const choice = <const T extends string>(values: readonly T[], label = values.join('|')): Param<T> => ({
  ...value(label, (given, where) => {
    const found = values.find((known) => known === given.toLowerCase());
    if (!found)
      throw usage(`${where.includes('|') ? 'That' : where} must be one of ${values.join(', ')}, not "${given}".`);
    return found;
  }),
  suggests: { words: values },
});

export const wholeNumber = (label: string): Param<number> =>
  value(label, (given, where) => {
    if (!/^\d{1,15}$/.test(given) || Number(given) === 0)
      throw usage(`${where} must be a whole number from 1 up, not "${given}".`);
    return Number(given);
  });

/** Gives milliseconds. */
export const seconds = value('S', (given, where) => {
  if (!/^(\d+(\.\d*)?|\.\d+)s?$/.test(given)) throw usage(`${where} must be a number of seconds, not "${given}".`);
  return parseFloat(given) * 1000;
});

export const card = <const Kind extends CardKind = CardKind>(
  label: string,
  kinds?: readonly Kind[],
): Param<CardOf<Kind>> => ({
  ...value(label, (given, _, sources) => sources.card(given, kinds)),
  suggests: { kinds: kinds ?? 'any' },
});

/** A first argument that may be left out when only one card could be meant. */
export const cardOrOnly = <const Kind extends CardKind>(
  label: string,
  kinds: readonly Kind[],
): Param<CardOf<Kind>> => ({
  ...card(label, kinds),
  isOptional: true,
  claims(given, sources) {
    try {
      return Boolean(sources.card(given, kinds));
    } catch {
      return false;
    }
  },
  read: ([given], _, sources) => (given === undefined ? sources.onlyCard(kinds) : sources.card(given, kinds)),
});

export const flag = (about: string): Param<boolean> => ({
  label: '',
  takes: 'none',
  isOptional: true,
  about,
  read: (words) => words.length > 0,
});

export const optional = <T>(param: Param<T>, about?: string): Param<T | undefined> => ({
  ...param,
  isOptional: true,
  about,
  read: (words, where, sources) => (words.length > 0 ? param.read(words, where, sources) : undefined),
});

export const many = <T>(
  param: Param<T>,
  { atLeast = 0, about }: { atLeast?: 0 | 1; about?: string } = {},
): Param<T[]> => ({
  ...param,
  label: `${param.label}…`,
  takes: 'many',
  isOptional: atLeast === 0,
  about,
  read: (words, where, sources) =>
    words.length < atLeast ? [param.read([], where, sources)] : words.map((one) => param.read([one], where, sources)),
});

/** The rest of the line, or standard input when that is missing or `-`. */
export const bytes = (label: string, limit: number): Param<Buffer> => ({
  label,
  takes: 'many',
  isOptional: true,
  read(words, where, sources) {
    const isPiped = words.length === 0 || (words.length === 1 && words[0] === '-');
    const data = isPiped ? sources.stdin(limit) : Buffer.from(words.join(' '));
    if (!data) throw usage(`${where} is missing. Give it as an argument, or on standard input.`);
    if (data.length > limit) {
      throw new Failure(
        'failed',
        `${where} is over the limit of ${limit / 2 ** 20} MB, and nothing was done. Put it in a file and give the path.`,
      );
    }
    return data;
  },
});

export function text(label: string): Param<string> {
  const raw = bytes(label, MESSAGE_BYTES);
  return {
    ...raw,
    read(words, where, sources) {
      const given = new TextDecoder().decode(raw.read(words, where, sources)).replace(/\r?\n$/, '');
      if (!given.trim()) throw usage(`${where} is empty. Give it as an argument, or on standard input.`);
      return given;
    },
  };
}

export const WAIT_MS = 100_000;
export const force = flag('Replace a file that exists');

export const timeout = optional(seconds, `How long to wait (default ${WAIT_MS / 1000})`);
