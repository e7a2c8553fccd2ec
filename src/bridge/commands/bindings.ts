// Which agent takes a channel's messages.
import { CHANNELS, PROFILES, SANDBOXES, SCOPES, type Binding } from '../../core/bindings/binding.ts';
import type { Bindings } from '../../core/bindings/bindings.ts';
import { checkedName } from '../../core/canvas/names.ts';
import { Failure } from '../../core/failure.ts';
import { realPath } from '../../core/files/paths.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { chatLabel } from '../../portals/whatsapp/chats.ts';
import type { WhatsApp } from '../../portals/whatsapp/whatsapp.ts';
import { defineCommand, type Command } from '../command.ts';
import { columns } from '../output.ts';
import { card, choice, flag, optional, value, word } from '../params.ts';
import { folder, folderOf } from './folder.ts';
import { routeCommand } from './route.ts';
import { show } from './run-access.ts';
import { boundChat, chatNotes } from './whatsapp/binding.ts';
import { chat, portal } from './whatsapp/shared.ts';

const bindingId = value('ID', checkedName);

const priority = value('N', (given, where) => {
  if (/^-?\d{1,9}$/.test(given)) return Number(given);
  throw new Failure('usage', `${where} must be a whole number, not "${given}".`);
});

const WEBCHAT_NOTE =
  'While "octopus service serve" runs, each of its users can write to this agent. No scope joins one user to another.';

const SET_OPTIONS = {
  'binding-id': { ...bindingId, about: 'Its name' },
  channel: optional(
    choice(CHANNELS, 'CHANNEL'),
    'Whose messages it takes: cli, which is `octopus route` (the default); webchat, of `service serve`; or whatsapp',
  ),
  chat: optional(chat, 'On whatsapp, the one chat: its id, number or whole name'),
  portal: optional(card('NAME', ['portal']), portal.about),
  'agent-id': optional(word('AGENT', 200), 'An agent definition, claude, codex, or an agent card to take as a model'),
  'workspace-path': folder('Where the agent works (default: the present folder)'),
  'tool-profile': optional(choice(PROFILES), 'Reading and searching (the default); also editing and commands; or all'),
  'sandbox-policy': optional(choice(SANDBOXES), 'Whether it changes its folder unasked (default: read-only)'),
  'memory-scope': optional(choice(SCOPES), 'Which messages share a conversation (default: message)'),
  'approval-scope': optional(choice(SCOPES), 'How far an "always" reaches (default: message)'),
  priority: optional(priority, "Of a channel's bindings, the highest wins (default 0)"),
  reason: optional(word('TEXT', 500), 'Why it is there; shown with each message that it routes'),
};

function publicBinding(binding: Binding, bindings: Bindings) {
  const { bindingId, channel, agentId, workspacePath, toolProfile, sandboxPolicy, memoryScope, approvalScope } =
    binding;
  return {
    ...{ bindingId, channel, agentId, workspacePath, toolProfile, sandboxPolicy, memoryScope, approvalScope },
    priority: binding.priority,
    reason: binding.reason,
    chat: binding.chat && chatLabel(binding.chat),
    active: bindings.isInForce(binding),
    conversations: bindings.cardsOf(binding).map(({ name }) => name),
    always: [...new Set(bindings.grants.of(binding).map(({ action }) => action))],
  };
}
type PublicBinding = ReturnType<typeof publicBinding>;

const headline = ({ bindingId, channel, agentId, active, chat }: PublicBinding) =>
  `${quoted(bindingId)} gives ${channel} to ${agentId}${active ? '' : `, but another binding comes first${chat ? ', or its portal was closed' : ''}`}.`;

function inFull(one: PublicBinding): string {
  const facts = [
    ['chat', one.chat ?? ''],
    ['folder', one.workspacePath],
    ['tool profile', one.toolProfile],
    ['sandbox', one.sandboxPolicy],
    ['memory scope', one.memoryScope],
    ['approval scope', one.approvalScope],
    ['priority', String(one.priority)],
    ['reason', one.reason ?? ''],
    ['conversations', one.conversations.join(', ')],
    ...one.always.map((action) => ['always allowed', oneLine(action)]),
  ];
  return `${headline(one)}\n${columns(
    facts.filter(([, said]) => said),
    '  ',
  )}`;
}

