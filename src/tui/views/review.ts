import type { Card } from '../../core/canvas/model.ts';
import { Owner } from '../../core/events.ts';
import { messageOf } from '../../core/failure.ts';
import { parseWholeDiff, MOST, type DiffLine } from '../../core/files/git-diff.ts';
import { counted } from '../../core/text.ts';
import { diffToRead } from '../../core/worktrees/changes.ts';
import type { Worktree } from '../../core/worktrees/worktree.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Mode, Page } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import type { Hint } from '../widgets/dialog.ts';
import { copyText } from './cards/copy.ts';
import { drawNotice } from './cards/notice.ts';
import { Reader } from './cards/reader/reader.ts';
import { Refresher } from './cards/refresher.ts';
import { searchPrompt } from './cards/search-prompt.ts';
import { diffDocument, diffText } from './cards/tree/diff-document.ts';
import { changesLabel } from './labels.ts';

const HINTS: readonly Hint[] = [
  ['m', 'merge'],
  ['Tab', 'next file'],
  ['/', 'search'],
  ['y', 'copy'],
  ['r', 'read again'],
  ['Esc', 'back'],
];

/** All that a worktree has not merged, as one diff. */
export class ReviewPage implements Page {
  readonly #reader: Reader;
  readonly #refresher: Refresher;
  readonly #owner = new Owner();
  #lines: readonly DiffLine[] = [];
  #notice = 'Asking git…';
  #prompt: Mode | undefined;

  constructor(
    private readonly view: View,
    readonly tree: Worktree,
    private readonly merge: () => void,
  ) {
    this.#reader = new Reader(view);
    this.#refresher = new Refresher(view, { load: (signal) => this.#load(signal), rest() {} });
    this.#owner.own(
      view.core.counts.changed.on((id) => id === tree.id && this.#refresher.touch()),
      () => this.#refresher.dispose(),
      () => this.#reader.dispose(),
    );
  }

  get card(): Card | undefined {
    return this.view.core.canvas.card(this.tree.card ?? '');
  }

  get hints(): readonly Hint[] {
    return this.#prompt?.hints ?? HINTS;
  }

  draw(surface: Surface, view: View): void {
    const { theme, core } = view;
    const { tree } = this;
    this.#refresher.drawn();
    const inside = surface.fill().inset(1, 1);
    if (this.#prompt) this.#prompt.draw(inside, view);
    else this.#drawDiff(inside);
    const [files, more] = [core.counts.of(tree)?.files, this.#reader.more];
    surface.box({
      style: theme.accent,
      title: [
        span(` ${core.worktrees.nameOf(tree)} `, theme.key),
        span(`${tree.branch} → ${tree.into ?? 'HEAD'} `, theme.muted),
      ],
      aside: files ? [' ', changesLabel(view, tree), span(` in ${counted(files, 'file')} `, theme.muted)] : undefined,
      footerAside: more && span(` ${more} `, theme.muted),
    });
  }

  key(key: Key, view: View): void {
    if (this.#prompt) return void this.#prompt.key(key, view);
    const [id, reader] = [idOf(key), this.#reader];
    if (id === 'Escape' && reader.clear()) return;
    if (id === 'Escape' || id === 'q' || id === 'C-c') view.page = undefined;
    else if (id === 'm') this.merge();
    else if (id === 'r') this.#refresher.hurry();
    else if (id === 'y') copyText(view, reader.selection ?? diffText(this.#lines));
    else if (id === 'n' || id === 'N') reader.next(id === 'n' ? 1 : -1);
    else if (id === 'Tab' || id === 'S-Tab') this.#goToFile(id === 'Tab' ? 1 : -1);
    else if (id !== '/') reader.scroll(id);
    else
      this.#prompt = searchPrompt(reader, {
        draw: (rest) => this.#drawDiff(rest),
        close: () => (this.#prompt = undefined),
      });
  }

  paste(text: string, view: View): void {
    this.#prompt?.paste?.(text, view);
  }

  dispose(): void {
    this.#owner.dispose();
  }

  #drawDiff(surface: Surface): void {
    this.#reader.draw(surface);
    if (this.#lines.length === 0) drawNotice(surface, this.view.theme, this.#notice);
  }

  #goToFile(step: 1 | -1): void {
    const from = this.#reader.place;
    const isBeyond = ({ kind }: DiffLine, at: number) => kind === 'file' && (at - from) * step > 0;
    const at = step > 0 ? this.#lines.findIndex(isBeyond) : this.#lines.findLastIndex(isBeyond);
    if (at >= 0) this.#reader.place = at;
  }

  async #load(signal: AbortSignal): Promise<void> {
    const { worktrees, counts } = this.view.core;
    const tree = worktrees.records.get(this.tree.id) ?? this.tree;
    try {
      const host = { ...worktrees.hostOf(tree), signal };
      const [diff] = await Promise.all([diffToRead(tree, host, MOST.bytes), counts.count(tree)]);
      [this.#lines, this.#notice] = [parseWholeDiff(diff), 'There is nothing to merge.'];
    } catch (error) {
      [this.#lines, this.#notice] = [[], messageOf(error)];
    }
    this.#reader.show(diffDocument(this.#lines));
  }
}
