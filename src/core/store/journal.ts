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
  /** Each line, as it is written. */
  readonly recorded = new Emitter<string>();
  /** Set once the cards are loaded. */
  nameOf: (card: string) => string | undefined = () => undefined;
  #size: number;

  constructor(private readonly file: string) {
    this.#size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** The fields `card`, `from` and `to` are card ids, and are written as a name with the id beside it. */
  record(type: string, fields: Record<string, unknown> = {}): void {
    const event: Record<string, unknown> = { v: 1, at: new Date().toISOString(), type, ...fields };
    for (const key of ['card', 'from', 'to']) {
      const id = fields[key];
      if (typeof id === 'string') Object.assign(event, { [key]: this.nameOf(id), [`${key}Id`]: id });
    }
    const line = `${JSON.stringify(event)}\n`;
    this.recorded.emit(line);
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

  /** The lines of the present file. A crash or a full disk may have cut one short. */
  read(): string {
    const text = fs.existsSync(this.file) ? fs.readFileSync(this.file, 'utf8') : '';
    return (text.match(/\{"v":1,"at":(?:(?!\{"v":1,"at":).)*\}\n/g) ?? []).join('');
  }

  /** For a problem that has been put right. */
  withdraw(problem: string): void {
    if (this.problems.includes(problem)) this.problems.splice(this.problems.indexOf(problem), 1);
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
