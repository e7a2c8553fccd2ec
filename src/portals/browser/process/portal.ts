// One portal's tabs, kept usable through pop-ups, dialogs, hangs and crashes.
import type { BrowserContext, Dialog, FileChooser, Page, Request } from 'playwright-core';
import { Emitter } from '../../../core/events.ts';
import { Failure } from '../../../core/failure.ts';
import { oneLine, quoted } from '../../../core/text.ts';
import { plainMessage } from '../../chromium/serve.ts';
import { isWebPage, viewportOf, type Viewport } from '../../../core/web.ts';
import type { News, Seat } from '../wire.ts';
import { soon } from './frames.ts';
import { Logs } from './logs.ts';
import type { Profile } from './profile.ts';
import type { Proxy } from './proxy.ts';
import { Refs } from './refs.ts';
import type { Secrets } from './secrets.ts';
import { Tab } from './tab.ts';

const MOST = { tabs: 20, notes: 10 };
const TELL_AFTER_MS = 300;
const RESTORE_MS = 10_000;
/** A page that crashes again this soon is not loaded a third time. */
const CRASH_LOOP_MS = 30_000;
/** A new tab may be given a spare process that is dying too. It then crashes while blank, or never opens. */
const NEW_TAB = { tries: 3, ms: 10_000 };

export interface Shared {
  readonly context: BrowserContext;
  readonly profile: Profile;
  readonly proxy: Proxy;
  readonly secrets: Secrets;
  readonly tell: (news: News) => void;
}

export class Portal {
  readonly changed = new Emitter();
  readonly refs: Refs;
  readonly logs: Logs;
  tabs: Tab[] = [];
  /** Who used it last. The page has the pane's size, and its dialogs wait, only for the user. */
  driver: 'agent' | 'user' = 'agent';
  fitted: Viewport | undefined;
  typedAt = 0;
  /** What a dialog gets during an agent's call. */
  answer: string | undefined;
  dialog: Dialog | undefined;
  chooser: FileChooser | undefined;
  isUploading = false;
  /** Its first page has been asked for. */
  isBegun = false;
  #current: Tab | undefined;
  #notes: string[] = [];
  /** Repairs and new tabs, in turn. */
  #work: Promise<unknown> = Promise.resolve();
  #crashTimes: number[] = [];
  #tellTimer: NodeJS.Timeout | undefined;
  #told = '';

  constructor(
    readonly shared: Shared,
    public seat: Seat,
  ) {
    this.refs = new Refs(() => shared.profile.newRef());
    this.logs = new Logs(
      seat.downloads,
      (text) => this.note(text),
      () => this.changed.emit(),
    );
    this.changed.on(() => (this.#tellTimer ??= setTimeout(() => void this.tell(), TELL_AFTER_MS)));
  }

  note(text: string): void {
    if (this.#notes.length < MOST.notes && !this.#notes.includes(text)) this.#notes.push(text);
  }

  takeNotes(): string[] {
    return this.#notes.splice(0);
  }

  /** The current tab, once any repair is done. The first call goes back to where the portal was. */
  async tab(): Promise<Tab> {
    const current = await this.#inTurn(async () => {
      if (this.#current) return this.#current;
      const tab = await this.#newTab();
      const { url } = this.seat;
      const isFirst = !this.isBegun;
      this.isBegun = true;
      if (isFirst && url) await soon(RESTORE_MS, this.load(tab, url));
      return tab;
    });
    // Its repair has its turn after this one.
    return current.hasCrashed ? this.tab() : current;
  }

  /** `way` is how it gets to `url`, which an error names. */
  async load(tab: Tab, url: string, way?: 'reload' | 'goBack' | 'goForward'): Promise<number | undefined> {
    const options = { waitUntil: 'domcontentloaded', timeout: 0 } as const;
    [tab.problem, tab.askedFor] = [undefined, url];
    try {
      return (await (way ? tab.page[way](options) : tab.page.goto(url, options)))?.status();
    } catch (error) {
      if (/Download is starting|interrupted by another navigation/.test(String(error))) return undefined;
      // Chromium's error page is still to come, and would cut the next navigation short.
      if (/net::ERR_/.test(String(error))) await tab.loaded(AbortSignal.timeout(1000));
      throw new Failure('failed', this.problemOf(tab) ?? `${url} could not be loaded: ${plainMessage(error)}`);
    }
  }

  problemOf({ problem }: Tab): string | undefined {
    return problem && `${problem.url} could not be loaded: ${problem.text}.`;
  }

  async show(tab: Tab): Promise<void> {
    this.#current = tab;
    this.changed.emit();
    await soon(1000, Promise.all([tab.page.bringToFront(), this.resize(tab)]));
  }

  resize(tab: Tab): Promise<void> {
    const { viewport } = this.seat;
    const fitted = this.driver === 'user' && !viewport ? this.fitted : undefined;
    return tab.resize(fitted ?? viewportOf(viewport) ?? viewportOf()!, viewport === 'mobile');
  }

  /** For a call that will leave the page anyway, and need not wait to see whether it loads. */
  stopLoading(): void {
    void this.#current?.stopLoading();
  }

  /** After a call has run out of time. The next one waits for this. */
  revive(tab: Tab): Promise<void> {
    return this.#inTurn(async () => {
      const state = this.tabs.includes(tab) && !this.dialog ? await tab.revive() : 'well';
      if (state === 'revived') this.note('A script was holding up the page, and was stopped.');
      if (state === 'dead') await this.#replace(tab, 'the page stopped answering, and was closed', false);
    });
  }

