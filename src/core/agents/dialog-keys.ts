// Answers by key, for the dialogs that take no other kind.
import { until } from '../events.ts';
import { Failure } from '../failure.ts';
import { isSurelyUp } from './asks.ts';
import type { Ask } from './signals.ts';
import type { Watch } from './watch.ts';

const KEY_EFFECT_MS = 2000;
/** A dialog ignores keys in its first moments. */
const PRESSES = 3;

/** Presses the key that `keyFor` finds for the screen, and only while the dialog of this prompt is up. */
export async function press(watch: Watch, { id }: Ask, keyFor: (screen: string) => string | undefined): Promise<void> {
  const shown = watch.prompt?.id;
  const key = () => keyFor(watch.terminal.text());
  const isOver = () => watch.prompt?.id !== shown;
  const wait = (isMet: () => boolean) =>
    until([watch.stepped], () => isOver() || isMet(), { timeoutMs: KEY_EFFECT_MS });
  for (let presses = 0; presses < PRESSES; presses++) {
    await wait(() => key() !== undefined);
    const text = key();
    if (isOver() || !isSurelyUp(watch.status, id) || !text || !watch.pane.write(text)) break;
    if (await wait(() => key() === undefined)) return;
  }
  throw new Failure('failed', 'The agent did not take the answer. Open its card and answer there.');
}

/** Presses the number of the option that starts with `label`. */
export function choose(watch: Watch, ask: Ask, label: RegExp): Promise<void> {
  const option = new RegExp(`^[ ❯›]*(\\d)\\. ${label.source}`, 'gm');
  return press(watch, ask, (screen) => [...screen.matchAll(option)].at(-1)?.[1]);
}
