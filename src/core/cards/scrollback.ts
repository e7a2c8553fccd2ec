// A shell's scrollback on disk, so that it outlives the server. It is not synced: a power cut may cost the last lines.
import fs from 'node:fs';
import { Emitter } from '../events.ts';
import { hasCode } from '../failure.ts';
import type { Pty, Size } from '../machines/machine.ts';
import { Terminal } from '../terminal/terminal.ts';
import { oneLine } from '../text.ts';

/** The file starts with this, then the columns and rows as two bytes each, then the packed rows. */
const MAGIC = Buffer.from('octopus scrollback 1\n');
const MOST_CELLS = 1_000_000;
const SOONEST_SAVE_MS = 1000;
/** A long history is saved less often, so that a busy pane writes no more than this. */
const BYTES_PER_MS = 50;

export interface Scrollback {
  readonly size: Size;
  readonly rows: Buffer;
}

function contentOf(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch {
    return Buffer.alloc(0);
  }
}

/** Undefined when there is none. One that is damaged, or in a newer format, is kept aside. */
export function readScrollback(file: string, report: (problem: string) => void): Scrollback | undefined {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.size) return undefined;
  const bytes = contentOf(file);
  if (bytes.length >= MAGIC.length + 4 && bytes.subarray(0, MAGIC.length).equals(MAGIC)) {
    const size = { cols: bytes.readUInt16LE(MAGIC.length), rows: bytes.readUInt16LE(MAGIC.length + 2) };
    const isSound = size.cols >= 2 && size.rows >= 1 && size.cols * size.rows <= MOST_CELLS;
    if (isSound) return { size, rows: bytes.subarray(MAGIC.length + 4) };
  }
  const aside = `${file}.unreadable-${Date.now()}`;
  fs.renameSync(file, aside);
  report(`${file} is damaged or from a newer Octopus, and is kept as ${aside}.`);
  return undefined;
}

/** Puts it in a terminal that has printed nothing yet, with a line that says where it ends. */
export function showScrollback(terminal: Terminal, scrollback: Scrollback | undefined, remark: string): void {
  if (scrollback) terminal.emulator.load(scrollback.rows);
  terminal.show(`\x1b[2m── ${oneLine(remark)} ──\x1b[m\r\n`);
}

/** A terminal that only shows what its program left. */
export function endedTerminal(size: Size, lines: number, exitCode: number | undefined): Terminal {
  const pty: Pty = {
    pid: 0,
    output: new Emitter(),
    exited: new Emitter(),
    backlog: 0,
    write: () => false,
    resize() {},
    foreground: () => Promise.resolve([]),
    kill: () => Promise.resolve(),
  };
  return Object.assign(new Terminal(pty, size, lines), { exitCode });
}

/** Saves a terminal's scrollback a little after each change. */
export class ScrollbackKeeper {
  #timer: NodeJS.Timeout | undefined;
  #bytes = 0;
  #lastSave = Promise.resolve();
  readonly #stopListening;

  constructor(
    private readonly terminal: Terminal,
    private readonly file: string,
    private readonly report: (problem: unknown) => void,
  ) {
    this.#stopListening = terminal.changed.on(() => {
      this.#timer ??= setTimeout(() => this.#save(), Math.max(SOONEST_SAVE_MS, this.#bytes / BYTES_PER_MS));
    });
  }

  /** Saves what is not yet saved, and stops. */
  async close(): Promise<void> {
    this.#stopListening();
    if (this.#timer) this.#save();
    await this.#lastSave;
  }

  #save(): void {
    this.#timer = void clearTimeout(this.#timer);
    const { cols, rows } = this.terminal.size;
    const size = Buffer.from(Uint16Array.of(cols, rows).buffer);
    const bytes = Buffer.concat([MAGIC, size, ...this.terminal.emulator.packedRows()]);
    this.#bytes = bytes.length;
    this.#lastSave = this.#lastSave
      .then(() => fs.promises.writeFile(`${this.file}.new`, bytes, { mode: 0o600 }))
      .then(() => fs.promises.rename(`${this.file}.new`, this.file))
      .catch((error: unknown) =>
        this.report(hasCode(error, 'ENOSPC') ? 'The disk is full, so scrollback is not being saved.' : error),
      );
  }
}
