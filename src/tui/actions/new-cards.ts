// Making cards from the screen. Each way ends in the same `new` command that a script would run.
import fs from 'node:fs';
import { DRIVERS } from '../../core/agents/drivers.ts';
import { freeName } from '../../core/canvas/edits.ts';
import { isTerminalCard, type Card } from '../../core/canvas/model.ts';
import { nameFrom, unusedName } from '../../core/canvas/names.ts';
import { arrange, cardsIn, splitLayout } from '../../core/canvas/tabs.ts';
import { presentDir } from '../../core/cards/presence.ts';
import { loadLibrary } from '../../core/definitions/library.ts';
import { Failure } from '../../core/failure.ts';
import { upToGitRoot } from '../../core/files/paths.ts';
import { findProgram } from '../../core/machines/local.ts';
import { LOCAL, type Size } from '../../core/machines/machine.ts';
import { quoted } from '../../core/text.ts';
import { insideBorder } from '../geometry.ts';
import type { Opening, View } from '../view.ts';
import { cardLabel, shortPath } from '../views/labels.ts';
import { Entry, Form, Options, type FormSpec } from '../widgets/form.ts';
import { Menu } from '../widgets/menu.ts';
import { Picker } from '../widgets/picker.ts';
import { focusedServer, serverArgs, serverFields } from './server-fields.ts';

/** A new card opens as a split only where that leaves its program this much. */
const ROOMY: Size = { cols: 38, rows: 14 };

const NO_OR_YES = [
  [false, 'no'],
  [true, 'yes'],
] as const;

export function showForm(view: View, spec: FormSpec): void {
  view.dialog = new Form(spec, (attempt) => view.holdAsked.emit(attempt));
}

/** The focused card's folder, if it has one that is still there. */
export function folderOf({ card, workspace, core }: View): string {
  const dir = card && (isTerminalCard(card) ? presentDir(card, core.cards) : card.kind === 'tree' && card.path);
  return dir && card.machine === LOCAL && fs.existsSync(dir) ? dir : workspace.dir;
}

/** The inside of the pane that a new card would get. */
function roomFor({ tab, card, geometry }: View, opening: Opening): Size {
  if (opening === 'tab' || !tab || !card) return insideBorder(geometry.panes);
  const panes = arrange(splitLayout(tab.layout, card.id, '', opening), geometry.panes);
  return insideBorder(panes.find((pane) => pane.card === '')!);
}

/** With no `opening`, the card gets no pane. */
async function make(view: View, args: readonly string[], opening: Opening | undefined, cables: readonly string[] = []) {
  const { id, notes = [] } = (await view.run(['new', ...args], folderOf(view))) as { id: string; notes?: string[] };
  if (notes.length > 0) view.say(notes.join(' '));
  await Promise.all([
    opening && view.open(id, opening),
    ...cables.map((other) => view.run(['connect', `#${id}`, `#${other}`])),
  ]);
}

/** It opens where the focused card is, on a server too, unless `site` says otherwise. */
export function makeShell(view: View, opening: Opening, site = serverArgs(focusedServer(view))): Promise<void> {
  const { cols, rows } = roomFor(view, opening);
  if (opening !== 'tab' && (cols < 4 || rows < 1)) {
    throw new Failure('failed', 'There is no room for another pane here. Open a new tab instead.');
  }
  // Born at its pane's size, so that it draws its prompt only once.
  const size = `${Math.max(2, cols)}x${Math.max(1, rows)}`;
  return make(view, ['shell', unusedName('shell', view.workspace.cards), '--size', size, ...site], opening);
}

/** What is typed meanwhile waits for it. */
export function openNewShell(view: View, opening: Opening, site?: string[]): Promise<boolean> {
  const work = view.attempt(() => makeShell(view, opening, site));
  view.holdAsked.emit(work);
  return work;
}

/** The last two fields of every form for a new card: where it opens, and what it is cabled to. */
function placing(view: View) {
  const chosen = view.page?.card;
  return chosen ? placingOnMap(view, chosen) : placingInTab(view);
}

/** The user stays on the map, where Enter opens the card. */
function placingOnMap(view: View, chosen: Card) {
  const choices = [
    [true, `to ${chosen.name}`],
    [false, 'to nothing'],
  ] as const;
  const cable = new Options<boolean>('Cable', choices, isTerminalCard(chosen), 'Cabled cards reach each other.');
  return {
    fields: [cable],
    make: (args: readonly string[]) => make(view, args, undefined, cable.value ? [chosen.id] : []),
  };
}

