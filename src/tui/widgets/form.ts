import { messageOf } from '../../core/failure.ts';
import { oneLine } from '../../core/text.ts';
import { idOf, textOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, joined, span, spinner, widthOf, wrap } from '../screen/text.ts';
import { solid, type Theme } from '../screen/theme.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from './dialog.ts';
import { TextField } from './text-field.ts';

interface Field {
  readonly label: string;
  /** Shown while the field has the keyboard. */
  readonly about?: string;
  key(key: Key): boolean;
  draw(row: Surface, theme: Theme, isActive: boolean): void;
}

export class Entry implements Field {
  readonly text: TextField;
  readonly about?: string;

  /** `fallback` is shown in grey, and is the value while nothing is typed. */
  constructor(
    readonly label: string,
    private readonly options: { value?: string; fallback?: () => string; about?: string; isRequired?: boolean } = {},
  ) {
    this.text = new TextField(options.value);
    this.about = options.about;
  }

  get value(): string {
    return this.text.value.trim() || (this.options.fallback?.() ?? '');
  }

  get isMissing(): boolean {
    return this.options.isRequired === true && !this.value;
  }

  key(key: Key): boolean {
    return this.text.key(key);
  }

  draw(row: Surface, theme: Theme, hasCursor: boolean): void {
    const inside = row.fill(hasCursor ? { ...theme.selected, bold: false } : {}).inset(1);
    this.text.draw(inside, theme, { placeholder: this.options.fallback?.(), hasCursor });
  }
}

export class Options<Value> implements Field {
  changed?: () => void;
  /** Called before text that is typed here goes to the nearest field that takes it. */
  typedAt?: () => void;

  constructor(
    readonly label: string,
    private readonly options: readonly (readonly [Value, string])[],
    public value: Value,
    readonly about?: string,
  ) {}

  key(key: Key): boolean {
    const { length } = this.options;
    const step = { Left: length - 1, Right: 1, Space: 1 }[idOf(key)];
    const at = this.options.findIndex(([value]) => value === this.value);
    if (step) this.#choose(this.options[(at + step) % length]![0]);
    return step !== undefined;
  }

  draw(row: Surface, theme: Theme, isActive: boolean): void {
    const chosenStyle = isActive ? solid(theme.accent) : theme.strong;
    const parts = this.options.map(([value, label]) =>
      clickable(value === this.value ? span(` ● ${label} `, chosenStyle) : span(` ○ ${label} `, theme.muted), () =>
        this.#choose(value),
      ),
    );
    const chosen = parts[this.options.findIndex(([value]) => value === this.value)];
    const arrows = [clickable(span(' ‹', theme.muted), 'Left'), clickable(span(' ›', theme.muted), 'Right')];
    row.write(0, 0, widthOf(parts) <= row.cols ? joined(parts, '') : [chosen, arrows]);
  }

  #choose(value: Value): void {
    this.value = value;
    this.changed?.();
  }
}

export interface FormSpec {
  readonly title: string;
  /** What Enter does. */
  readonly verb: string;
  fields(): readonly (Entry | Field | false)[];
  /** If it fails, the form stays open with what was typed, and says why. */
  submit(): Promise<unknown>;
}

const COLS = 60;
const MOST_ERROR_ROWS = 6;

export class Form implements Dialog {
  isClosed = false;
  #at = 0;
  #error = '';
  #isBusy = false;

  /** `follow` is given each attempt, to wait on and to draw after. */
  constructor(
    private readonly spec: FormSpec,
    private readonly follow: (attempt: Promise<boolean>) => void,
  ) {}

  get hints(): Hint[] {
    const moves: Hint[] = this.#fields.length > 1 ? [['↑↓', 'field']] : [];
    const changes: Hint[] = this.#fields[this.#at] instanceof Options ? [['←→', 'change']] : [];
    return [['Enter', this.spec.verb], ...moves, ...changes, ['Esc', 'cancel']];
  }

  key(key: Key): void {
    if (this.#isBusy) return;
    const [id, { length }] = [idOf(key), this.#fields];
    const missing = this.#fields.findIndex((field) => field instanceof Entry && field.isMissing);
    if (id === 'Enter' && missing >= 0) this.#at = missing;
    else if (id === 'Enter') this.follow(this.#submit());
    else if (id === 'Up' || id === 'S-Tab') this.#at = (this.#at + length - 1) % length;
    else if (id === 'Down' || id === 'Tab') this.#at = (this.#at + 1) % length;
    else if (!this.#fields[this.#at]?.key(key) && textOf(key)) this.paste(key.name);
  }

  /** Text goes to the nearest field that takes it. */
  paste(text: string): void {
    const present = this.#fields[this.#at];
    if (present instanceof Options && !this.#isBusy) present.typedAt?.();
    const fields = this.#fields;
    const entry = [...fields.slice(this.#at), ...fields].find((field) => field instanceof Entry);
    if (!entry || this.#isBusy) return;
    this.#at = fields.indexOf(entry);
    entry.text.insert(text);
  }

  draw(screen: Surface, theme: Theme): void {
    const fields = this.#fields;
    const cols = panelCols(screen, COLS) - 1;
    const aboutRows = Math.max(...fields.map(({ about }) => (about ? wrap(about, cols).length : 0)));
    const notes = this.#error
      ? wrap(span(`✕ ${this.#error}`, theme.bad), cols, 2).slice(0, MOST_ERROR_ROWS)
      : wrap(span(fields[this.#at]?.about ?? '', theme.muted), cols);
    const noteRows = Math.max(aboutRows, this.#error ? notes.length : 0);
    const inside = drawPanel(screen, theme, {
      title: this.spec.title,
      aside: this.#isBusy && spinner(theme.accent),
      cols: COLS,
      rows: fields.length + (noteRows && noteRows + 1),
      hints: this.hints,
    });
    const x = 3 + Math.max(...fields.map(({ label }) => widthOf(label)));
    fields.forEach((field, y) => {
      const isActive = y === this.#at;
      inside.write(0, y, isActive ? [span('▌', theme.accent), span(field.label, theme.strong)] : ` ${field.label}`);
      field.draw(inside.part({ x, y, rows: 1 }), theme, isActive);
      inside.row(y).onPointer(({ kind }) => {
        if (kind === 'down') this.#at = y;
        return 'pass';
      });
    });
    inside.part({ x: 1, y: fields.length + 1 }).lines(notes);
  }

  get #fields(): Field[] {
    return this.spec.fields().filter((field) => field !== false);
  }

  async #submit(): Promise<boolean> {
    [this.#isBusy, this.#error] = [true, ''];
    try {
      await this.spec.submit();
      this.isClosed = true;
    } catch (error) {
      this.#error = oneLine(messageOf(error));
    }
    this.#isBusy = false;
    return this.isClosed;
  }
}
