// Going to what needs the user, and answering it.
import { isOwn, type Alert } from '../../core/alerts/alert.ts';
import { idOf, type Key } from '../input/keys.ts';
import { questionsOf, type Question } from '../questions.ts';
import type { Surface } from '../screen/surface.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { Answering } from '../views/answering.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';

const COLS = 84;
const LATER: Hint = ['Esc', 'answer later'];

class AnswerDialog implements Dialog {
  readonly #answering: Answering;

  constructor(
    private readonly view: View,
    private readonly question: Question,
  ) {
    this.#answering = new Answering(view, question, true);
  }

  get isClosed(): boolean {
    return this.#answering.isAnswered || !questionsOf(this.view).some(({ id }) => id === this.question.id);
  }

  get hints(): readonly Hint[] {
    const { prompt, pager } = this.#answering;
    return prompt?.hints ?? (pager.more ? [['↑↓ Space', 'scroll'], LATER] : [LATER]);
  }

  key(key: Key, isLone: boolean): void {
    const answering = this.#answering;
    if (answering.prompt) answering.prompt.key(key);
    else if (!answering.choose(key, isLone)) answering.pager.scroll(idOf(key));
  }

  paste(text: string): void {
    this.#answering.prompt?.paste(text);
  }

  draw(screen: Surface, theme: Theme): void {
    const answering = this.#answering;
    if (answering.prompt) return answering.prompt.draw(screen, theme);
    const cols = panelCols(screen, COLS);
    const rows = answering.rows(cols, screen.rows);
    answering.draw(
      drawPanel(screen, theme, { title: this.question.title, cols, rows, style: theme.alert, hints: [LATER] }),
    );
  }
}

async function showQuestion(view: View, question: Question): Promise<void> {
  view.lastAlert = question.id;
  view.dialog = new AnswerDialog(view, question);
  // On the map or the settings page, the user stays where they are.
  if (question.card && !view.page) await view.open(question.card);
}

/** An agent's own prompt is in its card, ready for typing. One of Octopus's has no card to show it, so a dialog does. */
export async function openQuestion(view: View, { id, card }: Pick<Question, 'id' | 'card'>): Promise<void> {
  const own = questionsOf(view).find((question) => question.id === id);
  if (own) return showQuestion(view, own);
  view.lastAlert = id;
  if (!card) return;
  view.setPaneMode(card, undefined);
  await view.open(card);
}

/** Of these cards' alerts, the unseen one that has waited longest. When all are seen, each unanswered one in turn. */
export function nextAlert(view: View, cards?: readonly string[]): Alert | undefined {
  const { alerts } = view.core;
  const isWanted = ({ card }: Alert) => !cards || cards.includes(card);
  const open = alerts.needsYou().filter(isWanted);
  const isPassed = (one: Alert) => one.card === view.card?.id && (one.id === view.lastAlert || !isOwn(one));
  return alerts.list().find(isWanted) ?? open[open.findLastIndex(isPassed) + 1] ?? open[0];
}

export async function goToAlert(view: View): Promise<void> {
  const next = nextAlert(view) ?? questionsOf(view)[0];
  return next ? openQuestion(view, next) : view.say('Nothing needs you.');
}
