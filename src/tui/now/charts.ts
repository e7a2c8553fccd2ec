// The strip at the foot of Now: the last hour of all the agents.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Minute } from '../../core/alerts/alert.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';
import type { Style } from '../screen/style.ts';
import type { Surface } from '../screen/surface.ts';
import { span, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import type * as Plot from './plot/plot.ts';

const MINUTES = 60;
const MINUTE_MS = 60_000;
const GAP = 3;
const LEAST_COLS = 20;

interface Series {
  readonly title: string;
  readonly style: Style;
  readonly summary: string;
  readonly values: readonly number[];
}

/** It is a bundle of its own, so that the server starts without it. */
const loadPlot = () => createRequire(import.meta.url)(path.join(PACKAGE_ROOT, 'dist/plot.cjs')) as typeof Plot;

function seriesOf({ core, theme }: View): Series[] {
  const minutes = core.alerts.lastHour();
  const byMinute = new Map(minutes.map((minute) => [Math.floor(minute.at / MINUTE_MS), minute]));
  const first = Math.floor(Date.now() / MINUTE_MS) - MINUTES + 1;
  const valuesOf = (field: keyof Minute) =>
    Array.from({ length: MINUTES }, (_, at) => byMinute.get(first + at)?.[field] ?? 0);
  const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
  const agents = (title: string, field: keyof Minute, style: Style) => {
    const values = valuesOf(field);
    const total = sum(values);
    const summary =
      total < 1
        ? `${Math.round(total * 60)} s`
        : total < 120
          ? `${Math.round(total)} min`
          : `${(total / 60).toFixed(1)} h`;
    return { title, style, values, summary };
  };
  const costs = valuesOf('costUsd');
  const cost = { title: 'Cost', style: theme.good, values: costs, summary: `$${sum(costs).toFixed(2)}` };
  return [
    agents('Working', 'working', theme.color('coral')),
    agents('Waiting', 'waiting', theme.alert),
    ...(minutes.some(({ costUsd }) => costUsd !== undefined) ? [cost] : []),
  ];
}

export class Charts {
  /** By title, the last plot and what it was made from. */
  readonly #plots = new Map<string, { of: string; rows: Plot.Run[][] }>();

  constructor(private readonly view: View) {}

  /** How many of a panel's rows the strip takes. */
  static rowsWithin(rows: number): number {
    return rows >= 28 ? 8 : rows >= 18 ? 6 : 0;
  }

  draw(strip: Surface): void {
    if (strip.rows === 0) return;
    const { theme } = this.view;
    strip.write(0, 0, span('─'.repeat(strip.cols), theme.faint));
    const all = seriesOf(this.view).slice(0, Math.floor(strip.cols / LEAST_COLS));
    const cols = Math.floor((strip.cols - 2 + GAP) / all.length) - GAP;
    all.forEach((series, at) => {
      const chart = strip.part({ x: 1 + at * (cols + GAP), cols });
      const title = span(` ${series.title} `, { ...series.style, bold: true });
      chart.write(1, 0, [title, span(`${series.summary}${cols >= 34 ? ' in the last hour' : ''} `, theme.muted)]);
      chart.part({ y: 1 }).lines(this.#plot(series, chart.cols, chart.rows - 1));
    });
  }

  #plot({ title, values, style }: Series, cols: number, rows: number): Text[] {
    const { theme } = this.view;
    const of = [cols, rows, ...values].join();
    if (this.#plots.get(title)?.of !== of)
      this.#plots.set(title, { of, rows: loadPlot().plot(values, cols, rows, title === 'Cost' ? 'cents' : 'whole') });
    const styles = { line: style, axis: theme.faint, label: theme.muted };
    return this.#plots.get(title)!.rows.map((row) => row.map(({ text, ink }) => span(text, styles[ink])));
  }
}
