import type { AgentSpec } from '../agents/agent.ts';
import { DRIVERS } from '../agents/drivers.ts';
import { changeCard, connect, disconnect } from '../canvas/edits.ts';
import type { Card, Workspace } from '../canvas/model.ts';
import { nameFrom, unusedName } from '../canvas/names.ts';
import { until, type Dispose, type Events } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import type { Jobs } from '../operations/jobs.ts';
import type { Notices } from '../operations/notices.ts';
import type { Request } from '../operations/request.ts';
import type { Records } from '../store/records.ts';
import { oneLine, quoted } from '../text.ts';
import { Course, type RunServices } from './course.ts';
import { Ledger } from './ledger.ts';
import { checkEnforceable, withCostCap } from './limits.ts';
import type { Place } from './protect.ts';
import { Results } from './results.ts';
import type { Claim, EndedRun, Run, RunState } from './run.ts';
import { draftRun, type Helper, type NewTask, type Terms } from './terms.ts';
import { watchCards } from './watch.ts';

const titleOf = ({ driver }: AgentSpec) => DRIVERS.find(({ name }) => name === driver)?.title ?? 'That program';

/** Every recruit's, helper's and team's task: what it was, what it spent, and whether Octopus could verify its result. */
export class Runs {
  readonly ledger: Ledger;
  readonly results: Results;
  /** Makes a run a worker of the mission so named, or says why it cannot be one. Whoever keeps missions sets this. */
  enrol?: (mission: string, run: Run) => Promise<Pick<Run, 'mission' | 'parent'>>;
  readonly #course: Course;

  constructor(
    records: Records<Run>,
    private readonly services: RunServices & { readonly jobs: Jobs; readonly notices: Notices },
  ) {
    this.ledger = new Ledger(records, services.journal);
    this.results = new Results(this.ledger, services);
    this.#course = new Course(this.ledger, services);
  }

  /** Carries the id. */
  get changed(): Events<number> {
    return this.ledger.changed;
  }

  get finished(): Events<EndedRun> {
    return this.#course.finished;
  }

  get noted(): Events<{ run: Run; what: string }> {
    return this.ledger.noted;
  }

