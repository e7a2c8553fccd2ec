// What keeps the cards that stand for something outside Octopus. Building it starts nothing.
import type { Card } from '../core/canvas/model.ts';
import type { Core } from '../core/core.ts';
import type { Dispose } from '../core/events.ts';
import { Portals } from './browser/portals.ts';
import { Drawings } from './draw/drawings.ts';
import { CloudAccounts } from './gcloud/accounts.ts';

export type PortalServices = ReturnType<typeof createPortalServices>;

export function createPortalServices(core: Core) {
  const portals = new Portals(core);
  const drawings = new Drawings(core);
  const clouds = new CloudAccounts(core);
  return {
    portals,
    drawings,
    clouds,
    start: (): Dispose[] => [portals.start(), clouds.start()],
    stop: (): Promise<unknown> => Promise.all([portals.stop(), drawings.stop(), clouds.stop()]),
    /** A PNG, for the kinds that have one. */
    async pictureOf(card: Card): Promise<Buffer | undefined> {
      if (card.kind === 'portal') return portals.pictureOf(card);
      if (card.kind === 'draw') return drawings.pictureOf(card.id);
      return undefined;
    },
  };
}
