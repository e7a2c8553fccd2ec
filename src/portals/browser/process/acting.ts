// The verbs that change the page.
import type { ElementHandle } from 'playwright-core';
import { Failure } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';
import { bareHost } from '../../../core/web.ts';
import { elementText } from '../words.ts';
import type { Call } from './call.ts';
import { ask, askAll, handleOf, soon } from './frames.ts';
import { noteSeen } from './reading.ts';
import type { Found } from './refs.ts';

const SIGNING_IN_MS = 30_000;

const passwordRefusal = () =>
  new Failure(
    'refused',
    'That is a password field, which agents never type into or read. Ask the user to sign in in this portal\'s pane, and wait with "portal wait".',
  );

export const hasPasswordFocus = async ({ tab }: Call) =>
  (await askAll(tab.page, 'passwords', [])).some(({ value }) => value.isFocused);

/** Takes the page over from the user, unless that would send the rest of their password somewhere else. */
export async function takeOver(call: Call): Promise<void> {
  const { portal, tab } = call;
  if (portal.driver === 'user' && Date.now() - portal.typedAt < SIGNING_IN_MS && (await hasPasswordFocus(call)))
    throw new Failure('refused', 'The user is typing a password there. Wait for them with "portal wait".');
  portal.driver = 'agent';
  await portal.resize(tab);
}

async function prepare(call: Call): Promise<void> {
  const { tab } = call;
  await takeOver(call);
  if (!tab.seen) noteSeen(call);
  await tab.seen;
}

async function acting<Result>(call: Call, act: () => Promise<Result>): Promise<Result> {
  await prepare(call);
  const result = await act();
  await call.settle();
  return result;
}

export async function withHandle<T>(
  { frame, id, documentId }: Found,
  use: (handle: ElementHandle) => Promise<T>,
): Promise<T> {
  const handle = await handleOf(frame, id, documentId);
  if (!handle) throw new Error('not attached');
  return use(handle).finally(() => void handle.dispose());
}

async function use<Result>(call: Call, { element }: Found, act: () => Promise<Result>): Promise<Result | undefined> {
  call.story = `the page did not answer while ${element.ref} was used`;
  return act().catch((error: unknown) => {
    // A button may close its own pop-up.
    if (!call.tab.page.isClosed()) throw error;
    return undefined;
  });
}

const usedOf = ({ element: { ref, role, name } }: Found) => ({ element: { ref, role, name } });

const on = (call: Call, target: string, act: (found: Found) => Promise<unknown>) =>
  acting(call, async () => {
    const found = await call.find(target, 'act');
    await use(call, found, () => act(found));
    return usedOf(found);
  });

/** Says whether it did. It does not if the element has changed, or something is in the way. */
async function clickAtOnce(call: Call, { frame, id, documentId }: Found): Promise<boolean> {
  const { tab } = call;
  const point = frame === tab.page.mainFrame() ? (await ask(frame, 'aim', [id], documentId)).value : undefined;
  if (!point) return false;
  await tab.click(point);
  const { value } = await ask(frame, 'disarm', [], documentId);
  if (!tab.isLoading && !tab.isOpening) call.title = value?.title;
  return !value?.hasMissed;
}

/** Where it cannot be done at once, Playwright scrolls to it, and waits until it can be clicked. */
export async function click(call: Call, found: Found): Promise<void> {
  if (!(await clickAtOnce(call, found))) await withHandle(found, (handle) => handle.click(call.limits));
}

/** The commonest step. Aiming checks the reference too, and disarming shows that the page has taken the click. */
async function clickTarget(call: Call, target: string) {
  await prepare(call);
  const known = call.portal.refs.lastSeen(call.tab.page, target);
  if (!known || (await use(call, known, () => clickAtOnce(call, known))) === false)
    return on(call, target, (found) => click(call, found));
  await call.arrive();
  return usedOf(known);
}

async function focusField(call: Call, found: Found, handle: ElementHandle): Promise<void> {
  if (found.element.role === 'password') throw passwordRefusal();
  await handle.focus();
  if (await hasPasswordFocus(call)) throw passwordRefusal();
}

/** Chromium empties such a field if it is given any other form. */
const FORMS = new Map(Object.entries({ date: '2027-01-31', time: '13:45', month: '2027-01', week: '2027-W05' }));

async function fill(call: Call, { element }: Found, handle: ElementHandle, text: string): Promise<void> {
  const form = FORMS.get(element.role);
  await handle.fill(text, call.limits);
  if (!form || !text.trim() || (await handle.inputValue())) return;
  await handle.fill(element.value ?? '', call.limits);
  throw new Failure('usage', `That field takes a ${element.role} such as ${form}, not ${quoted(text)}.`);
}

async function press(call: Call, key: string): Promise<void> {
  call.signal.throwIfAborted();
  if (!/^((Shift\+)?Tab|Escape|Enter)$/.test(key) && (await hasPasswordFocus(call))) throw passwordRefusal();
  const { keyboard } = call.tab.page;
  await ([...key].length === 1 ? keyboard.type(key) : keyboard.press(key));
}

export async function navigate(call: Call, go: () => Promise<number | undefined>) {
  const { portal, tab } = call;
  if (portal.driver === 'user' && (await tab.answers())) await takeOver(call);
  tab.seen = undefined;
  call.story = 'the page had not loaded';
  const status = await go();
  await tab.loaded(call.signal);
  return { status };
}

