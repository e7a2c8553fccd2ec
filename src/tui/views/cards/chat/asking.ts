// What the agent asks, in a box of its own above the input.
import type { Always, Answer, Prompt } from '../../../../core/agents/prompt.ts';
import { withControlsVisible } from '../../../../core/text.ts';
import { idOf, textOf, type Key } from '../../../input/keys.ts';
import type { Surface } from '../../../screen/surface.ts';
import { clickable, span, type Text } from '../../../screen/text.ts';
import { solid } from '../../../screen/theme.ts';
import type { View } from '../../../view.ts';
import { hintsText, type Hint } from '../../../widgets/dialog.ts';
import { QuestionForm } from '../../../widgets/question-form.ts';
import { TextField } from '../../../widgets/text-field.ts';
import { alertLines, alertRows } from '../../alert.ts';
import type { Document } from '../reader/document.ts';
import { Layout } from '../reader/layout.ts';
import { Reader } from '../reader/reader.ts';
import type { Sheets } from './log.ts';
import { documentOf, piecesOf } from './sheet.ts';

const WORDS: Readonly<Record<Prompt['kind'], readonly [title: string, yes: string, no: string]>> = {
  permission: ['Asks for permission', 'Allow', 'Deny'],
  plan: ['Proposes a plan', 'Approve', 'Reject'],
  question: ['Asks you', 'Back to the question', 'Decline'],
  dialog: ['Asks you', 'Allow', 'Deny'],
};
const [YES, NO, NO_WITH_REASON, ALWAYS] = [0, 1, 2, 3];
const DECLINE_KEY = 'C-x';

export class Asking {
  readonly #reader: Reader;
  readonly #document: Document;
  readonly #form: QuestionForm | undefined;
  readonly #reason = new TextField();
  readonly #choices: number;
  #at = YES;
  #isDeclining = false;
  #hasShownEnd = false;
  /** A click only picks a choice. It takes a second one, in another place, to give it. */
  #wasClicked = false;
  #measured: { readonly cols: number; readonly rows: number } | undefined;

  constructor(
    private readonly view: View,
    private readonly prompt: Prompt,
    { markdownSheet }: Sheets,
    private readonly answer: (answer: Answer) => void,
    private readonly always?: Always,
  ) {
    this.#choices = always ? 4 : 3;
    const text = withControlsVisible(prompt.text.replaceAll('\t', '    ').replaceAll('\r\n', '\n')).trimEnd();
    const sheet =
      prompt.kind === 'plan'
        ? markdownSheet(text)
        : piecesOf(alertLines({ text }), String, (line, block) =>
            alertRows(line, block.cols, block.theme).forEach((row) => block.row(row)),
          );
    this.#document = documentOf(1, () => sheet, { hasGaps: false });
    this.#reader = new Reader(view);
    this.#reader.show(this.#document);
    if (prompt.questions?.length)
      this.#form = new QuestionForm(prompt.questions, (answers) => answer({ kind: 'answers', answers }));
  }

  /** A prompt may be told more fully a moment after it opens. */
  shows(prompt: Prompt | undefined): boolean {
    return prompt?.id === this.prompt.id && prompt.text === this.prompt.text && prompt.kind === this.prompt.kind;
  }

