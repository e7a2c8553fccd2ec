// Which messages of the bound chats are still to be answered, so that a restart neither misses nor repeats one.
import { digestOf } from '../../core/bindings/binding.ts';
import type { Records } from '../../core/store/records.ts';
import type { Followed } from '../../core/whatsapp.ts';
import type { Message } from './page-api.ts';

/** An answer that comes later than this would surprise more than it helps. */
const OLDEST_MS = 24 * 3_600_000;
/** Messages may arrive out of order, so a time alone does not tell which are new. */
const MOST_REMEMBERED = 100;

export class Backlog {
  constructor(private readonly records: Records<Followed>) {}

  /** A conversation that is new among these starts now, and the others are forgotten. */
  async follow(conversations: readonly string[]): Promise<void> {
    const ids = new Set(conversations.map((one) => digestOf(one)));
    // WhatsApp's times are whole seconds.
    const since = Math.floor(Date.now() / 1000) * 1000;
    await Promise.all([
      ...this.records.all().flatMap(({ id }) => (ids.has(id) ? [] : this.records.delete(id))),
      ...[...ids].flatMap((id) => (this.records.get(id) ? [] : this.records.put({ id, since, taken: [] }))),
    ]);
  }

  since(conversation: string): number {
    return Math.max(this.records.get(digestOf(conversation))?.since ?? Date.now(), Date.now() - OLDEST_MS);
  }

  isOpen(conversation: string, { id, at }: Message): boolean {
    const followed = this.records.get(digestOf(conversation));
    return followed !== undefined && at >= this.since(conversation) && !followed.taken.some((one) => one.id === id);
  }

  /** Before an agent gets it, so that none gets it twice. */
  async take(conversation: string, { id, at }: Message): Promise<void> {
    const followed = this.records.get(digestOf(conversation));
    if (!followed) return;
    const taken = [...followed.taken, { id, at }];
    const forgotten = taken.length > MOST_REMEMBERED ? taken.shift() : undefined;
    await this.records.put({ ...followed, taken, since: Math.max(followed.since, (forgotten?.at ?? 0) + 1) });
  }
}
