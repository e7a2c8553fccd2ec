// The text of a message as an agent gets it.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { asSeen, counted, HEADER_MARK } from '../text.ts';
import type { AgentHost, Message } from './agent.ts';

/** Every channel took this much whole. More is better read in parts than put into a model's context at once. */
const LONGEST_INLINE_BYTES = 16 * 1024;
/** A terminal in line mode drops what goes past its limit, which is 1024 bytes on macOS. */
const LONGEST_LINE_BYTES = 1000;
/** The agent reads a file in the turn that it starts, so old ones only take room. */
const KEPT_FILES = 100;
/** Enter after these continues the line or accepts a completion. */
const OPEN_ENDING = /(?:\\|(?:^|\s)[@$/#]\S*)$/;
/** Typed into Claude Code, such a word attaches the file that it names. */
const FILE_MENTION = /(?:^|\s)@\S/;

export const messagesDir = (stateDir: string): string => path.join(stateDir, 'messages');

/** Where a long message is saved for its reader. */
export type Desk = Pick<AgentHost, 'machine' | 'stateDir'>;

/** Saves the body, and gives the message that points to it. */
async function byFile(message: Message, { machine: { files }, stateDir }: Desk): Promise<Message> {
  const dir = messagesDir(stateDir);
  const file = path.join(dir, `${createHash('sha256').update(message.header).digest('hex').slice(0, 12)}.txt`);
  await files.write(file, message.body);
  const old = (await files.list(dir)).sort((a, b) => b.modifiedMs - a.modifiedMs).slice(KEPT_FILES);
  for (const { name } of old) if (name !== path.basename(file)) await files.remove(path.join(dir, name));
  const size = `${counted(message.body.split('\n').length, 'line')}, ${counted(Buffer.byteLength(message.body), 'byte')}`;
  return { ...message, body: `The text is in the file ${file} (${size}). Read all of it.` };
}

export const withoutMentions = async (message: Message, desk: Desk): Promise<Message> =>
  FILE_MENTION.test(message.body) ? byFile(message, desk) : message;

const joined = ({ header, body, footer }: Message, separator: string): string =>
  [header, body, footer].filter(Boolean).join(separator);

export async function asLines(message: Message, desk: Desk): Promise<string> {
  return joined(Buffer.byteLength(message.body) > LONGEST_INLINE_BYTES ? await byFile(message, desk) : message, '\n');
}

/** For a program that would take each line for a message, and a tab for a key. */
export async function asOneLine(message: Message, desk: Desk): Promise<string> {
  const line = joined({ ...message, body: message.body.replace(/\n$/, '') }, ' ');
  const fits = !/[\n\t]/.test(line) && Buffer.byteLength(line) <= LONGEST_LINE_BYTES;
  // On one line, nothing sets a quoted header apart from the real one.
  return fits && !asSeen(message.body).includes(HEADER_MARK) ? line : joined(await byFile(message, desk), ' ');
}

/** Text after which Enter means "send". */
export const closed = (text: string): string => (OPEN_ENDING.test(text) ? `${text} ` : text);
