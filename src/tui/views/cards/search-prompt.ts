import type { Card } from '../../../core/canvas/model.ts';
import { idOf } from '../../input/keys.ts';
import { span, widthOf } from '../../screen/text.ts';
import type { View } from '../../view.ts';
import { TextField } from '../../widgets/text-field.ts';

export interface Searchable {
  /** A word or two on how the search is going. */
  readonly outcome: string | undefined;
  /** Called as the user types. */
  search(query: string): void;
  endSearch(isKept: boolean): void;
  /** The arrows move on while the user is still typing. */
  next(step: 1 | -1): void;
}

/** Takes the last row of a card's pane for a search that runs as it is typed. */
export function askSearch(view: View, card: Card, target: Searchable): void {
  const field = new TextField();
  function end(isKept: boolean): void {
    view.setPaneMode(card.id, undefined);
    target.endSearch(isKept);
  }
  function edit(change: () => void): void {
    const before = field.value;
    change();
    if (field.value !== before) target.search(field.value);
  }
  view.setPaneMode(card.id, {
    hints: [
      ['Enter', 'done'],
      ['↑↓', 'other matches'],
      ['Esc', 'cancel'],
    ],
    draw(inside, { theme }) {
      view.cardView(card).draw(inside.part({ rows: inside.rows - 1 }), view);
      const row = inside.row(inside.rows - 1).fill({ bg: theme.selected.bg });
      const outcome = target.outcome && span(` ${target.outcome} `, theme.muted);
      row.write(1, 0, span('/', theme.key));
      row.write(row.cols - widthOf(outcome), 0, outcome);
      const hasCursor = view.card?.id === card.id && !view.dialog;
      field.draw(row.part({ x: 3, cols: row.cols - 3 - widthOf(outcome) }), theme, {
        placeholder: 'Search',
        hasCursor,
      });
    },
    key(key) {
      const id = idOf(key);
      if (id === 'Enter') end(true);
      else if (id === 'Escape' || id === 'C-c' || (id === 'Backspace' && !field.value)) end(false);
      else if (id !== 'Up' && id !== 'Down') edit(() => field.key(key));
      else if (field.value) target.next(id === 'Up' ? -1 : 1);
    },
    paste: (text) => edit(() => field.insert(text)),
  });
}
