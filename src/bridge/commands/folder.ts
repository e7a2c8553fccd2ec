// Where a new card runs. `--server` names its machine, and `--dir` a path there, or `@NAME` for another card's folder.
import path from 'node:path';
import { isTerminalCard, type CardOf } from '../../core/canvas/model.ts';
import { inReach } from '../../core/canvas/reach.ts';
import { offerSshAgent } from '../../core/cards/environment.ts';
import { presentDir } from '../../core/cards/presence.ts';
import { Failure } from '../../core/failure.ts';
import { dotFolderIn } from '../../core/files/folder-rule.ts';
import { isInside, typedPath } from '../../core/files/paths.ts';
import { quotedSpot, realPathOn, realSpot, type Spot } from '../../core/files/spot.ts';
import { LOCAL, type Machine } from '../../core/machines/machine.ts';
import type { Need } from '../../core/operations/job.ts';
import { quoted } from '../../core/text.ts';
import { callerBounds, pathOf, type CardContext } from '../caller-files.ts';
import type { Context } from '../command.ts';
import { optional, value, word } from '../params.ts';

export type Folder = string | CardOf<'shell' | 'agent' | 'tree'>;

/** As typed. */
export interface Site {
  readonly server?: string;
  readonly dir?: Folder;
}

export const folder = (about: string) =>
  optional(
    value('D', (given, where, sources): Folder => {
      const typed = word('D').read([given], where, sources);
      return typed.startsWith('@') ? sources.card(typed.slice(1), ['agent', 'shell', 'tree']) : typed;
    }),
    `${about}; @NAME is that card's`,
  );

export const serverOption = optional(
  word('NAME', 255),
  'Put it on this server: any that "ssh NAME" reaches. Paths there count from its home folder',
);

const ownMachine = ({ caller }: Context) => caller?.machine ?? LOCAL;

/** Connects to nothing. */
export function machineFor({ server, dir }: Site, context: Context): Machine {
  const shared = typeof dir === 'object' ? dir : undefined;
  if (shared && server !== undefined && server !== shared.machine)
    throw new Failure('usage', `${quoted(shared.name)} is on ${shared.machine}, so its folder is not on ${server}.`);
  const name = server ?? shared?.machine ?? ownMachine(context);
  if (name === LOCAL && ownMachine(context) !== LOCAL)
    throw new Failure('refused', 'A card on a server cannot start anything on the machine that Octopus runs on.');
  return context.machines.get(name);
}

/** The cards by which the user has given the caller a machine other than its own. A server gains no other by them. */
function givenOn({ name }: Machine, { caller, workspace }: Context) {
  const reached = caller?.machine === LOCAL ? inReach(workspace, caller) : [];
  return reached.filter(isTerminalCard).filter((card) => card.machine === name);
}

/** The user's shell has turned `~/app` into a path of this machine, which the server may not have. */
async function pathOn(machine: Machine, typed: string, context: Context): Promise<string> {
  const { HOME = '/' } = machine.env;
  const [file, ownHome] = [typedPath(typed, HOME, HOME), context.launchEnv().HOME];
  const isExpanded = ownHome && path.isAbsolute(typed) && isInside(ownHome, file) && !(await machine.files.stat(file));
  return isExpanded ? path.join(HOME, path.relative(ownHome, file)) : file;
}

/** Only the user's own call may ask them for a password. */
export async function folderAt(site: Site, context: Context): Promise<Spot> {
  const { caller, cards } = context;
  const [machine, { dir }] = [machineFor(site, context), site];
  // Before the connection, which may need that agent's keys.
  if (!caller) offerSshAgent(context.home, context.launchEnv(), 'command');
  await machine.ready({ mayPrompt: !caller });
  const at = (path: string) => ({ machine, path });
  if (typeof dir === 'object') return at(dir.kind === 'tree' ? dir.path : presentDir(dir, cards));
  if (machine.name !== ownMachine(context))
    return at(await pathOn(machine, dir ?? givenOn(machine, context)[0]?.dir ?? '~', context));
  const isCallers = dir === undefined && caller && isTerminalCard(caller);
  return at(isCallers ? presentDir(caller, cards) : pathOf({ typed: dir ?? '.' }, context));
}

/** For what is only ever on the machine that Octopus runs on. */
export function folderOf(given: Folder, context: Context): string {
  if (typeof given === 'string') return pathOf({ typed: given }, context);
  if (given.machine !== LOCAL)
    throw new Failure(
      'usage',
      `${quoted(given.name)} is on ${given.machine}, and this takes a folder of this machine.`,
    );
  return given.kind === 'tree' ? given.path : presentDir(given, context.cards);
}

export const fieldsAt = ({ machine, path }: Spot) => ({ machine: machine.name, dir: path });

/** A Maestro may open cards in its folder, the workspace's and its worktrees, but not where tools run things from. */
export async function outsideWorkspace(spot: Spot, doing: string, context: CardContext): Promise<Need[]> {
  const { workspace, worktrees } = context;
  const { machine } = spot;
  const isOwn = machine.name === ownMachine(context);
  const trees = worktrees.all.filter((tree) => tree.workspace === workspace.id && tree.machine === machine.name);
  const folders = [
    ...(isOwn ? [(await callerBounds(context)).folder] : givenOn(machine, context).map(({ dir }) => dir)),
    ...(machine.name === LOCAL ? [workspace.dir] : []),
    ...trees.map(({ root }) => root),
  ];
  const real = await realSpot(spot);
  const [octopusHome, ...allowed] = await Promise.all(
    [machine.home.root, ...folders].map((one) => realPathOn(machine, one)),
  );
  const isWithin = allowed.some((one) => isInside(one, real.path) && !dotFolderIn(one, real.path));
  if (isWithin && !isInside(octopusHome!, real.path)) return [];
  const reason = 'Asked to use a folder that is not part of the workspace';
  return [{ target: real.path, reason, text: `${doing} in ${quotedSpot(real)}` }];
}

/** For a machine that the user has not given the caller. Nothing connects to it before they agree. */
export function newMachineNeed(site: Site, doing: string, context: CardContext): Need | undefined {
  const machine = machineFor(site, context);
  if (machine.name === ownMachine(context) || givenOn(machine, context).length > 0) return undefined;
  const where = typeof site.dir === 'object' ? `the folder of ${quoted(site.dir.name)}` : quoted(site.dir ?? '~');
  const server = `the server ${quoted(machine.name)}`;
  return { target: machine.name, reason: `Asked to use ${server}`, text: `${doing} on ${server}, in ${where}` };
}
