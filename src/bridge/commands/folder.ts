// `--dir`: a path, or `@NAME` for the folder of another card.
import type { CardOf } from '../../core/canvas/model.ts';
import { presentDir } from '../../core/cards/presence.ts';
import type { Context } from '../command.ts';
import { optional, value, word } from '../params.ts';
import { pathOf } from './files.ts';

export type Folder = string | CardOf<'shell' | 'agent' | 'tree'>;

export const folder = (about: string) =>
  optional(
    value('D', (given, where, sources): Folder => {
      const typed = word('D').read([given], where, sources);
      return typed.startsWith('@') ? sources.card(typed.slice(1), ['agent', 'shell', 'tree']) : typed;
    }),
    `${about}; @NAME is that card's`,
  );

export function folderOf(given: Folder, context: Context): string {
  if (typeof given === 'string') return pathOf({ typed: given }, context);
  return given.kind === 'tree' ? given.path : presentDir(given, context.cards);
}
