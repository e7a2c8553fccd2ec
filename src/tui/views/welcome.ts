// The first run's hint. It takes no keys but one, goes with the first Enter, and never returns once the leader has been used.
import fs from 'node:fs';
import { showLeaderMenu } from '../actions/settings.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, padded, span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawPanel } from '../widgets/dialog.ts';
import { leaderOf } from './labels.ts';

const MAIN_KEYS = [
  ['new-agent', 'start an agent beside this shell'],
  ['split-right', 'split off another shell'],
  ['cable', 'cable cards, so they can talk'],
  ['detach', 'detach; everything keeps running'],
  ['help', 'all the keys'],
] as const;

/** Works by itself while the hint shows, since the leader may never arrive. */
export const LEADER_MENU_KEY = 'F2';

const markOf = ({ core }: View) => core.home.path('welcomed');

export function beginWelcome(view: View): void {
  view.isWelcoming = !fs.existsSync(markOf(view));
}

export function endWelcome(view: View, extent: 'for now' | 'for good'): void {
  if (extent === 'for good' && !fs.existsSync(markOf(view))) {
    fs.promises.writeFile(markOf(view), '').catch(view.core.journal.report);
  }
  if (!view.isWelcoming) return;
  view.isWelcoming = false;
  view.changed.emit();
}

export function drawWelcome(area: Surface, view: View): void {
  const { theme, keymap } = view;
  const rows = [
    ['Press ', span(leaderOf(view), theme.key), ', then'],
    ...MAIN_KEYS.map(([name, label]) =>
      clickable(['  ', padded(span(`${keymap.keyOf(name)} `, theme.key), 3), label], keymap.clickOf(name)),
    ),
    ...(area.rows > 14 ? [''] : []),
    clickable([span('Is that key taken? ', theme.muted), span(LEADER_MENU_KEY, theme.key), ' picks another,'], () =>
      showLeaderMenu(view),
    ),
    span('as does: octopus config set leader C-a', theme.muted),
  ];
  // It must leave the prompt in view.
  if (area.rows < rows.length + 3) return;
  drawPanel(area, theme, { title: 'Welcome to Octopus', cols: 40, rows: rows.length, across: 1, down: 1 }).lines(rows);
}
