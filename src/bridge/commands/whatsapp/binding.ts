// The chat of a binding on the channel `whatsapp`.
import type { Binding } from '../../../core/bindings/binding.ts';
import type { Card } from '../../../core/canvas/model.ts';
import { Failure } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';
import { isWhatsApp, OPT_IN, sendLockOf } from '../../../core/whatsapp.ts';
import type { WhatsApp } from '../../../portals/whatsapp/whatsapp.ts';
import { findOnlyCard } from '../../access.ts';
import type { Context } from '../../command.ts';
import { asWhatsApp } from './shared.ts';

export async function boundChat(
  channel: Binding['channel'],
  given: { chat: string | undefined; portal: Card | undefined },
  old: Binding | undefined,
  whatsapp: WhatsApp,
  context: Context,
): Promise<Binding['chat']> {
  if (channel !== 'whatsapp') {
    if (given.chat || given.portal) throw new Failure('usage', '--chat and --portal go only with --channel whatsapp.');
    return undefined;
  }
  if (!given.chat && !given.portal && old?.chat) return old.chat;
  if (!given.chat) throw new Failure('usage', 'A binding on whatsapp takes one chat. Give --chat.');
  const card = asWhatsApp(given.portal ?? findOnlyCard(context, ['portal'], isWhatsApp));
  const { id, name } = await whatsapp.account(card, null, context.call.signal).chat(given.chat, 'write');
  return { portal: card.id, id, name };
}

export function chatNotes({ chat }: Binding, { canvas }: Context): string[] {
  const card = canvas.card(chat?.portal ?? '');
  if (!isWhatsApp(card)) return [];
  if (!card.isShared) return [`It gets nothing until you turn on "${OPT_IN}" for ${quoted(card.name)}.`];
  return [`Its replies go under the sending lock of ${quoted(card.name)}, which is ${sendLockOf(card)}.`];
}
