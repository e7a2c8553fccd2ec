// What a session's card has in place of a terminal.
import { until, type Events } from '../events.ts';
import type { StoredTranscript } from './transcripts/index.ts';
import { MAIN_PART } from './wire.ts';

export interface Outside {
  /** Why it is offline, while it is. */
  readonly outage: string | undefined;
  /** When its present question came up. */
  readonly askedAt: number;
  /** The start of its first prompt, and of its last words. Each is one safe line. */
  readonly gist: readonly string[];
  /** The names of its transcripts, its own first. */
  readonly parts: readonly string[];
  /** Carries the part that has grown. */
  readonly grew: Events<string>;
  /** Carries the part that starts again from nothing. */
  readonly emptied: Events<string>;
  transcript(part?: string): Promise<StoredTranscript>;
}

/** As many as a new terminal's screen has. */
const SCREEN_LINES = 40;

/** The end of its transcript as plain text, where a terminal would give its screen. */
export async function lastLines(outside: Outside, lines = SCREEN_LINES): Promise<string> {
  const { Excerpt, plainTextOf } = await import('./transcripts/index.ts');
  const { entries } = await Excerpt.last(await outside.transcript(), lines);
  return plainTextOf(entries).split('\n').slice(-lines).join('\n');
}

/** True once its last entries hold the text, or any that come after them do; false if the signal aborts first. */
export async function watchFor(outside: Outside, text: string, signal: AbortSignal): Promise<boolean> {
  const { Excerpt, plainTextOf } = await import('./transcripts/index.ts');
  const stored = await outside.transcript();
  const excerpt = await Excerpt.last(stored, SCREEN_LINES);
  if (plainTextOf(excerpt.entries.slice(-SCREEN_LINES)).includes(text)) return true;
  let [end, hasGrown] = [excerpt.end, true];
  const stops = [
    outside.grew.on(() => (hasGrown = true)),
    outside.emptied.on((part) => part === MAIN_PART && (end = 0)),
  ];
  try {
    while (await until([outside.grew], () => hasGrown, { signal })) {
      hasGrown = false;
      for await (const slice of stored.after(end)) {
        if (slice.rows.some((row) => plainTextOf(stored.entriesOf(row)).includes(text))) return true;
        if (signal.aborted) return false;
        end = slice.end;
      }
    }
    return false;
  } finally {
    for (const stop of stops) stop();
  }
}
