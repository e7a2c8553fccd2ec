import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../core/home.ts';
import { bridgeGone, callFields, sendCall } from './call.ts';
import { connect, connectOrStart } from './connection.ts';

const SUCCESSOR_TIMEOUT_MS = 5000;

/** What an earlier `stop` left on servers. Starting a server for this would start the cards of this machine too. */
async function endFarCards(home: Home) {
  if (!fs.existsSync(home.path('servers'))) return undefined;
  const { createCore } = await import('../core/core.ts');
  const { unreachedText } = await import('../core/machines/machines.ts');
  const { machines, settings } = createCore(home, process.env).core;
  settings.dispose();
  machines.keepsNone = true;
  // A link's own timers do not keep a process alive.
  const alive = setInterval(() => {}, SUCCESSOR_TIMEOUT_MS);
  await machines.stop().finally(() => clearInterval(alive));
  const { unreached } = machines;
  return unreached.length > 0 ? { unreached, text: unreachedText(unreached) } : undefined;
}

/** `stop` and `restart`. Neither needs a server to be running. */
export async function stopServer(home: Home, args: readonly string[], isRestart: boolean): Promise<number> {
  const socket = await connect(home);
  if (socket) {
    // The server's exit closes this one.
    const ended = new Promise((resolve) =>
      socket
        .on('error', () => {})
        .on('close', resolve)
        .resume(),
    );
    const open = async () => (await connect(home)) ?? Promise.reject(bridgeGone());
    const code = await sendCall(open, callFields(home, 'octopus', args));
    if (code === 0) await Promise.race([ended, sleep(SUCCESSOR_TIMEOUT_MS, undefined, { ref: false })]);
    socket.destroy();
    if (code !== 0) return code;
  }
  if (isRestart) (await connectOrStart(home)).destroy();
  if (socket) return 0;
  const { unreached, text } = (!isRestart && args.includes('--all') && (await endFarCards(home))) || {};
  if (args.includes('--json'))
    console.log(JSON.stringify(isRestart ? { restarted: true } : { stopped: false, unreached }));
  else if (text) console.log(text);
  return 0;
}
