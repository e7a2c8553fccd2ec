import { isUtf8 } from 'node:buffer';
import { lineAround, LineNumbers, type Range } from '../../../core/files/lines.ts';
import type { Bytes } from '../../../core/files/open-file.ts';
import { span, type Span } from '../../screen/text.ts';
import type { Theme } from '../../screen/theme.ts';
import type { Block, Document } from './reader/document.ts';

/** Up to this size, lines are counted at once to see how wide their numbers are. */
const SMALL_BYTES = 1_000_000;

/** A control character is spelled as `cat -v` does. */
export const visible = (text: string, theme: Theme, style?: Span['style']): Span[] =>
  text
    .split(/([\0-\x08\x0a-\x1f\x7f])/)
    .map((part, at) =>
      at % 2 === 0 ? span(part, style) : span(`^${String.fromCharCode(part.charCodeAt(0) ^ 64)}`, theme.muted),
    );

/** A file's lines, numbered. */
export class TextDocument implements Document {
  readonly size: number;
  readonly numbers: LineNumbers;
  readonly #digits: number;

  /** `onUncounted` is told of a line that was laid out before its number was known. */
  constructor(
    private readonly bytes: Bytes,
    private readonly onUncounted: () => void,
    shorter?: TextDocument,
  ) {
    const size = (this.size = bytes.size);
    this.numbers = new LineNumbers(bytes, shorter?.numbers);
    this.#digits = Math.max(2, String(size <= SMALL_BYTES ? this.numbers.at(Math.max(0, size - 1)) : size).length);
  }

  around(at: number): Range {
    return lineAround(this.bytes, at);
  }

  source({ start, end }: Range): string {
    const bytes = this.bytes.read(start, end);
    if (isUtf8(bytes)) return bytes.toString();
    const inOwnEncoding = (line: string) =>
      isUtf8(Buffer.from(line, 'latin1')) ? Buffer.from(line, 'latin1').toString() : line;
    return bytes.toString('latin1').replace(/[^\n]+/g, inOwnEncoding);
  }

  layOut(range: Range, block: Block): void {
    const { start } = range;
    const source = this.source(range);
    const number = start === 0 || this.bytes.read(start - 1, start)[0] === 10 ? this.numbers.at(start) : '';
    if (number === undefined) this.onUncounted();
    const gutter = (label = '') => span(`${label.padStart(this.#digits)}  `, block.theme.veil);
    const margin = { first: gutter(String(number ?? '·')), rest: gutter() };
    block.line(visible(source.replace(/^\ufeff|\r?\n$/g, ''), block.theme), margin, source.endsWith('\n') ? '\n' : '');
  }
}
