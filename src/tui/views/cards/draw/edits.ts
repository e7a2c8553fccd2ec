// What the user does to a drawing in its pane. Each is a `draw` command, as an agent's would be.
import { oneLine, quoted } from '../../../../core/text.ts';
import type { Board } from '../../../../portals/draw/board.ts';
import { PALETTE } from '../../../../portals/draw/colors.ts';
import { isLinear, type Element, type Point } from '../../../../portals/draw/element.ts';
import { showForm } from '../../../actions/new-cards.ts';
import { span } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { Entry, Options } from '../../../widgets/form.ts';
import { Menu } from '../../../widgets/menu.ts';
import { Picker } from '../../../widgets/picker.ts';

interface Pane {
  readonly board: Board;
  readonly chosen: Element | undefined;
  choose(id: string | undefined): void;
  settle(): Promise<void>;
}

const SHAPES = [
  ['rectangle', 'box'],
  ['ellipse', 'ellipse'],
  ['diamond', 'diamond'],
  ['text', 'text'],
] as const;
const JOINS = [
  [true, 'yes'],
  [false, 'no'],
] as const;
const NEW_LINES = '\\n starts a new line.';
/** From the middle of a new shape to its corner. */
const HALF = { x: 80, y: 35 };

const asTyped = (words: string) => words.replaceAll('\n', '\\n');
const asMeant = (typed: string) => typed.replaceAll('\\n', '\n');

export class Edits {
  constructor(
    private readonly view: View,
    private readonly card: string,
    private readonly pane: Pane,
  ) {}

  async run(verb: string, options: readonly string[], ...args: string[]): Promise<void> {
    await this.pane.settle();
    await this.view.run(['draw', verb, ...options, '--', `#${this.card}`, ...args]);
  }

  relabel(): void {
    const element = this.#chosen();
    if (!element) return;
    const label = new Entry('Label', { value: asTyped(this.pane.board.wordsOf(element)), about: NEW_LINES });
    showForm(this.view, {
      title: `Label of ${oneLine(element.id)}`,
      verb: 'set',
      fields: () => [label],
      submit: () => this.run('update', [`--label=${asMeant(label.value)}`], element.id),
    });
  }

  /** At a point; or else beside the chosen element, with an arrow from it. */
  add(at?: Point): void {
    const { chosen } = this.pane;
    const from = !at && chosen && !isLinear(chosen) ? chosen : undefined;
    const [label, shape] = [
      new Entry('Label', { about: NEW_LINES }),
      new Options<string>('Shape', SHAPES, 'rectangle'),
    ];
    const joins = new Options<boolean>('Arrow', JOINS, true, from && `From ${this.#nameOf(from)} to it.`);
    showForm(this.view, {
      title: 'Add to the drawing',
      verb: 'add',
      fields: () => [label, shape, ...(from ? [joins] : [])],
      submit: async () => {
        let count = 1;
        while (this.pane.board.has(`u${count}`)) count++;
        const [id, place] = [
          `u${count}`,
          at ? { x: Math.round(at[0] - HALF.x), y: Math.round(at[1] - HALF.y) } : { near: from?.id },
        ];
        const arrow = from && joins.value ? [{ type: 'arrow', from: from.id, to: id }] : [];
        await this.run(
          'add',
          [],
          JSON.stringify([{ type: shape.value, id, label: asMeant(label.value), ...place }, ...arrow]),
        );
        this.pane.choose(id);
      },
    });
  }

  connect(): void {
    const from = this.#chosen();
    if (!from) return;
    const { board } = this.pane;
    const others = board.things
      .filter((one) => one.id !== from.id && !isLinear(one))
      .map((one) => ({ id: one.id, name: oneLine(board.wordsOf(one)) || one.type }));
    const join = (to: { id: string }) =>
      this.#attempt('add', [], JSON.stringify({ type: 'arrow', from: from.id, to: to.id }));
    this.view.dialog = new Picker({
      title: `Arrow from ${this.#nameOf(from)} to…`,
      items: () => others,
      row: ({ id, name }, theme) => ({ left: name, right: span(oneLine(id), theme.muted) }),
      actions: [{ key: 'Enter', label: 'join', run: join }],
      empty: 'There is no other shape.',
    });
  }

  color(): void {
    const element = this.#chosen();
    if (!element) return;
    const items = (Object.keys(PALETTE) as (keyof typeof PALETTE)[]).map((name, at) => ({
      key: String(at),
      label: [span('● ', name === 'black' ? {} : this.view.theme.color(name)), name],
      run: () => this.#attempt('update', [`--color=${name}`], element.id),
    }));
    this.view.dialog = new Menu(`Colour of ${this.#nameOf(element)}`, items);
  }

  delete(): void {
    const element = this.#chosen();
    if (element) this.#attempt('delete', [], element.id);
  }

  undo(agentsOnly: boolean): void {
    this.#attempt('undo', agentsOnly ? ['--agent'] : []);
  }

  redo(): void {
    this.#attempt('redo', []);
  }

  showMenu(at: Point): void {
    const { chosen } = this.pane;
    const isShape = chosen !== undefined && !isLinear(chosen);
    this.view.dialog = new Menu(chosen ? this.#nameOf(chosen) : 'Drawing', [
      chosen !== undefined && { key: 'e', label: 'Label…', run: () => this.relabel() },
      { key: 'a', label: isShape ? 'Add beside it…' : 'Add here…', run: () => this.add(isShape ? undefined : at) },
      isShape && { key: 'c', label: 'Arrow to…', run: () => this.connect() },
      chosen !== undefined && { key: 'o', label: 'Colour…', run: () => this.color() },
      chosen !== undefined && { key: 'x', label: 'Delete', run: () => this.delete() },
      { key: 'u', label: 'Undo', run: () => this.undo(false) },
      { key: 'U', label: "Undo an agent's last step", run: () => this.undo(true) },
    ]);
  }

  /** Keys that follow wait for it. */
  #attempt(verb: string, options: readonly string[], ...args: string[]): void {
    this.view.holdAsked.emit(this.view.attempt(() => this.run(verb, options, ...args)));
  }

  #chosen(): Element | undefined {
    if (!this.pane.chosen) this.view.say('Choose an element first, with Tab, the arrows or a click.');
    return this.pane.chosen;
  }

  #nameOf(element: Element): string {
    return quoted(oneLine(this.pane.board.wordsOf(element) || element.id).slice(0, 30));
  }
}
