// How a run's state reads. As with cards, each has a shape as well as a colour.
import type { Run } from '../../core/runs/run.ts';
import { oneLine } from '../../core/text.ts';
import type { Style } from '../screen/style.ts';
import { joined, span, spinner, type Span, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { ALERT_MARK, DONE_MARK, workSpinner } from '../views/labels.ts';

export interface Look {
  readonly mark: Span;
  readonly word: string;
  readonly style: Style;
}

const GIST = 200;

export const gist = (text: string): string => oneLine(text.slice(0, GIST));

export function lookOf({ core, theme }: View, run: Run): Look {
  const look = (mark: string | Span, word: string, style: Style) => ({
    mark: typeof mark === 'string' ? span(mark, style) : mark,
    word,
    style,
  });
  switch (core.runs.stateOf(run)) {
    case 'queued':
      return look('◌', 'queued', theme.muted);
    case 'working':
      return look(run.card ? workSpinner(theme) : '●', 'working', theme.color('coral'));
    case 'checking':
      return look(spinner(theme.cable), 'checking', theme.cable);
    case 'waiting':
      return look(ALERT_MARK, 'needs you', theme.alert);
    case 'done':
      return run.result?.verified
        ? look(DONE_MARK, 'verified', theme.good)
        : look('?', 'unverified', theme.color('yellow'));
    case 'failed':
      return look('✕', 'failed', theme.bad);
    case 'limit':
      return look('■', 'over limit', theme.bad);
    case 'killed':
      return look('✕', 'killed', theme.muted);
  }
}

/** How many are in each state, as `✓ 2 verified` or just `✓ 2`. */
export function tallyOf(view: View, runs: readonly Run[], form: 'words' | 'marks'): Text[] {
  const counts = new Map<string, { look: Look; count: number }>();
  for (const run of runs) {
    const look = lookOf(view, run);
    counts.set(look.word, { look, count: (counts.get(look.word)?.count ?? 0) + 1 });
  }
  const order = [
    'needs you',
    'working',
    'checking',
    'queued',
    'verified',
    'unverified',
    'failed',
    'over limit',
    'killed',
  ];
  return order.flatMap((word) => {
    const { look, count } = counts.get(word) ?? {};
    return look ? [[look.mark, span(` ${count}${form === 'words' ? ` ${word}` : ''}`, look.style)]] : [];
  });
}

/** The one thing most worth knowing about it. */
export function headlineOf(view: View, run: Run, children: readonly Run[], task = run.task.text): Text {
  const { core, theme } = view;
  const plain = (text: string, style = theme.muted) => span(gist(text), { ...style, bold: false });
  const question = core.runs.waitsFor(run);
  if (question !== undefined) return plain(question, theme.alert);
  const isCutShort = run.result?.status === 'limit' || run.result?.status === 'killed';
  if (!run.card && children.length > 0 && !isCutShort) return joined(tallyOf(view, children, 'marks'), '  ');
  return plain(run.result ? (run.result.reason ?? run.result.text) : task);
}
