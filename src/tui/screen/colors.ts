// How many colours a terminal has, and the nearest of them to any other.
import type { Environment } from '../../core/machines/machine.ts';
import { COLOR_KIND, PALETTE_16, PALETTE_256, RGB } from '../../core/terminal/cells.ts';
import { channels, paletteColor } from '../../core/terminal/palette.ts';

export type ColorDepth = 'true' | '256' | '16' | 'none';

export function colorDepthOf({ NO_COLOR, COLORTERM = '', TERM = '' }: Environment): ColorDepth {
  if (NO_COLOR || /^vt\d|-mono$/.test(TERM)) return 'none';
  if (/^(truecolor|24bit)$/i.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|foot/.test(TERM)) return 'true';
  return TERM.includes('256') ? '256' : '16';
}

function nearest(color: number, indexes: readonly number[]): number {
  const wanted = channels(color);
  const gap = (index: number) =>
    channels(paletteColor(index)).reduce((sum, value, at) => sum + (value - wanted[at]!) ** 2, 0);
  return indexes.reduce((best, index) => (gap(index) < gap(best) ? index : best));
}

function nearestOf256(color: number): number {
  const [red, green, blue] = channels(color);
  const level = (value: number) => (value < 48 ? 0 : Math.max(1, Math.round((value - 55) / 40)));
  const grey = Math.min(23, Math.max(0, Math.round(((red + green + blue) / 3 - 8) / 10)));
  return nearest(color, [16 + 36 * level(red) + 6 * level(green) + level(blue), 232 + grey]);
}

/** By hue, since by distance every soft colour is a grey. */
function nearestOf16(color: number): number {
  const values = channels(color);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (most - least < 48) return nearest(color, [0, 8, 7, 15]);
  const hue = values.reduce((bits, value, at) => bits | (Number(value > (least + most) / 2) << at), 0);
  return most > 230 ? hue + 8 : hue;
}

/** With colons, so that a terminal which does not know SGR 58 skips all of it. */
export function underlineColorParameters(color: number): string {
  if (color === 0) return '59';
  return (color & COLOR_KIND) === RGB ? `58:2::${channels(color).join(':')}` : `58:5:${color & 255}`;
}

/** The SGR parameters for a cell's colour. `base` is 30 for the foreground and 40 for the background. */
export function colorParameters(color: number, base: 30 | 40, depth: ColorDepth): string {
  const kind = color & COLOR_KIND;
  if (kind === 0) return String(base + 9);
  if (kind === RGB && depth === 'true') return `${base + 8};2;${channels(color).join(';')}`;
  const index = color & 255;
  if (kind !== PALETTE_16 && depth !== '16')
    return `${base + 8};5;${kind === PALETTE_256 ? index : nearestOf256(color)}`;
  const basic = kind === RGB ? nearestOf16(color) : index < 16 ? index : nearestOf16(paletteColor(index));
  return String(basic < 8 ? base + basic : base + 52 + basic);
}
