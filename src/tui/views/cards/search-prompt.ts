import type { Card } from '../../../core/canvas/model.ts';
import { idOf } from '../../input/keys.ts';
import type { Mode } from '../../mode.ts';
import type { Surface } from '../../screen/surface.ts';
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

interface Host {
  /** What is searched, in the rows that are left. */
  draw(rest: Surface): void;
  close(): void;
  hasFocus?(): boolean;
}

export function askSearch(view: View, card: Card, target: Searchable): void {
  const prompt = searchPrompt(target, {
    draw: (rest) => view.cardView(card).draw(rest, view),
    close: () => view.setPaneMode(card.id, undefined),
    hasFocus: () => view.card?.id === card.id,
  });
  view.setPaneMode(card.id, prompt);
}

/** Takes the last row for a search that runs as it is typed. */
export function searchPrompt(target: Searchable, host: Host): Mode {
  const field = new TextField();
  function end(isKept: boolean): void {
    host.close();
    target.endSearch(isKept);
  }
  function edit(change: () => void): void {
    const before = field.value;
    change();
    if (field.value !== before) target.search(field.value);
  }
  return {
    hints: [
      ['Enter', 'done'],
      ['↑↓', 'other matches'],
      ['Esc', 'cancel'],
    ],
    draw(inside, { theme, dialog }) {
      host.draw(inside.part({ rows: inside.rows - 1 }));
      const row = inside.row(inside.rows - 1).fill({ bg: theme.selected.bg });
      const outcome = target.outcome && span(` ${target.outcome} `, theme.muted);
      row.write(1, 0, span('/', theme.key));
      row.write(row.cols - widthOf(outcome), 0, outcome);
      const hasCursor = host.hasFocus?.() !== false && !dialog;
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
  };
}
