// Every folder of stored documents, with its format.
import fs from 'node:fs';
import { INVITATION_FORMAT, TOKEN_FORMAT, USER_FORMAT } from '../accounts/account.ts';
import { ALERT_FORMAT } from '../alerts/memory.ts';
import { BINDING_FORMAT, CONVERSATION_FORMAT, GRANT_FORMAT } from '../bindings/binding.ts';
import { WORKSPACE_FORMAT } from '../canvas/model.ts';
import { LAUNCH_FORMAT } from '../cards/launches.ts';
import type { Home } from '../home.ts';
import { RECEIPT_FORMAT } from '../link.ts';
import { MISSION_FORMAT } from '../missions/mission.ts';
import { SERVER_FORMAT } from '../machines/servers.ts';
import { JOB_FORMAT } from '../operations/job.ts';
import { NOTICE_FORMAT } from '../operations/notices.ts';
import { REQUEST_FORMAT } from '../operations/request.ts';
import { RUN_FORMAT } from '../runs/run.ts';
import { SESSION_FORMAT } from '../sessions/session.ts';
import { FOLLOWED_FORMAT, SENT_FORMAT } from '../whatsapp.ts';
import { WORKTREE_FORMAT } from '../worktrees/worktree.ts';
import { TRUST_FORMAT } from './trust.ts';

export const FORMATS = [
  WORKSPACE_FORMAT,
  WORKTREE_FORMAT,
  MISSION_FORMAT,
  BINDING_FORMAT,
  CONVERSATION_FORMAT,
  GRANT_FORMAT,
  LAUNCH_FORMAT,
  REQUEST_FORMAT,
  JOB_FORMAT,
  RUN_FORMAT,
  NOTICE_FORMAT,
  TRUST_FORMAT,
  USER_FORMAT,
  TOKEN_FORMAT,
  INVITATION_FORMAT,
  SERVER_FORMAT,
  ALERT_FORMAT,
  SENT_FORMAT,
  FOLLOWED_FORMAT,
  RECEIPT_FORMAT,
  SESSION_FORMAT,
];

/** The documents that a later Octopus wrote, any of which keeps this one from starting. */
export const newerDocuments = (home: Home): string[] =>
  FORMATS.flatMap(({ folder, version }) =>
    (fs.existsSync(home.path(folder)) ? fs.readdirSync(home.path(folder)) : [])
      .filter((name) => name.endsWith('.json'))
      .map((name) => home.path(folder, name))
      .filter((file) => Number(/"version":\s*(\d+)/.exec(fs.readFileSync(file, 'utf8'))?.[1]) > version),
  );
