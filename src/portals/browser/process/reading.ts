// The verbs that read the page, or wait for it. All that they give is bounded.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../../core/failure.ts';
import { holdsInOrder, oneLine, quoted } from '../../../core/text.ts';
import type { OutlineOrder } from '../page-api.ts';
import type { PageLine } from '../wire.ts';
import { snapshotLine, textLine } from '../words.ts';
import type { Call } from './call.ts';
import { ask, frameIn } from './frames.ts';
import { isRef } from './refs.ts';

/** Agent CLIs cut a command's output at about 30,000 characters. */
export const USUAL_CHARACTERS = 20_000;
const ALL_CHARACTERS = 100_000;
const WATCHED_CHARACTERS = 1_000_000;
/** In elements. A larger page is not read just in case a `watch` follows. */
const SMALL_PAGE = 3000;
/** Read beyond a limit, so that a password is masked before the cut can halve it. */
const MARGIN = 500;
const LOOK_EVERY_MS = 100;
const QUIET_MS = 500;
const MOST_COOKIES = 500;

async function outline(call: Call, selector: string | undefined, order: OutlineOrder) {
  const { portal, tab } = call;
  const root = selector === undefined ? undefined : await call.find(selector, 'read');
  const inner = root?.element.role === 'frame' && (await frameIn(root, root.id));
  if (inner) return portal.refs.outline(inner, order);
  return portal.refs.outline(root?.frame ?? tab.page.mainFrame(), { ...order, within: root?.id });
}

function bounded(call: Call, whole: string, most: number, wasCut = false) {
  const text = call.portal.shared.secrets.mask(whole);
  return { text: text.slice(0, most), truncated: wasCut || text.length > most };
}

function listed({ lines, isCut }: { lines: PageLine[]; isCut: boolean }, most: number) {
  let room = most;
  const kept = lines.filter((line) => (room -= snapshotLine(line).length + 1) > -most / 2);
  return { lines: kept, truncated: isCut || kept.length < lines.length };
}

const plainLines = ({ lines }: { lines: PageLine[] }) => lines.map(textLine).filter(Boolean);
const linesOf = async (call: Call) =>
  plainLines(await outline(call, undefined, { mostCharacters: WATCHED_CHARACTERS }));

/** Notes the page for `watch`. Unless all of it has just been read, that goes on while the agent thinks. */
export function noteSeen(call: Call, whole?: { lines: PageLine[] } | false): void {
  async function read() {
    if (whole) return plainLines(whole);
    return (await ask(call.tab.page.mainFrame(), 'elementCount', [])).value < SMALL_PAGE ? linesOf(call) : undefined;
  }
  call.tab.seen = read().catch(() => undefined);
}

/** Follows the portal to whatever tab is current. A look that is slow is made less often. */
async function poll<T>(call: Call, story: string, look: (call: Call) => Promise<T | undefined | false>): Promise<T> {
  for (;;) {
    const started = Date.now();
    call.tab = await call.portal.tab();
    const seen = await look(call).catch((error: unknown) => {
      if (error instanceof Failure) throw error;
    });
    if (seen) return seen;
    call.story = story;
    await sleep(Math.max(LOOK_EVERY_MS, 2 * (Date.now() - started)), undefined, { signal: call.signal });
  }
}

const having = (text: string) => ({ having: oneLine(text).toLowerCase(), mostCharacters: USUAL_CHARACTERS });
const hasText = async (call: Call, text: string) => (await outline(call, undefined, having(text))).lines.length > 0;

async function isShown({ portal, tab, signal }: Call, target: string): Promise<boolean> {
  if (isRef(target)) return portal.refs.find(tab.page, target, 'read', signal).then(Boolean, () => false);
  return (await portal.refs.query(tab.page, target)).isVisible;
}

export interface Awaited {
  readonly selector?: string;
  readonly text?: string;
  readonly gone?: string;
  readonly url?: string;
  readonly idle?: boolean;
}

