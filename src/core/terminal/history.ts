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
/** A style, a cluster and the row's end. */
const MOST_BYTES_PER_CELL = 16 + LONGEST_CLUSTER_BYTES;

interface Block {
  readonly bytes: Buffer;
  readonly view: DataView;
  used: number;
  rows: number;
  /** Someone may still be reading it, so its bytes are never used again. */
  isLent: boolean;
}

/** Rows that stay as they are, whatever becomes of the history. */
export interface PackedRows {
  readonly bytes: Buffer;
  readonly count: number;
}

/** Rows that can be read in any order. Their text is far cheaper than their cells. */
export interface Rows {
  isWrapped(index: number): boolean;
  text(index: number): string;
  cells(index: number): CellRow;
}

/** Throws if the bytes are cut short. */
export function* unpackRows(bytes: Buffer, used = bytes.length): Generator<CellRow> {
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
    yield { words: Uint32Array.from(words), clusters, cols: words.length / WORDS_PER_CELL, isWrapped };
  }
}

/** Finds each row and its text in one pass, and unpacks cells only when asked. Runs for every line of a search. */
export function indexRows({ bytes, count }: PackedRows): Rows {
  const starts = new Uint32Array(count + 1);
  const textStarts = new Uint32Array(count + 1);
  // No cell has more UTF-16 units than it has bytes here.
  const utf16 = Buffer.allocUnsafeSlow(bytes.length * 2);
  const units = new Uint16Array(utf16.buffer);
  let length = 0;
  for (let row = 0, at = 0; row < count; row++) {
    at++;
    for (let tag = bytes[at++]!; tag !== END; tag = bytes[at++]!) {
      if (tag > CLUSTER) units[length++] = tag;
      else if (tag === STYLE) at += 8;
      else if (tag === CLUSTER) {
        const end = at + 5 + bytes[at + 4]!;
        length += utf16.write(bytes.toString('utf8', at + 5, end), length * 2, 'utf16le') / 2;
        at = end;
      } else {
        const content = bytes.readInt32LE(at);
        const code = content & CODE_POINT;
        at += 4;
        if (code > 0xffff) length += utf16.write(String.fromCodePoint(code), length * 2, 'utf16le') / 2;
        else if (content !== 0) units[length++] = code || 0x20;
      }
    }
    starts[row + 1] = at;
    textStarts[row + 1] = length;
  }
  const text = utf16.toString('utf16le', 0, length * 2);
  return {
    isWrapped: (index) => bytes[starts[index]!] === 1,
    text: (index) => text.slice(textStarts[index], textStarts[index + 1]),
    cells: (index) => [...unpackRows(bytes.subarray(starts[index], starts[index + 1]))][0]!,
  };
}

/** Adds a row to a block, unless there is no room for it. Runs for every line of a flood. */
function pack(row: CellRow, block: Block): boolean {
  const { words } = row;
  const { bytes, view } = block;
  const end = usedCols(row) * WORDS_PER_CELL;
  const limit = bytes.length - MOST_BYTES_PER_CELL;
  let at = block.used + 1;
  let fg = 0;
  let bg = 0;
  for (let word = 0; word < end && at <= limit; word += WORDS_PER_CELL) {
    const content = words[word]! | 0;
    if (((words[word + 1]! ^ fg) | (words[word + 2]! ^ bg)) !== 0) {
      bytes[at] = STYLE;
      view.setInt32(at + 1, (fg = words[word + 1]! | 0), true);
      view.setInt32(at + 5, (bg = words[word + 2]! | 0), true);
      at += 9;
    }
    if (content >= (NARROW | 0x20) && content < (NARROW | 0x7f)) bytes[at++] = content & CODE_POINT;
    else {
      bytes[at] = content & IS_CLUSTER ? CLUSTER : CELL;
      view.setInt32(at + 1, content, true);
      at += 5;
      if (content & IS_CLUSTER) {
        bytes[at] = bytes.write(row.clusters[word / WORDS_PER_CELL] ?? '', at + 1, LONGEST_CLUSTER_BYTES);
        at += 1 + bytes[at]!;
      }
    }
  }
  if (at > limit) return false;
  bytes[block.used] = row.isWrapped ? 1 : 0;
  bytes[at] = END;
  block.used = at + 1;
  block.rows++;
  return true;
}

export class History {
  /** How many rows it has ever been given. */
  pushed = 0;
  #blocks: Block[] = [];
  #rows = 0;
  #spare: Buffer | undefined;

  constructor(private readonly limit: number) {}

  get length(): number {
    return Math.min(this.#rows, this.limit);
  }

  push(row: CellRow): void {
    let block = this.#blocks.at(-1);
    for (let size = BLOCK_BYTES; !block || !pack(row, block); size *= 2) {
      if (block?.rows === 0) this.#blocks.pop();
      block = this.#addBlock(size);
    }
    this.#rows++;
    this.pushed++;
  }

  clear(): void {
    this.#blocks = [];
    this.#rows = 0;
  }

  /** The rows as they are packed, good until the next push. `unpackRows` reads them. */
  get packed(): Buffer[] {
    return this.#blocks.map(({ bytes, used }) => bytes.subarray(0, used));
  }

  /** The rows as they are now, with nothing copied. Only the last `length` of them count. */
  lend(): PackedRows[] {
    return this.#blocks.map((block) => {
      block.isLent = true;
      return { bytes: block.bytes.subarray(0, block.used), count: block.rows };
    });
  }

  /** The rows from the newest back. */
  *backwards(): Generator<CellRow> {
    let left = this.length;
    for (const block of this.#blocks.toReversed()) {
      for (const row of [...unpackRows(block.bytes, block.used)].reverse()) {
        if (left-- <= 0) return;
        yield row;
      }
    }
  }

  #addBlock(atLeast: number): Block {
    for (let oldest = this.#blocks[0]; oldest && this.#rows - oldest.rows >= this.limit; oldest = this.#blocks[0]) {
      this.#rows -= oldest.rows;
      this.#blocks.shift();
      if (!oldest.isLent) this.#spare = oldest.bytes;
    }
    const reusable = this.#spare && this.#spare.length >= atLeast ? this.#spare : undefined;
    this.#spare = undefined;
    const bytes = reusable ?? Buffer.allocUnsafeSlow(atLeast);
    const block = { bytes, view: new DataView(bytes.buffer), used: 0, rows: 0, isLent: false };
    this.#blocks.push(block);
    return block;
  }
}
