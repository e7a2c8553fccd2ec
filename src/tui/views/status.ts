import { hintsFor, keyOf, scopeOf } from '../commands.ts';
import type { Surface } from '../screen/surface.ts';
import { span, wrap } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { hintsText, hintText, type Hint } from '../widgets/dialog.ts';
import { leaderOf } from './labels.ts';

const MOST_MESSAGE_ROWS = 4;

/** The keys that apply now. Help keeps its place however narrow the line is. */
export function drawStatus(line: Surface, view: View): void {
  const { theme, dialog, leader, core } = view;
  const taker = dialog ?? view.mode;
  if (taker && !leader) return void line.write(1, 0, hintsText(taker.hints, theme, line.cols - 2));

  const scope = scopeOf(view);
  const bare = leader || view.isStarting ? [] : hintsFor(scope);
  const pressing: Hint[] = [
    ...(core.alerts.list().length > 0 ? [[keyOf('next-alert'), 'needs you'] as const] : []),
    ...(scope === 'ended' ? [[keyOf('close'), 'close'] as const] : []),
  ];
  const help = hintText([keyOf('help'), 'help'], theme);
  let x = line.write(1, 0, bare.length > 0 && [hintsText(bare, theme, line.cols), span('  │ ', theme.faint)]);
  x = line.write(bare.length > 0 ? x : 0, 0, span(` ${leaderOf(view)} `, leader ? solid(theme.accent) : theme.strong));
  x = line.write(x, 0, span(leader ? '      ' : 'then  ', theme.muted));
  const hints = hintsText([...pressing, ...hintsFor('leader')], theme, line.cols - x - 9);
  const end = line.write(x, 0, hints);
  line.write(end > x ? end + 2 : x, 0, help);
}

/** In place of the status line, growing upwards if it is long. */
export function drawMessage(screen: Surface, { message, theme }: View): void {
  if (!message) return;
  const text = message.isProblem
    ? span(`✕ ${message.text.slice(0, 1000)}`, theme.bad)
    : [span('› ', theme.key), message.text];
  const rows = wrap(text, screen.cols - 2, 2).slice(0, MOST_MESSAGE_ROWS);
  screen.place(screen.cols, rows.length, 0, 1).fill().inset(1).lines(rows);
}
