import { nameKey } from '../../core/canvas/names.ts';
import { idOf, labelOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import { drawChoice, drawPanel, scrolledTo, type Dialog, type Hint } from './dialog.ts';
import { TextField } from './text-field.ts';

export interface PickerSpec<Item> {
  readonly title: string;
  /** Asked afresh each time, so that the list is live. */
  items(): readonly Item[];
  row(item: Item, theme: Theme): { left: Text; right?: Text };
  /** A click on an item does the first. */
  readonly actions: readonly { key: string; label: string; staysOpen?: boolean; run(item: Item): void }[];
  /** What to say when there are no items at all. */
  readonly empty: string;
}

const COLS = 56;
const MOST_ROWS = 12;
export const LIST_STEPS: Readonly<Record<string, number>> = {
  Up: -1,
  'C-p': -1,
  Down: 1,
  'C-n': 1,
  PageUp: -10,
  PageDown: 10,
};

export const searchKey = (text: string) => nameKey(text).normalize('NFD').replace(/\p{M}/gu, '');

/** Best first: the whole name, its start, a part of it, its letters in order. Case and accents do not count. */
export function matching<Item extends { name: string }>(items: readonly Item[], query: string): Item[] {
  const wanted = searchKey(query);
  if (!wanted) return [...items];
  function rank(name: string): number {
    let at = 0;
    const hasLetters = [...wanted].every((letter) => (at = name.indexOf(letter, at) + 1) > 0);
    return [name === wanted, name.startsWith(wanted), name.includes(wanted), hasLetters].indexOf(true);
  }
  return items
    .map((item) => ({ item, rank: rank(searchKey(item.name)) }))
    .filter((one) => one.rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** A list that typing filters. */
export class Picker<Item extends { id: string; name: string }> implements Dialog {
  isClosed = false;
  readonly hints: readonly Hint[];
  readonly #query = new TextField();
  /** By id, so that it stays on its item while the list changes. */
  #chosen: string | undefined;

  constructor(private readonly spec: PickerSpec<Item>) {
    this.hints = [...spec.actions.map(({ key, label }): Hint => [labelOf(key), label]), ['Esc', 'close']];
  }

  key(key: Key): void {
    const { found, at } = this.#matches();
    const [step, action] = [LIST_STEPS[idOf(key)], this.spec.actions.find((one) => one.key === idOf(key))];
    if (step) this.#chosen = found[Math.max(0, Math.min(found.length - 1, at + step))]?.id;
    else if (action && found[at]) this.#act(action, found[at]);
    else if (this.#query.key(key)) this.#chosen = undefined;
  }

  paste(text: string): void {
    this.#query.insert(text);
    this.#chosen = undefined;
  }

  draw(screen: Surface, theme: Theme): void {
    const { found, at, total } = this.#matches();
    const inside = drawPanel(screen, theme, {
      title: this.spec.title,
      aside: total > 0 && span(`${found.length} of ${total}`, theme.muted),
      cols: COLS,
      rows: 2 + Math.max(1, Math.min(total, MOST_ROWS)),
      hints: this.hints,
    });
    inside.write(1, 0, span('›', theme.key));
    this.#query.draw(inside.part({ x: 3, rows: 1 }), theme, { placeholder: 'Type to filter' });
    const list = inside.part({ y: 2 });
    if (found.length === 0) list.write(1, 0, span(total > 0 ? 'Nothing matches.' : this.spec.empty, theme.muted));
    const first = scrolledTo(at, found.length, list.rows);
    found.slice(first, first + list.rows).forEach((item, y) => {
      const { left, right } = this.spec.row(item, theme);
      drawChoice(list.row(y), theme, first + y === at, left, right);
      list.row(y).onClick(() => this.#act(this.spec.actions[0]!, item));
    });
  }

  #act(action: PickerSpec<Item>['actions'][number], item: Item): void {
    this.isClosed = !action.staysOpen;
    action.run(item);
  }

  #matches() {
    const items = this.spec.items();
    const found = matching(items, this.#query.value);
    const at = found.findIndex(({ id }) => id === this.#chosen);
    return { found, at: Math.max(0, at), total: items.length };
  }
}
