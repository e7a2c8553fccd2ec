// Going to what needs the user, and answering it.
import type { Alert, Choice } from '../../core/alerts/alert.ts';
import { idOf, type Key } from '../input/keys.ts';
import { questionsOf, type Question } from '../questions.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, span, widthOf, type Text } from '../screen/text.ts';
import { solid, type Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { alertLines, alertRows, reasonRows } from '../views/alert.ts';
import { drawPanel, hintText, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Entry, Form } from '../widgets/form.ts';
import { Pager } from '../widgets/pager.ts';

const COLS = 84;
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

class AnswerDialog implements Dialog {
  readonly #lines: string[];
  readonly #pager = new Pager();
  #hasShownEnd = false;
  #isAnswered = false;
  /** A click only picks a choice. It takes a second one, in another place, to give it. */
  #clicked: Choice | undefined;
  /** Asks for the text that a choice takes. */
  #form: Form | undefined;

  constructor(
    private readonly view: View,
    private readonly alert: Question,
  ) {
    this.#lines = alertLines(alert);
  }

  get isClosed(): boolean {
    return this.#isAnswered || !questionsOf(this.view).some(({ id }) => id === this.alert.id);
  }

  get hints(): readonly Hint[] {
    const scrolls: Hint[] = this.#pager.more ? [['↑↓ Space', 'scroll']] : [];
    return this.#form?.hints ?? [...scrolls, ['Esc', 'answer later']];
  }

  key(key: Key, isLone: boolean): void {
    if (this.#form) return this.#form.key(key);
    const choice = this.alert.choices.find((one) => one.key === idOf(key));
    if (!choice) this.#pager.scroll(idOf(key));
    // A terminal without bracketed paste sends a paste as a burst of keys. In one, only "no" can do no harm.
    else if (isLone || (choice.key === NO && choice.prompt)) this.#choose(choice);
  }

  paste(text: string): void {
    this.#form?.paste(text);
  }

  draw(screen: Surface, theme: Theme): void {
    if (this.#form) return this.#form.draw(screen, theme);
    const cols = panelCols(screen, COLS);
    const reason = reasonRows(this.alert, cols, theme);
    const rowsOf = (line: number) => (line === 0 ? [...reason, ''] : alertRows(this.#lines[line - 1]!, cols, theme));
    const pages = { length: 1 + this.#lines.length, rowsOf };
    let textRows = 0;
    for (let line = 0; line < pages.length && textRows < screen.rows; line++) textRows += rowsOf(line).length;
    const choices = flowed(
      this.alert.choices.map((choice) =>
        clickable(
          [span(choice.key, theme.key), span(` ${choice.label}`, { inverse: choice.key === this.#clicked?.key })],
          () => (this.#clicked = choice),
        ),
      ),
      cols,
    );
    const rows = textRows + 1 + choices.length;
    const inside = drawPanel(screen, theme, {
      title: this.alert.title,
      cols,
      rows,
      style: theme.alert,
      hints: [['Esc', 'answer later']],
    });
    const text = inside.part({ rows: inside.rows - 1 - choices.length });
    this.#pager.draw(text, pages);
    this.#hasShownEnd ||= this.#pager.isAtEnd && text.rows > 0;
    const more = this.#pager.more;
    const clicked = this.#clicked;
    inside.spread(
      text.rows,
      more && [span(`${more}  `, { ...theme.alert, bold: true }), hintText(['Space', 'reads on'], theme)],
      clicked && clickable(span(' Click to confirm ', solid(theme.alert)), () => this.#choose(clicked)),
    );
    inside.part({ y: text.rows + 1 }).lines(choices);
  }

  #choose({ key, label, args, prompt }: Choice): void {
    const { view, alert } = this;
    if (key !== NO && !this.#hasShownEnd) return view.say('There is more to it. Scroll to the end, then answer.');
    if (!prompt) {
      this.#isAnswered = true;
      return void view.attempt(() => alert.answer(args));
    }
    const text = new Entry('', { about: prompt });
    const submit = () => alert.answer(text.value ? [...args, text.value] : args);
    const spec = { title: label, verb: 'send', fields: () => [text], submit };
    this.#form = new Form(spec, (attempt) => view.holdAsked.emit(attempt));
  }
}

export async function showQuestion(view: View, question: Question): Promise<void> {
  view.lastAlert = question.id;
  view.dialog = new AnswerDialog(view, question);
  // On the map or the settings page, the user stays where they are.
  if (question.card && !view.page) await view.open(question.card);
}

/** The one that has waited longest; from there, the one after it. */
export async function goToAlert(view: View): Promise<void> {
  const alerts = view.core.alerts.list();
  const isPassed = ({ id, card, choices }: Alert, at: number) =>
    card === view.card?.id && (id === view.lastAlert || (at === 0 && choices.length === 0));
  const alert = alerts[alerts.findLastIndex(isPassed) + 1] ?? alerts[0];
  const question = questionsOf(view).find(({ id }) => !alert || id === alert.id);
  if (question) return showQuestion(view, question);
  if (!alert) return view.say('Nothing needs you.');
  view.lastAlert = alert.id;
  await view.open(alert.card);
}
