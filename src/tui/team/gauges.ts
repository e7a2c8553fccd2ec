// What a run has spent of each budget.
import { dollars } from '../../core/runs/limits.ts';
import type { Run } from '../../core/runs/run.ts';
import { span, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';

export interface Budget {
  readonly name: 'time' | 'tokens' | 'cost';
  /** Undefined when no program has said. */
  readonly used: string | undefined;
  readonly limit: string | undefined;
  /** Of the limit, where both are known. */
  readonly share: number | undefined;
}

const NEARLY_SPENT = 0.8;

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const pair = (large: number, unit: string, small: number) =>
    `${large}${unit}${small > 0 ? String(small).padStart(2, '0') : ''}`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? pair(minutes, 'm', seconds % 60) : pair(Math.floor(minutes / 60), 'h', minutes % 60);
}

function compact(count: number): string {
  const step = Math.min(3, Math.floor(Math.log10(Math.max(1, count)) / 3));
  const scaled = count / 1000 ** step;
  return `${scaled < 10 ? Math.floor(scaled * 10) / 10 : Math.floor(scaled)}${['', 'k', 'M', 'G'][step]}`;
}

export function budgetsOf({ limits, usage, startedAt, result }: Run, now: number): Budget[] {
  const budget = (name: Budget['name'], show: (amount: number) => string, used?: number, limit?: number): Budget => ({
    name,
    used: used === undefined ? undefined : show(used),
    limit: limit === undefined ? undefined : show(limit),
    share: used === undefined || !limit ? undefined : used / limit,
  });
  const cost = budget('cost', dollars, usage.costUsd, limits.costUsd);
  return [
    budget(
      'time',
      duration,
      startedAt ? (result?.at ?? now) - startedAt : 0,
      limits.minutes && limits.minutes * 60_000,
    ),
    budget('tokens', compact, usage.tokens, limits.tokens),
    usage.isCostPartial && cost.used ? { ...cost, used: `${cost.used}+` } : cost,
  ];
}

/** In half cells. What is spent and what is left differ in weight, so it reads without colour too. */
export function bar({ share }: Budget, cols: number, theme: Theme, isOver: boolean): Text {
  if (share === undefined) return ' '.repeat(cols);
  const halves = Math.min(2 * cols, Math.max(Number(share > 0), Math.round(2 * cols * share)));
  const filled = '━'.repeat(halves >> 1) + (halves % 2 ? '╸' : '');
  const calm = isOver ? theme.muted : theme.accent;
  const style = share >= 1 ? theme.bad : share >= NEARLY_SPENT && !isOver ? theme.alert : calm;
  return [span(filled, style), span('─'.repeat(cols - filled.length), { ...theme.faint, bold: false })];
}