export async function step({ portal, tab }: Call, way: 'back' | 'forward'): Promise<number | undefined> {
  const { currentIndex, entries } = await tab.cdp.send('Page.getNavigationHistory');
  const url = entries[currentIndex + (way === 'back' ? -1 : 1)]?.url ?? '';
  if (!/^https?:/.test(url)) throw new Failure('failed', `There is no page to go ${way} to.`);
  return portal.load(tab, url, way === 'back' ? 'goBack' : 'goForward');
}

/** A page that hangs would hold up the next one, if they share a process. */
export async function open({ portal, tab }: Call, url: string, isAllowed: boolean): Promise<number | undefined> {
  if (isAllowed) portal.shared.proxy.allowed.add(bareHost(new URL(url).hostname));
  await portal.revive(tab);
  return portal.load(await portal.tab(), url);
}

export async function reload(call: Call): Promise<number | undefined> {
  const { tab } = call;
  if (tab.problem || !(await tab.answers())) return open(call, tab.problem?.url ?? tab.url, false);
  return call.portal.load(tab, tab.url, 'reload');
}

export const ACTING = {
  open: (call: Call, url: string, isAllowed: boolean) => navigate(call, () => open(call, url, isAllowed)),
  step: (call: Call, way: 'back' | 'forward') => navigate(call, () => step(call, way)),
  reload: (call: Call) => navigate(call, () => reload(call)),
  click: clickTarget,
  hover: (call: Call, target: string) =>
    on(call, target, (found) => withHandle(found, (handle) => handle.hover(call.limits))),

  point: (call: Call, how: 'click' | 'move', x: number, y: number) =>
    acting(call, async () => {
      const { width, height } = call.tab.page.viewportSize()!;
      if (x >= width || y >= height) throw new Failure('usage', `${x} ${y} is outside the page's ${width}x${height}.`);
      await call.tab.page.mouse[how](x, y);
      return {};
    }),

  write: (call: Call, how: 'fill' | 'type', target: string, text: string, enters: boolean) =>
    on(call, target, (found) =>
      withHandle(found, async (handle) => {
        await focusField(call, found, handle);
        if (how === 'fill') await fill(call, found, handle, text);
        else {
          await call.tab.page.keyboard.press(process.platform === 'darwin' ? 'Meta+ArrowDown' : 'Control+End');
          for (const character of text) await press(call, character);
        }
        if (enters) await press(call, 'Enter');
      }),
    ),

  press: (call: Call, keys: string[]) =>
    acting(call, async () => {
      for (const key of keys) await press(call, key);
      return {};
    }),

  select: (call: Call, target: string, wanted: string[]) =>
    on(call, target, (found) =>
      withHandle(found, async (handle) => {
        if (found.element.role !== 'select')
          throw new Failure(
            'failed',
            `${elementText(found.element)} is no select element. Click it, and then the option.`,
          );
        type Select = { options: Iterable<{ label: string; value: string }> };
        const options = await handle.evaluate((select) =>
          [...(select as Select).options].map(({ label, value }) => [label, value]),
        );
        const chosen = wanted.map((text) => {
          const exact = options.findIndex((words) => words.includes(text));
          const index =
            exact >= 0 ? exact : options.findIndex(([label]) => label?.toLowerCase() === text.toLowerCase());
          if (index < 0)
            throw new Failure('failed', `There is no option ${quoted(text)} in ${elementText(found.element)}.`);
          return { index };
        });
        await handle.selectOption(chosen, call.limits);
      }),
    ),

  check: (call: Call, target: string, isChecked: boolean) =>
    on(call, target, (found) => withHandle(found, (handle) => handle.setChecked(isChecked, call.limits))),

  upload: (call: Call, target: string, files: { name: string; buffer: Buffer }[]) =>
    on(call, target, async (found) => {
      // With no type given, Playwright goes by the name.
      const given = files.map((file) => ({ ...file, mimeType: '' }));
      if (found.element.role === 'file') return withHandle(found, (handle) => handle.setInputFiles(given, call.limits));
      const asked = call.tab.page.waitForEvent('filechooser', call.limits);
      call.portal.isUploading = true;
      await click(call, found);
      const chooser = await soon(3000, asked);
      call.portal.isUploading = false;
      if (!chooser) throw new Failure('failed', `${elementText(found.element)} was clicked, but asked for no file.`);
      return chooser.setFiles(given, call.limits);
    }),

  scroll: (call: Call, target: string | undefined, to: number | 'top' | 'bottom') =>
    acting(call, async () => {
      const found = target === undefined ? undefined : await call.find(target, 'read');
      const frame = found?.frame ?? call.tab.page.mainFrame();
      const { value } = await ask(frame, 'scroll', [found?.id, to], found?.documentId);
      // A list that draws only the rows in view does so by the second frame.
      await soon(
        500,
        frame.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))'),
      );
      return value;
    }),

  async viewport(call: Call) {
    await takeOver(call);
    return call.tab.page.viewportSize()!;
  },

  async tabs({ portal, tab: current }: Call) {
    const tabs = portal.tabs.map(async (tab, at) => ({
      number: at + 1,
      url: tab.url.slice(0, 2000),
      title: await tab.title(),
      current: tab === current,
    }));
    return { tabs: await Promise.all(tabs) };
  },

  async tab(call: Call, number: number, closes: boolean) {
    const { portal } = call;
    const tab = portal.tabs[number - 1];
    if (!tab) throw new Failure('failed', `There is no tab ${number}; the last is ${portal.tabs.length}.`);
    if (closes && portal.tabs.length === 1) throw new Failure('failed', 'That is the only tab.');
    if (portal.driver === 'user') await takeOver(call);
    await (closes ? tab.page.close() : portal.show(tab));
    return {};
  },
};