  async tell(known?: { tab: Tab; title: string | undefined }): Promise<{ url: string; title: string }> {
    this.#tellTimer = void clearTimeout(this.#tellTimer);
    const tab = this.#current;
    const title = (known?.tab === tab ? known?.title : undefined) ?? (await tab?.title()) ?? '';
    const place = this.shared.secrets.mask({
      url: tab?.url.slice(0, 8192) ?? '',
      title: oneLine(title.slice(0, 200)),
    });
    if (/^https?:/.test(place.url) && this.#told !== (this.#told = JSON.stringify(place)))
      this.shared.tell({ type: 'moved', id: this.seat.id, ...place });
    return place;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.tabs.splice(0).map(({ page }) => page.close()));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#work.then(work);
    this.#work = done.catch(() => {});
    return done;
  }

  async #newTab(): Promise<Tab> {
    for (let tries = 0; tries < NEW_TAB.tries; tries++) {
      const opening = this.shared.context.newPage();
      const page = await soon(NEW_TAB.ms, opening);
      if (page) return this.#adopt(page);
      void opening.then((late) => late.close());
    }
    throw new Failure('failed', 'Chromium could not open a tab. The machine may be short of memory. Try again.');
  }

  async #adopt(page: Page): Promise<Tab> {
    page.on('dialog', (dialog) => this.#takeDialog(dialog));
    page.on('popup', (popup) => void this.#inTurn(() => this.#takePopup(popup)));
    const crash = new Promise((resolve) => page.once('crash', resolve));
    const tab = await Tab.of(page);
    this.tabs.push(tab);
    tab.changed.on(() => {
      if (!isWebPage(page.url())) void page.goto('about:blank');
      this.changed.emit();
    });
    const isMain = (request: Request) => request.isNavigationRequest() && request.frame() === page.mainFrame();
    this.logs.follow(tab, (request) => {
      const code = request.failure()?.errorText.replace('net::', '') ?? 'failed';
      const text = (code.includes('SOCKS') && this.shared.proxy.whyFailed(request.url())) || code;
      if (isMain(request) && code !== 'ERR_ABORTED') tab.problem = { url: request.url(), text };
      return text;
    });
    page.on('request', (request) => isMain(request) && (tab.problem = undefined));
    page.on('filechooser', (chooser) => {
      if (this.driver === 'user') this.chooser = chooser;
      else if (!this.isUploading) this.note('The page asks for a file. Use "portal upload" on what you clicked.');
      this.changed.emit();
    });
    void crash.then(() => this.#takeCrash(tab));
    page.on('close', () => {
      if (this.tabs.includes(tab) && this.tabs.length > 1) this.note('A tab has closed.');
      this.#drop(tab);
    });
    await this.show(tab);
    return tab;
  }

  #drop(tab: Tab): void {
    this.tabs = this.tabs.filter((other) => other !== tab);
    if (this.dialog?.page() === tab.page) this.dialog = undefined;
    if (this.#current === tab) this.#current = undefined;
    if (!this.#current && this.tabs.length > 0) void this.show(this.tabs.at(-1)!);
    tab.changed.emit();
  }

  #takeCrash(tab: Tab): void {
    tab.hasCrashed = true;
    this.#crashTimes = [...this.#crashTimes.filter((at) => Date.now() - at < CRASH_LOOP_MS), Date.now()];
    const loadsAgain = this.#crashTimes.length <= (tab.isBlank && !tab.problem ? NEW_TAB.tries : 1);
    void this.#inTurn(() => this.#replace(tab, 'the page crashed', loadsAgain));
  }

  async #replace(old: Tab, why: string, loadsAgain: boolean): Promise<void> {
    if (!this.tabs.includes(old)) return;
    const url = (old.isBlank && old.askedFor) || old.url;
    this.tabs = this.tabs.filter((other) => other !== old);
    // Should no tab open now, the next call makes one, and goes back to where the portal was.
    if (this.#current === old) [this.#current, this.isBegun] = [undefined, false];
    const tab = await this.#newTab().finally(() => soon(2000, old.page.close()));
    this.isBegun = true;
    this.note(`At ${url}, ${why}.${loadsAgain ? ' It was loaded again.' : ''}`);
    if (loadsAgain && /^https?:/.test(url)) await soon(RESTORE_MS, this.load(tab, url));
    else tab.problem = { url, text: why };
    this.changed.emit();
  }

  async #takePopup(page: Page): Promise<void> {
    if (this.tabs.length < MOST.tabs && isWebPage(page.url())) {
      await this.#adopt(page);
      this.note(`A pop-up opened as tab ${this.tabs.length}, which is now the current one.`);
    } else {
      this.note('A pop-up was closed: there are too many tabs, or it was no web page.');
      await page.close();
    }
    for (const tab of this.tabs) tab.isOpening = false;
    this.changed.emit();
  }

  #takeDialog(dialog: Dialog): void {
    const kind = dialog.type();
    if (kind === 'beforeunload') return void dialog.accept();
    if (this.driver === 'user' && !this.dialog) {
      this.dialog = dialog;
      return this.changed.emit();
    }
    const isAccepted = kind === 'alert' || this.answer !== undefined;
    const outcome =
      kind === 'alert'
        ? ''
        : isAccepted
          ? ', and it was accepted'
          : `, and it was cancelled. To agree, do it again with ${kind === 'prompt' ? '--answer TEXT' : '--accept'}`;
    this.note(`The page ${kind === 'alert' ? 'said' : 'asked'} ${quoted(dialog.message().slice(0, 500))}${outcome}.`);
    void (isAccepted ? dialog.accept(this.answer || dialog.defaultValue()) : dialog.dismiss());
  }
}
