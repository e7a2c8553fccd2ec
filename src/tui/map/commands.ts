import { group, type ViewCommand } from '../command.ts';
import type { View } from '../view.ts';

/** Keys that are typed while the map loads wait for it. */
const toggle = (view: View) =>
  view.holdAsked.emit(view.attempt(async () => (await import('./page.ts')).toggleMap(view)));

export const MAP_COMMANDS: readonly ViewCommand[] = group('Go', 'leader', [
  ['map', ['m'], 'map', toggle, { hint: 'map' }],
]);
