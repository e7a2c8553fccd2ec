// A way in for short, frequent commands, such as `octo list`, that starts no program: curl takes four times as long to
// start as a whole tmux command takes.
//
// The server keeps a stock of FIFOs, each good for one answer. A client claims `N.fifo` by creating `N.call` with its
// call in it, writes N to the FIFO `bell`, and reads. The server is the only writer, so if it is dead or has withdrawn
// that FIFO, the client reads nothing and goes by the socket instead.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import type { Core } from '../core/core.ts';
import type { Gate } from './gate.ts';
import { decodeCall, encodeOutput } from './wire.ts';

const { O_RDWR, O_WRONLY, O_NONBLOCK } = fs.constants;
const STOCK = { full: 32, low: 8 };
/** Only a write shows that the client has left. */
const PULSE_MS = 250;

/** The frames of a call that is answered in one piece. */
export async function answerWhole(gate: Gate, body: Buffer, signal = new AbortController().signal): Promise<string> {
  let lines = '';
  const code = await gate.handle({
    ...decodeCall(body),
    signal,
    out: (data) => void (lines += encodeOutput('o', data)),
    err: (text) => (lines += encodeOutput('e', text)),
  });
  return `${lines}x${code}\n`;
}

export class QuickRoute {
  readonly #dir: string;
  /** By name, the descriptor that keeps each unused FIFO open. */
  readonly #stock = new Map<string, number>();
  #bell: net.Socket | undefined;
  #serial = 0;
  #isBusy = false;
  #isClosed = false;
  /** The clearing or stocking of the folder that is under way. */
  #work: Promise<unknown>;

  constructor(
    private readonly gate: Gate,
    private readonly core: Pick<Core, 'home' | 'machine'>,
  ) {
    this.#dir = core.home.path('run', 'quick');
    this.#work = this.#clear();
  }

  /** Also called when a client found no FIFO or has detached, so that a server which nobody asks makes none. */
  restock(): void {
    if (this.#isBusy || this.#stock.size > STOCK.low) return;
    this.#isBusy = true;
    // If it cannot be done, it is not tried again, and the socket serves every call.
    this.#work = this.#work
      .then(() => this.#makeFifos())
      .then(
        () => (this.#isBusy = this.#isClosed),
        () => {},
      );
  }

  /** Takes no call from now on. The folder goes once `mkfifo` has stopped adding to it. */
  async close(): Promise<void> {
    this.#isBusy = this.#isClosed = true;
    this.#bell?.destroy();
    for (const name of this.#stock.keys()) this.#withdraw(name);
    await this.#work;
    await this.#clear();
  }

  /** A client may claim a FIFO meanwhile, hence the retries. What stays does no harm: nobody answers on it. */
  #clear(): Promise<void> {
    return fs.promises.rm(this.#dir, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }

  async #makeFifos(): Promise<void> {
    fs.mkdirSync(this.#dir, { recursive: true });
    const names = Array.from({ length: STOCK.full }, () => `${process.pid}-${++this.#serial}`);
    const args = [...names.map((name) => `${name}.new`), ...(this.#bell ? [] : ['bell.new'])];
    await once(
      this.core.machine.spawn({ file: 'mkfifo', args, dir: this.#dir, env: { PATH: '/usr/bin:/bin' } }),
      'close',
    );
    if (this.#isClosed) return;
    // Each gets its public name only once it is open.
    const open = (draft: string, name: string) => {
      const fd = fs.openSync(path.join(this.#dir, `${draft}.new`), O_RDWR | O_NONBLOCK);
      fs.renameSync(path.join(this.#dir, `${draft}.new`), path.join(this.#dir, name));
      return fd;
    };
    if (!this.#bell) {
      this.#bell = new net.Socket({ fd: open('bell', 'bell'), writable: false });
      readline.createInterface({ input: this.#bell }).on('line', (name) => void this.#serve(name).catch(() => {}));
    }
    // What is left may have been claimed by clients that were killed before they rang.
    for (const name of this.#stock.keys()) this.#withdraw(name);
    for (const name of names) this.#stock.set(name, open(name, `${name}.fifo`));
  }

  async #serve(name: string): Promise<void> {
    const file = (ending: string) => path.join(this.#dir, `${path.basename(name)}.${ending}`);
    let body: Buffer, fd: number;
    try {
      if (!this.#stock.has(name)) return;
      body = fs.readFileSync(file('call'));
      // Write-only from here, so that a client that leaves is an error and not a full pipe.
      fd = fs.openSync(file('fifo'), O_WRONLY | O_NONBLOCK);
    } finally {
      this.#withdraw(path.basename(name));
    }
    const left = new AbortController();
    const answer = new net.Socket({ fd, readable: false }).on('error', () => left.abort());
    const pulse = setInterval(() => answer.write('\n'), PULSE_MS);
    try {
      answer.write(await answerWhole(this.gate, body, left.signal));
    } finally {
      clearInterval(pulse);
      answer.destroySoon();
      if (this.#stock.size <= STOCK.low) setImmediate(() => this.restock());
    }
  }

  #withdraw(name: string): void {
    const fd = this.#stock.get(name);
    for (const ending of ['fifo', 'call']) fs.rmSync(path.join(this.#dir, `${name}.${ending}`), { force: true });
    if (this.#stock.delete(name)) fs.closeSync(fd!);
  }
}
