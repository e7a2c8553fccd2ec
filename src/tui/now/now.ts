// Now: everything that needs the user or is running, in every workspace, with the chosen alert answered in place.
import { goToAlert, openQuestion } from '../actions/answer.ts';
import { idOf, type Key } from '../input/keys.ts';
import { fromAlert } from '../questions.ts';
import type { Surface } from '../screen/surface.ts';
import { span, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { Answering } from '../views/answering.ts';
import { alertStyle, pulseOf } from '../views/labels.ts';
import { drawPanel, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Charts } from './charts.ts';
import { isAlert, rowDrawer, rowsOf, type Row } from './rows.ts';

const SIZE = { cols: 116, rows: 32 };
/** The ages are in seconds. */
const TICK_MS = 1000;
/** A longer one may be cut in the heading, so it is given again with the text. */
const SHORT_REASON = 28;
const READING_KEYS = ['Space', 'PageDown', 'PageUp', 'Home', 'End'];
const STEPS: Readonly<Record<string, number>> = { Up: -1, Down: 1 };

export class Now implements Dialog {
  isClosed = false;
  /**
   * The choice is of an alert, not of a place in the list. When that alert goes, nothing is chosen until the user
   * moves, so that a key meant for it cannot answer the one that took its place.
   */
  #chosen: Row | undefined;
  #answering: Answering | undefined;
  /** Where the chosen row is, or was. Unset while there has been none. */
  #at: number | undefined;
  #isInForm = false;
  #first = 0;
  readonly #charts: Charts;
  readonly #timer: NodeJS.Timeout;

  constructor(private readonly view: View) {
    this.#charts = new Charts(view);
    this.#timer = setInterval(() => view.changed.emit(), TICK_MS);
  }

  get hints(): readonly Hint[] {
    const { prompt, form } = this.#answering ?? {};
    if (prompt && this.#chosen) return prompt.hints;
    if (this.#isTyping) return [...(this.#chosen ? form!.hints : []), ['Esc', 'back to the list']];
    return [
      ['↑↓', 'choose'],
      ['Enter', 'open'],
      ['1-9', 'open by number'],
      ['Esc', 'close'],
    ];
  }

  back(): boolean {
    if (!this.#isTyping) return false;
    this.#isInForm = false;
    if (this.#answering) this.#answering.prompt = undefined;
    return true;
  }

  key(key: Key, isLone: boolean): void {
    const [id, rows, { view }] = [idOf(key), this.#rows(), this];
    const [chosen, answering, step] = [this.#chosen, this.#answering, STEPS[id]];
    if (chosen && answering?.prompt) answering.prompt.key(key);
    else if (chosen && this.#isInForm) void (id === 'Tab' ? this.back() : answering?.form?.key(key, isLone));
    // The rest of an answer whose question has gone must press nothing.
    else if (this.#isTyping) return;
    else if (step) this.#choose(rows, (this.#at ?? 0) + (chosen || step < 0 ? step : 0));
    else if (/^[1-9]$/.test(id)) this.#open(rows[Number(id) - 1]);
    else if (id === 'Enter') this.#open(chosen);
    else if (id === 'j' || id === 'J') this.#leaveFor(() => goToAlert(view));
    else if (id === 'm') void (isLone && view.core.alerts.seeAll());
    else if (view.keymap.findAlone(id)?.command.name === 'now') this.isClosed = true;
    else if (!chosen || !answering) return;
    else if (id === 'Tab' || id === 'Right') this.#isInForm = answering.form !== undefined;
    else if (READING_KEYS.includes(id)) void (answering.form ?? answering.pager.scroll(id));
    else answering.choose(key, isLone);
  }

  paste(text: string): void {
    (this.#answering?.prompt ?? (this.#isInForm ? this.#answering?.form : undefined))?.paste(text);
  }

  dispose(): void {
    clearInterval(this.#timer);
  }

  draw(screen: Surface, theme: Theme): void {
    const { view } = this;
    const rows = this.#rows();
    const { x, cols } = view.geometry.panes;
    const inside = drawPanel(screen.part({ x: cols > SIZE.cols ? x : 0 }), theme, {
      title: 'Now',
      aside: pulseOf(view),
      ...SIZE,
      hints: this.#isTyping
        ? []
        : [
            ['j', 'Next', () => this.#leaveFor(() => goToAlert(view))],
            ['m', 'Mark all as seen', () => view.core.alerts.seeAll()],
            ['Esc', 'close'],
          ],
    });
    const chartRows = Charts.rowsWithin(inside.rows);
    const gap = Number(inside.rows >= SIZE.rows);
    const top = this.#drawList(inside.part({ rows: Math.ceil((inside.rows - chartRows) / 2) }), rows, gap > 0);
    const rest = inside.part({ y: top + gap });
    const answering = this.#chosen && this.#answering;
    // What is asked comes before the charts.
    const hasCharts = (answering?.rows(rest.cols - 2, rest.rows) ?? 0) + 1 <= rest.rows - chartRows;
    if (hasCharts) this.#charts.draw(rest.place(rest.cols, chartRows, 0, 1));
    this.#drawDetail(rest.part({ rows: rest.rows - (hasCharts ? chartRows : 0) }), rows.length === 0);
    if (!answering?.prompt) return;
    screen.onPointer(({ kind }) => void (kind === 'down' && this.back()));
    inside.veil(theme.veil);
    answering.prompt.draw(screen, theme);
  }

  get #isTyping(): boolean {
    return this.#isInForm || this.#answering?.prompt !== undefined;
  }

  /** The rows as they are now, with the choice brought up to date. */
  #rows(): Row[] {
    const [rows, chosen] = [rowsOf(this.view), this.#chosen];
    if (this.#answering?.isAnswered) this.back();
    const isSame = (row: Row) => (chosen && isAlert(chosen) ? row.id === chosen.id : row.card === chosen?.card);
    const at = this.#at === undefined ? 0 : chosen && rows.findIndex(({ id }) => id === chosen.id);
    this.#chosen = undefined;
    const found = at === -1 ? rows.findIndex(isSame) : at;
    if (found !== undefined && rows[found]) this.#choose(rows, found);
    return rows;
  }

  #choose(rows: readonly Row[], wanted: number): void {
    const at = Math.max(0, Math.min(rows.length - 1, wanted));
    const row = (this.#chosen = rows[at]);
    if (!row) return;
    this.#at = at;
    if (isAlert(row) && this.#answering?.isFor(row)) return;
    this.#isInForm = false;
    this.#answering = isAlert(row)
      ? new Answering(this.view, fromAlert(this.view, row), row.reason.length > SHORT_REASON)
      : undefined;
  }

  #open(row: Row | undefined): void {
    if (row) this.#leaveFor(() => openQuestion(this.view, row));
  }

  #leaveFor(go: () => unknown): void {
    this.view.dialog = undefined;
    void this.view.attempt(go);
  }

  /** Gives the number of rows that it took. */
  #drawList(list: Surface, rows: readonly Row[], isRoomy: boolean): number {
    const { view } = this;
    const { theme } = view;
    const waiting = rows.filter(isAlert).length;
    const lines: (Row | string)[] = [
      ...(waiting > 0 ? [`Needs you  ${waiting}`, ...rows.slice(0, waiting)] : []),
      ...(isRoomy && waiting > 0 && rows.length > waiting ? [''] : []),
      ...(rows.length > waiting ? [`Running  ${rows.length - waiting}`, ...rows.slice(waiting)] : []),
    ];
    const room = lines.length > list.rows ? list.rows - 1 : lines.length;
    const chosen = lines.indexOf(this.#chosen!);
    // It scrolls only when it must, so that rows keep still under the pointer.
    if (chosen >= 0) this.#first = Math.max(chosen - room + 1, Math.min(this.#first, chosen - 1));
    this.#first = Math.max(0, Math.min(this.#first, lines.length - room));
    const shown = lines.slice(this.#first, this.#first + room);
    const onlyRows = (some: typeof lines) => some.filter((line) => typeof line !== 'string');
    const drawRow = rowDrawer(view, onlyRows(shown), list.cols);
    shown.forEach((line, y) => {
      if (typeof line === 'string') return void list.write(1, y, span(line, { ...theme.muted, bold: true }));
      drawRow(list.row(y), line, rows.indexOf(line), line === this.#chosen);
      list.row(y).onClick(() => this.#open(line));
      list.row(y).onClick(() => this.#choose(rows, rows.indexOf(line)), 'right');
    });
    if (room === lines.length) return room;
    const more = (arrow: string, hidden: typeof lines) =>
      onlyRows(hidden).length > 0 && span(`${arrow} ${onlyRows(hidden).length} more  `, theme.muted);
    list.write(3, room, [more('↑', lines.slice(0, this.#first)), more('↓', lines.slice(this.#first + room))]);
    return list.rows;
  }

  #drawDetail(area: Surface, isEmpty: boolean): void {
    const { theme, core } = this.view;
    const [row, answering] = [this.#chosen, this.#answering];
    const note = (...lines: Text[]) =>
      lines.forEach((line, y) => area.centre(Math.floor((area.rows - lines.length) / 2) + y, line));
    const quiet = (text: string) => span(text, theme.muted);
    const gone = answering?.isAnswered ? span('✓ Answered.', theme.good) : 'That no longer needs you.';
    if (!row && this.#isTyping) return note(gone, quiet('Esc goes back to the list.'));
    if (isEmpty) return note(span('Nothing needs you, and nothing is running.', theme.strong));
    if (!row) return note(answering && gone, quiet('↓ chooses the next.'));
    if (!isAlert(row) || !answering) return note(quiet('It is at work. Enter opens its card.'));
    const title = [
      span(` ${core.canvas.card(row.card)?.name} `, theme.strong),
      span(`${row.reason} `, alertStyle(theme, row)),
    ];
    area.write(0, 0, span('─'.repeat(area.cols), theme.faint));
    area.write(2, 0, title);
    const body = area.inset(1).part({ y: 1 });
    const rows = Math.min(body.rows, answering.rows(body.cols, body.rows));
    answering.draw(body.part({ rows }), this.#isInForm);
    const isInCard = row.kind === 'prompt' && core.canvas.card(row.card)?.kind !== 'session';
    const how = isInCard ? 'Only its card can take the answer. Enter opens it.' : 'Enter opens its card.';
    if (row.choices.length === 0 && !row.form && !answering.pager.more) body.write(0, rows - 1, quiet(how));
    body.part({ rows: rows - 1 }).onPointer(({ kind }) => {
      if (kind === 'down') this.#isInForm = answering.form !== undefined;
      return 'pass';
    });
  }
}
