import { Failure } from '../../../core/failure.ts';
import { barred, byteSize, counted, oneLine, quoted, shellWord } from '../../../core/text.ts';
import type { Account } from '../../../portals/whatsapp/account.ts';
import { chatLabel, chatsMatching } from '../../../portals/whatsapp/chats.ts';
import type { Found, Message, Query } from '../../../portals/whatsapp/page-api.ts';
import { localTime, periodOf, spanOf, type Span } from '../../../portals/whatsapp/times.ts';
import { CAUTION, messageText } from '../../../portals/whatsapp/words.ts';
import { writeCallerFile, writingNeeds } from '../../caller-files.ts';
import { defineCommand } from '../../command.ts';
import { flag, optional, value, wholeNumber, word, type Param } from '../../params.ts';
import { chat, messageId, portal, type Use } from './shared.ts';

const MOST_RESULTS = 500;
const MEDIA_BYTES = 64 * 2 ** 20;
const PAGES =
  'It gives the newest that fit, oldest first. With `--json`: `{caution, messages, before}`; `before` is set if there are earlier ones.';

function limitOf(usual: number): Param<number> {
  const given = optional(wholeNumber('N'), `At most this many (default ${usual}, up to ${MOST_RESULTS})`);
  return {
    ...given,
    read(words, where, sources) {
      const limit = given.read(words, where, sources) ?? usual;
      if (limit > MOST_RESULTS) throw new Failure('usage', `${where} can be at most ${MOST_RESULTS}.`);
      return limit;
    },
  };
}

const time = value('T', (given, where) => spanOf(given, where));
const FROM = 'From this time: today, yesterday, 18/10, 3h, 7d or an ISO date';
const PERIOD = {
  since: optional(time, FROM),
  until: optional(time, 'Up to this time; a day is included'),
  before: optional(messageId, 'Only those before this message'),
};
const inChat = optional(chat, 'Only in this chat');

export const publicMessage = (message: Message) => ({ ...message, time: new Date(message.at).toISOString() });

const pageOf = ({ messages, hasMore }: Found) => ({
  caution: CAUTION,
  messages: messages.map(publicMessage),
  before: (hasMore && messages[0]?.id) || null,
});

function printPage({ messages, before }: ReturnType<typeof pageOf>): string {
  if (messages.length === 0) return 'No messages.';
  const more = before ? [`There are earlier ones: add --before ${shellWord(before)}`] : [];
  return [CAUTION, ...messages.map(messageText), ...more].join('\n');
}

type Search = Pick<Query, 'text' | 'before' | 'limit'> & { chat?: string; since?: Span; until?: Span };

async function findMessages(account: Account, { chat, since, until, text, before, limit }: Search) {
  const period = periodOf(since, until);
  const chatId = chat && (await account.chat(chat, 'read')).id;
  return pageOf(await account.ask('find', { chatId, ...period, before, text, limit }));
}

/** The sender chooses a document's name, so it is never a path, a hidden file or one that programs read by its name. */
async function mediaName(account: Account, id: string): Promise<string> {
  const { media, type } = await account.ask('message', id);
  if (!media) throw new Failure('failed', `The message ${id} has no file that can be fetched: it is ${oneLine(type)}.`);
  if ((media.size ?? 0) > MEDIA_BYTES)
    throw new Failure('failed', `It is ${byteSize(media.size!)}, and the limit is ${byteSize(MEDIA_BYTES)}.`);
  const name = media.name || `${id.split('_')[2]?.slice(-8) ?? type}.${/\/(\w+)/.exec(media.mime)?.[1] ?? 'bin'}`;
  return `whatsapp-${name.replace(/[^\p{L}\p{N}.-]+/gu, '_').slice(-60)}`;
}

