// The inside of a browser's process. It ends with the server, however that ends, and takes Chromium along; and Chromium
// ends by itself when its pipe to this process closes.
import fs from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type BrowserContext } from 'playwright-core';
import { Failure, messageOf } from '../../core/failure.ts';
import { CLOSE_MS, type FromBrowser, type Methods, type Start, type ToBrowser } from './wire.ts';

type Options = NonNullable<Parameters<typeof chromium.launchPersistentContext>[1]>;

export interface Host<News> {
  readonly profile: string;
  /** Starts Chromium. Call it once. */
  readonly launch: (options?: Options) => Promise<BrowserContext>;
  readonly tell: (news: News, socket?: Socket) => void;
  /** What must be done while Chromium is still there. */
  readonly beforeClose: (work: () => Promise<unknown>) => void;
}

/** After the server was killed, its Chromium may take this long to let go of the profile. */
const LOCKED = { tries: CLOSE_MS / 500 + 4, pauseMs: 500 };

/** Playwright already turns off updates, sync and background networking. These would still call Google. */
const NOWHERE = 'http://127.0.0.1:1'; // Chromium refuses this port before it connects.
const QUIET = [
  '--disable-domain-reliability',
  '--no-pings',
  ...['gaia-url', 'gcm-checkin-url', 'gcm-registration-url', 'autofill-server-url'].map(
    (name) => `--${name}=${NOWHERE}`,
  ),
  `--component-updater=url-source=${NOWHERE}`,
];

function whyNotStarted({ program }: Start, error: unknown): string {
  const text = messageOf(error);
  const said = /\[err\] (.*(?:FATAL|error while loading|not found|snap).*)/.exec(text)?.[1] ?? text.split('\n')[0];
  return /No usable sandbox|sandboxing failed/i.test(text)
    ? `${program} has no usable sandbox here, and Octopus does not run it without one. Install your system's own Chromium or Chrome package; in a container, allow user namespaces.`
    : `${program} could not start: ${said}`;
}

async function launch(start: Start, options: Options, triesLeft = LOCKED.tries): Promise<BrowserContext> {
  fs.mkdirSync(start.profile, { recursive: true, mode: 0o700 });
  try {
    return await chromium.launchPersistentContext(start.profile, {
      ...options,
      executablePath: start.program,
      // Chromium refuses to start as root with its sandbox.
      chromiumSandbox: process.getuid?.() !== 0,
      args: [...QUIET, ...(options.args ?? [])],
    });
  } catch (error) {
    if (triesLeft === 0 || !/ProcessSingleton|profile.* in use/i.test(messageOf(error)))
      throw new Failure('unavailable', whyNotStarted(start, error));
    await sleep(LOCKED.pauseMs);
    return launch(start, options, triesLeft - 1);
  }
}

/** Playwright's errors start with the name of its method, and end with a log. */
export const plainMessage = (error: unknown): string =>
  messageOf(error)
    .split('\n')[0]!
    .replace(/^\w+\.\w+: (Error: )?/, '');

/** Each method gets the signal of its call after its own arguments. */
export function serve<News>(open: (host: Host<News>) => Promise<Methods>): void {
  const send = (message: FromBrowser<News>, socket?: Socket) => void process.send?.(message, socket, {}, () => {});
  const calls = new Map<number, AbortController>();
  const lastWork: (() => Promise<unknown>)[] = [];
  let context: BrowserContext | undefined;
  const onCrash = () => process.exit();
  let begin: (start: Start) => void;

  const methods = new Promise<Start>((resolve) => (begin = resolve)).then((start) =>
    open({
      profile: start.profile,
      launch: async (options = {}) => (context = (await launch(start, options)).on('close', onCrash)),
      tell: (news, socket) => send({ type: 'news', news }, socket),
      beforeClose: (work) => void lastWork.push(work),
    }),
  );
  methods.catch((error: unknown) =>
    process.send?.({ type: 'unfit', message: plainMessage(error) }, undefined, {}, () => process.exit(1)),
  );

  async function call({ id, method, args }: Extract<ToBrowser, { type: 'call' }>): Promise<void> {
    const aborter = new AbortController();
    calls.set(id, aborter);
    try {
      const run = (await methods)[method] as (...args: unknown[]) => unknown;
      aborter.signal.throwIfAborted();
      send({ type: 'result', id, value: await run(...args, aborter.signal) });
    } catch (error) {
      const [kind, message] = error instanceof Failure ? [error.kind, error.message] : ['failed' as const];
      send({ type: 'failure', id, kind, message: message ?? plainMessage(error) });
    }
    calls.delete(id);
  }

  async function close(): Promise<void> {
    await Promise.allSettled(lastWork.map((work) => work()));
    // That event comes before Chromium has written its files, and our exit would kill it.
    await context?.off('close', onCrash).close();
  }

  process.on('message', (message: ToBrowser) => {
    if (message.type === 'start') begin(message.start);
    else if (message.type === 'call') void call(message);
    else calls.get(message.id)?.abort();
  });
  // Playwright kills what is left of Chromium on the way out.
  process.on('disconnect', () => void Promise.race([close(), sleep(CLOSE_MS)]).finally(() => process.exit()));
  // A page may close under any call that nobody awaits, which is no reason to lose the others.
  process.on('unhandledRejection', () => {});
}
