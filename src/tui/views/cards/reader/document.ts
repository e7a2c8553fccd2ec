// Text to read, in blocks that are laid out only when they come into view.
import type { Range } from '../../../../core/files/lines.ts';
import type { Style } from '../../../screen/style.ts';
import { glyphsOf, widthOf, wrap, type Glyph, type Text } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';

/** A place in it is a number from 0 to `size`, such as a byte's. */
export interface Document {
  readonly size: number;
  /** What is shown is not quite its source, which a search must allow for. */
  readonly isMarkup?: boolean;
  /** The block that holds a place. */
  around(at: number): Range;
  source(range: Range): string;
  layOut(range: Range, block: Block): void;
}

/** `at` is where it is in its block's text. Margins and rules have none, and so are neither found nor copied. */
export interface Cell extends Glyph {
  readonly at?: number;
}

export interface Row {
  readonly cells: readonly Cell[];
  /** The part of the block's text that it shows. */
  readonly start: number;
  readonly end: number;
  /** A background, from a column to the right edge. */
  readonly band?: { readonly x: number; readonly style: Style };
  /** What a click on it does, in place of starting a selection. */
  readonly click?: () => void;
}

export interface Margin {
  readonly first?: Text;
  /** For the rows into which a line is wrapped. As wide as `first`. */
  readonly rest?: Text;
  /** What stands for it in a copy. */
  readonly copied?: string;
  readonly band?: Row['band'];
}

const TAB_COLS = 4;

/** One block as it is laid out: its rows, and the plain text that they show. */
export class Block {
  readonly rows: Row[] = [];
  text = '';

  constructor(
    readonly cols: number,
    readonly theme: Theme,
  ) {}

  /** Adds to the text, and gives the cells that show it. */
  take(parts: readonly { text: string; style?: Style }[]): Cell[] {
    const cells: Cell[] = [];
    let col = 0;
    for (const { text, style } of parts) {
      for (const piece of text.split(/(\t)/)) {
        const isTab = piece === '\t';
        for (const glyph of glyphsOf({ text: isTab ? ' '.repeat(TAB_COLS - (col % TAB_COLS)) : piece })) {
          cells.push({ text: glyph.text, width: glyph.width, style, at: this.text.length });
          col += glyph.width;
          if (!isTab) this.text += glyph.text;
        }
        if (isTab) this.text += piece;
      }
    }
    return cells;
  }

  /** Adds a line, wrapped. */
  line(parts: Parameters<Block['take']>[0], margin: Margin = {}, ending = '\n'): void {
    let start = this.text.length;
    this.text += margin.copied ?? '';
    const rows: Cell[][] = wrap(this.take(parts), Math.max(2, this.cols - widthOf(margin.first)));
    if (rows.length > 1 && rows.at(-1)!.length === 0) rows.pop();
    rows.forEach((cells, y) => {
      const end = rows[y + 1]?.[0]?.at ?? this.text.length;
      this.rows.push({ cells: glyphsOf([y === 0 ? margin.first : margin.rest, cells]), start, end, band: margin.band });
      start = end;
    });
    this.text += ending;
  }

  /** Adds what `write` lays out, beside a margin that is as wide on every row. */
  nest(first: Text, rest: Text, write: (inner: Block) => void, click?: Row['click']): void {
    const cols = widthOf(first);
    const inner = new Block(Math.max(2, this.cols - cols), this.theme);
    inner.text = this.text;
    write(inner);
    this.text = inner.text;
    inner.rows.forEach(({ cells, band, ...row }, y) => {
      const shifted = band && { ...band, x: band.x + cols };
      this.rows.push({ click, ...row, cells: glyphsOf([y === 0 ? first : rest, cells]), band: shifted });
    });
  }

  /** Adds a row as it is. */
  row(text: Text, start = this.text.length): void {
    this.rows.push({ cells: glyphsOf(text), start, end: this.text.length });
  }
}
