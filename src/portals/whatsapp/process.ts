// WhatsApp's part of a profile's process (../browser/process).
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext } from 'playwright-core';
import { encode } from 'uqr';
import { Failure } from '../../core/failure.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';
import { soon } from '../browser/process/frames.ts';
import type { Portal } from '../browser/process/portal.ts';
import type { Tab } from '../browser/process/tab.ts';
import { PAGE_GLOBAL, type Condition, type PageApi } from './page-api.ts';

const POLL_MS = 100;

/** Other sites, which the user reaches by a link in a chat, get none of it. */
export async function addAdapter(context: BrowserContext, url: string): Promise<void> {
  const source = fs.readFileSync(path.join(PACKAGE_ROOT, 'dist', 'whatsapp-page.js'), 'utf8');
  const origin = JSON.stringify(new URL(url).origin);
  await context.addInitScript(`if (window === top && location.origin === ${origin}) {\n${source}\n}`);
}

const ask = ({ page }: Tab, name: keyof PageApi, args: readonly unknown[] = []): Promise<unknown> =>
  page.evaluate(
    ([key, name, args]) =>
      (globalThis as unknown as Record<string, Record<string, (...args: unknown[]) => unknown>>)[key]![name]!(...args),
    [PAGE_GLOBAL, name, args] as const,
  );

const isHome = ({ seat }: Portal, { page }: Tab) => page.url().startsWith(new URL('/', seat.url).href);

async function homeTab(portal: Portal): Promise<Tab> {
  const current = await portal.tab();
  const home = portal.tabs.find((tab) => isHome(portal, tab));
  if (home) return home;
  if (/^https?:/.test(current.page.url()))
    throw new Failure('unavailable', 'The user has opened another site in the WhatsApp portal.');
  await portal.load(current, portal.seat.url!).catch((error: Error) => {
    throw new Failure('unavailable', error.message);
  });
  return current;
}

/** Waits for the page to be more than loading. */
export async function conditionOf(portal: Portal, waitMs: number, signal: AbortSignal): Promise<Condition> {
  for (const deadline = Date.now() + waitMs; ; await sleep(POLL_MS, undefined, { signal })) {
    const tab = await homeTab(portal);
    const condition = (await soon(5000, ask(tab, 'condition'))) as Condition | undefined;
    if (condition && condition.state !== 'loading') return condition;
    if (Date.now() >= deadline) return { state: 'loading' };
  }
}

export const askPage = async (portal: Portal, name: keyof PageApi, args: readonly unknown[]): Promise<unknown> =>
  ask(await homeTab(portal), name, args);

/** The dark modules of the QR code, row by row, while the page has one. */
export async function signInQr(portal: Portal, tab: Tab): Promise<boolean[][] | undefined> {
  const code = portal.seat.isWhatsApp && isHome(portal, tab) && (await soon(1000, ask(tab, 'signInCode')));
  // The least correction makes the smallest code, and a screen has no smudges.
  return typeof code === 'string' && code.length <= 1000 ? encode(code, { ecc: 'L', border: 0 }).data : undefined;
}
