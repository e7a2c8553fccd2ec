import { StringDecoder } from 'node:string_decoder';
import { Emitter } from '../../events.ts';
import { messageOf } from '../../failure.ts';
import { INPUT_QUEUE_BYTES } from '../input-queue.ts';
import type { Launch, ProcessInfo, Pty, Size } from '../machine.ts';
import type { Far } from './far.ts';
import type { Host } from './host.ts';
import { diskProblem } from './prepare.ts';
import { folderOf, foreground } from './processes.ts';
import { launchScript, quote } from './script.ts';

export const HUNG_UP = 129;
const NOT_STARTED = 126;

/** Leaves a private script that removes itself and becomes the program, since a terminal would echo one sent as input. */
export async function leaveLaunch(far: Far, folder: string, launch: Launch, first: string): Promise<void> {
  const script = `rm -f "$0"\n${first}\n${launchScript(launch)}\n`;
  const put = `export LC_ALL=C; umask 077; mkdir -p ${quote(folder)} && printf %s ${quote(script)} | cat >${quote(`${folder}/launch`)}`;
  await far.errands.run(put).catch((error: unknown) => {
    throw diskProblem(far.sessions.name, far.home.root, error);
  });
}

/** What terminals on a server share, whether or not its tmux holds them. */
export abstract class FarPty implements Pty {
  readonly output = new Emitter<string>();
  readonly exited = new Emitter<number>();
  readonly skipped = new Emitter();
  pid = 0;
  backlog = 0;
  wasCut = false;
  hasEnded = false;
  /** Settles once the program has started or failed to. */
  protected opening: Promise<void> = Promise.resolve();
  /** What was typed before that. */
  #early: Buffer[] | undefined;
  readonly #decoder = new StringDecoder('utf8');

  constructor(
    protected readonly host: Host,
    protected size: Size,
  ) {}

  /** False if nothing can be sent now. `taken` is called when the bytes have left us, or never will. */
  protected abstract send(bytes: Buffer, taken: () => void): boolean;
  abstract resize(size: Size): void;
  abstract kill(): Promise<void>;

  write(data: string | Uint8Array): boolean {
    const bytes = Buffer.from(data);
    if (this.hasEnded || this.backlog + bytes.length > INPUT_QUEUE_BYTES) return false;
    this.backlog += bytes.length;
    return this.#early ? this.#early.push(bytes) > 0 : this.#deliver(bytes);
  }

  async foreground(): Promise<ProcessInfo[]> {
    await this.opening;
    return this.hasEnded ? [] : foreground(this.host.need(), this.pid);
  }

  async folder(): Promise<string | undefined> {
    try {
      await this.opening;
      return this.hasEnded ? undefined : await folderOf(this.host.need(), this.pid);
    } catch {
      return undefined;
    }
  }

  protected begin(start: () => Promise<void>): void {
    const early: Buffer[] = (this.#early = []);
    // A turn later, so that whoever opened it is listening by then.
    this.opening = new Promise(setImmediate)
      .then(start)
      .catch((error: unknown) => {
        this.show(Buffer.from(`${messageOf(error)}\r\n`));
        this.finish(NOT_STARTED);
      })
      .then(() => {
        this.#early = undefined;
        for (const bytes of early) this.#deliver(bytes);
      });
  }

  protected show(bytes: Buffer): void {
    if (!this.hasEnded && bytes.length > 0) this.output.emit(this.#decoder.write(bytes));
  }

  protected finish(code: number, wasCut = false): void {
    if (this.hasEnded) return;
    [this.hasEnded, this.wasCut] = [true, wasCut];
    this.exited.emit(code);
  }

  #deliver(bytes: Buffer): boolean {
    const taken = () => void (this.backlog -= bytes.length);
    if (!this.hasEnded && this.send(bytes, taken)) return true;
    taken();
    return false;
  }
}
