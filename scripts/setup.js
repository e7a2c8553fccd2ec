// What `npm start` and `npm test` do first. It uses only Node's own modules, since nothing may be installed yet.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '..');

/** Runs a program in view, and says whether it succeeded. Unless told otherwise, a failure ends this script. */
export function run(file, args, { onFailure = process.exit, ...options } = {}) {
  const { status, error } = spawnSync(file, args, { cwd: ROOT, stdio: 'inherit', ...options });
  if (error) console.error(`Could not run ${file}: ${error.message}`);
  if (status !== 0) onFailure(status ?? 1);
  return status === 0;
}

/** Installs a folder's locked packages, unless those of this very lockfile are there. Says whether it did. */
export function installPackages(dir, what, flags = [], { onFailure = process.exit } = {}) {
  const wanted = createHash('sha256')
    .update(fs.readFileSync(path.join(dir, 'package-lock.json')))
    .digest('hex');
  const stamp = path.join(dir, 'node_modules/.installed-from');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === wanted) return false;
  const isCurrent = spawnSync('npm', ['ls', '--include=dev'], { cwd: dir, stdio: 'ignore' }).status === 0;
  if (!isCurrent) {
    console.log(`Installing ${what}…`);
    if (!run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', ...flags], { cwd: dir, onFailure }))
      return false;
  }
  fs.writeFileSync(stamp, wanted);
  return !isCurrent;
}

export function installAndBuild() {
  // Installing builds too.
  if (!installPackages(ROOT, "Octopus's packages")) run(process.execPath, ['scripts/build.js']);
}
