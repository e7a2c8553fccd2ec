// `service serve`. The server listens for as long as this call lasts, and this process is that server if there is none.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { DEFAULT_LISTEN, type SERVE_OPTIONS } from '../../bridge/commands/service.ts';
import type { Values } from '../../bridge/params.ts';
import { endpointOf } from '../../bridge/service/endpoint.ts';
import type { Home } from '../../core/home.ts';
import type { Server } from '../../server.ts';
import { callFields, sendCall } from '../call.ts';
import { connect, connectOrStart, SERVER_ENTRY, STARTED_HERE } from '../connection.ts';

/** Undefined if another server got there first. */
async function becomeServer(home: Home): Promise<Server | undefined> {
  process.env.OCTOPUS_HOME = home.root;
  const started = once(process, STARTED_HERE);
  createRequire(import.meta.url)(SERVER_ENTRY);
  return (await started)[0] as Server | undefined;
}

export async function serve(home: Home, args: readonly string[], given: Values<typeof SERVE_OPTIONS>): Promise<number> {
  const fields = callFields(home, 'octopus', args);
  // The server checks them too, but a typing mistake should not start and stop every card.
  await endpointOf({ ...given, listen: given.listen ?? DEFAULT_LISTEN }, fields.cwd);
  const server = (await connect(home))?.destroy() ? undefined : await becomeServer(home);
  if (server) {
    console.error('This command is the Octopus server too: when it ends, every card stops.');
    process.on('SIGHUP', () => void server.stop());
  } else for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  try {
    return await sendCall(() => connectOrStart(home), fields);
  } finally {
    void server?.stop();
  }
}
