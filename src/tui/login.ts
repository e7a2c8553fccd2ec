// What logging in to a server needs from the user: a host key to trust, a passphrase, a password or a code.
import type { LoginQuestion, Prompter } from '../core/machines/ssh/question.ts';
import { idOf, type Key } from './input/keys.ts';
import type { Surface } from './screen/surface.ts';
import { span, widthOf, wrap } from './screen/text.ts';
import type { Theme } from './screen/theme.ts';
import type { View } from './view.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from './widgets/dialog.ts';
import { TextField } from './widgets/text-field.ts';

const COLS = 60;

class LoginDialog implements Dialog {
  isClosed = false;
  readonly isAwaited = true;
  readonly #field = new TextField();

  constructor(
    private readonly question: LoginQuestion,
    private readonly answer: (text?: string) => void,
  ) {}

  get hints(): Hint[] {
    const yes: Hint = ['y', 'trust it', () => this.#finish('yes')];
    return this.question.kind === 'confirm'
      ? [yes, ['n', 'do not connect']]
      : [
          ['Enter', 'log in'],
          ['Esc', 'cancel'],
        ];
  }

  key(key: Key, isLone: boolean): void {
    const id = idOf(key);
    if (this.question.kind !== 'confirm') {
      if (id === 'Enter') this.#finish(this.#field.value);
      else this.#field.key(key);
    } else if (id === 'n') this.#finish();
    else if (id === 'y' && isLone) this.#finish('yes');
  }

  paste(text: string): void {
    this.#field.insert(text);
  }

  draw(screen: Surface, theme: Theme): void {
    const { kind, title, lines, label } = this.question;
    const cols = panelCols(screen, COLS) - 1;
    const above = [...lines, ...(lines.length > 0 ? [''] : []), span(label, theme.strong)].flatMap((line) =>
      line === '' ? [[]] : wrap(line, cols),
    );
    const rows = above.length + (kind === 'confirm' ? 0 : 1);
    const inside = drawPanel(screen, theme, { title, cols: COLS, rows, hints: this.hints }).part({ x: 1 });
    inside.lines(above);
    if (kind === 'confirm') return;
    const row = inside
      .part({ y: Math.min(above.length, inside.rows - 1), rows: 1 })
      .fill({ ...theme.selected, bold: false })
      .inset(1);
    const shown = kind === 'secret' ? new TextField('*'.repeat(widthOf(this.#field.value))) : this.#field;
    shown.draw(row, theme, {});
  }

  dispose(): void {
    this.#field.value = '';
    this.answer();
  }

  #finish(text?: string): void {
    this.isClosed = true;
    this.answer(text);
  }
}

function ask(view: View, question: LoginQuestion, signal: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve) => {
    // The form that asked for the card comes back, to say how that went.
    const covered = view.dialog?.dispose ? undefined : view.dialog;
    const giveUp = () => {
      dialog.isClosed = true;
      view.say('The server stopped waiting for the answer.', 'warning');
    };
    const dialog = new LoginDialog(question, (text) => {
      signal.removeEventListener('abort', giveUp);
      queueMicrotask(() => {
        if (covered && !view.dialog) view.dialog = covered;
        resolve(text);
      });
    });
    signal.addEventListener('abort', giveUp);
    view.dialog = dialog;
  });
}

/** Puts questions one at a time to whichever view `current` gives. */
export function screenPrompter(current: () => View | undefined): Prompter {
  let last: Promise<string | undefined> = Promise.resolve(undefined);
  return (question, signal) => {
    const answer = last.then(() => {
      const view = current();
      return view && !signal.aborted ? ask(view, question, signal) : undefined;
    });
    last = answer.then(() => undefined);
    return answer;
  };
}
