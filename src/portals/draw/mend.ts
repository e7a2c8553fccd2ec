// After changes from two sources were put together, as by an undo from under later steps, makes the drawing whole again.
import { isDeepStrictEqual } from 'node:util';
import type { Board } from './board.ts';
import { boxOf, ENDS, endsOf, isShape, pathOf, type Element } from './element.ts';
import { laid, trimmed } from './geometry/arrows.ts';
import { overflows } from './geometry/labels.ts';
import { beyond, GAP } from './geometry/outline.ts';

const ownersOf = (element: Element) => [element.containerId, ...endsOf(element)].flatMap((id) => id ?? []);
const formOf = (element: Element | undefined) => element && [boxOf(element), element.points, element.text];

/** Labels whose owners are gone go too, and every binding is known at both its ends. */
function mendBindings(board: Board, ids: ReadonlySet<string>): void {
  const isOrphan = ({ id, containerId }: Element) =>
    containerId && !board.get(containerId) && (ids.has(containerId) || ids.has(id));
  board.remove([...[...ids].filter((id) => !board.has(id)), ...board.live.filter(isOrphan).map(({ id }) => id)]);
  for (const { id } of board.live.filter((one) => [one.id, ...ownersOf(one)].some((other) => ids.has(other)))) {
    const element = board.get(id)!;
    const lost = ENDS.filter((end) => element[end] && !board.get(element[end].elementId));
    board.put({
      ...element,
      ...Object.fromEntries(lost.map((end) => [end, null])),
      ...(element.boundElements && { boundElements: element.boundElements.filter((bound) => board.has(bound.id)) }),
    });
    for (const owner of ownersOf(element)) board.bind(owner, element);
  }
}

/** Mends what touches `ids`. A label or arrow that lies with its shapes as in one of the `sources` is left alone. */
export function mend(board: Board, ids: ReadonlySet<string>, sources: readonly (readonly Element[])[]): void {
  mendBindings(board, ids);
  const known = sources.map((elements) => new Map(elements.map((one) => [one.id, one])));
  const touched = new Set(ids);
  function isMixed(element: Element): boolean {
    const party = [element.id, ...ownersOf(element)];
    const isAsIn = (source: Map<string, Element>) =>
      party.every((id) => isDeepStrictEqual(formOf(source.get(id)), formOf(board.get(id))));
    return party.some((id) => touched.has(id)) && !known.some(isAsIn);
  }

  for (const label of board.live.filter((one) => board.get(one.containerId) && isMixed(one))) {
    const owner = board.get(label.containerId)!;
    if (isShape(owner) && overflows(label, owner)) touched.add(board.fit(owner.id).id);
    else board.placeLabel(owner);
  }

  const astray = new Set<string>();
  for (const arrow of board.live.filter((one) => one.points?.length && isMixed(one))) {
    const ends = endsOf(arrow).map((id) => board.get(id));
    if (ends.every((shape, side) => !shape || Math.abs(beyond(shape, pathOf(arrow).at(-side)!) - GAP) < 2)) continue;
    const path = trimmed(arrow, ends);
    if (path) board.placeLabel(board.put(laid(arrow, path, ends)));
    else astray.add(arrow.id);
  }
  board.follow(new Map(), astray);
}
