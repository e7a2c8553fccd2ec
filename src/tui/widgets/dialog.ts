import { keyNamed } from '../../core/store/setting-keys.ts';
import type { Key } from '../input/keys.ts';
import type { Style } from '../screen/style.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, fitting, span, type Click, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';

/** Unless told otherwise, a click on it presses the key, if it names just one. */
export type Hint = readonly [key: string, label: string, click?: Click];

/** Has the keyboard until it closes. Esc closes any of them, and the leader still works. */
export interface Dialog {
  readonly isClosed: boolean;
  /** For the status line. */
  readonly hints: readonly Hint[];
  draw(screen: Surface, theme: Theme): void;
  /** A key `isLone` when it came by itself, as from a finger: not in a burst, and not typed ahead. */
  key(key: Key, isLone: boolean): void;
  paste?(text: string): void;
  /** Asked on Esc. True if it has left an inner step, and stays open. */
  back?(): boolean;
  /** Esc and the leader are keys like any other to it. */
  readonly takesEveryKey?: boolean;
  /** Work that holds keys back is waiting for it, so it gets them all the same. */
  readonly isAwaited?: boolean;
  dispose?(): void;
}

export const hintText = ([key, label, click]: Hint, theme: Theme): Text =>
  clickable([span(key, theme.key), span(` ${label}`, theme.muted)], click ?? keyNamed(key));

export const hintsText = (hints: readonly Hint[], theme: Theme, cols: number): Text =>
  fitting(
    hints.map((hint) => hintText(hint, theme)),
    '  ',
    cols,
  );

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Panel {
  readonly title: string;
  readonly aside?: Text;
  /** The size of its inside, where there is room. */
  readonly cols: number;
  readonly rows: number;
  readonly hints?: readonly Hint[];
  readonly style?: Style;
  readonly onClick?: () => void;
  /** As `Surface.place` takes them. */
  readonly across?: number;
  readonly down?: number;
  /** In place of those: where its corner goes, as far as there is room. */
  readonly at?: Point;
}

/** The border and a margin, on both sides together. */
const SIDES = 4;

export const panelCols = (screen: Surface, wanted: number): number =>
  Math.max(1, Math.min(wanted, screen.cols - SIDES));

/** Draws a box over whatever is there, and gives its inside. */
export function drawPanel(screen: Surface, theme: Theme, panel: Panel): Surface {
  const { title, aside, cols, rows, hints = [], style = theme.accent, across = 0.5, down = 0.35 } = panel;
  const margin = screen.rows >= rows + 6 && rows > 0 ? 1 : 0;
  const size = { cols: Math.min(cols + SIDES, screen.cols), rows: Math.min(rows + 2 + 2 * margin, screen.rows) };
  const corner = panel.at && {
    x: Math.min(panel.at.x, screen.cols - size.cols),
    y: Math.min(panel.at.y, screen.rows - size.rows),
  };
  const outer = (
    corner ? screen.part({ ...corner, ...size }) : screen.place(size.cols, size.rows, across, down)
  ).fill();
  outer.onPointer(({ kind, dy }) => {
    if (kind === 'down') panel.onClick?.();
    if (dy !== 0) outer.press?.(dy < 0 ? 'Up' : 'Down');
  });
  const inside = outer.box({
    style,
    title: span(` ${title} `, { ...style, bold: true }),
    aside: aside && [' ', aside, ' '],
    footer: hints.length > 0 && [' ', hintsText(hints, theme, outer.cols - 6), ' '],
  });
  return inside.inset(1, margin);
}

/** One row of a list. The mark tells the chosen one where there are no colours. */
export function drawChoice(row: Surface, theme: Theme, isChosen: boolean, left: Text, right?: Text): void {
  row
    .fill(isChosen ? theme.selected : {})
    .spread(0, [span(isChosen ? '▌' : ' ', theme.accent), left], right && [right, ' ']);
}

/** The first row to show of a list, so that row `at` is in view and, where it can be, in the middle. */
export const scrolledTo = (at: number, length: number, rows: number): number =>
  Math.max(0, Math.min(at - Math.floor(rows / 2), length - rows));
