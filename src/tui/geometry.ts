// Where the parts of the screen lie.
import type { Rect } from '../core/canvas/tabs.ts';
import type { Size } from '../core/machines/machine.ts';

const SIDEBAR_COLS = 26;
export const NARROWEST_WITH_SIDEBAR = 100;

export interface Geometry {
  readonly sidebar: Rect | undefined;
  readonly tabBar: Rect;
  readonly panes: Rect;
  readonly status: Rect;
}

export function geometryOf({ cols, rows }: Size, isSidebarFolded: boolean): Geometry {
  const x = isSidebarFolded || cols < NARROWEST_WITH_SIDEBAR ? 0 : SIDEBAR_COLS;
  return {
    sidebar: x > 0 ? { x: 0, y: 0, cols: x, rows: rows - 1 } : undefined,
    tabBar: { x, y: 0, cols: cols - x, rows: 1 },
    panes: { x, y: 1, cols: cols - x, rows: Math.max(0, rows - 2) },
    status: { x: 0, y: rows - 1, cols, rows: 1 },
  };
}

export const insideBorder = ({ cols, rows }: Size): Size => ({ cols: cols - 2, rows: rows - 2 });

/** A page has no border of its own, so a column is left for a rule between it and the sidebar. */
export function pageRect({ sidebar, panes, status }: Geometry): Rect {
  const rule = sidebar ? 1 : 0;
  return { x: panes.x + rule, y: 0, cols: panes.cols - rule, rows: status.y };
}
