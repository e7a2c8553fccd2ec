// Paths on any machine. Each is resolved by the machine that it is on.
import path from 'node:path';
import { Failure, hasCode } from '../failure.ts';
import { LOCAL, type FileInfo, type Machine } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import { MOST_LINKS } from './paths.ts';

export interface Spot {
  readonly machine: Machine;
  /** Absolute. */
  readonly path: string;
}

export const onMachine = ({ name }: Pick<Machine, 'name'>): string => (name === LOCAL ? '' : ` on ${name}`);

export const spotText = (spot: Spot): string => spot.path + onMachine(spot.machine);

/** For what the user is asked to allow. */
export const quotedSpot = (spot: Spot): string => quoted(spot.path) + onMachine(spot.machine);

/** Where a path really leads, even if its end does not exist yet or is a link to nothing. */
export async function realPathOn(machine: Machine, file: string, linksLeft = MOST_LINKS): Promise<string> {
  const { files } = machine;
  try {
    return path.resolve('/', await files.realPath(file));
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP') || file === '/') throw error;
    if (hasCode(error, 'ELOOP') || linksLeft === 0) {
      const fault = `leads through over ${MOST_LINKS} links, or round in a circle`;
      throw new Failure('failed', `${file}${onMachine(machine)} ${fault}.`);
    }
  }
  const parent = await realPathOn(machine, path.dirname(file), linksLeft);
  const inParent = path.join(parent, path.basename(file));
  const [above, own] = await Promise.all([files.stat(parent), files.lstat(inParent)]);
  if (above && above.kind !== 'folder')
    throw new Failure('failed', `A part of ${file}${onMachine(machine)} is a file, not a folder.`);
  if (own?.kind !== 'link') return inParent;
  return realPathOn(machine, path.resolve(parent, await files.readLink(inParent)), linksLeft - 1);
}

export async function realSpot({ machine, path }: Spot): Promise<Spot> {
  await machine.ready();
  return { machine, path: await realPathOn(machine, path) };
}

export async function infoAt(spot: Spot): Promise<FileInfo> {
  await spot.machine.ready();
  const info = await spot.machine.files.stat(spot.path);
  if (!info) throw new Failure('failed', `There is no file or folder ${spotText(spot)}. Check the path.`);
  return info;
}

/** Gives fewer bytes where the file ends. */
export async function readPart({ machine, path }: Spot, start: number, length: number): Promise<Buffer> {
  if (length <= 0) return Buffer.alloc(0);
  const stream = await machine.files.readStream(path, { start, end: start + length - 1 });
  return Buffer.concat((await stream.toArray()) as Buffer[]);
}
