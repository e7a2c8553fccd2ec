import { counted } from '../../core/text.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, padded, span, widthOf } from '../screen/text.ts';
import type { View } from '../view.ts';
import { cardLabel, leaderOf, stateLabel } from './labels.ts';

const COLS = 40;
const MOST_CARDS = 8;
const WAYS_ON = [
  ['open-card', 'open a card'],
  ['new-agent', 'new agent'],
  ['new-shell', 'new shell'],
  ['detach', 'detach'],
] as const;

/** A workspace with no tabs: its cards, if it has any, and the ways on. */
export function drawEmpty(area: Surface, view: View): void {
  const { theme, workspace, keymap } = view;
  const leader = leaderOf(view);
  const cards = workspace.cards.slice(0, Math.max(0, Math.min(MOST_CARDS, area.rows - 10)));
  const keys = WAYS_ON.slice(workspace.cards.length > 0 ? 0 : 1).map(([name, label]) => {
    return clickable([padded(span(keymap.chordOf(name), theme.key), widthOf(leader) + 4), label], keymap.clickOf(name));
  });
  const keysAt = cards.length > 0 ? cards.length + 3 : 2;
  const block = area.box({ style: theme.faint }).place(COLS, keysAt + keys.length, 0.5, 0.4);
  const title = workspace.cards.length > 0 ? `${counted(workspace.cards.length, 'card')}, none open` : 'No cards';
  block.write(0, 0, span(title, theme.strong));
  cards.forEach((card, y) => {
    block.spread(2 + y, cardLabel(view, card), stateLabel(view, card));
    block.row(2 + y).onClick(() => void view.attempt(() => view.open(card.id)));
  });
  block.part({ y: keysAt }).lines(keys);
}
