// What the verbs of `whatsapp` have in common.
import type { Card } from '../../../core/canvas/model.ts';
import { Failure } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';
import { isWhatsApp, type WhatsAppCard } from '../../../core/whatsapp.ts';
import type { WhatsApp } from '../../../portals/whatsapp/whatsapp.ts';
import type { Context } from '../../command.ts';
import { card, word, type Param } from '../../params.ts';

export const chat = word('CHAT', 300);
export const messageId = word('ID', 300);

export const portal: Param<WhatsAppCard> = {
  ...card('NAME', ['portal']),
  isOptional: true,
  about: 'The WhatsApp portal, if there are several',
  read: ([given], _, sources) =>
    asWhatsApp(given === undefined ? sources.onlyCard(['portal'], isWhatsApp) : sources.card(given, ['portal'])),
};

export function asWhatsApp(found: Card): WhatsAppCard {
  if (isWhatsApp(found)) return found;
  throw new Failure(
    'refused',
    `${quoted(found.name)} is not a WhatsApp portal. The user makes one in the New card menu.`,
  );
}

export const accountsOf =
  (whatsapp: () => WhatsApp) =>
  ({ portal }: { portal: WhatsAppCard }, { caller, call }: Context) =>
    whatsapp().account(portal, caller, call.signal);

export type Use = ReturnType<typeof accountsOf>;
