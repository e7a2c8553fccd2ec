import type { Agent } from '../agents/agent.ts';
import type { ProgramState } from '../cards/runner.ts';
import { Emitter, Owner, type Dispose } from '../events.ts';
import type { Settings } from '../store/settings.ts';
import { activityOf, Hour } from './activity.ts';
import { isNews, type Alert, type CardState, type Minute, type Running } from './alert.ts';
import type { AlertMemory, News } from './memory.ts';
import { openQuestions, type QuestionSources } from './questions.ts';

/** After this long with no input, the user may have walked away from a terminal that still has the focus. */
export const PRESENT_MS = 60_000;

/** Who needs the user: the open questions, the news, and which of them the user has seen. */
export class Alerts {
  /** The lists, or any card's state, may differ. */
  readonly changed = new Emitter();
  /** Once for each alert, as it joins `list`. */
  readonly raised = new Emitter<Alert>();
  /** It has left `list`. */
  readonly cleared = new Emitter<Alert>();
  /** It was never raised, for this reason. */
  readonly silenced = new Emitter<{ alert: Alert; why: string }>();
  readonly #watchers = new Set<(card: string) => boolean>();
  /** By alert, the questions that came up in a watched card which has had no key or click since. */
  readonly #unheeded = new Map<string, { card: string; timer: NodeJS.Timeout }>();
  readonly #opened = new Set<string>();
  readonly #hour = new Hour();
  readonly #costs = new WeakMap<Agent, number | undefined>();
  #all: readonly Alert[] = [];
  #unseen: readonly Alert[] = [];

  constructor(
    readonly memory: AlertMemory,
    private readonly services: QuestionSources & { readonly settings: Settings },
  ) {}