function placingInTab(view: View) {
  const isRoomy = (opening: Opening) => {
    const { cols, rows } = roomFor(view, opening);
    return cols >= ROOMY.cols && rows >= ROOMY.rows;
  };
  const places = [
    ['row', 'beside'],
    ['column', 'below'],
    ['tab', 'in a new tab'],
  ] as const;
  const opening = new Options<Opening>(
    'Open',
    places,
    places.find(([way]) => isRoomy(way))?.[0] ?? 'tab',
    'Beside or below the pane that you are in.',
  );
  const here = view.tab ? cardsIn(view.tab.layout) : [];
  const names = here.map((id) => view.core.canvas.card(id)?.name).join(', ');
  const about = `Cabled cards reach each other. In this tab: ${names}.`.slice(0, 150);
  const choices = [
    [true, "to this tab's cards"],
    [false, 'to nothing'],
  ] as const;
  const cable = new Options<boolean>('Cable', choices, true, about);
  return {
    fields: here.length > 0 ? [opening, cable] : [],
    make: (args: readonly string[]) =>
      make(view, args, opening.value, cable.value ? here.filter((id) => view.core.canvas.card(id)) : []),
  };
}

export const askNewAgent = (view: View): void => askAgent(view, 'terminal');
export const askNewChat = (view: View): void => askAgent(view, 'chat');

