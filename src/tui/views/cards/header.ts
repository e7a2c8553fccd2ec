import { LOCAL, type Machine } from '../../../core/machines/machine.ts';
import type { Surface } from '../../screen/surface.ts';
import { glyphsOf, span, widthOf, type Text } from '../../screen/text.ts';
import type { Theme } from '../../screen/theme.ts';
import type { View } from '../../view.ts';
import { shortPath } from '../labels.ts';

/** A shorter pane needs every row for its content. */
const ROWS_FOR_RULE = 14;

/** On a server, as scp writes it. */
export const placeLabel = (view: View, machine: Machine, path: string): string =>
  machine.name === LOCAL ? shortPath(view, path) : `${machine.name}:${shortPath(machine, path)}`;

/** A path and some facts across the top of a pane; gives the rest. A long path loses its start, which says least. */
export function drawHeader(inside: Surface, theme: Theme, path: string, facts: Text): Surface {
  const row = inside.inset(1);
  const cut = path.lastIndexOf('/', path.length - 2) + 1;
  const glyphs = glyphsOf([span(path.slice(0, cut), theme.muted), span(path.slice(cut), theme.strong)]);
  const room = Math.max(row.cols - widthOf(facts) - 2, Math.min(row.cols, widthOf(path.slice(cut)) + 2));
  let width = widthOf(glyphs);
  const kept =
    width <= room
      ? glyphs
      : [span('…', theme.muted), glyphs.filter((glyph) => (width -= glyph.width) + glyph.width < room)];
  row.spread(0, kept, widthOf([kept, facts]) < row.cols && facts);
  if (inside.rows < ROWS_FOR_RULE) return inside.part({ y: 1 });
  row.write(0, 1, span('─'.repeat(row.cols), theme.faint));
  return inside.part({ y: 2 });
}
