import { BOLD, DIM, INVERSE, ITALIC, PALETTE_16, RGB, STRIKETHROUGH, UNDERLINE } from '../../core/terminal/cells.ts';

/** Colours come from `rgb` or `basic`; left out, they are those of the surface, and at last the terminal's own. */
export interface Style {
  readonly fg?: number;
  readonly bg?: number;
  readonly bold?: boolean;
  readonly dim?: boolean;
  readonly italic?: boolean;
  readonly underline?: boolean;
  readonly strike?: boolean;
  readonly inverse?: boolean;
}

export const rgb = (color: number): number => RGB | color;
export const basic = (index: number): number => PALETTE_16 | index;

export const foregroundWord = ({ fg = 0, bold, underline, strike, inverse }: Style): number =>
  fg | (bold ? BOLD : 0) | (underline ? UNDERLINE : 0) | (strike ? STRIKETHROUGH : 0) | (inverse ? INVERSE : 0);

export const backgroundWord = ({ bg = 0, dim, italic }: Style): number => bg | (dim ? DIM : 0) | (italic ? ITALIC : 0);
