import { StringDecoder } from 'node:string_decoder';
import { INPUT_QUEUE_BYTES } from '../../core/machines/input-queue.ts';
import type { Input } from './keys.ts';
import { altKey, characterKey, csiInput, ss3Key } from './sequences.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

// Each matches a whole sequence, or as much of its start as is there. The bounds keep noise from piling up.
const CSI = /\x1b\[([ -?]{0,64})([@-~])?/y;
const OSC = /\x1b\](?:\d[^\x00-\x1f]{0,512}(\x07|\x1b\\)?)?/uy;
/** The terminal's name, and its word on graphics. Otherwise these starts are Alt+Shift+P and Alt+_. */
const NAMED_REPLY = /\x1b(?:P>\||_Gi=)[^\x00-\x1f]{0,512}(\x1b\\)?/uy;

const PATIENCE_MS = {
  /** For what may be a whole key as it stands: Esc, or Alt with `[`, `]` or `O`. */
  key: 15,
  /** For what can only be the start of a sequence, which a slow link may have cut. */
  sequence: 2000,
  paste: 10_000,
};

const characterAt = (text: string, at: number) => String.fromCodePoint(text.codePointAt(at)!);

/** Turns a terminal's bytes into keys, pastes and reports: the same ones, however the bytes are cut. */
export class Decoder {
  /** While set, `ESC ]` is more likely the start of an answer than Alt+]. */
  awaitsReply = false;
  readonly #utf8 = new StringDecoder('utf8');
  #pending = '';
  #paste: { parts: string[]; length: number } | undefined;

  /** How long to wait for more before calling `giveUp`; undefined when nothing is unfinished. */
  get patienceMs(): number | undefined {
    if (this.#paste) return PATIENCE_MS.paste;
    if (!this.#pending) return undefined;
    const mayBeKey = this.#pending.length <= 2 && !(this.awaitsReply && this.#pending === '\x1b]');
    return mayBeKey ? PATIENCE_MS.key : PATIENCE_MS.sequence;
  }

  /** Whether these bytes, coming next, are one printable ASCII key and so need no decoding. */
  isPlainKey(bytes: Buffer): boolean {
    return bytes.length === 1 && bytes[0]! >= 0x20 && bytes[0]! < 0x7f && !this.#pending && !this.#paste;
  }

  feed(bytes: Buffer): Input[] {
    const text = this.#pending + this.#utf8.write(bytes);
    const inputs: Input[] = [];
    let at = 0;
    while (at < text.length) {
      const used = this.#paste ? this.#readPaste(text, at, inputs) : this.#read(text, at, inputs);
      if (used === 0) break;
      at += used;
    }
    this.#pending = text.slice(at);
    return inputs;
  }

  /** No more is coming: what is unfinished becomes a key if it can be one, and is dropped if not. */
  giveUp(): Input[] {
    const pending = this.#pending;
    this.#pending = '';
    if (this.#paste) return [this.#endPaste()];
    if (pending.length === 1) return [characterKey(pending)];
    return pending.length === 2 ? [altKey(pending.charAt(1))] : [];
  }

  /** Gives the number of characters that it used: 0 when it needs more. */
  #read(text: string, at: number, inputs: Input[]): number {
    const character = characterAt(text, at);
    if (character === '\x1b') return this.#readEscape(text, at, inputs);
    inputs.push(characterKey(character));
    return character.length;
  }

  #readEscape(text: string, at: number, inputs: Input[]): number {
    const found = (length: number, input: Input | undefined) => {
      if (input) inputs.push(input);
      return length;
    };
    if (at + 1 === text.length) return 0;

    const next = characterAt(text, at + 1);
    if (next === '\x1b') return found(1, characterKey(next));
    if (next === 'O') {
      const letter = text[at + 2];
      if (letter === undefined) return 0;
      if (/[@-~]/.test(letter)) return found(3, ss3Key(letter));
    } else if (next === '[') {
      CSI.lastIndex = at;
      const [whole, body = '', final] = CSI.exec(text)!;
      if (whole === PASTE_START) this.#paste = { parts: [], length: 0 };
      if (final) return found(whole.length, this.#paste ? undefined : csiInput(body, final));
      if (at + whole.length === text.length) return 0;
      if (body) return whole.length;
    } else if (next === ']') {
      OSC.lastIndex = at;
      const [whole, ending] = OSC.exec(text)!;
      if (ending) return found(whole.length, { type: 'reply', text: whole.slice(0, -ending.length) });
      const rest = text.slice(at + whole.length, at + whole.length + 2);
      if (rest === '' || (rest === '\x1b' && whole.length > 2)) return 0;
      if (whole.length > 2) return whole.length;
    } else if (next === 'P' || next === '_') {
      NAMED_REPLY.lastIndex = at;
      const [whole = '', ending] = NAMED_REPLY.exec(text) ?? [];
      if (ending) return found(whole.length, { type: 'reply', text: whole.slice(0, -ending.length) });
      const rest = text.slice(at + whole.length, at + whole.length + 6);
      if ((whole ? ['\x1b'] : ['\x1bP>|', '\x1b_Gi=']).some((start) => start.startsWith(rest))) return 0;
      if (whole) return whole.length;
    }
    return found(1 + next.length, altKey(next));
  }

  #readPaste(text: string, at: number, inputs: Input[]): number {
    const paste = this.#paste!;
    const end = text.indexOf(PASTE_END, at);
    const lastEscape = text.lastIndexOf('\x1b');
    const mayBeEnd = lastEscape >= at && PASTE_END.startsWith(text.slice(lastEscape));
    const part = text.slice(at, end >= 0 ? end : mayBeEnd ? lastEscape : undefined);
    if ((paste.length += part.length) <= INPUT_QUEUE_BYTES) paste.parts.push(part);
    if (end < 0) return part.length;
    inputs.push(this.#endPaste());
    return part.length + PASTE_END.length;
  }

  #endPaste(): Input {
    const { parts, length } = this.#paste!;
    this.#paste = undefined;
    return length > INPUT_QUEUE_BYTES ? { type: 'oversized-paste' } : { type: 'paste', text: parts.join('') };
  }
}
