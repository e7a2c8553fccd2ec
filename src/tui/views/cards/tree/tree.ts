import { join } from 'node:path';
import type { Disk } from '../../../../core/files/disk.ts';
import type { Surface } from '../../../screen/surface.ts';
import type { View } from '../../../view.ts';
import type { CardView } from '../card-view.ts';
import { copyText } from '../copy.ts';
import { FileView } from '../file.ts';
import { placeLabel } from '../header.ts';
import type { Reader } from '../reader/reader.ts';
import { Browser } from './browser.ts';
import { DiffView } from './diff.ts';
import { TreeModel } from './model.ts';

type Subject = NonNullable<CardView['subject']>;

/** A folder as a browser; or a file or a diff that was opened from it. */
export class TreeView implements CardView {
  readonly browser: Browser;
  readonly #tree: TreeModel;
  #opened: { readonly subject: Subject; readonly pane: FileView | DiffView } | undefined;

  constructor(
    private readonly view: View,
    private readonly disk: Disk,
    private readonly root: string,
  ) {
    this.#tree = new TreeModel(view, disk, root, {
      changed: () => this.browser.changed(),
      touched: () => this.#opened?.pane instanceof DiffView && this.#opened.pane.reload(),
    });
    this.browser = new Browser(view, this.#tree, () => this.open());
  }

  get scope(): 'tree' | 'tree-file' {
    return this.#opened ? 'tree-file' : 'tree';
  }

  get reader(): Reader | undefined {
    return this.#opened?.pane.reader;
  }

  get note(): string | undefined {
    return this.#opened ? this.#opened.pane.note : this.browser.more;
  }

  get subject(): Subject | undefined {
    const row = this.browser.chosen;
    return this.#opened?.subject ?? (row && { path: row.path, isFolder: row.kind === 'folder' });
  }

  get path(): string {
    return join(this.root, this.subject?.path ?? '');
  }

  /** Shows the chosen file, or folds or unfolds the chosen folder. All that is left of a deleted file is its diff. */
  open(): void {
    const row = this.browser.chosen;
    if (row?.kind === 'folder') this.browser.setUnfolded(row, !row.isUnfolded);
    else if (row && this.#tree.status?.files.get(row.path)?.change === 'deleted') this.toggleDiff();
    else if (row) this.#showFile({ path: row.path, isFolder: false });
  }

  /** As `open`, but on an unfolded folder it goes inside. */
  enter(): void {
    if (this.browser.chosen?.isUnfolded) this.browser.next(1);
    else this.open();
  }

  toggleDiff(): void {
    const { subject } = this;
    if (!subject || !(this.#opened?.pane instanceof DiffView)) this.showDiff(subject);
    else if (subject.isFolder) this.#show(undefined);
    else this.#showFile(subject);
  }

  showDiff(subject: Subject = { path: '', isFolder: true }): void {
    const label = subject.path
      ? `${subject.path}${subject.isFolder ? '/' : ''}`
      : placeLabel(this.view, this.disk.machine, this.root);
    this.#show({ subject, pane: new DiffView(this.view, this.#tree, subject.path, label) });
  }

  back(): void {
    if (this.#opened) this.#show(undefined);
    else this.browser.clear();
  }

  refresh(): void {
    this.#tree.reload();
  }

  toggleSource(): void {
    if (this.#opened?.pane instanceof FileView) this.#opened.pane.toggleSource();
  }

  copyAll(): void {
    if (this.#opened) this.#opened.pane.copyAll();
    else copyText(this.view, this.subject?.path ?? this.root, 'the path');
  }

  draw(inside: Surface, view: View): void {
    if (!(this.#opened?.pane instanceof FileView)) this.#tree.drawn();
    if (this.#opened) this.#opened.pane.draw(inside, view);
    else this.browser.draw(inside);
  }

  dispose(): void {
    this.#show(undefined);
    this.browser.dispose();
    this.#tree.dispose();
  }

  #showFile(subject: Subject): void {
    const { root } = this;
    this.#show({
      subject,
      pane: new FileView(this.view, this.disk, join(root, subject.path), { root, label: subject.path }),
    });
  }

  #show(opened: { subject: Subject; pane: FileView | DiffView } | undefined): void {
    this.#opened?.pane.dispose();
    this.#opened = opened;
  }
}
