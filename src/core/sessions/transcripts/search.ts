// Finds text in a whole stored transcript: in what its entries say, and never in the JSON around that.
import type { Entry } from '../../agents/conversation.ts';
import { literally, oneLine } from '../../text.ts';
import { pacer, type StoredTranscript } from './stored.ts';

/** On each side of a match. */
const CONTEXT = 60;

export interface Match {
  readonly row: number;
  readonly entry: string;
  readonly kind: Entry['kind'];
  /** One line. */
  readonly text: string;
}

const textOf = (entry: Entry): string =>
  entry.kind === 'tool' ? [entry.subject, entry.input, entry.diff, entry.output].join('\n') : entry.text;

/** Plain text, in any case unless it has a capital. It starts beyond the row `from`; a `step` of -1 is towards older ones. */
export async function* matchesIn(
  stored: StoredTranscript,
  query: string,
  { step, from = -step * Infinity, signal }: { step: 1 | -1; from?: number; signal?: AbortSignal },
): AsyncGenerator<Match> {
  const patternOf = (text: string) => new RegExp(literally(text), query === query.toLowerCase() ? 'i' : '');
  const pattern = patternOf(query);
  // JSON writes these as they are, so a line that lacks one need not be parsed.
  const words = (query.match(/\w+/g) ?? []).map(patternOf);
  const unit = Math.max(0, Math.floor(from));
  const pace = pacer();

  async function* slices() {
    // The frame that holds `from` may have older rows too.
    const own = step < 0 && unit < from ? await stored.after(unit).next() : undefined;
    if (own?.done === false) yield own.value;
    yield* step > 0 ? stored.after(unit) : stored.before(unit);
  }

  for await (const { rows } of slices()) {
    for (const row of step > 0 ? rows : rows.toReversed()) {
      if (signal?.aborted) return;
      if ((row.at - from) * step <= 0 || !words.every((word) => word.test(row.line))) continue;
      for (const entry of stored.entriesOf(row)) {
        const text = textOf(entry);
        const at = text.search(pattern);
        if (at < 0) continue;
        const [start, end] = [Math.max(0, at - CONTEXT), at + query.length + CONTEXT];
        const line =
          entry.kind === 'tool' && pattern.test(entry.subject) && entry.subject.length < 200 && entry.subject;
        const shown = line || `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
        yield { row: row.at, entry: entry.id, kind: entry.kind, text: Buffer.from(oneLine(shown)).toString() };
        break;
      }
      await pace();
    }
  }
}
