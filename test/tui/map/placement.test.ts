import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addCard, connect } from '../../../src/core/canvas/edits.ts';
import { laidOut, movedTo, pinned, placed, placesOf } from '../../../src/core/canvas/placement.ts';
import { boundsOf, groupBlocks } from '../../../src/core/canvas/slots.ts';
import { cardOf, crowd, workspaceOf } from './charts.ts';

function distance(workspace, a: string, b: string) {
  const [one, other] = [placesOf(workspace).get(a), placesOf(workspace).get(b)];
  return Math.abs(one.x - other.x) + Math.abs(one.y - other.y);
}

const slotCount = (workspace) => new Set([...placesOf(workspace).values()].map(({ x, y }) => `${x},${y}`)).size;
const made = (workspace, name: string, beside?: string) => placed(addCard(workspace, cardOf(name)), name, beside);

test('a new card gets a slot of its own and moves no other, whatever came before', () => {
  const step = fc.tuple(fc.constantFrom('new', 'new', 'recruit', 'cable', 'move'), fc.nat(), fc.nat());
  fc.assert(
    fc.property(fc.array(step, { maxLength: 20, size: 'max' }), (steps) => {
      let workspace = workspaceOf([cardOf('first')]);
      steps.forEach(([kind, one, other], at) => {
        const [a, b] = [one, other].map((pick) => workspace.cards[pick % workspace.cards.length].id);
        const before = placesOf(workspace);
        if (kind === 'move') workspace = movedTo(workspace, a, { x: one % 5, y: other % 5 });
        else if (kind === 'cable') workspace = a === b ? workspace : connect(workspace, a, b);
        else {
          workspace = made(workspace, `card ${at}`, kind === 'recruit' ? a : undefined);
          for (const [id, slot] of before) expect(placesOf(workspace).get(id)).toEqual(slot);
        }
        expect(slotCount(workspace)).toBe(workspace.cards.length);
      });
    }),
    { numRuns: 30 },
  );
});

test('recruits land beside their maker', () => {
  const workspace = ['a', 'b', 'c'].reduce((next, name) => made(next, name, 'Lead'), workspaceOf([cardOf('Lead')]));
  expect(['a', 'b', 'c'].map((name) => distance(workspace, 'Lead', name))).toEqual([1, 1, 1]);
});

test('cards with no maker fill the shape of a screen', () => {
  const workspace = [...'abcdefghijkl'].reduce((next, name) => made(next, name), workspaceOf([]));
  expect(boundsOf([...placesOf(workspace).values()])).toEqual({ left: 0, top: 0, right: 3, bottom: 2 });
});

test('cards made one by one and cabled afterwards lie next to those they are cabled to', () => {
  const chain = [...'aieckgbhdjf'];
  const loose = chain.toSorted().reduce((next, name) => made(next, name), workspaceOf([]));
  const workspace = chain.slice(1).reduce((next, name, before) => connect(next, chain[before], name), loose);
  expect(workspace.cables.map(([a, b]) => distance(workspace, a, b))).toEqual(Array(10).fill(1));
});

test('a cable does not move cards that have their places', () => {
  const workspace = pinned(workspaceOf([...'abcdefghi'].map((name) => cardOf(name))));
  expect(placesOf(connect(workspace, 'a', 'i'))).toEqual(placesOf(workspace));
});

test('a reopened card has its old slot back, unless that was taken', () => {
  const [old, other] = [
    cardOf('old', 'note', { place: { x: 4, y: 4 } }),
    cardOf('other', 'note', { place: { x: 0, y: 0 } }),
  ];
  expect(placesOf(placed(workspaceOf([other, old]), 'old')).get('old')).toEqual({ x: 4, y: 4 });
  const crowded = placed(workspaceOf([{ ...other, place: old.place }, old]), 'old');
  expect(crowded.cards.map(({ place }) => place)).toEqual([
    { x: 4, y: 4 },
    { x: 5, y: 4 },
  ]);
});

test('stored places that clash or lie off the grid are set aside', () => {
  const places = [
    { x: 1, y: 1 },
    { x: 1, y: 1 },
    { x: 2 ** 40, y: 0 },
  ];
  const workspace = workspaceOf(places.map((place, at) => cardOf(`card ${at}`, 'note', { place })));
  expect(slotCount(workspace)).toBe(3);
  expect(boundsOf([...placesOf(workspace).values()]).right).toBeLessThan(4);
});

test('a full layout is always the same, with each group in one frame, the Maestro on top and cables short', () => {
  const workspace = laidOut(crowd(200, 400));
  const places = placesOf(workspace);
  expect(laidOut(movedTo(workspace, 'agent 1', { x: 50, y: 50 }))).toEqual(workspace);
  expect(slotCount(workspace)).toBe(200);
  expect(groupBlocks(workspace.groups, places)).toHaveLength(workspace.groups.length);
  expect(places.get('agent 0').y).toBe(boundsOf([...places.values()]).top);
  // Placed at random, a cable would be 10 slots long.
  expect(workspace.cables.reduce((sum, [a, b]) => sum + distance(workspace, a, b), 0) / 400).toBeLessThan(3.5);
});
