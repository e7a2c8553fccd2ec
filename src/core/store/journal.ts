import fs from 'node:fs';
import { Emitter } from '../events.ts';
import { messageOf } from '../failure.ts';

/** The journal and its one older file each stop at this size. */
const FILE_BYTES = 4 * 1024 * 1024;
const PROBLEMS_KEPT = 20;

/** What happened, as JSON lines, for diagnostics. It is never replayed, and holds no message text or secret. */
export class Journal {
  /** Trouble that no caller was there to hear of, newest last. */
  readonly problems: string[] = [];
  readonly reported = new Emitter<string>();
  #size: number;

  constructor(private readonly file: string) {
    this.#size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  }

  record(type: string, fields: Record<string, unknown> = {}): void {
    const line = `${JSON.stringify({ v: 1, at: new Date().toISOString(), type, ...fields })}\n`;
    try {
      if (this.#size > FILE_BYTES) {
        this.#size = 0;
        fs.renameSync(this.file, `${this.file}.1`);
      }
      fs.appendFileSync(this.file, line, { mode: 0o600 });
      this.#size += Buffer.byteLength(line);
    } catch {
      // A full disk must not turn a note about the work into a failure of the work.
    }
  }

  /** Fits `promise.catch`, for work that nobody awaits. */
  readonly report = (problem: unknown): void => {
    const message = messageOf(problem);
    this.record('problem', { message, stack: problem instanceof Error ? problem.stack : undefined });
    if (this.problems.at(-1) !== message) this.problems.push(message);
    if (this.problems.length > PROBLEMS_KEPT) this.problems.shift();
    this.reported.emit(message);
  };
}
