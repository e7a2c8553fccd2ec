// Markdown that may still be growing: only its last piece is gone through again.
import { withoutControls } from '../../../../core/text.ts';
import { span } from '../../../screen/text.ts';
import { chunkAt, type Chunk, type Source } from '../markdown/chunks.ts';
import { layOutMarkdown } from '../markdown/document.ts';
import type { Block } from '../reader/document.ts';
import type { Piece } from './sheet.ts';

/** Pieces end at the first block after this much, since the last is laid out again with each word that comes. */
const ENOUGH = 1024;

export interface MarkdownPiece extends Piece {
  readonly chunk: Chunk;
}

/** A slice would keep the whole of each stage of a growing text alive. */
const copyOf = (text: string) => Buffer.from(text).toString();

/** `earlier` are the pieces of a text that this one only adds to. With a `mark`, the text is set in from it. */
export function markdownSheet(text: string, mark = '', earlier: readonly MarkdownPiece[] = []): MarkdownPiece[] {
  const whole: Source = {
    length: text.length,
    slice: (start, end) => text.slice(start, end),
    characterStart: (at) => (text.codePointAt(at - 1)! > 0xffff ? at - 1 : at),
  };
  const pieces = earlier.slice(0, -1);
  let { start, opening } = earlier.at(-1)?.chunk ?? { start: 0, opening: '' };
  do {
    const { chunk, next } = chunkAt(whole, start, opening, ENOUGH);
    pieces.push(pieceOf(chunk, copyOf(withoutControls(text.slice(start, chunk.end))), mark));
    [start, opening] = [chunk.end, copyOf(next)];
  } while (start < text.length);
  return pieces;
}

function pieceOf(chunk: Chunk, source: string, mark: string): MarkdownPiece {
  const indent = ' '.repeat(mark.length);
  function layOut(block: Block): void {
    const first = chunk.start === 0 ? span(mark, block.theme.accent) : indent;
    block.nest(first, indent, (inner) => layOutMarkdown(withoutControls(chunk.opening) + source, source, inner));
    if (chunk.hasGap) block.line([]);
  }
  return { chunk, source, layOut };
}
