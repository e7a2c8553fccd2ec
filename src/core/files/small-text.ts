// A text file that people write by hand.
import fs from 'node:fs';

const LARGEST_FILE = 1_000_000;

/** Undefined if it is not there. */
export function readSmallFile(file: string): string | undefined {
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  if (!stats?.isFile()) return undefined;
  if (stats.size > LARGEST_FILE) throw new Error('it is over 1 MB');
  const bytes = fs.readFileSync(file);
  // PowerShell writes UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}
