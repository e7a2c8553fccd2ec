// One fresh run of one multiplexer: its own directory, server and client, all gone afterwards.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, TIMEOUT_MS } from './client.js';
import { isRunning, multiplexerProcesses } from './processes.js';
import { PROMPT, quote } from './workspace.js';

async function poll(isDone, timeoutMs) {
  const deadline = performance.now() + timeoutMs;
  while (!isDone() && performance.now() < deadline) await sleep(20);
  return isDone();
}

export class Session {
  static #current;
  static #aborted = false;
  #serverPid;
  #closing;

  static async use(contender, workspace, work) {
    if (Session.#aborted) await new Promise(() => {}); // The process is about to exit: start nothing.
    const session = (Session.#current = new Session(contender, workspace));
    try {
      return await work(session);
    } finally {
      await session.close();
    }
  }

  static async abort() {
    Session.#aborted = true;
    await Session.#current?.close();
  }

  constructor({ bin, Adapter }, workspace) {
    this.workspace = workspace;
    this.directory = workspace.newSessionDirectory();
    this.mux = new Adapter(bin, this.directory, workspace.env);
  }

  /** Starts a client and returns the milliseconds until `text` is on screen. */
  async attach(text = PROMPT) {
    const { mux } = this;
    this.client = new Client(mux.bin, mux.attachArguments(), { env: mux.env, cwd: this.directory });
    return (await this.client.waitForText(text)) - this.client.startedAt;
  }

  /** Attaches and waits for start-up work to finish. */
  async open() {
    await this.attach();
    this.#serverPid = await this.mux.serverPid();
    await this.client.settle();
    return this.client;
  }

  /** Adds hidden panes that each run `first` and then `afterwards`; resolves once all are past `first`. */
  async addHiddenPanes(count, { first = 'true', afterwards = 'exec sleep 300' } = {}) {
    const names = Array.from({ length: count }, (_, index) => `hidden${index + 1}`);
    const readyFile = (name) => path.join(this.directory, `${name}.ready`);
    await this.mux.addHiddenPanes(
      names.map((name) => ({ name, command: `${first}; : > ${quote(readyFile(name))}; ${afterwards}` })),
    );
    const started = await poll(() => names.every((name) => fs.existsSync(readyFile(name))), TIMEOUT_MS);
    if (!started) throw new Error('the hidden panes did not all start');
    await this.client.settle();
    return names;
  }

  async showFirstPane() {
    await this.mux.showFirstPane?.();
    await this.client.waitForText(PROMPT);
  }

  processes() {
    if (!isRunning(this.#serverPid)) throw new Error(`the server's pid (${this.#serverPid}) is not a running process`);
    return multiplexerProcesses(this.client.pid, this.#serverPid);
  }

  close() {
    this.#closing ??= this.#stopEverything();
    return this.#closing;
  }

  async #stopEverything() {
    const serverPid = this.#serverPid ?? (await this.mux.serverPid().catch(() => undefined));
    await this.mux.stop().catch(() => {});
    await this.client?.close();
    if (serverPid > 1 && !(await poll(() => !isRunning(serverPid), 2000))) process.kill(serverPid, 'SIGKILL');
  }
}
