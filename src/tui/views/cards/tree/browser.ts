import { findBelow, type Entry } from '../../../../core/files/folders.ts';
import { isIgnored, parentOf } from '../../../../core/files/git-status.ts';
import { counted } from '../../../../core/text.ts';
import type { Surface } from '../../../screen/surface.ts';
import { joined, span, truncate, wrap, type Text } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { scrollStep, WHEEL_ROWS } from '../../../widgets/pager.ts';
import { drawHeader, placeLabel } from '../header.ts';
import { drawNotice } from '../notice.ts';
import { patternOf } from '../reader/find.ts';
import type { Searchable } from '../search-prompt.ts';
import { drawRow } from './draw-row.ts';
import type { TreeModel } from './model.ts';
import { changedPaths, listingsOf, rowsOf, withDeleted, type TreeRow } from './rows.ts';

interface Search {
  readonly query: string;
  readonly stop: AbortController;
  result?: { readonly found: ReadonlyMap<string, Entry['kind']>; readonly isCut: boolean };
}

/** A query with a slash is looked for in whole paths, and any other in names. */
function testFor(query: string): (path: string) => boolean {
  const pattern = patternOf(query);
  return (path) => (query.includes('/') ? path : path.slice(path.lastIndexOf('/') + 1)).search(pattern) >= 0;
}

/** A tree's list of rows, with one of them chosen. */
export class Browser implements Searchable {
  #isChangesOnly = false;
  #search: Search | undefined;
  /** A filtered list starts with every folder unfolded. */
  readonly #foldedInFilter = new Set<string>();
  #rows: TreeRow[] | undefined;
  /** The choice stays on its path as the rows change; if that goes, it stays in its place. */
  #chosen = { at: 0, path: undefined as string | undefined };
  #top = 0;
  #height = 1;
  #followsChoice = true;

  constructor(
    private readonly view: View,
    private readonly tree: TreeModel,
    private readonly open: () => void,
  ) {}

  get chosen(): TreeRow | undefined {
    const row = this.#list()[this.#chosen.at];
    return row?.kind === 'remark' ? undefined : row;
  }

  get outcome(): string | undefined {
    const result = this.#search?.result;
    return this.#search && (result ? `${result.found.size}${result.isCut ? '+' : ''} found` : 'searching…');
  }

  get more(): string | undefined {
    const { length } = this.#list();
    return length > this.#height ? `${this.#chosen.at + 1} of ${length}` : undefined;
  }

  changed(): void {
    this.#rows = undefined;
  }

