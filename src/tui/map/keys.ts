// The keys of the map. The status line's hints and the help come from this table.
import type { Card } from '../../core/canvas/model.ts';
import { unusedName } from '../../core/canvas/names.ts';
import { placesOf } from '../../core/canvas/placement.ts';
import type { Side } from '../../core/canvas/tabs.ts';
import { counted, quoted } from '../../core/text.ts';
import { renameCard, showCardMenu } from '../actions/card.ts';
import { askNewCard, showForm } from '../actions/new-cards.ts';
import { cardLabel, stateLabel } from '../views/labels.ts';
import type { Hint } from '../widgets/dialog.ts';
import { Entry } from '../widgets/form.ts';
import { Menu } from '../widgets/menu.ts';
import { Picker } from '../widgets/picker.ts';
import { STEPS } from './camera.ts';
import { MapHelp } from './help.ts';
import type { MapScene } from './scene.ts';

type Run = (scene: MapScene, key: string) => unknown;
type Row = readonly [keys: readonly string[], label: string, summary: string, run: Run];

// prettier-ignore
const SIDES: Readonly<Record<string, Side>> = {
  left: 'left', down: 'down', up: 'up', right: 'right', h: 'left', j: 'down', k: 'up', l: 'right',
  pageup: 'up', pagedown: 'down',
};
const ARROWS = ['Left', 'Down', 'Up', 'Right'];
const sideOf = (key: string) => SIDES[key.replace(/^[CS]-/, '').toLowerCase()]!;

const onCard =
  (run: (scene: MapScene, card: Card, key: string) => unknown): Run =>
  (scene, key) =>
    scene.editor.card && run(scene, scene.editor.card, key);

/** Ends the cable that is being drawn at the selected card. */
export function endCable({ editor }: MapScene): Promise<void> | undefined {
  const { source, selected } = editor;
  editor.source = undefined;
  return source && selected && source !== selected ? editor.toggleCable(source, selected) : undefined;
}

function cable(scene: MapScene, card: Card): unknown {
  if (scene.editor.source) return endCable(scene);
  if (scene.view.workspace.cards.length < 2) return scene.view.say('There is no other card yet.');
  return (scene.editor.source = card.id);
}

function move(scene: MapScene, { id }: Card, key: string): Promise<void> {
  const [slot, step] = [placesOf(scene.view.workspace).get(id)!, STEPS[sideOf(key)]];
  scene.follow();
  return scene.editor.move(id, { x: slot.x + step.x, y: slot.y + step.y });
}

function pan({ viewport }: MapScene, key: string): void {
  const { x, y } = STEPS[sideOf(key)];
  viewport.panBy(x * (viewport.size.cols >> 1), y * (viewport.size.rows >> 1));
}

function find(scene: MapScene): void {
  const { view, editor } = scene;
  const choose = ({ id }: Card) => {
    scene.select(id);
    void view.attempt(() => endCable(scene));
  };
  view.dialog = new Picker<Card>({
    title: 'Find on the map',
    items: () => view.workspace.cards.filter(({ id }) => id !== editor.source),
    row: (card) => ({ left: cardLabel(view, card), right: stateLabel(view, card) }),
    actions: [{ key: 'Enter', label: editor.source ? 'cable or cut' : 'go there', run: choose }],
    empty: 'This workspace has no cards yet.',
  });
}

function askGroup({ view, editor }: MapScene, card: Card): void {
  const { groups } = view.workspace;
  const ids = editor.marked.size > 0 ? [...editor.marked] : [card.id];
  const value = groups.find(({ cards }) => ids.every((id) => cards.includes(id)))?.name;
  const others = groups.length > 0 ? `There is ${groups.map(({ name }) => quoted(name)).join(', ')}.` : '';
  const about = (value ? 'Leave it empty for no group.' : others || 'Space picks more cards first.').slice(0, 150);
  const name = new Entry('Group', { value, about, fallback: () => (value ? '' : unusedName('Group', groups)) });
  showForm(view, {
    title: `Group ${editor.marked.size > 0 ? counted(ids.length, 'card') : quoted(card.name)}`,
    verb: 'save',
    fields: () => [name],
    submit: () => editor.group(ids, name.value),
  });
}

