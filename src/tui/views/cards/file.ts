import type { Dispose } from '../../../core/events.ts';
import { Failure, hasCode, messageOf } from '../../../core/failure.ts';
import type { Disk, OpenFile } from '../../../core/files/disk.ts';
import { isInside } from '../../../core/files/paths.ts';
import { realSpot } from '../../../core/files/spot.ts';
import type { Surface } from '../../screen/surface.ts';
import { span } from '../../screen/text.ts';
import type { View } from '../../view.ts';
import type { CardView } from './card-view.ts';
import { copyBytes, copyText } from './copy.ts';
import { hasOnlyGrown, readContent, type Content } from './file-content.ts';
import { drawHeader, placeLabel } from './header.ts';
import type { MarkdownDocument } from './markdown/document.ts';
import { drawNotice } from './notice.ts';
import { Reader } from './reader/reader.ts';
import { Refresher } from './refresher.ts';
import { TextDocument } from './text-document.ts';

function noticeOf(error: unknown): Content {
  if (hasCode(error, 'ENOENT', 'ENOTDIR'))
    return { kind: 'notice', text: 'This file is not there.', more: 'It will show as soon as it is.' };
  return { kind: 'notice', text: hasCode(error, 'EACCES', 'EPERM') ? 'You may not read this file.' : messageOf(error) };
}

/** A file as text, Markdown or a picture, kept as it is on disk. */
export class FileView implements CardView {
  readonly scope = 'file';
  readonly #reader: Reader;
  readonly #refresher: Refresher;
  #file: OpenFile | undefined;
  #content: Content | undefined;
  /** Its server is out of reach, and what was last read stays. */
  #isStale = false;
  #text: TextDocument | undefined;
  #markdown: MarkdownDocument | undefined;
  #isSource = false;
  #unwatch: Dispose | undefined;
  #counting: AbortController | undefined;

  /** One that is opened in a tree has a `label`, and may not lead out of the tree's `root`. */
  constructor(
    private readonly view: View,
    private readonly disk: Disk,
    readonly path: string,
    private readonly tree?: { readonly root: string; readonly label: string },
  ) {
    this.#reader = new Reader(view);
    this.#refresher = new Refresher(view, { load: (signal) => this.#load(signal), rest: () => this.#rest() });
  }

  get reader(): Reader | undefined {
    return this.#content?.kind === 'text' ? this.#reader : undefined;
  }

  get note(): string | undefined {
    return this.reader?.more;
  }

  copyAll(): void {
    if (this.#content?.kind === 'text') copyBytes(this.view, this.#content.bytes);
    else copyText(this.view, this.path, 'the path');
  }

  toggleSource(): void {
    if (this.#content?.kind !== 'text' || !this.#content.markdown) return this.view.say('This is not Markdown.');
    this.#isSource = !this.#isSource;
    this.#reader.clear();
    this.#reader.show(this.#isSource ? this.#text! : this.#markdown!);
  }

  draw(inside: Surface): void {
    const { view } = this;
    const content = this.#content;
    this.#refresher.drawn();
    const label = this.tree?.label ?? placeLabel(view, this.disk.machine, this.path);
    const body = drawHeader(inside, view.theme, label, [
      this.#isStale && span('offline  ', view.theme.bad),
      span(content?.facts ?? '', view.theme.muted),
    ]);
    if (content?.kind === 'text') this.#reader.draw(body);
    else if (content?.kind === 'picture') content.picture.draw(body.inset(1), view);
    else if (content) drawNotice(body, view.theme, content.text, content.more);
  }

  dispose(): void {
    this.#refresher.dispose();
    this.#reader.dispose();
  }

  #rest(): void {
    this.#unwatch?.();
    this.#unwatch = undefined;
    this.#counting?.abort();
  }

  async #read(signal: AbortSignal): Promise<Content> {
    const { disk, tree } = this;
    const real = async (path: string) => (await realSpot({ machine: disk.machine, path })).path;
    if (tree && !isInside(await real(tree.root), await real(this.path)))
      throw new Failure('refused', 'This link leads out of the tree, and is not followed.');
    const file = await disk.open(this.path, this.#file);
    const content =
      (file === this.#file && this.#content) || (await readContent(this.path, file, this.view.core.machine, signal));
    this.#file = file;
    return content;
  }

  async #load(signal: AbortSignal): Promise<void> {
    this.#unwatch?.();
    this.#unwatch = this.disk.watchPath(this.path, this.#refresher.touch);
    let isStale = false;
    const content = await this.#read(signal).catch((error: unknown) => {
      isStale = error instanceof Failure && error.kind === 'unavailable' && this.#file !== undefined;
      if (isStale && this.#content) return this.#content;
      this.#file = undefined;
      return noticeOf(error);
    });
    this.#isStale = isStale;
    if (content === this.#content) return;
    if (content.kind === 'text') {
      const { markdown, bytes } = content;
      this.#markdown =
        markdown && (await (await import('./markdown/document.ts')).MarkdownDocument.of(markdown, this.#markdown));
      const shorter = hasOnlyGrown(this.#content, content) ? this.#text : undefined;
      this.#counting?.abort();
      const text: TextDocument = new TextDocument(bytes, () => this.#count(text), shorter);
      this.#text = text;
      // Someone who has gone to the end stays there, as with `tail -f`.
      const where = this.#reader.isAtEnd && !this.#reader.isAtStart ? 'end' : 'here';
      this.#reader.show((!this.#isSource && this.#markdown) || text, where);
    } else this.#reader.clear();
    this.#content = content;
  }

  /** The user has jumped further into a huge file than its lines are counted. */
  #count(text: TextDocument): void {
    if (text !== this.#text || this.#counting?.signal.aborted === false) return;
    const counting = (this.#counting = new AbortController());
    void this.view.attempt(async () => {
      await text.numbers.countTo(text.size, counting.signal);
      if (!counting.signal.aborted && (this.#isSource || !this.#markdown)) this.#reader.show(text);
    });
  }
}
