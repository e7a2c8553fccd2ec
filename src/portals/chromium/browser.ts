// A Chromium, driven by Playwright in a process of its own (serve.ts). In the server, Playwright would take half a
// second to load and 70 MB for good, and every large page or picture would hold up typing.
import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import path from 'node:path';
import type { Core } from '../../core/core.ts';
import { Emitter, type Dispose } from '../../core/events.ts';
import { Failure } from '../../core/failure.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';
import { childProcess } from '../../core/machines/child-process.ts';
import { findChromium } from './find.ts';
import { CLOSE_MS, type FromBrowser, type Methods, type ToBrowser } from './wire.ts';

/** Pages get none of the server's keys. */
const PASSED_ON = /^(PATH|HOME|USER|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+|FONTCONFIG_\w+|(https?|no)_proxy)$/i;
const KILL_MS = CLOSE_MS + 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Services = Pick<Core, 'settings' | 'cards'>;
type Pending = Map<number, { resolve(value: unknown): void; reject(error: Failure): void }>;
/** A method's last parameter may be the signal of its call. */
type Given<Args extends unknown[]> = Args extends [...infer Rest, AbortSignal] ? Rest : Args;

/** It starts with the first call, and stops when it has had none for a while and nobody holds it. */
export class Browser<Api extends Methods, News = never> {
  readonly news = new Emitter<{ news: News; socket?: Socket }>();
  /** Its pages are gone. The next call starts it again. */
  readonly ended = new Emitter<{ isCrash: boolean }>();
  #running: { child: ChildProcess; pending: Pending } | undefined;
  #gone: Promise<unknown> = Promise.resolve();
  #nextId = 0;
  #holders = 0;
  #idleTimer: NodeJS.Timeout | undefined;
  #isDisposed = false;

  /** `script` is its file in dist/, and `profile` the folder where Chromium keeps its data. */
  constructor(
    private readonly services: Services,
    private readonly script: string,
    private readonly profile: string,
  ) {}

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  async call<Name extends keyof Api & string>(
    method: Name,
    args: Given<Parameters<Api[Name]>>,
    { timeoutMs = 30_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const { child, pending } = (this.#running ??= this.#start());
    const [id, release] = [this.#nextId++, this.hold()];
    const giveUp = (failure: Failure) => {
      send(child, { type: 'abort', id });
      pending.get(id)?.reject(failure);
    };
    const interrupt = () => giveUp(new Failure('failed', 'It was interrupted.'));
    const late = () => giveUp(new Failure('timeout', 'The browser did not answer in time.'));
    const timer = setTimeout(late, Math.min(timeoutMs, LONGEST_TIMER_MS));
    signal?.addEventListener('abort', interrupt);
    try {
      send(child, { type: 'call', id, method, args });
      return await new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
    } finally {
      pending.delete(id);
      clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      release();
    }
  }

  /** It does not stop for being idle until this is let go. */
  hold(): Dispose {
    this.#holders++;
    clearTimeout(this.#idleTimer);
    return () => {
      if (--this.#holders > 0 || !this.#running) return;
      const { settings } = this.services;
      const idleMs = settings.of(undefined).browser_idle * 1000;
      this.#idleTimer = setTimeout(() => void this.stop(), idleMs).unref();
    };
  }

  /** Resolves once Chromium has saved its profile and gone. */
  async stop(): Promise<void> {
    const child = this.#running?.child;
    this.#end(new Failure('unavailable', 'The browser was stopped.'), false);
    if (child?.connected) child.disconnect();
    const timer = setTimeout(() => child?.kill('SIGKILL'), KILL_MS);
    await this.#gone;
    clearTimeout(timer);
  }

  /** Stops it for good. */
  dispose(): Promise<void> {
    this.#isDisposed = true;
    return this.stop();
  }

  #start() {
    if (this.#isDisposed) throw new Failure('unavailable', 'The browser was stopped.');
    const { settings, cards } = this.services;
    const program = findChromium(settings.of(undefined).chromium, cards.serverEnv);
    const child = childProcess().fork(path.join(PACKAGE_ROOT, 'dist', this.script), {
      env: Object.fromEntries(Object.entries(cards.serverEnv).filter(([name]) => PASSED_ON.test(name))),
      execArgv: [],
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const pending: Pending = new Map();
    const fail = (message: string, isCrash: boolean) =>
      this.#running?.child === child && this.#end(new Failure('unavailable', message), isCrash);
    child.on('message', (message: FromBrowser<News>, socket) => {
      if (message.type === 'news') this.news.emit({ news: message.news, socket: socket as Socket | undefined });
      else if (message.type === 'unfit') fail(message.message, false);
      else if (message.type === 'result') pending.get(message.id)?.resolve(message.value);
      else pending.get(message.id)?.reject(new Failure(message.kind, message.message));
    });
    // The one before must let go of the profile first.
    void this.#gone.then(() => send(child, { type: 'start', start: { program, profile: this.profile } }));
    this.#gone = new Promise((resolve) => child.once('exit', resolve).on('error', resolve)).then(() =>
      fail('The browser crashed. It starts again with the next call.', true),
    );
    return { child, pending };
  }

  #end(failure: Failure, isCrash: boolean): void {
    const running = this.#running;
    if (!running) return;
    this.#running = undefined;
    clearTimeout(this.#idleTimer);
    for (const call of running.pending.values()) call.reject(failure);
    this.ended.emit({ isCrash });
  }
}

/** One that has died is dealt with at its exit. */
const send = (child: ChildProcess, message: ToBrowser) => void child.send(message, () => {});
