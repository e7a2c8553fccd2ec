import path from 'node:path';
import type { Workspace } from '../../core/canvas/model.ts';
import { nameFrom, unusedName } from '../../core/canvas/names.ts';
import { counted, quoted } from '../../core/text.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { marksOf, shortPath, workspaceLabel } from '../views/labels.ts';
import type { Point } from '../widgets/dialog.ts';
import { Entry } from '../widgets/form.ts';
import { Menu } from '../widgets/menu.ts';
import { Picker } from '../widgets/picker.ts';
import { askColor, confirm, isBusy, runs } from './prompts.ts';
import { folderOf, makeShell, showForm } from './new-cards.ts';

export function askNewWorkspace(view: View): void {
  const { canvas } = view.core;
  const from = folderOf(view);
  const folder = new Entry('Folder', { fallback: () => shortPath(view, from), about: 'Where its cards start.' });
  const usualName = () =>
    unusedName(nameFrom(path.basename(path.resolve(from, folder.value)), 'root'), canvas.workspaces);
  const name = new Entry('Name', { fallback: usualName, about: '"octopus -w NAME" opens it from anywhere.' });
  showForm(view, {
    title: 'New workspace',
    verb: 'make',
    fields: () => [name, folder],
    async submit() {
      const { id } = (await view.run(
        ['workspace', 'new', `--dir=${folder.value}`, '--', name.value],
        from,
      )) as Workspace;
      view.page = undefined;
      view.enter(canvas.workspaceNamed(`#${id}`));
      await view.attempt(() => makeShell(view, 'tab'));
    },
  });
}

export function renameWorkspace(view: View, { id, name: old } = view.workspace): void {
  const name = new Entry('Name', { fallback: () => old });
  showForm(view, {
    title: `Rename the workspace ${quoted(old)}`,
    verb: 'rename',
    fields: () => [name],
    submit: () => view.run(['workspace', 'rename', '--', `#${id}`, name.value]),
  });
}

export const colorWorkspace = (view: View, workspace = view.workspace): void =>
  askColor(view, workspace, (color) => view.run(['workspace', 'color', `#${workspace.id}`, color]));

export function closeWorkspace(view: View, { id, name, cards } = view.workspace): void {
  const busy = cards.filter((card) => isBusy(view, card)).length;
  const question =
    `It closes ${counted(cards.length, 'card')}${busy > 0 ? ` (${busy} busy)` : ''}, and ends everything that runs there. ` +
    'Its folder is not touched.';
  confirm(view, `Close the workspace ${quoted(name)}?`, question, 'Yes, close it', () =>
    runs(view, 'workspace', 'close', `#${id}`),
  );
}

export function showWorkspaceMenu(view: View, workspace: Workspace, at?: Point): void {
  const items = [
    { key: ',', label: 'Rename…', run: () => renameWorkspace(view, workspace) },
    { key: 'c', label: 'Colour…', note: workspace.color, run: () => colorWorkspace(view, workspace) },
    { key: 'x', label: 'Close workspace…', run: () => closeWorkspace(view, workspace) },
  ];
  view.dialog = new Menu(workspace.name, items, '', at);
}

const NEW = { id: '', name: 'New workspace…' };

export function pickWorkspace(view: View): void {
  const { canvas } = view.core;
  const isHere = ({ id }: { id: string }) => Number(id === view.workspace.id);
  const unlessNew = (run: (workspace: Workspace) => void) => (item: Workspace | typeof NEW) =>
    'dir' in item ? run(item) : askNewWorkspace(view);
  view.dialog = new Picker<Workspace | typeof NEW>({
    title: 'Workspaces',
    items: () => [...canvas.workspaces.sort((a, b) => isHere(a) - isHere(b)), NEW],
    row: (item, theme) =>
      'dir' in item
        ? {
            left: [workspaceLabel(view, item), span(`  ${shortPath(view, item.dir)}`, theme.muted)],
            right: [marksOf(view, item.cards), span(` ${counted(item.cards.length, 'card')}`, theme.muted)],
          }
        : { left: [span('+ ', theme.key), item.name] },
    actions: [
      { key: 'Enter', label: 'go', run: unlessNew((workspace) => view.enter(workspace)) },
      { key: 'Tab', label: 'rename, colour, close', run: unlessNew((workspace) => showWorkspaceMenu(view, workspace)) },
    ],
    empty: '',
  });
}
