import { diffArrays } from 'diff';

/** Past this many changed lines the diff stops looking for what two texts share, which keeps it quick. */
const LONGEST_DIFF = 2000;

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const sameLine = (a: string, b: string) => a.replace(/\r?\n$/, '') === b.replace(/\r?\n$/, '');

export interface Version {
  readonly text: string;
  /** Whether it only added to the version before it. */
  readonly isAddition: boolean;
}

interface Changes {
  /** By line of the base, that line as it now stands; nothing where it was removed. */
  kept: (string | undefined)[];
  /** By line of the base, the lines that were put before it. */
  added: (string[] | undefined)[];
}

function changesFrom(base: string[], other: string[]): Changes {
  // The shared ends first: a long note with a long addition is the common case.
  let [head, tail] = [0, 0];
  const shorter = Math.min(base.length, other.length);
  while (head < shorter && sameLine(base[head]!, other[head]!)) head++;
  while (tail < shorter - head && sameLine(base.at(-1 - tail)!, other.at(-1 - tail)!)) tail++;
  const [before, after] = [base.slice(head, base.length - tail), other.slice(head, other.length - tail)];
  const parts = diffArrays(before, after, { comparator: sameLine, maxEditLength: LONGEST_DIFF }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];

  const changes: Changes = { kept: other.slice(0, head), added: [] };
  for (const { value, added, removed } of parts) {
    if (added) changes.added[changes.kept.length] = value;
    else for (const line of value) changes.kept.push(removed ? undefined : line);
  }
  for (const line of other.slice(other.length - tail)) changes.kept.push(line);
  return changes;
}

const sharedLines = (base: string, other: string): number =>
  changesFrom(linesOf(base), linesOf(other)).kept.filter((line) => line !== undefined).length;

/** Which of a note's versions, oldest first, an editor started from when it saved `edited`. */
export function likelyBase(versions: readonly Version[], edited: string): string {
  // An exact earlier text is the user undoing something.
  if (versions.some(({ text }) => text === edited)) return versions.at(-1)?.text ?? '';
  const shared = versions.map(({ text }) => sharedLines(text, edited));
  let at = shared.lastIndexOf(Math.max(...shared));
  // An addition of which no line is left was either never seen or deleted. Keeping it is the mistake that loses nothing.
  while (at > 0 && versions[at]?.isAddition && shared[at - 1] === shared[at]) at--;
  return versions[at]?.text ?? '';
}

/** Applies two edits of `base`, line by line. Where both changed one place, both versions stay, `mine` first. */
export function merge(base: string, mine: string, theirs: string): string {
  if (theirs === base || theirs === mine) return mine;
  if (mine === base) return theirs;
  const lines = linesOf(base);
  const [a, b] = [changesFrom(lines, linesOf(mine)), changesFrom(lines, linesOf(theirs))];
  const merged: string[][] = [];
  for (let at = 0; at <= lines.length; at++) {
    const [fromA = [], fromB = [], line] = [a.added[at], b.added[at], a.kept[at]];
    merged.push(fromA, fromA.join('') === fromB.join('') ? [] : fromB);
    if (line !== undefined && b.kept[at] !== undefined) merged.push([line]);
  }
  const all = merged.flat();
  return all.map((line, at) => (at < all.length - 1 && !line.endsWith('\n') ? `${line}\n` : line)).join('');
}
