import type { Card, Workspace } from '../canvas/model.ts';
import { didYouMean, sameName } from '../canvas/names.ts';
import type { Core, OpenRecords } from '../core.ts';
import { allows, isWithin, toolsOf } from '../definitions/tools.ts';
import type { Dispose } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import type { Limits, Run } from '../runs/run.ts';
import type { Helper, NewTask } from '../runs/terms.ts';
import type { Records } from '../store/records.ts';
import { oneLine, quoted } from '../text.ts';
import { MISSION_FORMAT, MOST_LINES, MOST_WORKERS, type Mission, type Worker } from './mission.ts';
import { MISSION_PHRASES } from './phrases.ts';

/** A card that is there, or a helper to start. The task's text is its assignment. */
export type NewWorker = { readonly name: string; readonly task: NewTask; readonly owner: Card | null } & (
  { readonly card: Card } | { readonly helper: Helper }
);

export interface NewMission {
  readonly name: string;
  readonly outcome: string;
  readonly workspace: Workspace;
  readonly limits: Partial<Limits>;
  readonly workers: readonly NewWorker[];
}

export const tooMany = (): Failure => new Failure('usage', `A mission has at most ${MOST_WORKERS} workers.`);

/** A few workers on one outcome. Each has a run of its own, below one group, and all share a conversation. */
export class Missions {
  readonly #records: Records<Mission>;
  /** Those whose workers are still being started, and that the first to finish must not end. */
  readonly #forming = new Set<number>();

  constructor(
    open: OpenRecords,
    private readonly core: Core,
  ) {
    this.#records = open(MISSION_FORMAT);
  }

  start(): Dispose {
    const { runs, journal } = this.core;
    const settle = (id: number) => void this.#settle(id).catch(journal.report);
    runs.enrol = (name, run) => this.#enrol(name, run);
    for (const { id, ending } of this.all) if (!ending) settle(id);
    return runs.finished.on(({ mission }) => mission && settle(Number(mission)));
  }

  get all(): Mission[] {
    return this.#records.all();
  }

  /** By its number, or the newest with that name. */
  find(name: string, among: readonly Mission[] = this.all): Mission | undefined {
    return among.find(({ id }) => String(id) === name) ?? among.findLast((one) => sameName(one.name, name));
  }

  unknown(name: string): Failure {
    const near = didYouMean(
      name,
      this.all.map((one) => one.name),
    );
    return new Failure('failed', `There is no mission ${quoted(name)}.${near} "octopus missions list" shows them.`);
  }

  /** The card's own place in a mission. One that a worker's helper has is none. */
  workerIn({ workers }: Mission, card: Card): Worker | undefined {
    return workers.findLast(({ run }) => this.core.runs.get(run)?.card === card.id);
  }

  /** With each worker's owner and result as they are now. */
  current({ id }: Pick<Mission, 'id'>): Mission {
    const { runs, canvas } = this.core;
    const mission = this.#records.get(id)!;
    const workers = mission.workers.map((worker): Worker => {
      const run = runs.get(worker.run);
      if (!run || worker.result) return worker;
      const owner = run.owner && (canvas.card(run.owner)?.name ?? worker.owner);
      if (!run.result) return { ...worker, owner };
      const { status, verified, reason, text } = run.result;
      return { ...worker, owner, result: { status, verified, reason, text } };
    });
    return { ...mission, workers };
  }

