import type { Core } from '../../../core/core.ts';
import { messageOf } from '../../../core/failure.ts';
import type { Terminal } from '../../../core/terminal/terminal.ts';
import { withoutControls } from '../../../core/text.ts';
import type { Surface } from '../../screen/surface.ts';
import { span, wrap, type Text } from '../../screen/text.ts';
import type { Theme } from '../../screen/theme.ts';
import type { View } from '../../view.ts';
import { linesOf, Pager } from '../../widgets/pager.ts';
import type { CardView } from './card-view.ts';

/** Markdown's own characters all stay; they are only coloured. */
function noteRows(line: string, cols: number, theme: Theme): Text[] {
  if (/^#{1,6} /.test(line)) return wrap(span(line, theme.key), cols);
  const bullet = /^\s*(?:[-*+>]|\d+[.)]) (?:\[[ xX]\] )?/.exec(line)?.[0] ?? '';
  const parts = line
    .slice(bullet.length)
    .split(/(`[^`]+`|\*\*[^*]+\*\*)/)
    .map((part, at) => span(part, at % 2 === 0 ? undefined : part.startsWith('`') ? theme.cable : theme.strong));
  return wrap([span(bullet, /x/i.test(bullet) ? theme.good : theme.accent), parts], cols, bullet.length);
}

/** A note's text, live; while it is being edited, its editor. */
export class NoteView implements CardView {
  readonly #pager = new Pager();
  #lines: string[] | undefined;

  constructor(
    private readonly core: Core,
    private readonly id: string,
  ) {}

  get terminal(): Terminal | undefined {
    const editor = this.core.editors.terminal(this.id);
    return editor?.exitCode === undefined ? editor : undefined;
  }

  get scope(): 'note' | undefined {
    return this.terminal ? undefined : 'note';
  }

  get note(): string | undefined {
    return this.terminal ? 'editing' : this.#pager.more;
  }

  scroll(key: string): void {
    this.#pager.scroll(key);
  }

  /** Someone who can see the end goes on seeing it as the note grows. */
  reload(): void {
    this.#lines = undefined;
    if (this.#pager.isAtEnd) this.#pager.scroll('End');
  }

  draw(inside: Surface, { theme }: View): void {
    const lines = (this.#lines ??= this.#read());
    const rowsOf = (line: number, cols: number) => noteRows(lines[line]!, cols, theme);
    this.#pager.draw(inside.inset(1), { length: lines.length, rowsOf });
    if (lines.length === 1 && !lines[0]) inside.write(1, 0, span('This note is empty.', theme.muted));
  }

  #read(): string[] {
    try {
      const text = new TextDecoder().decode(this.core.notes.peek(this.id));
      return linesOf(withoutControls(text).replaceAll('\t', '    ').trimEnd());
    } catch (error) {
      return [`The note cannot be read: ${messageOf(error)}`];
    }
  }
}
