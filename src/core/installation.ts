import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT } from './home.ts';

/** The built server, whose first line is a digest of the rest. */
const BUILD = path.join(PACKAGE_ROOT, 'dist/server.js');
const LOOK_EVERY_MS = 5000;

export const UPGRADE_NOTICE = 'Octopus was upgraded. To switch: octopus restart --when-idle';

function buildId(): string | undefined {
  try {
    const [fd, head] = [fs.openSync(BUILD, 'r'), Buffer.alloc(68)];
    fs.readSync(fd, head);
    fs.closeSync(fd);
    return head.toString();
  } catch {
    // It is being replaced just now.
    return undefined;
  }
}

/** Tells whether the package on disk is still the one that is running. */
export class Installation {
  readonly #running = buildId();
  #last = { at: -Infinity, isUpgraded: false };

  /** Cheap enough to ask for every frame. */
  get isUpgraded(): boolean {
    return performance.now() - this.#last.at > LOOK_EVERY_MS ? this.look() : this.#last.isUpgraded;
  }

  look(): boolean {
    this.#last = { at: performance.now(), isUpgraded: (buildId() ?? this.#running) !== this.#running };
    return this.#last.isUpgraded;
  }
}
