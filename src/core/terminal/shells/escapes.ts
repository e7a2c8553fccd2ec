// Splits terminal output into text and escape sequences (ECMA-48), wherever the chunks were cut. One departure: a line
// end also ends a string sequence, so that a stray `ESC ]` in a file cannot swallow the rest of it.

export interface Token {
  readonly isText: boolean;
  readonly value: string;
  /** Where it ends in the chunk. */
  readonly end: number;
}

/** Room for a mark that carries the longest path. Longer sequences (images, clipboards) are dropped unread. */
const LONGEST_SEQUENCE = 8192;

type State = 'text' | 'escape' | 'intermediate' | 'csi' | 'string' | 'stringEscape';
/** `done`: the character ends the sequence. `broken`: it cannot belong to one, and is read again as text. */
type Step = State | 'done' | 'broken';

function step(state: Exclude<State, 'text'>, character: string): Step {
  const isPrintable = character >= ' ' && character <= '~';
  switch (state) {
    case 'escape':
      if (character === '[') return 'csi';
      return ']PX^_'.includes(character) ? 'string' : step('intermediate', character);
    case 'intermediate':
      return !isPrintable ? 'broken' : character < '0' ? 'intermediate' : 'done';
    case 'csi':
      return !isPrintable ? 'broken' : character < '@' ? 'csi' : 'done';
    case 'string':
      if (character === '\x1b') return 'stringEscape';
      return character === '\x07' ? 'done' : character === '\n' ? 'broken' : 'string';
    case 'stringEscape':
      return character === '\\' ? 'done' : step('escape', character);
  }
}

export class EscapeSplitter {
  #state: State = 'text';
  #sequence = '';

  *split(chunk: string): Generator<Token> {
    for (let at = 0; at < chunk.length;) {
      if (this.#state === 'text') {
        const escape = chunk.indexOf('\x1b', at);
        const end = escape < 0 ? chunk.length : escape;
        if (end > at) yield { isText: true, value: chunk.slice(at, end), end };
        if (escape < 0) return;
        [this.#state, this.#sequence, at] = ['escape', '\x1b', escape + 1];
        continue;
      }
      const character = chunk[at]!;
      if (this.#state === 'stringEscape' && character !== '\\') this.#sequence = '\x1b';
      const next = step(this.#state, character);
      this.#state = next === 'done' || next === 'broken' ? 'text' : next;
      if (next === 'broken') continue;
      at++;
      if (this.#sequence.length <= LONGEST_SEQUENCE) this.#sequence += character;
      if (next === 'done' && this.#sequence.length <= LONGEST_SEQUENCE) {
        yield { isText: false, value: this.#sequence, end: at };
      }
    }
  }
}
