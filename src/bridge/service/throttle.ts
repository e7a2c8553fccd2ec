import { createHmac, randomBytes } from 'node:crypto';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { Refused } from './refusal.ts';

const WINDOW_SECONDS = 60;
/** Keys share this many counters, which bounds the memory. Nobody outside can tell which keys share one. */
const COUNTERS = 2 ** 14;

const perMinute = (points: number) => new RateLimiterMemory({ points, duration: WINDOW_SECONDS });

/** Limits the attempts to sign in and to register. */
export class Throttle {
  readonly #salt = randomBytes(16);
  readonly #byAddress = perMinute(30);
  // These two count only failures. A single address cannot use up a name's.
  readonly #byNameAndAddress = perMinute(5);
  readonly #byName = perMinute(20);

  /**
   * Counts an attempt, or refuses it. Gives what to call if it succeeds.
   * From an address that is `familiar` to that user, what strangers have tried elsewhere does not count.
   */
  async admit(address: string, name: string, isFamiliar = false): Promise<() => Promise<unknown>> {
    const failures: [RateLimiterMemory, number][] = [[this.#byNameAndAddress, this.#counter(name, address)]];
    if (!isFamiliar) failures.push([this.#byName, this.#counter(name)]);
    for (const [limiter, key] of [[this.#byAddress, this.#counter(address)] as const, ...failures]) {
      await limiter.consume(key).catch(({ msBeforeNext }: RateLimiterRes) => {
        const seconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
        throw new Refused(429, `Too many attempts. Try again in ${seconds} s.`, seconds);
      });
    }
    return () => Promise.all(failures.map(([limiter, key]) => limiter.reward(key)));
  }

  #counter(...key: string[]): number {
    return createHmac('sha256', this.#salt).update(JSON.stringify(key)).digest().readUInt32BE() % COUNTERS;
  }
}
