// The kinds of value that a team file holds. Each reads a node, naming the line of a mistake, and is a JSON Schema.
import { didYouMean, nameKey } from '../canvas/names.ts';
import { quoted } from '../text.ts';
import { Problem, type Entry, type Node, type Problems } from './source.ts';

export interface Reading {
  /** The key, as an error names it. */
  readonly what: string;
  readonly problems: Problems;
  /** Puts the variables into a number or a choice. */
  readonly fill: (text: Text) => string;
}

export interface Shape<T> {
  readonly json: object;
  read(node: Node, reading: Reading): T;
}

export type Read<S> = S extends Shape<infer T> ? T : never;

/** As it was typed, variables and all. */
export interface Text {
  readonly text: string;
  readonly line: number;
}

const FOUND = { empty: 'is empty', list: 'is a list', map: 'has keys of its own' };
const shown = (text: string) => quoted(text.length > 60 ? `${text.slice(0, 60)}…` : text);

export function mismatch(node: Node, what: string, wanted: string): Problem {
  const found = node.type === 'text' ? `is ${shown(node.text)}` : FOUND[node.type];
  return new Problem(node.line, `${what} must be ${wanted}, but it ${found}.`);
}

export const about = <T>(description: string, shape: Shape<T>): Shape<T> => ({
  ...shape,
  json: { description, ...shape.json },
});

export const text: Shape<Text> = {
  json: { type: ['string', 'number', 'boolean'] },
  read(node, { what }) {
    if (node.type !== 'text') throw mismatch(node, what, 'text (in quotes, if it holds ": " or brackets)');
    if (node.text.includes('\0')) throw new Problem(node.line, `${what} holds a NUL character.`);
    return node;
  },
};

/** `convert` gives undefined for a text that it does not take. */
export const scalar = <T>(json: object, wanted: string, convert: (text: string) => T | undefined): Shape<T> => ({
  json: { anyOf: [json, { type: 'string', pattern: '\\$\\{' }] },
  read(node, { what, fill }) {
    if (node.type !== 'text') throw mismatch(node, what, wanted);
    const given = fill(node).trim();
    const value = convert(given.toLowerCase());
    if (value === undefined) throw mismatch({ ...node, text: given }, what, wanted);
    return value;
  },
});

const TRUTH = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));
export const yesOrNo = scalar({ type: 'boolean' }, 'true or false', (given) => TRUTH.get(given));

export const oneOf = <const T extends string>(values: readonly T[]): Shape<T> =>
  scalar({ enum: values }, `one of ${values.join(', ')}`, (given) => values.find((known) => known === given));

const numberIn = (given: string) =>
  /^-?(\d[\d_]*(\.\d*)?|\.\d+)(e\d+)?$/.test(given) ? +given.replaceAll('_', '') : NaN;

export const whole = (minimum: number, maximum: number): Shape<number> =>
  scalar({ type: 'integer', minimum, maximum }, `a whole number from ${minimum} to ${maximum}`, (given) => {
    const value = numberIn(given);
    return Number.isInteger(value) && value >= minimum && value <= maximum ? value : undefined;
  });

export const positive = (maximum: number): Shape<number> =>
  scalar({ type: 'number', exclusiveMinimum: 0, maximum }, `a number above 0 and up to ${maximum}`, (given) => {
    const value = numberIn(given);
    return value > 0 && value <= maximum ? value : undefined;
  });

/** A single text stands for a list of one. */
export const listOf = <T>(item: Shape<T>): Shape<T[]> => ({
  json: { anyOf: [{ type: 'array', items: item.json }, ...(item === text ? [item.json] : [])] },
  read(node, reading) {
    if (node.type === 'map') throw mismatch(node, reading.what, 'a list');
    const each = { ...reading, what: `Each of ${reading.what}` };
    const items = node.type === 'list' ? node.items : [node];
    return items.flatMap((one) => reading.problems.attempt(one.line, () => [item.read(one, each)]) ?? []);
  },
});

export const pairOf = <T>(item: Shape<T>, example: string): Shape<[T, T]> => ({
  json: { type: 'array', items: item.json, minItems: 2, maxItems: 2 },
  read(node, reading) {
    const [first, second, third] = node.type === 'list' ? node.items : [];
    if (!first || !second || third) throw new Problem(node.line, `${reading.what} must be a pair, like ${example}.`);
    return [item.read(first, reading), item.read(second, reading)];
  },
});

function entriesOf(node: Node, { what, problems }: Reading, fold: (key: string) => string): Entry[] {
  if (node.type === 'empty') return [];
  if (node.type !== 'map') throw mismatch(node, what, 'a map of keys and values');
  const seen = new Map<string, Entry>();
  for (const entry of node.entries) {
    const first = seen.get(fold(entry.key));
    if (first) problems.add(entry.line, `${shown(entry.key)} is already on line ${first.line}.`);
    else seen.set(fold(entry.key), entry);
  }
  return [...seen.values()];
}

export interface Named<T> {
  readonly name: string;
  readonly line: number;
  readonly value: T;
}

/** A map whose keys the user chooses. Two that `fold` makes alike are a mistake. */
export const named = <T>(noun: string, item: Shape<T>, fold = nameKey): Shape<Named<T>[]> => ({
  json: { type: 'object', additionalProperties: item.json },
  read: (node, reading) =>
    entriesOf(node, reading, fold).flatMap(
      ({ key, line, value }) =>
        reading.problems.attempt(line, () => [
          { name: key, line, value: item.read(value, { ...reading, what: `The ${noun} ${shown(key)}` }) },
        ]) ?? [],
    ),
});

export type Keys = Readonly<Record<string, Shape<unknown>>>;
/** `lines` has the line of each key that was given. */
export type Values<K extends Keys> = { readonly [Key in keyof K]?: Read<K[Key]> } & {
  readonly lines: { readonly [Key in keyof K]?: number };
};

interface Rules<K> {
  readonly required?: readonly (keyof K & string)[];
  /** What to say of a key that is not one of these, in place of a guess. */
  readonly hint?: (key: string) => string | undefined;
}

/** A map with fixed keys, in any letter case. One with no value counts as left out, and `x-…` is for anchors. */
export const keys = <K extends Keys>(shapes: K, { required = [], hint }: Rules<K> = {}): Shape<Values<K>> => ({
  json: {
    type: 'object',
    properties: Object.fromEntries(Object.entries(shapes).map(([key, { json }]) => [key, json])),
    patternProperties: { '^x-': {} },
    additionalProperties: false,
    ...(required.length > 0 && { required }),
  },
  read(node, reading) {
    const { problems, what } = reading;
    const [values, lines]: [Record<string, unknown>, Record<string, number>] = [{}, {}];
    const known = Object.keys(shapes);
    for (const { key: typed, line, value } of entriesOf(node, reading, nameKey)) {
      const key = nameKey(typed);
      const shape = known.includes(key) ? shapes[key] : undefined;
      if (shape && value.type !== 'empty') {
        lines[key] = line;
        values[key] = problems.attempt(line, () => shape.read(value, { ...reading, what: quoted(key) }));
      } else if (!shape && !key.startsWith('x-')) {
        const advice = hint?.(key) ?? (didYouMean(key, known).trim() || `Its keys are ${known.join(', ')}.`);
        problems.add(line, `${what} has an unknown key ${shown(typed)}. ${advice}`);
      }
    }
    for (const key of required) if (!lines[key]) problems.add(node.line, `${what} needs ${quoted(key)}.`);
    return { ...values, lines } as Values<K>;
  },
});
