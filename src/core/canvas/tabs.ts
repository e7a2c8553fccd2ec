// Tabs and splits, as pure functions. A card is in one pane at most.
import { hideCard } from './edits.ts';
import type { Layout, Tab, Workspace } from './model.ts';
import { randomId } from './names.ts';

export type Direction = 'row' | 'column';
export type Side = 'left' | 'right' | 'up' | 'down';

export interface Rect {
  readonly x: number;
  readonly y: number;
  readonly cols: number;
  readonly rows: number;
}

export interface Pane extends Rect {
  readonly card: string;
}

type Split = Exclude<Layout, { card: string }>;
type Share = { readonly layout: Layout; readonly share: number };

/** The least that resizing leaves of a pane, borders included. */
const SMALLEST = { row: 8, column: 3 };

export const cardsIn = (layout: Layout): string[] =>
  'card' in layout ? [layout.card] : [...cardsIn(layout.first), ...cardsIn(layout.second)];

export const tabOf = (workspace: Workspace, card: string): Tab | undefined =>
  workspace.tabs.find(({ layout }) => cardsIn(layout).includes(card));

const changeLayout = (workspace: Workspace, card: string, change: (layout: Layout) => Layout): Workspace => ({
  ...workspace,
  tabs: workspace.tabs.map((tab) =>
    cardsIn(tab.layout).includes(card) ? { ...tab, layout: change(tab.layout) } : tab,
  ),
});

const exists = (workspace: Workspace, card: string) => workspace.cards.some(({ id }) => id === card);

/** Gives a card a tab of its own, unless it has a pane already. */
export const openInTab = (workspace: Workspace, card: string): Workspace =>
  tabOf(workspace, card) || !exists(workspace, card)
    ? workspace
    : { ...workspace, tabs: [...workspace.tabs, { id: randomId(), layout: { card } }] };

/** The parts that lie in one line, however their splits nest. */
const sharesOf = (layout: Layout, direction: Direction, share = 1): Share[] =>
  'card' in layout || layout.direction !== direction
    ? [{ layout, share }]
    : [
        ...sharesOf(layout.first, direction, share * layout.ratio),
        ...sharesOf(layout.second, direction, share * (1 - layout.ratio)),
      ];

const lineOf = (shares: readonly Share[], direction: Direction): Layout =>
  shares.reduce((first, second) => {
    const share = first.share + second.share;
    return { share, layout: { direction, ratio: first.share / share, first: first.layout, second: second.layout } };
  }).layout;

/** The new pane gets an even share of its line, and the others keep their proportions. */
export function splitLayout(layout: Layout, beside: string, card: string, direction: Direction): Layout {
  const shares = sharesOf(layout, direction);
  const at = shares.findIndex(({ layout: part }) => 'card' in part && part.card === beside);
  if (at >= 0) return lineOf(shares.toSpliced(at + 1, 0, { layout: { card }, share: 1 / shares.length }), direction);
  if ('card' in layout) return layout;
  const [first, second] = [layout.first, layout.second].map((part) => splitLayout(part, beside, card, direction));
  return { ...layout, first: first!, second: second! };
}

/** Moves a card's pane, or makes one, to the right of or below another's. */
export function openBeside(workspace: Workspace, card: string, beside: string, direction: Direction): Workspace {
  if (card === beside || !tabOf(workspace, beside) || !exists(workspace, card)) return openInTab(workspace, card);
  return changeLayout(hideCard(workspace, card), beside, (layout) => splitLayout(layout, beside, card, direction));
}

const lengthOf = (area: Rect, direction: Direction) => (direction === 'row' ? area.cols : area.rows);

function halves({ direction, ratio }: Split, area: Rect): [Rect, Rect] {
  const first = Math.round(lengthOf(area, direction) * Math.min(1, Math.max(0, ratio)));
  return direction === 'row'
    ? [
        { ...area, cols: first },
        { ...area, x: area.x + first, cols: area.cols - first },
      ]
    : [
        { ...area, rows: first },
        { ...area, y: area.y + first, rows: area.rows - first },
      ];
}

export function arrange(layout: Layout, area: Rect): Pane[] {
  if ('card' in layout) return [{ ...area, card: layout.card }];
  const [first, second] = halves(layout, area);
  return [...arrange(layout.first, first), ...arrange(layout.second, second)];
}

/** The panes that touch one side of a card's. */
export function neighbours(panes: readonly Pane[], card: string, side: Side): Pane[] {
  const from = panes.find((pane) => pane.card === card);
  if (!from) return [];
  const isLeftOf = (a: Rect, b: Rect) => a.x + a.cols === b.x && a.y < b.y + b.rows && b.y < a.y + a.rows;
  const isAbove = (a: Rect, b: Rect) => a.y + a.rows === b.y && a.x < b.x + b.cols && b.x < a.x + a.cols;
  const precedes = side === 'left' || side === 'right' ? isLeftOf : isAbove;
  return panes.filter((pane) => (side === 'left' || side === 'up' ? precedes(pane, from) : precedes(from, pane)));
}

/** Undefined when the card is in no line of that direction. The innermost line is the one that changes. */
function withBorderMoved(layout: Layout, area: Rect, card: string, way: Direction, cells: number): Layout | undefined {
  if ('card' in layout) return undefined;
  const shares = sharesOf(layout, layout.direction);
  const at = shares.findIndex((part) => cardsIn(part.layout).includes(card));
  const own = shares[at]!;
  const length = lengthOf(area, layout.direction);
  const ownArea = { ...area, [layout.direction === 'row' ? 'cols' : 'rows']: length * own.share };
  const inner = withBorderMoved(own.layout, ownArea, card, way, cells);
  if (inner) return lineOf(shares.with(at, { ...own, layout: inner }), layout.direction);
  if (layout.direction !== way) return undefined;

  const border = Math.min(at, shares.length - 2);
  const [before, after] = [shares[border]!, shares[border + 1]!];
  const spare = Math.max(0, (cells < 0 ? before : after).share - SMALLEST[way] / length);
  const moved = Math.sign(cells) * Math.min(spare, Math.abs(cells) / length);
  const pair = [
    { ...before, share: before.share + moved },
    { ...after, share: after.share - moved },
  ];
  return lineOf(shares.toSpliced(border, 2, ...pair), way);
}

/** Moves the border after a card's pane, or the one before it if the pane is the last, by some cells of `area`. */
export function moveBorder(workspace: Workspace, card: string, side: Side, cells: number, area: Rect): Workspace {
  const way = side === 'left' || side === 'right' ? 'row' : 'column';
  const signed = side === 'left' || side === 'up' ? -cells : cells;
  return changeLayout(workspace, card, (layout) => withBorderMoved(layout, area, card, way, signed) ?? layout);
}
