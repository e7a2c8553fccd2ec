// What a portal's pane asks the user.
import { typedPath } from '../../../../core/files/paths.ts';
import { oneLine } from '../../../../core/text.ts';
import { addressOf } from '../../../../core/web.ts';
import { PERMISSIONS, type Element, type Question } from '../../../../portals/browser/wire.ts';
import { showForm } from '../../../actions/new-cards.ts';
import { runs } from '../../../actions/prompts.ts';
import { sendToAgent } from '../../../actions/send.ts';
import type { View } from '../../../view.ts';
import { Entry } from '../../../widgets/form.ts';
import { Menu } from '../../../widgets/menu.ts';
import { Picker } from '../../../widgets/picker.ts';
import { copyText } from '../copy.ts';
import type { PortalView } from './portal.ts';
import { whatsAppItems } from './whatsapp.ts';

export function askAddress(view: View, pane: PortalView): void {
  const entry = new Entry('Address', {
    fallback: () => pane.url,
    about: 'Such as example.com, localhost:3000 or gmail',
  });
  showForm(view, {
    title: 'Open',
    verb: 'go',
    fields: () => [entry],
    submit: () => Promise.resolve().then(() => pane.send({ type: 'open', text: addressOf(entry.value).href })),
  });
}

export function askOption(view: View, pane: PortalView, { ref, name, options = [] }: Element): void {
  const items = options.map((label, index) => ({ id: String(index), name: oneLine(label), index }));
  view.dialog = new Picker({
    title: oneLine(name) || 'Choose',
    items: () => items,
    row: (item: (typeof items)[number]) => ({ left: item.name }),
    actions: [{ key: 'Enter', label: 'choose', run: ({ index }) => pane.send({ type: 'choose', ref, index }) }],
    empty: 'It has no options.',
  });
}

/** Opens a form, if the answer takes one. */
export function answer(view: View, pane: PortalView, question: Question): void {
  if (question.kind === 'alert' || question.kind === 'confirm') return pane.send({ type: 'answer', text: '' });
  const isFile = question.kind === 'file';
  const entry = isFile
    ? new Entry('Path', { about: 'On the machine where Octopus runs' })
    : new Entry('Answer', { value: oneLine('value' in question ? question.value : '') });
  const text = () => (isFile ? typedPath(entry.value, view.workspace.dir, view.env.HOME) : entry.value);
  showForm(view, {
    title: isFile ? 'Give the page a file' : 'Answer the page',
    verb: 'give',
    fields: () => [entry],
    submit: () => Promise.resolve(pane.send({ type: 'answer', text: text() })),
  });
}

export function showPortalMenu(view: View, pane: PortalView): void {
  const { tabs = [], allowed = [] } = pane.sight ?? {};
  const { id } = pane.card;
  view.dialog = new Menu('Portal', [
    ...(tabs.length > 1 ? tabs.slice(0, 9) : []).map(({ title, isCurrent }, index) => ({
      key: String(index + 1),
      label: oneLine(title),
      note: isCurrent ? 'this tab' : 'tab',
      run: () => pane.send({ type: 'tab', index }),
    })),
    tabs.length > 1 && { key: 'x', label: 'Close this tab', run: () => pane.send({ type: 'close-tab' }) },
    {
      key: 'y',
      label: 'Copy the address',
      run: () => void view.attempt(() => copyText(view, pane.url, 'the address')),
    },
    { key: 's', label: 'Send to an agent', run: () => sendToAgent(view, pane.card) },
    ...whatsAppItems(view, pane.card),
    ...PERMISSIONS.map((permission) => {
      const isAllowed = allowed.includes(permission);
      return {
        key: permission[0]!,
        label: `${isAllowed ? 'Forbid' : 'Allow'} ${permission}`,
        note: 'for this site',
        run: () => runs(view, 'portal', 'allow', `#${id}`, permission, ...(isAllowed ? ['--off'] : [])),
      };
    }),
  ]);
}
