// The two verbs that could see a password however the others hide it: a picture, and a script.
import { Failure } from '../../../core/failure.ts';
import { takeOver, withHandle } from './acting.ts';
import type { Call } from './call.ts';
import { askAll } from './frames.ts';
import { USUAL_CHARACTERS } from './reading.ts';

/** Chromium's largest texture is 16,384 pixels a side. */
const TALLEST = 16_000;

/** Runs in the page. What JSON has no form for is described. */
const AS_JSON = `function (most) {
  const above = [];
  let room = most;
  const text = JSON.stringify(this, function (_, value) {
    if (room-- < 0) return undefined;
    if (typeof value === 'bigint' || typeof value === 'function' || value instanceof Error) return String(value);
    if (typeof value !== 'object' || !value) return value;
    if (value instanceof Node) return value.cloneNode().outerHTML ?? value.textContent;
    above.length = above.indexOf(this) + 1;
    if (above.includes(value)) return '[circular]';
    const isList = !Array.isArray(value) && Symbol.iterator in value;
    above.push(isList ? [...value] : value);
    return above.at(-1);
  });
  return text.slice(0, most);
}`;

async function evaluate(call: Call, expression: string, isIsolated: boolean): Promise<string | undefined> {
  const { cdp, mainFrameId } = call.tab;
  const world = isIsolated
    ? await cdp.send('Page.createIsolatedWorld', { frameId: mainFrameId, worldName: 'octo' })
    : undefined;
  const common = { objectGroup: 'eval', awaitPromise: true };
  // As in the console: `await` works at the top, and `const` may be declared again.
  let { result, exceptionDetails } = await cdp.send('Runtime.evaluate', {
    ...common,
    expression,
    contextId: world?.executionContextId,
    replMode: true,
  });
  if (result.subtype === 'promise' && !exceptionDetails)
    ({ result, exceptionDetails } = await cdp.send('Runtime.awaitPromise', { promiseObjectId: result.objectId! }));
  if (result.objectId && !exceptionDetails) {
    const { objectId } = result;
    const asJson = await cdp.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: AS_JSON,
      arguments: [{ value: 2 * USUAL_CHARACTERS }],
    });
    return (asJson.result.value as string | undefined) ?? JSON.stringify(result.description);
  }
  if (!exceptionDetails) return JSON.stringify(result.unserializableValue ?? result.value);
  const { exception } = exceptionDetails;
  throw new Failure(
    'failed',
    `The script threw ${(exception?.description ?? String(exception?.value)).slice(0, 2000)}`,
  );
}

export const CAPTURING = {
  /** It leaves the page at the pane's size while the user is there, so as not to move it under them. */
  async screenshot(call: Call, target: string | undefined, isFull: boolean) {
    const { portal, tab } = call;
    const { page } = tab;
    if (Date.now() - portal.typedAt > 10_000) await takeOver(call).catch(() => {});
    const found = target === undefined ? undefined : await call.find(target, 'act');
    await askAll(page, 'veil', [true]);
    try {
      if (found) return { png: await withHandle(found, (handle) => handle.screenshot(call.limits)) };
      const { width = 0, height = 0 } = isFull ? (await tab.cdp.send('Page.getLayoutMetrics')).cssContentSize : {};
      const clip =
        Math.max(width, height) > TALLEST
          ? { x: 0, y: 0, width: Math.min(width, 4000), height: Math.min(height, TALLEST) }
          : undefined;
      if (clip)
        portal.note(
          `The page is ${Math.round(width)}x${Math.round(height)}, and only its first part is in the picture.`,
        );
      return { png: await page.screenshot({ ...call.limits, fullPage: isFull, clip, caret: 'initial' }) };
    } finally {
      void askAll(page, 'veil', [false]);
    }
  },

  async eval(call: Call, expression: string, isIsolated: boolean) {
    const { portal, tab } = call;
    await takeOver(call);
    // A script can reach the pop-ups and frames of its own site.
    const fields = await Promise.all(portal.tabs.map(({ page }) => askAll(page, 'passwords', [])));
    if (fields.flat().some(({ value }) => value.hasField)) {
      throw new Failure(
        'refused',
        'A script could read or fill the password field that this portal shows, so none is run. Use the other verbs, or ask the user to sign in.',
      );
    }
    tab.isScripted = true;
    call.story = 'the script did not end';
    try {
      const json = portal.shared.secrets.mask(await evaluate(call, expression, isIsolated));
      await call.settle();
      const truncated = json !== undefined && json.length > USUAL_CHARACTERS;
      return { json: json?.slice(0, USUAL_CHARACTERS), truncated };
    } finally {
      void tab.cdp.send('Runtime.releaseObjectGroup', { objectGroup: 'eval' });
    }
  },
};
