// A pane whose program prints what the test gives it, and logs every byte that it reads.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Sandbox } from './sandbox.ts';
import { writeFile } from './scratch.ts';

/** With `reads: false` its input is left unread. It is in a tab of its own unless `hidden`. */
export async function probe(box: Sandbox, { name = 'probe', reads = true, hidden = false } = {}) {
  const [fifo, log] = ['fifo', 'log'].map((ending) => path.join(box.home, `${name}.${ending}`));
  execFileSync('mkfifo', [fifo]);
  writeFile(log, '');
  const command = `stty raw -echo; cat 0<>${fifo} & exec ${reads ? `cat >${log}` : 'sleep 600'}`;
  await box.ok('new', 'shell', name, '--command', `sh -c '${command}'`);
  if (!hidden) await box.ok('focus', name);
  const print = (output: string | Uint8Array) => fs.promises.writeFile(fifo, output);
  // This waits until the program has opened its end, by when the terminal is raw.
  await print('');
  return { print, got: () => fs.readFileSync(log, 'utf8') };
}
