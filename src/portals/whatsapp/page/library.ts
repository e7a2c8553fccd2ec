// The adapter: the one file that touches @wppconnect/wa-js, which is loaded into the page just after it.
import type * as Library from '@wppconnect/wa-js';
import type { Chat, Condition, Group, Message, Outgoing } from '../page-api.ts';

type Model = Library.chat.RawMessage;

const wpp = () => (window as unknown as { WPP: typeof Library }).WPP;

/** Left alone, it reports to Google Analytics, and shows each link that is typed to three outside servers. */
export function configure(): void {
  const config: Partial<Library.Config> = { disableGoogleAnalytics: true, linkPreviewApiServers: [] };
  Object.assign(window, { WPPConfig: config });
}

/** By default a send would also mark its chat as read, and turn `@123` into a mention. */
const AS_GIVEN = { linkPreview: false, markIsRead: false, detectMentioned: false, waitForAck: true };

const PICTURES: Readonly<Record<string, string>> = { png: 'image/png', jpg: 'image/jpeg', jpeg: 'image/jpeg' };

/** The library finds the second half in WhatsApp's own code, which changes without notice. */
function missingParts(): string[] {
  const { chat, group, whatsapp } = wpp();
  const parts = {
    'chat.list': chat?.list,
    'chat.get': chat?.get,
    'chat.getMessages': chat?.getMessages,
    'chat.getMessageById': chat?.getMessageById,
    'chat.downloadMedia': chat?.downloadMedia,
    'chat.markIsRead': chat?.markIsRead,
    'chat.sendTextMessage': chat?.sendTextMessage,
    'chat.sendFileMessage': chat?.sendFileMessage,
    'group.getParticipants': group?.getParticipants,
    ChatStore: whatsapp?.ChatStore,
    ContactStore: whatsapp?.ContactStore,
    MsgStore: whatsapp?.MsgStore,
    msgFindByDirection: whatsapp?.functions?.msgFindByDirection,
    addAndSendMsgToChat: whatsapp?.functions?.addAndSendMsgToChat,
  };
  return Object.entries(parts).flatMap(([name, part]) => (part ? [] : name));
}

const shownCode = () => document.querySelector('[data-ref]:has(canvas)')?.getAttribute('data-ref') ?? undefined;

export function condition(): Condition {
  if (shownCode()) return { state: 'sign-in-needed' };
  if (!wpp()?.isInjected) return { state: 'loading' };
  const { conn, isFullReady } = wpp();
  try {
    if (!conn.isAuthenticated()) return { state: conn.isRegistered() ? 'loading' : 'sign-in-needed' };
  } catch {
    return { state: 'unsupported', missing: ['conn.isAuthenticated'] };
  }
  if (!isFullReady) return { state: 'loading' };
  const missing = missingParts();
  return missing.length > 0 ? { state: 'unsupported', missing } : { state: 'ready' };
}

export async function signInCode(): Promise<string | undefined> {
  if (condition().state !== 'sign-in-needed') return undefined;
  return shownCode() ?? (await wpp().conn.getAuthCode())?.fullCode;
}

/** Status updates, broadcast lists and channels are left out, and so is a chat that the user has locked. */
const isOffered = (chat: Library.whatsapp.ChatModel) =>
  /@(c\.us|g\.us|lid)$/.test(chat.id.toString()) && !('isLocked' in chat && chat.isLocked);

function contactName(id: Library.whatsapp.Wid, ownChoice?: unknown): string {
  const contact = wpp().whatsapp.ContactStore.get(id);
  const chosen: unknown = contact?.pushname ?? ownChoice;
  // As WhatsApp does it, a tilde marks a name that its bearer chose, and not the user.
  return String(contact?.name || (typeof chosen === 'string' && chosen ? `~${chosen}` : id.toString()));
}

const nameOf = (chat: Library.whatsapp.ChatModel) => chat.formattedTitle || chat.name || contactName(chat.id);

export async function chats(): Promise<Chat[]> {
  const all = await wpp().chat.list({ ignoreGroupMetadata: true });
  return all
    .filter(isOffered)
    .map((chat) => ({
      id: chat.id.toString(),
      name: nameOf(chat),
      isGroup: chat.id.isGroup(),
      unread: Math.abs(chat.unreadCount || 0),
      isReadOnly: Boolean(chat.isReadOnly),
      at: (chat.t ?? 0) * 1000,
    }))
    .sort((a, b) => b.at - a.at);
}

