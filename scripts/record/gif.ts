// Screens as a looping GIF. Each character is drawn once, and each frame holds only the pixels that changed.
import { createRequire } from 'node:module';
import { Resvg } from '@resvg/resvg-js';
import { GifWriter } from 'omggif';
import { channels, fromChannels } from '../../src/core/terminal/palette.ts';

export interface Cell {
  readonly text: string;
  readonly fg: number;
  readonly bg: number;
  readonly isBold: boolean;
}

export interface Frame {
  readonly rows: readonly (readonly Cell[])[];
  readonly ms: number;
}

const [WIDTH, HEIGHT, MARGIN] = [9, 18, 10];
/** Of ink, from none to full. Few, so that a frame's colours fit one palette. */
const SHADES = 5;
const FONTS = ['DejaVuSansMono.ttf', 'DejaVuSansMono-Bold.ttf', 'DejaVuSans.ttf'];
const fontFiles = FONTS.map((file) => createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/${file}`));
/** For what those fonts lack. */
const LOOKALIKES = { '⎿': '└', '⏸': '‖', '⏺': '●' };

const inks = new Map<string, number[]>();

function inkOf({ text, isBold }: Cell): number[] {
  const key = `${isBold}${text}`;
  if (!inks.has(key)) {
    const style = `font-family="DejaVu Sans Mono" font-size="15" font-weight="${isBold ? 'bold' : 'normal'}"`;
    const glyph = `<text y="14" ${style}>&#${(LOOKALIKES[text] ?? text).codePointAt(0)};</text>`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">${glyph}</svg>`;
    const { pixels } = new Resvg(svg, { font: { fontFiles, loadSystemFonts: false } }).render();
    const shade = (_, at: number) => Math.round((pixels[at * 4 + 3] / 255) ** 0.8 * (SHADES - 1));
    inks.set(key, Array.from({ length: WIDTH * HEIGHT }, shade));
  }
  return inks.get(key);
}

function paint(pixels: Int32Array, width: number, cell: Cell, left: number, top: number) {
  const [fg, bg] = [channels(cell.fg), channels(cell.bg)];
  const shades = Array.from({ length: SHADES }, (_, shade) =>
    fromChannels(bg.map((value, at) => value + ((fg[at] - value) * shade) / (SHADES - 1))),
  );
  inkOf(cell).forEach(
    (shade, at) => (pixels[(top + Math.floor(at / WIDTH)) * width + left + (at % WIDTH)] = shades[shade]),
  );
}

export function gifOf(frames: readonly Frame[], background: number): Uint8Array {
  const [width, height] = [frames[0].rows[0].length * WIDTH + 2 * MARGIN, frames[0].rows.length * HEIGHT + 2 * MARGIN];
  const bytes = new Uint8Array(32 * 1024 * 1024);
  const gif = new GifWriter(bytes, width, height, { loop: 0 });
  let shown = new Int32Array(width * height).fill(-1);
  for (const { rows, ms } of frames) {
    const pixels = new Int32Array(width * height).fill(background);
    rows.forEach((row, y) =>
      row.forEach((cell, x) => paint(pixels, width, cell, MARGIN + x * WIDTH, MARGIN + y * HEIGHT)),
    );
    const differs = (color: number, at: number) => color !== shown[at];
    const [top, bottom] = [pixels.findIndex(differs), pixels.findLastIndex(differs)].map((at) =>
      Math.max(0, Math.floor(at / width)),
    );
    // The first colour is the transparent one.
    const indexes = new Map([[-1, 0]]);
    const indexed = pixels.slice(top * width, (bottom + 1) * width).map((color, at) => {
      if (!differs(color, top * width + at)) return 0;
      if (!indexes.has(color)) indexes.set(color, indexes.size);
      return indexes.get(color);
    });
    const colors = [...indexes.keys()];
    const palette = Array.from({ length: 2 ** Math.ceil(Math.log2(colors.length + 1)) }, (_, at) =>
      Math.max(0, colors[at] ?? 0),
    );
    gif.addFrame(0, top, width, bottom + 1 - top, indexed, {
      palette,
      transparent: 0,
      disposal: 1,
      delay: Math.round(ms / 10),
    });
    shown = pixels;
  }
  return bytes.subarray(0, gif.end());
}
