import type { Command } from '../command.ts';
import { alertCommands } from './alerts.ts';
import { approvalCommands } from './approvals.ts';
import { canvasCommands } from './canvas.ts';
import { definitionCommands } from './definitions.ts';
import { fileCommands } from './files.ts';
import { linkCommands } from './link.ts';
import { listCommands } from './list.ts';
import { maestroCommands } from './maestro.ts';
import { newCommands } from './new.ts';
import { noteCommands } from './notes.ts';
import { requestCommands } from './requests.ts';
import { resultCommands } from './results.ts';
import { scriptingCommands } from './scripting.ts';
import { serverCommands } from './server.ts';
import { serverListCommands } from './servers.ts';
import { settingCommands } from './settings.ts';
import { setupCommands } from './setup.ts';
import { shellCommands } from './shells.ts';
import { toolCommands } from './tools.ts';
import { teamFileCommands } from './team-files.ts';
import { teamRun } from './team-run.ts';
import { spawnCommands } from './spawn.ts';
import { subagentCommands } from './subagents.ts';
import { workspaceCommands } from './workspaces.ts';
import { worktreeCommands } from './worktrees.ts';

export const COMMANDS: readonly Command[] = [
  ...listCommands,
  ...serverCommands,
  ...requestCommands,
  ...shellCommands,
  ...noteCommands,
  ...fileCommands,
  ...newCommands,
  ...maestroCommands,
  ...definitionCommands,
  ...toolCommands,
  ...spawnCommands,
  ...resultCommands,
  ...subagentCommands,
  ...canvasCommands,
  ...workspaceCommands,
  ...teamFileCommands,
  ...worktreeCommands,
  ...serverListCommands,
  teamRun,
  ...alertCommands,
  ...approvalCommands,
  ...scriptingCommands,
  ...linkCommands,
  ...settingCommands,
  ...setupCommands,
];