function askAgent(view: View, face: 'terminal' | 'chat'): void {
  const installed = DRIVERS.find(({ program }) => findProgram(program, view.env, folderOf(view)));
  const programs = [...DRIVERS.map(({ name, title }) => [name, title] as const), ['', 'another'] as const];
  const driver = new Options(
    'Program',
    programs,
    (installed ?? DRIVERS[0])?.name ?? '',
    `It starts in ${shortPath(view, folderOf(view))}.`,
  );
  const faces = [
    ['terminal', 'its own terminal'],
    ['chat', 'a chat'],
  ] as const;
  const shownAs = new Options<typeof face>('Show as', faces, face, 'A chat is drawn by Octopus, with no terminal.');
  const command = new Entry('Command', { about: 'Any program that takes text at a prompt, as a shell command.' });
  const { definitions } = loadLibrary({ home: view.core.home, dir: folderOf(view), env: view.env });
  const named = [['', 'itself'] as const, ...definitions.map(({ name }) => [name, name] as const)];
  const as = new Options('As', named, '', 'An agent definition gives it a prompt and a list of tools.');
  as.changed = () => (driver.value = definitions.find(({ name }) => name === as.value)?.agent ?? driver.value);
  const usualName = () => {
    if (as.value) return unusedName(nameFrom(as.value, 'agent'), view.workspace.cards);
    const title = DRIVERS.find(({ name }) => name === driver.value)?.title ?? command.value;
    return unusedName(nameFrom(title.split(' ')[0]!.replace(/.*\//, ''), 'agent'), view.workspace.cards);
  };
  const name = new Entry('Name', { fallback: usualName, about: 'What you and other agents call it.' });
  const maestro = new Options<boolean>(
    'Maestro',
    NO_OR_YES,
    false,
    'A Maestro reaches every card, and recruits agents.',
  );
  const isInGit = upToGitRoot(folderOf(view)).some((dir) => fs.existsSync(`${dir}/.git`));
  // Beside a card that is in a worktree, it still starts from the user's checkout, and merges into that.
  const project = view.core.worktrees.projectOf(folderOf(view));
  const worktree = new Options<boolean>(
    'Worktree',
    NO_OR_YES,
    false,
    `Its own copy of ${shortPath(view, project.dir)}, on a branch to review and merge.`,
  );
  const [place, server] = [placing(view), serverFields(view)];
  const mayBranch = () => isInGit || server.isChosen();
  showForm(view, {
    title: 'New agent',
    verb: 'start',
    fields: () => [
      driver,
      !driver.value && command,
      name,
      ...server.fields(),
      definitions.length > 0 && as,
      maestro,
      driver.value !== '' && shownAs,
      ...place.fields,
      mayBranch() && worktree,
    ],
    submit() {
      const program = driver.value ? `--agent=${driver.value}` : `--command=${command.value}`;
      const flags = [
        as.value !== '' && `--as=${as.value}`,
        maestro.value && '--maestro',
        driver.value !== '' && shownAs.value === 'chat' && '--chat',
      ];
      const given = [
        ...flags,
        ...server.args(),
        ...(worktree.value && mayBranch() ? ['--worktree', !server.isChosen() && `--dir=${project.dir}`] : []),
      ].filter((flag) => flag !== false);
      const start = () => place.make(['agent', program, ...given, '--', name.value]);
      const setup = worktree.value && view.core.settings.of(project)['worktree.setup'];
      if (!setup) return start();
      // It may take minutes, for which the form would hold the keyboard.
      freeName(view.workspace, name.value);
      view.say(`${quoted(name.value)} opens once its worktree is ready: ${setup}`, 'warning');
      void view.attempt(start);
      return Promise.resolve();
    },
  });
}

function askFarShell(view: View): void {
  const [place, server] = [placing(view), serverFields(view, true)];
  const name = new Entry('Name', { fallback: () => unusedName('shell', view.workspace.cards) });
  showForm(view, {
    title: 'New shell on a server',
    verb: 'start',
    fields: () => [...server.fields(), name, ...place.fields],
    submit: () => place.make(['shell', ...server.args(), '--', name.value]),
  });
}

function askNew(view: View, kind: 'note' | 'draw', entry: Entry): void {
  const place = placing(view);
  showForm(view, {
    title: `New ${kind === 'draw' ? 'drawing' : kind}`,
    verb: 'make',
    fields: () => [entry, ...place.fields],
    submit: () => place.make([kind, '--', entry.value]),
  });
}

function askNewLink(view: View, kind: 'file' | 'tree'): void {
  const [place, server] = [placing(view), serverFields(view)];
  const about = `From ${shortPath(view, folderOf(view))}`;
  const entry = new Entry(kind === 'file' ? 'Path' : 'Folder', {
    about: server.choice().some(Boolean) ? `${about}; on a server, from its home folder` : about,
    fallback: kind === 'tree' ? () => (server.isChosen() ? server.dir() : '.') : undefined,
  });
  showForm(view, {
    title: `New ${kind}`,
    verb: 'make',
    fields: () => [entry, ...server.choice(), ...place.fields],
    submit: () => place.make([kind, `--server=${server.name()}`, '--', entry.value]),
  });
}

function askNewPortal(view: View): void {
  const place = placing(view);
  const url = new Entry('Address', { about: 'Optional. Such as localhost:3000, example.com or gmail' });
  const name = new Entry('Name', { fallback: () => unusedName('Web', view.workspace.cards) });
  const profile = new Entry('Profile', { about: 'Optional. Portals with the same profile share their sign-ins.' });
  const given = (word: string, { value }: Entry) => (value ? [word + value] : []);
  showForm(view, {
    title: 'New portal',
    verb: 'make',
    fields: () => [url, name, profile, ...place.fields],
    submit: () => place.make(['portal', ...given('--profile=', profile), '--', name.value, ...given('', url)]),
  });
}

function askNewWhatsApp(view: View): void {
  const place = placing(view);
  const about = 'You scan its QR code. Agents get nothing until you let them, in its menu.';
  const name = new Entry('Name', { fallback: () => unusedName('WhatsApp', view.workspace.cards), about });
  showForm(view, {
    title: 'New WhatsApp portal',
    verb: 'make',
    fields: () => [name, ...place.fields],
    submit: () => place.make(['portal', '--preset=whatsapp', '--', name.value]),
  });
}

function askNewCloud(view: View): void {
  const place = placing(view);
  const name = new Entry('Name', { fallback: () => unusedName('Cloud', view.workspace.cards) });
  const project = new Entry('Project id', { about: 'Optional. You sign in on the card.' });
  showForm(view, {
    title: 'New Google Cloud account',
    verb: 'make',
    fields: () => [name, project, ...place.fields],
    submit: () => place.make(['gcloud', ...(project.value ? [`--project=${project.value}`] : []), '--', name.value]),
  });
}

export function reopenNote(view: View): void {
  const reopen = ({ id }: Card) => view.run(['reopen', `#${id}`]).then(() => view.open(id));
  view.dialog = new Picker<Card>({
    title: 'Bring back a closed note or drawing',
    items: () => view.workspace.closed.map(({ card }) => card).reverse(),
    row: (card) => ({ left: cardLabel(view, card) }),
    actions: [{ key: 'Enter', label: 'bring it back', run: (card) => void view.attempt(() => reopen(card)) }],
    empty: 'No note or drawing has been closed here.',
  });
}

export function askNewCard(view: View): void {
  const title = new Entry('Title', { fallback: () => unusedName('Notes', view.workspace.cards) });
  const name = new Entry('Name', { fallback: () => unusedName('Drawing', view.workspace.cards) });
  view.dialog = new Menu('New card', [
    { key: 'a', label: 'Agent', note: 'Claude Code, Codex or another', run: () => askNewAgent(view) },
    { key: 'c', label: 'Chat', note: 'an agent with no terminal', run: () => askNewChat(view) },
    { key: 's', label: 'Shell', note: 'in a new tab', run: () => void openNewShell(view, 'tab', []) },
    { key: 'r', label: 'Shell on a server', note: 'any that ssh reaches', run: () => askFarShell(view) },
    { key: 'n', label: 'Note', note: 'shared by you and agents', run: () => askNew(view, 'note', title) },
    { key: 'd', label: 'Drawing', note: 'a whiteboard for you and agents', run: () => askNew(view, 'draw', name) },
    { key: 'f', label: 'File', note: 'for agents to fetch', run: () => askNewLink(view, 'file') },
    { key: 't', label: 'Tree', note: 'a folder for agents to fetch from', run: () => askNewLink(view, 'tree') },
    { key: 'p', label: 'Portal', note: 'a browser for you and agents', run: () => askNewPortal(view) },
    { key: 'w', label: 'WhatsApp', note: 'your chats, under a lock', run: () => askNewWhatsApp(view) },
    { key: 'g', label: 'Google Cloud', note: 'an account, under a lock', run: () => askNewCloud(view) },
    view.workspace.closed.length > 0 && {
      key: 'u',
      label: 'Closed card…',
      note: 'bring back a note or drawing',
      run: () => reopenNote(view),
    },
  ]);
}
