// The Agent team view: every run, mission and binding, with the chosen one in full below.
import type { Card } from '../../core/canvas/model.ts';
import { Owner } from '../../core/events.ts';
import type { Run } from '../../core/runs/run.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Page } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import { fitting, span, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { hintsText, type Hint, type Point } from '../widgets/dialog.ts';
import { Menu } from '../widgets/menu.ts';
import { Pager } from '../widgets/pager.ts';
import { actionsFor, askSpawn } from './actions.ts';
import { bindingFacts, pagesOf, recordOf, storyOf } from './detail.ts';
import { Table } from './list.ts';
import { Listings } from './listings.ts';
import { lookOf, tallyOf } from './looks.ts';
import { isRow, linesOf, rowId, spaced, type Line, type Row, type RunRow } from './rows.ts';

/** Times are in seconds. */
const TICK_MS = 1000;
const STEPS: Readonly<Record<string, number>> = { Up: -1, k: -1, Down: 1, j: 1, Home: -Infinity, End: Infinity };
const READING_KEYS = ['PageUp', 'PageDown', 'Space'];
const ROOM_FOR_TWO_COLUMNS = 100;
const ROOM_FOR_GAPS = 30;

export class TeamPage implements Page {
  readonly #owner = new Owner();
  readonly #folded = new Set<string>();
  readonly #listings: Listings;
  #known: { workspace: string; runs: Run[]; lines: Line[]; rows: Row[] } | undefined;
  /** By id, so that a key meant for one run cannot reach another that has taken its place. */
  #chosenId: string | undefined;
  #first = 0;
  #pagers = [new Pager(), new Pager()] as const;
  #hidesEnded = false;
  #showsEveryWorkspace = false;
  #tick: NodeJS.Timeout | undefined;

