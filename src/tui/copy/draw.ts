import { IS_CLUSTER, WORDS_PER_CELL } from '../../core/terminal/cells.ts';
import { BLANK } from '../screen/grid.ts';
import { foregroundWord, type Style } from '../screen/style.ts';
import type { Surface } from '../screen/surface.ts';
import { solid, type Theme } from '../screen/theme.ts';
import type { Reader } from './reader.ts';
import { spanIn, type Span } from './selection.ts';
import type { Row } from './viewport.ts';

/** All are inverse, which shows with no colour too. Later ones lie on top. */
function highlightsOf({ viewport, selection, search, cursor }: Reader, row: Row, theme: Theme): [Span, Style][] {
  const matches = (search?.spansIn(row.line) ?? []).filter(([from, to]) => to > row.col && from < row.end);
  const highlights = matches.map((span): [Span, Style] =>
    row.line === cursor.line && span[0] === cursor.col
      ? [span, { ...solid(theme.color('orange')), underline: true }]
      : [span, { ...theme.color('yellow'), inverse: true }],
  );
  const selected = selection && spanIn(viewport, selection, row);
  if (selected) {
    const textEnd = selection.shape === 'rectangle' ? Infinity : Math.max(1, row.cells.length);
    highlights.push([[selected[0], Math.min(selected[1], textEnd)], { ...theme.accent, inverse: true }]);
  }
  return highlights;
}

/** Covers the whole surface with the rows in view, in their own colours. */
export function drawRows(surface: Surface, reader: Reader, theme: Theme): void {
  const { shown } = reader.viewport;
  const marks = new Int32Array(surface.cols);
  surface.part({ y: shown.length }).fill();
  shown.forEach((row, y) => {
    const { words, clusters, cols } = row.cells;
    const xOf = (col: number) => Math.max(0, Math.min(col, row.end) - row.col);
    marks.fill(0);
    for (const [[from, to], style] of highlightsOf(reader, row, theme)) {
      marks.fill(foregroundWord(style), xOf(from), xOf(to));
    }
    for (let x = 0, col = row.col; x < surface.cols; x++, col++) {
      const at = col * WORDS_PER_CELL;
      const isPast = col >= cols || col >= row.end;
      const content = isPast ? BLANK : words[at]!;
      const cluster = content & IS_CLUSTER ? clusters[col] : undefined;
      if (isPast || marks[x]) surface.cell(x, y, content, marks[x]!, 0, cluster);
      else surface.cell(x, y, content, words[at + 1]! | 0, words[at + 2]!, cluster);
    }
  });
}
