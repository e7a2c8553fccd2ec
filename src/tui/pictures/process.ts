// Decodes, scales and encodes pictures, which takes too long for the process that echoes keys.
import { PNG } from 'pngjs';
import { messageOf } from '../../core/failure.ts';
import { scaled, type Pixels } from '../../core/files/picture.ts';
import type { Box, Order, Outcome } from './convert.ts';
import { sixelOf } from './sixel.ts';

/** Half a space, so that no underline is left between two words. */
const MARGIN = 2.5;

function decoded(png: Uint8Array): Pixels {
  const { width, height, data } = PNG.sync.read(Buffer.from(png));
  // What is transparent shows white, as in a browser.
  for (let at = 3; at < data.length; at += 4) {
    const alpha = data[at]!;
    if (alpha === 255) continue;
    for (let channel = at - 3; channel < at; channel++) data[channel] = (data[channel]! * alpha) / 255 + 255 - alpha;
    data[at] = 255;
  }
  return { width, height, data: new Uint8Array(data) };
}

/** Paints a box in its commonest colour, which is the one behind its text. Gives that colour. */
function erase({ width, height, data }: Pixels, box: Box): number {
  const words = new Uint32Array(data.buffer);
  const within = (value: number, most: number) => Math.max(0, Math.min(most, Math.round(value)));
  const [left, right] = [within(box.x - MARGIN, width), within(box.x + box.width + MARGIN, width)];
  const [top, bottom] = [within(box.y, height), within(box.y + box.height, height)];
  const counts = new Map<number, number>();
  for (let y = top; y < bottom; y += 2) {
    for (const word of words.subarray(y * width + left, y * width + right))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const [[behind] = [0xffffffff]] = [...counts].sort((a, b) => b[1] - a[1]);
  for (let y = top; y < bottom; y++) words.fill(behind, y * width + left, y * width + right);
  return ((behind & 0xff) << 16) | (behind & 0xff00) | ((behind >> 16) & 0xff);
}

function carryOut({ png, width, height, erased, isSixel }: Order): Outcome {
  const whole = decoded(png);
  const behind = erased.map((box) => erase(whole, box));
  const pixels = width === whole.width && height === whole.height ? whole : scaled(whole, width, height);
  return isSixel ? { sixel: sixelOf(pixels) } : { pixels, behind };
}

const answer = (outcome: Outcome) => process.send!(outcome, undefined, {}, () => {});

process.on('message', (order: Order) => {
  try {
    answer(carryOut(order));
  } catch (error) {
    answer({ problem: messageOf(error) });
  }
});
