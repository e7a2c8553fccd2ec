import { didYouMean, nameKey } from '../canvas/names.ts';
import { quoted } from '../text.ts';
import type { Named, Text } from './shapes.ts';
import { Problem } from './source.ts';

/** Finds what a team file refers to by name, whatever the letter case. */
export function finder<T>(noun: string, all: readonly Named<T>[]): (reference: Text) => Named<T> {
  const byKey = new Map(all.map((one) => [nameKey(one.name), one]));
  return ({ text, line }) => {
    const found = byKey.get(nameKey(text));
    if (found) return found;
    const names = all.map(({ name }) => name);
    const advice = didYouMean(text, names) || (names.length <= 12 ? ` The ${noun}s are ${names.join(', ')}.` : '');
    throw new Problem(line, `There is no ${noun} ${quoted(text.slice(0, 100))}.${advice}`);
  };
}
