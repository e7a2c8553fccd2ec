// Files that cross a cable.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isTerminalCard, type Card, type CardOf, type TerminalCard } from '../../core/canvas/model.ts';
import { presentDir } from '../../core/cards/presence.ts';
import { Failure } from '../../core/failure.ts';
import { outOfBounds, riskyWrite, type Bounds } from '../../core/files/folder-rule.ts';
import { isInside, realPath, statOf, typedPath } from '../../core/files/paths.ts';
import { landingPlace, planTransfer, runTransfer, type Transfer } from '../../core/files/transfer.ts';
import type { Need } from '../../core/operations/job.ts';
import { byteSize, counted, quoted, withControlsVisible } from '../../core/text.ts';
import { defineCommand, type Context } from '../command.ts';
import { card, flag, optional, value, word } from '../params.ts';
import { lockOn, shellNamed } from './shells.ts';

/** A path on a shell's machine, or on the caller's when there is no shell. */
interface Place {
  readonly shell?: TerminalCard;
  readonly typed: string;
}

type CardContext = Context & { caller: Card };

const MOST_COLONS = 10;

const force = flag('Replace files that exist');

const place = (label: string) =>
  value(label, (given, _, sources): Place => {
    // Names and paths may both hold colons, so each colon is tried in turn.
    const errors: unknown[] = [];
    for (const { index } of [...given.matchAll(/(?<=.):/gs)].slice(0, MOST_COLONS)) {
      const [name, typed] = [given.slice(0, index), given.slice(index + 1)];
      try {
        return /^(here|aqui)$/i.test(name) ? { typed } : { shell: shellNamed(name, sources), typed };
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
    throw new Failure('usage', `"${given}" must be SHELL:PATH or here:PATH.`);
  });

export function pathOf({ shell, typed }: Place, { call, cards, caller }: Context): string {
  const homeDir = cards.inherited((shell ?? caller)?.id ?? '').HOME ?? os.homedir();
  return typedPath(typed, shell?.dir ?? call.cwd, homeDir);
}

export function boundsOf({ caller, workspace, cards, home }: CardContext): Bounds {
  const temporary = ['/tmp', '/var/tmp', os.tmpdir(), cards.inherited(caller.id).TMPDIR ?? ''];
  const program = cards.program(caller.id);
  const permissions =
    (program?.guests?.holder ?? program)?.agent?.permissions ?? (caller.kind === 'agent' && caller.agent.permissions);
  return {
    folder: realPath(isTerminalCard(caller) ? presentDir(caller, cards) : workspace.dir),
    temporary: temporary.filter((dir) => path.isAbsolute(dir)).map((dir) => realPath(dir)),
    octopusHome: realPath(home.root),
    isReadOnly: permissions === 'read-only',
  };
}

const describe = ({ from, to }: Transfer, mayReplace: boolean) =>
  `copy ${quoted(from)} to ${quoted(to)}${mayReplace ? ', replacing what is there' : ''}`;

/** The folder rule. An end that belongs to a shell or a linked card is in bounds by that very fact. */
function folderNeeds(
  transfer: Transfer,
  text: string,
  own: { from: boolean; to: boolean },
  context: CardContext,
): Need[] {
  const bounds = boundsOf(context);
  const written = transfer.entries.map(({ to }) => to);
  const reading = own.from && outOfBounds(bounds, transfer.from);
  const writing = riskyWrite(bounds, written) ?? (own.to && outOfBounds(bounds, transfer.to));
  return [
    ...(reading ? [{ target: transfer.from, reason: `Asked to read a file (${reading})`, text }] : []),
    ...(writing ? [{ target: transfer.to, reason: `Asked to write a file (${writing})`, text }] : []),
  ];
}

function planTo(source: string, destination: Place, mayReplace: boolean, context: Context): Promise<Transfer> {
  const landing = landingPlace(source, pathOf(destination, context), destination.typed.endsWith('/'));
  return planTransfer(realPath(source), landing, mayReplace);
}

const copy = defineCommand({
  name: 'copy',
  summary: 'Copy a file or folder between linked shells; here: is your own side',
  details:
    'As in `octo copy "Build:out/app.tgz" here:dist/`. A relative path starts from that shell\'s folder. Both shells\' locks ' +
    'apply. A `here:` path (also `aqui:`) outside your folder and the temporary folders asks the user.',
  callers: 'anyone',
  args: { from: place('SHELL:PATH'), to: place('SHELL:PATH') },
  options: { force },
  async needs({ from, to, force }, context) {
    const ends = [from.shell, to.shell].flatMap((shell) => shell ?? []);
    if (ends.some(({ lock }) => lock === 'blocked')) return ends.map((shell) => lockOn(shell, 'copy on', ''));
    // What is wrong with the files is told only once the caller may touch them.
    const source = pathOf(from, context);
    const transfer = await planTo(source, to, force, context).catch(() => {
      return { from: realPath(source), to: realPath(pathOf(to, context)), entries: [] };
    });
    const text = describe(transfer, force);
    const own = { from: !from.shell, to: !to.shell };
    return [...ends.map((shell) => lockOn(shell, 'copy on', text)), ...folderNeeds(transfer, text, own, context)];
  },
  async run({ from, to, force }, context) {
    const transfer = await planTo(pathOf(from, context), to, force, context);
    return { path: transfer.to, ...(await runTransfer(transfer)) };
  },
  print: ({ path, files, bytes }) => `Copied ${counted(files, 'file')} (${byteSize(bytes)}) to ${path}`,
});

/** What `file get` and `tree get` share: from a linked card to the caller, by default into a new temporary folder. */
async function fetchNeeds(
  source: string,
  dest: string | undefined,
  mayReplace: boolean,
  context: CardContext,
): Promise<Need[]> {
  if (dest !== undefined) {
    const transfer = await planTo(source, { typed: dest }, mayReplace, context);
    return folderNeeds(transfer, describe(transfer, mayReplace), { from: false, to: true }, context);
  }
  const why = riskyWrite(boundsOf(context), []);
  return why
    ? [
        {
          target: source,
          reason: `Asked to write a file (${why})`,
          text: `copy ${quoted(source)} to a new temporary folder`,
        },
      ]
    : [];
}

async function fetch(source: string, dest: string | undefined, mayReplace: boolean, context: Context) {
  statOf(source);
  const typed = dest ?? fs.mkdtempSync(path.join(os.tmpdir(), 'octo-'));
  const transfer = await planTo(source, { typed }, mayReplace, context);
  return { path: transfer.to, ...(await runTransfer(transfer)) };
}

const dest = optional(word('DEST'));

const fileGet = defineCommand({
  name: 'file get',
  summary: 'Bring a linked file to your machine, and print where it is',
  details: 'Without DEST it goes to a new temporary folder.',
  callers: 'anyone',
  args: { file: card('NAME', ['file']), dest },
  options: { force },
  needs: ({ file, dest, force }, context) => fetchNeeds(file.path, dest, force, context),
  run: ({ file, dest, force }, context) => fetch(file.path, dest, force, context),
  print: ({ path }) => path,
});

function inTree(tree: CardOf<'tree'>, typed = '.'): string {
  const root = realPath(tree.path);
  const wanted = path.resolve(tree.path, typed);
  if (isInside(root, realPath(wanted))) return wanted;
  throw new Failure(
    'refused',
    `${quoted(typed)} leads outside the tree ${quoted(tree.name)}. Give a path below ${tree.path}.`,
  );
}

/** A tree may lie above Octopus's own folder, which holds every card's secret. */
function ownFilesNeed(target: string, doing: 'list' | 'copy', context: CardContext): Need[] {
  const [real, { octopusHome }] = [realPath(target), boundsOf(context)];
  const touches = isInside(octopusHome, real) || (doing === 'copy' && isInside(real, octopusHome));
  return touches
    ? [{ target: real, reason: "Asked to read Octopus's own files", text: `${doing} ${quoted(real)}` }]
    : [];
}

const tree = card('TREE', ['tree']);

const treeLs = defineCommand({
  name: 'tree ls',
  summary: 'List a linked folder, or a folder below it',
  callers: 'anyone',
  args: { tree, path: optional(word('PATH')) },
  needs: ({ tree, path }, context) => ownFilesNeed(inTree(tree, path), 'list', context),
  async run(input) {
    const target = inTree(input.tree, input.path);
    const isFolder = statOf(target).isDirectory();
    const files = isFolder
      ? (await fs.promises.readdir(target)).sort().map((name) => path.join(target, name))
      : [target];
    return files.flatMap((file) => {
      const stats = fs.lstatSync(file, { throwIfNoEntry: false });
      const type = stats?.isDirectory() ? 'folder' : stats?.isSymbolicLink() ? 'link' : 'file';
      return stats ? { name: path.basename(file), type, size: stats.size } : [];
    });
  },
  print: (entries) =>
    entries
      .map(({ name, type, size }) => {
        const shown = withControlsVisible(name).replaceAll('\n', '\\n');
        return type === 'folder' ? `${shown}/` : `${shown}  (${type === 'link' ? type : byteSize(size)})`;
      })
      .join('\n'),
});

const treeGet = defineCommand({
  name: 'tree get',
  summary: 'Bring a file or folder from a linked folder, and print where it is',
  details: 'Without DEST it goes to a new temporary folder. Links inside a folder are copied as links.',
  callers: 'anyone',
  args: { tree, path: optional(word('PATH')), dest },
  options: { force },
  async needs({ tree, path, dest, force }, context) {
    const source = inTree(tree, path);
    return [...ownFilesNeed(source, 'copy', context), ...(await fetchNeeds(source, dest, force, context))];
  },
  run: ({ tree, path, dest, force }, context) => fetch(inTree(tree, path), dest, force, context),
  print: ({ path }) => path,
});

export const fileCommands = [copy, fileGet, treeLs, treeGet];
