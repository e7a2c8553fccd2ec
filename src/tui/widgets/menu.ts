import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, wrap, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import { drawChoice, drawPanel, panelCols, scrolledTo, type Dialog, type Hint, type Point } from './dialog.ts';

export interface MenuItem {
  readonly key: string;
  readonly label: Text;
  readonly note?: string;
  run(): void;
}

const COLS = 52;

/** A few things to do, each by its own key or by the arrows and Enter. */
export class Menu implements Dialog {
  isClosed = false;
  readonly hints: readonly Hint[] = [
    ['↑↓', 'move'],
    ['Enter', 'choose'],
    ['Esc', 'close'],
  ];
  readonly #items: MenuItem[];
  #at = 0;

  constructor(
    private readonly title: string,
    items: readonly (MenuItem | false)[],
    private readonly question = '',
    /** Where the pointer was, if that opened it. */
    private readonly at?: Point,
  ) {
    this.#items = items.filter((item) => item !== false);
  }

  key(key: Key): void {
    const [id, { length }] = [idOf(key), this.#items];
    if (id === 'Up' || id === 'S-Tab') this.#at = (this.#at + length - 1) % length;
    if (id === 'Down' || id === 'Tab') this.#at = (this.#at + 1) % length;
    const item = id === 'Enter' ? this.#items[this.#at] : this.#items.find((one) => one.key === id);
    if (item) this.#choose(item);
  }

  draw(screen: Surface, theme: Theme): void {
    const question = this.question
      ? [...this.question.split('\n').flatMap((line) => wrap(line, panelCols(screen, COLS) - 1)), []]
      : [];
    const rows = question.length + this.#items.length;
    const aside = rows + 2 > screen.rows && span(`${this.#at + 1} of ${this.#items.length}`, theme.muted);
    const inside = drawPanel(screen, theme, {
      title: this.title,
      aside,
      cols: COLS,
      rows,
      hints: this.hints,
      at: this.at,
    });
    inside.onWheel((step) => (this.#at = Math.max(0, Math.min(this.#items.length - 1, this.#at + step))));
    inside.part({ x: 1 }).lines(question);
    const list = inside.part({ y: question.length });
    const first = scrolledTo(this.#at, this.#items.length, list.rows);
    this.#items.slice(first).forEach((item, y) => {
      const { key, label, note } = item;
      list.row(y).onClick(() => this.#choose(item));
      const left = [span(key, theme.key), '  ', label];
      drawChoice(list.row(y), theme, first + y === this.#at, left, note && span(note, { ...theme.muted, bold: false }));
    });
  }

  #choose(item: MenuItem): void {
    this.isClosed = true;
    item.run();
  }
}
