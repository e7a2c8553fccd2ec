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
/** Its axes are dots, and the rest of the screen has lines. */
const RULES: Readonly<Record<string, string>> = { '⡇': '│', '⠓': '╰', '⠒': '─' };
/** What the widget leaves of its box for a border, and the empty row under its labels. */
const SPARE = { cols: 6, rows: 3 };

/** One value for each minute, the newest last. */
export function plot(values: readonly number[], cols: number, rows: number, unit: 'whole' | 'cents'): Run[][] {
  const most = Math.max(...values);
  const isWhole = unit === 'whole' || most > 0.99;
  const top = isWhole ? Math.max(1, Math.ceil(most)) : Math.max(1, Math.ceil(most * 100)) / 100;
  // It labels only what lies below maxY, and draws everything two dots up. This puts `top` on the first row of dots.
  const dots = 4 * rows - 7;
  const maxY = (top * dots) / (dots - 2.5);
  const line = new Line({
    width: cols + SPARE.cols,
    height: rows + SPARE.rows,
    style: { ...STYLE },
    maxY,
    numYLabels: maxY / (top * 1.00001),
    wholeNumbersOnly: isWhole,
    xLabelPadding: 2,
    xPadding: 2,
    showNthLabel: values.length / (cols >= 44 ? 4 : 2),
  });
  line.emit('attach');
  line.setData({ x: values.map((_, at) => `${at - values.length}m`), y: values });
  const rowOf = (text: string) =>
    text.split('\x1b[3').map((run, at): Run => {
      const ink = (at > 0 && INKS[run[0]!]) || 'label';
      const text = (at > 0 ? run.slice(2) : run).replace(/\x1b\[4\dm/g, '');
      return { text: ink === 'axis' ? (RULES[text] ?? text) : text, ink };
    });
  return line.ctx.canvas.frame().split('\n').slice(0, rows).map(rowOf);
}
