// Scrollback, packed: about a byte for a plain cell, where xterm.js spends twelve on every cell, blank or not.
import { CODE_POINT, IS_CLUSTER, usedCols, WIDTH_SHIFT, WORDS_PER_CELL, type CellRow } from './cells.ts';

// A row is its flag, its cells and END. A printable ASCII byte stands for itself.
const END = 0;
const STYLE = 1; // Then the foreground and background words.
const CELL = 2; // Then the content word.
const CLUSTER = 3; // Then the content word, the text's length and its UTF-8.

const BLOCK_BYTES = 16 * 1024;
const NARROW = 1 << WIDTH_SHIFT;
const LONGEST_CLUSTER_BYTES = 255;

interface Block {
  readonly bytes: Buffer;
  used: number;
  rows: number;
}

function unpack({ bytes, used }: Block): CellRow[] {
  const rows: CellRow[] = [];
  for (let at = 0; at < used; at++) {
    const isWrapped = bytes[at++] === 1;
    const words: number[] = [];
    const clusters: Record<number, string> = {};
    let [fg, bg] = [0, 0];
    while (bytes[at] !== END) {
      const tag = bytes.readUInt8(at++);
      if (tag === STYLE) {
        [fg, bg] = [bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4)];
        at += 8;
      } else if (tag === CELL || tag === CLUSTER) {
        const content = bytes.readUInt32LE(at);
        at += 4;
        if (tag === CLUSTER) {
          const end = at + 1 + bytes.readUInt8(at);
          clusters[words.length / WORDS_PER_CELL] = bytes.toString('utf8', at + 1, end);
          at = end;
        }
        words.push(content, fg, bg);
      } else words.push(tag | NARROW, fg, bg);
    }
    rows.push({ words: Uint32Array.from(words), clusters, cols: words.length / WORDS_PER_CELL, isWrapped });
  }
  return rows;
}

export class History {
  /** How many rows it has ever been given. */
  pushed = 0;
  #blocks: Block[] = [];
  #rows = 0;
  #spare: Buffer | undefined;
  #scratch: Buffer = Buffer.allocUnsafeSlow(0);

  constructor(private readonly limit: number) {}

  get length(): number {
    return Math.min(this.#rows, this.limit);
  }

  push(row: CellRow): void {
    const size = this.#pack(row);
    let block = this.#blocks.at(-1);
    if (!block || block.used + size > block.bytes.length) block = this.#addBlock(size);
    this.#scratch.copy(block.bytes, block.used, 0, size);
    block.used += size;
    block.rows++;
    this.#rows++;
    this.pushed++;
  }

  clear(): void {
    this.#blocks = [];
    this.#rows = 0;
  }

  /** The rows from the newest back. */
  *backwards(): Generator<CellRow> {
    let left = this.length;
    for (const block of this.#blocks.toReversed()) {
      for (const row of unpack(block).reverse()) {
        if (left-- <= 0) return;
        yield row;
      }
    }
  }

  #addBlock(atLeast: number): Block {
    for (let oldest = this.#blocks[0]; oldest && this.#rows - oldest.rows >= this.limit; oldest = this.#blocks[0]) {
      this.#rows -= oldest.rows;
      this.#spare = this.#blocks.shift()?.bytes;
    }
    const reusable = this.#spare && this.#spare.length >= atLeast ? this.#spare : undefined;
    this.#spare = undefined;
    const block = { bytes: reusable ?? Buffer.allocUnsafeSlow(Math.max(BLOCK_BYTES, atLeast)), used: 0, rows: 0 };
    this.#blocks.push(block);
    return block;
  }

  /** Writes a row into the scratch buffer and returns its size. Runs for every line of a flood. */
  #pack(row: CellRow): number {
    const { words } = row;
    const end = usedCols(row) * WORDS_PER_CELL;
    let out = this.#scratch;
    let at = 1;
    let fg = 0;
    let bg = 0;
    const roomPerCell = 16 + LONGEST_CLUSTER_BYTES;
    if (out.length < roomPerCell) out = this.#growScratch();
    for (let word = 0; word < end; word += WORDS_PER_CELL) {
      if (at + roomPerCell > out.length) out = this.#growScratch();
      const content = words[word]!;
      if (words[word + 1] !== fg || words[word + 2] !== bg) {
        out[at] = STYLE;
        at = out.writeUInt32LE((bg = words[word + 2]!), out.writeUInt32LE((fg = words[word + 1]!), at + 1));
      }
      if (content >= (NARROW | 0x20) && content < (NARROW | 0x7f)) out[at++] = content & CODE_POINT;
      else {
        out[at] = content & IS_CLUSTER ? CLUSTER : CELL;
        at = out.writeUInt32LE(content, at + 1);
        if (content & IS_CLUSTER) {
          const size = out.write(row.clusters[word / WORDS_PER_CELL] ?? '', at + 1, LONGEST_CLUSTER_BYTES);
          out[at] = size;
          at += 1 + size;
        }
      }
    }
    out[0] = row.isWrapped ? 1 : 0;
    out[at] = END;
    return at + 1;
  }

  #growScratch(): Buffer {
    const larger = Buffer.allocUnsafeSlow(this.#scratch.length * 2 + 1024);
    this.#scratch.copy(larger);
    return (this.#scratch = larger);
  }
}
