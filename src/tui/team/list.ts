// One row of the Agent team view, in columns as wide as the rows in sight need.
import type { Run } from '../../core/runs/run.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, padded, span, truncate, widthOf, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawChoice } from '../widgets/dialog.ts';
import { bar, budgetsOf, type Budget } from './gauges.ts';
import { workerOf, type Mission } from './listings.ts';
import { headlineOf, lookOf } from './looks.ts';
import type { Line, Row, RunRow } from './rows.ts';

const COLS = { state: 10, bar: 8, amount: 6, cost: 8 };
/** Below this there is one gauge, for the budget that is nearest its end. */
const ROOM_FOR_ALL_GAUGES = 110;
const ROOM_FOR_A_GAUGE = 60;

const cell = (text: Text, cols: number): Text => [padded(truncate(text, cols), cols), '  '];

export class Table {
  readonly #nameCols: number;
  readonly #now = Date.now();

  constructor(
    private readonly view: View,
    rows: readonly Row[],
    private readonly missions: readonly Mission[],
    private readonly cols: number,
    private readonly fold: (row: RunRow) => void,
  ) {
    this.#nameCols = Math.min(Math.floor(cols * 0.36), Math.max(14, ...rows.map((row) => widthOf(this.#name(row)))));
  }

  draw(surface: Surface, line: Line, isChosen: boolean): void {
    const { view } = this;
    const { theme } = view;
    if ('heading' in line) {
      if (!line.heading) return;
      const hasGauges = line.heading !== 'Bindings' && this.cols >= ROOM_FOR_ALL_GAUGES;
      const gauge = COLS.amount + 1 + COLS.bar;
      const titles = `${'time'.padStart(COLS.amount).padEnd(gauge)} ${'tokens'.padStart(COLS.amount).padEnd(gauge)} ${'cost'.padStart(COLS.cost)} `;
      const title = span(` ${line.heading}  ${line.count}`, { ...theme.muted, bold: true });
      return surface.spread(0, title, hasGauges && span(titles, theme.veil));
    }
    const name = cell(this.#name(line), this.#nameCols);
    if ('binding' in line) {
      const { channel, agentId, toolProfile, sandboxPolicy, priority, active } = line.binding;
      const state = active ? span('in force', theme.cable) : span('outranked', theme.muted);
      const route = [cell(state, COLS.state), `${channel} → ${agentId}`];
      const terms = span(`  ${toolProfile} · ${sandboxPolicy}`, { ...theme.muted, bold: false });
      return drawChoice(surface, theme, isChosen, [name, route, terms], span(`priority ${priority}`, theme.muted));
    }
    const { word, style } = lookOf(view, line.run);
    const assignment = workerOf(this.missions, line.run.id)?.assignment;
    const left = [name, cell(span(word, style), COLS.state), headlineOf(view, line.run, line.children, assignment)];
    drawChoice(surface, theme, isChosen, left, this.#gauges(line.run));
  }

  #name(row: Row): Text {
    const { theme } = this.view;
    if ('binding' in row) return ['  ', span('⇄ ', theme.cable), row.binding.bindingId];
    const { run, branch, children, isFolded } = row;
    const arrow = clickable(span(isFolded ? '▸ ' : '▾ ', theme.muted), () => this.fold(row));
    const card = this.view.core.canvas.card(run.card ?? '')?.name;
    const who = run.definition ?? card;
    return [
      span(branch, { ...theme.faint, bold: false }),
      children.length > 0 ? arrow : span(branch ? '─ ' : '  ', { ...theme.faint, bold: false }),
      lookOf(this.view, run).mark,
      span(` ${run.name}`, run.card ? undefined : theme.strong),
      who && who !== run.name && span(` ${who}`, { ...theme.muted, bold: false }),
    ];
  }

  #gauges(run: Run): Text {
    const { theme } = this.view;
    if (!run.startedAt || this.cols < ROOM_FOR_A_GAUGE) return undefined;
    const budgets = budgetsOf(run, this.#now);
    const amount = ({ used, share = 0 }: Budget, cols: number) =>
      span(
        (used ?? '–').padStart(cols),
        share >= 1 ? theme.bad : used ? (run.result ? theme.muted : undefined) : theme.veil,
      );
    const gauge = (budget: Budget) => [amount(budget, COLS.amount), ' ', bar(budget, COLS.bar, theme, !!run.result)];
    if (this.cols < ROOM_FOR_ALL_GAUGES)
      return gauge(budgets.reduce((most, one) => ((one.share ?? -1) > (most.share ?? -1) ? one : most)));
    return budgets.map((budget) => (budget.name === 'cost' ? amount(budget, COLS.cost) : [gauge(budget), ' ']));
  }
}
