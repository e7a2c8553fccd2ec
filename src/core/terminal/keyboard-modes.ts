// How a program wants its keys: the kitty keyboard protocol, and xterm's modifyOtherKeys.
// Of kitty's flags only the first is offered, as the protocol allows: no releases, alternates or escaped text.
import type { Emulator } from './emulator.ts';

const DISAMBIGUATE = 1;
const DEEPEST_STACK = 16;

export class KeyboardModes {
  modifiesOtherKeys = false;
  /** The normal screen and the alternate one each have a stack. */
  #stacks: [number[], number[]] = [[], []];

  constructor(private readonly emulator: Pick<Emulator, 'parser' | 'replies' | 'isAlternateScreen'>) {
    const on = (prefix: string, final: string, handle: (...params: number[]) => void) =>
      emulator.parser.registerCsiHandler({ prefix, final }, (params) => {
        handle(...params.map(Number));
        return true;
      });
    on('?', 'u', () => emulator.replies.emit(`\x1b[?${this.#flags}u`));
    on('>', 'u', (flags = 0) => this.#stack.push(flags & DISAMBIGUATE) > DEEPEST_STACK && this.#stack.shift());
    on('<', 'u', (count) => this.#stack.splice(-(count || 1)));
    on('=', 'u', (flags = 0, how) => {
      const next = how === 2 ? this.#flags | flags : how === 3 ? this.#flags & ~flags : flags;
      this.#stack.splice(-1, 1, next & DISAMBIGUATE);
    });
    on('>', 'm', (what, level = 0) => (what === 4 || !what) && (this.modifiesOtherKeys = level > 0));
    emulator.parser.registerEscHandler({ final: 'c' }, () => {
      this.#stacks = [[], []];
      this.modifiesOtherKeys = false;
      return false;
    });
  }

  get isKitty(): boolean {
    return this.#flags !== 0;
  }

  get #stack(): number[] {
    return this.#stacks[this.emulator.isAlternateScreen ? 1 : 0];
  }

  get #flags(): number {
    return this.#stack.at(-1) ?? 0;
  }
}
