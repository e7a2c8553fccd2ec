import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../core/home.ts';
import { bridgeGone, callFields, sendCall } from './call.ts';
import { connect, connectOrStart } from './connection.ts';

const SUCCESSOR_TIMEOUT_MS = 5000;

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
  if (!socket && args.includes('--json'))
    console.log(JSON.stringify(isRestart ? { restarted: true } : { stopped: false }));
  return 0;
}
