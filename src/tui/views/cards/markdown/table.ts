import { joined, span, widthOf, wrap, type Span, type Text } from '../../../screen/text.ts';
import type { Block, Margin } from '../reader/document.ts';

export interface TableCell {
  readonly parts: readonly Span[];
  /** From 0 (left) to 1 (right). */
  readonly align: number;
}

const RULE_COLS = 3;
/** Where columns would have to be narrower, each row is shown as a list instead. */
const NARROWEST = 8;

/** The narrow columns keep their width, and the wide ones share what is left. Undefined if that is too little. */
export function columnWidths(natural: readonly number[], cols: number): number[] | undefined {
  let room = cols - RULE_COLS * (natural.length - 1);
  const widths = [...natural];
  const narrowFirst = [...natural.keys()].sort((a, b) => natural[a]! - natural[b]!);
  for (const [done, column] of narrowFirst.entries()) {
    const width = Math.min(natural[column]!, Math.floor(room / (natural.length - done)));
    if (width < Math.min(natural[column]!, NARROWEST)) return undefined;
    room -= widths[column] = width;
  }
  return widths;
}

function layOutAsLists([head = [], ...body]: readonly TableCell[][], block: Block, margin: () => Margin): void {
  const labels = head.map(({ parts }) =>
    parts
      .map(({ text }) => text)
      .join('')
      .slice(0, 40),
  );
  if (body.length === 0) for (const { parts } of head) block.line(parts, margin());
  body.forEach((row, y) => {
    if (y > 0) block.line([], margin());
    row.forEach(({ parts }, x) => {
      if (widthOf(parts) > 0)
        block.line([span(labels[x] ? `${labels[x]}: ` : '', block.theme.muted), ...parts], margin());
    });
  });
}

/** The first row is the head. In a copy, tabs part the cells. */
export function layOutTable(rows: readonly TableCell[][], block: Block, margin: () => Margin, cols: number): void {
  const { faint } = block.theme;
  const natural = rows[0]!.map((_, x) => rows.reduce((most, row) => Math.max(most, widthOf(row[x]?.parts)), 1));
  const widths = columnWidths(natural, cols);
  if (!widths) return layOutAsLists(rows, block, margin);
  const isWrapped = widths.some((width, x) => width < natural[x]!);
  const rule = span(widths.map((width) => '─'.repeat(width)).join('─┼─'), faint);
  rows.forEach((row, y) => {
    if (y === 1 || (y > 1 && isWrapped)) block.row([margin().first, rule]);
    const start = block.text.length;
    const cells = row.map(({ parts }, x) => {
      if (x > 0) block.text += '\t';
      return wrap(block.take(parts), widths[x]!);
    });
    for (let line = 0; cells.some((cell) => line < cell.length); line++) {
      const shown = cells.map((cell, x): Text => {
        const spare = Math.max(0, widths[x]! - widthOf(cell[line]));
        const before = Math.floor(spare * row[x]!.align);
        return [' '.repeat(before), cell[line], ' '.repeat(spare - before)];
      });
      block.row([margin().first, joined(shown, span(' │ ', faint))], start);
    }
    block.text += '\n';
  });
}
