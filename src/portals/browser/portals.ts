// The portal cards. Each profile has a browser (process/), which runs only while one of its portals is in use.
import fs from 'node:fs';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { isTerminalCard, type Card, type CardOf } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import type { Core } from '../../core/core.ts';
import { Owner, type Dispose } from '../../core/events.ts';
import { Failure } from '../../core/failure.ts';
import { quoted } from '../../core/text.ts';
import { isWhatsAppHost, ONLY_IN_PRESET, WHATSAPP_URL } from '../../core/whatsapp.ts';
import { Browser } from '../chromium/browser.ts';
import type { Condition, PageApi } from '../whatsapp/page-api.ts';
import type { Api, Verbs } from './process/main.ts';
import { CONNECTED, NOT_CONNECTED } from './socks.ts';
import type { Gesture, News, Reaction, Seat, Sight, Standing, Wish } from './wire.ts';

export type PortalCard = CardOf<'portal'>;
export type Verb = keyof Verbs;
export type VerbArgs<Name extends Verb> = Parameters<Verbs[Name]> extends [unknown, ...infer Rest] ? Rest : never;
export type VerbResult<Name extends Verb> = Awaited<ReturnType<Verbs[Name]>> & Standing;

export interface Order {
  /** Null is the user. */
  readonly caller: Card | null;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  /** What a page's question gets. With none, it is cancelled. */
  readonly answer?: string;
}

/** The browser's own word on a time-out says more, so it gets this long to come. */
const GRACE_MS = 1500;

type ProfileUser = Partial<Pick<PortalCard, 'id' | 'profile' | 'preset'>>;

/** No profile's name starts with an underscore or has a dot, so no other portal can come by WhatsApp's sign-in. */
const profileOf = ({ id, profile, preset }: ProfileUser) => (profile ?? `_${id}`) + (preset ? `.${preset}` : '');

export function checkGeneral({ name, preset }: PortalCard): void {
  if (!preset) return;
  throw new Failure(
    'refused',
    `${quoted(name)} is a WhatsApp portal, where the "portal" verbs would go around the user's lock. See "octo help whatsapp".`,
  );
}

export class Portals {
  readonly #browsers = new Map<string, Browser<Api, News>>();
  /** By profile, the card on a server that used it last. */
  readonly #farUsers = new Map<string, string>();
  /** By profile. */
  readonly #passwords = new Map<string, readonly string[]>();
  /** The portals that have had their page since their browser started, and those that lost it. */
  readonly #pages = new Map<string, 'open' | 'stopped' | 'crashed'>();

  constructor(private readonly core: Core) {}

