// Undoing edits on the map. Each is taken back only where things still stand as it left them, so that what agents and
// other clients did meanwhile stays.
import { connect, disconnect, groupCards, ungroupCards } from '../../core/canvas/edits.ts';
import type { Pair, Workspace } from '../../core/canvas/model.ts';
import { placed, placesOf, withPlaces } from '../../core/canvas/placement.ts';
import { slotKey, type Slot } from '../../core/canvas/slots.ts';

interface Change<Value> {
  readonly id: string;
  readonly was: Value;
  readonly became: Value;
}

export interface Edit {
  /** As in "Undid the move". */
  readonly name: string;
  readonly moves: readonly Change<Slot>[];
  readonly groupings: readonly Change<string | undefined>[];
  readonly added: readonly Pair[];
  readonly cut: readonly Pair[];
}

const keyOf = ({ x, y }: Slot) => slotKey(x, y);

const groupsByCard = ({ groups }: Workspace) =>
  new Map(groups.flatMap(({ name, cards }) => cards.map((id) => [id, name])));

function cablesOnlyIn(one: Workspace, other: Workspace): Pair[] {
  if (one.cables === other.cables) return [];
  const others = new Set(other.cables.map((cable) => cable.toSorted().join()));
  return one.cables.filter((cable) => !others.has(cable.toSorted().join()));
}

/** Undefined if nothing that can be undone differs. */
export function editBetween(name: string, before: Workspace, after: Workspace): Edit | undefined {
  const ids = after.cards.map(({ id }) => id);
  const [oldPlaces, newPlaces] = [placesOf(before), placesOf(after)];
  const [oldGroups, newGroups] = [groupsByCard(before), groupsByCard(after)];
  const changes = {
    moves: ids
      .filter((id) => oldPlaces.has(id) && keyOf(oldPlaces.get(id)!) !== keyOf(newPlaces.get(id)!))
      .map((id) => ({ id, was: oldPlaces.get(id)!, became: newPlaces.get(id)! })),
    groupings: ids
      .filter((id) => oldGroups.get(id) !== newGroups.get(id))
      .map((id) => ({ id, was: oldGroups.get(id), became: newGroups.get(id) })),
    added: cablesOnlyIn(after, before),
    cut: cablesOnlyIn(before, after),
  };
  return Object.values(changes).some(({ length }) => length > 0) ? { name, ...changes } : undefined;
}

/** A card that has come to lie where another goes back to is given a slot nearby. */
function movedBack(workspace: Workspace, moves: Edit['moves']): Workspace {
  const places = placesOf(workspace);
  const undone = moves.filter(({ id, became }) => places.has(id) && keyOf(places.get(id)!) === keyOf(became));
  const back = new Map(undone.map(({ id, was }) => [id, was]));
  const returning = new Map(undone.map(({ id, was }) => [keyOf(was), id]));
  const inTheWay = [...places].filter(([id, slot]) => !back.has(id) && returning.has(keyOf(slot)));
  const { cards } = withPlaces(workspace, new Map([...places, ...back]));
  const isInTheWay = new Set(inTheWay.map(([id]) => id));
  const cleared = {
    ...workspace,
    cards: cards.map((card) => (isInTheWay.has(card.id) ? { ...card, place: undefined } : card)),
  };
  return inTheWay.reduce((next, [id, slot]) => placed(next, id, returning.get(keyOf(slot))), cleared);
}

export function undone(workspace: Workspace, { moves, groupings, added, cut }: Edit): Workspace {
  const ids = new Set(workspace.cards.map(({ id }) => id));
  const groups = groupsByCard(workspace);
  let next = movedBack(workspace, moves);
  for (const [a, b] of added) next = disconnect(next, a, b);
  for (const [a, b] of cut) if (ids.has(a) && ids.has(b)) next = connect(next, a, b);
  for (const { id, was, became } of groupings) {
    if (!ids.has(id) || groups.get(id) !== became) continue;
    next = was === undefined ? ungroupCards(next, [id]) : groupCards(next, [id], was);
  }
  return next;
}
