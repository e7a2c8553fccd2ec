// What is drawn between two cards: their cable, and all that is waiting on it.
import { hasState, isTerminalCard, type Card, type Lock, type Pair, type Workspace } from '../../core/canvas/model.ts';
import { runsShell } from '../../core/cards/programs.ts';
import type { Job } from '../../core/operations/job.ts';
import type { Request } from '../../core/operations/request.ts';

/** A request that is open, or a call that awaits the user's approval. */
export interface Wait {
  readonly kind: 'request' | 'approval';
  readonly id: number;
  /** Null is the user. */
  readonly from: string | null;
  readonly to: string;
  readonly since: number;
}

export interface Link {
  readonly ends: Pair;
  /** A Maestro reaches cards without one. */
  readonly hasCable: boolean;
  isPaused: boolean;
  /** Oldest first. */
  readonly waits: Wait[];
}

export function waitsOf(requests: readonly Request[], approvals: readonly Job[]): Wait[] {
  const asked = requests.map(({ id, from, to, createdAt }): Wait => ({
    kind: 'request',
    id,
    from,
    to,
    since: createdAt,
  }));
  const held = approvals.flatMap(({ id, caller, createdAt, needs }) =>
    [...new Set(needs.flatMap(({ lock }) => lock ?? []))].map((to): Wait => ({
      kind: 'approval',
      id,
      from: caller,
      to,
      since: createdAt,
    })),
  );
  return [...asked, ...held].sort((a, b) => a.since - b.since);
}

/** Cables first, in their order. Waits that belong to other workspaces are left out. */
export function linksOf({ cards, cables, paused }: Workspace, waits: readonly Wait[]): Link[] {
  const ids = new Set(cards.map(({ id }) => id));
  const links = new Map<string, Link>();
  function linkOf(a: string, b: string, hasCable: boolean): Link | undefined {
    const key = a < b ? `${a} ${b}` : `${b} ${a}`;
    if (a === b || !ids.has(a) || !ids.has(b)) return undefined;
    if (!links.has(key)) links.set(key, { ends: [a, b], hasCable, isPaused: false, waits: [] });
    return links.get(key);
  }
  for (const [a, b] of cables) linkOf(a, b, true);
  for (const { pair } of paused) {
    const link = linkOf(...pair, false);
    if (link) link.isPaused = true;
  }
  for (const wait of waits) linkOf(wait.from ?? '', wait.to, false)?.waits.push(wait);
  return [...links.values()];
}

/** The lock that stands between a card and a shell. A note or a file runs nothing, so it meets none. */
export const lockBetween = (caller: Card, shell: Card): Exclude<Lock, 'free'> | undefined =>
  hasState(caller) && isTerminalCard(shell) && runsShell(shell) && shell.lock !== 'free' ? shell.lock : undefined;

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** An age in its largest unit, and how long it is until that reads differently. */
export function ageOf(ms: number): { text: string; lastsMs: number } {
  const age = Math.max(0, ms);
  const [unit, size] = UNITS.find(([, size]) => age >= size) ?? UNITS[3];
  return { text: `${Math.floor(age / size)}${unit}`, lastsMs: size - (age % size) };
}
