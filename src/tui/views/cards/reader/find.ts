import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Range } from '../../../../core/files/lines.ts';
import { compareSpots, type Layout, type Spot, type Stretch } from './layout.ts';

/** The source is tried this much at a time, so that only blocks that may match are laid out. */
const WINDOW = 32 * 1024;
/** Keys and panes get their turn this often. */
const TURN_MS = 8;

/** Plain text, in any case unless it has a capital. */
export const patternOf = (query: string): RegExp =>
  new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), query === query.toLowerCase() ? 'gi' : 'g');

export const matchesIn = (text: string, pattern: RegExp): Range[] =>
  Array.from(text.matchAll(pattern), ({ index, 0: found }) => ({ start: index, end: index + found.length }));

/** The nearest match at or after a spot, or before it; going round at the end. */
export async function findMatch(
  layout: Layout,
  query: string,
  from: Spot,
  step: 1 | -1,
  signal: AbortSignal,
): Promise<Stretch | undefined> {
  const { document } = layout;
  const pattern = patternOf(query);
  const needed = document.isMarkup ? query.split(/[^\p{L}\p{N}]+/u).map(patternOf) : [pattern];
  function mayMatch(range: Range): boolean {
    const source = document.source(range);
    return needed.every((part) => source.search(part) >= 0);
  }
  const beyond = ({ start, end }: Range) => (step > 0 ? end : start - 1);
  let turnEnds = performance.now() + TURN_MS;

  async function scan(first: number, last: number, isWanted: (spot: Spot) => boolean) {
    let likely: Range = { start: 0, end: 0 };
    for (let at = first; (last - at) * step >= 0 && !signal.aborted;) {
      if (performance.now() > turnEnds) turnEnds = await nextTurn().then(() => performance.now() + TURN_MS);
      const range = document.around(at);
      if (at < likely.start || at >= likely.end) {
        const far = document.around(Math.max(0, Math.min(document.size - 1, at + step * WINDOW)));
        likely = { start: Math.min(range.start, far.start), end: Math.max(range.end, far.end) };
        if (!mayMatch(likely)) {
          at = beyond(likely);
          continue;
        }
      }
      const spot = (place: number) => ({ block: range.start, at: place });
      const matches = mayMatch(range) ? matchesIn(layout.make(range).text, pattern) : [];
      const found = matches.filter(({ start }) => isWanted(spot(start))).at(step > 0 ? 0 : -1);
      if (found) return { from: spot(found.start), to: spot(found.end) };
      at = beyond(range);
    }
    return undefined;
  }

  if (document.size === 0) return undefined;
  const [here, last] = [Math.min(from.block, document.size - 1), document.size - 1];
  const isAhead = (spot: Spot) => compareSpots(spot, from) >= 0 === step > 0;
  return (await scan(here, step > 0 ? last : 0, isAhead)) ?? scan(step > 0 ? 0 : last, here, () => true);
}
