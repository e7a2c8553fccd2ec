// What a run may spend and start. Pure: the clock and the runs are given.
import type { AgentSpec } from '../agents/agent.ts';
import { Failure } from '../failure.ts';
import { counted } from '../text.ts';
import { MOST_WIDTH } from './bounds.ts';
import type { Limits, Run } from './run.ts';

const NAMES = { depth: 'depth', width: 'width', tokens: 'token', costUsd: 'cost', minutes: 'time' } as const;
const KEYS = Object.keys(NAMES) as (keyof Limits)[];

export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;

export function limitText(key: keyof Limits, amount: number): string {
  if (key === 'costUsd') return dollars(amount);
  return key === 'minutes' ? counted(amount, 'minute') : amount.toLocaleString('en-US');
}

/** What is not asked for is the ceiling's. Asking for more is refused, so that nobody counts on what they lack. */
export function narrowed(asked: Partial<Limits>, ceiling: Partial<Limits>, defaults: Limits): Limits {
  if ((asked.width ?? 0) > MOST_WIDTH) throw new Failure('refused', `The width limit is never over ${MOST_WIDTH}.`);
  const limits: Limits = { ...defaults };
  for (const key of KEYS) {
    const [wanted, most] = [asked[key], ceiling[key]];
    if (wanted !== undefined && most !== undefined && wanted > most) {
      throw new Failure(
        'refused',
        `A child cannot raise a limit: its parent's ${NAMES[key]} limit is ${limitText(key, most)}.`,
      );
    }
    const amount = wanted ?? Math.min(most ?? Infinity, defaults[key] ?? Infinity);
    if (amount < Infinity) limits[key] = amount;
  }
  return limits;
}

/** Only Claude Code says what it spends in money, and only through its structured interface. */
export const reportsCost = ({ driver, isChat }: AgentSpec): boolean => driver === 'claude' && isChat === true;

export function checkEnforceable(limits: Partial<Limits>, agent: AgentSpec | undefined, title: string): void {
  if (limits.costUsd === undefined || limits.tokens !== undefined || (agent && reportsCost(agent))) return;
  throw new Failure(
    'refused',
    `${title} does not report its cost, so a cost limit alone would not stop it. Set a token limit beside it.`,
  );
}

/** Octopus hears of cost only between turns. Within one, Claude Code itself must stop at what is left. */
export function withCostCap<Spec extends AgentSpec>(agent: Spec, own: Limits, above: readonly Run[]): Spec {
  const left = above.map(({ limits, usage }) => (limits.costUsd ?? Infinity) - (usage.costUsd ?? 0));
  const cap = Math.min(own.costUsd ?? Infinity, ...left);
  return cap < Infinity && reportsCost(agent) ? { ...agent, args: [...agent.args, `--max-budget-usd=${cap}`] } : agent;
}

export const deadlineOf = ({ startedAt, limits }: Run): number =>
  startedAt === undefined || limits.minutes === undefined ? Infinity : startedAt + limits.minutes * 60_000;

/** Which budget is spent, if one is. */
export function spent(run: Run, now: number): string | undefined {
  const { limits, usage } = run;
  for (const key of ['tokens', 'costUsd'] as const) {
    const [most = Infinity, used = 0] = [limits[key], usage[key]];
    if (used >= most)
      return `The ${NAMES[key]} limit of ${limitText(key, most)} was reached: ${limitText(key, used)} used.`;
  }
  if (now >= deadlineOf(run)) return `The time limit of ${limitText('minutes', limits.minutes ?? 0)} was reached.`;
  return undefined;
}

/** Refuses a helper that would be too deep, or one too many among its unfinished `siblings`. */
export function checkRoom(limits: Pick<Limits, 'depth' | 'width'>, depth: number, siblings: number): void {
  if (depth > limits.depth) {
    throw new Failure('refused', `The depth limit of ${limits.depth} allows no helper here. Do this work yourself.`);
  }
  if (siblings >= limits.width) {
    throw new Failure(
      'refused',
      `The width limit of ${limits.width} is reached: that many helpers are unfinished. Gather their results first.`,
    );
  }
}
