// The server's process. It tells its starter on standard output that it is ready, or why it cannot be. With `--call`
// (bin/attach.sh) it answers the call on its input instead, and says nothing if it cannot.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerWhole } from './bridge/quick-route.ts';
import { connectOrStart, STARTED_HERE } from './client/connection.ts';
import { messageOf } from './core/failure.ts';
import { Home } from './core/home.ts';
import { loadNodePty } from './core/machines/local-pty.ts';
import { startServer } from './server.ts';

/** Time for the answer to `stop` to get out. */
const LAST_WORDS_MS = 50;
const LOG_BYTES = 1024 * 1024;
const hasCall = process.argv.includes('--call');
/** As under `service serve`. Standard output and error are then the user's own. */
const isInStarter = process.listenerCount(STARTED_HERE) > 0;

function tellStarter(text: string): void {
  try {
    fs.writeSync(1, text);
  } catch {
    // The starter was interrupted, which is no reason to stop.
  }
}

async function main(): Promise<void> {
  const home = Home.from(process.env);
  process.chdir('/');
  if (!isInStarter && fs.fstatSync(2).size > LOG_BYTES) fs.ftruncateSync(2);
  const server = await startServer(home, process.env);
  if (server) {
    // One card's fault must not take every terminal with it.
    process.on('uncaughtException', server.core.journal.report);
    for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => void server.stop());
    process.on('SIGHUP', () => {});
    server.stopped.on((successorEnv) => {
      // The server starts its own successor, since `restart` may have been typed in one of its panes.
      const successor = successorEnv && connectOrStart(home, successorEnv).catch(server.core.journal.report);
      void Promise.all([successor, sleep(LAST_WORDS_MS)]).then(() => process.exit());
    });
  }
  if (isInStarter) (process as NodeJS.EventEmitter).emit(STARTED_HERE, server);
  else if (!hasCall) tellStarter('ready\n');
  else if (server) tellStarter(await answerWhole(server.gate, fs.readFileSync(0)));
  else return;
  // The starter takes a while over its next step.
  loadNodePty();
}

main().catch((error: unknown) => {
  if (isInStarter) console.error(`octopus: the server could not start: ${messageOf(error)}`);
  else if (!hasCall) tellStarter(`${messageOf(error)}\n`);
  process.exit(1);
});
