import { messageOf } from '../../../../core/failure.ts';
import { changesBelow, type DiffLine } from '../../../../core/files/git-diff.ts';
import type { Surface } from '../../../screen/surface.ts';
import { span } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import type { CardView } from '../card-view.ts';
import { copyText } from '../copy.ts';
import { drawHeader } from '../header.ts';
import { drawNotice } from '../notice.ts';
import { Reader } from '../reader/reader.ts';
import { Refresher } from '../refresher.ts';
import { diffDocument, diffText } from './diff-document.ts';
import type { TreeModel } from './model.ts';

/** What has changed in a file or a folder of a tree since the last commit. */
export class DiffView implements CardView {
  readonly reader: Reader;
  readonly #refresher: Refresher;
  #lines: readonly DiffLine[] = [];
  #counts = { added: 0, removed: 0 };
  #notice = 'Asking git…';

  constructor(
    private readonly view: View,
    private readonly tree: TreeModel,
    private readonly target: string,
    private readonly label: string,
  ) {
    this.reader = new Reader(view);
    this.#refresher = new Refresher(view, { load: (signal) => this.#load(signal), rest() {} });
  }

  get note(): string | undefined {
    return this.reader.more;
  }

  reload(): void {
    this.#refresher.touch();
  }

  copyAll(): void {
    copyText(this.view, diffText(this.#lines));
  }

  draw(inside: Surface, { theme }: View): void {
    this.#refresher.drawn();
    const { added, removed } = this.#counts;
    const facts = [span('diff  ', theme.muted), span(`+${added}`, theme.good), span(` -${removed}`, theme.bad)];
    const body = drawHeader(inside, theme, this.label, facts);
    this.reader.draw(body);
    if (this.#lines.length === 0) drawNotice(body, theme, this.#notice);
  }

  dispose(): void {
    this.#refresher.dispose();
    this.reader.dispose();
  }

  async #load(signal: AbortSignal): Promise<void> {
    try {
      const git = await this.tree.git(signal);
      this.#lines = git ? await changesBelow(git, this.tree.root, this.target || '.') : [];
      this.#notice = git ? 'Nothing has changed here since the last commit.' : 'This is not in a git repository.';
    } catch (error) {
      [this.#lines, this.#notice] = [[], messageOf(error)];
    }
    const count = (kind: DiffLine['kind']) => this.#lines.filter((line) => line.kind === kind).length;
    this.#counts = { added: count('added'), removed: count('removed') };
    this.reader.show(diffDocument(this.#lines));
  }
}
