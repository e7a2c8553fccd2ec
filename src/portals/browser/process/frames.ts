// Calls into the script that each frame has (../page).
import type { CDPSession, ElementHandle, Frame, Page } from 'playwright-core';
import { PAGE_GLOBAL, type PageApi } from '../page-api.ts';

/** An advertisement that hangs must not hide the page around it. */
export const CHILD_FRAME_MS = 2000;
const MOST_FRAMES = 40;

export interface Answer<Value> {
  readonly frame: Frame;
  readonly documentId: string;
  readonly value: Value;
}

const expression = (method: string, args: unknown[], documentId?: string) =>
  `${PAGE_GLOBAL}(...${JSON.stringify([method, args, documentId])})`;

/** By main frame. Playwright's own `evaluate` takes about twice as long. */
export const sessions = new WeakMap<Frame, CDPSession>();

/** Playwright is left what is not plain: other frames, a document that is being replaced, and errors. */
async function evaluate(frame: Frame, expression: string): Promise<string> {
  const asked = sessions.get(frame)?.send('Runtime.evaluate', { expression, awaitPromise: true });
  const value: unknown = (await asked?.catch(() => undefined))?.result.value;
  return typeof value === 'string' ? value : frame.evaluate<string>(expression);
}

/** With `documentId`, a frame that has gone on to another document gives no value. */
export async function ask<Name extends keyof PageApi>(
  frame: Frame,
  method: Name,
  args: Parameters<PageApi[Name]>,
  documentId?: string,
): Promise<Answer<Awaited<ReturnType<PageApi[Name]>>>> {
  for (;;) {
    try {
      return {
        ...(JSON.parse(await evaluate(frame, expression(method, args, documentId))) as Answer<never>),
        frame,
      };
    } catch (error) {
      if (frame.isDetached() || !/context was destroyed|Cannot find context/.test(String(error))) throw error;
    }
  }
}

export async function handleOf(frame: Frame, id: number, documentId: string): Promise<ElementHandle | null> {
  return (await frame.evaluateHandle(expression('element', [id], documentId))).asElement();
}

/** Undefined if it fails, or takes longer. */
export function soon<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)));
  return Promise.race([work.catch(() => undefined), late]).finally(() => clearTimeout(timer));
}

export async function askAll<Name extends keyof PageApi>(page: Page, method: Name, args: Parameters<PageApi[Name]>) {
  // A lazy frame has no address, and would not answer until it is scrolled to.
  const children = page.frames().filter((frame) => frame !== page.mainFrame() && frame.url() !== '');
  const others = children.slice(0, MOST_FRAMES).map((frame) => soon(CHILD_FRAME_MS, ask(frame, method, args)));
  const [main, ...rest] = await Promise.all([ask(page.mainFrame(), method, args), ...others]);
  return [main, ...rest.filter((answer) => answer !== undefined)];
}

export async function frameIn(
  { frame, documentId }: Omit<Answer<unknown>, 'value'>,
  id: number,
): Promise<Frame | undefined> {
  const handle = await handleOf(frame, id, documentId);
  const inner = await handle?.contentFrame();
  void handle?.dispose();
  return inner && inner.url() !== '' ? inner : undefined;
}
