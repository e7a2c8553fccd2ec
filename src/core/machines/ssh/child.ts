import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Child, Launch } from '../machine.ts';
import type { Far } from './far.ts';
import type { Host } from './host.ts';
import { killTree } from './processes.ts';
import { launchScript, quote, startScript, type Started } from './script.ts';

/** sshd leaves a program running when its link drops, so each carries a mark by which it is found afterwards. */
export function withMark(launch: Launch): { launch: Launch; mark: string } {
  const id = randomUUID();
  return { launch: { ...launch, env: { ...launch.env, OCTO_PROCESS: id } }, mark: `OCTO_PROCESS=${id}` };
}

export const isProgramScript = (file: string): string =>
  file.includes('/') ? `[ -f ${quote(file)} ] && [ -x ${quote(file)} ]` : `command -v ${quote(file)} >/dev/null`;

/** Ends a session's program, now or when the link is back. */
export async function endSession(host: Host, far: Far, session: Started, mark: string): Promise<void> {
  const hasEnded = session.exitCode() !== undefined;
  await killTree(far, session.pid, { hasEnded }).catch(() => host.owe(`marked ${mark}`));
}

export class SshChild extends EventEmitter<Child extends EventEmitter<infer Events> ? Events : never> implements Child {
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly #end: Promise<(() => Promise<void>) | undefined>;

  constructor(host: Host, launch: Launch) {
    super();
    this.#end = this.#start(host, launch).catch(
      (error: unknown) => void setImmediate(() => this.#fail(error as Error)),
    );
  }

  async end(): Promise<void> {
    await (
      await this.#end
    )?.();
  }

  async #start(host: Host, wanted: Launch): Promise<() => Promise<void>> {
    const far = host.need();
    const { launch, mark } = withMark(wanted);
    const { file, dir, env } = launch;
    const path = env.PATH === undefined ? '' : `PATH=${quote(env.PATH)} && `;
    const canStart = `(cd ${quote(dir)} && ${path}${isProgramScript(file)}) 2>/dev/null`;
    const session = await startScript(far.sessions, launchScript(launch), {}, canStart).catch((error: unknown) => {
      if (far.ended.aborted) host.owe(`marked ${mark}`);
      throw error;
    });
    const { channel, exitCode, pid } = session;
    if (pid === 0) {
      channel.resume().stderr.resume();
      throw Object.assign(new Error(`spawn ${file} ENOENT`), { code: 'ENOENT' });
    }

    let isOver = false;
    const cut = () => {
      isOver = true;
      host.owe(`marked ${mark}`);
      for (const stream of [channel, channel.stderr]) stream.unpipe();
      this.#fail(far.ended.reason as Error);
    };
    far.ended.addEventListener('abort', cut);
    const exit = () => isOver || this.emit('exit', exitCode() ?? null, null);
    if (exitCode() === undefined) channel.once('exit', exit);
    else setImmediate(exit);
    // As Node does for a child that has ended: what nobody reads must not hold up `close`.
    const drain = () => {
      for (const stream of [this.stdout, this.stderr]) if (stream.readableFlowing === null) stream.resume();
    };
    this.once('exit', () => setImmediate(drain));
    const ends = [this.stdout, this.stderr].map((stream) => new Promise((resolve) => stream.once('close', resolve)));
    void session.closed.then(async () => {
      if (isOver) return;
      far.ended.removeEventListener('abort', cut);
      setImmediate(drain);
      await Promise.all(ends);
      this.stdin.destroy();
      setImmediate(() => this.emit('close', exitCode() ?? null, null));
    });
    this.stdin.pipe(channel);
    channel.pipe(this.stdout);
    channel.stderr.pipe(this.stderr);
    for (const [from, to] of [
      [channel, this.stdout],
      [channel.stderr, this.stderr],
    ] as const)
      to.once('close', () => from.resume());
    return () => endSession(host, far, session, mark);
  }

  #fail(error: Error): void {
    this.stdin.destroy();
    this.stdout.end();
    this.stderr.end();
    if (this.listenerCount('error') > 0) this.emit('error', error);
    this.emit('close', null, null);
  }
}
