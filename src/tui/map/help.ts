import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { padded, span, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { KeyGroup } from '../views/help.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Pager } from '../widgets/pager.ts';

const COLUMN = { key: 14, whole: 35 };

/** Groups of keys, two abreast where there is room. Any key that does not scroll closes it. */
export class MapHelp implements Dialog {
  isClosed = false;
  readonly hints: readonly Hint[] = [['Esc', 'close']];
  readonly #pager = new Pager();

  constructor(private readonly groups: readonly KeyGroup[]) {}

  key(key: Key): void {
    this.isClosed = !this.#pager.scroll(idOf(key));
  }

  draw(screen: Surface, theme: Theme): void {
    const across = panelCols(screen, Infinity) >= 2 * COLUMN.whole ? 2 : 1;
    const blocks = this.groups.map(({ title, hints }): Text[] => [
      span(title, { ...theme.muted, bold: true }),
      ...hints.map(([key, label]) => [padded(span(key, theme.key), COLUMN.key), label]),
    ]);
    const rows: Text[] = [];
    while (blocks.length > 0) {
      const [left, right] = blocks.splice(0, across);
      if (rows.length > 0) rows.push('');
      for (let y = 0; y < Math.max(left!.length, right?.length ?? 0); y++)
        rows.push([padded(left![y], COLUMN.whole), right?.[y]]);
    }
    const inside = drawPanel(screen, theme, {
      title: 'The map',
      cols: across * COLUMN.whole,
      rows: rows.length,
      hints: this.hints,
    });
    this.#pager.draw(inside, { length: rows.length, rowsOf: (line) => [rows[line]] });
  }
}
