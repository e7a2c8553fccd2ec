// Changes to a workspace, as pure functions.
import { Failure } from '../failure.ts';
import { quoted } from '../text.ts';
import type { Card, Layout, Pair, Workspace } from './model.ts';
import { checkedName, sameName, unusedName } from './names.ts';
import { cabledTo } from './reach.ts';

export const MOST_CARDS = 1000;
const CLOSED_KEPT = 100;

export const joins = ([first, second]: Pair, a: string, b: string): boolean =>
  (first === a && second === b) || (first === b && second === a);

export function freeName(workspace: Workspace, given: string, exceptId?: string): string {
  const name = checkedName(given);
  const holder = workspace.cards.find((card) => card.id !== exceptId && sameName(card.name, name));
  if (holder) throw new Failure('failed', `There is already a card named ${quoted(holder.name)}. Choose another name.`);
  return name;
}

export function addCard(workspace: Workspace, card: Card): Workspace {
  if (workspace.cards.length >= MOST_CARDS) {
    throw new Failure('failed', `A workspace holds at most ${MOST_CARDS} cards. Close some first.`);
  }
  return { ...workspace, cards: [...workspace.cards, { ...card, name: freeName(workspace, card.name) }] };
}

export const changeCard = <T extends Card>(workspace: Workspace, id: string, change: Partial<T>): Workspace => ({
  ...workspace,
  cards: workspace.cards.map((card) => (card.id === id ? { ...card, ...change } : card)),
});

export const renameCard = (workspace: Workspace, id: string, name: string): Workspace =>
  changeCard(workspace, id, { name: freeName(workspace, name, id) });

function layoutWithout(layout: Layout, id: string): Layout | undefined {
  if ('card' in layout) return layout.card === id ? undefined : layout;
  const [first, second] = [layoutWithout(layout.first, id), layoutWithout(layout.second, id)];
  return first && second ? { ...layout, first, second } : (first ?? second);
}

/** Takes a card's pane out of its tab; a tab left empty goes. */
export const hideCard = (workspace: Workspace, id: string): Workspace => ({
  ...workspace,
  tabs: workspace.tabs.flatMap((tab) => {
    const layout = layoutWithout(tab.layout, id);
    return layout ? { ...tab, layout } : [];
  }),
});

export function removeCard(workspace: Workspace, id: string): Workspace {
  const kept = workspace.cards.find((card) => card.id === id && (card.kind === 'note' || card.kind === 'draw'));
  const closed = kept ? [{ card: kept, cabledTo: cabledTo(workspace, id).map((other) => other.id) }] : [];
  return {
    ...ungroupCards(hideCard(workspace, id), [id]),
    cards: workspace.cards.filter((card) => card.id !== id),
    cables: workspace.cables.filter((cable) => !cable.includes(id)),
    paused: workspace.paused.filter(({ pair }) => !pair.includes(id)),
    closed: [...workspace.closed, ...closed].slice(-CLOSED_KEPT),
  };
}

/** Brings a closed card back, with those of its cables whose other end is still there. */
export function reopenCard(workspace: Workspace, id: string): Workspace {
  const entry = workspace.closed.find(({ card }) => card.id === id);
  if (!entry) return workspace;
  const card = { ...entry.card, name: unusedName(entry.card.name, workspace.cards) };
  const back = addCard({ ...workspace, closed: workspace.closed.filter((other) => other !== entry) }, card);
  const others = workspace.cards.filter((other) => entry.cabledTo.includes(other.id));
  return others.reduce((next, other) => connect(next, id, other.id), back);
}

export function connect(workspace: Workspace, a: string, b: string): Workspace {
  if (a === b) throw new Failure('usage', 'A cable joins two different cards.');
  if (workspace.cables.some((cable) => joins(cable, a, b))) return workspace;
  return { ...workspace, cables: [...workspace.cables, [a, b]] };
}

export const disconnect = (workspace: Workspace, a: string, b: string): Workspace => ({
  ...workspace,
  cables: workspace.cables.filter((cable) => !joins(cable, a, b)),
});

export const isPaused = (workspace: Workspace, a: string, b: string): boolean =>
  workspace.paused.some(({ pair }) => joins(pair, a, b));

export const pause = (workspace: Workspace, a: string, b: string, since: number): Workspace => ({
  ...workspace,
  paused: [...workspace.paused, { pair: [a, b], since }],
});

export const resume = (workspace: Workspace, a: string, b: string): Workspace => ({
  ...workspace,
  paused: workspace.paused.filter(({ pair }) => !joins(pair, a, b)),
});

export const ungroupCards = (workspace: Workspace, ids: readonly string[]): Workspace => ({
  ...workspace,
  groups: workspace.groups
    .map((group) => ({ ...group, cards: group.cards.filter((id) => !ids.includes(id)) }))
    .filter(({ cards }) => cards.length > 0),
});

/** A card is in one group at most. Cards join the group of that name if there is one. */
export function groupCards(workspace: Workspace, ids: readonly string[], given: string): Workspace {
  const existing = workspace.groups.find((group) => sameName(group.name, given));
  const group = {
    name: existing?.name ?? checkedName(given),
    cards: [...new Set([...(existing?.cards ?? []), ...ids])],
  };
  return { ...workspace, groups: [...ungroupCards(workspace, group.cards).groups, group] };
}

/** Under the name of another group, the two become one. */
export function renameGroup(workspace: Workspace, name: string, given: string): Workspace {
  const cards = workspace.groups.find((group) => group.name === name)?.cards;
  return cards ? groupCards(ungroupCards(workspace, cards), cards, given) : workspace;
}
