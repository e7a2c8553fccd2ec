import type { Board } from '../../../../portals/draw/board.ts';
import type { Point } from '../../../../portals/draw/element.ts';
import type { Surface } from '../../../screen/surface.ts';

export interface Showing {
  readonly board: Board;
  readonly chosen: string | undefined;
  /** Something is being moved, so the rest must keep still. */
  readonly isMoving: boolean;
}

/** A way to show a drawing in a pane. Cells count from the corner of the surface, and may be fractions. */
export interface Projection {
  /** Arrows for the sides on which there is more to see. */
  readonly more: string;
  draw(surface: Surface, showing: Showing): void;
  pointAt(x: number, y: number): Point;
  cellOf(point: Point): Point;
  /** The element that a click there means. */
  idAt(x: number, y: number): string | undefined;
  pan(cols: number, rows: number): void;
  /** Nearer or further by a step; 0 goes back to the size that suits the pane. */
  zoom(step: -1 | 0 | 1): void;
}

/** Keeps a window on a length: in the middle if all fits, and else not past the ends. */
export const within = (start: number, room: number, low: number, high: number): number =>
  high - low <= room ? (low + high - room) / 2 : Math.max(low, Math.min(start, high - room));

export const sidesWithMore = (left: boolean, up: boolean, down: boolean, right: boolean): string =>
  [left && '←', up && '↑', down && '↓', right && '→'].filter(Boolean).join('');
