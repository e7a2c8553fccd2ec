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

export const lineOf = (shares: readonly Share[], direction: Direction): Layout =>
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

/** The parts that lie in one line, each with its place. */
function partsOf(layout: Layout, area: Rect, direction: Direction): { layout: Layout; area: Rect }[] {
  if ('card' in layout || layout.direction !== direction) return [{ layout, area }];
  const [first, second] = halves(layout, area);
  return [...partsOf(layout.first, first, direction), ...partsOf(layout.second, second, direction)];
}

interface BorderMove {
  readonly card: string;
  readonly way: Direction;
  readonly cells: number;
  /** Which of a line's borders moves, given the place in it of the card's part. Border 0 follows the first part. */
  borderFor(at: number, parts: number): number;
}

/** The innermost line that has such a border is the one that changes. Undefined when none has. */
function withBorderMoved(layout: Layout, area: Rect, move: BorderMove): Layout | undefined {
  if ('card' in layout) return undefined;
  const { direction } = layout;
  const parts = partsOf(layout, area, direction);
  // In whole cells, so that no other border shifts by rounding. A part squeezed to nothing keeps a share to grow back by.
  const shares = parts.map((part) => ({ layout: part.layout, share: lengthOf(part.area, direction) || 0.4 }));
  const at = parts.findIndex((part) => cardsIn(part.layout).includes(move.card));
  const inner = withBorderMoved(parts[at]!.layout, parts[at]!.area, move);
  if (inner) return lineOf(shares.with(at, { ...shares[at]!, layout: inner }), direction);

  const border = move.borderFor(at, parts.length);
  const [before, after] = [shares[border], shares[border + 1]];
  if (direction !== move.way || !before || !after) return undefined;
  const spare = Math.max(0, (move.cells < 0 ? before : after).share - SMALLEST[direction]);
  const moved = Math.sign(move.cells) * Math.min(spare, Math.abs(move.cells));
  const pair = [
    { ...before, share: before.share + moved },
    { ...after, share: after.share - moved },
  ];
  return lineOf(shares.toSpliced(border, 2, ...pair), direction);
}

const wayOf = (side: Side): Direction => (side === 'left' || side === 'right' ? 'row' : 'column');
const isBackwards = (side: Side) => side === 'left' || side === 'up';

const withMove = (workspace: Workspace, area: Rect, move: BorderMove) =>
  changeLayout(workspace, move.card, (layout) => withBorderMoved(layout, area, move) ?? layout);

/** Moves the border after a card's pane, or the one before it if the pane is the last, by some cells of `area`. */
export const moveBorder = (workspace: Workspace, card: string, side: Side, cells: number, area: Rect): Workspace =>
  withMove(workspace, area, {
    card,
    way: wayOf(side),
    cells: isBackwards(side) ? -cells : cells,
    borderFor: (at, parts) => Math.min(at, parts - 2),
  });

/** Moves the border on one side of a card's pane. Right and down are positive. */
export const dragBorder = (workspace: Workspace, card: string, side: Side, cells: number, area: Rect): Workspace =>
  withMove(workspace, area, { card, way: wayOf(side), cells, borderFor: (at) => at - Number(isBackwards(side)) });

const evenLine = (parts: readonly Layout[], direction: Direction) =>
  lineOf(
    parts.map((layout) => ({ layout, share: 1 })),
    direction,
  );

const evened = (layout: Layout): Layout =>
  'card' in layout
    ? layout
    : evenLine(
        sharesOf(layout, layout.direction).map((part) => evened(part.layout)),
        layout.direction,
      );

/** Gives the parts of every row and column in a card's tab the same share. */
export const evenOut = (workspace: Workspace, card: string): Workspace => changeLayout(workspace, card, evened);

export function tiled(cards: readonly string[]): Layout {
  const panes = cards.map((card) => ({ card }));
  const across = Math.ceil(Math.sqrt(panes.length));
  const rows = panes.flatMap((_, at) => (at % across ? [] : evenLine(panes.slice(at, at + across), 'row')));
  return evenLine(rows, 'column');
}

function presetsOf(cards: readonly string[]): Layout[] {
  const panes = cards.map((card) => ({ card }));
  const main = panes.length > 2 ? [evenLine([panes[0]!, evenLine(panes.slice(1), 'column')], 'row')] : [];
  return [evenLine(panes, 'row'), evenLine(panes, 'column'), ...main, tiled(cards)];
}

/** In turn: side by side, stacked, one beside a stack of the others, and tiled. */
export const nextLayout = (workspace: Workspace, card: string): Workspace =>
  changeLayout(workspace, card, (layout) => {
    const presets = presetsOf(cardsIn(layout));
    const shapes = presets.map((preset) => JSON.stringify(preset));
    const shape = JSON.stringify(evened(layout));
    return presets.find((_, at) => at > shapes.indexOf(shape) && shapes[at] !== shape) ?? presets[0]!;
  });

/** Each takes the other's pane, in whatever tab. */
export function swapCards(workspace: Workspace, a: string, b: string): Workspace {
  const swapped = (layout: Layout): Layout =>
    'card' in layout
      ? { card: layout.card === a ? b : layout.card === b ? a : layout.card }
      : { ...layout, first: swapped(layout.first), second: swapped(layout.second) };
  if (!exists(workspace, a) || !exists(workspace, b)) return workspace;
  return { ...workspace, tabs: workspace.tabs.map((tab) => ({ ...tab, layout: swapped(tab.layout) })) };
}

export const moveToOwnTab = (workspace: Workspace, card: string): Workspace =>
  'card' in (tabOf(workspace, card)?.layout ?? {}) ? workspace : openInTab(hideCard(workspace, card), card);

export function moveTab(workspace: Workspace, id: string, index: number): Workspace {
  const tab = workspace.tabs.find((one) => one.id === id);
  if (!tab) return workspace;
  return { ...workspace, tabs: workspace.tabs.filter((one) => one !== tab).toSpliced(Math.max(0, index), 0, tab) };
}
