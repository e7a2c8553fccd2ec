// The settings page: a row for each setting and for each command's keys, made from their tables.
import { SETTING_NAMES, SETTINGS, variableOf, type EntryName } from '../../core/store/setting-table.ts';
import { changeKeys, changeSetting, saveSetting } from '../actions/settings.ts';
import { idOf, labelOf, type Key } from '../input/keys.ts';
import type { Mode } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import { padded, span, truncate, wrap, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawChoice, type Hint } from '../widgets/dialog.ts';
import { LIST_STEPS, searchKey } from '../widgets/picker.ts';
import { TextField } from '../widgets/text-field.ts';
import { shortPath } from './labels.ts';

interface Row {
  readonly entry: EntryName;
  readonly section: string;
  readonly name: string;
  readonly value: string;
  readonly about: string;
  change(): unknown;
}

const COLS = { name: 20, value: 18, source: 10, leastAbout: 24 };

function rowsOf(view: View): Row[] {
  const { keymap } = view;
  const values = view.core.settings.of(view.workspace);
  const settings = SETTING_NAMES.map((name): Row => {
    const isVariable = view.core.settings.sourceOf(name, view.workspace) === 'variable';
    return {
      entry: name,
      section: 'Settings',
      name,
      value: name === 'leader' ? labelOf(values.leader) : String(values[name]),
      about: isVariable ? `Set by ${variableOf(name)} when the server started` : SETTINGS[name].about,
      change: () => changeSetting(view, name),
    };
  });
  const commands = keymap.commands.filter((one, at, all) => all.findIndex(({ name }) => name === one.name) === at);
  const sections = [...new Set(commands.map(({ group }) => group))];
  const keys = sections
    .flatMap((section) => commands.filter(({ group }) => group === section))
    .map((command): Row => ({
      entry: `keys.${command.name}`,
      section: `Keys: ${command.group}`,
      name: command.name,
      value: keymap.labelOf(command) || 'none',
      about: keymap.clashes.find((clash) => clash.endsWith(` ${command.name}.`)) ?? command.summary,
      change: () => changeKeys(view, command),
    }));
  return [...settings, ...keys];
}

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

  constructor(private readonly view: View) {}

  key(key: Key): unknown {
    const { view } = this;
    const [id, rows] = [idOf(key), this.#rows];
    const [step, row] = [LIST_STEPS[id], rows[this.#at]];
    if (step) this.#at = Math.max(0, Math.min(rows.length - 1, this.#at + step));
    else if (id === 'Enter') return row?.change();
    else if (id === 'Delete') return row && saveSetting(view, row.entry);
    else if (id === 'Escape' || id === 'C-c') view.page = undefined;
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
    const title = span(' Settings ', { ...theme.accent, bold: true });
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
    const rows = rowsOf(this.view).filter(({ entry, about }) =>
      words.every((word) => searchKey(`${entry} ${about}`).includes(word)),
    );
    return [...rows.filter(isNamed), ...rows.filter((row) => !isNamed(row))];
  }

  #cells({ entry, name, value, about }: Row, cols: number, hasAbout: boolean): Text {
    const { theme, core, workspace } = this.view;
    const source = core.settings.sourceOf(entry, workspace);
    const cell = (text: Text, width: number) => padded(truncate(text, width - 1), width);
    const quiet = { ...theme.muted, bold: false };
    return [
      cell(name, COLS.name),
      cell(span(value, theme.key), Math.min(COLS.value, cols - COLS.name - COLS.source)),
      cell(span(source, source === 'default' ? quiet : theme.good), COLS.source - 1),
      hasAbout && span(` ${about}`, quiet),
    ];
  }
}