  start(): Dispose {
    const owner = new Owner();
    const { cards, journal } = this.core;
    owner.own(cards.closing.on((card) => card.kind === 'portal' && void this.#close(card).catch(journal.report)));
    return () => owner.dispose();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#browsers.values()].map((browser) => browser.dispose()));
  }

  /** Whether it has sign-ins, or at least a past. */
  hasProfile(user: ProfileUser): boolean {
    return fs.existsSync(this.#folderOf(profileOf(user)));
  }

  /** WhatsApp Web runs in one tab at a time. */
  checkUnused(user: ProfileUser): void {
    if (this.core.canvas.cards.some((one) => one.kind === 'portal' && profileOf(one) === profileOf(user)))
      throw new Failure('failed', 'Another WhatsApp portal has that profile, and WhatsApp runs in only one at a time.');
  }

  /** For a portal with no preset. Its proxy also stops what comes by a link or a script. */
  checkAddress({ hostname, port }: URL): void {
    if (isWhatsAppHost(this.#whatsAppUrl, hostname, Number(port)))
      throw new Failure('refused', `That address cannot be opened here: ${ONLY_IN_PRESET}.`);
  }

  /** The SSH server whose `localhost` it sees: that of a card which is cabled to it, or to a portal of its profile. */
  serverOf(card: PortalCard): string | undefined {
    if (card.preset) return undefined;
    const { canvas, machine } = this.core;
    const profile = profileOf(card);
    const kin = canvas.workspaces.flatMap((workspace) =>
      workspace.cards.flatMap((one) => (one.kind === 'portal' && profileOf(one) === profile ? { workspace, one } : [])),
    );
    const last = canvas.card(this.#farUsers.get(profile) ?? '');
    if (last && kin.some(({ one }) => canvas.reaches(last.id, one.id))) return last.machine;
    return kin
      .flatMap(({ workspace, one }) => cabledTo(workspace, one.id))
      .find((other) => isTerminalCard(other) && other.machine !== machine.name)?.machine;
  }

  async act<Name extends Verb>(
    card: PortalCard,
    verb: Name,
    args: VerbArgs<Name>,
    order: Order,
  ): Promise<VerbResult<Name>> {
    const { caller, timeoutMs, signal, answer } = order;
    if (verb !== 'allow') checkGeneral(card);
    if (verb === 'open') this.checkAddress(new URL(args[0] as string));
    if (caller && caller.machine !== this.core.machine.name) this.#farUsers.set(profileOf(card), caller.id);
    const lost = verb !== 'open' && this.#pages.get(card.id);
    const terms = { deadline: Date.now() + Math.min(timeoutMs, 2 ** 30), answer };
    const limits = { timeoutMs: timeoutMs + GRACE_MS, signal };
    const result = (await this.#browserOf(card).call(
      'act',
      [this.#seatOf(card), verb, args, terms],
      limits,
    )) as VerbResult<Name>;
    if (!lost || lost === 'open') return result;
    const why = lost === 'crashed' ? 'had crashed' : 'had stopped for being idle';
    return { ...result, notes: [`The browser ${why}, so the page was loaded anew.`, ...result.notes] };
  }

  whatsAppCondition(card: PortalCard, waitMs: number, signal?: AbortSignal): Promise<Condition> {
    const limits = { timeoutMs: 2 * waitMs, signal };
    return this.#browserOf(card).call('whatsAppCondition', [this.#seatOf(card), waitMs], limits);
  }

  /** Only for ../whatsapp/account.ts, which holds its caller to the opt-in. */
  async askWhatsApp<Name extends keyof PageApi>(
    card: PortalCard,
    name: Name,
    args: Parameters<PageApi[Name]>,
    limits: Pick<Order, 'timeoutMs' | 'signal'>,
  ) {
    const result = await this.#browserOf(card).call('askWhatsApp', [this.#seatOf(card), name, args], limits);
    return result as Awaited<ReturnType<PageApi[Name]>>;
  }

  /** Waits until there is something else to see. */
  sight(card: PortalCard, wish: Wish, signal: AbortSignal): Promise<Sight> {
    return this.#browserOf(card).call('sight', [this.#seatOf(card), wish], { timeoutMs: Infinity, signal });
  }

  gesture(card: PortalCard, gesture: Gesture): Promise<Reaction> {
    return this.#browserOf(card).call('gesture', [this.#seatOf(card), gesture], { timeoutMs: 60_000 });
  }

  /** A PNG of its page, if it has one. Never of WhatsApp, whose page has the chats or the QR code. */
  async pictureOf(card: PortalCard): Promise<Buffer | undefined> {
    if (card.preset || (!card.url && !this.#pages.has(card.id))) return undefined;
    return (await this.act(card, 'screenshot', [undefined, false], { caller: null, timeoutMs: 20_000 })).png;
  }

  get #whatsAppUrl(): string {
    return this.core.settings.values.whatsapp_url || WHATSAPP_URL;
  }

  #folderOf(profile: string): string {
    return this.core.home.path('profiles', profile);
  }

  #seatOf(card: PortalCard): Seat {
    const { id, viewport } = card;
    const [whatsAppUrl, isWhatsApp] = [this.#whatsAppUrl, card.preset === 'whatsapp'];
    const url = isWhatsApp ? whatsAppUrl : card.url;
    this.#pages.set(id, 'open');
    return {
      id,
      url,
      viewport,
      downloads: `${this.core.home.cardDir(id)}/downloads`,
      server: this.serverOf(card),
      whatsAppUrl,
      isWhatsApp,
      passwords: this.#passwords.get(profileOf(card)) ?? [],
    };
  }

  #browserOf(card: PortalCard): Browser<Api, News> {
    const { canvas, journal } = this.core;
    if (!canvas.card(card.id)) throw new Failure('failed', 'The portal was closed.');
    const profile = profileOf(card);
    const known = this.#browsers.get(profile);
    if (known) return known;
    const browser = new Browser<Api, News>(this.core, 'portal-process.cjs', this.#folderOf(profile));
    browser.news.on(({ news, socket }) => {
      if (news.type === 'dial') return void (socket && this.#dial(socket, news));
      if (news.type === 'typed') return void this.#passwords.set(profile, news.passwords);
      // WhatsApp's title has the number of unread chats, and any cabled agent sees a card's title.
      if (card.preset) return;
      canvas.changeCard<PortalCard>(news.id, { url: news.url, title: news.title || undefined }).catch(journal.report);
    });
    browser.ended.on(({ isCrash }) => {
      for (const id of this.#pages.keys()) {
        const one = canvas.card(id);
        if (one?.kind === 'portal' && profileOf(one) === profile) this.#pages.set(id, isCrash ? 'crashed' : 'stopped');
      }
    });
    this.#browsers.set(profile, browser);
    return browser;
  }

  async #dial(socket: Socket, { server, host, port }: Extract<News, { type: 'dial' }>): Promise<void> {
    socket.on('error', () => {});
    try {
      const far = await this.core.machines.get(server).connect({ host, port });
      socket.write(CONNECTED);
      pipeline(socket, far, socket, () => {});
    } catch {
      socket.end(NOT_CONNECTED);
    }
  }

  /** A profile of its own goes with it. One that has a name stays. */
  async #close(card: PortalCard): Promise<void> {
    const profile = profileOf(card);
    const browser = this.#browsers.get(profile);
    this.#pages.delete(card.id);
    if (card.profile) return browser?.isRunning ? browser.call('close', [card.id]).catch(() => {}) : undefined;
    await browser?.dispose();
    this.#browsers.delete(profile);
    this.#passwords.delete(profile);
    await fs.promises.rm(this.#folderOf(profile), { recursive: true, force: true, maxRetries: 3 });
  }
}
