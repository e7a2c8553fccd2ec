import type { Card } from '../core/canvas/model.ts';
import type { Key } from './input/keys.ts';
import type { Surface } from './screen/surface.ts';
import type { View } from './view.ts';
import type { Hint } from './widgets/dialog.ts';

/** Covers the panes (a page, such as the map) or the inside of one (copy mode), and takes their keys, Esc included. */
export interface Mode {
  /** For the status line. */
  readonly hints: readonly Hint[];
  /** A few words for the pane's border, as of the last drawing. */
  readonly note?: string;
  draw(surface: Surface, view: View): void;
  /** Asked before each key. True if the mode has ended itself, and the key must go on as if there had been none. */
  yields?(key: Key): boolean;
  key(key: Key, view: View): unknown;
  paste?(text: string, view: View): void;
  dispose?(): void;
}

export interface Page extends Mode {
  /** The one that commands act on while the panes are covered. */
  readonly card?: Card;
}
