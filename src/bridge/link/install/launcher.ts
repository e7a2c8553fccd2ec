// The program that agents' config files name. It is in the home, so those files need no change when the package moves.
import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT, type Home } from '../../../core/home.ts';
import { LINK_FOLDER } from '../../../core/link.ts';
import { findProgram } from '../../../core/machines/local.ts';
import type { Environment } from '../../../core/machines/machine.ts';
import { shellWord } from '../../../core/text.ts';
import { installScript } from '../../install.ts';

const OWN = path.join(PACKAGE_ROOT, 'bin/octopus');

export const launcherOf = (home: Home): string => home.path(LINK_FOLDER, 'run');

export function installLauncher(home: Home, env: Environment): void {
  // Some package managers put each version in a folder of its own, and only what is on the PATH stays.
  const onPath = findProgram('octopus', env, '/');
  const places = new Set([OWN, ...(onPath && path.dirname(onPath) !== home.bin ? [onPath] : []), 'octopus']);
  const script = `#!/bin/sh
export OCTOPUS_HOME=${shellWord(home.root)} OCTOPUS_NODE=${shellWord(process.execPath)}
export PATH=\${PATH:+"$PATH":}${shellWord(path.dirname(findProgram('node', env, '/') ?? process.execPath))}:/usr/bin:/bin
for octopus in ${[...places].map(shellWord).join(' ')}; do
  if command -v "$octopus" >/dev/null; then exec "$octopus" --link "$@"; fi
done
[ "$1" != hook ] || cat >/dev/null
`;
  fs.mkdirSync(home.path(LINK_FOLDER), { recursive: true, mode: 0o700 });
  installScript(launcherOf(home), script);
}

/** False once it is missing, or leads first to a package that has been replaced by this one. */
export const isLauncherCurrent = (home: Home): boolean =>
  fs.existsSync(launcherOf(home)) && fs.readFileSync(launcherOf(home), 'utf8').includes(` in ${shellWord(OWN)} `);
