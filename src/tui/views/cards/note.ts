import { messageOf } from '../../../core/failure.ts';
import { bytesOf } from '../../../core/files/open-file.ts';
import type { Terminal } from '../../../core/terminal/terminal.ts';
import type { Surface } from '../../screen/surface.ts';
import type { View } from '../../view.ts';
import type { CardView } from './card-view.ts';
import { copyBytes } from './copy.ts';
import type { MarkdownDocument } from './markdown/document.ts';
import { drawNotice } from './notice.ts';
import { Reader } from './reader/reader.ts';
import { Refresher } from './refresher.ts';

/** A note as rendered Markdown, live; while it is being edited, its editor. */
export class NoteView implements CardView {
  readonly reader: Reader;
  readonly #refresher: Refresher;
  #document: MarkdownDocument | undefined;
  #notice: [text: string, more: string] | undefined;

  constructor(
    private readonly view: View,
    private readonly id: string,
  ) {
    this.reader = new Reader(view);
    this.#refresher = new Refresher(view, { load: () => this.#load(), rest() {} });
  }

  get terminal(): Terminal | undefined {
    const editor = this.view.core.editors.terminal(this.id);
    return editor?.exitCode === undefined ? editor : undefined;
  }

  get scope(): 'note' | undefined {
    return this.terminal ? undefined : 'note';
  }

  get note(): string | undefined {
    return this.terminal ? 'editing' : this.reader.more;
  }

  copyAll(): void {
    copyBytes(this.view, bytesOf(this.view.core.notes.peek(this.id)));
  }

  reload(): void {
    this.#refresher.touch();
  }

  draw(inside: Surface, { theme }: View): void {
    this.#refresher.drawn();
    this.reader.draw(inside);
    if (this.#notice) drawNotice(inside.fill(), theme, ...this.#notice);
  }

  dispose(): void {
    this.#refresher.dispose();
    this.reader.dispose();
  }

  /** Someone who can see the end goes on seeing it as the note grows. */
  async #load(): Promise<void> {
    const { MarkdownDocument } = await import('./markdown/document.ts');
    try {
      const [text, before] = [this.view.core.notes.peek(this.id), this.#document];
      this.#document = await MarkdownDocument.of(text, before);
      this.reader.show(this.#document, before && this.reader.isAtEnd ? 'end' : 'here');
      const isEmpty = text.length < 100 && !String(text).trim();
      this.#notice = isEmpty ? ['This note is empty.', 'You, and agents cabled to it, can write in it.'] : undefined;
    } catch (error) {
      this.#notice = ['This note cannot be read.', messageOf(error)];
    }
  }
}