function messageOf(model: Model): Message | undefined {
  const { id, type = 'unknown' } = model;
  const { mimetype, filename, size } = model as { mimetype?: string; filename?: string; size?: number };
  const chat = id && wpp().chat.get(id.remote);
  if (!id || !chat || !isOffered(chat)) return undefined;
  return {
    id: id.toString(),
    chatId: chat.id.toString(),
    chat: nameOf(chat),
    from: id.fromMe ? 'me' : contactName(model.author ?? chat.id, model.notifyName),
    fromMe: id.fromMe,
    at: (model.t ?? 0) * 1000,
    type: model.isViewOnce ? 'view-once' : type === 'chat' ? 'text' : type,
    // The body of a picture or a place is its thumbnail.
    text: (type === 'chat' || type === 'vcard' ? model.body : !model.isViewOnce && model.caption) || '',
    // The getter throws for a message that quotes none.
    replyTo: model.quotedStanzaID ? model.quotedMsgId?.toString() : undefined,
    media: mimetype && !model.isViewOnce ? { mime: mimetype, name: filename, size } : undefined,
  };
}

export async function message(id: string): Promise<Message> {
  const found = await wpp()
    .chat.getMessageById(id)
    .then(messageOf, () => undefined);
  if (!found) throw new Error(`There is no message with the id ${JSON.stringify(id)}.`);
  return found;
}

/** Those next to a message, oldest first. With no `id`, the chat's last. */
export async function batch(chatId: string, direction: 'before' | 'after', count: number, id?: string) {
  // The library gives a chat's last message only if that is in memory already.
  const last = id === undefined && wpp().chat.get(chatId)?.lastReceivedKey;
  if (last)
    await wpp()
      .chat.getMessageById(last)
      .catch(() => {});
  const models = await wpp().chat.getMessages(chatId, { direction, count, id });
  return models
    .flatMap((model) => messageOf(model) ?? [])
    .filter((one) => one.id !== id)
    .sort((a, b) => a.at - b.at);
}

export async function group(chatId: string): Promise<Group> {
  const members = await wpp().group.getParticipants(chatId);
  return {
    description: wpp().chat.get(chatId)?.groupMetadata?.desc ?? '',
    members: members.map(({ id, isAdmin }) => ({ id: id.toString(), name: contactName(id), isAdmin })),
  };
}

export const download = (id: string): Promise<Blob> => wpp().chat.downloadMedia(id);

export const markRead = async (chatId: string): Promise<void> => void (await wpp().chat.markIsRead(chatId));

export function onMessage(listener: (message: Message) => void): void {
  wpp().on('chat.new_message', (model) => {
    // One that is not decrypted yet is announced again when it is.
    const told = !model.isNotification && model.type !== 'ciphertext' && messageOf(model);
    if (told) listener(told);
  });
}

function sendFile({ chatId, text }: Outgoing, { name, base64 }: NonNullable<Outgoing['file']>) {
  const picture = PICTURES[/\.(png|jpe?g)$/i.exec(name)?.[1]?.toLowerCase() ?? ''];
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const file = new File([bytes], name, { type: picture ?? 'application/octet-stream' });
  const options = { ...AS_GIVEN, filename: name, caption: text || undefined };
  return wpp().chat.sendFileMessage(chatId, file, { ...options, type: picture ? 'image' : 'document' });
}

export async function send(outgoing: Outgoing): Promise<string> {
  const { chatId, text, replyTo, file } = outgoing;
  // The library would start a chat with any number.
  if (!wpp().chat.get(chatId)) throw new Error('the chat is gone');
  const { id, sendMsgResult } = await (file
    ? sendFile(outgoing, file)
    : wpp().chat.sendTextMessage(chatId, text, { ...AS_GIVEN, quotedMsg: replyTo }));
  const result = String(sendMsgResult?.messageSendResult);
  if (result !== 'OK') throw new Error(`WhatsApp answered ${result}`);
  return id;
}
