// The commands of the screen. The keymap, the hints, the help, the palette and the settings page all come from this table.
import type { Side } from '../core/canvas/tabs.ts';
import { NO_LEADER } from '../core/store/setting-keys.ts';
import { goToAlert } from './actions/answer.ts';
import * as arrange from './actions/arrange.ts';
import { cableCard, closeCard, colorCard, renameCard, restartCard, showCardMenu } from './actions/card.ts';
import { createDefinition, listDefinitions } from './actions/definitions.ts';
import { groupCard } from './actions/groups.ts';
import * as navigation from './actions/navigation.ts';
import { askNewAgent, askNewCard, askNewChat, openNewShell, reopenNote } from './actions/new-cards.ts';
import * as workspaces from './actions/workspaces.ts';
import { mergeCard, pickWorktree, reviewCard } from './actions/worktrees.ts';
import { group, onCard, onPane, type Row, type ViewCommand } from './command.ts';
import { COPY_COMMANDS } from './copy/commands.ts';
import { NARROWEST_WITH_SIDEBAR } from './geometry.ts';
import { keyRulesOf } from './keymap.ts';
import { MAP_COMMANDS } from './map/commands.ts';
import { Now } from './now/now.ts';
import { Palette } from './palette/palette.ts';
import { TeamPage } from './team/page.ts';
import type { View } from './view.ts';
import { CARD_VIEW_COMMANDS } from './views/cards/commands.ts';
import { HelpDialog } from './views/help.ts';
import { SettingsPage } from './views/settings.ts';
import { showTodos } from './views/todos.ts';

const ARROWS: readonly (readonly [Side, string])[] = [
  ['left', 'Left'],
  ['down', 'Down'],
  ['up', 'Up'],
  ['right', 'Right'],
];
const FAMILIES = {
  focus: { keysLabel: 'arrows', summary: 'pane that way' },
  cycle: { keysLabel: 'Tab', summary: 'next pane' },
  resize: { keysLabel: 'Ctrl+arrows', summary: 'resize' },
  tab: { keysLabel: '1-9', summary: 'tab by number' },
  swap: { keysLabel: '{ }', summary: 'swap panes' },
  moveTab: { keysLabel: '< >', summary: 'move this tab' },
};

function toggleSidebar(view: View): void {
  if (view.size.cols >= NARROWEST_WITH_SIDEBAR) view.isSidebarFolded = !view.isSidebarFolded;
  else view.say(`The sidebar needs ${NARROWEST_WITH_SIDEBAR} columns.`);
}

async function upgrade(view: View): Promise<void> {
  if (!view.core.installation.look()) return view.say('This is the version that is installed.');
  await view.run(['restart', '--when-idle', '--background']);
  view.isRestartPending = true;
  view.say('Octopus will restart once no agent is mid-turn and no shell is busy.');
}

