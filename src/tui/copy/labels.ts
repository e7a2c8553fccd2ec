// What copy mode says of itself, on the pane's border and in the status line.
import type { View } from '../view.ts';
import type { Hint } from '../widgets/dialog.ts';
import type { Reader } from './reader.ts';

export function matchesOf({ search, cursor }: Reader): string {
  if (!search) return '';
  if (search.isTooSlow) return 'too slow a pattern';
  if (search.total === undefined) return 'searching…';
  if (search.total === 0) return 'no match';
  const number = search.numberOf(cursor);
  return number ? `${number} of ${search.total}` : `${search.total} found`;
}

export function noteOf(reader: Reader, hasKeys: boolean, pending: string): string {
  const { back, most } = reader.viewport.position;
  if (!hasKeys) return back > 0 ? `↑ ${back}/${most}` : '';
  return [pending, matchesOf(reader) || 'copy', `↑ ${back}/${most}`].filter(Boolean).join('  ');
}

// prettier-ignore
export function hintsOf({ isVi, selection, search, match }: Reader): Hint[] {
  const copy: Hint[] = [[isVi ? 'y' : 'Alt+w', 'copy'], ['s', 'send to an agent']];
  const leave: Hint = ['q', 'leave'];
  if (selection) {
    return [...copy, [isVi ? 'Esc' : 'Ctrl+G', 'clear'], leave, [isVi ? 'Ctrl+V' : 'R', 'rectangle'], ['o', 'other end']];
  }
  const select: Hint[] = [['v', 'select'], ['V', 'lines']];
  const find: Hint[] = [[isVi ? '?' : 'Ctrl+R', 'search up'], [isVi ? '/' : 'Ctrl+S', 'down']];
  if (search) return [['n', 'next'], ['N', 'previous'], leave, ...select, ...(match ? copy : []), ...find];
  return [leave, ...select, ...find, [isVi ? 'g' : 'Alt+<', 'top'], [isVi ? 'G' : 'Alt+>', 'bottom']];
}

/** For a view that only the mouse has moved. */
export const scrolledHints = (view: View, { selection, viewport }: Reader): Hint[] => [
  ...(viewport.isAtEnd ? [] : [['Esc', 'or type to go back'] as const]),
  [view.keymap.chordOf('copy-mode'), selection ? 'change or send the selection' : 'search and copy'],
];