const table = (all: readonly PublicBinding[]) =>
  columns([
    ['BINDING', 'CHANNEL', 'AGENT', 'PRIORITY', 'TOOLS', 'SANDBOX', ''],
    ...all.map((one) => [
      ...[one.bindingId, one.channel, one.agentId, String(one.priority)],
      ...[one.toolProfile, one.sandboxPolicy, one.active ? 'in force' : ''],
    ]),
  ]);

export const bindingCommands = (bindings: () => Bindings, whatsapp: () => WhatsApp): Command[] => [
  routeCommand(bindings),
  defineCommand({
    name: 'agents bindings set',
    summary: "Route a channel's messages to an agent, or change a binding",
    details:
      'What is left out stays as it was, and for a new binding is the narrowest. A change to anything but the priority ' +
      'and the reason closes its conversations, and withdraws what was allowed always.',
    callers: 'user',
    options: SET_OPTIONS,
    async run(given, context) {
      const old = bindings().get(given['binding-id']);
      const agentId = given['agent-id'] ?? old?.agentId;
      if (!agentId) throw new Failure('usage', 'A new binding needs --agent-id.');
      const channel = given.channel ?? old?.channel ?? CHANNELS[0];
      const fields = {
        bindingId: given['binding-id'],
        channel,
        chat: await boundChat(channel, given, old, whatsapp(), context),
        agentId,
        workspace:
          context.canvas.workspace(context.workspace.id) && given['agent-id']
            ? context.workspace.id
            : (old?.workspace ?? ''),
        workspacePath: realPath(folderOf(given['workspace-path'] ?? old?.workspacePath ?? '.', context)),
        toolProfile: given['tool-profile'] ?? old?.toolProfile ?? PROFILES[0],
        sandboxPolicy: given['sandbox-policy'] ?? old?.sandboxPolicy ?? SANDBOXES[0],
        memoryScope: given['memory-scope'] ?? old?.memoryScope ?? SCOPES[0],
        approvalScope: given['approval-scope'] ?? old?.approvalScope ?? SCOPES[0],
        priority: given.priority ?? old?.priority ?? 0,
        reason: given.reason ? oneLine(given.reason) : (old?.reason ?? null),
      };
      const { binding, notes } = await bindings().set(fields, context.launchEnv());
      return {
        ...publicBinding(binding, bindings()),
        notes: [...notes, ...chatNotes(binding, context), ...(channel === 'webchat' ? [WEBCHAT_NOTE] : [])],
      };
    },
    print: (one) => [inFull(one), ...one.notes].join('\n'),
  }),
  defineCommand({
    name: 'agents bindings list',
    summary: 'The bindings, in their order of precedence',
    callers: 'user',
    options: { verbose: flag('Show all of each, with its conversations and what is allowed always') },
    run({ verbose }, context) {
      const all = bindings().all.map((binding) => publicBinding(binding, bindings()));
      const none = 'There are no bindings. "octopus route" gives a task to the definition that fits it best.';
      return show(context, () => (all.length === 0 ? none : verbose ? all.map(inFull).join('\n\n') : table(all)), all);
    },
  }),
  defineCommand({
    name: 'agents bindings remove',
    summary: 'Remove a binding, with its conversations and what was allowed always',
    callers: 'user',
    args: { id: optional(bindingId) },
    options: { 'binding-id': optional(bindingId, 'The same as ID') },
    async run({ id, 'binding-id': named }) {
      const given = id ?? named;
      if (!given || (id && named)) throw new Failure('usage', "Give the binding's ID, once.");
      return { bindingId: (await bindings().remove(given)).bindingId };
    },
    print: ({ bindingId }) => `Removed the binding ${quoted(bindingId)}.`,
  }),
];
