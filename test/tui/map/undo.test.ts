import { expect, test } from 'vitest';
import { addCard, connect, disconnect, groupCards, removeCard } from '../../../src/core/canvas/edits.ts';
import { movedTo, placesOf } from '../../../src/core/canvas/placement.ts';
import { editBetween, undone } from '../../../src/tui/map/undo.ts';
import { cardOf, workspaceOf } from './charts.ts';

const start = workspaceOf([...'abc'].map((name, x) => cardOf(name, 'note', { place: { x, y: 0 } })));

test('a card goes back even if a new one has taken its slot, and that one steps aside', () => {
  const moved = movedTo(start, 'a', { x: 5, y: 5 });
  const later = addCard(moved, cardOf('new', 'note', { place: { x: 0, y: 0 } }));
  const places = placesOf(undone(later, editBetween('the move', start, moved)));
  expect([places.get('a'), places.get('new')]).toEqual([
    { x: 0, y: 0 },
    { x: 0, y: 1 },
  ]);
});

test('a card that someone has moved or regrouped since is left as they put it', () => {
  const edited = groupCards(movedTo(start, 'a', { x: 5, y: 5 }), ['a', 'b'], 'Mine');
  const later = groupCards(movedTo(edited, 'a', { x: 7, y: 7 }), ['a'], 'Theirs');
  const back = undone(later, editBetween('it', start, edited));
  expect(placesOf(back).get('a')).toEqual({ x: 7, y: 7 });
  expect(back.groups).toEqual([{ name: 'Theirs', cards: ['a'] }]);
});

test('a cut cable does not come back to a card that was closed', () => {
  const cabled = connect(start, 'a', 'b');
  const cut = disconnect(cabled, 'a', 'b');
  expect(undone(removeCard(cut, 'b'), editBetween('the cut', cabled, cut)).cables).toEqual([]);
});
