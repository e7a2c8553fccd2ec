// An agent's questions, one part at a time. Their text is the agent's, so each row of it has a bar or a mark before it.
import type { Question } from '../../core/agents/prompt.ts';
import { withControlsVisible } from '../../core/text.ts';
import { idOf, textOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, joined, span, widthOf, wrap, type Text } from '../screen/text.ts';
import { solid, type Theme } from '../screen/theme.ts';
import type { Hint } from './dialog.ts';
import { WHEEL_ROWS } from './pager.ts';
import { TextField } from './text-field.ts';

/** Of one question, label or description. More could not be laid out in every frame. */
const LONGEST = 4000;
const shown = (text: string) =>
  withControlsVisible(text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text)
    .trim()
    .split(/\n+/);

interface Row {
  readonly text: Text;
  /** The choice that it is part of. The one after the options is the user's own words. */
  readonly choice?: number;
}

class Part {
  at = 0;
  isDone = false;
  readonly ticked = new Set<number>();
  readonly words = new TextField();
  readonly choices: number;

  constructor(readonly question: Question) {
    this.choices = question.options.length + Number(question.takesText || question.options.length === 0);
  }

  get isOnWords(): boolean {
    return this.at === this.question.options.length;
  }

  /** With nothing ticked, the choice that the user is on. */
  get answer(): string[] {
    const { options, takesMany } = this.question;
    const words = takesMany || this.isOnWords ? this.words.value.trim() : '';
    const isChosen = (at: number) => (this.ticked.size > 0 || words ? this.ticked.has(at) : at === this.at);
    return [...options.filter((_, at) => isChosen(at)).map(({ label }) => label), ...(words ? [words] : [])];
  }

  pick(at: number): void {
    this.at = at;
    if (this.question.takesMany && !this.isOnWords && !this.ticked.delete(at)) this.ticked.add(at);
  }
}

export class QuestionForm {
  readonly #parts: readonly Part[];
  #at = 0;
  #top = 0;
  /** The view follows the choice once the user moves it. Until then it shows the question from its start. */
  #followsChoice = false;
  #pageRows = 1;

  /** There is at least one question. `submit` is given the words chosen for each. */
  constructor(
    questions: readonly Question[],
    private readonly submit: (answers: string[][]) => void,
  ) {
    this.#parts = questions.map((question) => new Part(question));
  }

