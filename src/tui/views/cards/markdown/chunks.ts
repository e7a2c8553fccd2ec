// Cuts Markdown into chunks that can each be parsed alone, so that no text is too long to show.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { characterStart, type Range } from '../../../../core/files/lines.ts';

export interface Chunk extends Range {
  /** As its source reads, what opened the code block or table that it starts in the middle of. */
  readonly opening: string;
  /** A blank line lay between it and the next. */
  readonly hasGap: boolean;
}

/** Parsing and laying out this much takes a few milliseconds. */
export const CHUNK_BYTES = 16 * 1024;
const CHUNK_LINES = 400;
const LONGEST_OPENING = 2000;
/** Keys and panes get their turn after this many. */
const CHUNKS_AT_ONCE = 32;

const FENCE = /^[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})/;
export const TABLE_RULE = /^(?=.*-)(?=.*\|)[ \t|:-]+\r?$/;

/** Bytes read as latin1, or a string. */
export interface Source {
  readonly length: number;
  slice(start: number, end: number): string;
  characterStart(at: number): number;
}

/** Cuts between blocks if it can, else between lines, else anywhere. It stops at a block once it has `enough`. */
export function chunkAt(
  source: Source,
  start: number,
  opening: string,
  enough = Infinity,
): { chunk: Chunk; next: string } {
  const limit = start + CHUNK_BYTES;
  const text = opening + source.slice(start, limit);
  const cuts = { block: 0, line: 0 };
  let [fence, table, last, at, lines] = ['', '', 'start', 0, 0];
  for (let end = text.indexOf('\n'); end >= 0 && lines++ < CHUNK_LINES; end = text.indexOf('\n', (at = end + 1))) {
    const line = text.slice(at, end);
    const marks = FENCE.exec(line)?.[1];
    if (!fence && !last && /^\S/.test(line)) cuts.block = at;
    if (cuts.block - opening.length >= enough) break;
    if (fence) fence = marks?.startsWith(fence) && line.trim() === marks ? '' : fence;
    else if (marks) [fence, table] = [marks, ''];
    else if (!line.trim()) table = '';
    else if (!table && TABLE_RULE.test(line)) table = `${last}\n${line}\n`;
    last = line.trim();
    cuts.line = end + 1;
  }
  if (limit >= source.length && lines <= CHUNK_LINES && cuts.block - opening.length < enough)
    return { chunk: { start, end: source.length, opening, hasGap: false }, next: '' };
  const hasGap = cuts.block > opening.length;
  const cut = hasGap ? cuts.block : cuts.line;
  const end = cut > opening.length ? start + cut - opening.length : source.characterStart(limit);
  const next = hasGap ? '' : fence ? `${fence}\n` : table;
  return { chunk: { start, end, opening, hasGap }, next: next.length > LONGEST_OPENING ? '' : next };
}

/** `earlier` are those of a text that this one only adds to. */
export async function chunksOf(bytes: Buffer, earlier: readonly Chunk[] = []): Promise<Chunk[]> {
  const source: Source = {
    length: bytes.length,
    slice: (start, end) => bytes.toString('latin1', start, end),
    characterStart: (at) => characterStart(bytes, at),
  };
  const chunks = earlier.slice(0, -1);
  let { start, opening } = earlier.at(-1) ?? { start: 0, opening: '' };
  while (start < bytes.length) {
    const { chunk, next } = chunkAt(source, start, opening);
    if (chunks.push(chunk) % CHUNKS_AT_ONCE === 0) await nextTurn();
    [start, opening] = [chunk.end, next];
  }
  return chunks;
}
