import { oneLine, shellWord } from '../../core/text.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, wrap, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { drawChoice, drawPanel, panelCols, scrolledTo, type Dialog, type Hint } from '../widgets/dialog.ts';
import { LIST_STEPS } from '../widgets/picker.ts';
import { TextField } from '../widgets/text-field.ts';
import { entriesFor, SHELL_ONLY, usageOf, type Entry } from './entries.ts';
import { argumentsOf, splitLine } from './line.ts';
import { RunningCommand } from './output.ts';

const COLS = 76;
const LIST_ROWS = 12;
const MOST_PROBLEM_ROWS = 4;

/** Every command by name, and a command line. */
export class Palette implements Dialog {
  isClosed = false;
  readonly hints: readonly Hint[] = [
    ['Enter', 'run'],
    ['Tab', 'complete'],
    ['Esc', 'close'],
  ];
  readonly #line: TextField;
  #at = 0;

  constructor(
    private readonly view: View,
    line = '',
    private problem = '',
  ) {
    this.#line = new TextField(line);
  }

  key(key: Key): void {
    const id = idOf(key);
    const step = LIST_STEPS[id];
    if (!step && id !== 'Enter' && id !== 'Tab') return void (this.#line.key(key) && this.#edited());
    const entries = entriesFor(this.view, this.#text);
    if (step) this.#at = Math.max(0, Math.min(entries.length - 1, this.#at + step));
    else if (id === 'Enter') this.#choose(entries[this.#at] ?? entries[0]!);
    else this.#complete(entries.slice(this.#at).find(({ kind }) => kind === 'octopus' || kind === 'word'));
  }

  paste(text: string): void {
    this.#line.insert(text);
    this.#edited();
  }

  draw(screen: Surface, theme: Theme): void {
    const entries = entriesFor(this.view, this.#text);
    const cols = panelCols(screen, COLS);
    const problem = this.problem
      ? wrap(span(`✕ ${this.problem}`, theme.bad), cols - 1, 2).slice(0, MOST_PROBLEM_ROWS)
      : [''];
    const inside = drawPanel(screen, theme, { title: 'Commands', cols, rows: 2 + LIST_ROWS, hints: this.hints });
    inside.write(1, 0, span(':', theme.key));
    this.#line.draw(inside.part({ x: 3, rows: 1 }), theme, { placeholder: 'Search, or type an octopus command' });
    inside.part({ x: 1, y: 1 }).lines(problem);
    const list = inside.part({ y: 1 + problem.length });
    const first = scrolledTo(this.#at, entries.length, list.rows);
    entries.slice(first, first + list.rows).forEach((entry, y) => {
      drawChoice(list.row(y), theme, first + y === this.#at, ...this.#row(entry, theme));
      list.row(y).onClick(() => this.#choose(entry));
    });
  }

  /** People type the program's name out of habit. */
  get #text(): string {
    return this.#line.value.replace(/^\s*(octopus\s+)?/, '');
  }

  #row(entry: Entry, theme: Theme): [left: Text, right?: Text] {
    const quiet = (text: string) => span(text, { ...theme.muted, bold: false });
    switch (entry.kind) {
      case 'view': {
        const { name, summary } = entry.command;
        const left = [summary, name.replaceAll('-', ' ') !== summary && quiet(`  ${name}`)];
        return [left, span(this.view.keymap.chordOf(name), theme.key)];
      }
      case 'octopus':
        return [[quiet('$ '), usageOf(entry.command), quiet(`  ${entry.command.summary}`)]];
      case 'line':
        return [
          [
            quiet('$ '),
            entry.command
              ? [usageOf(entry.command), quiet(`  ${entry.command.summary}`)]
              : [this.#text, quiet('  matches no command')],
          ],
        ];
      case 'word':
        return [['  ', entry.word]];
    }
  }

  #edited(): void {
    [this.#at, this.problem] = [0, ''];
  }

  #complete(entry: Entry | undefined): void {
    const { value } = this.#line;
    if (entry?.kind === 'octopus') this.#line.value = `${entry.command.name} `;
    if (entry?.kind === 'word')
      this.#line.value = `${value.slice(0, splitLine(value).lastAt)}${shellWord(entry.word)} `;
    this.#edited();
  }

  #choose(entry: Entry): void {
    const { view } = this;
    if (entry.kind === 'view') return view.perform({ command: entry.command, key: entry.command.keys[0] ?? '' });
    // One that was only found is spelled out first, so that a loose match never runs `stop`.
    if (entry.kind !== 'line' && (entry.kind === 'word' || entry.command.name !== this.#text))
      return this.#complete(entry);
    const [line, args] = [this.#line.value, argumentsOf(this.#text)];
    if (splitLine(line).isQuoteOpen) this.problem = 'A quote is not closed.';
    else if (SHELL_ONLY.includes(args[0] ?? ''))
      this.problem = `Run "octopus ${args[0]}" in a terminal outside Octopus.`;
    else {
      const running = new RunningCommand(
        view,
        args,
        (complaint) => (view.dialog = new Palette(view, line, oneLine(complaint))),
      );
      view.dialog = running;
      void view.attempt(() => running.run());
    }
  }
}
