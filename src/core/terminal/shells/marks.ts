// Marks are a private OSC: `ESC ] 7770 ; KEY ; FIELD ; … BEL`. The key is random, so output cannot pass for one.
import { randomBytes } from 'node:crypto';

export const MARK_OSC = 7770;

export const randomKey = (): string => randomBytes(6).toString('hex');

/** A mark spelled for `printf`, and for bash's prompts. */
export const markFormat = (key: string, ...fields: string[]): string =>
  `\\033]${[MARK_OSC, key, ...fields].join(';')}\\007`;

/** The fields of an escape sequence, if it is a mark with this key. */
export function markFields(sequence: string, key: string): string[] | undefined {
  const prefix = `\x1b]${MARK_OSC};${key};`;
  return sequence.startsWith(prefix) ? sequence.slice(prefix.length, -1).split(';') : undefined;
}
