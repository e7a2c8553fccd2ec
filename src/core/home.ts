import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** The installed package. This file is two folders down in the source, and one in the flat build. */
export const PACKAGE_ROOT = path.dirname(fileURLToPath(import.meta.url)).replace(/\/(dist[^/]*|src\/core)$/, '');

/** Where things lie under `OCTOPUS_HOME`. */
export class Home {
  constructor(
    readonly root: string,
    /** That of a headless run: it ends with its server, and no user is there to be asked. */
    readonly isTemporary = false,
  ) {}

  static from(env: NodeJS.ProcessEnv): Home {
    return new Home(path.resolve(env.OCTOPUS_HOME || path.join(env.HOME ?? os.homedir(), '.octopus')));
  }

  path(...parts: string[]): string {
    return path.join(this.root, ...parts);
  }

  get socket(): string {
    return this.path('run', 'octopus.sock');
  }

  /** Holds `octo`, and goes on the PATH of every card. */
  get bin(): string {
    return this.path('bin');
  }

  /** A card's private folder, removed with the card. */
  cardDir(id: string): string {
    return this.path('cards', id);
  }
}
