// Starts the freshly built server once, as a user would, and keeps the code that V8 compiled on the way.
// A cache of just that is a quarter the size of one of everything, and loads that much sooner.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import nodePty from 'node-pty';

const TIMEOUT_MS = 15_000;

/** Gives the cache, or nothing if Octopus cannot run here; it then compiles itself at each start. */
export async function rehearse(root) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'octopus-build-'));
  const [octopus, cache] = [path.join(root, 'bin/octopus'), path.join(home, '.octopus/server.cache')];
  const PATH = `${path.dirname(process.execPath)}:${process.env.PATH}`;
  const env = { PATH, HOME: home, SHELL: '/bin/sh', TERM: 'xterm-256color', LANG: 'C.UTF-8' };
  try {
    const client = nodePty.spawn(octopus, [], { cols: 160, rows: 48, cwd: home, env });
    await new Promise((resolve) => {
      let screen = '';
      setTimeout(resolve, TIMEOUT_MS).unref();
      client.onExit(resolve);
      client.onData((data) => {
        if (data.includes('CARDS') && !screen.includes('CARDS')) client.write('echo $((6 * 7))x\r');
        if ((screen += data).includes('42x')) resolve();
      });
    });
    spawnSync(octopus, ['stop'], { env, timeout: TIMEOUT_MS });
    client.kill();
    return fs.readFileSync(cache);
  } catch {
    return Buffer.alloc(0);
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}
