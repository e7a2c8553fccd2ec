// One call of a verb: its deadline, what happens when that passes, and the masking of all that it gives.
import { Emitter, until } from '../../../core/events.ts';
import { Failure } from '../../../core/failure.ts';
import { plainMessage } from '../../chromium/serve.ts';
import type { Standing, Terms } from '../wire.ts';
import type { Portal } from './portal.ts';
import type { Found } from './refs.ts';
import type { Tab } from './tab.ts';

/** After this long with no gesture, a dialog that the user left open no longer holds up agents. */
const USER_GONE_MS = 60_000;

export class Call {
  /** What to say if the time runs out now. */
  story = 'the page did not answer';
  /** The page's, if it came with the last answer of the call. */
  title: string | undefined;

  constructor(
    readonly portal: Portal,
    public tab: Tab,
    readonly signal: AbortSignal,
    readonly deadline: number,
  ) {}

  /** For Playwright, which should give up first, since it knows why. */
  get limits() {
    return { timeout: Math.max(1, this.deadline - Date.now() - 100), signal: this.signal };
  }

  find(target: string, purpose: 'act' | 'read'): Promise<Found> {
    return this.portal.refs.find(this.tab.page, target, purpose, this.signal);
  }

  /** Waits until the page has taken an action, and for what that has asked for. */
  async settle(): Promise<void> {
    this.story = 'it was done, but the page has not answered since';
    this.title = undefined;
    await this.tab.cdp.send('Runtime.evaluate', { expression: '1' }).catch(() => {});
    await this.arrive();
  }

  /** Waits for the page or the pop-up that is on its way. */
  async arrive(): Promise<void> {
    const { tab, portal, signal } = this;
    this.story = 'it was done, but the page has not finished loading since';
    await tab.loaded(signal);
    await until([portal.changed], () => !tab.isOpening, { signal, timeoutMs: 2000 });
    tab.isOpening = false;
    const problem = portal.problemOf(tab);
    if (problem) portal.note(problem);
  }
}

/** Playwright's log of an action ends with why it could not be done. */
function obstacleIn(error: unknown): string | undefined {
  const pattern =
    /element is (?:not \w+|outside of the viewport)|<.{1,200}intercepts pointer events|did not find some options/g;
  return String(error)
    .match(pattern)
    ?.at(-1)
    ?.replace(/ value="[^"]*"/g, '');
}

function failureOf(error: unknown, call: Call | undefined): Failure {
  if (error instanceof Failure) return error;
  const text = plainMessage(error);
  if (error instanceof Error && /^(Timeout|Abort)Error$/.test(error.name))
    return new Failure(
      'timeout',
      `Time ran out: ${obstacleIn(error) ?? call?.story ?? 'the page was still being loaded, or brought back from a hang'}.`,
    );
  if (/crashed/i.test(text)) return new Failure('failed', 'The page crashed. The next call has a new tab.');
  if (/not attached/.test(text)) return new Failure('failed', 'The element has left the page. Take a new snapshot.');
  return new Failure('failed', /has been closed/.test(text) ? 'The tab closed meanwhile.' : text.slice(0, 2000));
}

export async function carryOut<Result>(
  portal: Portal,
  verb: (call: Call) => Promise<Result>,
  { deadline, answer }: Terms,
  interrupted: AbortSignal,
): Promise<Result & Standing> {
  const { secrets } = portal.shared;
  const end = new AbortController();
  const signal = AbortSignal.any([interrupted, end.signal]);
  const crashed = new Emitter();
  const onCrash = () => crashed.emit();
  let call: Call | undefined;

  async function work(): Promise<Result> {
    if (portal.dialog && Date.now() - portal.typedAt < USER_GONE_MS)
      throw new Failure('failed', 'The page is showing the user a dialog. Try again when they have answered it.');
    await portal.dialog?.dismiss().catch(() => {});
    portal.dialog = undefined;
    const tab = await portal.tab();
    signal.throwIfAborted();
    tab.page.once('crash', onCrash);
    portal.answer = answer;
    return verb((call = new Call(portal, tab, signal, deadline)));
  }

  let hasCrashed = false;
  crashed.on(() => (hasCrashed = true));
  const cutShort = until([crashed], () => hasCrashed, { timeoutMs: Math.max(0, deadline - Date.now()), signal }).then(
    () => {
      throw hasCrashed ? new Error('crashed') : new DOMException('', 'TimeoutError');
    },
  );
  try {
    const result = await Promise.race([work(), cutShort]);
    // Or an empty page would pass for the one that was asked for.
    const problem = call?.tab.isBlank && !call.tab.page.isClosed() && portal.problemOf(call.tab);
    if (problem) portal.note(problem);
    return secrets.mask({ ...(await portal.tell(call)), ...result, notes: portal.takeNotes() });
  } catch (error) {
    const { kind, message } = failureOf(error, call);
    if (kind === 'timeout' && call) void portal.revive(call.tab);
    throw new Failure(kind, secrets.mask([message, ...portal.takeNotes()].join('\n')));
  } finally {
    end.abort();
    call?.tab.page.off('crash', onCrash);
    portal.answer = undefined;
  }
}
