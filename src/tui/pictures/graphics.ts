// What one client's terminal can show of pictures, and when it is ready for another.
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, until } from '../../core/events.ts';
import { childProcess } from '../../core/machines/child-process.ts';
import type { Environment } from '../../core/machines/machine.ts';
import type { SettingValues } from '../../core/store/setting-table.ts';
import { colorDepthOf } from '../screen/colors.ts';
import { isInTmux, throughTmux } from '../screen/modes.ts';
import { Converter } from './convert.ts';
import { KITTY_QUERY } from './kitty.ts';

export type Medium = 'kitty' | 'sixel' | 'blocks';

const ASK = { name: '\x1b[>q', cell: '\x1b[16t', sixelSize: '\x1b[?2;1;0S', features: '\x1b[c', status: '\x1b[5n' };
/** Those that have Unicode placeholders. Others that speak the protocol have sixel too. */
const HAS_PLACEHOLDERS = /^\x1bP>\|(ghostty|kitty\((?!0\.(1?\d|2[0-7])\.))/i;
const ANSWER_MS = 5000;
/** A picture waits for a pause in typing, since it would share the line with the echo. */
const TYPING = { pauseMs: 400, longestWaitMs: 5000 };
/** The ids that fit in an indexed colour, which any tmux passes on. */
const IDS = { first: 16, count: 240 };

export class Graphics {
  /** For the terminal, after the next frame. */
  readonly asked = new Emitter<string>();
  readonly changed = new Emitter();
  readonly converter = new Converter();
  /** In the terminal's pixels, if it tells. */
  cell: { readonly width: number; readonly height: number } | undefined;
  sixelLimit = { width: Infinity, height: Infinity };
  /** When a key last went to a program. */
  typedAt = -Infinity;
  #hasAsked = false;
  readonly #has = { kitty: false, sixel: false };
  readonly #answered = new Emitter();
  readonly #statuses = { asked: 0, answered: 0 };
  #lastId = Math.floor(Math.random() * IDS.count);

  constructor(private readonly env: Environment) {}

  /** The terminal is asked only once there is a picture to show. Until it answers, that is half blocks. */
  medium({ pictures, ascii }: SettingValues): Medium {
    if (pictures === 'blocks' || ascii) return 'blocks';
    if (!this.#hasAsked) this.#ask();
    if (pictures !== 'auto') return pictures;
    if (this.#has.kitty && ['true', '256'].includes(colorDepthOf(this.env))) return 'kitty';
    return this.#has.sixel && this.cell ? 'sixel' : 'blocks';
  }

  newId(): number {
    return IDS.first + (++this.#lastId % IDS.count);
  }

  /** For a sequence that is meant for the terminal itself. */
  readonly wrap = (sequence: string): string => (isInTmux(this.env) ? throughTmux(sequence) : sequence);

  /** The font may have changed too. */
  resized(): void {
    if (this.#hasAsked) this.asked.emit(ASK.cell + ASK.sixelSize);
  }

  takeReply(text: string): void {
    const numbers = (pattern: RegExp) => pattern.exec(text)?.slice(1).map(Number);
    if (text === '\x1b[0n') {
      this.#statuses.answered = Math.min(this.#statuses.asked, this.#statuses.answered + 1);
      return this.#answered.emit();
    }
    const [cell, limit] = [numbers(/^\x1b\[6;([1-9]\d?\d?);([1-9]\d?)t/), numbers(/^\x1b\[\?2;0;([1-9]\d+);(\d+)S/)];
    if (cell) this.cell = { height: cell[0]!, width: cell[1]! };
    else if (limit) this.sixelLimit = { width: limit[0]!, height: limit[1]! };
    else if (HAS_PLACEHOLDERS.test(text) || text === '\x1b_Gi=1;OK') this.#has.kitty = true;
    // tmux says this of itself, whatever the terminal around it can do.
    else if (/^\x1b\[\?[\d;]*;4(;[\d;]*)?c/.test(text))
      return isInTmux(this.env) ? this.#askTmux() : this.#foundSixel();
    else return;
    this.changed.emit();
  }

  /** Resolves once the terminal has taken all that is drawn by now, and the line has been free for as long again. */
  async caughtUp(): Promise<void> {
    const [started, statuses] = [performance.now(), this.#statuses];
    const own = ++statuses.asked;
    this.asked.emit(ASK.status);
    await until([this.#answered], () => statuses.answered >= own, { timeoutMs: ANSWER_MS });
    statuses.answered = Math.max(own, statuses.answered);
    await sleep(Math.min(1000, performance.now() - started));
  }

  async pauseInTyping(): Promise<void> {
    const latest = performance.now() + TYPING.longestWaitMs;
    for (let ms; (ms = Math.min(latest, this.typedAt + TYPING.pauseMs) - performance.now()) > 0;) await sleep(ms);
  }

  #ask(): void {
    this.#hasAsked = true;
    // tmux would give its own name. The protocol's query gets through only if pictures would.
    const who = isInTmux(this.env) ? throughTmux(KITTY_QUERY) : ASK.name;
    this.asked.emit(who + ASK.cell + ASK.sixelSize + ASK.features);
  }

  #askTmux(): void {
    if (!this.env.TMUX) return;
    const options = { env: this.env, timeout: ANSWER_MS };
    childProcess().execFile('tmux', ['display', '-p', '#{client_termfeatures}'], options, (_, features) => {
      if (features.includes('sixel')) this.#foundSixel();
    });
  }

  #foundSixel(): void {
    this.#has.sixel = true;
    this.changed.emit();
  }
}
