// DEC's sixel format, with a palette of the picture's commonest colours. Pages and drawings have few, and stay exact.
import type { Pixels } from '../../core/files/picture.ts';

const REGISTERS = 255;
const BAND = 6;
const BINS = 1 << 15;

const binAt = (data: Uint8Array, at: number) =>
  ((data[at]! >> 3) << 10) | ((data[at + 1]! >> 3) << 5) | (data[at + 2]! >> 3);

function quantized({ data }: Pixels): { palette: number[][]; registerOf: Uint8Array } {
  const [counts, sums] = [new Uint32Array(BINS), new Float64Array(BINS * 3)];
  for (let at = 0; at < data.length; at += 4) {
    const bin = binAt(data, at);
    counts[bin]!++;
    for (let channel = 0; channel < 3; channel++) sums[bin * 3 + channel]! += data[at + channel]!;
  }
  const used = [...counts.keys()].filter((bin) => counts[bin]).sort((a, b) => counts[b]! - counts[a]!);
  const colorOf = (bin: number) => [0, 1, 2].map((channel) => sums[bin * 3 + channel]! / counts[bin]!);
  // The commonest of each coarse hue comes first, so that a small red mark survives beside a photograph.
  const coarse = new Map(used.toReversed().map((bin) => [bin & 0b11000_11000_11000, bin]));
  const palette = [...new Set([...coarse.values(), ...used])].slice(0, REGISTERS).map(colorOf);
  const registerOf = new Uint8Array(BINS);
  for (const bin of used) {
    const [red = 0, green = 0, blue = 0] = colorOf(bin);
    let least = Infinity;
    palette.forEach((color, register) => {
      const gap = (color[0]! - red) ** 2 + (color[1]! - green) ** 2 + (color[2]! - blue) ** 2;
      if (gap < least) [least, registerOf[bin]] = [gap, register];
    });
  }
  return { palette, registerOf };
}

function runsOf(columns: Uint8Array): string {
  let out = '';
  for (let x = 0, end = 0; x < columns.length; x = end) {
    while (columns[end] === columns[x]) end++;
    const character = String.fromCharCode(0x3f + columns[x]!);
    if (columns[x] || end < columns.length) out += end - x > 3 ? `!${end - x}${character}` : character.repeat(end - x);
  }
  return out;
}

export function sixelOf(pixels: Pixels): string {
  const { width, height, data } = pixels;
  const { palette, registerOf } = quantized(pixels);
  const bands: string[] = [];
  for (let top = 0; top < height; top += BAND) {
    const layers: Uint8Array[] = [];
    for (let y = top; y < Math.min(height, top + BAND); y++) {
      for (let x = 0; x < width; x++)
        (layers[registerOf[binAt(data, (y * width + x) * 4)]!] ??= new Uint8Array(width))[x]! |= 1 << (y - top);
    }
    bands.push(layers.flatMap((columns, register) => `#${register}${runsOf(columns)}`).join('$'));
  }
  const colors = palette.map((color, at) => `#${at};2;${color.map((value) => Math.round(value / 2.55)).join(';')}`);
  return `\x1bP0;1q"1;1;${width};${height}${colors.join('')}${bands.join('-')}\x1b\\`;
}
