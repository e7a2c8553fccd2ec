// A home of its own for a benchmark that only runs commands.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const OCTOPUS = process.env.OCTOPUS_BIN ?? path.resolve(import.meta.dirname, '../../bin/octopus');

/** Its server is stopped, and it is removed, when this process ends. */
export function scratchHome() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'octopus-bench-'));
  process.on('exit', () => {
    spawnSync(OCTOPUS, ['stop'], { env: { HOME: home, PATH: process.env.PATH } });
    fs.rmSync(home, { recursive: true, maxRetries: 5 });
  });
  return home;
}
