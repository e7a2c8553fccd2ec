// An alert's text is an agent's, and the user judges by it: nothing in it may be hidden or pass for our own words.
import { counted } from '../../core/text.ts';
import { fromAlert, questionsOf, type Question } from '../questions.ts';
import type { Surface } from '../screen/surface.ts';
import { span, wrap, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { drawPanel, panelCols } from '../widgets/dialog.ts';
import { linesOf } from '../widgets/pager.ts';

const PANEL = { cols: 52, textRows: 3 };
/** Spaces, and the letters that look like them. */
const BLANK = '(?:[^\\S\\n]|[\\u115f\\u1160\\u2800\\u3164\\uffa0])';
const BLANK_LINES = new RegExp(`(?:\\n${BLANK}*(?=\\n)){2,}`, 'g');
const BLANKS = new RegExp(`${BLANK}{17,}`, 'g');
const COUNT = /(‹\d+ (?:spaces|blank lines)›)/;

/** Padding, which could push a part out of sight, is counted and not shown. */
export const alertLines = ({ text }: Pick<Question, 'text'>): string[] =>
  linesOf(
    text
      .replace(BLANKS, ({ length }) => ` ‹${length} spaces› `)
      .replace(BLANK_LINES, (run) => `\n‹${run.split('\n').length - 1} blank lines›`),
  );

/** The bar marks each row as the agent's text, and tells a wrapped row from a new line. */
export function alertRows(line: string, cols: number, theme: Theme, bar = theme.alert): Text[] {
  const parts = line
    .split(COUNT)
    .map((part, at) => span(part, at % 2 ? { ...theme.alert, inverse: true } : theme.strong));
  return wrap(parts, cols - 2).map((row, at) => [span(at === 0 ? '│ ' : '┆ ', bar), row]);
}

export const reasonRows = ({ reason }: Question, cols: number, theme: Theme): Text[] =>
  wrap(span(reason, theme.muted), cols);

/** What was raised while the user was away, and is still unseen. */
function offersOf(view: View): Question[] {
  const offered = view.offered.size > 0 ? view.core.alerts.list().filter(({ id }) => view.offered.has(id)) : [];
  return offered.map((alert) => fromAlert(view, alert));
}

/**
 * The oldest of Octopus's own questions, or else the card that is offered on attaching.
 * It never takes the keyboard, and keeps clear of the cursor.
 */
export function drawAlertPanel(area: Surface, view: View, open: (question: Question) => void): void {
  const { theme, card, keymap } = view;
  const questions = questionsOf(view);
  const [alert, ...others] = questions.length > 0 ? questions : offersOf(view);
  if (!alert) return;
  const style = alert.color === 'green' ? theme.good : theme.alert;
  const cols = panelCols(area, PANEL.cols);
  const lines = alert.text ? alertLines(alert) : [];
  const text = lines.slice(0, PANEL.textRows).flatMap((line) => alertRows(line, cols, theme, style));
  const isCut = text.length > PANEL.textRows || lines.length > PANEL.textRows;
  const rows = [
    ...reasonRows(alert, cols, theme).slice(0, 2),
    ...text.slice(0, PANEL.textRows),
    ...(isCut ? [span('┆ … and more', style)] : []),
  ];
  const top = view.panes.find((pane) => pane.card === card?.id)?.y ?? 0;
  const cursorRow = top + ((card && view.cardView(card).terminal?.emulator.cursor.y) ?? area.rows);
  const [next = alert] = view.core.alerts.list();
  const chord = next.id === alert.id && keymap.chordOf('next-alert');
  const inside = drawPanel(area, theme, {
    title: alert.title,
    aside: others.length > 0 && span(`+${counted(others.length, 'other')}`, style),
    cols,
    rows: rows.length,
    style,
    hints: [[chord || 'Click', questions.length > 0 ? 'to answer' : 'to open', () => open(alert)]],
    onClick: () => open(alert),
    across: 1,
    down: cursorRow < area.rows / 2 ? 1 : 0,
  });
  inside.lines(rows);
}
