import type { Card } from '../../core/canvas/model.ts';
import { quoted } from '../../core/text.ts';
import type { View } from '../view.ts';
import { pageUp } from './keys.ts';
import { CopyMode } from './mode.ts';

export function copyModeOf(view: View, card: string): CopyMode | undefined {
  const mode = view.paneMode(card);
  return mode instanceof CopyMode ? mode : undefined;
}

/** From where the mouse has scrolled to, and with what it has selected. */
export function enterCopyMode(view: View, card: Card): void {
  const { terminal, browse } = view.cardView(card);
  if (browse) {
    view.focus(card.id);
    return browse();
  }
  if (!terminal) return view.say(`${quoted(card.name)} is not a terminal, and has no scrollback.`);
  view.focus(card.id);
  (copyModeOf(view, card.id) ?? new CopyMode(view, card.id, terminal, terminal.size)).takeKeys();
  if (terminal.emulator.isAlternateScreen) {
    view.say(
      'This program keeps its own history. To copy from further back, scroll there first (PageUp, or the wheel).',
    );
  }
}

export function scrollBack(view: View, card: Card): void {
  enterCopyMode(view, card);
  const mode = copyModeOf(view, card.id);
  if (mode) pageUp(mode.reader);
  else view.cardView(card).reader?.scroll('PageUp');
}