  scroll(key: string): void {
    this.next(scrollStep(key, this.#height) ?? 0);
  }

  next(step: number): void {
    this.#list();
    this.#choose(this.#chosen.at + step);
  }

  setUnfolded({ path }: TreeRow, isUnfolded: boolean): void {
    const [set, isIn] = this.#isFiltered ? [this.#foldedInFilter, !isUnfolded] : [this.tree.unfolded, isUnfolded];
    if (isIn) set.add(path);
    else set.delete(path);
    this.tree.relist();
    this.changed();
  }

  /** Folds the chosen folder, or goes to the one that holds the choice. */
  fold(): void {
    const row = this.#list()[this.#chosen.at];
    if (row?.isUnfolded) this.setUnfolded(row, false);
    else if (row?.depth) this.#choose(this.#list().findIndex(({ path }) => path === parentOf(row.path)));
  }

  toggleChangesOnly(): void {
    if (!this.tree.status && !this.#isChangesOnly) return this.view.say('Git has no changes to tell of here.');
    this.#isChangesOnly = !this.#isChangesOnly;
    this.#refilter();
    if (this.#search) this.search(this.#search.query);
  }

  search(query: string): void {
    const earlier = this.#search;
    earlier?.stop.abort();
    const search: Search = { query, stop: new AbortController(), result: earlier?.result };
    this.#search = query ? search : undefined;
    if (!query) return this.#refilter();
    const tests = { isWanted: testFor(query), isSkipped: (path: string) => isIgnored(this.tree.status, path) };
    void this.view.attempt(async () => {
      search.result = this.#isChangesOnly
        ? { found: new Map(changedPaths(this.tree.status).filter(([path]) => tests.isWanted(path))), isCut: false }
        : await findBelow(this.tree.disk, this.tree.root, tests, search.stop.signal);
      if (this.#search !== search) return;
      this.#refilter();
      this.#choose(this.#list().findIndex(({ path }) => search.result!.found.has(path)));
    });
  }

  endSearch(isKept: boolean): void {
    if (!isKept) this.search('');
  }

  /** Drops the search, or else the filter. */
  clear(): void {
    if (this.#search) this.search('');
    else if (this.#isChangesOnly) this.toggleChangesOnly();
  }

  draw(inside: Surface): void {
    const { view, tree } = this;
    const { theme } = view;
    const below = drawHeader(inside, theme, placeLabel(view, tree.disk.machine, tree.root), this.#facts());
    const problem = tree.gitProblem ? wrap(span(tree.gitProblem, theme.bad), below.cols - 2).slice(0, 2) : [];
    below.place(below.cols, problem.length, 0, 1).inset(1).lines(problem);
    const list = below.part({ rows: below.rows - problem.length });
    const rows = this.#list();
    const { at } = this.#chosen;
    this.#height = list.rows;
    if (this.#followsChoice) this.#top = Math.min(at, Math.max(this.#top, at - list.rows + 1));
    const top = (this.#top = Math.max(0, Math.min(this.#top, rows.length - list.rows)));
    rows.slice(top, top + list.rows).forEach((row, y) => drawRow(list.row(y), theme, row, tree.status, top + y === at));
    if (rows.length === 0 && tree.listing('')) drawNotice(list, theme, this.#whyEmpty());
    list.onPointer(({ kind, button, y, dy, clicks }) => {
      const row = rows[top + y];
      if (kind === 'wheel') [this.#top, this.#followsChoice] = [this.#top + dy * WHEEL_ROWS, false];
      else if (kind !== 'down' || !row) return 'pass';
      else if (clicks === 1) this.#choose(this.#list().findIndex(({ path }) => path === row.path));
      if (kind === 'down' && button !== 'left') return 'pass';
      if (kind === 'down' && clicks === (row?.kind === 'folder' ? 1 : 2)) this.open();
      return undefined;
    });
  }

  dispose(): void {
    this.#search?.stop.abort();
  }

  get #isFiltered(): boolean {
    return this.#isChangesOnly || this.#search?.result !== undefined;
  }

  #facts(): Text {
    const [{ theme }, { status }] = [this.view, this.tree];
    const count = status?.files.size ?? 0;
    const changes = this.#isChangesOnly
      ? span(`only ${counted(count, 'change')}`, theme.key)
      : count > 0 && span(`${count} changed`, theme.color('yellow'));
    const search = this.#search && truncate(span(`/${this.#search.query}`, theme.key), 16);
    return joined([search ?? (status && truncate(span(status.branch, theme.cable), 24)), changes], '  ');
  }

  #whyEmpty(): string {
    if (this.#search) return 'No name matches.';
    return this.#isChangesOnly ? 'Nothing has changed since the last commit.' : 'This folder is empty.';
  }

  /** What was chosen under one filter stays in view under the next. */
  #refilter(): void {
    this.#foldedInFilter.clear();
    if (!this.#isFiltered) for (let path = this.#chosen.path; (path &&= parentOf(path));) this.tree.unfolded.add(path);
    this.#followsChoice = true;
    this.tree.relist();
    this.changed();
  }

  #list(): TreeRow[] {
    if (this.#rows) return this.#rows;
    const { listing, status, unfolded } = this.tree;
    const rows = (this.#rows = this.#isFiltered
      ? rowsOf(
          listingsOf(this.#search?.result?.found ?? changedPaths(status)),
          (path) => !this.#foldedInFilter.has(path),
        )
      : rowsOf(withDeleted(listing, status), (path) => unfolded.has(path)));
    const at = rows.findIndex(({ path }) => path === this.#chosen.path);
    this.#chosen.at = at >= 0 ? at : Math.max(0, Math.min(this.#chosen.at, rows.length - 1));
    return rows;
  }

  #choose(wanted: number): void {
    const rows = this.#list();
    const at = Math.max(0, Math.min(wanted, rows.length - 1));
    [this.#chosen, this.#followsChoice] = [{ at, path: rows[at]?.path }, true];
  }
}
