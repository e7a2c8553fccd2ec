// A binding as it is stored, with the conversations and the standing approvals that come of it.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';

export const CHANNELS = ['cli', 'webchat', 'whatsapp'] as const;
// Each narrowest first, which is the default.
export const PROFILES = ['minimal', 'coding', 'full'] as const;
export const SANDBOXES = ['read-only', 'workspace-write'] as const;
export const SCOPES = ['message', 'channel', 'agent'] as const;

const binding = z.object({
  id: z.string(),
  bindingId: z.string(),
  channel: z.enum(CHANNELS),
  /** On `whatsapp`, the one chat whose messages it takes. */
  chat: z.optional(z.object({ portal: z.string(), id: z.string(), name: z.string() })),
  agentId: z.string(),
  /** The workspace among whose cards `agentId` is looked for. */
  workspace: z.string(),
  workspacePath: z.string(),
  toolProfile: z.enum(PROFILES),
  sandboxPolicy: z.enum(SANDBOXES),
  memoryScope: z.enum(SCOPES),
  approvalScope: z.enum(SCOPES),
  priority: z.int(),
  reason: z.nullable(z.string()),
});

/** The card that holds a conversation. */
const conversation = z.object({
  id: z.string(),
  binding: z.string(),
  card: z.string(),
  user: z.optional(z.string()),
  usedAt: z.number(),
});
/** One action that the user has allowed always. */
const grant = z.object({ id: z.string(), binding: z.string(), action: z.string() });

export type Binding = z.infer<typeof binding>;
export type Conversation = z.infer<typeof conversation>;
export type Grant = z.infer<typeof grant>;

export const BINDING_FORMAT = { folder: 'bindings', version: 1, schema: binding };
export const CONVERSATION_FORMAT = { folder: 'conversations', version: 1, schema: conversation };
export const GRANT_FORMAT = { folder: 'grants', version: 1, schema: grant };

export interface Message {
  readonly channel: Binding['channel'];
  /** Who wrote, or in which chat. With the scope `channel`, two of these share nothing. */
  readonly conversation: string;
  /** On `webchat`, the service's user who wrote. Whatever the scope, they share nothing with anybody else. */
  readonly user?: string;
  readonly text: string;
}

export const conversationOf = ({ portal, id }: { portal: string; id: string }): string => `${portal} ${id}`;

export const digestOf = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

/** The same for all the messages that a scope holds together. Undefined for a scope of one message. */
export function scopeKey(scope: Binding['memoryScope'], { agentId, workspacePath }: Binding, message: Message) {
  if (scope === 'message') return undefined;
  const key = digestOf(agentId, workspacePath, scope === 'channel' && [message.channel, message.conversation]);
  return message.user ? digestOf(key, message.user) : key;
}

/** The one that wins comes first: the highest priority and, of equals, the narrowest. */
export const byPrecedence = (a: Binding, b: Binding): number =>
  b.priority - a.priority ||
  SANDBOXES.indexOf(a.sandboxPolicy) - SANDBOXES.indexOf(b.sandboxPolicy) ||
  PROFILES.indexOf(a.toolProfile) - PROFILES.indexOf(b.toolProfile) ||
  SCOPES.indexOf(a.approvalScope) - SCOPES.indexOf(b.approvalScope) ||
  SCOPES.indexOf(a.memoryScope) - SCOPES.indexOf(b.memoryScope) ||
  a.bindingId.localeCompare(b.bindingId, 'en');
