import fs from 'node:fs';
import type net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectTo } from '../bridge/socket.ts';
import { Failure, hasCode } from '../core/failure.ts';
import { PACKAGE_ROOT, type Home } from '../core/home.ts';
import { childProcess } from '../core/machines/child-process.ts';

const START_TIMEOUT_MS = 20_000;

export const SERVER_ENTRY = path.join(PACKAGE_ROOT, 'dist/load-server.cjs');
/** An event of `process`. A client that loads the server into itself listens for it, and gets the server. */
export const STARTED_HERE = 'octopus:started';

/** Undefined when no server is running. */
export async function connect(home: Home): Promise<net.Socket | undefined> {
  const sandbox = () =>
    new Failure(
      'unavailable',
      'the sandbox that this command runs in refuses the socket of Octopus. ' +
        'Use the MCP tool "octo" instead, with the same arguments, such as {"args": ["list"]}.',
    );
  try {
    const socket = await connectTo(home.socket);
    if (!socket && (process.env.CODEX_SANDBOX || process.env.CODEX_SANDBOX_NETWORK_DISABLED)) throw sandbox();
    return socket;
  } catch (error) {
    throw hasCode(error, 'EPERM') ? sandbox() : error;
  }
}

function spawnServer(home: Home, env: NodeJS.ProcessEnv): Promise<void> {
  fs.mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const logFile = home.path('server.log');
  const log = fs.openSync(logFile, 'a', 0o600);
  const child = childProcess().spawn(process.execPath, [SERVER_ENTRY], {
    cwd: '/',
    env: { ...env, OCTOPUS_HOME: home.root },
    detached: true,
    stdio: ['ignore', 'pipe', log],
  });
  fs.closeSync(log);
  return new Promise<void>((resolve, reject) => {
    const fail = (why: string) => reject(new Failure('unavailable', `the server could not start: ${why}`));
    setTimeout(fail, START_TIMEOUT_MS, `it gave no sign in ${START_TIMEOUT_MS / 1000} s. See ${logFile}.`).unref();
    child.once('error', (error) => fail(error.message));
    child.stdout?.once('end', () => fail(`it ended at once. See ${logFile}.`));
    child.stdout?.once('data', (word: Buffer) => (String(word) === 'ready\n' ? resolve() : fail(String(word).trim())));
  }).finally(() => {
    child.stdout?.destroy();
    child.unref();
  });
}

/** Connects, starting the server if none is running. */
export async function connectOrStart(home: Home, env = process.env): Promise<net.Socket> {
  // More than once only if the server that won the race has yet to open its socket, or is one that is stopping.
  for (let attempt = 0; attempt < 10; attempt++) {
    const socket = await connect(home);
    if (socket) return socket;
    if (attempt > 0) await sleep(attempt * 50);
    await spawnServer(home, env);
  }
  throw new Failure(
    'unavailable',
    `a server holds ${home.root} but its socket is gone. End that process, then try again.`,
  );
}
