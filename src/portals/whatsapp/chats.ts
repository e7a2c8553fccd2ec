// Which chat a word means.
import { Failure } from '../../core/failure.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { folded, type Chat } from './page-api.ts';

const MOST_CANDIDATES = 10;

export const chatLabel = ({ name, id }: Pick<Chat, 'name' | 'id'>): string => `${quoted(oneLine(name))} (${id})`;

const key = (text: string) => folded(oneLine(text));
const digitsOf = (text: string) => (/^\+?[\d\s().-]{6,}$/.test(text) ? text.replace(/\D/g, '') : undefined);

export function chatsMatching(chats: readonly Chat[], text: string): Chat[] {
  const [wanted, digits] = [key(text), digitsOf(text)];
  return chats.filter(({ name, id }) => key(name).includes(wanted) || id.includes(digits ?? '\0'));
}

function listed(chats: readonly Chat[]): string {
  const more = chats.length > MOST_CANDIDATES ? [`and ${chats.length - MOST_CANDIDATES} more`] : [];
  return [...chats.slice(0, MOST_CANDIDATES).map(chatLabel), ...more].map((line) => `\n  ${line}`).join('');
}

/** By its id, name or number. Part of a name will do only to read: "Ana" must not write to Mariana. */
export function chatNamed(chats: readonly Chat[], text: string, purpose: 'read' | 'write'): Chat {
  const byId = chats.find(({ id }) => id === text);
  if (byId) return byId;
  const [wanted, byNumber] = [key(text), `${digitsOf(text)}@c.us`];
  const whole = chats.filter(({ name, id }) => key(name) === wanted || id === byNumber);
  const found = whole.length > 0 ? whole : chatsMatching(chats, text);
  if (found.length === 0)
    throw new Failure(
      'failed',
      `There is no chat ${quoted(text)}. Only chats that exist can be used; see "whatsapp chats".`,
    );
  if (found.length > 1)
    throw new Failure('failed', `${quoted(text)} could be several chats. Give the id of one:${listed(found)}`);
  if (purpose === 'write' && whole.length === 0)
    throw new Failure(
      'failed',
      `${quoted(text)} is only part of a chat's name. Give all of it, or the id:${listed(found)}`,
    );
  return found[0]!;
}