export const readingCommands = (use: Use) => [
  defineCommand({
    name: 'whatsapp chats',
    summary: 'The chats, the most recent first',
    callers: 'anyone',
    options: {
      portal,
      unread: flag('Only those with unread messages'),
      query: optional(word('Q', 300), 'Only those with this in their name or number'),
      limit: limitOf(50),
    },
    async run(input, context) {
      const all = await use(input, context).ask('chats');
      const found = chatsMatching(all, input.query ?? '').filter(({ unread }) => unread > 0 || !input.unread);
      return { caution: CAUTION, chats: found.slice(0, input.limit), total: found.length };
    },
    print({ chats, total }) {
      const lines = chats.map((one) =>
        [chatLabel(one), one.isGroup && 'group', one.unread && `${one.unread} unread`, one.at && localTime(one.at)]
          .filter(Boolean)
          .join(' · '),
      );
      const more = total > chats.length ? [`And ${total - chats.length} more: give --query or --limit.`] : [];
      return total === 0 ? 'No chats.' : [CAUTION, ...lines, ...more].join('\n');
    },
  }),
  defineCommand({
    name: 'whatsapp read',
    summary: "A chat's messages. Nothing is marked as read",
    details: `CHAT is its id, its number, its name or a part of that. ${PAGES}`,
    callers: 'anyone',
    args: { chat },
    options: {
      portal,
      limit: limitOf(30),
      around: optional(messageId, 'Those on both sides of this message'),
      ...PERIOD,
    },
    async run(input, context) {
      const { around, before, since, until, limit } = input;
      const [account, period] = [use(input, context), periodOf(since, until)];
      if (around && (before || since || until))
        throw new Failure('usage', '--around does not go with --before, --since or --until.');
      const found = await account.chat(input.chat, 'read');
      const anchor = around ?? before;
      if (anchor) await account.messageIn(found, anchor);
      if (around) return pageOf(await account.ask('around', around, limit));
      return pageOf(await account.ask('find', { chatId: found.id, ...period, before, limit }));
    },
    print: printPage,
  }),
  defineCommand({
    name: 'whatsapp messages',
    summary: 'The messages of a period, in all chats or in one',
    details: PAGES,
    callers: 'anyone',
    options: { portal, ...PERIOD, since: { ...time, about: FROM }, chat: inChat, limit: limitOf(200) },
    run: (input, context) => findMessages(use(input, context), input),
    print: printPage,
  }),
  defineCommand({
    name: 'whatsapp search',
    summary: 'The messages with this in their text, caption or file name, whatever its case and accents',
    details: PAGES,
    callers: 'anyone',
    args: { text: word('TEXT', 1000) },
    options: { portal, chat: inChat, ...PERIOD, limit: limitOf(30) },
    run: (input, context) => findMessages(use(input, context), input),
    print: printPage,
  }),
  defineCommand({
    name: 'whatsapp group',
    summary: "A group's description and members",
    callers: 'anyone',
    args: { chat },
    options: { portal },
    async run(input, context) {
      const account = use(input, context);
      const found = await account.chat(input.chat, 'read');
      if (!found.isGroup) throw new Failure('failed', `${chatLabel(found)} is not a group.`);
      return { caution: CAUTION, id: found.id, name: found.name, ...(await account.ask('group', found.id)) };
    },
    print: (group) =>
      [
        CAUTION,
        `${chatLabel(group)} · ${counted(group.members.length, 'member')}`,
        ...(group.description ? [barred(group.description)] : []),
        ...group.members.map((member) => `- ${chatLabel(member)}${member.isAdmin ? ' · admin' : ''}`),
      ].join('\n'),
  }),
  defineCommand({
    name: 'whatsapp media',
    summary: "Save a message's picture, recording or document on your machine, and print its path",
    details: `With no DEST it goes to a new temporary folder. It can have ${MEDIA_BYTES / 2 ** 20} MB.`,
    callers: 'anyone',
    args: { id: messageId, dest: optional(word('DEST')) },
    options: { portal, force: flag('Replace a file that is there') },
    async needs(input, context) {
      const name = await mediaName(use(input, context), input.id);
      return writingNeeds({ typed: input.dest, name, force: input.force }, context, 'a file from WhatsApp');
    },
    async run(input, context) {
      const account = use(input, context);
      const destination = { typed: input.dest, name: await mediaName(account, input.id), force: input.force };
      const data = Buffer.from(await account.ask('media', input.id, MEDIA_BYTES), 'base64');
      return { path: await writeCallerFile(destination, data, context), size: data.length };
    },
    print: ({ path }) => path,
  }),
  defineCommand({
    name: 'whatsapp mark-read',
    summary: 'Mark a chat as read, which its other members may see',
    callers: 'anyone',
    args: { chat },
    options: { portal },
    async run(input, context) {
      const account = use(input, context);
      const { id, name } = await account.chat(input.chat, 'write');
      await account.ask('markRead', id);
      return { chatId: id, chat: name };
    },
    print: ({ chat }) => `Marked ${quoted(oneLine(chat))} as read.`,
  }),
];
