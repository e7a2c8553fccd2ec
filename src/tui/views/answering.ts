// One alert in full, with its answers. The answer dialog and Now both show this, so the same guards hold in both.
import type { Choice } from '../../core/alerts/alert.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Question } from '../questions.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, span, widthOf, type Text } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { hintText } from '../widgets/dialog.ts';
import { Entry, Form } from '../widgets/form.ts';
import { Pager, type Pages } from '../widgets/pager.ts';
import { QuestionForm } from '../widgets/question-form.ts';
import { alertLines, alertRows, reasonRows } from './alert.ts';

/** The choice that refuses, which needs no reading. */
const NO = 'n';

function flowed(parts: readonly Text[], cols: number): Text[] {
  const rows: Text[] = [];
  for (const part of parts) {
    const longer = [rows.at(-1), '   ', part];
    if (rows.length > 0 && widthOf(longer) <= cols) rows[rows.length - 1] = longer;
    else rows.push(part);
  }
  return rows;
}

export class Answering {
  isAnswered = false;
  /** Asks for the text that a choice takes. Its owner draws it over all else, and gives it the keys. */
  prompt: Form | undefined;
  /** An agent's questions. Its owner decides when it has the keys. */
  readonly form: QuestionForm | undefined;
  readonly pager = new Pager();
  readonly #lines: string[];
  #hasShownEnd = false;
  #isGiving = false;
  /** A click only picks a choice. It takes a second one, in another place, to give it. */
  #clicked: Choice | undefined;

  constructor(
    private readonly view: View,
    readonly question: Question,
    private readonly showsReason: boolean,
  ) {
    const { form, text } = question;
    this.#lines = text ? alertLines(question) : [];
    const give = (answers: string[][]) =>
      this.#give([...form!.args, ...answers.flatMap((words, at) => words.map((one) => `--answer=${at + 1}=${one}`))]);
    this.form = form && new QuestionForm(form.questions, give);
  }

  /** An agent may fill in its prompt a moment after it has opened it. What was read before that does not count. */
  isFor({ id, text, choices, form }: Omit<Question, 'title' | 'answer'>): boolean {
    const own = this.question;
    return id === own.id && text === own.text && choices.length === own.choices.length && !form === !own.form;
  }

  /** Says whether the key is that of a choice. */
  choose(key: Key, isLone: boolean): boolean {
    const choice = this.question.choices.find((one) => one.key === idOf(key));
    // A terminal without bracketed paste sends a paste as a burst of keys. In one, only "no" can do no harm.
    if (choice && (isLone || (choice.key === NO && choice.prompt))) this.#choose(choice);
    return choice !== undefined;
  }

  /** How many it would like, counted no further than `most`. */
  rows(cols: number, most: number): number {
    const choices = this.#choiceRows(cols).length;
    if (this.form) return this.form.rows(cols, this.view.theme) + choices;
    const pages = this.#pages(cols);
    let rows = 0;
    for (let line = 0; line < pages.length && rows < most; line++) rows += pages.rowsOf(line, cols).length;
    return rows + 1 + choices;
  }

  draw(inside: Surface, formHasKeys = false): void {
    const { theme } = this.view;
    const choices = this.#choiceRows(inside.cols);
    const body = inside.part({ rows: inside.rows - choices.length });
    const clicked = this.#clicked;
    const confirm = clicked && clickable(span(' Click to confirm ', solid(theme.alert)), () => this.#choose(clicked));
    if (this.form) {
      this.form.draw(body, theme, formHasKeys);
      return inside.spread(body.rows, !formHasKeys && choices[0], confirm);
    }
    const text = body.part({ rows: body.rows - 1 });
    this.pager.draw(text, this.#pages(inside.cols));
    text.onWheel((step) => this.pager.scroll(step < 0 ? 'Up' : 'Down'));
    this.#hasShownEnd ||= this.pager.isAtEnd && text.rows > 0;
    const { more } = this.pager;
    const readOn = [span(`${more}  `, { ...theme.alert, bold: true }), hintText(['Space', 'reads on'], theme)];
    body.spread(text.rows, more && readOn, confirm);
    inside.part({ y: body.rows }).lines(choices);
  }

  #pages(cols: number): Pages {
    const { question, view } = this;
    const head = Number(this.showsReason);
    const mark = question.color === 'green' ? view.theme.good : undefined;
    return {
      length: head + this.#lines.length,
      rowsOf: (line) =>
        line < head
          ? [...reasonRows(question, cols, view.theme), '']
          : alertRows(this.#lines[line - head]!, cols, view.theme, mark),
    };
  }

  #choiceRows(cols: number): Text[] {
    const { theme } = this.view;
    const choices = this.question.choices.map((choice) =>
      clickable(
        [span(choice.key, theme.key), span(` ${choice.label}`, { inverse: choice.key === this.#clicked?.key })],
        () => (this.#clicked = choice),
      ),
    );
    const enter = clickable([span('Tab', theme.key), ' Answer here'], 'Tab');
    return flowed(this.form ? [enter, ...choices] : choices, cols);
  }

  #choose({ key, label, args, prompt }: Choice): void {
    const { view, question } = this;
    if (key !== NO && !this.#hasShownEnd) return view.say('There is more to it. Scroll to the end, then answer.');
    if (!prompt) return this.#give(args);
    const text = new Entry('', { about: prompt });
    const submit = async () => {
      await question.answer(text.value ? [...args, text.value] : args);
      this.isAnswered = true;
    };
    const spec = { title: label, verb: 'send', fields: () => [text], submit };
    this.prompt = new Form(spec, (attempt) => view.holdAsked.emit(attempt));
  }

  #give(args: readonly string[]): void {
    if (this.#isGiving) return;
    this.isAnswered = this.#isGiving = true;
    const given = this.view.attempt(() => this.question.answer(args));
    void given.then((isTaken) => ([this.isAnswered, this.#isGiving] = [isTaken, false]));
  }
}
