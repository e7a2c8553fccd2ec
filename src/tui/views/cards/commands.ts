import type { Card } from '../../../core/canvas/model.ts';
import { sendToAgent } from '../../actions/send.ts';
import { group, onCard, type ViewCommand } from '../../command.ts';
import type { View } from '../../view.ts';
import { SCROLL_KEYS } from '../../widgets/pager.ts';
import type { CardView } from './card-view.ts';
import { ChatView } from './chat/chat.ts';
import { CLOUD_ROWS } from './cloud/commands.ts';
import { copyText } from './copy.ts';
import { DRAW_ROWS } from './draw/commands.ts';
import { PORTAL_COMMANDS } from './portal/commands.ts';
import { askSearch } from './search-prompt.ts';
import { SessionView } from './session/session.ts';
import { TreeView } from './tree/tree.ts';

type Row = Parameters<typeof group>[2][number];

const onPane = (run: (pane: CardView, view: View, card: Card, key: string) => unknown) =>
  onCard((view, card, key) => run(view.cardView(card), view, card, key));

const onTree = (run: (tree: TreeView) => unknown) => onPane((pane) => pane instanceof TreeView && run(pane));

const onChat = (run: (chat: ChatView, key: string) => unknown) =>
  onPane((pane, _, __, key) => pane instanceof ChatView && run(pane, key));

const onSession = (run: (session: SessionView, key: string) => unknown) =>
  onPane((pane, _, __, key) => pane instanceof SessionView && run(pane, key));

/** The text that is in view, or else a tree's list. */
const contentOf = (pane: CardView) => (pane instanceof TreeView && pane.scope === 'tree' ? pane.browser : pane.reader);

function search(pane: CardView, view: View, card: Card): void {
  const content = contentOf(pane);
  if (content) askSearch(view, card, content);
  else view.say('There is no text here to search.');
}

function copy(pane: CardView, view: View): void {
  if (pane.reader?.selection) copyText(view, pane.reader.selection);
  else pane.copyAll?.();
}

function back(pane: CardView): void {
  if (!pane.reader?.clear() && pane instanceof TreeView) pane.back();
}

const editNote = onCard((view, { id }) =>
  view.holdAsked.emit(view.attempt(() => view.run(['note', 'edit', `#${id}`]))),
);

const hinted = ([name, keys, summary, run, extras]: Row, hint: string): Row => [
  name,
  keys,
  summary,
  run,
  { ...extras, hint },
];

// prettier-ignore
const ROWS = {
  send: ['send-to-agent', ['s'], 'send to an agent', onPane((pane, view, card) => sendToAgent(view, card, pane.reader?.selection)), { hint: 'send' }],
  search: ['search', ['/'], 'search', onPane(search), { hint: 'search' }],
  again: ['search-again', ['n', 'N'], 'next or previous match', onPane((pane, _, __, key) => pane.reader?.next(key === 'n' ? 1 : -1)), { keysLabel: 'n N' }],
  copy: ['copy-text', ['y'], 'copy the selection, or all', onPane(copy), { hint: 'copy' }],
  copyPath: ['copy-path', ['Y'], 'copy the full path', onPane((pane, view) => copyText(view, pane.path, 'the path'))],
  source: ['markdown-source', ['m'], "Markdown's source, or back", onPane((pane) => pane.toggleSource?.())],
  scroll: ['scroll', SCROLL_KEYS, 'scroll', onPane((pane, _, __, key) => contentOf(pane)?.scroll(key)), { keysLabel: '↑↓' }],
  back: ['back', ['Escape'], 'clear, or go back', onPane(back)],
  diff: ['diff', ['d'], 'diff', onTree((tree) => tree.toggleDiff()), { hint: 'diff' }],
} satisfies Record<string, Row>;

const { send, again, copyPath, source, scroll, diff } = ROWS;

