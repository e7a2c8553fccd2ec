import type { Card } from '../core/canvas/model.ts';
import type { View } from './view.ts';

/** After the leader; or with no leader, where no program takes the keys. */
export type Scope = 'leader' | 'ended' | 'note' | 'file' | 'tree' | 'empty';

export interface ViewCommand {
  readonly name: string;
  readonly summary: string;
  readonly scope: Scope;
  readonly group: string;
  /** As `idOf` names them. */
  readonly keys: readonly string[];
  /** For people, where listing the keys would be too long. */
  readonly keysLabel?: string;
  /** Its word in the status line, for those that have a place there. */
  readonly hint?: string;
  /** Pressed again soon after, it needs no leader. */
  readonly repeats?: boolean;
  run(view: View, key: string): unknown;
}

type Extras = Pick<ViewCommand, 'keysLabel' | 'hint' | 'repeats'>;
type Row = [name: string, keys: readonly string[], summary: string, run: ViewCommand['run'], extras?: Extras];

export const group = (title: string, scope: Scope, rows: readonly Row[]): ViewCommand[] =>
  rows.map(([name, keys, summary, run, extras]) => ({ name, keys, summary, run, ...extras, scope, group: title }));

export const onCard = (run: (view: View, card: Card, key: string) => unknown) => (view: View, key: string) =>
  view.card ? run(view, view.card, key) : view.say('No card is open.');
