// The user's terminal: runs a multiplexer's client in a pty and knows what is on screen.
import { setTimeout as sleep } from 'node:timers/promises';
import xterm from '@xterm/headless';
import pty from 'node-pty';

const COLUMNS = 160;
const ROWS = 48;
export const TIMEOUT_MS = 15_000;

export class Client {
  bytesReceived = 0;
  #pty;
  #terminal;
  #lastOutputAt;
  #exited = false;
  #isClosed = false;
  #watchers = new Set();

  constructor(bin, args, { env, cwd }) {
    this.#terminal = new xterm.Terminal({
      cols: COLUMNS,
      rows: ROWS,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.startedAt = this.#lastOutputAt = performance.now();
    this.#pty = pty.spawn(bin, args, { name: env.TERM, cols: COLUMNS, rows: ROWS, env, cwd, encoding: null });
    this.#pty.onData((chunk) => this.#receive(chunk));
    this.#pty.onExit(() => (this.#exited = true));
    this.#terminal.onData((replyToQuery) => this.type(replyToQuery));
  }

  get pid() {
    return this.#pty.pid;
  }

  // The parser runs on a timer, so chunks are stamped on arrival to keep its delay out of the results.
  #receive(chunk) {
    const arrivedAt = (this.#lastOutputAt = performance.now());
    this.bytesReceived += chunk.length;
    this.#terminal.write(chunk, () => {
      if (this.#watchers.size === 0) return;
      const screen = this.screen();
      for (const watcher of this.#watchers) watcher(screen, arrivedAt);
    });
  }

  screen() {
    const buffer = this.#terminal.buffer.active;
    return Array.from({ length: this.#terminal.rows }, (_, row) =>
      buffer.getLine(buffer.baseY + row).translateToString(),
    ).join('\n');
  }

  type(keys) {
    if (!this.#exited && !this.#isClosed) this.#pty.write(keys);
  }

  resize(columns, rows) {
    if (this.#exited) return;
    this.#terminal.resize(columns, rows);
    this.#pty.resize(columns, rows);
  }

  /** Reads nothing for a while, as a terminal behind a bad link does. */
  async stall(ms) {
    this.#pty.pause();
    await sleep(ms);
    this.#pty.resume();
  }

  kill() {
    if (!this.#exited) this.#pty.kill('SIGKILL');
  }

  /** Calls `watcher(screen, arrivedAt)` after every chunk of output. Returns a function that stops it. */
  watch(watcher) {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Resolves with the arrival time of the output that made `isShown(screen)` true. */
  waitUntil(description, isShown) {
    if (isShown(this.screen())) return Promise.resolve(this.#lastOutputAt);
    return new Promise((resolve, reject) => {
      const deadline = performance.now() + TIMEOUT_MS;
      const finish = (settle, outcome) => {
        stopWatching();
        clearInterval(watchdog);
        settle(outcome);
      };
      const stopWatching = this.watch((screen, arrivedAt) => {
        if (isShown(screen)) finish(resolve, arrivedAt);
      });
      const watchdog = setInterval(() => {
        if (!this.#exited && performance.now() < deadline) return;
        const reason = this.#exited ? 'the client exited' : `${TIMEOUT_MS / 1000} s passed`;
        const ending = this.screen().replace(/\s+/g, ' ').trim().slice(-200);
        finish(reject, new Error(`${reason} while waiting for ${description}; the screen ends with "${ending}"`));
      }, 500);
    });
  }

  waitForText(text) {
    return this.waitUntil(`"${text}"`, (screen) => screen.includes(text));
  }

  /** Types `keys` and returns the milliseconds until `text` is on screen. */
  async timeKeys(keys, text) {
    if (this.screen().includes(text)) throw new Error(`"${text}" was on screen too early`);
    const shown = this.waitForText(text);
    const typedAt = performance.now();
    this.type(keys);
    return (await shown) - typedAt;
  }

  /** Waits for a pause in the output, but not for ever: a client may animate. */
  async settle({ quietMs = 200, atMostMs = 1000 } = {}) {
    const deadline = performance.now() + atMostMs;
    do await sleep(quietMs / 2);
    while (performance.now() - this.#lastOutputAt < quietMs && performance.now() < deadline);
  }

  /** Closes the pty, as closing a terminal window does. */
  async close() {
    if (this.#exited) return;
    this.#isClosed = true;
    this.#pty.destroy();
    for (let waitedMs = 0; !this.#exited && waitedMs < 2000; waitedMs += 10) await sleep(10);
    if (!this.#exited) this.#pty.kill('SIGKILL');
  }
}
