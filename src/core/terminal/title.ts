import type { IParser } from '@xterm/headless';
import { Emitter } from '../events.ts';
import { oneLine } from '../text.ts';

export const TITLE_STACK = { pushTitle: true, popTitle: true };
const LONGEST_TITLE = 200;
/** Agents turn one in their title ten times a second. The border has its own, which costs no redraw. */
const SPINNER = /^[\u2800-\u28ff◐◑◒◓✳] /;
const DEEPEST_STACK = 10;

/** What the program calls its window: one short line, safe to show. xterm.js would keep megabytes of it. */
export class Title {
  readonly changed = new Emitter();
  text = '';
  readonly #saved: string[] = [];

  constructor(parser: IParser) {
    for (const code of [0, 1, 2]) {
      parser.registerOscHandler(code, (data) => {
        // 1 is the icon's name. The copy lets go of the long string that a slice would hold on to.
        if (code !== 1) this.#set(oneLine(Buffer.from(data.slice(0, LONGEST_TITLE)).toString()).replace(SPINNER, ''));
        return true;
      });
    }
    parser.registerCsiHandler({ final: 't' }, ([action, part]) => {
      if (action !== 22 && action !== 23) return false;
      if (part === 1) return true;
      if (action === 23) this.#set(this.#saved.pop() ?? this.text);
      else if (this.#saved.push(this.text) > DEEPEST_STACK) this.#saved.shift();
      return true;
    });
  }

  #set(text: string): void {
    if (text === this.text) return;
    this.text = text;
    this.changed.emit();
  }
}
