import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hideCard } from '../../src/core/canvas/edits.ts';
import {
  arrange,
  cardsIn,
  dragBorder,
  evenOut,
  moveBorder,
  moveToOwnTab,
  neighbours,
  nextLayout,
  openBeside,
  openInTab,
  swapCards,
} from '../../src/core/canvas/tabs.ts';
import { movedTo, NOWHERE, settled } from '../../src/tui/place.ts';

const AREA = { x: 0, y: 0, cols: 120, rows: 40 };
const IDS = [...'abcdef'];
const blank = { cards: IDS.map((id) => ({ id })), tabs: [] };
const widths = (workspace) => arrange(workspace.tabs[0].layout, AREA).map(({ cols }) => cols);
const threeAcross = openBeside(openBeside(openInTab(blank, 'a'), 'b', 'a', 'row'), 'c', 'b', 'row');

test('panes split in one line share it evenly', () => {
  expect(widths(threeAcross)).toEqual([40, 40, 40]);
});

test('moving a border changes only the two panes beside it, and leaves each some room', () => {
  expect(widths(moveBorder(threeAcross, 'b', 'right', 4, AREA))).toEqual([40, 44, 36]);
  expect(widths(moveBorder(threeAcross, 'c', 'left', 4, AREA))).toEqual([40, 36, 44]);
  expect(widths(moveBorder(threeAcross, 'a', 'left', 500, AREA))).toEqual([8, 72, 40]);
  expect(widths(moveBorder(threeAcross, 'a', 'down', 4, AREA))).toEqual([40, 40, 40]);
});

test("a drag moves the very border that was taken, also where that is an outer line's", () => {
  const nested = openBeside(openBeside(threeAcross, 'd', 'a', 'column'), 'e', 'd', 'row');
  expect(widths(nested)).toEqual([40, 20, 20, 40, 40]);
  expect(widths(dragBorder(nested, 'e', 'right', 10, AREA))).toEqual([50, 25, 25, 30, 40]);
  expect(widths(dragBorder(nested, 'e', 'left', -3, AREA))).toEqual([40, 17, 23, 40, 40]);
  expect(widths(dragBorder(nested, 'a', 'left', 10, AREA))).toEqual(widths(nested));
  expect(widths(evenOut(dragBorder(nested, 'c', 'left', 9, AREA), 'a'))).toEqual(widths(nested));
});

test('the layouts follow each other and come round again', () => {
  let workspace = threeAcross;
  expect([1, 2, 3, 4].map(() => widths((workspace = nextLayout(workspace, 'a'))))).toEqual([
    [120, 120, 120],
    [60, 60, 60],
    [60, 60, 120],
    [40, 40, 40],
  ]);
});

test('neighbours are the panes that touch that side', () => {
  const panes = arrange(openBeside(threeAcross, 'd', 'b', 'column').tabs[0].layout, AREA);
  const towards = (card, side) => neighbours(panes, card, side).map((pane) => pane.card);
  expect([towards('a', 'right'), towards('d', 'up'), towards('a', 'left')]).toEqual([['b', 'd'], ['b'], []]);
});

test('when its pane goes, the focus returns to the last one used in that tab', () => {
  const workspace = openInTab(threeAcross, 'd');
  const [first, second] = workspace.tabs;
  const place = movedTo(movedTo(movedTo(NOWHERE, first, 'c'), second, 'd'), first, 'b');
  expect(settled(place, hideCard(workspace, 'b')).recent[0]).toBe('c');
});

test('after any edits, a card has one pane at most and the panes tile their tab', () => {
  const card = fc.constantFrom(...IDS);
  const edit = fc.oneof(
    card.map((id) => (workspace) => openInTab(workspace, id)),
    fc.tuple(fc.constantFrom(evenOut, nextLayout, moveToOwnTab, swapCards), card, card).map(
      ([change, a, b]) =>
        (workspace) =>
          change(workspace, a, b),
    ),
    card.map((id) => (workspace) => hideCard(workspace, id)),
    fc.tuple(card, card, fc.constantFrom('row', 'column')).map((args) => (workspace) => openBeside(workspace, ...args)),
    fc
      .tuple(card, fc.constantFrom('left', 'right', 'up', 'down'), fc.nat(200))
      .map((args) => (workspace) => moveBorder(workspace, ...args, AREA)),
  );
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 40, size: 'max' }), (edits) => {
      const { tabs } = edits.reduce((workspace, apply) => apply(workspace), blank);
      const shown = tabs.flatMap(({ layout }) => cardsIn(layout));
      expect(new Set(shown).size).toBe(shown.length);
      for (const { layout } of tabs) {
        const area = arrange(layout, AREA).reduce((sum, { cols, rows }) => sum + cols * rows, 0);
        expect(area).toBe(AREA.cols * AREA.rows);
      }
    }),
  );
});
