// The calls that `octo` left on a server while the link was down: hooks, and messages that gave up waiting.
import path from 'node:path';
import { spoolOf } from '../../core/cards/environment.ts';
import { capture } from '../../core/files/capture.ts';
import type { Machine } from '../../core/machines/machine.ts';
import { BODY_BYTES } from '../listener.ts';

const SUFFIX = '.later';
/** Read side by side, since each costs a few round trips. */
const BATCH = 16;
const LISTING = { mostBytes: 4 * 1024 * 1024, timeoutMs: 30_000, name: 'ls' };

/** Oldest first. SFTP tells times only to the second, and a turn's hooks come faster. */
async function inOrder(machine: Machine, dir: string): Promise<string[]> {
  const launch = { file: '/bin/sh', args: ['-c', 'ls -tr'], dir, env: { PATH: `${machine.env.PATH}:/usr/bin:/bin` } };
  const { output } = await capture(machine, launch, { ...LISTING, signal: new AbortController().signal });
  return String(output).split('\n');
}

/** Hands each to `take` in turn, and then removes it. */
export async function emptySpool(machine: Machine, take: (id: string, body: Buffer) => Promise<void>): Promise<void> {
  const { files } = machine;
  const dir = spoolOf(machine.home);
  await files.makeFolder(dir);
  const found = (await files.list(dir)).filter(
    ({ name, kind, size }) => name.endsWith(SUFFIX) && kind === 'file' && size <= BODY_BYTES,
  );
  const due = new Set(found.map(({ name }) => name));
  const names = due.size > 1 ? (await inOrder(machine, dir)).filter((name) => due.has(name)) : [...due];
  while (names.length > 0) {
    const batch = names.splice(0, BATCH).map((name) => path.join(dir, name));
    // One that is gone was sent by its own caller after all.
    const bodies = await Promise.all(batch.map((file) => files.read(file).catch(() => undefined)));
    for (const [at, body] of bodies.entries()) if (body) await take(path.basename(batch[at]!, SUFFIX), body);
    await Promise.all(
      batch.map((file, at) => bodies[at] && files.remove(file)).filter((removal) => removal !== undefined),
    );
  }
}
