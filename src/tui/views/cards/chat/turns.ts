// Whether keys go to the input or to what the agent asks. A prompt comes at any time, and must never take typing.
import { idOf, textOf, type Key } from '../../../input/keys.ts';

/** How long a prompt must be in view, and the keys must have rested, before it takes them unasked. */
const WAIT_MS = { shown: 400, typed: 1000 };

export class Turns {
  /** What the user chose, by Tab, a click, or a first key to the prompt. */
  chosen: 'prompt' | 'input' | undefined;
  #readyAt = 0;

  /** A new prompt has come into view. */
  shown(now: number): void {
    this.chosen = undefined;
    this.#readyAt = Math.max(this.#readyAt, now + WAIT_MS.shown);
  }

  /** Something went to the input. */
  typed(now: number): void {
    this.#readyAt = now + WAIT_MS.typed;
  }

  /** The prompt took a key. Unless that answered it, the next key is meant for it too, and not for its successor. */
  gave(key: Key, now: number): void {
    this.chosen = 'prompt';
    if (!/^([1-9]|Enter)$/.test(idOf(key))) this.typed(now);
  }

  waitMs(now: number): number {
    return this.#readyAt - now;
  }

  isPrompts(now: number, hasDraft: boolean): boolean {
    return this.chosen ? this.chosen === 'prompt' : !hasDraft && now >= this.#readyAt;
  }

  /** Until the user has turned to a prompt, words and bursts are the start of a message. */
  mayGoToPrompt(key: Key, isLone: boolean): boolean {
    return this.chosen === 'prompt' || (isLone && (textOf(key) === undefined || /^([1-9]|Space)$/.test(idOf(key))));
  }
}