  /** Call it before the cards are restored. */
  watch(): Dispose {
    return watchCards(this.ledger, this.#course, this.services, (card) => this.budgetOf(card));
  }

  /** Goes on with the runs that the last server left. */
  restore(): void {
    const { canvas, cards, journal } = this.services;
    for (const run of this.all()) {
      const hasCard = canvas.card(run.card ?? '') !== undefined;
      if (run.result) {
        if (run.kind === 'helper' && run.card && hasCard && !run.isDetached)
          cards.close(run.card).catch(journal.report);
      } else if (run.kind !== 'group' && !hasCard) void this.kill(run.id, 'Its card is gone.');
      else if (run.startedAt) this.#course.pickUp(run.id);
      else this.#course.advance(run);
    }
  }

  stop(): Promise<void> {
    return this.#course.stop();
  }

  get(id: number): Run | undefined {
    return this.ledger.get(id);
  }

  all(): Run[] {
    return this.ledger.all();
  }

  children(id: number): Run[] {
    return this.ledger.children(id);
  }

  /** The run that a card is on. */
  of(card: string): Run | undefined {
    return this.ledger.firstOf(card);
  }

  /** The run in which a card's spending and helpers count: its own, its recruiter's, or its whole workspace's. */
  budgetOf(card: string): Run | undefined {
    const placed = this.services.canvas.locate(card);
    const { recruiter } = placed?.card ?? {};
    return (
      this.of(card) ??
      (recruiter ? this.budgetOf(recruiter) : undefined) ??
      this.ledger.ofKind('group').find((group) => group.coversWorkspace && group.workspace === placed?.workspace.id)
    );
  }

  stateOf(run: Run): RunState {
    if (run.result) return run.result.status;
    if (!run.startedAt) return 'queued';
    return run.claim ? 'checking' : this.waitsFor(run) === undefined ? 'working' : 'waiting';
  }

  /** What the user is asked on its behalf. */
  waitsFor({ card, question, result }: Run): string | undefined {
    if (result || !card) return undefined;
    const { cards, jobs } = this.services;
    const approval = jobs.approvals().find(({ caller }) => caller === card);
    return question ?? cards.program(card)?.agent?.waitingFor ?? approval?.needs[0]?.reason;
  }

  /** Whether the end of a card's turn is not that of its run, because an answer or new instructions are to come. */
  isPaused(card: string): boolean {
    const own = this.of(card);
    const isSteered = () => this.services.notices.letters().some(({ to, state }) => to === card && state === 'queued');
    return own !== undefined && (own.question !== undefined || isSteered());
  }

  /** Whether a result is yet to reach the card. */
  isAwaitedBy(card: string): boolean {
    return this.ledger.ownedBy(card).some(({ kind }) => kind !== 'recruit') || this.results.isDueTo(card);
  }

  /** Gives the run as it is when it has ended, or when the wait has. */
  async ended(id: number, limits: { timeoutMs?: number; signal?: AbortSignal } = {}): Promise<Run> {
    let run = this.#known(id);
    await until([this.finished], () => this.#course.isOver((run = this.get(id) ?? run)), limits);
    return this.get(id) ?? run;
  }

  /** A parent with no card, which holds limits for the runs below it. `close` ends it. */
  group(terms: Terms & { workspace: string; name: string; coversWorkspace?: boolean }): Promise<Run> {
    const { workspace, name, coversWorkspace } = terms;
    return this.#enter({ ...this.#draft('group', workspace, { text: name }, terms), name, coversWorkspace });
  }

  /** Gives a card a task, as a request. A card has one at a time, and the others wait in order. */
  async start(card: Card, task: NewTask, terms: Terms = {}): Promise<Run> {
    const draft = this.#draftFor('task', card, task, terms);
    checkEnforceable(draft.limits, card.kind === 'agent' ? card.agent : undefined, quoted(card.name));
    return this.#enter(draft);
  }

  /** Runs a verified task's checks again, as a run of their own. Its agent is not told. */
  checkAgain({ id, name, parent, task, baseline, ...run }: Run): Promise<Run> {
    const again = { text: `Check run ${id} again.`, checks: task.checks, protect: task.protect };
    const draft = this.#draft('task', run.workspace, again, { parent: parent ?? undefined });
    const fields = { name: `${name} (again)`, card: run.card, driver: run.driver, rechecks: id, baseline };
    return this.#enter({ ...draft, ...fields, claim: { text: '', evidence: {} } });
  }

  /** Where its checks run. */
  placeOf(run: Pick<Run, 'card' | 'name'>, signal: AbortSignal): Place {
    return this.#course.placeOf(run, signal);
  }

  /** Follows the first request to a recruit as a run. */
  adopt({ id, text }: Pick<Request, 'id' | 'text'>, recruit: Card, owner: Card): Promise<Run> {
    return this.#enter({ ...this.#draftFor('recruit', recruit, { text }, { owner }), request: id });
  }

  /** Throws if the limits allow no such helper. */
  admit(workspace: string, terms: Terms): void {
    this.#draft('helper', workspace, { text: '' }, terms);
  }

  /** Makes a card that takes no pane and lasts as long as its run. */
  async spawn(helper: Helper, task: NewTask, terms: Terms = {}): Promise<Run> {
    const { canvas, cards } = this.services;
    const { workspace, agent, dir, machine, env, definition, role, instructions, cables = [], isDetached } = helper;
    const { create = (...order) => cards.create(...order) } = helper;
    const draft = this.#draft('helper', workspace.id, task, terms);
    checkEnforceable(draft.limits, agent, titleOf(agent));
    const capped = withCostCap(agent, draft.limits, this.ledger.lineOf(this.ledger.get(draft.parent)));
    const taken = [...(canvas.workspace(workspace.id) ?? workspace).cards, ...this.ledger.ofKind('helper')];
    const name = unusedName(nameFrom(helper.name ?? terms.name ?? definition ?? '', 'Helper'), taken);
    const fields = { ...draft, name, definition, driver: agent.driver, lent: [...cables], isDetached };
    // It holds its place from here on, while its card is being made.
    const { id } = await this.#enter(fields);
    try {
      const recruiter = draft.owner ?? undefined;
      const made = { kind: 'agent', name, dir, machine, role, instructions, recruiter, isMaestro: false } as const;
      const cabled = [...(recruiter ? [recruiter] : []), ...cables];
      const card = await create(workspace, { ...made, agent: capped }, env, cabled, (card) =>
        this.ledger.change(id, { card }),
      );
      // Of two first edits for one folder, only one makes the workspace.
      await this.ledger.change(id, { workspace: canvas.locate(card.id)?.workspace.id ?? workspace.id });
      if (this.get(id)?.result) await cards.close(card.id);
    } catch (error) {
      const ended = this.#course.end(id, { status: 'failed', reason: `It could not start: ${messageOf(error)}` });
      await Promise.all([ended, this.ledger.change(id, { mail: 'done' })]);
      throw error;
    }
    this.#course.advance(this.get(id));
    return this.#known(id);
  }

  /** An agent's word on its own run. */
  async done(card: Card, claim: Claim, hasFailed: boolean): Promise<Run> {
    const { requests } = this.services;
    const run = this.of(card.id);
    const request = requests.get(run?.request ?? 0);
    // A second `done` for one task must not end the next, which the agent has yet to see. A success can be taken back.
    if (!run || !request || request.mail === 'queued' || (run.claim && !hasFailed))
      throw new Failure('failed', 'You have no task that waits for its result.');
    const stray = Object.keys(claim.evidence).find((number) => !run.task.criteria[Number(number) - 1]);
    if (stray) throw new Failure('usage', `There is no criterion ${stray}: your task has ${run.task.criteria.length}.`);
    const reason = `It reported a failure: ${oneLine(claim.text.slice(0, 300))}`;
    // Not awaited: the end of a helper is also the end of this call.
    if (hasFailed) void this.#course.end(run.id, { status: 'failed', reason, text: claim.text });
    else {
      // First, so that the run does not take the bare reply for all that was said.
      this.#course.claim(run.id, claim);
      await requests.end(request, 'reply', claim.text);
    }
    return run;
  }

  /** Ends a group. It is verified if all its children are. */
  close(id: number): Promise<void> {
    const results = this.children(id).map(({ result }) => result);
    const isDone = results.every((result) => result?.status === 'done');
    const verified = results.length > 0 && results.every((result) => result?.verified);
    const reason = verified ? undefined : `Not all of its runs ${isDone ? 'were verified' : 'finished well'}.`;
    return this.#course.end(id, { status: isDone ? 'done' : 'failed', verified, reason });
  }

  /** Ends its children too. The record stays. */
  kill(id: number, reason = 'It was killed.'): Promise<void> {
    return this.#course.end(id, { status: 'killed', reason });
  }

  /** A chat's turn is interrupted for it. Any other agent gets it when its turn ends. */
  async steer(id: number, text: string, by: Card | null = null): Promise<void> {
    const { notices, cards } = this.services;
    const run = this.#open(id);
    if (!run.card) throw new Failure('failed', `Run ${id} has no agent of its own. Steer one of its children.`);
    if (run.claim) throw new Failure('failed', `Run ${id} has given its result, which is being checked.`);
    const said = `${this.#course.phrases(run).steer(id, by?.name)}\n${text}`;
    if (!run.request)
      return this.ledger.change(id, { task: { ...run.task, text: `${run.task.text}\n\n${text}` } }, `Steered: ${text}`);
    const posted = notices.post(run.card, `steer ${crypto.randomUUID()}`, said);
    const agent = cards.program(run.card)?.agent;
    if (agent?.state === 'working' && !agent.isInBackground) agent.conversation?.interrupt();
    await Promise.all([posted, this.ledger.change(id, { question: undefined }, `Steered: ${text}`)]);
  }

  /** Its result goes to `owner`, and what it spends from now on counts in that card's run. Its limits stay. */
  async reassign(id: number, owner: Card, mission?: string): Promise<void> {
    const { canvas, requests } = this.services;
    const run = this.#open(id);
    const placed = canvas.locate(run.card ?? '');
    if (!placed || canvas.locate(owner.id)?.workspace.id !== placed.workspace.id)
      throw new Failure('failed', `Run ${id} has no card in the workspace of ${quoted(owner.name)}.`);
    const budget = this.budgetOf(owner.id);
    const isBelow = (one?: Card): boolean =>
      one !== undefined && (one.id === run.card || isBelow(canvas.card(one.recruiter ?? '')));
    if (isBelow(owner) || this.ledger.lineOf(budget).some((above) => above.id === id))
      throw new Failure('failed', `${quoted(owner.name)} works for run ${id}, and so cannot own it.`);
    const { id: card } = placed.card;
    const asker = run.asker && owner.id;
    // A team's or a mission's limits go on holding it.
    const parent = this.ledger.get(run.parent)?.kind === 'group' ? run.parent : (budget?.id ?? null);
    const change = { owner: owner.id, asker, parent, ...(mission && (await this.enrol?.(mission, run))) };
    const recabled = (workspace: Workspace) => {
      if (run.kind === 'task') return asker ? connect(workspace, card, owner.id) : workspace;
      const moved = changeCard(disconnect(workspace, card, run.owner ?? ''), card, { recruiter: owner.id });
      return connect(moved, card, owner.id);
    };
    await Promise.all([
      this.ledger.change(id, change, `Reassigned to ${quoted(owner.name)}.`),
      asker && run.request && requests.readdress(run.request, owner),
      canvas.edit(placed.workspace, recabled),
    ]);
  }

  #known(id: number): Run {
    const run = this.get(id);
    if (run) return run;
    throw new Failure('failed', `There is no run ${id}. "octopus subagents list" shows them.`);
  }

  #open(id: number): Run {
    const run = this.#known(id);
    if (run.result) throw new Failure('failed', `Run ${id} has ended. ${run.result.reason ?? ''}`.trim());
    return run;
  }

