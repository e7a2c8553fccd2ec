import { Failure } from '../core/failure.ts';
import { typedPath } from '../core/files/paths.ts';
import { findProgram } from '../core/machines/local.ts';
import type { Environment } from '../core/machines/machine.ts';

/** A program that a kind of portal needs on this machine. */
export interface Needed {
  readonly setting: string;
  readonly title: string;
  readonly usualNames: readonly string[];
  readonly howToInstall: string;
}

/** The program that the setting's value names, or else the first of the usual ones that is installed. */
export function findNeeded(needed: Needed, value: string, env: Environment): string {
  const names = value ? [value.includes('/') ? typedPath(value, '/', env.HOME) : value] : needed.usualNames;
  const [found] = names.flatMap((name) => findProgram(name, env, '/') ?? []);
  if (found) return found;
  const set = `octopus config set ${needed.setting} PATH`;
  throw new Failure(
    'unavailable',
    value
      ? `The setting ${needed.setting} names ${value}, which is not a program. Change it: ${set}`
      : `This needs ${needed.title} on the machine where Octopus runs, and none is on its PATH. Install it (${needed.howToInstall}), or say where it is: ${set}`,
  );
}
