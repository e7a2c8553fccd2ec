// A line chart by blessed-contrib, as rows of text. The build makes this file into dist/plot.cjs.
/// <reference types="./line.d.ts" />
import Line from 'blessed-contrib/lib/widget/charts/line.js';

export interface Run {
  readonly text: string;
  readonly ink: 'line' | 'axis' | 'label';
}

/** The widget knows only the basic colours, so three of them stand for our styles. */
const STYLE = { line: 'red', baseline: 'green', text: 'yellow' };
const INKS: Readonly<Record<string, Run['ink']>> = { 1: 'line', 2: 'axis' };
/** What the widget leaves of its box for a border, and the empty row under its labels. */
const SPARE = { cols: 6, rows: 3 };

/** One value for each minute, the newest last. */
export function plot(values: readonly number[], cols: number, rows: number, unit: 'whole' | 'cents'): Run[][] {
  const step = unit === 'whole' ? 1 : 0.01;
  const top = Math.max(1, Math.ceil(Math.max(...values) / step)) * step;
  // It labels only what lies below maxY, so the top of the scale is put just under that.
  const maxY = top * 1.1;
  const line = new Line({
    width: cols + SPARE.cols,
    height: rows + SPARE.rows,
    style: { ...STYLE },
    maxY,
    numYLabels: maxY / top,
    wholeNumbersOnly: false,
    xLabelPadding: 2,
    xPadding: 2,
    showNthLabel: values.length / (cols >= 44 ? 4 : 2),
  });
  line.emit('attach');
  line.setData({ x: values.map((_, at) => `${at - values.length}m`), y: values });
  const rowOf = (text: string) =>
    text.split('\x1b[3').map((run, at): Run => {
      const ink = (at > 0 && INKS[run[0]!]) || 'label';
      return { text: (at > 0 ? run.slice(2) : run).replace(/\x1b\[4\dm/g, ''), ink };
    });
  return line.ctx.canvas.frame().split('\n').slice(0, rows).map(rowOf);
}
