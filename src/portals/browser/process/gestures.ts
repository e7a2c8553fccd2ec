// What the user does in a pane.
import { until } from '../../../core/events.ts';
import { Failure } from '../../../core/failure.ts';
import type { Gesture, Reaction } from '../wire.ts';
import { click, hasPasswordFocus, open, reload, step, withHandle } from './acting.ts';
import { Call } from './call.ts';
import { askAll, soon } from './frames.ts';
import type { Portal } from './portal.ts';

/** The next gesture waits no longer than this for a page that does not answer. */
const TURN_MS = 5000;
const NAVIGATION_MS = 30_000;

const turns = new WeakMap<Portal, Promise<unknown>>();

async function notePasswords({ portal, tab }: Call): Promise<void> {
  for (const { documentId, value } of await askAll(tab.page, 'passwordValues', [])) {
    for (const [id, password] of value) portal.shared.secrets.note(`${documentId} ${id}`, password);
  }
}

/** The form may be sent now. */
function endTyping({ shared, logs }: Portal): void {
  shared.secrets.keep();
  logs.hush(false);
}

async function focusedSelect({ portal, tab }: Call): Promise<Reaction> {
  const answer = (await askAll(tab.page, 'focusedSelect', [])).find(({ value }) => value);
  if (!answer?.value) return {};
  await tab.page.keyboard.press('Escape');
  return { select: portal.refs.add(answer, answer.value).element };
}

async function perform(call: Call, gesture: Gesture): Promise<Reaction | void> {
  const { portal, tab } = call;
  const { mouse, keyboard } = tab.page;
  switch (gesture.type) {
    case 'move':
      return mouse.move(gesture.x, gesture.y);
    case 'down':
      endTyping(portal);
      await mouse.move(gesture.x, gesture.y);
      return mouse.down({ clickCount: gesture.clicks });
    case 'up':
      await mouse.up({ clickCount: gesture.clicks });
      await portal.resize(tab);
      return focusedSelect(call);
    case 'wheel':
      await mouse.move(gesture.x, gesture.y);
      return mouse.wheel(gesture.dx, gesture.dy);
    case 'click':
      endTyping(portal);
      await click(call, await call.find(gesture.ref, 'act'));
      return focusedSelect(call);
    case 'choose':
      await withHandle(await call.find(gesture.ref, 'act'), (handle) =>
        handle.selectOption({ index: gesture.index }, call.limits),
      );
      return;
    case 'key': {
      if (gesture.text === 'Enter') endTyping(portal);
      else portal.logs.hush(await hasPasswordFocus(call));
      const list = gesture.text === 'Enter' || gesture.text === ' ' ? await focusedSelect(call) : {};
      if (list.select) return list;
      await ([...gesture.text].length === 1 ? keyboard.type(gesture.text) : keyboard.press(gesture.text));
      return notePasswords(call);
    }
    case 'text':
      portal.logs.hush(await hasPasswordFocus(call));
      await keyboard.insertText(gesture.text);
      return notePasswords(call);
    case 'copy':
      return { copied: (await askAll(tab.page, 'selection', [])).map(({ value }) => value).join('') };
    case 'fit':
      portal.fitted = gesture.size;
      return portal.resize(tab);
    case 'tab':
      return portal.show(portal.tabs[gesture.index] ?? tab);
    case 'close-tab':
      return portal.tabs.length > 1 ? tab.page.close() : undefined;
    case 'open':
      return void (await open(call, gesture.text, true));
    case 'reload':
      return void (await reload(call));
    case 'back':
    case 'forward':
      return void (await step(call, gesture.type));
    case 'answer':
      return;
  }
}

async function answer(portal: Portal, text: string | undefined): Promise<void> {
  const { dialog, chooser } = portal;
  portal.dialog = portal.chooser = undefined;
  portal.changed.emit();
  if (dialog) await (text === undefined ? dialog.dismiss() : dialog.accept(text));
  else if (text !== undefined) await chooser?.setFiles(text);
}

/** Gestures are made in order. One that opens a dialog, or goes to another page, holds up no other. */
export async function takeGesture(portal: Portal, gesture: Gesture, signal: AbortSignal): Promise<Reaction> {
  portal.driver = 'user';
  if (gesture.type !== 'fit') portal.typedAt = Date.now();
  if (gesture.type === 'answer') return answer(portal, gesture.text).then(() => ({}));
  if (gesture.type === 'open') portal.isBegun = true;
  const isNavigation = ['open', 'reload', 'back', 'forward'].includes(gesture.type);
  const limitMs = isNavigation ? NAVIGATION_MS : TURN_MS;
  const done = (turns.get(portal) ?? Promise.resolve()).then(async () => {
    const call = new Call(portal, await portal.tab(), signal, Date.now() + limitMs);
    const ended = new AbortController();
    const interrupted = until([portal.changed], () => portal.dialog !== undefined, {
      timeoutMs: limitMs,
      signal: ended.signal,
    });
    const reaction = await Promise.race([perform(call, gesture), interrupted.then(() => undefined)])
      .catch((error: unknown) => {
        // The pane shows why a page did not load, and a click may close its own tab.
        if (error instanceof Failure ? !call.tab.problem : !/closed|interrupted|ERR_/.test(String(error))) throw error;
      })
      .finally(() => ended.abort());
    return reaction ?? {};
  });
  turns.set(portal, soon(isNavigation ? 100 : TURN_MS, done));
  return done;
}
