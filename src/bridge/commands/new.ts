// Making cards.
import path from 'node:path';
import { DRIVERS } from '../../core/agents/drivers.ts';
import type { Card } from '../../core/canvas/model.ts';
import { nameFrom, unusedName } from '../../core/canvas/names.ts';
import type { NewCard } from '../../core/cards/cards.ts';
import { environmentOn } from '../../core/cards/environment.ts';
import { makeDrawingFile } from '../../core/drawing-file.ts';
import { Failure } from '../../core/failure.ts';
import { infoAt, realSpot, spotText } from '../../core/files/spot.ts';
import { onMachine } from '../../core/machines/link.ts';
import { quoted } from '../../core/text.ts';
import { defineCommand, type Context } from '../command.ts';
import { choice, flag, many, optional, value, word } from '../params.ts';
import { model } from './agent-options.ts';
import { agentFor, asDefinition } from './definitions.ts';
import {
  folder,
  fieldsAt,
  folderAt,
  newMachineNeed,
  outsideWorkspace,
  serverOption as server,
  type Site,
} from './folder.ts';
import { madeWorktree, printWorktree } from './worktrees.ts';

const LARGEST_SIDE = 1000;
const KIND_NOUNS: Partial<Record<Card['kind'], string>> = { draw: 'drawing', cloud: 'cloud account' };

/** Checked, and found free, when the card is added. */
export const newName = (label: string) => value(label, (given) => given);

export const commandLine = word('CMD', 100_000);

export const chat = flag('Run Claude Code or Codex as a chat card: a conversation, with no terminal');

const size = value('WxH', (given, where) => {
  const [cols = 0, rows = 0] = /^(\d+)x(\d+)$/i.exec(given)?.slice(1).map(Number) ?? [];
  if (cols >= 2 && rows >= 1 && Math.max(cols, rows) <= LARGEST_SIDE) return { cols, rows };
  throw new Failure(
    'usage',
    `${where} must be like 120x40, from 2x1 to ${LARGEST_SIDE}x${LARGEST_SIDE}, not "${given}".`,
  );
});

const dir = folder('Its folder (default: the present one)');

export const worktree = flag('Give it a git worktree and a branch of its own, from the present HEAD of its folder');

/** A card that a card makes is cabled to its maker. */
export async function makeCard(
  fields: NewCard,
  context: Context,
  alsoCabledTo: readonly Card[] = [],
  inWorktree = false,
) {
  const { cards, workspace, caller, launchEnv, alerts, worktrees } = context;
  const machine = context.machines.get(fields.machine);
  const env =
    'dir' in fields ? { ...environmentOn(machine, launchEnv()), ...worktrees.envAt(fields.dir, fields.machine) } : {};
  const cables = [...(caller ? [caller] : []), ...alsoCabledTo].map(({ id }) => id);
  const prepare =
    fields.kind === 'note'
      ? (id: string) => context.notes.read(id)
      : fields.kind === 'draw'
        ? (id: string) => makeDrawingFile(context.home, id)
        : undefined;
  const own = { ...fields, recruiter: caller?.id };
  const card = await (inWorktree && 'dir' in own
    ? worktrees.createCard(workspace, own, env, cables, context.call.signal)
    : cards.create(workspace, own, env, cables, prepare));
  const made = { id: card.id, name: card.name, kind: card.kind, state: alerts.stateOf(card.id), machine: card.machine };
  const warnings = 'dir' in own && machine.warnings.length > 0 ? machine.warnings : undefined;
  return { ...made, warnings, worktree: 'dir' in own ? madeWorktree(card.id, own.dir, context) : undefined };
}

export function printMade(made: Awaited<ReturnType<typeof makeCard>> & { notes?: string[] }): string {
  const { kind, name, id, machine, worktree, warnings = [], notes = [] } = made;
  return [
    `Made the ${KIND_NOUNS[kind] ?? kind} ${quoted(name)} (#${id})${onMachine(machine)}.`,
    ...(worktree ? [printWorktree(worktree)] : []),
    ...warnings,
    ...notes,
  ].join('\n');
}

