// A caller's files: they are on its machine, and under the folder rule. A command that takes a path lists
// `readingNeeds` or `writingNeeds` in its `needs`, and then uses `readCallerFile` or `writeCallerFile`.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isTerminalCard, type Card, type TerminalCard } from '../core/canvas/model.ts';
import { presentDir } from '../core/cards/presence.ts';
import { Failure } from '../core/failure.ts';
import { checkRoom, landingPlace } from '../core/files/copy/plan.ts';
import { outOfBounds, riskyWrite, type Bounds } from '../core/files/folder-rule.ts';
import { typedPath } from '../core/files/paths.ts';
import { infoAt, quotedSpot, readPart, realPathOn, realSpot, spotText, type Spot } from '../core/files/spot.ts';
import type { Machine } from '../core/machines/machine.ts';
import type { Need } from '../core/operations/job.ts';
import { byteSize } from '../core/text.ts';
import type { Context } from './command.ts';

export type CardContext = Context & { caller: Card };

/** A path on a shell's machine, or on the caller's when there is no shell. */
export interface Place {
  readonly shell?: TerminalCard;
  readonly typed: string;
}

/** A file that a command makes. It is called `name` in a folder, and with no path goes to a new temporary one. */
export interface Destination {
  readonly typed: string | undefined;
  readonly name: string;
  readonly force?: boolean;
}

const machineOf = ({ machines, caller }: Context, card = caller) => machines.get(card?.machine);

const variable = (name: string, context: Context, card = context.caller) =>
  context.cards.inherited(card?.id ?? '')[name] ?? machineOf(context, card).env[name];

export function pathOf({ shell, typed }: Place, context: Context): string {
  return typedPath(typed, shell?.dir ?? context.call.cwd, variable('HOME', context, shell));
}

export async function spotOf(place: Place, context: Context): Promise<Spot> {
  const machine = machineOf(context, place.shell);
  await machine.ready();
  return { machine, path: pathOf(place, context) };
}

const temporaryOn = (machine: Machine, context: Context) =>
  machine === context.machine ? os.tmpdir() : (machine.env.TMPDIR ?? '/tmp');

/** They hold on the caller's machine only. */
export async function callerBounds(context: CardContext): Promise<Bounds> {
  const { caller, workspace, cards } = context;
  const machine = machineOf(context);
  await machine.ready();
  const dirs = ['/tmp', '/var/tmp', temporaryOn(machine, context), variable('TMPDIR', context) ?? ''];
  const real = (file: string) => realPathOn(machine, file);
  const [folder, octopusHome, ...temporary] = await Promise.all([
    real(isTerminalCard(caller) ? presentDir(caller, cards) : workspace.dir),
    real(machine.home.root),
    ...[...new Set(dirs)].filter((dir) => path.isAbsolute(dir)).map(real),
  ]);
  const program = cards.program(caller.id);
  const permissions =
    (program?.guests?.holder ?? program)?.agent?.permissions ?? (caller.kind === 'agent' && caller.agent.permissions);
  return { folder, temporary, octopusHome, isReadOnly: permissions === 'read-only' };
}

export const needTo = (
  verb: 'read' | 'write',
  target: string,
  why: string | false | undefined,
  text: string,
): Need[] => (why ? [{ target, reason: `Asked to ${verb} a file (${why})`, text }] : []);

/** `text` says what is done with the file, given its quoted path. */
export async function readingNeeds(
  typed: string,
  context: CardContext,
  text = (file: string) => `read ${file}`,
): Promise<Need[]> {
  const [spot, bounds] = await Promise.all([spotOf({ typed }, context).then(realSpot), callerBounds(context)]);
  return needTo('read', spot.path, outOfBounds(bounds, spot.path), text(quotedSpot(spot)));
}

export async function readCallerFile(typed: string, mostBytes: number, context: Context) {
  const spot = await spotOf({ typed }, context);
  const { kind, size } = await infoAt(spot);
  if (kind !== 'file') throw new Failure('failed', `${spotText(spot)} is not a file.`);
  if (size > mostBytes)
    throw new Failure('failed', `${spotText(spot)} is ${byteSize(size)}, and the limit is ${byteSize(mostBytes)}.`);
  return { path: spot.path, name: path.basename(spot.path), data: await readPart(spot, 0, size) };
}

/** Makes a new private one on the caller's machine. */
export async function temporaryFolder(context: Context): Promise<string> {
  const machine = machineOf(context);
  await machine.ready();
  const folder = path.resolve('/', temporaryOn(machine, context), `octo-${randomBytes(6).toString('hex')}`);
  await machine.files.makeFolder(folder);
  return folder;
}

export const landingOf = async (name: string, place: Place, context: Context): Promise<Spot> =>
  landingPlace(path.basename(name), await spotOf(place, context), place.typed.endsWith('/'));

/** `what` is as in "a screenshot". */
export async function writingNeeds(
  { typed, name, force }: Destination,
  context: CardContext,
  what = 'a file',
): Promise<Need[]> {
  const bounds = await callerBounds(context);
  if (typed === undefined)
    return needTo('write', name, riskyWrite(bounds, []), `write ${what} to a new temporary folder`);
  const spot = await landingOf(name, { typed }, context);
  const text = `write ${what} to ${quotedSpot(spot)}${force ? ', replacing what is there' : ''}`;
  return needTo('write', spot.path, riskyWrite(bounds, [spot.path]) ?? outOfBounds(bounds, spot.path), text);
}

/** Gives the path, which is one on the caller's machine. The file comes whole or not at all. */
export async function writeCallerFile(
  { typed, name, force = false }: Destination,
  data: string | Uint8Array | { readonly localFile: string },
  context: Context,
): Promise<string> {
  const spot = await landingOf(name, { typed: typed ?? (await temporaryFolder(context)) }, context);
  const { files } = spot.machine;
  checkRoom(spot, 'file', await files.lstat(spot.path), force);
  const draft = path.join(path.dirname(spot.path), `.octo-${randomBytes(6).toString('hex')}`);
  await files.makeFolder(path.dirname(draft), 0o777);
  try {
    if (typeof data === 'string' || data instanceof Uint8Array) await files.write(draft, data, 0o666);
    else {
      const sink = await files.writeStream(draft, 0o666);
      await pipeline(fs.createReadStream(data.localFile), sink, { signal: context.call.signal });
    }
    await files.rename(draft, spot.path);
  } catch (error) {
    await files.remove(draft).catch(() => {});
    throw error;
  }
  return spot.path;
}
