import { counted } from '../../core/text.ts';
import { keyOf } from '../commands.ts';
import type { Surface } from '../screen/surface.ts';
import { padded, span, widthOf } from '../screen/text.ts';
import type { View } from '../view.ts';
import { cardLabel, leaderOf, stateLabel } from './labels.ts';

const COLS = 40;
const MOST_CARDS = 8;

/** A workspace with no tabs: its cards, if it has any, and the ways on. */
export function drawEmpty(area: Surface, view: View): void {
  const { theme, workspace } = view;
  const leader = leaderOf(view);
  const cards = workspace.cards.slice(0, Math.max(0, Math.min(MOST_CARDS, area.rows - 10)));
  const keys = [
    ...(workspace.cards.length > 0 ? [[keyOf('open-card'), 'open a card']] : []),
    [`${leader} ${keyOf('new-agent')}`, 'new agent'],
    [`${leader} ${keyOf('new-shell')}`, 'new shell'],
    [`${leader} ${keyOf('detach')}`, 'detach'],
  ];
  const keysAt = cards.length > 0 ? cards.length + 3 : 2;
  const block = area.box({ style: theme.faint }).place(COLS, keysAt + keys.length, 0.5, 0.4);
  const title = workspace.cards.length > 0 ? `${counted(workspace.cards.length, 'card')}, none open` : 'No cards';
  block.write(0, 0, span(title, theme.strong));
  cards.forEach((card, y) => block.spread(2 + y, cardLabel(view, card), stateLabel(view, card)));
  block
    .part({ y: keysAt })
    .lines(keys.map(([key = '', label]) => [padded(span(key, theme.key), widthOf(leader) + 4), label]));
}
