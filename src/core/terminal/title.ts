import type { IParser } from '@xterm/headless';
import { Emitter } from '../events.ts';
import { oneLine } from '../text.ts';

export const TITLE_STACK = { pushTitle: true, popTitle: true };
const LONGEST_TITLE = 200;
/** Agents turn one in their title ten times a second. The border has its own, which costs no redraw. */
const SPINNER = /^[\u2800-\u28ff◐◑◒◓✳] /;
const DEEPEST_STACK = 10;

/** The copy lets go of the long string that a slice would hold on to. */
const shortened = (text: string) =>
  text.length > LONGEST_TITLE ? Buffer.from(text.slice(0, LONGEST_TITLE)).toString() : text;

/** What the program calls its window: one short line, safe to show. xterm.js would keep megabytes of it. */
export class Title {
  readonly changed = new Emitter();
  /** As it was sent. Most titles are never shown, so it is cleaned when it is read. */
  #sent = '';
  readonly #saved: string[] = [];

  constructor(parser: IParser) {
    for (const code of [0, 1, 2]) {
      parser.registerOscHandler(code, (data) => {
        // 1 is the icon's name.
        if (code !== 1) this.#set(shortened(data).replace(SPINNER, ''));
        return true;
      });
    }
    parser.registerCsiHandler({ final: 't' }, ([action, part]) => {
      if (action !== 22 && action !== 23) return false;
      if (part === 1) return true;
      if (action === 23) this.#set(this.#saved.pop() ?? this.#sent);
      else if (this.#saved.push(this.#sent) > DEEPEST_STACK) this.#saved.shift();
      return true;
    });
  }

  get text(): string {
    return oneLine(this.#sent);
  }

  #set(sent: string): void {
    if (sent === this.#sent) return;
    this.#sent = sent;
    this.changed.emit();
  }
}
