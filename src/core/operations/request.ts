// A request as it is stored, and the messages that it gives rise to.
import * as z from 'zod/mini';
import type { Message } from '../agents/agent.ts';
import type { Phrases } from '../language.ts';
import { asData, mailState } from './outbox.ts';

export const MESSAGE_BYTES = 1024 * 1024;

const request = z.object({
  id: z.int(),
  workspace: z.string(),
  /** Null is the user. */
  from: z.nullable(z.string()),
  to: z.string(),
  // As they were when it was made, for after a card is closed.
  fromName: z.string(),
  toName: z.string(),
  text: z.string(),
  createdAt: z.number(),
  /** The run whose task it is. The asker then gets that run's result, in place of the reply. */
  run: z.optional(z.int()),
  /** The delivery of the request itself. */
  mail: mailState,
  ending: z.optional(
    z.object({
      /** `last-message` stands in for a reply that never came; `refused` is a cut cable. */
      kind: z.enum(['reply', 'last-message', 'failed', 'refused']),
      text: z.string(),
      at: z.number(),
      /** The delivery of this outcome to the asker. */
      mail: mailState,
    }),
  ),
});

export type Request = z.infer<typeof request>;
export type Ending = NonNullable<Request['ending']>;
export const REQUEST_FORMAT = { folder: 'requests', version: 1, schema: request };

export function requestState({ mail, ending }: Request): 'queued' | 'delivered' | 'answered' | 'failed' {
  if (ending) return ending.kind === 'reply' || ending.kind === 'last-message' ? 'answered' : 'failed';
  return mail === 'done' || mail === 'written' ? 'delivered' : 'queued';
}

export const requestMessage = ({ id, fromName, text }: Request, say: Phrases): Message => ({
  header: say.request(fromName, id),
  body: asData(text),
  footer: say.howToReply(id),
});

/** What the asker reads. */
export function endingText({ toName }: Request, { kind, text }: Ending, say: Phrases): string {
  if (kind !== 'last-message') return asData(text);
  return text ? `${say.lastMessage(toName)}\n${asData(text)}` : say.silentTurn(toName);
}

export const endingMessage = (request: Request, ending: Ending, say: Phrases): Message => ({
  header: (requestState(request) === 'answered' ? say.reply : say.noReply)(request.toName, request.id),
  body: endingText(request, ending, say),
  footer: '',
});
