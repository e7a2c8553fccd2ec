import { randomInt } from 'node:crypto';
import { distance } from 'fastest-levenshtein';
import { Failure } from '../failure.ts';
import { quoted } from '../text.ts';

export const LONGEST_NAME = 100;
/** Consonants and digits: an id spells no word, and so is never somebody's card name. */
const ID_LETTERS = 'bcdfghjkmnpqrstvwxz';
const ID_CHARACTERS = `${ID_LETTERS}23456789`;

/** Names match without regard to case, Unicode form or spacing. Going through upper case folds ß and final sigma. */
export const nameKey = (name: string): string =>
  name.normalize('NFKC').toUpperCase().toLowerCase().normalize('NFKC').replace(/\s+/g, ' ').trim();

export const sameName = (a: string, b: string): boolean => nameKey(a) === nameKey(b);

export function checkedName(given: string): string {
  const name = given.normalize('NFC').trim();
  const refuse = (why: string) => new Failure('usage', `A name ${why}. Choose another.`);
  if (!/[^\p{Cf}\s]/u.test(name)) throw refuse('cannot be empty');
  if (name.length > LONGEST_NAME) throw refuse(`can have at most ${LONGEST_NAME} characters`);
  if (/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u.test(name)) throw refuse('cannot hold line breaks or control characters');
  if (name.startsWith('#')) throw refuse('cannot start with "#", which marks an id');
  return name;
}

/** `base`, or `base 2`, `base 3`… */
export function unusedName(base: string, taken: readonly { name: string }[]): string {
  const keys = new Set(taken.map(({ name }) => nameKey(name)));
  let name = base;
  for (let number = 2; keys.has(nameKey(name)); number++) name = `${base} ${number}`;
  return name;
}

/** A name made from a file's or folder's, which may hold anything. */
export const nameFrom = (text: string, fallback: string): string =>
  text
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .replace(/^[#\s]+/, '')
    .slice(0, LONGEST_NAME - 10)
    .trim() || fallback;

/** Up to three names that `wanted` may be a slip for, likeliest first. */
export function nearest<Name extends string>(wanted: string, names: readonly Name[]): Name[] {
  const key = nameKey(wanted.slice(0, LONGEST_NAME));
  const gap = (other: string) => (other.includes(key) || key.includes(other) ? 1 : distance(key, other));
  return names
    .map((name) => ({ name, gap: gap(nameKey(name)) }))
    .filter(({ gap }) => gap <= Math.max(Math.min(2, key.length - 1), key.length / 3))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 3)
    .map(({ name }) => name);
}

export function didYouMean(wanted: string, names: readonly string[]): string {
  const near = nearest(wanted, names);
  return near.length > 0 ? ` Did you mean ${near.map(quoted).join(' or ')}?` : '';
}

export function randomId(): string {
  const pick = (from: string) => from.charAt(randomInt(from.length));
  return pick(ID_LETTERS) + Array.from({ length: 4 }, () => pick(ID_CHARACTERS)).join('');
}
