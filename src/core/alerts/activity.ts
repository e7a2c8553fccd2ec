// What the agents are doing now, and did in the last hour.
import type { Agent } from '../agents/agent.ts';
import { counted } from '../text.ts';
import type { Minute } from './alert.ts';

const MINUTE_MS = 60_000;
const MINUTES = 60;

export function activityOf({ tasks = [], isInBackground, conversation }: Agent, host?: string): string {
  const progress = tasks.find(({ kind }) => kind === 'workflow')?.progress;
  if (progress) return `Workflow · ${progress.done}/${progress.total} agents`;
  if (!isInBackground && host !== undefined) return `Working on ${host}`;
  if (!isInBackground) return conversation ? 'Working in the chat' : 'Working in the terminal';
  const counts = (['workflow', 'agent', 'shell'] as const).flatMap((kind) => {
    const count = tasks.filter((task) => task.kind === kind).length;
    return count > 0 ? counted(count, kind) : [];
  });
  return `${counts.join(', ') || 'Working'} in the background`;
}

type Counts = Pick<Minute, 'working' | 'waiting'>;

const minuteOf = (at: number): number => at - (at % MINUTE_MS);

/** Adds up time when the counts change or are read, so it needs no timer. */
export class Hour {
  /** By the minute's start. Its counts are in milliseconds. */
  readonly #sums = new Map<number, { working: number; waiting: number; costUsd?: number }>();
  #counts: Counts = { working: 0, waiting: 0 };
  #until = 0;

  count(counts: Counts, now: number): void {
    const { working, waiting } = this.#counts;
    const oldest = minuteOf(now) - (MINUTES - 1) * MINUTE_MS;
    for (let from = Math.max(this.#until, oldest), to; from < now && working + waiting > 0; from = to) {
      to = Math.min(now, minuteOf(from) + MINUTE_MS);
      const sum = this.#sum(from);
      sum.working += working * (to - from);
      sum.waiting += waiting * (to - from);
    }
    for (const at of this.#sums.keys()) if (at < oldest) this.#sums.delete(at);
    [this.#counts, this.#until] = [counts, now];
  }

  spend(costUsd: number, now: number): void {
    const sum = this.#sum(now);
    sum.costUsd = (sum.costUsd ?? 0) + costUsd;
  }

  /** Oldest first. The last is the minute that is under way. */
  minutes(now: number): Minute[] {
    this.count(this.#counts, now);
    return Array.from({ length: MINUTES }, (_, index) => {
      const at = minuteOf(now) - (MINUTES - 1 - index) * MINUTE_MS;
      const { working = 0, waiting = 0, ...cost } = this.#sums.get(at) ?? {};
      const length = Math.max(1, Math.min(MINUTE_MS, now - at));
      return { at, working: working / length, waiting: waiting / length, ...cost };
    });
  }

  #sum(at: number) {
    if (!this.#sums.has(minuteOf(at))) this.#sums.set(minuteOf(at), { working: 0, waiting: 0 });
    return this.#sums.get(minuteOf(at))!;
  }
}
