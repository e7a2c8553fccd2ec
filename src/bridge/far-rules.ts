// What a card on a server may call. That server may have been broken into, so a command is let through only once it is
// known to reach no file, variable or program of this machine, other than by a cable or with the user's approval.
import type { Card } from '../core/canvas/model.ts';
import { Failure } from '../core/failure.ts';
import { LOCAL } from '../core/machines/machine.ts';

/** Each is a command, or the first word of a family. */
export const FROM_SERVERS: readonly string[] = [
  ...['copy', 'file get', 'tree', 'new tree', 'look', 'research', 'tools'],
  ...['help', 'version', 'status', 'list', 'canvas', 'check', 'wait', 'hook', 'launch', 'notify', 'todo'],
  ...['ask', 'send', 'reply', 'inbox', 'requests', 'run', 'keys', 'note', 'new note', 'gcloud'],
  ...['connect', 'disconnect', 'group', 'ungroup', 'rename', 'focus', 'assign', 'dismiss', 'recruit', 'agents'],
  ...['spawn', 'done', 'escalate', 'gather', 'inspect', 'timeline', 'subagents', 'missions', 'worktree'],
  ...['draw', 'new draw', 'portal', 'new portal', 'whatsapp'],
];

export function checkMachine(command: string, caller: Card | null): void {
  if (!caller || caller.machine === LOCAL) return;
  if (FROM_SERVERS.some((allowed) => command === allowed || command.startsWith(`${allowed} `))) return;
  throw new Failure('refused', `"${command}" works on the machine that Octopus runs on, and not from a server.`);
}
