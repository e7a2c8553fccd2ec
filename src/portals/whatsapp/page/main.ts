// Runs in WhatsApp's page, before the library and the page's own scripts.
import { PAGE_GLOBAL, type Message, type PageApi } from '../page-api.ts';
import { around, find } from './history.ts';
import * as library from './library.ts';

const MOST_ARRIVALS = 500;

const load = crypto.randomUUID();
const arrived: Message[] = [];
const news = new EventTarget();
let count = 0;

function note(message: Message): void {
  if (message.fromMe || arrived.some(({ id }) => id === message.id)) return;
  count++;
  if (arrived.push(message) > MOST_ARRIVALS) arrived.shift();
  news.dispatchEvent(new Event('message'));
}

const arrivals: PageApi['arrivals'] = async (after, waitMs) => {
  const from = !after ? count : after.load === load ? after.count : 0;
  // Whoever has another load's cursor has missed things, and should hear so at once.
  if (from === count && (after?.load ?? load) === load) {
    const signal = AbortSignal.timeout(waitMs);
    await new Promise((resolve) => {
      news.addEventListener('message', resolve, { once: true, signal });
      signal.addEventListener('abort', resolve);
    });
  }
  const messages = arrived.slice(Math.max(0, arrived.length - (count - from)));
  return { cursor: { load, count }, messages, missed: count - from - messages.length };
};

const media: PageApi['media'] = async (id, mostBytes) => {
  const blob = await library.download(id).catch(() => {
    throw new Error('WhatsApp could not fetch it. It may no longer be on its servers.');
  });
  if (blob.size > mostBytes) throw new Error(`It is over the limit of ${mostBytes / 2 ** 20} MB.`);
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([blob]));
  await new Promise((resolve, reject) => Object.assign(reader, { onload: resolve, onerror: reject }));
  return (reader.result as string).replace(/^[^,]*,?/, '');
};

const { condition, signInCode, chats, message, group, markRead, send } = library;
const api: PageApi = { condition, signInCode, chats, message, find, around, group, media, markRead, arrivals, send };

library.configure();
Object.assign(window, { [PAGE_GLOBAL]: api });
addEventListener('DOMContentLoaded', () => library.onMessage(note), { once: true });
