import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pictureHeader } from '../../../src/core/files/formats.ts';
import { decodePicture, scaled } from '../../../src/core/files/picture.ts';
import { LocalMachine } from '../../../src/core/machines/local.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

/** Red at the left and blue at the right. */
const sample = (format: string) => fs.readFileSync(path.join(import.meta.dirname, `red-blue.${format}`));

function decode(bytes: Buffer) {
  const file = writeFile(path.join(scratchDir(), 'picture'), bytes);
  const picture = { whole: () => Promise.resolve(file), bytes: bytes.length, header: pictureHeader(bytes) };
  return decodePicture(picture, new LocalMachine(), new AbortController().signal);
}

const roughly = ({ data }) => [...data].map((value) => Math.round(value / 255)).join('');
const RED_BLUE = '10010011';

const EXIF = Buffer.from(
  'ffe10022 457869660000 4d4d002a00000008 0001 011200030000000100060000 00000000'.replaceAll(' ', ''),
  'hex',
);
const turned = Buffer.concat([sample('jpg').subarray(0, 2), EXIF, sample('jpg').subarray(2)]);

test.each(['png', 'jpg', 'gif'])('a %s picture is decoded', async (format) => {
  expect(roughly(scaled(await decode(sample(format)), 2, 1))).toBe(RED_BLUE);
});

test('a photograph is turned as its camera said', async () => {
  const pixels = await decode(turned);
  expect([pixels.width, pixels.height, roughly(scaled(pixels, 1, 2))]).toEqual([16, 32, RED_BLUE]);
});

test('a damaged picture and a vast one are refused', async () => {
  await expect(decode(sample('png').subarray(0, 40))).rejects.toThrow('damaged');
  await expect(decode(sample('png').fill(0x7f, 16, 24))).rejects.toThrow('50 million pixels');
});

test('no damage to a header makes reading it throw', () => {
  fc.assert(
    fc.property(fc.nat(turned.length), fc.nat(60), fc.nat(255), (length, at, byte) => {
      pictureHeader(
        Buffer.from(turned)
          .fill(byte, at, at + 1)
          .subarray(0, length),
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
});
