// The WhatsApp portals, and who hears of their new messages.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bindings } from '../../core/bindings/bindings.ts';
import type { Card } from '../../core/canvas/model.ts';
import type { Core, OpenRecords } from '../../core/core.ts';
import { Owner, type Dispose } from '../../core/events.ts';
import { FOLLOWED_FORMAT, isWhatsApp, SENT_FORMAT, type WhatsAppCard } from '../../core/whatsapp.ts';
import type { Portals } from '../browser/portals.ts';
import { Account, type Parts } from './account.ts';
import { Allowance } from './allowance.ts';
import { Backlog } from './backlog.ts';
import { Channel } from './channel.ts';
import type { Cursor } from './page-api.ts';
import { countText } from './words.ts';

/** One wait in the page, after which its sign-in is looked at again. */
const POLL_MS = 20_000;
/** Messages come in bursts, which should make one notice. */
const BURST_MS = 500;
const RETRY_MS = { first: 1000, longest: 30_000 };
const MOST_REMEMBERED = 2000;

interface Reader {
  cursor?: Cursor;
  /** What has come since it last watched. */
  unseen: number;
}

export class WhatsApp {
  readonly allowance: Allowance;
  readonly #parts: Parts;
  readonly #channel: Channel;
  /** By portal. */
  readonly #listening = new Map<string, AbortController>();
  readonly #readers = new Map<string, Reader>();

  constructor(
    open: OpenRecords,
    private readonly core: Core,
    portals: Portals,
    private readonly bindings: Bindings,
  ) {
    this.allowance = new Allowance(open(SENT_FORMAT), core.settings);
    this.#parts = { core, portals, allowance: this.allowance };
    this.#channel = new Channel(this.#parts, bindings, new Backlog(open(FOLLOWED_FORMAT)));
  }

  start(): Dispose {
    const owner = new Owner();
    const review = () => this.#review();
    owner.own(this.core.canvas.changed.on(review), this.bindings.changed.on(review));
    owner.own(() => this.#listening.forEach((listener) => listener.abort()));
    review();
    return () => owner.dispose();
  }

  /** Throws unless the user has let this caller in. */
  account({ id }: WhatsAppCard, caller: Card | null, signal?: AbortSignal): Account {
    return new Account(this.#parts, id, caller, signal);
  }

  /** What has come since this caller last watched or subscribed, or else comes next. */
  async watch(card: WhatsAppCard, caller: Card | null, timeoutMs: number, signal: AbortSignal) {
    const [account, reader] = [this.account(card, caller, signal), this.#reader(card, caller?.id)];
    reader.cursor ??= (await account.ask('arrivals', undefined, 0)).cursor;
    for (const deadline = Date.now() + timeoutMs; ;) {
      const waitMs = Math.ceil(Math.max(0, Math.min(POLL_MS, deadline - Date.now())));
      const { cursor, messages, missed } = await account.ask('arrivals', reader.cursor, waitMs);
      Object.assign(reader, { cursor, unseen: 0 });
      if (messages.length > 0 || Date.now() >= deadline) return { messages, missed };
    }
  }

  async subscribe(card: WhatsAppCard, caller: Card, signal: AbortSignal): Promise<void> {
    const account = this.account(card, caller, signal);
    this.#reader(card, caller.id).cursor ??= (await account.ask('arrivals', undefined, 0)).cursor;
    const subscribers = [...new Set([...this.#subscribers(account.admit()), caller.id])];
    await this.core.canvas.changeCard<WhatsAppCard>(card.id, { subscribers });
  }

  unsubscribe(card: WhatsAppCard, caller: Card): Promise<void> {
    const subscribers = this.#subscribers(card).filter((id) => id !== caller.id);
    return this.core.canvas.changeCard<WhatsAppCard>(card.id, { subscribers });
  }

  #subscribers({ id, subscribers = [] }: WhatsAppCard): string[] {
    return subscribers.filter((agent) => this.core.canvas.reaches(agent, id));
  }

  #reader({ id }: WhatsAppCard, caller = ''): Reader {
    const key = `${id} ${caller}`;
    return this.#readers.get(key) ?? this.#readers.set(key, { unseen: 0 }).get(key)!;
  }

  /** A portal's browser is kept running only while somebody waits for its messages. */
  #review(): void {
    const wanted = this.core.canvas.cards
      .filter(isWhatsApp)
      .filter((card) => card.isShared && (this.#subscribers(card).length > 0 || this.#channel.isBound(card)));
    this.#channel.follow(wanted);
    for (const [id, listener] of this.#listening) {
      if (wanted.some((card) => card.id === id)) continue;
      listener.abort();
      this.#listening.delete(id);
    }
    for (const card of wanted.filter(({ id }) => !this.#listening.has(id))) {
      const listener = new AbortController();
      this.#listening.set(card.id, listener);
      void this.#listen(card, listener.signal);
    }
  }

  async #listen(card: WhatsAppCard, signal: AbortSignal): Promise<void> {
    const account = this.account(card, card, signal);
    // A page that is loaded anew may announce messages again, and old ones among them.
    const since = Math.floor(Date.now() / 1000) * 1000;
    let heard: string[] = [];
    let cursor: Cursor = { load: '', count: 0 };
    for (let pauseMs = 0; !signal.aborted; await sleep(pauseMs, undefined, { signal }).catch(() => {})) {
      try {
        const news = await account.ask('arrivals', cursor, POLL_MS);
        if (news.cursor.load !== cursor.load) await this.#channel.catchUp(card, account, signal);
        const fresh = news.messages.filter(({ id, at }) => at >= since && !heard.includes(id));
        [cursor, pauseMs] = [news.cursor, BURST_MS];
        heard = [...heard, ...fresh.map(({ id }) => id)].slice(-MOST_REMEMBERED);
        for (const message of news.messages) this.#channel.take(card, message, signal);
        if (fresh.length > 0) await this.#notify(account.admit(), fresh.length);
      } catch {
        // Signed out, offline or crashed: `status` and the card say which.
        pauseMs = Math.min(RETRY_MS.longest, Math.max(RETRY_MS.first, pauseMs * 2));
      }
    }
  }

  async #notify(card: WhatsAppCard, count: number): Promise<void> {
    const { notices, settings, canvas } = this.core;
    const { language } = settings.of(canvas.locate(card.id)?.workspace);
    for (const agent of this.#subscribers(card)) {
      const reader = this.#reader(card, agent);
      reader.cursor ??= { load: '', count: 0 };
      await notices.post(agent, `whatsapp ${card.id}`, countText((reader.unseen += count), card.name, language));
    }
  }
}