  start(): Dispose {
    const { canvas, cards, jobs, outbox, settings, ledger } = this.services;
    const owner = new Owner();
    owner.own(
      () => this.#heed(),
      cards.changed.on((card) => this.#noteCost(card)),
    );
    for (const source of [canvas, cards, jobs, outbox, settings]) owner.own(source.changed.on(() => this.#refresh()));
    owner.own(ledger.askingChanged.on(() => this.#refresh()));
    // What was there before a restart is not raised again.
    this.#all = this.#gather();
    this.#unseen = this.#all.filter(({ id }) => !this.memory.seen.has(id));
    this.#refresh();
    return () => owner.dispose();
  }

  /** Those not yet seen, longest wait first. */
  list(): readonly Alert[] {
    return this.#unseen;
  }

  /** Those, and the questions that were seen and not answered. */
  needsYou(): readonly Alert[] {
    return this.#all;
  }

  /** A card's most pressing unseen alert. */
  of(card: string): Alert | undefined {
    const own = this.#unseen.filter((alert) => alert.card === card);
    return own.find(({ color }) => color === 'amber') ?? own[0];
  }

  stateOf(card: string): CardState {
    if (this.services.cards.outage(card)) return 'offline';
    const state = this.#ownState(card);
    if (state === 'exited') return state;
    if (this.#all.some((alert) => alert.card === card && !isNews(alert))) return 'waiting';
    const news = this.memory.news.get(card);
    if (news?.kind === 'notice' && news.color === 'amber') return 'waiting';
    const isAtRest = state === 'idle' || this.services.cards.program(card)?.agent?.isInBackground;
    if (!news || !isAtRest) return state;
    return news.kind === 'stopped' || news.kind === 'failed' ? 'stopped' : 'done';
  }

  /** A server may run for days, and its agent must not look busy all that time. */
  #ownState(card: string): ProgramState {
    const { cards } = this.services;
    const state = cards.state(card);
    return state === 'working' && cards.program(card)?.agent?.isOnlyServing ? 'idle' : state;
  }

  isAtWork(card: string): boolean {
    const awaitsApproval = this.#all.some((alert) => alert.card === card && alert.kind === 'approval');
    return this.#ownState(card) === 'working' && !awaitsApproval && !this.services.cards.outage(card);
  }

  /** The agents at work, longest first. */
  running(): Running[] {
    const { canvas, cards } = this.services;
    return canvas.cards
      .flatMap((card) => {
        const [{ id }, host] = [card, card.kind === 'session' ? card.host : undefined];
        const agent = this.isAtWork(id) && cards.program(id)?.agent;
        return agent ? { card: id, since: cards.since(id), activity: activityOf(agent, host) } : [];
      })
      .sort((a, b) => a.since - b.since);
  }

  /** Sixty of them, oldest first. */
  lastHour(): Minute[] {
    return this.#hour.minutes(Date.now());
  }

  /** Cheap enough to call for every key. */
  see(card: string): void {
    this.#heed(card);
    this.#dismiss(this.#unseen.filter((alert) => alert.card === card));
  }

  seeAll(): void {
    this.#heed();
    this.#dismiss(this.#unseen);
  }

  /** What comes up in a card while it is watched counts as seen from the start. */
  watch(isWatched: (card: string) => boolean): Dispose {
    this.#watchers.add(isWatched);
    return () => void this.#watchers.delete(isWatched);
  }

  /** A client shows the workspace with this id. */
  opened(workspace: string): void {
    this.#opened.add(workspace);
  }

  /** Takes the place of the card's earlier news, though green never takes that of amber. */
  post(news: News): void {
    if (news.color === 'green' && this.memory.news.get(news.card)?.color === 'amber') return;
    this.memory.news.set(news.card, news);
    this.#refresh();
  }

  /** Takes back a card's news, if it fits. */
  withdraw(card: string, fits: (news: News) => boolean = () => true): void {
    const news = this.memory.news.get(card);
    if (news && fits(news)) this.#dismiss([{ ...news, choices: [] }]);
  }

  #dismiss(alerts: readonly Alert[]): void {
    for (const alert of alerts) this.#markSeen(alert);
    if (alerts.length > 0) this.#refresh();
  }

  /** People type a prompt and leave. A question that they seemed to watch is raised once they seem to be away. */
  #raiseLater({ id, card }: Alert): void {
    const raise = () => {
      this.#unheeded.delete(id);
      if (this.memory.seen.delete(id)) this.#refresh(id);
    };
    clearTimeout(this.#unheeded.get(id)?.timer);
    this.#unheeded.set(id, { card, timer: setTimeout(raise, PRESENT_MS) });
  }

  #heed(heeded?: string): void {
    for (const [id, { card, timer }] of this.#unheeded) {
      if ((heeded ?? card) === card && this.#unheeded.delete(id)) clearTimeout(timer);
    }
  }

  #markSeen(alert: Alert): void {
    if (isNews(alert)) this.memory.news.delete(alert.card);
    else this.memory.seen.add(alert.id);
  }

  #isWanted({ card, color }: Alert): boolean {
    const workspace = this.services.canvas.locate(card)?.workspace;
    const values = this.services.settings.of(workspace);
    return (
      values.alerts &&
      (color === 'amber' ? values.alert_asking : values.alert_done) &&
      (values.alert_all_workspaces || this.#opened.has(workspace?.id ?? ''))
    );
  }

  #gather(): Alert[] {
    const began = new Map(this.#all.map(({ id, since }) => [id, since]));
    return [
      ...openQuestions(this.services),
      ...[...this.memory.news.values()].map((news) => ({ ...news, choices: [] })),
    ]
      .filter(({ card }) => this.services.canvas.card(card))
      .map((alert) => ({ ...alert, since: began.get(alert.id) ?? alert.since }))
      .sort((a, b) => a.since - b.since);
  }

  /** The alert with the id `again` is taken for a new one. */
  #refresh(again = ''): void {
    const { news, seen, sent } = this.memory;
    const idsOf = (alerts: readonly Alert[]) => new Set(alerts.map(({ id }) => id));
    const [known, before, gathered] = [idsOf(this.#all), this.#unseen, this.#gather()];
    known.delete(again);
    for (const alert of gathered) {
      const isNew = !known.has(alert.id);
      const isWatched = isNew && [...this.#watchers].some((watches) => watches(alert.card));
      if (this.#isWanted(alert) && !isWatched) continue;
      this.#markSeen(alert);
      if (isWatched && !isNews(alert)) this.#raiseLater(alert);
      if (isNew) this.silenced.emit({ alert, why: isWatched ? 'you were watching' : 'your settings say' });
    }
    this.#all = gathered.filter((alert) => !isNews(alert) || news.has(alert.card));
    const unseen = (this.#unseen = this.#all.filter(({ id }) => !seen.has(id)));

    const open = idsOf(this.#all);
    for (const ids of [seen, sent]) for (const id of ids) if (!open.has(id)) ids.delete(id);
    for (const { id, card } of news.values()) if (!open.has(id)) news.delete(card);
    this.memory.save();
    const waiting = new Set(this.#all.filter(({ color }) => color === 'amber').map(({ card }) => card)).size;
    this.#hour.count({ working: this.running().length, waiting }, Date.now());

    const still = idsOf(unseen);
    for (const alert of before) if (!still.has(alert.id)) this.cleared.emit(alert);
    for (const alert of unseen) if (!known.has(alert.id)) this.raised.emit(alert);
    this.changed.emit();
  }

  /** Programs report a conversation's total. For one that is resumed, the first figure is only the starting point. */
  #noteCost(card: string): void {
    const agent = this.services.cards.program(card)?.agent;
    if (!agent) return;
    const total = agent.usage?.costUsd;
    const before = this.#costs.has(agent) ? this.#costs.get(agent) : agent.session ? undefined : 0;
    if (total !== undefined && before !== undefined && total > before) this.#hour.spend(total - before, Date.now());
    this.#costs.set(agent, total ?? before);
  }
}