// prettier-ignore
export const CARD_VIEW_COMMANDS: readonly ViewCommand[] = [
  ...group('In a chat', 'chat', [
    ['chat-send', ['Enter'], 'send', onChat((chat) => chat.send()), { hint: 'send' }],
    ['chat-new-line', ['C-j', 'S-Enter', 'M-Enter'], 'new line', onChat((chat) => chat.composer.input.insert('\n')), { hint: 'new line' }],
    ['chat-interrupt', ['Escape'], 'interrupt', onChat((chat) => chat.interrupt())],
    ['chat-unfold', ['C-o'], 'open or fold all tool calls', onChat((chat) => chat.log.toggleAll()), { hint: 'details' }],
    ['chat-search', ['C-r'], 'search', onChat((chat) => chat.search()), { hint: 'search' }],
    ['chat-scroll', ['PageUp', 'PageDown'], 'scroll', onChat((chat, key) => chat.reader.scroll(key)), { keysLabel: 'PgUp PgDn' }],
    ['chat-ends', ['C-Home', 'C-End'], 'oldest or newest', onChat((chat, key) => chat.reader.scroll(key.slice(2))), { keysLabel: 'Ctrl+Home End' }],
  ]),
  ...group("In a chat's copy mode", 'chat-read', [
    ['chat-write', ['Escape', 'q', 'i'], 'back to typing', onChat((chat) => chat.stopBrowsing()), { hint: 'back' }],
    ['chat-choose', ['Tab', 'S-Tab'], 'older or newer tool call', onChat((chat, key) => chat.log.choose(key === 'Tab' ? -1 : 1)), { keysLabel: 'Tab', hint: 'tool call' }],
    ['chat-open', ['Enter'], 'open or fold it', onChat((chat) => chat.log.toggleChosen()), { hint: 'open' }],
    ROWS.search,
    ['chat-search-again', ['n', 'N'], 'older or newer match', onChat((chat, key) => chat.reader.next(key === 'n' ? -1 : 1)), { keysLabel: 'n N' }],
    ['chat-copy', ['y'], 'copy selection or last answer', onPane(copy), { hint: 'copy' }],
    send, scroll,
  ]),
  ...group('In a session', 'session', [
    ['session-search', ['/'], 'search the whole transcript', onSession((session) => session.search()), { hint: 'search' }],
    ['session-search-again', ['n', 'N'], 'older or newer match', onSession((session, key) => session.finder.next(key === 'n' ? -1 : 1)), { keysLabel: 'n N' }],
    ['session-unfold', ['o', 'C-o'], 'open or fold all tool calls', onSession((session) => session.log.toggleAll()), { keysLabel: 'o', hint: 'details' }],
    ['session-part', ['p'], "a subagent's transcript", onSession((session) => session.choosePart())],
    ['session-copy', ['y'], 'copy selection or last answer', onPane(copy), { hint: 'copy' }],
    ['session-scroll', SCROLL_KEYS, 'scroll', onSession((session, key) => session.scroll(key)), { keysLabel: '↑↓' }],
    ['session-latest', ['Escape'], 'back to the latest', onSession((session) => session.back())],
    send,
  ]),
  ...group('In a note', 'note', [
    ['edit-note', ['e'], 'edit in $EDITOR', editNote, { hint: 'edit' }],
    send, ROWS.search, again, ROWS.copy, scroll, ROWS.back,
  ]),
  ...group('In a file', 'file', [send, ROWS.search, again, ROWS.copy, copyPath, source, scroll, ROWS.back]),
  ...group('In a tree', 'tree', [
    ['tree-open', ['Enter'], 'show, fold or unfold', onTree((tree) => tree.open()), { hint: 'open' }],
    diff,
    ['tree-changes', ['c'], 'only changed files, or all', onTree((tree) => tree.browser.toggleChangesOnly()), { hint: 'changes' }],
    send,
    ROWS.search,
    ['tree-diff', ['D'], 'diff of the whole tree', onTree((tree) => tree.showDiff())],
    ['tree-in', ['Right', 'l'], 'unfold, or go in', onTree((tree) => tree.enter())],
    ['tree-out', ['Left', 'h'], 'fold, or go up', onTree((tree) => tree.browser.fold())],
    ['tree-copy', ['y'], 'copy the path', onPane(copy)],
    copyPath,
    ['tree-refresh', ['r'], 'read it again', onTree((tree) => tree.refresh())],
    scroll,
    ROWS.back,
  ]),
  ...group("In a tree's file or diff", 'tree-file', [
    hinted(ROWS.back, 'back'),
    ['tree-close', ['q', 'Left', 'h'], 'back to the tree', onTree((tree) => tree.back())],
    diff, send, ROWS.search, again, ROWS.copy, copyPath, source, scroll,
  ]),
  ...PORTAL_COMMANDS,
  ...group('In a cloud account', 'cloud', [...CLOUD_ROWS, send]),
  ...group('In a drawing', 'draw', [...DRAW_ROWS, send, copyPath]),
];
