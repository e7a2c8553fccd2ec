import { group, onCard } from '../../../command.ts';
import type { View } from '../../../view.ts';
import { askAddress, showPortalMenu } from './dialogs.ts';
import { PortalView } from './portal.ts';

const onPortal = (run: (view: View, pane: PortalView) => unknown) =>
  onCard((view, card) => {
    const pane = view.cardView(card);
    return pane instanceof PortalView && run(view, pane);
  });

const sends = (type: 'back' | 'forward' | 'reload' | 'copy') => onPortal((_, pane) => pane.send({ type }));

/** Every other key goes to the page. */
// prettier-ignore
export const PORTAL_COMMANDS = group('In a portal', 'portal', [
  ['portal-address', ['C-l'], 'enter an address', onPortal(askAddress), { hint: 'address' }],
  ['portal-text', ['C-t'], 'the page as text, or back', onPortal((_, pane) => pane.toggleText()), { hint: 'text' }],
  ['portal-menu', ['C-o'], 'tabs, permissions and more', onPortal(showPortalMenu), { hint: 'more' }],
  ['portal-reload', ['C-r'], 'load it again', sends('reload')],
  ['portal-back', ['M-Left'], 'back', sends('back')],
  ['portal-forward', ['M-Right'], 'forward', sends('forward')],
  ['portal-copy', ['C-c'], 'copy the selection', sends('copy')],
]);
