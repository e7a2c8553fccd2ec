// When each of a run's children was at work, on one time axis: what ran side by side, and what it all waited for.
import type { Run } from '../../core/runs/run.ts';
import { padded, span, truncate, widthOf, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { duration } from './gauges.ts';
import { lookOf } from './looks.ts';

const MOST_LANES = 32;
const LONGEST_NAME = 16;

/** Each line is drawn for the width that it gets. With many children, the newest are shown. */
export function lanesOf(view: View, children: readonly Run[]): ((cols: number) => Text)[] {
  const { theme } = view;
  const now = Date.now();
  const lanes = children
    .flatMap((run) => (run.startedAt ? { run, from: run.startedAt, to: run.result?.at ?? now } : []))
    .slice(-MOST_LANES);
  if (lanes.length < 2) return [];
  const start = Math.min(...lanes.map(({ from }) => from));
  const length = Math.max(1000, ...lanes.map(({ to }) => to - start));
  const nameCols = Math.min(LONGEST_NAME, Math.max(...lanes.map(({ run }) => widthOf(run.name)))) + 1;
  const trackIn = (cols: number) => Math.max(2, cols - nameCols - 2);
  const drawn = lanes.map(({ run, from, to }) => (cols: number): Text => {
    const [track, { mark, style }] = [trackIn(cols), lookOf(view, run)];
    const left = Math.min(track - 1, Math.round(((from - start) / length) * track));
    const right = Math.min(track, Math.max(left + 1, Math.round(((to - start) / length) * track)));
    const idle = (count: number) => span('·'.repeat(Math.max(0, count)), theme.faint);
    const name = padded(truncate(run.name, nameCols - 1), nameCols);
    return [name, idle(left), span('━'.repeat(right - Math.max(0, left)), style), idle(track - right), ' ', mark];
  });
  const axis = (cols: number) =>
    span(`${' '.repeat(nameCols)}0${duration(length).padStart(trackIn(cols) - 1)}`, theme.muted);
  return [...drawn, axis];
}