export const READING = {
  async snapshot(call: Call, selector: string | undefined, isAll: boolean) {
    const order = { isBrief: !isAll, mostCharacters: isAll ? ALL_CHARACTERS : USUAL_CHARACTERS };
    const whole = await outline(call, selector, order);
    const shown = whole.isCut ? await outline(call, selector, { ...order, isFromView: true }) : whole;
    noteSeen(call, isAll && selector === undefined && !whole.isCut && whole);
    return listed(shown, order.mostCharacters);
  },

  find: async (call: Call, text: string) => listed(await outline(call, undefined, having(text)), USUAL_CHARACTERS),

  async text(call: Call, selector: string | undefined, most = USUAL_CHARACTERS) {
    // An item counts for more there than its words do here.
    const read = await outline(call, selector, { mostCharacters: 3 * most + MARGIN });
    noteSeen(call, selector === undefined && !read.isCut && read);
    return bounded(call, plainLines(read).join('\n'), most, read.isCut);
  },

  async html(call: Call, selector: string | undefined, most = USUAL_CHARACTERS) {
    const root = selector === undefined ? undefined : await call.find(selector, 'read');
    const { value } = await ask(
      root?.frame ?? call.tab.page.mainFrame(),
      'html',
      [root?.id, most + MARGIN],
      root?.documentId,
    );
    return bounded(call, value, most);
  },

  async wait(call: Call, { selector, text, gone, url, idle }: Awaited) {
    if (url !== undefined) {
      await poll(call, `the address did not come to hold ${quoted(url)}`, ({ tab, portal }) =>
        Promise.resolve(!tab.isLoading && holdsInOrder(portal.shared.secrets.mask(tab.url), url.split('*'))),
      );
    }
    if (selector !== undefined)
      await poll(call, `nothing visible matches ${quoted(selector)}`, () => isShown(call, selector));
    if (text !== undefined) await poll(call, `the text ${quoted(text)} did not appear`, () => hasText(call, text));
    if (gone !== undefined) {
      const isThere = isRef(gone) || (await isShown(call, gone).catch(() => false)) ? isShown : hasText;
      await poll(call, `${quoted(gone)} is still there`, async () => !(await isThere(call, gone)));
    }
    if (idle) {
      await poll(call, 'the page kept fetching', ({ tab }) =>
        Promise.resolve(!tab.isLoading && tab.pendingRequests === 0 && Date.now() - tab.requestedAt >= QUIET_MS),
      );
    }
    noteSeen(call);
    return {};
  },

  async watch(call: Call) {
    let before = (await call.tab.seen) ?? (await linesOf(call));
    const fresh = await poll(call, 'nothing new appeared', async () => {
      const counts = new Map<string, number>();
      for (const line of before) counts.set(line, (counts.get(line) ?? 0) + 1);
      before = await linesOf(call);
      call.tab.seen = Promise.resolve(before);
      const added = before.filter((line) => counts.set(line, (counts.get(line) ?? 0) - 1).get(line)! < 0);
      return added.length > 0 && added;
    });
    return bounded(call, fresh.join('\n'), USUAL_CHARACTERS);
  },

  console: ({ portal }: Call, clears: boolean) => Promise.resolve({ messages: newest(portal.logs.console, clears) }),
  network: ({ portal }: Call, clears: boolean) => Promise.resolve({ requests: newest(portal.logs.network, clears) }),

  async downloads(call: Call, wanted: string | undefined) {
    const { logs } = call.portal;
    for (const [file, saved] of [...logs.downloading]) {
      const name = path.basename(file);
      if (wanted !== undefined && name !== wanted) continue;
      const ready = logs.downloads().map((one) => quoted(one.name));
      call.story = `${quoted(name)} is still being downloaded. Give a longer --timeout`;
      if (ready.length > 0) call.story += `, or the name of one that is ready: ${ready.join(', ')}`;
      await saved;
    }
    return { downloads: logs.downloads() };
  },

  async cookies({ tab }: Call, hasValues: boolean) {
    const urls = tab.page.frames().flatMap((frame) => (/^https?:/.test(frame.url()) ? frame.url() : []));
    const cookies = urls.length > 0 ? await tab.page.context().cookies(urls) : [];
    return {
      cookies: newest(
        cookies
          .slice(0, MOST_COOKIES)
          .map(({ value, ...cookie }) => ({ ...cookie, value: hasValues ? value : undefined })),
      ),
    };
  },

  async storage({ tab }: Call, hasValues: boolean) {
    const { value: entries } = await ask(tab.page.mainFrame(), 'storage', []);
    return {
      entries: newest(entries.map(({ value, ...entry }) => ({ ...entry, value: hasValues ? value : undefined }))),
    };
  },
};

/** As many from the end as fit. */
function newest<Entry>(entries: Entry[], clears = false): Entry[] {
  let room = 2 * USUAL_CHARACTERS;
  const all = clears ? entries.splice(0) : entries;
  return all.slice(all.findLastIndex((entry) => (room -= JSON.stringify(entry).length) < 0) + 1);
}
