// A picture in half blocks: each cell is two pixels, one above the other, which makes them about square.
import { scaled, type Pixels } from '../../../core/files/picture.ts';
import { channels, fromChannels } from '../../../core/terminal/palette.ts';
import { colorDepthOf } from '../../screen/colors.ts';
import { rgb } from '../../screen/style.ts';
import type { Surface } from '../../screen/surface.ts';
import type { Glyph } from '../../screen/text.ts';
import { isLight } from '../../screen/theme.ts';
import type { View } from '../../view.ts';

/** For a terminal with no colours or no blocks, from least ink to most. */
const SHADES = ' .:-=+*#%@';
/** What shows through a transparent picture when the terminal's background is not known. */
const GREY = 0x808080;

export function rowsOf(pixels: Pixels, behind: number, isPlain: boolean): Glyph[][] {
  const { width, height, data } = pixels;
  function colorAt(x: number, y: number): number {
    const at = (y * width + x) * 4;
    const showing = 1 - data[at + 3]! / 255;
    return fromChannels(channels(behind).map((value, channel) => Math.min(255, data[at + channel]! + value * showing)));
  }
  function glyphAt(x: number, y: number): Glyph {
    const [upper, lower] = [colorAt(x, y), y + 1 < height ? colorAt(x, y + 1) : undefined];
    if (!isPlain)
      return { text: '▀', width: 1, style: { fg: rgb(upper), bg: lower === undefined ? lower : rgb(lower) } };
    const light = [...channels(upper), ...channels(lower ?? upper)].reduce((sum, value) => sum + value) / (6 * 256);
    const shade = Math.floor(light * SHADES.length);
    return { text: SHADES.at(behind !== GREY && isLight(behind) ? -1 - shade : shade)!, width: 1 };
  }
  return Array.from({ length: Math.ceil(height / 2) }, (_, row) =>
    Array.from({ length: width }, (_, x) => glyphAt(x, row * 2)),
  );
}

export class Picture {
  #drawn: { key: string; rows: Glyph[][] } | undefined;

  constructor(private readonly pixels: Pixels) {}

  draw(surface: Surface, { theme, env, core, workspace }: View): void {
    const { pixels } = this;
    const fit = Math.min(surface.cols / pixels.width, (surface.rows * 2) / pixels.height);
    // A small one grows by whole steps, so that its pixels stay even.
    const scale = fit > 1 ? Math.floor(fit) : fit;
    const [width = 1, height = 1] = [pixels.width, pixels.height].map((side) => Math.max(1, Math.round(side * scale)));
    const isPlain = colorDepthOf(env) === 'none' || core.settings.of(workspace).ascii;
    const behind = theme.selected.bg ?? GREY;
    const key = [width, height, behind, isPlain].join();
    if (this.#drawn?.key !== key) this.#drawn = { key, rows: rowsOf(scaled(pixels, width, height), behind, isPlain) };
    surface.place(width, this.#drawn.rows.length).lines(this.#drawn.rows);
  }
}
