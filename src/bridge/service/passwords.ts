import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import type { PasswordHash } from '../../core/accounts/account.ts';
import { Limiter } from '../../core/limiter.ts';
import { Refused } from './refusal.ts';

/** One of the settings that OWASP's Password Storage Cheat Sheet holds equal. It takes 32 MB. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const KEY_BYTES = 32;
/** A few seconds' worth. Strangers cannot take the places that are kept for a user's familiar addresses. */
const MOST_WAITING = { strangers: 16, inAll: 24 };

interface Asker {
  readonly signal: AbortSignal;
  readonly isFamiliar?: boolean;
}

const fresh = () => ({ ...COST, salt: randomBytes(16).toString('base64') });

export class Passwords {
  /** scrypt shares Node's four threads with every write to disk, so it gets only one. */
  readonly #thread = new Limiter(1);
  #waiting = 0;

  async hash(password: string, asker: Asker): Promise<PasswordHash> {
    const terms = fresh();
    return { ...terms, key: (await this.#derive(password, terms, asker)).toString('base64') };
  }

  /** With no hash it takes just as long, so that time does not tell which users exist. */
  async matches(password: string, hash: PasswordHash | null | undefined, asker: Asker): Promise<boolean> {
    const key = await this.#derive(password, hash ?? fresh(), asker);
    return !!hash && timingSafeEqual(key, Buffer.from(hash.key, 'base64'));
  }

  async #derive(password: string, { N, r, p, salt }: Omit<PasswordHash, 'key'>, asker: Asker): Promise<Buffer> {
    if (this.#waiting >= MOST_WAITING[asker.isFamiliar ? 'inAll' : 'strangers'])
      throw new Refused(429, 'Too many people are signing in. Try again in 5 s.', 5);
    const derive = () =>
      new Promise<Buffer>((resolve, reject) =>
        // Keyboards differ in how they spell an accented letter.
        scrypt(password.normalize('NFKC'), salt, KEY_BYTES, { N, r, p, maxmem: 256 * N * r }, (error, key) =>
          error ? reject(error) : resolve(key),
        ),
      );
    this.#waiting++;
    return this.#thread.run(derive, asker.signal).finally(() => this.#waiting--);
  }
}
