import fs from 'node:fs';
import net from 'node:net';
import { serveServers } from './bridge/far/bridge.ts';
import { Gate } from './bridge/gate.ts';
import { installCommands } from './bridge/install.ts';
import { createListener } from './bridge/listener.ts';
import { QuickRoute } from './bridge/quick-route.ts';
import { claimSocket, speakHttp } from './bridge/socket.ts';
import { createCore, type Core } from './core/core.ts';
import { Emitter, type Events } from './core/events.ts';
import type { Home } from './core/home.ts';
import type { Environment } from './core/machines/machine.ts';
import { createLeaves } from './leaves.ts';
import type { PortalServices } from './portals/services.ts';
import { tableFor } from './table.ts';
import { KEY_RULES } from './tui/commands.ts';
import { acceptRelay } from './tui/link/relay.ts';
import { Screens } from './tui/screens.ts';

export interface Server {
  readonly core: Core;
  readonly gate: Gate;
  readonly screens: Screens;
  readonly services: PortalServices;
  /** Carries the environment of the server that is to follow, if one is. */
  readonly stopped: Events<Environment | undefined>;
  stop(): Promise<void>;
}

/** Builds the parts and wires them together. Undefined when the home has a server already. */
export async function startServer(home: Home, env: NodeJS.ProcessEnv): Promise<Server | undefined> {
  fs.mkdirSync(home.path('run'), { recursive: true, mode: 0o700 });
  for (const dir of [home.root, home.path('run')]) fs.chmodSync(dir, 0o700);
  const listener = net.createServer({ allowHalfOpen: true });
  if (!(await claimSocket(listener, home.socket))) return undefined;

  const model = createCore(home, env, KEY_RULES);
  const leaves = createLeaves(model.records, model.core);
  const screens: Screens = new Screens(model.core, () => gate, leaves.services);
  const stopped = new Emitter<Environment | undefined>();
  let stopping: Promise<void> | undefined;
  const stop = (successorEnv?: Environment): Promise<void> => {
    // Calls from now on get no answer, and their clients turn to the next server.
    stopAnswering();
    const quickClosed = stopping ?? quick.close();
    stopServing();
    screens.stop(successorEnv !== undefined);
    return (stopping ??= Promise.all([quickClosed, model.stop(), leaves.services.stop()]).then(() => {
      fs.rmSync(home.socket, { force: true });
      listener.close();
      model.core.journal.record('stopped');
      stopped.emit(successorEnv);
    }));
  };

  const gate = new Gate(model.core, tableFor(screens, leaves), { clientCount: () => screens.count, stop });
  const quick = new QuickRoute(gate, model.core);
  screens.detached.on(() => quick.restock());
  const stopServing = serveServers(gate);
  installCommands(home);
  const onRequest = leaves.host.before(createListener(gate, { quick }).onRequest);
  const stopAnswering = speakHttp(listener, onRequest, acceptRelay(gate));
  model.start(gate, [...leaves.start(), leaves.host.start(gate)]);
  model.core.journal.record('started', { pid: process.pid });
  return { core: model.core, gate, screens, services: leaves.services, stopped, stop };
}
