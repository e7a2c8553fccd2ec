// Each send is a stored job, also on a free lock, so that a crash in the middle is told and never repeated.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../../core/failure.ts';
import type { Execution } from '../../../core/operations/jobs.ts';
import { byteSize, oneLine, quoted, withoutControls } from '../../../core/text.ts';
import { isWhatsApp, type WhatsAppCard } from '../../../core/whatsapp.ts';
import { MOST_CHARACTERS, type Account } from '../../../portals/whatsapp/account.ts';
import { chatLabel } from '../../../portals/whatsapp/chats.ts';
import type { Chat, Outgoing } from '../../../portals/whatsapp/page-api.ts';
import { readCallerFile, readingNeeds } from '../../caller-files.ts';
import { defineCommand, type Context } from '../../command.ts';
import { jsonLine } from '../../output.ts';
import { optional, text, timeout, word } from '../../params.ts';
import { chat, messageId, portal, type Use } from './shared.ts';

const FILE_BYTES = 16 * 2 ** 20;
const RULES =
  "CHAT is the id, number or whole name of a chat that exists. The portal's sending lock and the limits apply. After exit " +
  'code 124 it still waits for the user, and its outcome comes as a message. With `--json`: `{id, chatId, chat}`.';

interface Order {
  readonly portal: WhatsAppCard;
  readonly chat: string;
  readonly text?: string;
  readonly 'reply-to'?: string;
  readonly file?: string;
  readonly caption?: string;
}

interface Draft {
  readonly chat: Pick<Chat, 'id' | 'name' | 'isGroup'>;
  readonly outgoing: Outgoing;
  /** What the user is shown. */
  readonly shown: string;
  readonly about?: string;
}

async function draftOf(order: Order, account: Account, context: Context): Promise<Draft> {
  const { 'reply-to': replyTo, text = order.caption ?? '' } = order;
  account.checkSending();
  if (text.length > MOST_CHARACTERS)
    throw new Failure('usage', `A WhatsApp message can have at most ${MOST_CHARACTERS} characters.`);
  const found = await account.chat(order.chat, 'write');
  if (found.isReadOnly) throw new Failure('failed', `This account cannot write in ${chatLabel(found)}.`);
  const chat = { id: found.id, name: found.name, isGroup: found.isGroup };
  const outgoing = { chatId: chat.id, text, replyTo };
  if (order.file === undefined) {
    const earlier = replyTo && (await account.messageIn(found, replyTo));
    const about =
      earlier && `In reply to ${quoted(oneLine(earlier.from))}: ${quoted(oneLine(earlier.text).slice(0, 200))}`;
    return { chat, outgoing, shown: text, about };
  }
  const { path, name, data } = await readCallerFile(order.file, FILE_BYTES, context);
  if (data.length === 0) throw new Failure('failed', `${path} is empty.`);
  return {
    chat,
    outgoing: { ...outgoing, file: { name, base64: data.toString('base64') } },
    shown: `The file ${quoted(path)}${text && `, with the caption:\n${text}`}`,
    // So that what was approved is what goes, even if the file changes meanwhile.
    about: `${byteSize(data.length)}, SHA-256 ${createHash('sha256').update(data).digest('hex').slice(0, 32)}`,
  };
}

export function sendingCommands(use: Use) {
  async function needs(order: Order, context: Context) {
    const account = use(order, context);
    const { chat, shown, about } = await draftOf(order, account, context);
    return account.needsToSend(chat, shown, about);
  }

  async function execute(order: Order, context: Context, { start, print }: Execution): Promise<number> {
    const account = use(order, context);
    const draft = await draftOf(order, account, context);
    // `start` compares it with what was approved, so it must be the same on both sides of that.
    await start();
    if (!isDeepStrictEqual(draft, await draftOf(order, account, context)))
      throw new Failure('refused', 'Nothing was sent: the chat or the file has just changed. Ask again.');
    const id = await account.send(draft.outgoing);
    const data = { id, chatId: draft.chat.id, chat: draft.chat.name };
    print(context.json ? jsonLine(data) : withoutControls(`Sent to ${chatLabel(draft.chat)}, with the id ${id}\n`));
    return 0;
  }

  const describe = ({ chat }: Pick<Order, 'chat'>) => ({ summary: `WhatsApp to ${quoted(chat)}`, printsJson: true });

  function ownOrder(input: Omit<Order, 'portal'>, { caller }: Context): Order {
    if (isWhatsApp(caller)) return { ...input, portal: caller };
    throw new Failure('refused', 'Only a binding answers in this way. Use "whatsapp send".');
  }

  return [
    defineCommand({
      name: 'whatsapp send',
      summary: 'Send a message to a chat',
      details: RULES,
      callers: 'anyone',
      args: { chat, text: text('TEXT') },
      options: { portal, 'reply-to': optional(messageId, 'Quote this message of that chat'), timeout },
      needs,
      job: { describe, execute },
    }),
    defineCommand({
      name: 'whatsapp send-file',
      summary: `Send a file of up to ${FILE_BYTES / 2 ** 20} MB to a chat: PNG and JPEG as pictures, others as documents`,
      details: RULES,
      callers: 'anyone',
      args: { chat, file: word('FILE') },
      options: { portal, caption: optional(word('C', 1024), 'A text to go with it'), timeout },
      needs: async (input, context) => [
        ...(await needs(input, context)),
        ...(await readingNeeds(input.file, context, (file) => `read ${file}, to send it to ${quoted(input.chat)}`)),
      ],
      job: { describe, execute },
    }),
    defineCommand({
      name: 'whatsapp answer',
      summary: "A binding's reply, which the portal asks for in its own name",
      callers: 'card',
      isHidden: true,
      args: { chat, text: text('TEXT') },
      needs: (input, context) => needs(ownOrder(input, context), context),
      job: { describe, execute: (input, context, execution) => execute(ownOrder(input, context), context, execution) },
    }),
  ];
}
