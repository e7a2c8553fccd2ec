import { Emitter } from '../../events.ts';
import { withControlsVisible } from '../../text.ts';
import { EscapeSplitter } from './escapes.ts';
import { markFields } from './marks.ts';
import { PlainText } from './plain-text.ts';

/** Far more than the echo of one line; beyond it something else is printing, and the user should see that. */
const MOST_HIDDEN = 64 * 1024;
/** Sequences that draw nothing: modes, keyboard protocols, cursor shape, and queries that a line editor waits on. */
const DRAWS_NOTHING = /^\x1b([=>]|\[[?<=>].*|\[.*[cnq]|P.*|\](?![012];).*)$/s;

/** The command as the card shows it after the prompt. */
export const commandEcho = (command: string): string =>
  `\x1b[J${command.trimEnd().split('\t').map(withControlsVisible).join('\t').replaceAll('\n', '\r\n')}\r\n`;

export interface CaptureOptions {
  readonly key: string;
  readonly id: string;
  /** Shown in place of the typed line. */
  readonly echo: string;
  show(text: string): void;
  onOutput(text: string): void;
}

/** Stands between the pty and the screen for one run: hides the line that we type, and cuts out the output. */
export class Capture {
  readonly changed = new Emitter();
  hasStarted = false;
  exitCode: number | undefined;
  readonly output: PlainText;
  readonly #splitter = new EscapeSplitter();
  /** What the screen has been spared. Undefined while nothing is being hidden. */
  #hidden: string | undefined;

  constructor(private readonly options: CaptureOptions) {
    this.output = new PlainText((text) => options.onOutput(text));
  }

  hide(): void {
    this.#hidden ??= '';
  }

  /** The line did not start the run, so whatever the shell said instead belongs on the screen. */
  reveal(): void {
    const hidden = this.#hidden;
    this.#hidden = undefined;
    if (hidden) this.options.show(hidden);
  }

  take(chunk: string): void {
    if (this.exitCode !== undefined) return this.options.show(chunk);
    const { key, id, echo } = this.options;
    const hadStarted = this.hasStarted;
    let screen = '';
    let shownUpTo = 0;
    for (const token of this.#splitter.split(chunk)) {
      const [kind, markId, code] = (!token.isText && markFields(token.value, key)) || [];
      if (this.hasStarted) {
        if (kind === 'end' && markId === id) {
          this.exitCode = Number(code);
          break;
        }
        this.output.add(token);
      } else if (kind === 'start' && markId === id) {
        screen += (this.#hidden === undefined ? chunk.slice(0, token.end) : token.value) + echo;
        [this.hasStarted, this.#hidden, shownUpTo] = [true, undefined, token.end];
      } else if (this.#hidden !== undefined) {
        if (!token.isText && !kind && DRAWS_NOTHING.test(token.value)) screen += token.value;
        else this.#hidden += token.value;
      }
    }
    if (this.#hidden === undefined) screen += chunk.slice(shownUpTo);
    if (screen) this.options.show(screen);
    if ((this.#hidden?.length ?? 0) > MOST_HIDDEN) this.reveal();

    if (this.exitCode === undefined) this.output.flush();
    else this.output.end();
    if (this.exitCode !== undefined || this.hasStarted !== hadStarted) this.changed.emit();
  }
}
