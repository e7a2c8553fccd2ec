import type { Range } from '../../../../core/files/lines.ts';
import type { Theme } from '../../../screen/theme.ts';
import { Block, type Document, type Row } from './document.ts';

export type Laid = Range & Pick<Block, 'text' | 'rows'>;

/** A row: of the block that starts at `block`. */
export interface Position {
  readonly block: number;
  readonly row: number;
}

/** A character: in the text of the block that starts at `block`. It stays good at any width. */
export interface Spot {
  readonly block: number;
  readonly at: number;
}

export interface Stretch {
  readonly from: Spot;
  readonly to: Spot;
}

export const compareSpots = (a: Spot, b: Spot): number => a.block - b.block || a.at - b.at;

/** A document at one width. It keeps only the blocks that were used since the sweep before last. */
export class Layout {
  #kept = new Map<number, Laid>();
  #used = new Map<number, Laid>();

  constructor(
    readonly document: Document,
    readonly cols: number,
    readonly theme: Theme,
  ) {}

  /** For a pass over many blocks: it is not kept. */
  make(range: Range): Laid {
    const block = new Block(this.cols, this.theme);
    this.document.layOut(range, block);
    if (block.rows.length === 0) block.row('');
    return { ...range, text: block.text, rows: block.rows };
  }

  block(at: number): Laid {
    const known = (start: number) => this.#used.get(start) ?? this.#kept.get(start);
    const range = known(at) ?? this.document.around(Math.max(0, Math.min(at, this.document.size - 1)));
    const laid = known(range.start) ?? this.make(range);
    this.#used.set(laid.start, laid);
    return laid;
  }

  sweep(): void {
    [this.#kept, this.#used] = [this.#used, new Map<number, Laid>()];
  }

  /** Stops at the first row and at the last. */
  moved(from: Position, rows: number): Position {
    let block = this.block(from.block);
    let row = Math.min(from.row, block.rows.length - 1) + rows;
    while (row < 0 && block.start > 0) row += (block = this.block(block.start - 1)).rows.length;
    while (row >= block.rows.length && block.end < this.document.size) {
      row -= block.rows.length;
      block = this.block(block.end);
    }
    return { block: block.start, row: Math.max(0, Math.min(row, block.rows.length - 1)) };
  }

  rowsFrom(top: Position, count: number): { block: Laid; row: Row }[] {
    const shown = [];
    for (let [at, first] = [top.block, top.row]; shown.length < count && at < this.document.size; first = 0) {
      const block = this.block(at);
      for (const row of block.rows.slice(first, first + count - shown.length)) shown.push({ block, row });
      at = block.end;
    }
    return shown;
  }

  positionOf({ block, at }: Spot): Position {
    const { start, rows } = this.block(block);
    const row = rows.findIndex(({ end }, y) => end > at || (rows[y + 1]?.start ?? Infinity) > at);
    return { block: start, row };
  }

  /** Undefined if there is more than `most` of it. */
  textOf({ from, to }: Stretch, most: number): string | undefined {
    let text = '';
    for (let at = from.block; at <= to.block && at < this.document.size;) {
      const block = this.make(this.document.around(at));
      text += block.text.slice(at === from.block ? from.at : 0, at === to.block ? to.at : undefined);
      if (text.length > most) return undefined;
      at = block.end;
    }
    return text;
  }
}
