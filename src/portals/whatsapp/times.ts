// The times that `--since` and `--until` take, in this machine's time zone.
import { Failure } from '../../core/failure.ts';

const UNIT_MS: Readonly<Record<string, number>> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const ISO = /^(\d{4})-(\d\d)-(\d\d)([t ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?)?$/;

/** A day lasts until the next begins. A moment begins and ends at once. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const moment = (at: number) => (Number.isNaN(at) ? undefined : { start: at, end: at });

const dayAt = (year: number, month: number, day: number): Span => ({
  start: new Date(year, month - 1, day).getTime(),
  end: new Date(year, month - 1, day + 1).getTime(),
});

function realDay(year: number, month: number, day: number): Span | undefined {
  const date = new Date(year, month - 1, day);
  const isReal = date.getFullYear() === year && date.getMonth() === month - 1 && date.getDate() === day;
  return isReal ? dayAt(year, month, day) : undefined;
}

function read(text: string, now: Date): Span | undefined {
  const year = now.getFullYear();
  const daysAgo = ['today', 'yesterday'].indexOf(text);
  if (daysAgo >= 0) return dayAt(year, now.getMonth() + 1, now.getDate() - daysAgo);
  const ago = /^(\d{1,5})([mhdw])$/.exec(text);
  if (ago) return moment(now.getTime() - Number(ago[1]) * UNIT_MS[ago[2]!]!);
  const short = /^(\d\d?)\/(\d\d?)(?:\/(\d{4}))?$/.exec(text);
  if (short) {
    const dayIn = (year: number) => realDay(year, Number(short[2]), Number(short[1]));
    if (short[3]) return dayIn(Number(short[3]));
    return [dayIn(year), dayIn(year - 1)].find((day) => day && day.start <= now.getTime());
  }
  const iso = ISO.exec(text);
  const day = iso ? realDay(Number(iso[1]), Number(iso[2]), Number(iso[3])) : undefined;
  return day && iso?.[4] ? moment(Date.parse(text.toUpperCase().replace(' ', 'T'))) : day;
}

export function spanOf(text: string, where: string, now = new Date()): Span {
  const span = read(text.trim().toLowerCase(), now);
  if (span) return span;
  throw new Failure(
    'usage',
    `${where} must be today, yesterday, a day and month like 18/10, an age like 3h or 7d, or an ISO date; "${text.slice(0, 100)}" is none, or no real day.`,
  );
}

export function periodOf(since: Span | undefined, until: Span | undefined) {
  if (since && since.start > Date.now()) throw new Failure('usage', '--since is in the future.');
  if (since && until && since.start >= until.end) throw new Failure('usage', '--since must be before --until.');
  return { since: since?.start, until: until?.end };
}

/** As in `2026-10-18 09:30`. */
export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace('T', ' ');
}
