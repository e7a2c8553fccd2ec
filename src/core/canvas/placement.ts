// Where cards lie on the map. A card with no stored place is loose: it lies wherever suits its cables and its group,
// so that a team made card by card and cabled afterwards looks as if it had been laid out.
import { layOut } from './layout.ts';
import type { Workspace } from './model.ts';
import { boundsOf, groupBlocks, isOnGrid, slotKey, slotsIn, type Places, type Slot } from './slots.ts';

const known = new WeakMap<Workspace, Places>();

/** Of two cards that claim one slot, the older keeps it. */
function storedPlaces({ cards }: Workspace): Map<string, Slot> {
  const places = new Map<string, Slot>();
  const taken = new Set<number>();
  for (const { id, place } of cards) {
    if (!place || !isOnGrid(place) || taken.has(slotKey(place.x, place.y))) continue;
    taken.add(slotKey(place.x, place.y));
    places.set(id, place);
  }
  return places;
}

/** The cards that have a cable or a group to say where they belong. */
export const tiedCards = ({ cables, groups }: Workspace): Set<string> =>
  new Set([...cables.flat(), ...groups.flatMap(({ cards }) => cards)]);

/** Whether a slot has no card and lies in no group's frame. */
function vacancy(groups: Workspace['groups'], places: Places): (slot: Slot) => boolean {
  const framed = groupBlocks(groups, places).flatMap((block) => [...slotsIn(block)]);
  const taken = new Set([...places.values(), ...framed].map(({ x, y }) => slotKey(x, y)));
  return ({ x, y }) => !taken.has(slotKey(x, y));
}

/** The gaps among the cards, then a new column and a new row by turns, which keeps the shape of a screen. */
function* compactSlots(groups: Workspace['groups'], places: Places): Generator<Slot, never> {
  const bounds = { ...boundsOf([...places.values()]) };
  const isVacant = vacancy(groups, places);
  for (const slot of slotsIn(bounds)) if (isVacant(slot)) yield slot;
  for (;;) {
    if (bounds.right - bounds.left <= bounds.bottom - bounds.top)
      yield* slotsIn({ ...bounds, left: ++bounds.right, right: bounds.right });
    else yield* slotsIn({ ...bounds, top: ++bounds.bottom, bottom: bounds.bottom });
  }
}

/** Every card's slot. */
export function placesOf(workspace: Workspace): Places {
  if (known.has(workspace)) return known.get(workspace)!;
  const fixed = storedPlaces(workspace);
  const places = fixed.size === workspace.cards.length ? fixed : withLooseCards(workspace, fixed);
  known.set(workspace, places);
  return places;
}

/** Those with no ties come last and in order, so that a new one moves no other. */
function withLooseCards(workspace: Workspace, fixed: Places): Places {
  const tied = tiedCards(workspace);
  const cards = workspace.cards.filter(({ id }) => fixed.has(id) || tied.has(id));
  const places = new Map(layOut({ ...workspace, cards }, { fixed }));
  const slots = compactSlots(workspace.groups, places);
  for (const { id } of workspace.cards) if (!places.has(id)) places.set(id, slots.next().value);
  return places;
}

/** Stores these places. It is the same workspace if they are stored already. */
export function withPlaces(workspace: Workspace, places: Places): Workspace {
  const cards = workspace.cards.map((card) => {
    const place = places.get(card.id);
    return !place || (place.x === card.place?.x && place.y === card.place.y) ? card : { ...card, place };
  });
  return cards.some((card, at) => card !== workspace.cards[at]) ? { ...workspace, cards } : workspace;
}

/** Makes every loose card stay where it is now. */
export const pinned = (workspace: Workspace): Workspace => withPlaces(workspace, placesOf(workspace));

export const laidOut = (workspace: Workspace): Workspace => withPlaces(workspace, layOut(workspace));

/** Below it or at its sides before above it, so that a team hangs from its maker. */
function slotBeside(maker: Slot, isVacant: (slot: Slot) => boolean): Slot {
  const cost = ({ x, y }: Slot) => 1.2 * Math.abs(x - maker.x) + Math.abs(y - maker.y) + (y < maker.y ? 1.5 : 0);
  for (let reach = 2; ; reach *= 2) {
    const around = { left: maker.x - reach, top: maker.y - reach, right: maker.x + reach, bottom: maker.y + reach };
    const free = [...slotsIn(around)].filter((slot) => isOnGrid(slot) && isVacant(slot));
    if (free.length > 0) return free.reduce((best, slot) => (cost(slot) <= cost(best) ? slot : best));
  }
}

/**
 * Finds room for a card that was just added or reopened, and moves no other. It goes back to its old slot if that is
 * free, or else beside its maker. With no maker and no cable it is left loose, in the next free slot.
 */
export function placed(workspace: Workspace, id: string, beside?: string): Workspace {
  const card = workspace.cards.find((one) => one.id === id);
  const maker = beside ?? workspace.cables.find((cable) => cable.includes(id))?.find((end) => end !== id);
  if (!card || (!card.place && !maker)) return workspace;
  const places = placesOf({
    ...workspace,
    cards: workspace.cards.filter((other) => other !== card),
    cables: workspace.cables.filter((cable) => !cable.includes(id)),
  });
  const isVacant = vacancy(workspace.groups, places);
  const near = places.get(maker ?? '');
  const slot =
    card.place && isOnGrid(card.place) && isVacant(card.place)
      ? card.place
      : near
        ? slotBeside(near, isVacant)
        : compactSlots(workspace.groups, places).next().value;
  return withPlaces(workspace, new Map(places).set(id, slot));
}

/** A card that is there already takes the slot that this one leaves. */
export function movedTo(workspace: Workspace, id: string, slot: Slot): Workspace {
  const places = new Map(placesOf(workspace));
  const from = places.get(id);
  if (!from || !isOnGrid(slot)) return workspace;
  for (const [other, { x, y }] of places) if (x === slot.x && y === slot.y) places.set(other, from);
  return withPlaces(workspace, places.set(id, slot));
}
