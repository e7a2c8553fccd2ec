// Cuts a stretch of a stored transcript into whole units: lines, or Zstandard frames (RFC 8878) that hold lines.
import { decompress } from 'fzstd';

export interface Unit {
  readonly start: number;
  readonly end: number;
}

export interface Framing {
  /** How much is read at a time. */
  readonly stepBytes: number;
  /** The whole units in these bytes, which may start and end in the middle of one. */
  units(bytes: Buffer, startsWhole: boolean): Unit[];
  linesOf(unit: Buffer): string[];
}

/** A longer line or frame is stored, and passed over by whatever reads. */
export const LONGEST_UNIT_BYTES = 4 * 2 ** 20;

export const LINES: Framing = {
  stepBytes: 128 * 1024,
  units(bytes, startsWhole) {
    const units: Unit[] = [];
    for (let start = 0, end; (end = bytes.indexOf('\n', start) + 1) > 0; start = end) units.push({ start, end });
    return startsWhole ? units : units.slice(1);
  },
  linesOf: (unit) => [unit.toString()],
};

export const ZSTD_MAGIC = Buffer.of(0x28, 0xb5, 0x2f, 0xfd);
/** The decoder sets aside what a frame's header asks for, and each block may unpack to 128 KiB. */
const MOST_UNPACKED_BYTES = 8 * 2 ** 20;
const MOST_BLOCKS = MOST_UNPACKED_BYTES / 2 ** 17;
const MOST_LINES = 20_000;

/** Undefined if the frame is cut short, or asks for too much memory. */
function frameEnd(bytes: Buffer, start: number): number | undefined {
  const descriptor = bytes[start + 4] ?? 0;
  const isOneSegment = (descriptor & 0x20) !== 0;
  const sizeAt = start + (isOneSegment ? 5 : 6) + [0, 1, 2, 4][descriptor & 3]!;
  let at = sizeAt + [Number(isOneSegment), 2, 4, 8][descriptor >> 6]!;
  const size = bytes.subarray(sizeAt, at).reduceRight((sum, byte) => sum * 256 + byte, 0);
  const window = isOneSegment ? 0 : 2 ** (10 + ((bytes[start + 5] ?? 0) >> 3));
  if (Math.max(size, window) > MOST_UNPACKED_BYTES) return undefined;
  for (let blocks = 0; blocks < MOST_BLOCKS && at + 3 <= bytes.length; blocks++) {
    const header = bytes.readUIntLE(at, 3);
    const [isLast, isRun, length] = [header & 1, ((header >> 1) & 3) === 1, header >> 3];
    if (length > 2 ** 17) return undefined;
    at += 3 + (isRun ? 1 : length) + (isLast && descriptor & 4 ? 4 : 0);
    if (isLast) return at <= bytes.length ? at : undefined;
  }
  return undefined;
}

export const FRAMES: Framing = {
  stepBytes: 16 * 1024,
  units(bytes) {
    const units: Unit[] = [];
    for (let from = 0, start; (start = bytes.indexOf(ZSTD_MAGIC, from)) >= 0;) {
      const end = frameEnd(bytes, start);
      if (end) units.push({ start, end });
      from = end ?? start + 1;
    }
    return units;
  },
  linesOf(unit) {
    try {
      return Buffer.from(decompress(unit)).toString().split('\n', MOST_LINES);
    } catch {
      return [];
    }
  },
};
