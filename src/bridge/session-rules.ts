// What a session outside Octopus may call. It may be anyone's, and its files are not on this machine. So a command is let
// through only once it is known to reach nothing but cabled cards, to take no path, and to tell of no other card.
import type { Card } from '../core/canvas/model.ts';
import { Failure } from '../core/failure.ts';

const family = (name: string, verbs: string) => verbs.split(' ').map((verb) => `${name} ${verb}`);

export const FROM_SESSIONS: readonly string[] = [
  ...['help', 'version', 'list', 'check', 'wait', 'notify', 'ask', 'reply', 'inbox', 'requests'],
  ...['run', 'run --wait', 'keys', 'tree ls'],
  ...family('note', 'read write append'),
  ...family('draw', 'read mermaid add update delete clear look undo redo'),
  ...family('portal', 'open back forward reload click hover fill type select check uncheck press scroll viewport'),
  ...family('portal', 'tabs tab snapshot find wait watch text html console network'),
  ...family('whatsapp', 'status chats read messages search group mark-read watch send'),
];

export const isOpenTo = (command: string, caller: Card | null): boolean =>
  caller?.kind !== 'session' || FROM_SESSIONS.includes(command);

export function checkSession(command: string, caller: Card | null): void {
  if (isOpenTo(command, caller)) return;
  throw new Failure('refused', `"${command}" is not for a session outside Octopus. "octo help" lists what is.`);
}
