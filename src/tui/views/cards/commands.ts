import { group, onCard, type ViewCommand } from '../../command.ts';
import { SCROLL_KEYS } from '../../widgets/pager.ts';

// prettier-ignore
export const CARD_VIEW_COMMANDS: readonly ViewCommand[] = [
  ...group('In a note', 'note', [
    ['edit-note', ['e'], 'edit in $EDITOR', onCard((view, { id }) => view.holdAsked.emit(view.attempt(() => view.run(['note', 'edit', `#${id}`])))), { hint: 'edit' }],
    ['scroll', SCROLL_KEYS, 'scroll', onCard((view, card, key) => view.cardView(card).scroll?.(key)), { keysLabel: '↑↓', hint: 'scroll' }],
  ]),
];
