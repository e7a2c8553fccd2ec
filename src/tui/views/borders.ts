import type { Workspace } from '../../core/canvas/model.ts';
import { dragBorder, type Side } from '../../core/canvas/tabs.ts';
import type { Surface } from '../screen/surface.ts';
import type { View } from '../view.ts';

/** Dragging a border resizes as it goes, and is stored once, when the button is let go. A double click zooms. */
export function listenOnBorders(pane: Surface, view: View, card: string): void {
  let held: { x: number; y: number; across: Side | undefined; down: Side | undefined } | undefined;
  pane.onPointer(({ kind, button, x, y, clicks }) => {
    if (kind === 'down') {
      const across = x === 0 ? 'left' : x === pane.cols - 1 ? 'right' : undefined;
      const down = y === 0 ? 'up' : y === pane.rows - 1 ? 'down' : undefined;
      if (button !== 'left' || !(across ?? down)) return 'pass';
      view.draft = undefined;
      if (clicks === 2 && down === 'up') view.zoom(!view.place.isZoomed && view.panes.length > 1);
      else if (!view.place.isZoomed) held = { x, y, across, down };
      return undefined;
    }
    if (!held || (kind !== 'drag' && kind !== 'up')) return 'pass';
    const moves = [[held.across, x - held.x] as const, [held.down, y - held.y] as const];
    const change = (workspace: Workspace) =>
      moves.reduce(
        (next, [side, cells]) => (side && cells ? dragBorder(next, card, side, cells, view.geometry.panes) : next),
        workspace,
      );
    view.draft = kind === 'drag' ? change : undefined;
    if (kind === 'up' && change(view.workspace) !== view.workspace) void view.attempt(() => view.edit(change));
    return undefined;
  });
}
