import * as z from 'zod/mini';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import { NEWS_KINDS } from './alert.ts';

const news = z.object({
  id: z.string(),
  kind: z.enum(NEWS_KINDS),
  card: z.string(),
  color: z.enum(['amber', 'green']),
  reason: z.string(),
  text: z.string(),
  since: z.number(),
});
export type News = z.infer<typeof news>;

const stored = z.object({
  id: z.literal('all'),
  news: z.array(news),
  seen: z.array(z.string()),
  sent: z.array(z.string()),
});
type Stored = z.infer<typeof stored>;
export const ALERT_FORMAT = { folder: 'alerts', version: 1, schema: stored };

/** The part of the alerts that cannot be derived, and so is stored. */
export class AlertMemory {
  /** Unseen, by card. A card has one piece at most. */
  readonly news: Map<string, News>;
  /** The ids of the open questions that the user has seen. */
  readonly seen: Set<string>;
  /** The ids of the alerts that the user's command or webhook has had. */
  readonly sent: Set<string>;
  #saved: string;

  constructor(
    private readonly records: Records<Stored>,
    private readonly journal: Pick<Journal, 'report'>,
  ) {
    const { news = [], seen = [], sent = [] } = records.get('all') ?? {};
    this.news = new Map(news.map((one) => [one.card, one]));
    this.seen = new Set(seen);
    this.sent = new Set(sent);
    this.#saved = this.#ids();
  }

  /** Writes only if something has changed. */
  save(): void {
    const ids = this.#ids();
    if (ids === this.#saved) return;
    this.#saved = ids;
    this.records
      .put({ id: 'all', news: [...this.news.values()], seen: [...this.seen], sent: [...this.sent] })
      .catch(this.journal.report);
  }

  #ids(): string {
    return JSON.stringify([[...this.news.values()].map(({ id }) => id), [...this.seen], [...this.sent]]);
  }
}