const newShell = defineCommand({
  name: 'new shell',
  summary: 'A shell card; it is not shown until opened',
  callers: 'user',
  makesWorkspace: true,
  args: { name: newName('NAME') },
  options: {
    command: optional(commandLine, 'Run this in place of $SHELL'),
    restart: flag('Run the command again whenever Octopus starts, where it would only be offered'),
    dir,
    server,
    size: optional(size, 'Its size while it is not shown (default 120x40)'),
  },
  async run({ name, command, restart, size, ...site }, context) {
    const where = fieldsAt(await folderAt(site, context));
    return makeCard({ kind: 'shell', name, command, restarts: restart, size, ...where }, context);
  },
  print: printMade,
});

const newAgent = defineCommand({
  name: 'new agent',
  summary: 'An agent card; ARGS, after --, go to its program',
  callers: 'user',
  makesWorkspace: true,
  args: { name: newName('NAME'), args: many(value('ARGS', (given) => given)) },
  options: {
    agent: optional(choice(DRIVERS.map(({ name }) => name)), 'Its program (default: the first of these on the PATH)'),
    command: optional(commandLine, 'Any other program, as a shell command'),
    as: asDefinition,
    model,
    chat,
    maestro: flag('Make it a Maestro, which reaches the whole workspace and may recruit'),
    worktree,
    dir,
    server,
  },
  async run({ name, args, worktree, agent, command, as, model, chat, maestro, ...site }, context) {
    if (args.length > 0 && !context.call.args.includes('--')) {
      throw new Failure(
        'usage',
        `"${args[0]}" is one argument too many. A name with spaces needs quotes; the program's arguments go after --.`,
      );
    }
    const dir = await folderAt(site, context);
    const { spec, notes } = await agentFor(
      { agent, as, command, model, args, isChat: chat || undefined },
      dir,
      context,
    );
    return {
      ...(await makeCard(
        { kind: 'agent', name, ...fieldsAt(dir), isMaestro: maestro, agent: spec },
        context,
        [],
        worktree,
      )),
      notes,
    };
  },
  print: printMade,
});

const newNote = defineCommand({
  name: 'new note',
  summary: 'A note card: a notebook shared by the user and agents',
  callers: 'maestro',
  makesWorkspace: true,
  args: { name: newName('TITLE') },
  async run({ name }, context) {
    const made = await makeCard({ kind: 'note', name }, context);
    return { ...made, path: context.notes.file(made.id) };
  },
  print: printMade,
});

async function linkPath(kind: 'file' | 'tree', site: Site, name: string | undefined, context: Context) {
  const spot = await folderAt(site, context);
  if ((await infoAt(spot)).kind !== (kind === 'tree' ? 'folder' : 'file')) {
    throw new Failure(
      'failed',
      `${spotText(spot)} is not a ${kind === 'tree' ? 'folder. Use "new file"' : 'file. For a folder, use "new tree"'}.`,
    );
  }
  const fallback = unusedName(nameFrom(path.basename(spot.path), kind), context.workspace.cards);
  // An agent's link is fixed where it leads now, so that what was allowed cannot be moved.
  const target = context.caller ? await realSpot(spot) : spot;
  return makeCard({ kind, name: name ?? fallback, machine: target.machine.name, path: target.path }, context);
}

const cardName = optional(newName('NAME'), "The card's name (default: the last part of the path)");

const newFile = defineCommand({
  name: 'new file',
  summary: 'A file card, which cabled agents can fetch',
  callers: 'user',
  makesWorkspace: true,
  args: { path: word('PATH') },
  options: { name: cardName, server },
  run: ({ path, name, server }, context) => linkPath('file', { server, dir: path }, name, context),
  print: printMade,
});

const newTree = defineCommand({
  name: 'new tree',
  summary: 'A tree card: a folder that cabled agents can list and fetch from',
  callers: 'maestro',
  makesWorkspace: true,
  args: { dir: word('DIR') },
  options: { name: cardName, server },
  async needs(site, context) {
    const doing = 'link a tree of all the files';
    const unknown = newMachineNeed(site, doing, context);
    return unknown ? [unknown] : outsideWorkspace(await folderAt(site, context), doing, context);
  },
  run: ({ name, ...site }, context) => linkPath('tree', site, name, context),
  print: printMade,
});

export const newCommands = [newShell, newAgent, newFile, newNote, newTree];
