import { isMaestro, type Card, type Workspace } from './model.ts';

export function cabledTo(workspace: Workspace, id: string): Card[] {
  const ids = new Set(workspace.cables.flatMap(([a, b]) => (a === id ? b : b === id ? a : [])));
  return workspace.cards.filter((card) => ids.has(card.id));
}

/** The cards one cable away; for a Maestro, its whole workspace, but for outside sessions that it has no cable to. */
export function inReach(workspace: Workspace, from: Card): Card[] {
  const cabled = cabledTo(workspace, from.id);
  return isMaestro(from) ? workspace.cards.filter((card) => card.kind !== 'session' || cabled.includes(card)) : cabled;
}
