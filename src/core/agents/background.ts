// The reducer's part for work that outlasts a turn, and for the end that is held back meanwhile.
import type { Task, TurnEnd } from './agent.ts';
import type { Hold, OpenTask, Status, Step } from './status.ts';

/** Once its work has ended, an agent has this long to go on. */
export const WAKE_MS = 30_000;
/** A judge that has not spoken by then is taken to say `user`. */
export const VERDICT_MS = 25_000;
/** A shell that has run for this long is taken for a server, which nobody waits for. */
export const SERVER_MS = 15 * 60_000;
const MOST_TASKS = 200;

/** Replaces the tasks of one sort: those that a driver tracks, or those that reports and hooks tell of. */
export function withTasks(status: Status, listed: readonly Task[], isTracked: boolean, now: number): Status {
  const known = new Map(status.tasks.map((task) => [task.id, task]));
  const tasks = [
    ...status.tasks.filter((task) => task.isTracked !== isTracked),
    ...listed.slice(0, MOST_TASKS).map((task) => ({ since: now, ...known.get(task.id), ...task, isTracked })),
  ];
  const hasLost = status.turn !== undefined && status.tasks.some(({ id }) => !tasks.some((task) => task.id === id));
  return { ...status, tasks, mayWake: status.mayWake === true || hasLost };
}

/** A report names a task and gives its title, but only a hook says what kind it is. */
export function withReportedTask(status: Status, id: string, text: string | undefined, now: number): Status {
  if (status.tasks.some((task) => task.id === id)) return status;
  // Claude Code's ids start with a letter for the kind.
  const kind = id.startsWith('a') ? 'agent' : id.startsWith('w') ? 'workflow' : 'shell';
  const others = status.tasks.filter(({ isTracked }) => !isTracked);
  return withTasks(status, [...others, { id, kind, text: text ?? 'A task' }], false, now);
}

const givenUpAt = ({ kind, since }: OpenTask): number => (kind === 'shell' ? since + SERVER_MS : Infinity);

export const told = (status: Status, ended: TurnEnd): Step => ({
  status: { ...status, hold: undefined, tasks: status.tasks.map((task) => ({ ...task, isOld: true })) },
  ended,
});

/** Tells the end of a turn, or holds it if the agent may be waiting for its work. */
export function toldOrHeld(status: Status, end: TurnEnd, turn: string | undefined, now: number): Step {
  const running = status.tasks.filter((task) => givenUpAt(task) > now);
  const isPlain = !end.interrupted && end.error === undefined && !end.isCompaction && !status.question;
  if (!isPlain || running.length === 0) return told(status, end);
  // Tests that were started beside a server are what it waits for.
  const fresh = running.filter(({ isOld }) => !isOld);
  const awaited = (fresh.length > 0 ? fresh : running).map(({ id }) => id);
  const number = status.holds + 1;
  return { status: { ...status, holds: number, hold: { number, turn, end, awaited, verdictDue: now + VERDICT_MS } } };
}

const awaitedBy = ({ awaited }: Hold, { tasks }: Status) => tasks.filter(({ id }) => awaited.includes(id));

/** When the held end is told, if nothing happens before. */
export function holdDeadline(status: Status): number | undefined {
  const { hold } = status;
  if (!hold) return undefined;
  const { verdictDue = Infinity, workEndedAt } = hold;
  const limit = workEndedAt === undefined ? Math.max(...awaitedBy(hold, status).map(givenUpAt)) : workEndedAt + WAKE_MS;
  const deadline = Math.min(verdictDue, limit);
  return deadline === Infinity ? undefined : deadline;
}

/** Notes the time at which the awaited work ended. */
export function watchingWork(status: Status, now: number): Status {
  const { hold } = status;
  if (!hold) return status;
  const workEndedAt = awaitedBy(hold, status).length > 0 ? undefined : (hold.workEndedAt ?? now);
  return workEndedAt === hold.workEndedAt ? status : { ...status, hold: { ...hold, workEndedAt } };
}
