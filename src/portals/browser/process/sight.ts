// What a pane shows. The pane asks for each sight when it can take one, so a hidden or slow pane costs nothing.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright-core';
import { Emitter, until } from '../../../core/events.ts';
import { signInQr } from '../../whatsapp/process.ts';
import type { Writing } from '../page-api.ts';
import type { Question, Sight, Wish } from '../wire.ts';
import { ask, askAll, frameIn, soon } from './frames.ts';
import type { Portal } from './portal.ts';
import type { Tab } from './tab.ts';

const ANSWER_MS = 3000;
const FIRST_FRAME_MS = 1000;
const PAUSE_MS = 100;
const TEXT_CHARACTERS = 200_000;

/** Chromium sends a frame when a cast starts, and then only when the page changes. */
class Cast {
  readonly framed = new Emitter();
  /** In base64. Unset while nobody watches. */
  frame: string | undefined;
  #watchers = 0;

  constructor(private readonly tab: Tab) {
    tab.cdp.on('Page.screencastFrame', ({ data, sessionId }) => {
      if (this.#watchers === 0) return;
      this.frame = data;
      void tab.cdp.send('Page.screencastFrameAck', { sessionId });
      this.framed.emit();
    });
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    if (this.#watchers++ === 0) void this.tab.cdp.send('Page.startScreencast', { format: 'png' });
    try {
      return await work();
    } finally {
      if (--this.#watchers === 0) this.frame = void this.tab.cdp.send('Page.stopScreencast');
    }
  }
}

const casts = new WeakMap<Tab, Cast>();

async function writingsIn(frame: Frame, depth = 0): Promise<Writing[]> {
  const answer = await ask(frame, 'writings', []);
  const inner = answer.value.frames.slice(0, depth < 3 ? 10 : 0).map(async ({ id, x, y }) => {
    const child = await frameIn(answer, id);
    const writings = (child && (await soon(500, writingsIn(child, depth + 1)))) ?? [];
    return writings
      .map((writing) => ({ ...writing, x: writing.x + x, y: writing.y + y }))
      .filter((writing) => writing.y >= 0);
  });
  return [answer.value.writings, ...(await Promise.all(inner))].flat();
}

function questionOf({ dialog, chooser }: Portal): Question | undefined {
  if (!dialog) return chooser && { kind: 'file' };
  return {
    kind: dialog.type() as 'alert',
    text: dialog.message().slice(0, 2000),
    value: dialog.defaultValue().slice(0, 2000),
  };
}

async function contentOf(portal: Portal, tab: Tab, form: Wish['form']) {
  const { page } = tab;
  const qr = form !== 'text' && (await signInQr(portal, tab));
  if (qr) return { isOverheard: false, qr };
  const isOverheard =
    portal.tabs.some(({ isScripted }) => isScripted) &&
    (await askAll(page, 'passwords', [])).some(({ value }) => value.hasField);
  if (form === 'text')
    return {
      isOverheard,
      lines: (await portal.refs.outline(page.mainFrame(), { mostCharacters: TEXT_CHARACTERS })).lines,
    };
  return { isOverheard, writings: form === 'lettered' ? await writingsIn(page.mainFrame()) : undefined };
}

/** The first that differs from the one which the pane has. */
export async function nextSight(portal: Portal, { form, has }: Wish, signal: AbortSignal): Promise<Sight> {
  for (let startedAt: number; ; await sleep(Math.max(0, startedAt + PAUSE_MS - Date.now()), undefined, { signal })) {
    startedAt = Date.now();
    const tab = await portal.tab();
    const cast = casts.get(tab) ?? casts.set(tab, new Cast(tab)).get(tab)!;
    const [stirred, stirs] = [new Emitter(), { count: 0 }];
    const stir = () => void (stirs.count++, stirred.emit());
    const unwatch = portal.changed.on(stir);
    const sight = await cast
      .during(async () => {
        await until([cast.framed], () => cast.frame !== undefined, {
          signal,
          timeoutMs: portal.dialog ? 0 : FIRST_FRAME_MS,
        });
        const { frame } = cast;
        // While a page waits for an answer or for the next page, nothing can be asked of it.
        const asked = portal.dialog ? undefined : soon(tab.isLoading ? 300 : ANSWER_MS, contentOf(portal, tab, form));
        const content = await asked;
        const tabs = portal.tabs.map(async (one) => ({
          title: (await one.title()) || one.url.slice(0, 200),
          isCurrent: one === tab,
        }));
        const facts = {
          url: tab.url.slice(0, 8192),
          tabs: await Promise.all(tabs),
          allowed: portal.shared.profile.allowedAt(tab.url),
          isLoading: tab.isLoading,
          downloaded: portal.logs.downloaded,
          problem: portal.problemOf(tab),
          question: questionOf(portal),
          isOverheard: false,
          ...content,
        };
        const shown = form === 'text' || (form === 'lettered' && !content) ? undefined : frame;
        const key = createHash('sha1')
          .update(JSON.stringify([form, facts, shown]))
          .digest('hex');
        if (key !== has) return { key, ...facts, png: shown ? Buffer.from(shown, 'base64') : undefined };
        if (!portal.dialog) void ask(tab.page.mainFrame(), 'change', []).then(() => form === 'text' && stir());
        await until([stirred, cast.framed], () => stirs.count > 0 || cast.frame !== frame, { signal });
        return undefined;
      })
      .finally(unwatch);
    if (sight) {
      void portal.tell();
      return sight;
    }
  }
}