  /** If a worker cannot start, the others are stopped. */
  async create({ name, outcome, workspace: given, limits, workers }: NewMission): Promise<Mission> {
    const { runs, canvas } = this.core;
    if (workers.length > MOST_WORKERS) throw tooMany();
    await canvas.edit(given, (same) => same);
    const workspace = canvas.workspace(given.id) ?? canvas.workspaceNamed(given.name);
    const id = this.#records.nextNumber();
    const group = await runs.group({ workspace: workspace.id, name, limits, mission: String(id) });
    const mission = { id, name, outcome, workspace: workspace.id, run: group.id, createdAt: Date.now() };
    this.#forming.add(id);
    try {
      await this.#records.put({ ...mission, workers: [], conversation: [] });
      for (const worker of workers) {
        const task = { ...worker.task, text: this.#briefing(this.current(mission), worker, workers) };
        const terms = { parent: group.id, owner: worker.owner, asker: null, name: worker.name };
        const run = await ('card' in worker
          ? runs.start(worker.card, task, terms)
          : runs.spawn({ ...worker.helper, workspace }, task, terms));
        await this.#add(id, run, worker.task.text);
      }
    } catch (error) {
      await runs.kill(group.id, `A worker could not start: ${messageOf(error)}`);
      throw error;
    } finally {
      this.#forming.delete(id);
      await this.#settle(id);
    }
    return this.current(mission);
  }

  /** Gives the names of those who are sent it. `by` is a worker's card, or null for the user. */
  async say({ id }: Mission, by: Card | null, text: string, isDecision: boolean): Promise<string[]> {
    const { runs, canvas, notices } = this.core;
    const mission = this.#open(this.current({ id }));
    if (by && mission.conversation.length >= MOST_LINES)
      throw new Failure('refused', `Mission ${id} has had its ${MOST_LINES} messages. Finish with what you know.`);
    const speaker = by && this.workerIn(mission, by);
    const line = { at: Date.now(), from: speaker?.name ?? 'the user', run: speaker?.run, text, isDecision };
    await this.#records.update(id, { conversation: [...mission.conversation, line] });
    // As with `ask`, an agent does not get to instruct one that can do more. That one reads it in `missions show`.
    const mayTell = (card: Card) => allows(toolsOf(by), 'SendMessage') || isWithin(toolsOf(card), toolsOf(by));
    const hearers = mission.workers.flatMap(({ name, run, result }) => {
      const card = canvas.card(runs.get(run)?.card ?? '');
      const isAtWork = !result && runs.get(run)?.startedAt !== undefined;
      return card && isAtWork && card.id !== by?.id && mayTell(card) ? { name, card } : [];
    });
    const from = speaker ? quoted(speaker.name) : this.core.settings.phrases(canvas.workspace(mission.workspace)).user;
    const said = `${this.#phrases(mission).said(id, from, isDecision)}\n${text.replace(/^/gm, '│ ')}`;
    await Promise.all(
      hearers.map(({ card }) => notices.post(card.id, `mission ${id} ${mission.conversation.length}`, said)),
    );
    return hearers.map(({ name }) => name);
  }

  #phrases({ workspace }: Mission) {
    const { settings, canvas } = this.core;
    return MISSION_PHRASES[settings.of(canvas.workspace(workspace)).language];
  }

  #briefing(mission: Mission, worker: NewWorker, all: readonly NewWorker[]): string {
    const say = this.#phrases(mission);
    const others = all.filter((one) => one !== worker).map(({ name, task }) => `- ${name}: ${oneLine(task.text)}`);
    return [
      `${say.outcome(mission.id)}\n${mission.outcome}`,
      `${say.assignment}\n${worker.task.text}`,
      ...(others.length > 0 ? [[say.others, ...others].join('\n')] : []),
      say.howToTalk(mission.id),
    ].join('\n\n');
  }

  #open(mission: Mission): Mission {
    if (mission.ending) throw new Failure('failed', `Mission ${mission.id} has ended: ${mission.ending.status}.`);
    return mission;
  }

  #add(id: number, run: Run, assignment: string): Promise<void> {
    const worker = {
      name: run.name,
      run: run.id,
      assignment,
      owner: this.core.canvas.card(run.owner ?? '')?.name ?? null,
    };
    return this.#records.update(id, { workers: [...this.current({ id }).workers, worker] });
  }

  async #enrol(name: string, run: Run): Promise<{ mission: string; parent: number }> {
    const { runs, notices } = this.core;
    const mission = this.find(
      name,
      this.all.filter(({ workspace }) => workspace === run.workspace),
    );
    if (!mission) throw this.unknown(name);
    const { id, workers, outcome } = this.#open(mission);
    const place = { mission: String(id), parent: mission.run };
    if (workers.some((worker) => worker.run === run.id)) return place;
    if (workers.length >= MOST_WORKERS) throw tooMany();
    const left = this.all.find((other) => other.workers.some((worker) => worker.run === run.id));
    const above = runs.get(run.parent ?? 0);
    if (above?.kind === 'group' && !left)
      throw new Failure('failed', `Run ${run.id} is a task of ${quoted(above.name)}, whose limits go on holding it.`);
    const assignment = left?.workers.find((worker) => worker.run === run.id)?.assignment ?? run.task.text;
    const say = this.#phrases(mission);
    await Promise.all([
      this.#add(id, run, assignment),
      runs.ledger.change(run.id, place, `It joined mission ${id}.`),
      left && this.#records.update(left.id, { workers: left.workers.filter((worker) => worker.run !== run.id) }),
      run.card && notices.post(run.card, 'mission', `${say.outcome(id)}\n${outcome}\n\n${say.howToTalk(id)}`),
    ]);
    if (left) await this.#settle(left.id);
    return place;
  }

  /** Stores the results that are in, and ends the mission with the last of them. */
  async #settle(id: number): Promise<void> {
    const { runs } = this.core;
    if (!this.#records.get(id) || this.#forming.has(id)) return;
    const { workers, run } = this.current({ id });
    const result = runs.get(run)?.result;
    const ending = result && { status: result.status, verified: result.verified };
    await this.#records.witness(id, { workers, ...(ending && { ending }) });
    if (!ending && workers.length > 0 && workers.every((worker) => worker.result)) await runs.close(run);
  }
}
