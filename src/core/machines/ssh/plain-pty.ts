import { randomUUID } from 'node:crypto';
import type { Launch, Size } from '../machine.ts';
import { endSession, withMark } from './child.ts';
import { FarPty, HUNG_UP, leaveLaunch } from './far-pty.ts';
import type { Host } from './host.ts';
import { ANNOUNCE, quote, startCommand, type Started } from './script.ts';

/** A terminal of sshd's own, which ends with the link. */
export class PlainPty extends FarPty {
  #session: Started | undefined;
  #end: (() => Promise<void>) | undefined;

  constructor(host: Host, launch: Launch, size: Size, after?: Promise<void>) {
    super(host, size);
    this.begin(() => Promise.resolve(after).then(() => this.#start(launch)));
  }

  resize(size: Size): void {
    this.size = size;
    if (!this.hasEnded) this.#session?.channel.setWindow(size.rows, size.cols, 0, 0);
  }

  async kill(): Promise<void> {
    await this.opening;
    await this.#end?.();
    this.#session?.channel.close();
    this.finish(HUNG_UP);
  }

  protected send(bytes: Buffer, taken: () => void): boolean {
    return Boolean(this.#session?.channel.writable && (this.#session.channel.write(bytes, taken), true));
  }

  async #start(wanted: Launch): Promise<void> {
    const far = this.host.need();
    const { launch, mark } = withMark(wanted);
    const folder = far.home.path('terminals', randomUUID());
    // Without iutf8, erasing a character at a plain prompt would leave a part of it behind.
    await leaveLaunch(far, folder, launch, `rmdir ${quote(folder)}; stty iutf8 2>/dev/null; ${ANNOUNCE}`);
    const pty = { ...this.size, term: launch.env.TERM ?? 'xterm-256color' };
    const session = await startCommand(far.sessions, `exec /bin/sh ${quote(`${folder}/launch`)}`, { pty });
    const cut = () => {
      this.host.owe(`marked ${mark}`);
      this.finish(HUNG_UP, true);
    };
    far.ended.addEventListener('abort', cut);
    [this.#session, this.pid, this.#end] = [session, session.pid, () => endSession(this.host, far, session, mark)];
    this.resize(this.size);
    session.channel.on('data', (bytes: Buffer) => this.show(bytes)).resume();
    void session.closed.then(() => {
      far.ended.removeEventListener('abort', cut);
      this.finish(session.exitCode() ?? HUNG_UP);
    });
  }
}
