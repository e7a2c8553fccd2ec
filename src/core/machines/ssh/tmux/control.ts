import type { ClientChannel } from 'ssh2';
import { Emitter } from '../../../events.ts';
import { Failure } from '../../../failure.ts';
import { lastWords } from '../problem.ts';
import { ControlParser, type ControlEvent } from './parser.ts';

export type Replies = readonly (readonly string[])[];

interface Request {
  readonly count: number;
  readonly replies: (readonly string[])[];
  readonly done: (outcome: Replies | Error) => void;
}

/** Far above a whole scrollback, so that only a broken server reaches it. */
const MOST_EVENT_BYTES = 64 * 1024 * 1024;

/** One word for tmux's own parser. */
export const tmuxWord = (word: string): string =>
  `"${word.replace(/["\\$]/g, '\\$&').replace(/[\p{Cc}]/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;

/** A client of the far tmux. One channel carries all the terminals of a host. */
export class Control {
  readonly panes = new Map<string, (bytes: Buffer) => void>();
  readonly windowClosed = new Emitter<string>();
  readonly attached: Promise<void>;
  readonly closed = new Emitter();
  #failure: Error | undefined;
  readonly #requests: Request[] = [];

  constructor(
    private readonly channel: ClientChannel,
    ended: AbortSignal,
  ) {
    this.attached = new Promise((resolve, reject) => {
      let said = '';
      let undigested = 0;
      const parser = new ControlParser((event) => {
        undigested = 0;
        if (event.kind === 'attached') resolve();
        else this.#handle(event);
      });
      const take = (chunk: Buffer) =>
        (undigested += chunk.length) > MOST_EVENT_BYTES ? channel.close() : parser.write(chunk);
      const close = (failure: Error) => {
        if (this.#failure) return;
        reject((this.#failure = failure));
        for (const { done } of this.#requests.splice(0)) done(failure);
        this.closed.emit();
      };
      channel.stderr.on('data', (chunk) => (said = lastWords(said + String(chunk)))).resume();
      channel.on('data', (chunk: Buffer) => this.#failure ?? take(chunk)).resume();
      channel.on('close', () => close(new Failure('failed', `tmux on the server has ended${said && `: ${said}`}.`)));
      ended.addEventListener('abort', () => close(ended.reason as Error));
    });
  }

  get isOpen(): boolean {
    return !this.#failure;
  }

  /** tmux runs the commands with no output of a pane between them, and `done` is called at that place in the stream. */
  send(commands: readonly string[], done: Request['done'] = () => {}): void {
    if (this.#failure) return done(this.#failure);
    this.#requests.push({ count: commands.length, replies: [], done });
    this.channel.write(`${commands.join(' ; ')}\n`);
  }

  /** `then` runs before any later output is handled. */
  ask<T>(commands: readonly string[], then: (replies: Replies) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      this.send(commands, (outcome) => (outcome instanceof Error ? reject(outcome) : resolve(then(outcome))));
    });
  }

  #handle(event: Exclude<ControlEvent, { kind: 'attached' }>): void {
    if (event.kind === 'output') return this.panes.get(event.pane)?.(event.bytes);
    if (event.kind === 'window-closed') return this.windowClosed.emit(event.window);
    const [request] = this.#requests;
    // After an error tmux drops the rest of the line.
    if (!request || (request.replies.push(event.lines) < request.count && !event.isError)) return;
    this.#requests.shift();
    request.done(event.isError ? new Failure('failed', `tmux: ${lastWords(event.lines.join(' '))}`) : request.replies);
  }
}
