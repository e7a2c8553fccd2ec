import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import type { Journal } from '../store/journal.ts';
import type { Records } from '../store/records.ts';
import { withoutControls } from '../text.ts';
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

/** Of a longer text the end is kept, which is where an agent sums up or asks. */
const LONGEST_TEXT = 4000;

export const lastWords = (text: string): string =>
  withoutControls(
    text.length > LONGEST_TEXT ? `…${text.slice(1 - LONGEST_TEXT).replace(/^\p{Cs}/u, '')}` : text,
  ).trim();

export const newsOf = (fields: Omit<News, 'id' | 'since'>): News => ({
  ...fields,
  id: `${fields.kind} ${randomBytes(4).toString('hex')}`,
  text: lastWords(fields.text),
  since: Date.now(),
});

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
  #saved: Stored;

  constructor(
    private readonly records: Records<Stored>,
    private readonly journal: Pick<Journal, 'report'>,
  ) {
    const { news = [], seen = [], sent = [] } = records.get('all') ?? {};
    this.news = new Map(news.map((one) => [one.card, one]));
    this.seen = new Set(seen);
    this.sent = new Set(sent);
    this.#saved = this.#document();
  }

  /** Writes only if something has changed. */
  save(): void {
    const document = this.#document();
    if (isDeepStrictEqual(document, this.#saved)) return;
    this.records.put((this.#saved = document)).catch(this.journal.report);
  }

  #document(): Stored {
    return { id: 'all', news: [...this.news.values()], seen: [...this.seen], sent: [...this.sent] };
  }
}