// prettier-ignore
export const COMMANDS: readonly ViewCommand[] = [
  ...group('New', 'leader', [
    ['new-agent', ['a'], 'new agent', askNewAgent, { hint: 'agent' }],
    ['new-chat', ['C'], 'new agent in a chat', askNewChat],
    ['new-shell', ['c'], 'new shell in a tab', (view) => openNewShell(view, 'tab'), { hint: 'shell' }],
    ['split-right', ['%', '|'], 'split right', (view) => openNewShell(view, 'row'), { hint: 'split' }],
    ['split-down', ['"', '-'], 'split down', (view) => openNewShell(view, 'column')],
    ['new-card', ['+'], 'new card of any kind', askNewCard],
    ['new-workspace', [], 'new workspace', workspaces.askNewWorkspace],
    ['reopen-note', [], 'bring back a closed note or drawing', reopenNote],
  ]),
  ...group('This card', 'leader', [
    ['cable', ['l'], 'cable to…, or cut', onCard(cableCard), { hint: 'cable' }],
    ['card-menu', ['.'], 'card menu', onCard((view, card) => showCardMenu(view, card)), { hint: 'menu' }],
    ['rename', [','], 'rename', onCard(renameCard)],
    ['group-card', [], 'join or leave a group', onCard(groupCard)],
    ['color-card', [], 'colour this card', onCard(colorCard)],
    ['review', ['D'], "review a worktree's changes", onCard(reviewCard)],
    ['merge', [], 'merge this worktree', onCard(mergeCard)],
    ['zoom', ['z'], 'zoom', onPane((view) => view.zoom(!view.place.isZoomed && view.panes.length > 1)), { hint: 'zoom' }],
    ['close', ['x'], 'close', onCard(closeCard)],
  ]),
  ...group('Go', 'leader', [
    ...ARROWS.map(([side, key]): Row => [`focus-${side}`, [key], `go ${side} a pane`, (view) => navigation.focusTowards(view, side), { family: FAMILIES.focus, hint: side === 'left' ? 'move' : undefined }]),
    ['next-pane', ['Tab'], 'next pane', (view) => navigation.focusNextPane(view, 1), { family: FAMILIES.cycle }],
    ['previous-pane', ['S-Tab'], 'previous pane', (view) => navigation.focusNextPane(view, -1), { family: FAMILIES.cycle }],
    ['last-pane', [';'], 'last pane', (view) => navigation.goBack(view, 'pane')],
    ['next-tab', ['n'], 'next tab', (view) => navigation.goToNextTab(view, 1)],
    ['previous-tab', ['p'], 'previous tab', (view) => navigation.goToNextTab(view, -1)],
    ['last-tab', ['L'], 'last tab', (view) => navigation.goBack(view, 'tab')],
    ...[...'123456789'].map((key, at): Row => [`tab-${key}`, [key], `tab ${key}`, (view) => navigation.goToTab(view, at), { family: FAMILIES.tab }]),
    ['find', ['f'], 'find a card', (view) => navigation.findCard(view), { hint: 'find' }],
  ]),
  ...MAP_COMMANDS,
  ...group('Octopus', 'leader', [
    ['palette', [':'], 'command palette', (view) => (view.dialog = new Palette(view)), { hint: 'commands' }],
    ['now', ['o', 'O', `${NO_LEADER}C-S-o`], 'Now: who waits, who works', (view) => (view.dialog = new Now(view)), { hint: 'now' }],
    ['agent-team', ['t'], 'Agent team: runs, budgets', (view) => (view.page = view.page instanceof TeamPage ? undefined : new TeamPage(view))],
    ['next-alert', ['j', 'J'], 'what needs you', goToAlert],
    ['workspaces', ['w'], 'workspaces', workspaces.pickWorkspace],
    ['rename-workspace', ['$'], 'rename workspace', (view) => workspaces.renameWorkspace(view)],
    ['color-workspace', [], 'colour this workspace', (view) => workspaces.colorWorkspace(view)],
    ['close-workspace', [], 'close this workspace', (view) => workspaces.closeWorkspace(view)],
    ['pick-worktree', [], 'worktrees, and those kept', pickWorktree],
    ['settings', ['s'], 'settings and keys', (view) => (view.page = view.page instanceof SettingsPage ? undefined : new SettingsPage(view))],
    ['alert-settings', [], 'settings of alerts', (view) => (view.page = new SettingsPage(view, 'alerts'))],
    ['portal-settings', [], 'settings of portals', (view) => (view.page = new SettingsPage(view, 'portals'))],
    ['definitions', [], 'agent definitions', listDefinitions],
    ['create-agent', [], 'make an agent definition', createDefinition],
    ['todos', [], "this agent's to-do list", onCard(showTodos)],
    ['sidebar', ['b'], 'sidebar', toggleSidebar],
    ['upgrade', ['U'], 'restart if upgraded', upgrade],
    ['detach', ['d'], 'detach', (view) => view.detachAsked.emit(), { hint: 'detach' }],
    ['help', ['?'], 'help', (view) => (view.dialog = new HelpDialog(view))],
  ]),
  ...group('Arrange', 'leader', [
    ...ARROWS.map(([side, key]): Row => [`resize-${side}`, [`C-${key}`], `move the border ${side}`, onPane((view, card) => arrange.resizeTowards(view, card, side)), { family: FAMILIES.resize, repeats: true }]),
    ['even-layout', ['=', 'E'], 'even out', onPane(arrange.evenOut)],
    ['next-layout', ['Space'], 'next layout', onPane(arrange.nextLayout)],
    ['swap-previous', ['{'], 'swap with the previous pane', onPane((view, card) => arrange.swapWithNext(view, card, -1)), { family: FAMILIES.swap }],
    ['swap-next', ['}'], 'swap with the next pane', onPane((view, card) => arrange.swapWithNext(view, card, 1)), { family: FAMILIES.swap }],
    ['swap-with', [], 'swap this pane with…', onCard(arrange.swapWith)],
    ['break-pane', ['!'], 'to its own tab', onCard(arrange.moveToOwnTab)],
    ['join-pane', ['@'], 'move next to…', onCard(arrange.moveBeside)],
    ['move-tab-left', ['<'], 'move this tab left', onPane((view) => arrange.moveTab(view, -1)), { family: FAMILIES.moveTab }],
    ['move-tab-right', ['>'], 'move this tab right', onPane((view) => arrange.moveTab(view, 1)), { family: FAMILIES.moveTab }],
    ['close-tab', ['&'], 'close this tab', onPane(arrange.closeTab)],
  ]),
  ...COPY_COMMANDS,
  ...CARD_VIEW_COMMANDS,
  ...group('When a program has ended', 'ended', [
    ['restart-card', ['r'], 'start it again', onCard(restartCard), { hint: 'restart' }],
    ['close-ended', ['C-d'], 'close its card', onCard(closeCard), { hint: 'close' }],
  ]),
  ...group('With nothing open', 'empty', [
    ['open-card', ['Enter'], 'open a card', (view) => (view.workspace.cards.length > 0 ? navigation.findCard(view) : askNewCard(view)), { hint: 'open a card' }],
  ]),
];

export const KEY_RULES = keyRulesOf(COMMANDS);
