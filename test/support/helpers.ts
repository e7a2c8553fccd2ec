import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Sandbox } from './sandbox.ts';

/** A scripted agent. It keeps each message in `mail.txt`, and runs the lines of it that start with `do `. */
export const WORKER =
  'while m=$(octo inbox --wait); do printf "%s\\n" "$m" >>mail.txt; eval "$(printf "%s\\n" "$m" | sed -n "s/^do //p")"; done';

/** The words that give a scripted helper these commands as its task. */
export const spawning = (script: string, ...flags: string[]) => [
  'spawn',
  `do ${script}`,
  '--command',
  WORKER,
  ...flags,
];

/** A task that works until it is stopped, and leaves the id of its process in a file. */
export const busy = (file: string) => `sh -c 'echo $$ >${file}; exec sleep 600'`;

export async function pidIn(box: Sandbox, file: string) {
  const read = () => Number(fs.readFileSync(path.join(box.project, file), 'utf8'));
  await expect.poll(read).toBeGreaterThan(0);
  return read();
}

export async function reaches(box: Sandbox, run: number | string, state: string) {
  await expect.poll(async () => (await box.json('inspect', String(run))).state).toBe(state);
  return box.json('inspect', String(run));
}
