// The parts that nothing else knows of. They are built on the core, and reach the user through their commands.
import { bindingCommands } from './bridge/commands/bindings.ts';
import { cloudCommands } from './bridge/commands/cloud/index.ts';
import { drawCommands } from './bridge/commands/draw.ts';
import { missionCommands } from './bridge/commands/missions.ts';
import { portalCommands } from './bridge/commands/portal/index.ts';
import { serviceCommands } from './bridge/commands/service.ts';
import { sessionCommands } from './bridge/commands/sessions.ts';
import { whatsAppCommands } from './bridge/commands/whatsapp/index.ts';
import { ServiceHost } from './bridge/service/host.ts';
import { Bindings } from './core/bindings/bindings.ts';
import type { Core, OpenRecords } from './core/core.ts';
import type { Dispose } from './core/events.ts';
import { Missions } from './core/missions/missions.ts';
import { Sessions } from './core/sessions/sessions.ts';
import { createPortalServices } from './portals/services.ts';
import { WhatsApp } from './portals/whatsapp/whatsapp.ts';

export type Leaves = ReturnType<typeof createLeaves>;

export function createLeaves(open: OpenRecords, core: Core) {
  const [missions, bindings] = [new Missions(open, core), new Bindings(open, core)];
  const services = createPortalServices(core);
  const whatsapp = new WhatsApp(open, core, services.portals, bindings);
  const sessions = new Sessions(open, core);
  return {
    missions,
    bindings,
    sessions,
    host: new ServiceHost(open, { core, sessions, bindings }),
    services,
    whatsapp,
    start: (): Dispose[] => [
      missions.start(),
      bindings.grants.start(),
      ...services.start(),
      whatsapp.start(),
      sessions.start(),
    ],
  };
}

/** Without `leaves`, the commands serve only for help and the reference. */
export const leafCommands = (leaves?: Leaves) => [
  ...portalCommands(() => leaves!.services.portals),
  ...drawCommands(() => leaves!.services.drawings),
  ...cloudCommands(() => leaves!.services.clouds),
  ...whatsAppCommands(() => leaves!.whatsapp),
  ...sessionCommands(() => leaves!.sessions),
  ...serviceCommands(() => leaves!.host),
  ...missionCommands(() => leaves!.missions),
  ...bindingCommands(
    () => leaves!.bindings,
    () => leaves!.whatsapp,
  ),
];
