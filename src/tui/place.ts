import type { Tab, Workspace } from '../core/canvas/model.ts';
import { cardsIn, tabOf } from '../core/canvas/tabs.ts';

/** Where a client is in a workspace. Tabs and cards come and go under it, so it remembers where it has been. */
export interface Place {
  readonly tab?: string;
  /** The cards that have had the focus, newest first. */
  readonly recent: readonly string[];
  readonly isZoomed: boolean;
}

export const NOWHERE: Place = { recent: [], isZoomed: false };
const REMEMBERED = 100;

export const latestOf = (place: Place, cards: readonly string[]): string | undefined =>
  place.recent.find((card) => cards.includes(card)) ?? cards[0];

export function movedTo(place: Place, tab: Tab, card: string): Place {
  if (place.tab === tab.id && place.recent[0] === card) return place;
  const recent = [card, ...place.recent.filter((other) => other !== card)].slice(0, REMEMBERED);
  return { tab: tab.id, recent, isZoomed: false };
}

/** The focus follows its card; if that has lost its pane, it goes back within the tab, or else to an earlier tab. */
export function settled(place: Place, workspace: Workspace): Place {
  const tab =
    tabOf(workspace, place.recent[0] ?? '') ??
    workspace.tabs.find(({ id }) => id === place.tab) ??
    tabOf(
      workspace,
      latestOf(
        place,
        workspace.tabs.flatMap(({ layout }) => cardsIn(layout)),
      ) ?? '',
    );
  return tab ? movedTo(place, tab, latestOf(place, cardsIn(tab.layout))!) : NOWHERE;
}
