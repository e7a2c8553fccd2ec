// `octo` needs no permission prompt, so it must not give an agent what its tool list withholds.
import type { Card } from '../core/canvas/model.ts';
import { allows, allowsAny, isWithin, toolsOf, WRITING } from '../core/definitions/tools.ts';
import { Failure } from '../core/failure.ts';
import { quoted } from '../core/text.ts';

type Input = Readonly<Record<string, unknown>>;
/** Gives what the call would take, if the list lacks that. */
type Rule = (tools: readonly string[], input: Input) => string | undefined;

/** These write no file and start no program, or look at the list themselves. */
const FREE = [
  'draw read',
  ...['missions list', 'missions show', 'missions say'],
  ...['help', 'version', 'status', 'list', 'canvas', 'check', 'wait', 'hook', 'notify', 'note read', 'tree ls'],
  ...['inbox', 'requests', 'reply', 'done', 'escalate', 'gather', 'inspect', 'timeline'],
  ...['subagents list', 'subagents steer', 'subagents kill', 'agents', 'agents list', 'tools find', 'tools call'],
  ...['todo', 'research save', 'research read', 'connect', 'disconnect', 'group', 'ungroup', 'rename', 'focus'],
];

const DRAWING = ['new', 'mermaid', 'add', 'update', 'delete', 'clear', 'look', 'undo', 'redo', 'png', 'svg'];

const PORTAL = {
  reading: ['snapshot', 'find', 'text', 'html', 'wait', 'watch', 'console', 'network', 'tabs', 'scroll'],
  going: ['open', 'back', 'forward', 'reload', 'tab', 'viewport', 'hover'],
  acting: ['click', 'fill', 'type', 'select', 'check', 'uncheck', 'press'],
};

const WHATSAPP_READING = [
  'status',
  'chats',
  'read',
  'group',
  'messages',
  'search',
  'watch',
  'subscribe',
  'unsubscribe',
];

const takes =
  (tool: string): Rule =>
  (tools) =>
    allows(tools, tool) ? undefined : tool;
const writes: Rule = (tools) => (allowsAny(tools, WRITING) ? undefined : 'Edit or Write');

/** A click can change things in the user's name, which an agent that only reads must not. */
const actsOnPage: Rule = (tools, input) => takes('WebFetch')(tools, input) ?? writes(tools, input);
const uploads: Rule = (tools, input) => takes('Read')(tools, input) ?? actsOnPage(tools, input);

/** Another agent would do for it what it cannot do itself. */
const instructs: Rule = (tools, input) => {
  const target = input.agent as Card;
  const isBound = target.kind === 'agent' && target.agent.driver !== 'command' && isWithin(toolsOf(target), tools);
  return isBound || allows(tools, 'SendMessage')
    ? undefined
    : `SendMessage, as ${quoted(target.name)} can do more than you`;
};

/** A child's own tools are narrowed to its parent's. A shell, a check or a worktree's set-up would not be. */
const startsAgent: Rule = (_, { agent, command, check, worktree }) =>
  agent === 'shell' || command || worktree || (Array.isArray(check) && check.length > 0) ? 'Bash' : undefined;

const RULES: Readonly<Record<string, Rule>> = {
  ...Object.fromEntries(FREE.map((name) => [name, () => undefined])),
  ...{ 'note write': writes, 'note append': writes, 'note edit': writes, 'new note': writes, dismiss: writes },
  ...{ 'file get': writes, 'tree get': writes, 'new tree': takes('Read'), 'worktree diff': takes('Read') },
  ...{ 'look read': takes('Read'), 'look grep': takes('Grep'), 'look glob': takes('Glob') },
  ...Object.fromEntries(DRAWING.map((verb) => [`draw ${verb}`, writes])),
  'new draw': writes,
  'draw write': (tools, input) => takes('Read')(tools, input) ?? writes(tools, input),
  ...Object.fromEntries(PORTAL.reading.map((verb) => [`portal ${verb}`, () => undefined])),
  ...Object.fromEntries(PORTAL.going.map((verb) => [`portal ${verb}`, takes('WebFetch')])),
  ...Object.fromEntries(PORTAL.acting.map((verb) => [`portal ${verb}`, actsOnPage])),
  ...{ 'new portal': takes('WebFetch'), 'portal screenshot': writes, 'portal downloads': writes },
  'portal upload': uploads,
  ...Object.fromEntries(WHATSAPP_READING.map((verb) => [`whatsapp ${verb}`, () => undefined])),
  ...{ 'whatsapp media': writes, 'whatsapp mark-read': actsOnPage, 'whatsapp send': actsOnPage },
  'whatsapp send-file': uploads,
  ...{ ask: instructs, send: instructs, assign: instructs },
  ...{ recruit: startsAgent, spawn: startsAgent, 'subagents spawn': startsAgent },
};

/** A command that has no rule takes Bash, with which an agent could do all this by itself. */
export function checkTools(command: string, input: Input, caller: Card | null): void {
  const tools = toolsOf(caller);
  if (!tools || allows(tools, 'Bash')) return;
  const lacking = (RULES[command] ?? takes('Bash'))(tools, input);
  if (!lacking) return;
  throw new Failure(
    'refused',
    `"${command}" takes the tool ${lacking}. Your tools are: ${tools.join(', ') || 'none'}. Say in your result what is left to do.`,
  );
}
