// Decoding and scaling pictures.
import { createRequire } from 'node:module';
import { Failure } from '../failure.ts';
import type { Machine } from '../machines/machine.ts';
import { capture } from './capture.ts';
import type { PictureHeader } from './formats.ts';

/** Four bytes for each pixel: red, green and blue, each already multiplied by the alpha that follows. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
}

const MOST = { pixels: 50e6, bytes: 64e6 };
/** Several pixels for each half cell of the largest pane, to take the mean of. */
const KEPT_SIDE = 800;
const TIMEOUT_MS = 20_000;

/** In a process of its own, since a native decoder may crash on a damaged file and takes much memory for a large one. */
const DECODER = `
const [, resvg, file, svg] = process.argv;
const drawing = svg.replace('CONTENT', require('fs').readFileSync(file || 0, 'base64'));
const options = { font: { loadSystemFonts: false }, logLevel: 'off' };
process.stdout.write(new (require(resvg).Resvg)(drawing, options).render().pixels);`;

/** By Exif orientation, the matrix that turns a square of side 1 about its centre. */
const TURNS = ['', '1 0 0 1', '-1 0 0 1', '-1 0 0 -1', '1 0 0 -1', '0 1 1 0', '0 1 -1 0', '0 -1 -1 0', '0 -1 1 0'];

/** As it is to be seen. */
export const uprightSize = ({ width, height, orientation }: PictureHeader): [number, number] =>
  orientation >= 5 && orientation <= 8 ? [height, width] : [width, height];

/** `whole` gives the picture's path on this machine, or its content. */
export async function decodePicture(
  { whole, bytes, header }: { whole: () => Promise<string | Buffer>; bytes: number; header: PictureHeader },
  machine: Machine,
  signal: AbortSignal,
): Promise<Pixels> {
  if (header.width * header.height > MOST.pixels || bytes > MOST.bytes) {
    const limits = `${MOST.pixels / 1e6} million pixels and ${MOST.bytes / 1e6} MB`;
    throw new Failure('failed', `This picture is too large to show: the limits are ${limits}.`);
  }
  const scale = Math.min(1, KEPT_SIDE / Math.max(header.width, header.height));
  const [width = 1, height = 1] = uprightSize(header).map((side) => Math.max(1, Math.round(side * scale)));
  const stretched = 'preserveAspectRatio="none"';
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="-.5 -.5 1 1" ${stretched}>` +
    `<image x="-.5" y="-.5" width="1" height="1" transform="matrix(${TURNS[header.orientation] || TURNS[1]} 0 0)" ` +
    `${stretched} ${scale === 1 ? 'image-rendering="optimizeSpeed"' : ''} href="data:image/${header.format};base64,CONTENT"/></svg>`;
  const resvg = createRequire(import.meta.url).resolve('@resvg/resvg-js');
  const source = await whole();
  const [file, input] = typeof source === 'string' ? [source] : ['', source];
  const launch = { file: process.execPath, args: ['-e', DECODER, resvg, file, svg], dir: '/', env: {} };
  const limits = { mostBytes: width * height * 4, timeoutMs: TIMEOUT_MS, signal, name: 'Reading the picture', input };
  const { output } = await capture(machine, launch, limits);
  // The rasterizer leaves out a picture that it cannot read.
  if (output.length < limits.mostBytes || output.equals(Buffer.alloc(output.length)))
    throw new Failure('failed', 'This picture is damaged, or wholly transparent.');
  return { width, height, data: output };
}

/** Each new pixel is the mean of those that it covers. */
export function scaled(from: Pixels, width: number, height: number): Pixels {
  const data = new Uint8Array(width * height * 4);
  function covered(at: number, count: number, side: number): [number, number] {
    const start = Math.floor((at * side) / count);
    return [start, Math.max(start + 1, Math.floor(((at + 1) * side) / count))];
  }
  for (let y = 0; y < height; y++) {
    const [top, bottom] = covered(y, height, from.height);
    for (let x = 0; x < width; x++) {
      const [left, right] = covered(x, width, from.width);
      for (let channel = 0; channel < 4; channel++) {
        let sum = 0;
        for (let row = top; row < bottom; row++)
          for (let col = left; col < right; col++) sum += from.data[(row * from.width + col) * 4 + channel]!;
        data[(y * width + x) * 4 + channel] = Math.round(sum / ((bottom - top) * (right - left)));
      }
    }
  }
  return { width, height, data };
}
