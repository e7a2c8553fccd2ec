// Reading and searching. A chat is walked a batch at a time, and only what will be returned is kept.
import { folded, type Found, type Message, type Query } from '../page-api.ts';
import { batch, chats, message } from './library.ts';

const BATCH = { first: 50, most: 1000 };
const LONGEST_MS = 25_000;

async function* backwards(chatId: string, before: string | undefined): AsyncGenerator<Message[]> {
  for (let count = BATCH.first; ; count = Math.min(BATCH.most, count * 4)) {
    const messages = await batch(chatId, 'before', count, before);
    if (messages.length === 0) return;
    before = messages[0]!.id;
    yield messages.reverse();
  }
}

/** Times are whole seconds, so the chat decides among equals; within a chat, the order of the walk stays. */
const newestFirst = (a: Message, b: Message) =>
  b.at - a.at || Number(b.chatId > a.chatId) - Number(b.chatId < a.chatId);

export async function find({ chatId, since = 0, until = Infinity, before, text, limit }: Query): Promise<Found> {
  const deadline = Date.now() + LONGEST_MS;
  const anchor = before === undefined ? undefined : await message(before);
  const wanted = text === undefined ? undefined : folded(text);
  const fits = (one: Message) =>
    one.at >= since &&
    one.at < until &&
    (!anchor || newestFirst(anchor, one) <= 0) &&
    (wanted === undefined || folded(`${one.text}\n${one.media?.name ?? ''}`).includes(wanted));
  let kept: Message[] = [];
  const floor = () => kept[limit]?.at ?? since;
  for (const chat of await chats()) {
    if (chatId ? chat.id !== chatId : chat.at < floor()) continue;
    for await (const messages of backwards(chat.id, anchor?.chatId === chat.id ? anchor.id : undefined)) {
      kept = [...kept, ...messages.filter(fits)].sort(newestFirst).slice(0, limit + 1);
      if (messages.at(-1)!.at < floor()) break;
      if (Date.now() > deadline)
        throw new Error(`That is more than can be looked through in ${LONGEST_MS / 1000} s. Give --chat or --since.`);
    }
  }
  return { messages: kept.slice(0, limit).reverse(), hasMore: kept.length > limit };
}

export async function around(id: string, limit: number): Promise<Found> {
  const middle = await message(id);
  const half = Math.floor((limit - 1) / 2);
  const later = half > 0 ? (await batch(middle.chatId, 'after', half, id)).slice(0, half) : [];
  const { messages, hasMore } = await find({ chatId: middle.chatId, before: id, limit: limit - 1 - later.length });
  return { messages: [...messages, middle, ...later], hasMore };
}
