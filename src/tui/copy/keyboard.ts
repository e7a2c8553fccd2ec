import { idOf, textOf, type Key } from '../input/keys.ts';
import { actionFor, jumpAgain, type Move, type Request } from './keys.ts';
import type { Jump } from './motions.ts';
import type { Reader } from './reader.ts';
import type { Steps } from './slices.ts';
import { compare } from './transcript.ts';

const MOST_REPEATS = 99_999;

/** Puts keys together into commands: a count, then a key, and for `f` and `t` a character. */
export class Keyboard {
  #count = 0;
  #jump: Omit<Jump, 'character'> | undefined;

  constructor(private readonly reader: Reader) {}

  /** What has been typed of a command so far, for people. */
  get pending(): string {
    return [this.#count || '', this.#jump ? 'to…' : ''].join(' ').trim();
  }

  take(key: Key): Steps | Exclude<Request, { ask: 'jump' }> | undefined {
    const { reader } = this;
    const [id, count, jump] = [idOf(key), this.#count, this.#jump];
    [this.#count, this.#jump] = [0, undefined];
    if (jump) {
      const character = textOf(key);
      if (character === undefined) return undefined;
      reader.lastJump = { ...jump, character };
      return this.#repeat(jumpAgain(1), count);
    }
    const digit = (reader.isVi || count > 0 ? /^(?:M-)?(\d)$/ : /^M-(\d)$/).exec(id)?.[1];
    if (digit && (digit !== '0' || count > 0)) {
      this.#count = Math.min(count * 10 + Number(digit), MOST_REPEATS);
      return undefined;
    }
    const action = count > 0 && id === 'Escape' ? undefined : actionFor(id, reader.isVi);
    if (typeof action === 'function') return this.#repeat(action, count);
    if (action?.ask !== 'jump') return action;
    [this.#count, this.#jump] = [count, action];
    return undefined;
  }

  *#repeat(move: Move, count: number): Steps {
    const { viewport } = this.reader;
    for (let left = count || 1; ; yield) {
      const { cursor, top } = viewport;
      yield* move(this.reader) ?? [];
      if (--left === 0 || (compare(cursor, viewport.cursor) === 0 && compare(top, viewport.top) === 0)) return;
    }
  }
}
