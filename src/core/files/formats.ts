// What a file is, by its first bytes.

/** Each pattern is over the bytes read as latin1. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^\x89PNG\r\n/, 'A PNG picture'],
  [/^\xff\xd8\xff/, 'A JPEG picture'],
  [/^GIF8[79]a/, 'A GIF picture'],
  [/^RIFF.{4}WEBP/s, 'A WebP picture'],
  [/^RIFF.{4}WAVE|^ID3[\x02-\x04]|^OggS\0|^fLaC\0/s, 'A sound'],
  [/^\0{2}..ftyp(?:hei|avif|mif)/s, 'A HEIC or AVIF picture'],
  [/^\0{2}..ftyp|^\x1aE\xdf\xa3/s, 'A video'],
  [/^%PDF-/, 'A PDF document'],
  [/^PK[\x03\x05]/, 'A zip archive'],
  [/^\x1f\x8b|^\xfd7zXZ|^\x28\xb5\x2f\xfd|^BZh\d1AY/, 'A compressed file'],
  [/^.{257}ustar[\0 ]/s, 'A tar archive'],
  [/^\x7fELF|^\xcf\xfa\xed\xfe|^\0asm/, 'A compiled program'],
  [/^SQLite format 3\0/, 'An SQLite database'],
  [/\0/, 'A binary file'],
];
/** As many as git looks at. */
const TELLING_BYTES = 8000;

/** Undefined for text. */
export function binaryKind(start: Buffer): string | undefined {
  const text = start.toString('latin1', 0, TELLING_BYTES);
  return SIGNATURES.find(([signature]) => signature.test(text))?.[1];
}

export interface PictureHeader {
  readonly format: 'png' | 'jpeg' | 'gif';
  readonly width: number;
  readonly height: number;
  /** Exif's, from 1 to 8: how a camera says that the picture must be turned. */
  readonly orientation: number;
}

function exifOrientation(tiff: Buffer): number | undefined {
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const isLittle = tiff[0] === 0x49;
  const table = tiff.length >= 8 ? view.getUint32(4, isLittle) : Infinity;
  if (table + 2 > tiff.length) return undefined;
  const end = Math.min(tiff.length, table + 2 + 12 * view.getUint16(table, isLittle));
  for (let at = table + 2; at + 12 <= end; at += 12) {
    if (view.getUint16(at, isLittle) === 0x112) return view.getUint16(at + 8, isLittle);
  }
  return undefined;
}

function jpegHeader(bytes: Buffer): PictureHeader | undefined {
  let orientation = 1;
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff;) {
    const marker = bytes[at + 1]!;
    const next = marker === 0xff ? at + 1 : at + 2 + bytes.readUInt16BE(at + 2);
    if (marker === 0xe1 && bytes.toString('latin1', at + 4, at + 8) === 'Exif')
      orientation = exifOrientation(bytes.subarray(at + 10, next)) ?? 1;
    if (marker >= 0xc0 && marker <= 0xc2)
      return { format: 'jpeg', height: bytes.readUInt16BE(at + 5), width: bytes.readUInt16BE(at + 7), orientation };
    at = next;
  }
  return undefined;
}

/** Undefined for anything but a picture of a kind that can be shown. */
export function pictureHeader(start: Buffer): PictureHeader | undefined {
  const text = start.toString('latin1', 0, 24);
  if (/^\x89PNG.{8}IHDR.{8}/s.test(text))
    return { format: 'png', width: start.readUInt32BE(16), height: start.readUInt32BE(20), orientation: 1 };
  if (/^GIF8[79]a.{4}/s.test(text))
    return { format: 'gif', width: start.readUInt16LE(6), height: start.readUInt16LE(8), orientation: 1 };
  return text.startsWith('\xff\xd8\xff') ? jpegHeader(start) : undefined;
}
