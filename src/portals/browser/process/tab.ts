// One page, and what Playwright does not tell of it.
import type { CDPSession, Page } from 'playwright-core';
import { Emitter, until } from '../../../core/events.ts';
import type { Viewport } from '../../../core/web.ts';
import { sessions, soon } from './frames.ts';

const ANSWER_MS = 1500;
const PHONE = '(Linux; Android 10; K)';

export class Tab {
  readonly changed = new Emitter();
  /** From the moment that a navigation is asked for until its document is parsed. */
  isLoading = false;
  /** A pop-up is on its way. */
  isOpening = false;
  /** An agent's script has run in this document. */
  isScripted = false;
  hasCrashed = false;
  /** The last address that it was told to load. */
  askedFor: string | undefined;
  /** Why its page could not be loaded. */
  problem: { readonly url: string; readonly text: string } | undefined;
  /** The lines that `watch` does not count as new. */
  seen: Promise<readonly string[] | undefined> | undefined;
  pendingRequests = 0;
  requestedAt = 0;
  #agent = '';
  #isPhone: boolean | undefined;

  private constructor(
    readonly page: Page,
    readonly cdp: CDPSession,
    readonly mainFrameId: string,
  ) {
    const whileMain = (isLoading: boolean) => (event: { frameId: string; disposition?: string }) => {
      if (event.frameId === mainFrameId && (event.disposition ?? 'currentTab') === 'currentTab')
        this.#setLoading(isLoading);
    };
    cdp.on('Page.frameRequestedNavigation', whileMain(true));
    cdp.on('Page.frameStartedLoading', whileMain(true));
    cdp.on('Page.frameStoppedLoading', whileMain(false));
    cdp.on('Page.navigatedWithinDocument', whileMain(false));
    cdp.on('Page.windowOpen', () => (this.isOpening = true));
    page.on('domcontentloaded', () => {
      this.isScripted = false;
      this.#setLoading(false);
    });
    page.on('download', () => this.#setLoading(false));
    page.on('framenavigated', (frame) => frame === page.mainFrame() && this.changed.emit());
  }

  static async of(page: Page): Promise<Tab> {
    const cdp = await page.context().newCDPSession(page);
    const [{ targetInfo }, { userAgent }] = await Promise.all([
      cdp.send('Target.getTargetInfo'),
      cdp.send('Browser.getVersion'),
    ]);
    const tab = new Tab(page, cdp, targetInfo.targetId);
    // Many sites turn away a browser that calls itself headless, also when a person is signing in.
    tab.#agent = userAgent.replace('HeadlessChrome', 'Chrome');
    sessions.set(page.mainFrame(), cdp);
    void cdp.send('Page.enable');
    return tab;
  }

  get url(): string {
    const url = this.page.url();
    const showsNothing = url.startsWith('chrome-error:') || this.isBlank;
    return (showsNothing && this.problem?.url) || url.replace(/^(https?:\/\/)[^/]*@/, '$1');
  }

  get isBlank(): boolean {
    return this.page.url() === 'about:blank';
  }

  /** From the browser, which answers also while the page does not. */
  async title(): Promise<string> {
    const { title = '', url = '' } = (await soon(ANSWER_MS, this.cdp.send('Target.getTargetInfo')))?.targetInfo ?? {};
    return url.replace(/\/$/, '').endsWith(title) && /[.:]/.test(title) ? '' : title.slice(0, 200);
  }

  async resize(size: Viewport, isPhone: boolean): Promise<void> {
    if (isPhone !== this.#isPhone) {
      this.#isPhone = isPhone;
      const userAgent = isPhone
        ? this.#agent.replace(/\(.*?\)/, PHONE).replace('Safari', 'Mobile Safari')
        : this.#agent;
      void this.cdp.send('Emulation.setTouchEmulationEnabled', { enabled: isPhone });
      await this.cdp.send('Emulation.setUserAgentOverride', { userAgent });
    }
    const now = this.page.viewportSize();
    if (now?.width !== size.width || now.height !== size.height) await this.page.setViewportSize(size);
  }

  /** As Playwright's own, without its bookkeeping for each of the three events. */
  async click({ x, y }: { x: number; y: number }): Promise<void> {
    const button = { x, y, button: 'left', clickCount: 1 } as const;
    await Promise.all([
      this.cdp.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y }),
      this.cdp.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...button, buttons: 1, force: 0.5 }),
      this.cdp.send('Input.dispatchMouseEvent', { type: 'mouseReleased', ...button }),
    ]);
  }

  async loaded(signal: AbortSignal): Promise<void> {
    await until([this.changed], () => !this.isLoading || this.page.isClosed(), { signal });
  }

  async answers(): Promise<boolean> {
    return (await soon(ANSWER_MS, this.cdp.send('Runtime.evaluate', { expression: '1' }))) !== undefined;
  }

  /** Says whether there was a load. One that hangs keeps the page from answering. */
  async stopLoading(): Promise<boolean> {
    if (!this.isLoading) return false;
    await soon(ANSWER_MS, this.cdp.send('Page.stopLoading'));
    return true;
  }

  /** Stops a load or a script that holds it up. Says how it stands then. */
  async revive(): Promise<'well' | 'revived' | 'dead'> {
    if (await this.answers()) return 'well';
    if ((await this.stopLoading()) && (await this.answers())) return 'well';
    await soon(ANSWER_MS, this.cdp.send('Runtime.terminateExecution'));
    await new Promise((resolve) => setTimeout(resolve, 200));
    return (await this.answers()) ? 'revived' : 'dead';
  }

  #setLoading(isLoading: boolean): void {
    this.isLoading = isLoading;
    this.changed.emit();
  }
}
