// Gives a team's tasks to its cards: in `needs` order, side by side where they can be, and one at a time for each card.
import type { Card } from '../canvas/model.ts';
import type { Core } from '../core.ts';
import { Emitter, Owner, until } from '../events.ts';
import { EXIT, Failure, messageOf } from '../failure.ts';
import type { Run } from '../runs/run.ts';
import { quoted } from '../text.ts';
import type { Refusal } from './approver.ts';
import { outcomeOf, overturned, skipped, spentBy, unstarted } from './outcome.ts';
import type { Plan, TeamTask } from './plan.ts';
import type { Spent, TaskOutcome, TeamEvent } from './progress.ts';
import { Recheck } from './recheck.ts';
import type { Team } from './team.ts';
import { fillCommand, fillText } from './template.ts';

export interface Options {
  /** Its reason is the reason of the tasks that it cuts short. */
  readonly signal?: AbortSignal;
  /** A task with nothing to check fails. */
  readonly strict?: boolean;
  /** From `openGroup`, for limits that began to count earlier. */
  readonly group?: Run;
  readonly onEvent?: (event: TeamEvent) => void;
}

export interface TeamOutcome {
  /** In the team's order. */
  readonly tasks: readonly TaskOutcome[];
  readonly exitCode: number;
  /** What stopped the whole team, if anything did. */
  readonly reason?: string;
  readonly usage: Spent;
}

interface Turn {
  readonly task: TeamTask;
  readonly refused: Refusal[];
  run?: Run['id'];
}

class Schedule {
  readonly #outcomes = new Map<string, TaskOutcome>();
  readonly #results = new Map<string, string>();
  readonly #dependents = new Map<string, TeamTask[]>();
  /** By task, how many of its needs are yet to pass. */
  readonly #unmet = new Map<string, number>();
  /** By card name, like `#working`. */
  readonly #ready = new Map<string, TeamTask[]>();
  readonly #working = new Map<string, Turn>();
  readonly #stepped = new Emitter();
  /** By task, the runs that it had before a restart. */
  readonly #given: ReadonlyMap<string, Run>;
  /** Those that must still hold at the end. */
  readonly #verified = new Map<TeamTask, Run>();
  /** Cards whose program may have been ended for a task's own limit. */
  readonly #cutShort = new Set<string>();
  #hasMetLimit = false;

