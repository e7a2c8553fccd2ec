// What the model knows of a cloud account card: its lock, and what may be stored as its project and its key.
import fs from 'node:fs';
import type { CardOf } from './canvas/model.ts';
import { Failure, messageOf } from './failure.ts';
import { clockTime, oneLine, quoted } from './text.ts';

export type CloudCard = CardOf<'cloud'>;
export type CloudLock = CloudCard['standingLock'] | 'free';

export const CLOUD_LOCK_NAMES: Record<CloudLock, string> = { ask: 'Ask', read: 'Free reading', free: 'Unlocked' };
const KEY_BYTES = 64 * 1024;

export const cloudLockOf = ({ standingLock, unlockedUntil = 0 }: CloudCard): CloudLock =>
  unlockedUntil > Date.now() ? 'free' : standingLock;

export function cloudLockText(card: CloudCard): string {
  const lock = cloudLockOf(card);
  return CLOUD_LOCK_NAMES[lock] + (lock === 'free' ? ` until ${clockTime(card.unlockedUntil!)}` : '');
}

/** An id or a number. Old ones have a domain in front, as in `example.com:shop`. */
export function projectNamed(text: string): string {
  if (/^([a-z\d.-]{1,253}:)?[a-z\d][a-z\d-]{0,62}$/.test(text)) return text;
  throw new Failure('usage', `${quoted(text)} is not a project's id, which has lower-case letters, digits and dashes.`);
}

/** Whom a service account's key, or a federation's credential file, signs in as. */
export function accountOfKey(file: string): string {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile() || stats.size > KEY_BYTES)
      throw new Error(`it is not a file of at most ${KEY_BYTES / 1024} kB`);
    const key = parsed(new TextDecoder().decode(fs.readFileSync(file)));
    if (typeof key?.type !== 'string') throw new Error('it is not JSON with a "type"');
    const impersonated = /(?<![^/])([^/]+):generateAccessToken$/.exec(
      String(key.service_account_impersonation_url),
    )?.[1];
    return oneLine(typeof key.client_email === 'string' ? key.client_email : (impersonated ?? key.type)).slice(0, 200);
  } catch (error) {
    throw new Failure('failed', `${file} cannot be read as Google credentials: ${messageOf(error)}.`);
  }
}

/** The parser's own message would quote the key. */
function parsed(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text) as Record<string, unknown> | null;
  } catch {
    return null;
  }
}
