import { isMaestro, type Card, type Workspace } from './model.ts';

export function cabledTo(workspace: Workspace, id: string): Card[] {
  const ids = new Set(workspace.cables.flatMap(([a, b]) => (a === id ? b : b === id ? a : [])));
  return workspace.cards.filter((card) => ids.has(card.id));
}

/** The cards one cable away; for a Maestro, its whole workspace. */
export const inReach = (workspace: Workspace, from: Card): Card[] =>
  isMaestro(from) ? workspace.cards : cabledTo(workspace, from.id);
