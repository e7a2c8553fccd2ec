import type { Card } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { cardsIn } from '../../core/canvas/tabs.ts';
import { showCardMenu } from '../actions/card.ts';
import { openWaitingIn, showGroupMenu } from '../actions/groups.ts';
import { showWorkspaceMenu } from '../actions/workspaces.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, span, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { scrolledTo, type Point } from '../widgets/dialog.ts';
import {
  cardLabel,
  changesLabel,
  lockLabel,
  machineLabel,
  marksOf,
  membersOf,
  pulseOf,
  stateMark,
  workspaceLabel,
  type Group,
} from './labels.ts';

const MOST_WORKSPACES = 5;
const WHEEL_ROWS = 2;

/** A card, a group's heading, or an empty line. */
type Row = Card | Group | undefined;

const isCard = (row: Row): row is Card => row !== undefined && 'kind' in row;
const foldKey = ({ workspace }: View, { name }: Group) => `${workspace.id} ${name}`;

function rowsOf(view: View): Row[] {
  const { cards, groups } = view.workspace;
  const grouped = new Set(groups.flatMap((group) => group.cards));
  const shownOf = (group: Group) => (view.foldedGroups.has(foldKey(view, group)) ? [] : membersOf(view, group));
  const rows = [
    ...cards.filter(({ id }) => !grouped.has(id)),
    ...groups.flatMap((group) => [undefined, group, ...shownOf(group)]),
  ];
  return rows[0] ? rows : rows.slice(1);
}

function listen(line: Surface, click: () => void, showMenu: (at: Point) => void): void {
  line.onPointer(({ kind, button, report }) => (kind === 'down' && button === 'right' ? showMenu(report) : 'pass'));
  line.onClick(click);
}

/** For each row, its piece of the cable that runs down the margin from the focused card to those that it reaches. */
function cablePieces({ workspace, card }: View, rows: readonly Row[]): (y: number) => string {
  const ends = new Set<Row>(card ? [card, ...cabledTo(workspace, card.id)] : []);
  const [first, last] = [rows.findIndex((row) => ends.has(row)), rows.findLastIndex((row) => ends.has(row))];
  return (y) => {
    if (first === last || y < first || y > last) return '  ';
    return y === first ? '╭─' : y === last ? '╰─' : ends.has(rows[y]) ? '├─' : '│ ';
  };
}

function drawGroup(line: Surface, view: View, group: Group, margin: Text): void {
  const { theme, foldedGroups } = view;
  const key = foldKey(view, group);
  const isFolded = foldedGroups.has(key);
  const cards = membersOf(view, group);
  const fold = () => foldedGroups.delete(key) || foldedGroups.add(key);
  const style = { ...theme.muted, bold: true };
  listen(
    line,
    () => openWaitingIn(view, group) || fold(),
    (at) => showGroupMenu(view, group, at),
  );
  line.spread(
    0,
    [margin, clickable(span(isFolded ? '▸ ' : '▾ ', style), fold), span(group.name, style)],
    [marksOf(view, cards) ?? (isFolded && span(`${cards.length}`, theme.muted)), ' '],
  );
}

function drawCards(list: Surface, view: View): void {
  const { theme, workspace, sidebarScroll } = view;
  const focused = view.currentCard;
  const rows = rowsOf(view);
  const piece = cablePieces(view, rows);
  const hasPane = new Set(workspace.tabs.flatMap(({ layout }) => cardsIn(layout)));
  const within = (row: number) => Math.max(0, Math.min(row, rows.length - list.rows));
  const isScrolled = sidebarScroll && sidebarScroll.card === focused?.id;
  let first = isScrolled
    ? within(sidebarScroll.first)
    : scrolledTo(focused ? rows.indexOf(focused) : 0, rows.length, list.rows);
  const end = Math.min(rows.length, first + list.rows);
  const scroll = (by: number) => (view.sidebarScroll = { first: (first = within(first + by)), card: focused?.id });
  const more = (arrow: string, hidden: readonly Row[], pages: number) =>
    clickable(span(`${arrow} ${hidden.filter(isCard).length} more`, theme.muted), () =>
      scroll(pages * (list.rows - 2)),
    );
  list.onWheel((step) => scroll(step * WHEEL_ROWS));

  for (let at = first; at < end; at++) {
    const row = rows[at];
    const isFocused = row !== undefined && row === focused;
    const line = list.row(at - first).fill(isFocused ? theme.selected : {});
    const margin = [span(isFocused ? '▌' : ' ', theme.accent), span(piece(at), theme.cable)];
    if (at === first && first > 0) line.write(3, 0, more('↑', rows.slice(0, first + 1), -1));
    else if (at === end - 1 && end < rows.length) line.write(3, 0, more('↓', rows.slice(at), 1));
    else if (isCard(row)) {
      const label = cardLabel(view, row, hasPane.has(row.id) ? undefined : theme.muted);
      line.spread(
        0,
        [margin, label, ' ', machineLabel(view, row)],
        [
          changesLabel(view, view.core.worktrees.of(row.id)) ?? lockLabel(view, row),
          ' ',
          stateMark(view, row) ?? ' ',
          ' ',
        ],
      );
      const open = () => {
        // The list must keep still under the pointer.
        view.sidebarScroll = { first, card: row.id };
        void view.attempt(() => view.open(row.id));
      };
      listen(line, open, (point) => showCardMenu(view, row, point));
    } else if (row) drawGroup(line, view, row, margin);
    else line.write(0, 0, margin);
  }
}

export function drawSidebar(sidebar: Surface, view: View): void {
  const { theme, core, workspace, keymap } = view;
  const inner = sidebar.part({ x: 1, cols: sidebar.cols - 2 });
  const button = (text: string, command: string) => clickable(span(text, theme.muted), keymap.clickOf(command));
  const stored = core.canvas.workspaces;
  const all = stored.includes(workspace) ? stored : [...stored, workspace];

  inner.spread(0, clickable(span('◉ octopus', theme.key), keymap.clickOf('palette')), button(' ‹', 'sidebar'));
  inner.write(0, 1, clickable(pulseOf(view), keymap.clickOf('now')));

  const first = scrolledTo(all.indexOf(workspace), all.length, MOST_WORKSPACES);
  const shown = all.slice(first, first + MOST_WORKSPACES);
  const count = all.length > shown.length && button(`${shown.length} of ${all.length}`, 'workspaces');
  inner.spread(3, button('WORKSPACES', 'workspaces'), [count, button(' +', 'new-workspace')]);
  shown.forEach((one, y) => {
    inner.spread(4 + y, workspaceLabel(view, one), marksOf(view, one.cards));
    listen(
      sidebar.row(4 + y),
      () => view.enter(one),
      (at) => showWorkspaceMenu(view, one, at),
    );
  });

  const y = 5 + shown.length;
  inner.spread(y, button('CARDS', 'find'), button(' +', 'new-card'));
  drawCards(sidebar.part({ y: y + 1 }), view);
}
