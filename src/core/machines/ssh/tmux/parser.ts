// What tmux prints in control mode: see CONTROL MODE in its manual. Text is held as latin1, a character for each byte.

export type ControlEvent =
  | { readonly kind: 'output'; readonly pane: string; readonly bytes: Buffer }
  /** The answer to one of our commands. */
  | { readonly kind: 'reply'; readonly isError: boolean; readonly lines: readonly string[] }
  | { readonly kind: 'attached' }
  | { readonly kind: 'window-closed'; readonly window: string };

const BACKSLASH = 92;

function unescape(text: string): Buffer {
  const bytes = Buffer.from(text, 'latin1');
  let to = bytes.indexOf(BACKSLASH);
  if (to < 0) return bytes;
  const digit = (at: number) => text.charCodeAt(at) & 7;
  for (let from = to; from < text.length; from++) {
    const byte = text.charCodeAt(from);
    bytes[to++] = byte === BACKSLASH ? (digit(++from) << 6) | (digit(++from) << 3) | digit(++from) : byte;
  }
  return bytes.subarray(0, to);
}

export class ControlParser {
  #partial = '';
  #block: { guard: string; lines: string[] } | undefined;

  constructor(private readonly handle: (event: ControlEvent) => void) {}

  write(chunk: Buffer): void {
    const lines = chunk.toString('latin1').split('\n');
    lines[0] = this.#partial + (lines[0] ?? '');
    this.#partial = lines.pop() ?? '';
    for (const line of lines) this.#line(line);
  }

  #line(line: string): void {
    if (this.#block) return this.#blockLine(line, this.#block);
    if (line.startsWith('%output ')) {
      const gap = line.indexOf(' ', 8);
      return this.handle({ kind: 'output', pane: line.slice(8, gap), bytes: unescape(line.slice(gap + 1)) });
    }
    const [name, first = ''] = line.split(' ', 2);
    if (name === '%begin') this.#block = { guard: line.slice(name.length), lines: [] };
    else if (name === '%session-changed') this.handle({ kind: 'attached' });
    else if (name === '%window-close' || name === '%unlinked-window-close')
      this.handle({ kind: 'window-closed', window: first });
  }

  /** A captured screen may hold lines that look like tmux's own, so only the block's very time and number end it. */
  #blockLine(line: string, { guard, lines }: { guard: string; lines: string[] }): void {
    const isError = line === `%error${guard}`;
    if (!isError && line !== `%end${guard}`) return void lines.push(Buffer.from(line, 'latin1').toString());
    this.#block = undefined;
    if (guard.endsWith(' 1')) this.handle({ kind: 'reply', isError, lines });
  }
}
