// A terminal that the launcher (bin/attach.sh) has handed over: the server opens it by its path.
//
// Two FIFOs join them, and the end of either tells one that the other has died. Up come lines of `stty size`,
// or `q` to leave. Down go the sequence that restores the terminal and, at the end, an empty line and `CODE MESSAGE`.
import fs from 'node:fs';
import net from 'node:net';
import tty from 'node:tty';
import { Emitter } from '../../core/events.ts';
import type { Home } from '../../core/home.ts';
import type { Size } from '../../core/machines/machine.ts';
import { oneLine } from '../../core/text.ts';
import { RESTORE } from '../screen/modes.ts';
import { checkedSize, type Link } from './link.ts';
import { FOLLOW } from './relay-wire.ts';

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK, O_NOCTTY } = fs.constants;
const READ_BYTES = 16 * 1024;

function attempt(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

class HandedTerminal implements Link {
  readonly input = new Emitter<Buffer>();
  readonly resized = new Emitter<Size>();
  readonly left = new Emitter();
  readonly drained = new Emitter();
  readonly #terminal: tty.ReadStream;
  readonly #up: net.Socket;
  #isOrphaned = false;

  constructor(
    launcher: number,
    private readonly fds: { terminal: number; up: number; down: number },
  ) {
    fs.writeSync(fds.down, `${RESTORE}\n`);
    const orphaned = () => {
      this.#isOrphaned = true;
      this.left.emit();
    };
    const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
    const onRead = (size: number) => {
      this.input.emit(buffer.subarray(0, size));
      // macOS reports no end of a FIFO, so a key is the time to notice that the launcher has died.
      if (process.platform === 'darwin' && !attempt(() => process.kill(launcher, 0))) orphaned();
      return true;
    };
    // Node's stream for writing to a terminal blocks. The one for reading can write as well, and does not.
    const reading: net.ConnectOpts & net.SocketConstructorOpts = { onread: { buffer, callback: onRead } };
    this.#terminal = new tty.ReadStream(fds.terminal, reading);
    this.#up = new net.Socket({ fd: fds.up, writable: false });
    for (const event of ['end', 'error']) this.#terminal.on(event, () => this.left.emit());
    this.#up.on('end', orphaned).on('error', orphaned);
    // A line is written whole, and so is read whole.
    this.#up.on('data', (lines: Buffer) => {
      for (const line of String(lines).trimEnd().split('\n')) {
        const [rows, cols] = line.split(' ').map(Number);
        if (cols === undefined) this.left.emit();
        else this.resized.emit(checkedSize(cols, rows ?? 0));
      }
    });
    this.#up.once('data', () => this.#terminal.resume());
  }

  get isStalled(): boolean {
    return this.#terminal.writableLength > 0;
  }

  write(text: string): void {
    if (this.#terminal.destroyed) return;
    // Most frames fit at once, and going round the stream shortens the echo of a key.
    let written = 0;
    if (!this.isStalled) attempt(() => (written = fs.writeSync(this.fds.terminal, text)));
    if (written === Buffer.byteLength(text)) return;
    this.#terminal.write(Buffer.from(text).subarray(written), () => this.drained.emit());
  }

  close(code: number, message: string, lastSequences = ''): void {
    const { terminal, down } = this.fds;
    this.write(lastSequences);
    // What the terminal has not taken by now is dropped, but the launcher can wait for it.
    const owed = this.isStalled && code !== FOLLOW ? lastSequences : '';
    this.#terminal.destroy();
    this.#up.destroy();
    if (this.#isOrphaned) attempt(() => fs.writeSync(terminal, RESTORE));
    attempt(() => fs.writeSync(down, `\n${code} ${owed}${oneLine(message)}\n`));
    // The stream had opened the terminal again for itself.
    fs.closeSync(terminal);
    if (code !== FOLLOW) fs.closeSync(down);
  }
}

/** `offer` is the launcher's process id and the terminal's path. Undefined when either is out of reach, as after `su`. */
export function openHandedTerminal(home: Home, offer: string): Link | undefined {
  const [, launcher, path] = /^(\d+) (\/dev\/.+)$/.exec(offer) ?? [];
  if (!launcher || !path || path === '/dev/tty') return undefined;
  const fifo = (name: string) => home.path('run', `client-${launcher}.${name}`);
  const opened: number[] = [];
  const open = (file: string, flags: number) => opened.push(fs.openSync(file, flags | O_NONBLOCK | O_NOCTTY));
  const isOpen = attempt(() => {
    process.kill(Number(launcher), 0);
    open(fifo('up'), O_RDONLY);
    open(fifo('down'), O_WRONLY);
    open(path, O_RDWR);
  });
  const [up = -1, down = -1, terminal = -1] = opened;
  if (!isOpen || !tty.isatty(terminal)) return void opened.forEach((fd) => fs.closeSync(fd));
  for (const name of ['up', 'down']) fs.rmSync(fifo(name), { force: true });
  return new HandedTerminal(Number(launcher), { terminal, up, down });
}
