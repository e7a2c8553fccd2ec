import type { Card } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { cardsIn } from '../../core/canvas/tabs.ts';
import type { Surface } from '../screen/surface.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { scrolledTo } from '../widgets/dialog.ts';
import { cardLabel, lockLabel, pulseOf, stateMark, workspaceLabel } from './labels.ts';

const MOST_WORKSPACES = 5;

/** A card, a group's name, or an empty line. */
type Row = Card | string;

function rowsOf({ workspace: { cards, groups } }: View): Row[] {
  const grouped = new Set(groups.flatMap((group) => group.cards));
  const rows = [
    ...cards.filter(({ id }) => !grouped.has(id)),
    ...groups.flatMap((group) => ['', group.name, ...cards.filter(({ id }) => group.cards.includes(id))]),
  ];
  return rows[0] === '' ? rows.slice(1) : rows;
}

/** For each row, its piece of the cable that runs down the margin from the focused card to those that it reaches. */
function cablePieces({ workspace, card }: View, rows: readonly Row[]): (y: number) => string {
  const ends = new Set<Row>(card ? [card, ...cabledTo(workspace, card.id)] : []);
  const [first, last] = [rows.findIndex((row) => ends.has(row)), rows.findLastIndex((row) => ends.has(row))];
  return (y) => {
    if (first === last || y < first || y > last) return '  ';
    return y === first ? '╭─' : y === last ? '╰─' : ends.has(rows[y]!) ? '├─' : '│ ';
  };
}

function drawCards(list: Surface, view: View): void {
  const { theme, workspace, card: focused } = view;
  const rows = rowsOf(view);
  const piece = cablePieces(view, rows);
  const hasPane = new Set(workspace.tabs.flatMap(({ layout }) => cardsIn(layout)));
  const first = scrolledTo(focused ? rows.indexOf(focused) : 0, rows.length, list.rows);
  const end = Math.min(rows.length, first + list.rows);
  const more = (arrow: string, hidden: readonly Row[]) =>
    span(`${arrow} ${hidden.filter((row) => typeof row !== 'string').length} more`, theme.muted);

  for (let at = first; at < end; at++) {
    const row = rows[at]!;
    const line = list.row(at - first).fill(row === focused ? theme.selected : {});
    const margin = [span(row === focused ? '▌' : ' ', theme.accent), span(piece(at), theme.cable)];
    if (at === first && first > 0) line.write(3, 0, more('↑', rows.slice(0, first + 1)));
    else if (at === end - 1 && end < rows.length) line.write(3, 0, more('↓', rows.slice(at)));
    else if (typeof row === 'string') line.write(0, 0, [margin, span(row, { ...theme.muted, bold: true })]);
    else {
      const label = cardLabel(view, row, hasPane.has(row.id) ? undefined : theme.muted);
      line.spread(0, [margin, label], [lockLabel(view, row), ' ', stateMark(view, row) ?? ' ', ' ']);
    }
  }
}

export function drawSidebar(sidebar: Surface, view: View): void {
  const { theme, core, workspace } = view;
  const inner = sidebar.part({ x: 1, cols: sidebar.cols - 2 });
  const heading = (y: number, title: string, note = '') =>
    inner.spread(y, span(title, theme.muted), span(note, theme.muted));
  const stored = core.canvas.workspaces;
  const all = stored.includes(workspace) ? stored : [...stored, workspace];

  inner.write(0, 0, span('◉ octopus', theme.key));
  inner.write(0, 1, pulseOf(view, all, 'words') ?? span('○ all quiet', theme.muted));

  const first = scrolledTo(all.indexOf(workspace), all.length, MOST_WORKSPACES);
  const shown = all.slice(first, first + MOST_WORKSPACES);
  heading(3, 'WORKSPACES', all.length > shown.length ? `${shown.length} of ${all.length}` : '');
  shown.forEach((one, y) =>
    inner.spread(4 + y, workspaceLabel(view, one), one !== workspace && pulseOf(view, [one], 'marks')),
  );

  const y = 5 + shown.length;
  heading(y, 'CARDS');
  drawCards(sidebar.part({ y: y + 1 }), view);
}
