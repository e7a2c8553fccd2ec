import { renameGroup, ungroupCards } from '../../core/canvas/edits.ts';
import type { Card } from '../../core/canvas/model.ts';
import { unusedName } from '../../core/canvas/names.ts';
import { counted, quoted } from '../../core/text.ts';
import type { View } from '../view.ts';
import { membersOf, type Group } from '../views/labels.ts';
import type { Point } from '../widgets/dialog.ts';
import { Entry } from '../widgets/form.ts';
import { Menu } from '../widgets/menu.ts';
import { nextAlert, openQuestion } from './answer.ts';
import { runs } from './prompts.ts';
import { findCard } from './navigation.ts';
import { showForm } from './new-cards.ts';

export const groupOf = ({ workspace }: View, card: Card): Group | undefined =>
  workspace.groups.find(({ cards }) => cards.includes(card.id));

function askNewGroup(view: View, card: Card): void {
  const name = new Entry('Name', { fallback: () => unusedName('Group', view.workspace.groups) });
  showForm(view, {
    title: `New group for ${quoted(card.name)}`,
    verb: 'make',
    fields: () => [name],
    submit: () => view.run(['group', `--name=${name.value}`, `#${card.id}`]),
  });
}

export function groupCard(view: View, card: Card): void {
  const own = groupOf(view, card);
  const others = view.workspace.groups.filter((group) => group !== own);
  if (!own && others.length === 0) return askNewGroup(view, card);
  view.dialog = new Menu(`Group of ${quoted(card.name)}`, [
    ...others.map(({ name, cards }, at) => ({
      key: at < 9 ? String(at + 1) : ' ',
      label: `Join ${quoted(name)}`,
      note: counted(cards.length, 'card'),
      run: () => runs(view, 'group', `--name=${name}`, `#${card.id}`),
    })),
    { key: 'n', label: 'New group…', run: () => askNewGroup(view, card) },
    own ? { key: 'l', label: `Leave ${quoted(own.name)}`, run: () => runs(view, 'ungroup', `#${card.id}`) } : false,
  ]);
}

/** Says whether one of its cards was waiting. */
export function openWaitingIn(view: View, group: Group): boolean {
  const alert = nextAlert(view, group.cards);
  if (alert) void view.attempt(() => openQuestion(view, alert));
  return alert !== undefined;
}

export const showGroup = (view: View, group: Group): void => findCard(view, group.name, () => membersOf(view, group));

function askGroupName(view: View, group: Group): void {
  const name = new Entry('Name', { fallback: () => group.name });
  showForm(view, {
    title: `Rename ${quoted(group.name)}`,
    verb: 'rename',
    fields: () => [name],
    submit: () => view.edit((workspace) => renameGroup(workspace, group.name, name.value)),
  });
}

export function showGroupMenu(view: View, group: Group, at: Point): void {
  const dissolve = () => void view.attempt(() => view.edit((workspace) => ungroupCards(workspace, group.cards)));
  const items = [
    { key: 'f', label: 'Go to a card…', run: () => showGroup(view, group) },
    { key: ',', label: 'Rename…', run: () => askGroupName(view, group) },
    { key: 'u', label: 'Ungroup', note: 'the cards stay', run: dissolve },
  ];
  view.dialog = new Menu(group.name, items, '', at);
}
