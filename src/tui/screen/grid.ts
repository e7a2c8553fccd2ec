import {
  CODE_POINT,
  COLOR,
  DIM,
  HAS_EXTRA,
  HAS_TEXT,
  isSameExtra,
  INVERSE,
  IS_CLUSTER,
  ITALIC,
  OVERLINE,
  STRIKETHROUGH,
  tidy,
  UNDERLINE,
  WIDTH_SHIFT,
  WORDS_PER_CELL,
  type Extra,
} from '../../core/terminal/cells.ts';

export const BLANK = (1 << WIDTH_SHIFT) | 0x20;
/** The cell under the right half of a wide character. */
export const TAIL = 0;
/** The flags of the foreground word that can be seen on a space. */
export const SHOWS_ON_BLANK = INVERSE | UNDERLINE | STRIKETHROUGH;
const BACKGROUND = COLOR | ITALIC | DIM | OVERLINE;

export const widthOfCell = (content: number): number => content >>> WIDTH_SHIFT;

/** A screenful of cells, laid out as in `core/terminal/cells.ts`. Cells that look the same have the same words. */
export class Grid {
  /** Signed, because V8 boxes unsigned words that have the top bit set. */
  readonly words: Int32Array;
  /** By cell, the text of those marked `IS_CLUSTER`. */
  readonly clusters: (string | undefined)[];
  /** By cell, for those marked `HAS_EXTRA`. */
  readonly extras: (Extra | undefined)[];
  /** The rows that were changed since the compositor last looked. */
  readonly dirty: Uint8Array;

  constructor(
    readonly cols: number,
    readonly rows: number,
  ) {
    this.words = new Int32Array(cols * rows * WORDS_PER_CELL);
    this.clusters = new Array<string | undefined>(cols * rows);
    this.extras = new Array<Extra | undefined>(cols * rows);
    this.dirty = new Uint8Array(rows);
    this.clear();
  }

  clear(top = 0, end = this.rows): void {
    const { words, cols } = this;
    const rowWords = cols * WORDS_PER_CELL;
    const start = top * rowWords;
    words.fill(0, start, start + rowWords);
    for (let at = start; at < start + rowWords; at += WORDS_PER_CELL) words[at] = BLANK;
    for (let y = top + 1; y < end; y++) words.copyWithin(y * rowWords, start, start + rowWords);
    this.dirty.fill(1, top, end);
  }

  set(x: number, y: number, content: number, fg: number, bg: number, cluster?: string, extra?: Extra): void {
    if (content & IS_CLUSTER) content &= ~CODE_POINT;
    else if (content !== TAIL && (content & HAS_TEXT) === 0) content = BLANK;
    fg = tidy(fg);
    bg = tidy(bg & BACKGROUND);
    if (content === TAIL) fg = bg = 0;
    else if (extra) bg |= HAS_EXTRA;
    else if (content === BLANK && (fg & SHOWS_ON_BLANK) === 0 && (bg & OVERLINE) === 0) {
      fg = 0;
      bg &= COLOR;
    }
    const { words } = this;
    const cell = y * this.cols + x;
    const at = cell * WORDS_PER_CELL;
    let isSame = words[at] === content && words[at + 1] === (fg | 0) && words[at + 2] === bg;
    if (bg & HAS_EXTRA && !isSameExtra(this.extras[cell], extra)) {
      this.extras[cell] = extra;
      isSame = false;
    }
    if (content & IS_CLUSTER) {
      if (isSame && this.clusters[cell] === cluster) return;
      this.clusters[cell] = cluster;
    } else if (isSame) return;
    words[at] = content;
    words[at + 1] = fg;
    words[at + 2] = bg;
    this.dirty[y] = 1;
  }

  isSame(cell: number, other: Grid, otherCell = cell): boolean {
    const at = cell * WORDS_PER_CELL;
    const otherAt = otherCell * WORDS_PER_CELL;
    const content = this.words[at]!;
    return (
      content === other.words[otherAt] &&
      this.words[at + 1] === other.words[otherAt + 1] &&
      this.words[at + 2] === other.words[otherAt + 2] &&
      ((content & IS_CLUSTER) === 0 || this.clusters[cell] === other.clusters[otherCell]) &&
      ((this.words[at + 2]! & HAS_EXTRA) === 0 || isSameExtra(this.extras[cell], other.extras[otherCell]))
    );
  }

  /** Whether it is as erasing leaves it. */
  isEmpty(cell: number): boolean {
    const at = cell * WORDS_PER_CELL;
    return this.words[at] === BLANK && this.words[at + 1] === 0 && this.words[at + 2] === 0;
  }

  textAt(cell: number): string {
    const content = this.words[cell * WORDS_PER_CELL]!;
    if (content & IS_CLUSTER) return this.clusters[cell] ?? '';
    return content === TAIL ? '' : String.fromCodePoint(content & CODE_POINT);
  }

  /** Blanks what is left of wide characters that a border, an overlay or the edge has cut in half. */
  mend(y: number): void {
    const { words, cols } = this;
    for (let x = 0, at = y * cols * WORDS_PER_CELL; x < cols; x++, at += WORDS_PER_CELL) {
      const width = words[at]! >>> WIDTH_SHIFT;
      if (width === 1) continue;
      if (width === 2 && x + 1 < cols && words[at + WORDS_PER_CELL] === TAIL) {
        x++;
        at += WORDS_PER_CELL;
      } else this.set(x, y, BLANK, words[at + 1]!, words[at + 2]!);
    }
  }

  copyCell(cell: number, from: Grid): void {
    for (let at = cell * WORDS_PER_CELL; at < (cell + 1) * WORDS_PER_CELL; at++) this.words[at] = from.words[at]!;
    this.clusters[cell] = from.clusters[cell];
    this.extras[cell] = from.extras[cell];
  }

  /** The first column from `x` on in which the two differ, or `cols`. */
  nextDifference(other: Grid, x: number, y: number): number {
    const { words, cols } = this;
    const others = other.words;
    // A key's echo runs this before V8 has optimised it, when a call for each cell would be most of the cost.
    for (let at = (y * cols + x) * WORDS_PER_CELL; x < cols; x++, at += WORDS_PER_CELL) {
      const content = words[at]!;
      const bg = words[at + 2]!;
      if (content !== others[at] || bg !== others[at + 2] || words[at + 1] !== others[at + 1]) break;
      if ((content & IS_CLUSTER || bg & HAS_EXTRA) && !this.isSame(y * cols + x, other)) break;
    }
    return x;
  }

  /** Moves the rows from `top` to before `end` up by some lines, or down if that is negative. */
  scroll(top: number, end: number, lines: number): void {
    const [to, from, until] = lines > 0 ? [top, top + lines, end] : [top - lines, top, end + lines];
    const rowWords = this.cols * WORDS_PER_CELL;
    this.words.copyWithin(to * rowWords, from * rowWords, until * rowWords);
    for (const kept of [this.clusters, this.extras])
      kept.copyWithin(to * this.cols, from * this.cols, until * this.cols);
    if (lines > 0) this.clear(end - lines, end);
    else this.clear(top, top - lines);
  }
}
