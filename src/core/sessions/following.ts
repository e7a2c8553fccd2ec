// The sessions that are alive or on the map: their cards, their going offline, and what follows `/clear`.
import { fieldsOf } from '../agents/json.ts';
import { askedOf } from '../agents/status.ts';
import type { CardState } from '../alerts/alert.ts';
import { endedTerminal } from '../cards/scrollback.ts';
import type { Core } from '../core.ts';
import { Owner } from '../events.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { Archive } from './archive.ts';
import { LiveSession } from './live-session.ts';
import { SessionCards } from './session-cards.ts';
import { sessionKey, type Session } from './session.ts';
import { HEARTBEAT_MS, type LinkEvent } from './wire.ts';

const OFFLINE_MS = 3.5 * HEARTBEAT_MS;
const SWEEP_MS = HEARTBEAT_MS / 2;
/** A session that had ended this long before it was heard of is no news, and gets no card. */
const OLD_NEWS_MS = 10 * 60_000;
/** The two halves of a `/clear` come by different spools, in either order. */
const CLEAR_MS = 30_000;

const has = (events: readonly LinkEvent[], name: string, field: string): boolean =>
  events.map(({ hook }) => fieldsOf(hook)).some((hook) => hook.hook_event_name === name && hook[field] === 'clear');

const isSamePlace = (a: Session, b: Session): boolean =>
  a.id !== b.id && a.user === b.user && a.agent === b.agent && a.machine === b.machine && a.dir === b.dir;

export class Following {
  readonly cards: SessionCards;
  readonly #live = new Map<string, LiveSession>();
  /** The sessions that a `/clear` has ended or begun, until they meet their other half. */
  readonly #clearing = new Map<LiveSession, { half: 'old' | 'new'; at: number }>();
  readonly #owner = new Owner();
  #sweeping: NodeJS.Timeout | undefined;
  /** Every agent has a terminal. These have no use for one, and share it. */
  readonly #terminal: Terminal = endedTerminal({ cols: 2, rows: 1 }, 0, undefined);

  constructor(
    private readonly archive: Archive,
    private readonly core: Core,
  ) {
    const { canvas, cards, journal } = core;
    this.cards = new SessionCards(core);
    this.#owner.own(
      () => clearTimeout(this.#sweeping),
      () => this.#live.forEach((live) => live.dispose()),
      archive.grew.on(({ key, part }) => this.#live.get(key)?.onGrowth(part)),
      canvas.changed.on((id) => void this.cards.tidy(id).catch(journal.report)),
      archive.emptied.on(({ key, part }) => this.#live.get(key)?.emptied.emit(part)),
      archive.removing.on((session) => this.#forget(session)),
      cards.closing.on((card) => {
        if (card.kind === 'session' && !this.cards.isLeaving(card.id))
          this.#live.get(sessionKey(card.user, card.session))?.change({ isClosed: true });
      }),
    );
    canvas.finishMoves().catch(journal.report);
    for (const card of this.cards.all) {
      const record = archive.records.get(sessionKey(card.user, card.session));
      if (record) this.cards.attach(card.id, this.#follow(record));
      else this.cards.remove(card).catch(journal.report);
    }
  }

  stateOf(session: Session): CardState {
    const live = this.#live.get(session.id);
    const card = live && this.cards.of(session);
    if (card) return this.core.alerts.stateOf(card.id);
    return session.endedAt ? 'exited' : !live || live.outage ? 'offline' : live.agent.state;
  }

  /** Call it in the session's turn. */
  async hear(record: Session, events: readonly LinkEvent[]): Promise<void> {
    const live = this.#live.get(record.id) ?? this.#follow(record);
    if (has(events, 'SessionStart', 'source') && record.heard.length === 0) await this.#onClear(live, 'new');
    const fresh = await live.hear(events);
    if (has(fresh, 'SessionEnd', 'reason') && live.progress.hasEnded) await this.#onClear(live, 'old');
  }

  /** A session that is new, and has had no event yet, shows too. */
  async introduce(record: Session): Promise<void> {
    await this.#willShow(this.#live.get(record.id) ?? this.#follow(record));
  }

  stop(): void {
    this.#owner.dispose();
  }

  #follow(record: Session): LiveSession {
    const live = new LiveSession(record, {
      archive: this.archive,
      terminal: this.#terminal,
      report: this.core.journal.report,
      willShow: (one) => this.#willShow(one),
    });
    this.#live.set(record.id, live);
    this.#sweepLater();
    return live;
  }

  async #willShow(live: LiveSession): Promise<void> {
    const { record, progress } = live;
    const card = this.cards.of(record);
    if (card && progress.wasAttended) this.core.alerts.withdraw(card.id);
    // A question that the turn left open may show in the transcript only after its Done.
    if (card && askedOf(progress.status)) this.core.alerts.withdraw(card.id, ({ kind }) => kind === 'done');
    progress.wasAttended = false;
    const hasNews = progress.untold?.interrupted === false || !!progress.untold?.cause || !!askedOf(progress.status);
    if (card || record.isClosed || (progress.hasEnded && (!hasNews || live.lagMs > OLD_NEWS_MS))) return;
    await this.cards.add(live, hasNews);
  }

  async #onClear(live: LiveSession, half: 'old' | 'new'): Promise<void> {
    const near = [...this.#live.values()].filter((other) => isSamePlace(other.record, live.record));
    const isOtherHalf = (other: LiveSession) => (this.#clearing.get(other)?.half ?? half) !== half;
    const other = near.find(isOtherHalf) ?? (half === 'new' ? this.#endUnannounced(near) : undefined);
    if (!other) return void this.#clearing.set(live, { half, at: performance.now() });
    this.#clearing.delete(other);
    const [old, next] = half === 'old' ? [live, other] : [other, live];
    const card = this.cards.of(old.record);
    if (card) await this.cards.handOn(card, next);
  }

  /** Codex says nothing of the session that it leaves. If only one can be meant, that one is over. */
  #endUnannounced(near: readonly LiveSession[]): LiveSession | undefined {
    const [only, another] = near.filter(
      (live) => live.record.agent === 'codex' && !live.progress.hasEnded && !live.outage,
    );
    if (!only || another || only.progress.status.turn) return undefined;
    only.progress.end('clear');
    return only;
  }

  #forget(session: Session): void {
    const card = this.cards.of(session);
    if (card) this.cards.remove(card).catch(this.core.journal.report);
    this.#live.get(session.id)?.dispose();
    this.#live.delete(session.id);
  }

  #sweepLater(): void {
    this.#sweeping ??= setTimeout(() => {
      this.#sweeping = undefined;
      this.#sweep(performance.now());
      if (this.#live.size > 0) this.#sweepLater();
    }, SWEEP_MS).unref();
  }

  #sweep(now: number): void {
    const cards = new Map(this.cards.all.map((card) => [sessionKey(card.user, card.session), card]));
    for (const [live, { at }] of this.#clearing) if (now - at > CLEAR_MS) this.#clearing.delete(live);
    for (const [key, live] of this.#live) {
      const [{ record }, card, silentMs] = [live, cards.get(key), now - live.heardAt];
      if (silentMs < OFFLINE_MS || this.archive.isBusy(key)) continue;
      if (!record.endedAt && !record.offlineAt) live.change({ offlineAt: Math.round(Date.now() - silentMs) });
      else if (!card || this.cards.isDue(card, record, Date.now())) this.#forget(record);
    }
  }
}