  /** Says whether the key was one of its own. Only a key that `isLone` gives an answer: a burst may be a paste. */
  key(key: Key, isLone: boolean): boolean {
    const id = idOf(key);
    if (this.#form && id === DECLINE_KEY) this.#decline();
    else if (this.#shownForm) return this.#shownForm.key(key, isLone);
    else if (id === 'Enter') {
      if (isLone) this.#give();
    } else if (id === 'Up' || id === 'Down')
      this.#at = (this.#at + (id === 'Up' ? this.#choices - 1 : 1)) % this.#choices;
    else if (id === 'PageUp' || id === 'PageDown') {
      if (!this.#reader.more) return false;
      this.#reader.scroll(id);
    } else if (this.#at === NO_WITH_REASON) return this.#reason.key(key);
    else if (id === 'Space') this.#reader.scroll(id);
    else if (/^[1-9]$/.test(id) && Number(id) <= this.#choices) {
      this.#at = Number(id) - 1;
      if (isLone && this.#at !== NO_WITH_REASON) this.#give();
    } else if (textOf(key)) this.paste(key.name);
    else return false;
    return true;
  }

  paste(text: string): void {
    if (this.#shownForm) return this.#shownForm.paste(text);
    this.#at = NO_WITH_REASON;
    this.#reason.insert(text);
  }

  /** How many it would like, with its border, as far as `most`. */
  rows(cols: number, most: number): number {
    const { theme } = this.view;
    if (this.#shownForm) return Math.min(most, 2 + this.#shownForm.rows(cols - 4, theme));
    if (this.#measured?.cols !== cols) {
      const rows = new Layout(this.#document, cols - 4, theme).rowsFrom({ block: 0, row: 0 }, 200).length;
      this.#measured = { cols, rows };
    }
    return Math.min(most, 2 + this.#measured.rows + 1 + this.#choices);
  }

  draw(surface: Surface, hasKeys: boolean, otherHints: readonly Hint[]): void {
    const { theme } = this.view;
    const hints = hasKeys ? [...this.#hints, ...otherHints] : otherHints;
    const inside = surface.box({
      style: theme.alert,
      title: span(` ${WORDS[this.prompt.kind][0]} `, hasKeys ? solid(theme.alert) : { ...theme.alert, bold: true }),
      footer: hints.length > 0 && [' ', hintsText(hints, theme, surface.cols - 6), ' '],
    });
    if (this.#shownForm) return this.#shownForm.draw(inside.inset(1), theme, hasKeys);
    const text = inside.part({ rows: Math.max(1, inside.rows - 1 - this.#choices) });
    this.#reader.draw(text);
    this.#hasShownEnd ||= this.#reader.isAtEnd && inside.rows > 0;
    const { more } = this.#reader;
    const rest = inside.inset(1).part({ y: text.rows });
    const gap = Number(rest.rows > this.#choices);
    const confirm = clickable(span(' Click to confirm ', solid(theme.alert)), () => this.#give());
    rest.part({ rows: gap }).spread(0, more && span(more, { ...theme.alert, bold: true }), this.#wasClicked && confirm);
    const first = Math.max(0, this.#at + 1 - (rest.rows - gap));
    for (let at = first; at < this.#choices; at++) this.#drawChoice(rest.row(gap + at - first), at, hasKeys);
  }

  get #shownForm(): QuestionForm | undefined {
    return this.#isDeclining ? undefined : this.#form;
  }

  get #hints(): Hint[] {
    if (this.#shownForm) return [...this.#shownForm.hints, ['Ctrl+X', 'decline', () => this.#decline()]];
    const reads: Hint[] = this.#reader.more ? [['PgDn', 'read on', 'PageDown']] : [];
    return [...reads, ['Enter', 'confirm', () => this.#give()], ['↑↓', 'choose']];
  }

  #decline(): void {
    [this.#isDeclining, this.#at] = [!this.#isDeclining, NO];
  }

  #drawChoice(surface: Surface, at: number, hasKeys: boolean): void {
    const { theme } = this.view;
    const [, yes, no] = WORDS[this.prompt.kind];
    const isChosen = hasKeys && at === this.#at;
    const row = surface.fill(isChosen ? theme.selected : {});
    const label: Text = [yes, no, `${no}, and say why: `, this.always?.label][at];
    const x = row.write(0, 0, [span(isChosen ? '❯ ' : '  ', theme.alert), span(`${at + 1} `, theme.key), label]);
    if (at === NO_WITH_REASON) this.#reason.draw(row.part({ x }), theme, { hasCursor: isChosen });
    row.onPointer(({ kind, button }) => {
      if (kind === 'down' && button === 'left') [this.#at, this.#wasClicked] = [at, true];
      return 'pass';
    });
  }

  #give(): void {
    const reason = this.#at === NO_WITH_REASON ? this.#reason.value.trim() : '';
    if (this.#at !== YES && this.#at !== ALWAYS) this.answer({ kind: 'deny', reason: reason || undefined });
    else if (this.#form) this.#decline();
    else if (this.#hasShownEnd && this.#at === ALWAYS) void this.view.attempt(() => this.always?.give());
    else if (this.#hasShownEnd) this.answer({ kind: 'allow' });
    else this.view.say('There is more to it. Read to the end (PageDown), then answer.');
  }
}
