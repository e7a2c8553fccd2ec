// What the model knows of a WhatsApp portal: its opt-in, its lock, and the record of what was sent.
import * as z from 'zod/mini';
import type { Card, CardOf, Lock } from './canvas/model.ts';
import { bareHost } from './web.ts';

export type WhatsAppCard = CardOf<'portal'> & { preset: 'whatsapp' };

export const WHATSAPP_URL = 'https://web.whatsapp.com/';
export const OPT_IN = 'Let linked agents use this WhatsApp';
export const SENDING = 'send a WhatsApp message';

export const ONLY_IN_PRESET = "WhatsApp Web opens only in a WhatsApp portal, which has the user's opt-in and lock";

/** `url` is WhatsApp's, or that of a stand-in on loopback. */
export function isWhatsAppHost(url: string, host: string, port: number): boolean {
  const bare = bareHost(host);
  return bare === new URL(WHATSAPP_URL).host || (url !== WHATSAPP_URL && `${bare}:${port}` === new URL(url).host);
}

export const isWhatsApp = (card: Card | null | undefined): card is WhatsAppCard =>
  card?.kind === 'portal' && card.preset === 'whatsapp';

export const sendLockOf = ({ sendLock = 'ask' }: WhatsAppCard): Lock => sendLock;

export const accessText = (card: WhatsAppCard): string =>
  card.isShared ? `agents on · sending: ${sendLockOf(card)}` : 'agents off';

/** As `--json` has them. */
export const whatsAppFields = (card: WhatsAppCard) => ({
  preset: card.preset,
  agents: card.isShared ?? false,
  lock: sendLockOf(card),
});

/** When each message of the last day was sent. It is one record, so that a new portal does not start a new count. */
const sent = z.object({ id: z.literal('sent'), times: z.array(z.number()) });
export type Sent = z.infer<typeof sent>;
export const SENT_FORMAT = { folder: 'whatsapp', version: 1, schema: sent };

/** For a bound chat: its messages from `since` on are to be answered, but for those that have been `taken` up. */
const followed = z.object({
  id: z.string(),
  since: z.number(),
  taken: z.array(z.object({ id: z.string(), at: z.number() })),
});
export type Followed = z.infer<typeof followed>;
export const FOLLOWED_FORMAT = { folder: 'whatsapp-chats', version: 1, schema: followed };