  #draftFor(kind: Run['kind'], card: Card, task: NewTask, terms: Terms) {
    const workspace = this.services.canvas.locate(card.id)?.workspace.id ?? '';
    const driver = card.kind === 'agent' ? card.agent.driver : undefined;
    return { ...this.#draft(kind, workspace, task, terms), name: terms.name ?? card.name, card: card.id, driver };
  }

  #draft(kind: Run['kind'], workspace: string, task: NewTask, terms: Terms) {
    const { owner = null, asker = owner } = terms;
    const above = terms.parent ? this.#open(terms.parent) : asker ? this.budgetOf(asker.id) : undefined;
    const settings = this.services.settings.of(this.services.canvas.workspace(workspace));
    const helpers = kind === 'helper' ? this.ledger.ofKind(kind) : [];
    return draftRun(kind, task, terms, { workspace, above, settings, helpers });
  }

  async #enter(fields: Omit<Run, 'id' | 'timeline'>): Promise<Run> {
    const by = this.services.canvas.card(fields.asker ?? '');
    const { run, stored } = this.ledger.add(fields, `Started by ${by ? quoted(by.name) : 'the user'}.`);
    this.services.journal.record('run', { run: run.id, kind: run.kind, card: run.card });
    await stored;
    this.#course.advance(this.get(run.id));
    return this.get(run.id) ?? run;
  }
}
