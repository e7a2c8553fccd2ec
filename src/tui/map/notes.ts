// A link's tags in plain words, for outputs that are not drawn.
import type { Card } from '../../core/canvas/model.ts';
import type { Chart } from './chart.ts';
import { ageOf, lockBetween, type Link } from './links.ts';

/** What holds on a link for calls from one of its cards to the other. */
export function notesOn(chart: Chart, link: Link, from: Card, to: Card): string[] {
  const lock = link.hasCable && !chart.statusOf(to).guest && lockBetween(from, to);
  const waits = link.waits
    .filter((wait) => wait.from === from.id)
    .map(({ kind, id, since }) => `${kind === 'request' ? `#${id}` : 'approve'} ${ageOf(chart.now - since).text}`);
  return [...waits, ...(lock ? [`[${lock}]`] : []), ...(link.isPaused ? ['paused'] : [])];
}
