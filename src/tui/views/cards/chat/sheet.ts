// A document made of sheets, each of which is cut into pieces small enough to be laid out in a frame.
import type { Block, Document } from '../reader/document.ts';

export interface Piece {
  /** Has at least the words that it shows. */
  readonly source: string;
  layOut(block: Block): void;
}

/** Never empty. */
export type Sheet = readonly Piece[];

/** The places that each sheet has, so that a piece keeps its place however the sheets before it grow. */
export const SHEET_PLACES = 2 ** 15;

/** A sheet is asked for only when it comes into view, or is searched. */
export function documentOf(count: number, sheetAt: (at: number) => Sheet, { hasGaps }: { hasGaps: boolean }): Document {
  function find(place: number) {
    const at = Math.floor(place / SHEET_PLACES);
    const [sheet, base] = [sheetAt(at), at * SHEET_PLACES];
    const last = base + Math.min(sheet.length, SHEET_PLACES) - 1;
    const start = Math.min(place, last);
    return { piece: sheet[start - base]!, start, end: start === last ? base + SHEET_PLACES : start + 1 };
  }
  return {
    size: count * SHEET_PLACES,
    isMarkup: true,
    around: find,
    source({ start, end }) {
      let text = '';
      for (let place = start, found; place < end; place = found.end) text += `${(found = find(place)).piece.source}\n`;
      return text;
    },
    layOut({ start }, block) {
      if (hasGaps && start > 0 && start % SHEET_PLACES === 0) block.line([]);
      find(start).piece.layOut(block);
    },
  };
}

/** A piece for each line, or for each few where there are more lines than places. */
export function piecesOf<Line>(
  lines: readonly Line[],
  textOf: (line: Line) => string,
  layOut: (line: Line, block: Block, at: number) => void,
): Piece[] {
  const each = Math.ceil(lines.length / (SHEET_PLACES / 8));
  return Array.from({ length: Math.ceil(lines.length / each) || 0 }, (_, piece) => {
    const own = lines.slice(piece * each, (piece + 1) * each);
    return {
      source: own.map(textOf).join('\n'),
      layOut: (block) => own.forEach((line, at) => layOut(line, block, piece * each + at)),
    };
  });
}
