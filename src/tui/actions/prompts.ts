// The small questions that several actions ask.
import { COLORS, type Card, type Color, type Lock } from '../../core/canvas/model.ts';
import { quoted } from '../../core/text.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { Menu, type MenuItem } from '../widgets/menu.ts';

export const runs = (view: View, ...args: string[]) => void view.attempt(() => view.run(args));

export function confirm(view: View, title: string, question: string, label: string, run: () => void): void {
  const choices = [
    { key: 'n', label: 'No, leave it', run() {} },
    { key: 'y', label, run },
  ];
  view.dialog = new Menu(title, choices, question);
}

/** A card that shows as done may still have work in the background. */
export const isBusy = ({ core }: View, { id }: Card) =>
  !core.cards.program(id)?.outside && (core.cards.state(id) === 'working' || core.alerts.stateOf(id) === 'waiting');

export function askLock(view: View, { id }: Card, title: string, notes: Record<Lock, string>): void {
  const items = (['ask', 'free', 'blocked'] as const).map((lock) => ({
    key: lock[0]!,
    label: lock[0]!.toUpperCase() + lock.slice(1),
    note: notes[lock],
    run: () => runs(view, 'lock', `#${id}`, lock),
  }));
  view.dialog = new Menu(title, items);
}

export function askColor(
  view: View,
  of: { name: string; color?: Color },
  choose: (color: Color) => Promise<unknown>,
  more: MenuItem[] = [],
): void {
  const items = COLORS.map((color, at): MenuItem => ({
    key: String((at + 1) % 10),
    label: [span('● ', view.theme.color(color)), color],
    note: color === of.color ? 'now' : undefined,
    run: () => void view.attempt(() => choose(color)),
  }));
  view.dialog = new Menu(`Colour of ${quoted(of.name)}`, [...items, ...more]);
}
