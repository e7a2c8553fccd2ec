// A program that speaks JSON, a value to a line, on its standard input and output.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { Emitter } from '../../events.ts';
import { exitCodeOfSignal } from '../../failure.ts';
import { spawnHeld } from '../../machines/held-child.ts';
import type { AgentHost } from '../agent.ts';
import { isFields, type Fields } from '../json.ts';

/** Room for a tool's result with pictures in it. A longer line is skipped. */
const LONGEST_LINE = 32 * 1024 * 1024;
const KEPT_ERRORS = 2000;
/** A program that has left this much unread is not reading. */
const MOST_UNREAD_BYTES = 64 * 1024 * 1024;
/** Something that the program started may hold its output open. */
const LAST_OUTPUT_MS = 500;

/**
 * The input passes through a guard. It ends however we die, and the guard then ends the process group: by themselves,
 * the programs would first finish their turn.
 */
const GUARDED = `fifo=$(mktemp -u) && mkfifo -m 600 "$fifo" || exit
exec 3<&0
(trap '' TERM; cat <&3 >"$fifo"; kill 0; sleep 1; kill 0; sleep 1; kill -9 0) >/dev/null 2>&1 &
exec <"$fifo" 3<&-
rm "$fifo"
exec "$0" "$@"`;

/** Gives a function that takes text in any pieces. Lines that are not JSON objects go to `onOther`, if anywhere. */
export function jsonLines(
  onLine: (line: Fields) => void,
  longest = LONGEST_LINE,
  onOther?: (text: string) => void,
): (text: string) => void {
  let open: string | undefined = '';
  return (text) => {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) {
        const line = parsed(open);
        if (!line && open) onOther?.(open);
        open = '';
        if (line) onLine(line);
      }
      open = open !== undefined && open.length + piece.length <= longest ? open + piece : undefined;
    }
  };
}

function parsed(line = ''): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export interface Exit {
  readonly code: number;
  /** The end of its standard error. */
  readonly errors: string;
}

export class JsonProcess {
  readonly lines = new Emitter<Fields>();
  /** Comes after the last line, once all that the program started has ended too. */
  readonly exited: Promise<Exit>;
  readonly #child;
  #killing: Promise<void> | undefined;

  constructor(host: Pick<AgentHost, 'machine' | 'dir' | 'env' | 'kept'>, program: string, args: readonly string[]) {
    const { machine, dir, env, kept } = host;
    const child = (this.#child = kept
      ? spawnHeld(machine, { file: program, args, dir, env }, `${kept.key}-${randomUUID().slice(0, 8)}`)
      : machine.spawn({ file: '/bin/sh', args: ['-c', GUARDED, program, ...args], dir, env }));
    let errors = '';
    const note = (text: string) => (errors = (errors + text).slice(-KEPT_ERRORS));
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', note);
    const read = jsonLines((line) => this.lines.emit(line), LONGEST_LINE, kept && ((text) => note(`${text}\n`)));
    child.stdout.setEncoding('utf8').on('data', read);
    const drained = new Promise((resolve) => child.on('close', resolve));
    this.exited = new Promise<number>((resolve) => {
      child.on('exit', (code, signal) => resolve(code ?? exitCodeOfSignal(signal ?? 'SIGKILL')));
      child.on('error', (error) => (note(error.message), resolve(1)));
    }).then(async (code) => {
      await this.#kill();
      await Promise.race([drained, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      return { code, errors: stripVTControlCharacters(errors).trim() };
    });
  }

  send(value: Fields): void {
    if (this.#child.stdin.writableLength > MOST_UNREAD_BYTES) void this.#kill();
    else this.#child.stdin.write(`${JSON.stringify(value)}\n`);
  }

  async close(): Promise<void> {
    await this.#kill();
    await this.exited;
  }

  #kill(): Promise<void> {
    return (this.#killing ??= this.#child.end());
  }
}