  get hints(): Hint[] {
    const { question, isOnWords, choices } = this.#part;
    const hints: (Hint | false)[] = [
      ['Enter', this.#verb.toLowerCase(), () => this.#confirm()],
      choices > 1 && ['↑↓', 'choose'],
      question.takesMany && !isOnWords && ['Space', 'tick'],
      this.#parts.length > 1 && ['←→', 'other parts'],
    ];
    return hints.filter((hint) => hint !== false);
  }

  /** Says whether the key was one of its own. Only a key that `isLone` gives an answer: a burst may be a paste. */
  key(key: Key, isLone: boolean): boolean {
    const [id, part, { length }] = [idOf(key), this.#part, this.#parts];
    const { options, takesMany } = part.question;
    const isTyping = part.isOnWords && part.words.value !== '';
    const numbered = /^[1-9]$/.test(id) && !part.isOnWords ? Number(id) - 1 : Infinity;
    this.#followsChoice = id !== 'PageUp' && id !== 'PageDown';
    if (!this.#followsChoice) this.#top += id === 'PageUp' ? -this.#pageRows : this.#pageRows;
    else if (id === 'Enter') {
      if (isLone) this.#confirm();
    } else if (id === 'Up' || id === 'Down') part.at = (part.at + (id === 'Up' ? part.choices - 1 : 1)) % part.choices;
    else if (!isTyping && (id === 'Left' || id === 'Right')) this.#go(this.#at + (id === 'Left' ? length - 1 : 1));
    else if (part.isOnWords) return part.words.key(key);
    else if (id === 'Space') part.pick(part.at);
    else if (numbered < part.choices) {
      part.pick(numbered);
      if (isLone && !takesMany && numbered < options.length) this.#confirm();
    } else if (textOf(key) && part.choices > options.length) this.paste(key.name);
    else return false;
    return true;
  }

  /** It goes to the user's own words, where those will do. */
  paste(text: string): void {
    const part = this.#part;
    if (part.choices === part.question.options.length) return;
    [part.at, this.#followsChoice] = [part.choices - 1, true];
    part.words.insert(text);
  }

  /** How many it would like. With fewer it scrolls. */
  rows(cols: number, theme: Theme): number {
    return this.#rowsOf(cols, theme).length + 1;
  }

  draw(surface: Surface, theme: Theme, hasKeys = true): void {
    const [part, rows] = [this.#part, this.#rowsOf(surface.cols, theme, hasKeys)];
    const page = surface.part({ rows: (this.#pageRows = Math.max(1, surface.rows - 1)) });
    const isChosen = ({ choice }: Row) => choice === part.at;
    if (this.#followsChoice) {
      const first = rows.findIndex(isChosen);
      this.#top = Math.min(first, Math.max(part.at > 0 ? this.#top : 0, rows.findLastIndex(isChosen) + 1 - page.rows));
    }
    this.#top = Math.max(0, Math.min(this.#top, rows.length - page.rows));
    surface.onWheel((step) => ([this.#top, this.#followsChoice] = [this.#top + step * WHEEL_ROWS, false]));
    rows.slice(this.#top, this.#top + page.rows).forEach((row, y) => {
      const line = page.row(y).fill(hasKeys && isChosen(row) ? { bg: theme.selected.bg } : {});
      const [x, { choice }] = [line.write(0, 0, row.text), row];
      if (choice === undefined) return;
      line.onClick(() => part.pick(choice));
      if (choice < part.question.options.length) return;
      const hasCursor = hasKeys && part.isOnWords;
      part.words.draw(line.part({ x }), theme, { placeholder: 'Your own words', hasCursor });
      line.onPointer(({ kind }) => (kind === 'down' && (part.at = choice), 'pass'));
    });
    const more = `${this.#top > 0 ? '↑' : ''}${this.#top + page.rows < rows.length ? '↓' : ''}`;
    const send = clickable(span(` ${this.#verb} `, hasKeys ? solid(theme.alert) : theme.muted), () => this.#confirm());
    surface.spread(page.rows, [this.#steps(theme), more && span(`${more} more`, theme.alert)], send);
  }

  get #part(): Part {
    return this.#parts[this.#at]!;
  }

  get #verb(): string {
    return this.#parts.every((part) => part.isDone || part === this.#part) ? 'Answer' : 'Next';
  }

  #go(at: number): void {
    [this.#at, this.#top, this.#followsChoice] = [at % this.#parts.length, 0, false];
  }

  #confirm(): void {
    this.#part.isDone = true;
    const open = this.#parts.findIndex(({ isDone, answer }) => !isDone || answer.length === 0);
    if (open < 0) this.submit(this.#parts.map(({ answer }) => answer));
    else this.#go(open);
  }

  #steps(theme: Theme): Text {
    if (this.#parts.length === 1) return '';
    const marks = this.#parts.map(({ isDone, answer }, at) => {
      const mark = isDone && answer.length > 0 ? span('✓', theme.good) : span('○', theme.muted);
      return clickable(at === this.#at ? span('●', theme.alert) : mark, () => this.#go(at));
    });
    return [joined(marks, ' '), span(`  ${this.#at + 1} of ${this.#parts.length}  `, theme.muted)];
  }

  #rowsOf(cols: number, theme: Theme, hasKeys = true): Row[] {
    const part = this.#part;
    const { text, options, takesMany } = part.question;
    const wrapped = (lines: string[], room: number, style = {}) =>
      lines.flatMap((line) => wrap(span(line, style), Math.max(2, room)));
    const lead = (at: number, isTicked: boolean): Text => [
      span(hasKeys && at === part.at ? '❯ ' : '  ', theme.alert),
      // Without the keys, a digit would do something else.
      hasKeys ? span(`${at + 1} `, theme.key) : span('· '.padStart(`${at + 1} `.length), theme.muted),
      takesMany && (isTicked ? span('[✓] ', theme.good) : span('[ ] ', theme.muted)),
    ];
    const rows: Row[] = wrapped(shown(text), cols - 2, theme.strong).map((row) => ({
      text: [span('│ ', theme.alert), row],
    }));
    options.forEach(({ label, about }, choice) => {
      const first = lead(choice, part.ticked.has(choice));
      const indent = ' '.repeat(widthOf(first));
      const lines = [
        ...wrapped(shown(label), cols - indent.length, { bold: hasKeys && choice === part.at }),
        ...(about && about !== label ? wrapped(shown(about), cols - indent.length, theme.muted) : []),
      ];
      rows.push(...lines.map((line, y) => ({ text: [y === 0 ? first : indent, line], choice })));
    });
    if (part.choices > options.length)
      rows.push({ text: lead(options.length, part.words.value.trim() !== ''), choice: options.length });
    return rows;
  }
}
