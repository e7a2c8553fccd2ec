import { execFileSync } from 'node:child_process';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = path.resolve(import.meta.dirname, '../..');

/** A fresh folder, removed after the test. Clean-ups registered later run before it goes. */
export function scratchDir(parent = os.tmpdir()) {
  fs.mkdirSync(parent, { recursive: true });
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(parent, 'octo-test-')));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** An environment with nothing of this machine's in it but the way to its programs. */
export const scrubbedEnv = (home: string): Record<string, string> => ({
  HOME: home,
  PATH: [path.dirname(process.execPath), '/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
  TERM: 'xterm-256color',
  COLORTERM: 'truecolor',
  SHELL: '/bin/bash',
  // No test may reach WhatsApp itself. Chromium refuses this port before it connects.
  OCTOPUS_WHATSAPP_URL: 'http://127.0.0.1:1/',
});

export function writeFile(file: string, text: string | Uint8Array, mode = 0o644) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
  return file;
}

/** A zombie does not count: in a container nobody may be there to reap it. */
export const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);

/** The descendants of a process that have this text in their command line. */
export function processesUnder(ancestor: number, text: string): number[] {
  const rows = execFileSync('ps', ['-axww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  const table = rows.map((row) => ({ row, ids: row.trim().split(/\s+/, 2).map(Number) }));
  const family = new Set([ancestor]);
  for (const member of family) for (const { ids } of table) if (ids[1] === member) family.add(ids[0]);
  // Parents first, which the order of their numbers is not once those have wrapped round.
  return [...family].slice(1).filter((pid) => table.some(({ row, ids }) => ids[0] === pid && row.includes(text)));
}
