// The commands of the screen. The keymap, the status line's hints and the help all come from this table.
import type { Side } from '../core/canvas/tabs.ts';
import { goToAlert } from './actions/answer.ts';
import { cableCard, closeCard, renameCard, restartCard, showCardMenu } from './actions/card.ts';
import * as navigation from './actions/navigation.ts';
import { askNewAgent, askNewCard, openNewShell } from './actions/new-cards.ts';
import { group, onCard, type Scope, type ViewCommand } from './command.ts';
import { COPY_COMMANDS } from './copy/commands.ts';
import { NARROWEST_WITH_SIDEBAR } from './geometry.ts';
import { labelOf } from './input/keys.ts';
import { keyRulesOf } from './keymap.ts';
import { MAP_COMMANDS } from './map/commands.ts';
import type { View } from './view.ts';
import { CARD_VIEW_COMMANDS } from './views/cards/commands.ts';
import { HelpDialog, type KeyGroup } from './views/help.ts';
import type { Hint } from './widgets/dialog.ts';

const ARROWS = ['Left', 'Down', 'Up', 'Right'];
const sideOf = (key: string) => key.replace('C-', '').toLowerCase() as Side;

function toggleSidebar(view: View): void {
  if (view.size.cols >= NARROWEST_WITH_SIDEBAR) view.isSidebarFolded = !view.isSidebarFolded;
  else view.say(`The sidebar needs ${NARROWEST_WITH_SIDEBAR} columns.`);
}

// prettier-ignore
export const COMMANDS: readonly ViewCommand[] = [
  ...group('New', 'leader', [
    ['new-agent', ['a'], 'new agent', askNewAgent, { hint: 'agent' }],
    ['new-shell', ['c'], 'new shell in a tab', (view) => openNewShell(view, 'tab'), { hint: 'shell' }],
    ['split-right', ['%', '|'], 'split right', (view) => openNewShell(view, 'row'), { hint: 'split' }],
    ['split-down', ['"', '-'], 'split down', (view) => openNewShell(view, 'column')],
    ['new-card', ['+'], 'new card of any kind', askNewCard],
  ]),
  ...group('This card', 'leader', [
    ['cable', ['l'], 'cable to…, or cut', onCard(cableCard), { hint: 'cable' }],
    ['card-menu', ['.'], 'card menu', onCard(showCardMenu), { hint: 'menu' }],
    ['rename', [','], 'rename', onCard(renameCard)],
    ['zoom', ['z'], 'zoom', onCard((view) => view.zoom(!view.place.isZoomed && view.panes.length > 1)), { hint: 'zoom' }],
    ['resize', ARROWS.map((arrow) => `C-${arrow}`), 'resize', (view, key) => navigation.resizeTowards(view, sideOf(key)), { keysLabel: 'Ctrl+arrows', repeats: true }],
    ['close', ['x'], 'close', onCard(closeCard)],
  ]),
  ...group('Go', 'leader', [
    ['focus-pane', ARROWS, 'pane that way', (view, key) => navigation.focusTowards(view, sideOf(key)), { keysLabel: 'arrows', hint: 'move' }],
    ['next-pane', ['Tab', 'S-Tab'], 'next pane', (view, key) => navigation.focusNextPane(view, key === 'Tab' ? 1 : -1), { keysLabel: 'Tab' }],
    ['next-tab', ['n'], 'next tab', (view) => navigation.goToNextTab(view, 1)],
    ['previous-tab', ['p'], 'previous tab', (view) => navigation.goToNextTab(view, -1)],
    ['go-to-tab', [...'123456789'], 'tab by number', (view, key) => navigation.goToTab(view, Number(key) - 1), { keysLabel: '1-9' }],
    ['find', ['f'], 'find a card', navigation.findCard, { hint: 'find' }],
  ]),
  ...MAP_COMMANDS,
  ...COPY_COMMANDS,
  ...group('Octopus', 'leader', [
    ['next-alert', ['j', 'J'], 'what needs you', goToAlert],
    ['workspaces', ['w'], 'workspaces', navigation.pickWorkspace],
    ['sidebar', ['b'], 'sidebar', toggleSidebar],
    ['detach', ['d'], 'detach', (view) => view.detachAsked.emit(), { hint: 'detach' }],
    ['help', ['?'], 'help', (view) => (view.dialog = new HelpDialog(view, keyGroups('leader'), keyGroups('note', 'ended')))],
  ]),
  ...CARD_VIEW_COMMANDS,
  ...group('When a program has ended', 'ended', [
    ['restart', ['r'], 'start it again', onCard(restartCard), { hint: 'restart' }],
  ]),
  ...group('With nothing open', 'empty', [
    ['open-card', ['Enter'], 'open a card', (view) => (view.workspace.cards.length > 0 ? navigation.findCard(view) : askNewCard(view)), { hint: 'open a card' }],
  ]),
];

export const KEY_RULES = keyRulesOf(COMMANDS);

export const commandFor = (scope: Scope | undefined, key: string): ViewCommand | undefined =>
  COMMANDS.find((command) => command.scope === scope && command.keys.includes(key));

/** Which keys work now without the leader. */
export const scopeOf = (view: View): Scope | undefined => (view.card ? view.cardView(view.card).scope : 'empty');

const firstKey = ({ keys, keysLabel }: ViewCommand) => keysLabel ?? labelOf(keys[0] ?? '');

export const keyOf = (name: string): string => firstKey(COMMANDS.find((command) => command.name === name)!);

export const hintsFor = (scope: Scope | undefined): Hint[] =>
  COMMANDS.flatMap((command): Hint[] =>
    command.scope === scope && command.hint ? [[firstKey(command), command.hint]] : [],
  );

export function keyGroups(...scopes: Scope[]): KeyGroup[] {
  const commands = COMMANDS.filter(({ scope }) => scopes.includes(scope));
  return [...new Set(commands.map((command) => command.group))].map((title) => ({
    title,
    hints: commands
      .filter((command) => command.group === title)
      .map(({ keys, keysLabel, summary }) => [keysLabel ?? keys.map(labelOf).join(' '), summary]),
  }));
}