/** It always asks, since here it is one bare key and cannot be undone. */
function askClose({ view }: MapScene, { id, name }: Card): void {
  const choices = [
    { key: 'n', label: 'No, leave it', run() {} },
    { key: 'y', label: 'Yes, close it', run: () => void view.attempt(() => view.run(['close', `#${id}`])) },
  ];
  view.dialog = new Menu(`Close ${quoted(name)}?`, choices, 'It leaves the workspace, and whatever runs in it ends.');
}

/** For changes that may move every card. */
function rearrange(scene: MapScene, work: Promise<void>): Promise<void> {
  scene.viewport.refit();
  scene.follow();
  return work;
}

function leave(scene: MapScene): void {
  if (!scene.cancel()) scene.view.page = undefined;
}

function showHelp({ view }: MapScene): void {
  const groups = Object.entries(KEYS).map(([title, rows]) => ({
    title,
    hints: rows.map(([, label, summary]): Hint => [label, summary]),
  }));
  view.dialog = new MapHelp([...groups, MOUSE]);
}

// prettier-ignore
const KEYS: Readonly<Record<string, readonly Row[]>> = {
  Look: [
    [[...ARROWS, ...'hjkl'], 'arrows hjkl', 'card that way', (scene, key) => scene.selectTowards(sideOf(key))],
    [['Tab', 'S-Tab'], 'Tab', 'next card', (scene, key) => scene.selectNext(key === 'Tab' ? 1 : -1)],
    [['/'], '/', 'find a card', find],
    [['+', '=', '-', '_'], '+ -', 'zoom', (scene, key) => scene.zoomBy('+='.includes(key) ? 1 : -1)],
    [[...ARROWS.map((arrow) => `C-${arrow}`), 'PageUp', 'PageDown'], 'Ctrl+arrows', 'pan', pan],
    [['?'], '?', 'these keys', showHelp],
    [['Escape', 'C-c', 'q'], 'Esc', 'cancel, or leave', leave],
  ],
  Arrange: [
    [['c'], 'c', 'cable to…, or cut', onCard(cable)],
    [[...ARROWS.map((arrow) => `S-${arrow}`), ...'HJK'], 'Shift+arrows', 'move the card', onCard(move)],
    [['Space'], 'Space', 'pick for a group', onCard(({ editor: { marked } }, { id }) => marked.delete(id) || marked.add(id))],
    [['g'], 'g', 'group', onCard(askGroup)],
    [['L'], 'L', 'lay everything out', (scene) => rearrange(scene, scene.editor.layOut())],
    [['u'], 'u', 'undo', (scene) => rearrange(scene, scene.editor.undo())],
  ],
  Cards: [
    [['Enter'], 'Enter', 'open', onCard((scene, { id }) => (scene.editor.source ? endCable(scene) : scene.view.open(id)))],
    [['.'], '.', 'card menu', onCard(({ view }, card) => showCardMenu(view, card))],
    [[','], ',', 'rename', onCard(({ view }, card) => renameCard(view, card))],
    [['n'], 'n', 'new card', ({ view }) => askNewCard(view)],
    [['x'], 'x', 'close', onCard(askClose)],
  ],
};

const MOUSE = {
  title: 'Drag',
  hints: [
    ['a box', 'move the card'],
    ['its border', 'cable or cut'],
    ['elsewhere', 'pan'],
  ],
} as const;

export const runOf = (key: string): Run | undefined =>
  Object.values(KEYS)
    .flat()
    .find(([keys]) => keys.includes(key))?.[3];

// prettier-ignore
const HINTS = {
  usual: [['Enter', 'open'], ['c', 'cable'], ['+ -', 'zoom'], ['/', 'find'], ['Esc', 'leave'], ['?', 'keys'], ['L', 'lay out'], ['g', 'group'], ['Shift+arrows', 'move'], ['u', 'undo'], ['n', 'new'], ['.', 'menu']],
  cabling: [['arrows', 'other card'], ['/', 'find it'], ['Enter', 'cable or cut'], ['Esc', 'cancel']],
  picking: [['Space', 'pick'], ['g', 'group them'], ['Esc', 'cancel']],
  empty: [['n', 'new card'], ['Esc', 'leave']],
} as const;

export function hintsOf({ editor, view }: MapScene): readonly Hint[] {
  if (view.workspace.cards.length === 0) return HINTS.empty;
  return editor.source ? HINTS.cabling : editor.marked.size > 0 ? HINTS.picking : HINTS.usual;
}
