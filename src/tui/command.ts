import type { Card } from '../core/canvas/model.ts';
import type { View } from './view.ts';

/** After the leader; or with no leader, where no program takes the keys. */
export type Scope =
  | 'leader'
  | 'ended'
  | 'note'
  | 'file'
  | 'tree'
  | 'tree-file'
  | 'chat'
  | 'chat-read'
  | 'session'
  | 'portal'
  | 'draw'
  | 'cloud'
  | 'empty';

export interface ViewCommand {
  readonly name: string;
  readonly summary: string;
  readonly scope: Scope;
  readonly group: string;
  /** As `idOf` names them. */
  readonly keys: readonly string[];
  /** For people, where each key does its own thing. Keys that the user binds stand for these, in order. */
  readonly keysLabel?: string;
  /** Shared by commands that help shows as one row. */
  readonly family?: { readonly keysLabel: string; readonly summary: string };
  /** Its word in the status line, for those that have a place there. */
  readonly hint?: string;
  /** Pressed again soon after, it needs no leader. */
  readonly repeats?: boolean;
  run(view: View, key: string): unknown;
}

type Extras = Pick<ViewCommand, 'keysLabel' | 'family' | 'hint' | 'repeats'>;
export type Row = [name: string, keys: readonly string[], summary: string, run: ViewCommand['run'], extras?: Extras];

export const group = (title: string, scope: Scope, rows: readonly Row[]): ViewCommand[] =>
  rows.map(([name, keys, summary, run, extras]) => ({ name, keys, summary, run, ...extras, scope, group: title }));

/** Which keys work now without the leader. */
export const scopeOf = (view: View): Scope | undefined => (view.card ? view.cardView(view.card).scope : 'empty');

export const onCard = (run: (view: View, card: Card, key: string) => unknown) => (view: View, key: string) => {
  const card = view.currentCard;
  return card
    ? view.about(card, () => run(view, card, key))
    : view.say(view.page ? 'No card is chosen here.' : 'No card is open.');
};

/** For what changes the panes: a page that covers them gives way, to the card that was chosen on it. */
export const onPane = (run: (view: View, card: Card) => unknown) => (view: View, key: string) => {
  const chosen = view.page?.card;
  view.page = undefined;
  return Promise.all([chosen && view.open(chosen.id), onCard(run)(view, key)]);
};
