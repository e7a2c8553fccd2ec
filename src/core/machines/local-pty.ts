import fs from 'node:fs';
import { createRequire } from 'node:module';
import { StringDecoder } from 'node:string_decoder';
import type { ReadStream } from 'node:tty';
import type * as NodePty from 'node-pty';
import { Emitter, until } from '../events.ts';
import { InputQueue } from './input-queue.ts';
import type { Launch, ProcessInfo, Pty, Size } from './machine.ts';
import { folderOf, foregroundProcesses, killTree } from './processes.ts';

/** A program that we may not signal, as under sudo, never exits. */
const EXIT_MS = 1000;

/** Fields that node-pty has but does not declare; its version is pinned. */
type UnixPty = NodePty.IPty & { readonly fd: number; readonly _socket: ReadStream };

/** Loaded on first use, which a server arranges to be while its first client is still on the way. */
export const loadNodePty = (): typeof NodePty => createRequire(import.meta.url)('node-pty') as typeof NodePty;

export class LocalPty implements Pty {
  readonly output = new Emitter<string>();
  readonly exited = new Emitter<number>();
  readonly #pty: UnixPty;
  readonly #input: InputQueue;
  #hasExited = false;

  constructor({ file, args, dir, env }: Launch, size: Size) {
    this.#pty = loadNodePty().spawn(file, [...args], { cwd: dir, env: { ...env }, name: env.TERM, ...size }) as UnixPty;
    this.#input = new InputQueue(this.#pty.fd);

    // node-pty sets the terminal's UTF-8 mode only when it also decodes. We decode, to keep one decoder to the end.
    const stream = this.#pty._socket;
    const decoder = new StringDecoder('utf8');
    const emit = (bytes: Buffer) => this.output.emit(decoder.write(bytes));
    // Taken as it is read, ahead of the stream's own decoder and buffer.
    const push = stream.push.bind(stream);
    stream.push = (bytes: Buffer | null) => {
      if (bytes) emit(bytes);
      return bytes !== null || push(null);
    };
    stream.prependListener('end', () => this.#drain(emit));
    for (const event of ['end', 'error', 'close']) stream.prependListener(event, () => this.#input.close());
    this.#pty.onExit(({ exitCode, signal }) => {
      this.#hasExited = true;
      this.exited.emit(signal ? 128 + signal : exitCode);
    });
  }

  get pid(): number {
    return this.#pty.pid;
  }

  get fd(): number | undefined {
    return this.#pty._socket.destroyed ? undefined : this.#pty.fd;
  }

  get backlog(): number {
    return this.#input.bytes;
  }

  write(data: string | Uint8Array): boolean {
    return this.fd !== undefined && this.#input.push(data);
  }

  resize({ cols, rows }: Size): void {
    if (this.fd !== undefined) this.#pty.resize(cols, rows);
  }

  foreground(): Promise<ProcessInfo[]> {
    return foregroundProcesses(this.pid);
  }

  folder(): Promise<string | undefined> {
    return folderOf(this.pid);
  }

  async kill(): Promise<void> {
    await killTree(this.pid);
    await until([this.exited], () => this.#hasExited, { timeoutMs: EXIT_MS });
  }

  /** libuv takes a short read plus a hang-up for the end, which would cut off a program's last output. */
  #drain(emit: (bytes: Buffer) => void): void {
    const buffer = Buffer.allocUnsafe(65536);
    try {
      for (let size; (size = fs.readSync(this.#pty.fd, buffer)) > 0;) emit(buffer.subarray(0, size));
    } catch {
      // EIO is how a pty says that nothing is left.
    }
  }
}
