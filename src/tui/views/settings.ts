// The settings page, with a row for each setting and for each command's keys, and its pages for alerts and portals.
import { saveSetting } from '../actions/settings.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Mode } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import { padded, span, truncate, wrap, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawChoice, type Hint } from '../widgets/dialog.ts';
import { LIST_STEPS, searchKey } from '../widgets/picker.ts';
import { TextField } from '../widgets/text-field.ts';
import { shortPath } from './labels.ts';
import { alertRowsOf, mainRows, portalRowsOf, type Row } from './setting-rows.ts';

const COLS = { name: 22, value: 20, source: 10, leastAbout: 24 };

const PARTS = { alerts: { title: 'Alerts', rowsOf: alertRowsOf }, portals: { title: 'Portals', rowsOf: portalRowsOf } };

export class SettingsPage implements Mode {
  readonly hints: readonly Hint[] = [
    ['Enter', 'change'],
    ['Delete', 'default'],
    ['Esc', 'leave'],
    ['↑↓', 'move'],
  ];
  readonly #query = new TextField();
  #at = 0;
  #first = 0;

  readonly #partRows: (() => Row[]) | undefined;

  constructor(
    private readonly view: View,
    private readonly part?: keyof typeof PARTS,
  ) {
    this.#partRows = part && PARTS[part].rowsOf(view);
  }

  key(key: Key): unknown {
    const { view } = this;
    const [id, rows] = [idOf(key), this.#rows];
    const [step, row] = [LIST_STEPS[id], rows[this.#at]];
    if (step) this.#at = Math.max(0, Math.min(rows.length - 1, this.#at + step));
    else if (id === 'Enter') return row?.change();
    else if (id === 'Delete') return row?.entry && saveSetting(view, row.entry);
    else if (id === 'Escape' || id === 'C-c') view.page = this.#partRows && new SettingsPage(view);
    else if (this.#query.key(key)) this.#at = 0;
    return undefined;
  }

  paste(text: string): void {
    this.#query.insert(text);
    this.#at = 0;
  }

  draw(page: Surface): void {
    const { view } = this;
    const { theme, core } = view;
    const rows = this.#rows;
    const title = span(this.part ? ` Settings › ${PARTS[this.part].title} ` : ' Settings ', {
      ...theme.accent,
      bold: true,
    });
    const aside = page.cols >= 70 && span(` ${shortPath(view, core.home.path('config.toml'))} `, theme.muted);
    const inside = page.box({ style: theme.accent, title, aside }).inset(1);
    inside.write(1, 0, span('›', theme.key));
    this.#query.draw(inside.part({ x: 3, rows: 1 }), theme, { placeholder: 'Type to filter', hasCursor: !view.dialog });

    const aboutCols = inside.cols - COLS.name - COLS.value - COLS.source - 2;
    const problem = core.settings.knownProblem(view.workspace);
    const note = problem
      ? span(`✕ ${problem}`, theme.bad)
      : span(rows[this.#at]?.about ?? 'Nothing matches.', theme.muted);
    const notes = inside.place(inside.cols, problem ? 3 : 2, 0, 1);
    notes.inset(1).lines(wrap(note, notes.cols - 2));

    const gap = Number(inside.rows > 16);
    const list = inside.part({ y: 1 + gap, rows: inside.rows - 1 - 2 * gap - notes.rows });
    const lines = rows.flatMap((row, at) =>
      row.section === rows[at - 1]?.section ? row : [...(at > 0 && gap ? [''] : []), row.section, row],
    );
    const chosen = lines.indexOf(rows[this.#at]!);
    // It scrolls only when it must, so that rows keep still under the pointer.
    this.#first = Math.max(0, chosen - list.rows + 1, Math.min(this.#first, chosen - 1));
    if (this.#first + list.rows < lines.length) page.write(2, page.rows - 1, span(' ↓ more ', theme.muted));
    list.onWheel((step) => list.press?.(step < 0 ? 'Up' : 'Down'));
    lines.slice(this.#first, this.#first + list.rows).forEach((line, y) => {
      if (typeof line === 'string') return void list.write(1, y, span(line, { ...theme.muted, bold: true }));
      drawChoice(
        list.row(y),
        theme,
        line === rows[this.#at],
        this.#cells(line, list.cols, aboutCols >= COLS.leastAbout),
      );
      list.row(y).onPointer(({ kind }) => {
        if (kind !== 'down') return 'pass';
        if (line === rows[this.#at]) void view.attempt(() => line.change());
        this.#at = rows.indexOf(line);
        return undefined;
      });
    });
  }

  get #rows(): Row[] {
    const words = searchKey(this.#query.value).split(' ');
    const isNamed = ({ name }: Row) => name === this.#query.value.trim();
    const rows = (this.#partRows?.() ?? mainRows(this.view, this.#query.value !== '')).filter(
      ({ entry = '', name, about }) => words.every((word) => searchKey(`${entry} ${name} ${about}`).includes(word)),
    );
    return [...rows.filter(isNamed), ...rows.filter((row) => !isNamed(row))];
  }

  #cells({ entry, name, value, about }: Row, cols: number, hasAbout: boolean): Text {
    const { theme, core, workspace } = this.view;
    const source = entry ? core.settings.sourceOf(entry, workspace) : '';
    const cell = (text: Text, width: number) => padded(truncate(text, width - 1), width);
    const quiet = { ...theme.muted, bold: false };
    return [
      cell(name, COLS.name),
      cell(value, Math.min(COLS.value, cols - COLS.name - COLS.source)),
      cell(span(source, source === 'default' ? quiet : theme.good), COLS.source - 1),
      hasAbout && span(` ${about}`, quiet),
    ];
  }
}