  constructor(
    private readonly plan: Plan,
    private readonly core: Core,
    private readonly group: Run['id'],
    private readonly options: Options,
  ) {
    this.#given = new Map(core.runs.children(group).flatMap((run) => (run.kind === 'task' ? [[run.name, run]] : [])));
    for (const task of plan.tasks) {
      const needs = new Set(task.needs);
      this.#unmet.set(task.id, needs.size);
      for (const need of needs) append(this.#dependents, need, task);
      if (needs.size === 0) append(this.#ready, task.to, task);
    }
  }

  async run(): Promise<TeamOutcome> {
    const { runs, approver, journal } = this.core;
    const { signal, onEvent } = this.options;
    const owner = new Owner();
    const abort = () => void runs.kill(this.group, messageOf(signal?.reason)).catch(journal.report);
    signal?.addEventListener('abort', abort);
    owner.own(
      () => signal?.removeEventListener('abort', abort),
      approver.refused.on((refusal) => this.#working.get(refusal.card)?.refused.push(refusal)),
      runs.noted.on(({ run, what }) => {
        const turn = [...this.#working.values()].find((one) => one.run === run.id);
        const isAboutChecks = run.task.checks.length > 0 && (run.claim ?? run.attempt > 1);
        if (turn && isAboutChecks && !run.result) onEvent?.({ type: 'task-note', task: turn.task.id, text: what });
      }),
    );
    if (signal?.aborted) abort();
    const recheck = new Recheck(this.core);
    await recheck.begin(this.plan.tasks.flatMap(({ to, checks }) => (checks.length > 0 ? this.plan.cards[to]! : [])));
    this.#startReady();
    await until([this.#stepped], () => this.#working.size === 0, {});
    for (const [task, run] of this.#verified) if (!this.#whyStopped) await this.#confirm(task, run, recheck);
    owner.dispose();

    const reason = this.#whyStopped;
    for (const task of this.plan.tasks)
      if (!this.#outcomes.has(task.id)) this.#record(skipped(task, reason ?? 'It was never started.'));
    const tasks = this.plan.tasks.flatMap(({ id }) => this.#outcomes.get(id) ?? []);
    const group = runs.get(this.group);
    const hasFailed = reason !== undefined || tasks.some(({ status }) => status !== 'passed');
    const exitCode = this.#hasMetLimit || group?.result?.status === 'limit' ? EXIT.timeout : Number(hasFailed);
    if (!group?.result) await runs.close(this.group);
    return { tasks, exitCode, reason, usage: spentBy(group) };
  }

  get #whyStopped(): string | undefined {
    const { signal } = this.options;
    const result = this.core.runs.get(this.group)?.result;
    return signal?.aborted ? messageOf(signal.reason) : result && (result.reason ?? result.status);
  }

  #startReady(): void {
    for (const [card, queue] of this.#ready) {
      if (this.#whyStopped || this.#working.size >= (this.plan.concurrency ?? Infinity)) return;
      const task = this.#working.has(card) ? undefined : queue.shift();
      if (queue.length === 0) this.#ready.delete(card);
      if (task) void this.#carryOut(task);
    }
  }

  async #carryOut(task: TeamTask): Promise<void> {
    const turn: Turn = { task, refused: [] };
    this.#working.set(task.to, turn);
    this.options.onEvent?.({ type: 'task-started', task: task.id, card: task.to });
    const outcome = await this.#attempt(turn).catch((error: unknown) => unstarted(task, messageOf(error)));
    this.#working.delete(task.to);
    this.#record({ ...outcome, refused: turn.refused });
    if (outcome.status === 'passed') this.#release(task, outcome.result);
    else if (!this.#whyStopped) this.#skipAfter(task);
    this.#startReady();
    this.#stepped.emit();
  }

  async #attempt(turn: Turn): Promise<TaskOutcome> {
    const { runs } = this.core;
    const { task } = turn;
    turn.run = (this.#given.get(task.id) ?? (await this.#give(task))).id;
    const run = await runs.ended(turn.run, {});
    this.#hasMetLimit ||= run.result?.status === 'limit';
    if (run.result?.snapshot) this.#verified.set(task, run);
    const outcome = outcomeOf(task, run, this.options.strict);
    if (run.result?.status !== 'killed' && run.result?.status !== 'limit') return outcome;
    this.#cutShort.add(task.to);
    return { ...outcome, reason: this.#whyStopped ?? outcome.reason };
  }

  async #give({ id, to, prompt, checks, criteria, protect, retries, minutes, interim }: TeamTask): Promise<Run> {
    const { runs, cards, canvas } = this.core;
    const card = canvas.card(this.plan.cards[to]!);
    if (!card) throw new Failure('failed', `${quoted(to)} was closed.`);
    if (this.#cutShort.delete(to) && cards.state(card.id) === 'exited') await cards.reconnect(card.id);
    const work = {
      text: fillText(prompt, this.#results),
      checks: checks.map((check) => fillCommand(check, this.#results)),
      ...{ criteria, protect, retries, mustLast: !interim },
    };
    return runs.start(card, work, { parent: this.group, name: id, ...(minutes && { limits: { minutes } }) });
  }

  async #confirm(task: TeamTask, run: Run, recheck: Recheck): Promise<void> {
    const before = this.#outcomes.get(task.id)!;
    try {
      const found = await recheck.of(run, (text) => this.options.onEvent?.({ type: 'task-note', task: task.id, text }));
      if (!found) return;
      const { verified, reason, checks } = outcomeOf(task, found.again);
      const hint = 'If a later task is meant to undo this, give this one "interim: true".';
      this.#record(verified ? before : overturned(before, `${found.why} ${reason} ${hint}`, checks));
    } catch (error) {
      this.#record(overturned(before, `It could not be checked at the end: ${messageOf(error)}`));
    }
  }

  #release({ id }: TeamTask, result: string): void {
    this.#results.set(id, result);
    for (const next of this.#dependents.get(id) ?? []) {
      this.#unmet.set(next.id, this.#unmet.get(next.id)! - 1);
      if (this.#unmet.get(next.id) === 0) append(this.#ready, next.to, next);
    }
  }

  #skipAfter(failed: TeamTask): void {
    const lost = [failed];
    for (const { id } of lost) {
      for (const next of this.#dependents.get(id) ?? []) {
        if (this.#outcomes.has(next.id)) continue;
        this.#record(skipped(next, `It needs ${id}, which ${id === failed.id ? 'failed' : 'was skipped'}.`));
        lost.push(next);
      }
    }
  }

  #record(outcome: TaskOutcome): void {
    const { id, status, verified, reason, seconds } = outcome;
    this.#outcomes.set(id, outcome);
    this.options.onEvent?.({ type: 'task-ended', task: id, status, verified, reason, seconds });
  }
}

function append(lists: Map<string, TeamTask[]>, key: string, task: TeamTask): void {
  if (!lists.get(key)?.push(task)) lists.set(key, [task]);
}

/** The run that holds the team's limits. Its clock starts now. */
export function openGroup({ name, limits }: Team, { runs, home }: Core, workspace: string): Promise<Run> {
  const { minutes, tokens, cost: costUsd, depth, width } = limits;
  // At the desk, the workspace may hold other work.
  const coversWorkspace = home.isTemporary;
  return runs.group({ workspace, name, limits: { minutes, tokens, costUsd, depth, width }, coversWorkspace });
}

/** `cards` has the team's cards by name. Resolves when every task has an outcome. */
export async function runTasks(
  team: Team,
  core: Core,
  cards: ReadonlyMap<string, Card>,
  options: Options = {},
): Promise<TeamOutcome> {
  const [first] = cards.values();
  const group = options.group ?? (await openGroup(team, core, core.canvas.locate(first?.id ?? '')?.workspace.id ?? ''));
  const ids = Object.fromEntries([...cards].map(([name, { id }]) => [name, id]));
  const plan = { tasks: team.tasks, cards: ids, concurrency: team.limits.concurrency };
  if (!core.home.isTemporary) await core.runs.ledger.change(group.id, { plan });
  return new Schedule(plan, core, group.id, options).run();
}

/** Goes on with a team that the last server left at work. */
export const resumeTasks = (plan: Plan, core: Core, group: Run['id']): Promise<TeamOutcome> =>
  new Schedule(plan, core, group, {}).run();