  constructor(private readonly view: View) {
    this.#owner.own(
      view.core.runs.changed.on(() => this.#refresh()),
      () => clearTimeout(this.#tick),
    );
    this.#listings = new Listings(view, () => this.#refresh());
  }

  get card(): Card | undefined {
    const row = this.#chosen;
    return row && 'run' in row ? this.view.core.canvas.card(row.run.card ?? '') : undefined;
  }

  get hints(): Hint[] {
    return [
      ['↑↓', 'move'],
      ['←→', 'fold'],
      ['n', 'new helper'],
      ['e', this.#hidesEnded ? 'show ended' : 'hide ended'],
      ['Esc', 'leave'],
      ['w', this.#showsEveryWorkspace ? 'this workspace' : 'all workspaces'],
    ];
  }

  key(key: Key): unknown {
    const [id, row, { rows }] = [idOf(key), this.#chosen, this.#model];
    const step = STEPS[id];
    if (step) this.#choose(rows[Math.max(0, Math.min(rows.length - 1, row ? rows.indexOf(row) + step : 0))]);
    else if (id === 'Escape' || id === 'q' || id === 'C-c') this.view.page = undefined;
    else if (id === 'n') askSpawn(this.view);
    else if (id === 'e') this.#refresh(() => (this.#hidesEnded = !this.#hidesEnded));
    else if (id === 'w') this.#refresh(() => (this.#showsEveryWorkspace = !this.#showsEveryWorkspace));
    else if (READING_KEYS.includes(id)) for (const pager of this.#pagers) pager.scroll(id);
    else if (row && 'run' in row && (id === 'Left' || id === 'Right')) this.#foldTowards(row, id === 'Left');
    else
      return (
        row &&
        actionsFor(this.view, row)
          .find((action) => action.key === id)
          ?.run()
      );
    return undefined;
  }

  dispose(): void {
    this.#owner.dispose();
  }

  draw(page: Surface): void {
    const { view } = this;
    const { theme } = view;
    const { runs } = this.#model;
    const lines = page.rows > ROOM_FOR_GAPS ? spaced(this.#model.lines) : this.#model.lines;
    void this.#listings.read();
    const tally = tallyOf(
      view,
      runs.filter(({ card }) => card),
      page.cols >= ROOM_FOR_TWO_COLUMNS ? 'words' : 'marks',
    );
    const place = this.#showsEveryWorkspace ? 'all workspaces' : view.workspace.name;
    const title = [span(' Agent team ', { ...theme.accent, bold: true }), span(`${place} `, theme.muted)];
    const aside = tally.length > 0 && [' ', fitting(tally, '  ', page.cols - 30), ' '];
    const inside = page.box({ style: theme.accent, title, aside }).inset(1, Number(page.rows > ROOM_FOR_GAPS));
    if (lines.length === 0) return this.#drawEmpty(inside);
    const listRows = Math.min(lines.length + Number(inside.rows > 24), Math.ceil(inside.rows * 0.55));
    this.#drawList(inside.part({ rows: listRows }), lines);
    if (this.#chosen) this.#drawDetail(inside.part({ y: listRows }), this.#chosen);
    // Only an open run has a clock that moves.
    if (runs.some(({ result }) => !result)) this.#tick ??= setTimeout(() => this.#onTick(), TICK_MS);
  }

  get #model() {
    const { core, workspace } = this.view;
    if (this.#known?.workspace === workspace.id) return this.#known;
    const runs = core.runs.all().filter((run) => this.#showsEveryWorkspace || run.workspace === workspace.id);
    const lines = linesOf(
      this.#hidesEnded ? runs.filter(({ result }) => !result) : runs,
      this.#listings.bindings,
      this.#folded,
    );
    const rows = lines.filter(isRow);
    this.#chosenId ??= rows[0]?.id;
    return (this.#known = { workspace: workspace.id, runs, lines, rows });
  }

  get #chosen(): Row | undefined {
    return this.#model.rows.find(({ id }) => id === this.#chosenId);
  }

  #refresh(change?: () => unknown): void {
    change?.();
    this.#known = undefined;
    this.view.changed.emit();
  }

  #onTick(): void {
    this.#tick = undefined;
    this.view.changed.emit();
  }

  #choose(row: Pick<Row, 'id'> | undefined): void {
    if (!row || row.id === this.#chosenId) return;
    this.#chosenId = row.id;
    this.#pagers = [new Pager(), new Pager()];
  }

  #fold(row: RunRow): void {
    this.#choose(row);
    this.#refresh(() => this.#folded.delete(row.id) || this.#folded.add(row.id));
  }

  #foldTowards(row: RunRow, isLeft: boolean): void {
    if (row.children.length > 0 && row.isFolded !== isLeft) this.#fold(row);
    else if (isLeft && row.branch) this.#choose({ id: rowId(row.run.parent) });
  }

  #showMenu(row: Row, at: Point): void {
    const items = actionsFor(this.view, row).map(({ key, label, run }) => ({
      key: key === 'Enter' ? 'o' : key,
      label: `${label.charAt(0).toUpperCase()}${label.slice(1)}`,
      run: () => void this.view.attempt(run),
    }));
    if (items.length > 0)
      this.view.dialog = new Menu('run' in row ? row.run.name : row.binding.bindingId, items, '', at);
  }

  #drawList(list: Surface, lines: readonly Line[]): void {
    const { theme } = this.view;
    const chosen = this.#chosen;
    const room = lines.length > list.rows ? list.rows - 1 : lines.length;
    const at = chosen ? lines.indexOf(chosen) : this.#first;
    // It scrolls only when it must, so that rows keep still under the pointer.
    this.#first = Math.max(0, at - room + 1, Math.min(this.#first, at - 1, lines.length - room));
    const shown = lines.slice(this.#first, this.#first + room);
    const table = new Table(this.view, shown.filter(isRow), this.#listings.missions, list.cols, (row) =>
      this.#fold(row),
    );
    list.onWheel((step) => list.press?.(step < 0 ? 'Up' : 'Down'));
    shown.forEach((line, y) => {
      if (isRow(line))
        list.row(y).onPointer(({ kind, button, clicks, report }) => {
          if (kind !== 'down') return 'pass';
          const wasChosen = line.id === this.#chosenId;
          this.#choose(line);
          if (button === 'right') this.#showMenu(line, report);
          else if (clicks === 2 && wasChosen) list.press?.('Enter');
          return undefined;
        });
      table.draw(list.row(y), line, line === chosen);
    });
    const more = (arrow: string, hidden: Line[]) =>
      hidden.some(isRow) && `${arrow} ${hidden.filter(isRow).length} more  `;
    const beyond = [more('↑', lines.slice(0, this.#first)), more('↓', lines.slice(this.#first + room))];
    list.write(3, room, span(beyond.filter(Boolean).join(''), theme.muted));
  }

  #drawDetail(area: Surface, row: Row): void {
    const { view } = this;
    const { theme } = view;
    const body = area.inset(1).part({ y: area.rows > 14 ? 2 : 1 });
    const columns =
      'run' in row
        ? [storyOf(view, row, this.#listings.missions), recordOf(view, row.run)]
        : [bindingFacts(view, row.binding)];
    const isSplit = columns.length > 1 && body.cols >= ROOM_FOR_TWO_COLUMNS;
    const x = Math.floor(body.cols * 0.58);
    const parts = isSplit ? [body.part({ cols: x - 3 }), body.part({ x })] : [body];
    parts.forEach((part, at) => {
      const pager = this.#pagers[at]!;
      pager.draw(part, pagesOf(view, isSplit ? columns[at]! : columns.flat()));
      part.onWheel((step) => pager.scroll(step < 0 ? 'Up' : 'Down'));
    });
    for (let y = 0; isSplit && y < body.rows; y++) body.write(x - 2, y, span('│', theme.faint));

    const hasMore = this.#pagers.slice(0, parts.length).some(({ more }) => more);
    const actions = actionsFor(this.view, row).map(({ key, label }): Hint => [key, label]);
    const hints: Hint[] = hasMore ? [...actions, ['PgDn', 'more', 'PageDown']] : actions;
    area.write(0, 0, span('─'.repeat(area.cols), theme.faint));
    area
      .inset(2)
      .spread(0, this.#titleOf(row), hints.length > 0 && [' ', hintsText(hints, theme, area.cols - 22), ' ']);
  }

  #titleOf(row: Row): Text {
    const { theme } = this.view;
    if ('binding' in row) return span(` ${row.binding.bindingId} `, theme.strong);
    const { word, style } = lookOf(this.view, row.run);
    return [span(` ${row.run.name} `, theme.strong), span(`run ${row.run.id} `, theme.muted), span(`${word} `, style)];
  }

  #drawEmpty(area: Surface): void {
    const { theme } = this.view;
    const ways = [
      ['n', 'start a helper on a task'],
      ['octopus team up FILE --run', "give out a team file's tasks"],
      ['octopus missions create', 'put several workers on one outcome'],
    ] as const;
    const block = area.place(64, ways.length + 2);
    block.centre(0, span(this.#hidesEnded ? 'Nothing is running.' : 'No runs yet.', theme.strong));
    ways.forEach(([how, what], y) =>
      block.write(0, y + 2, [span(how.padStart(26), theme.key), span(`  ${what}`, theme.muted)]),
    );
    block.row(2).onClick('n');
  }
}
