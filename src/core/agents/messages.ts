// The text of a message as an agent gets it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { asSeen, counted, HEADER_MARK } from '../text.ts';
import type { Message } from './agent.ts';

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

function pruneFiles(dir: string): void {
  const files = fs.readdirSync(dir).map((name) => path.join(dir, name));
  if (files.length <= KEPT_FILES) return;
  const dated = files.map((file) => ({ file, time: fs.statSync(file).mtimeMs })).sort((a, b) => b.time - a.time);
  for (const { file } of dated.slice(KEPT_FILES)) fs.rmSync(file);
}

/** Saves the body, and gives the message that points to it. */
export function byFile(message: Message, stateDir: string): Message {
  const dir = messagesDir(stateDir);
  const file = path.join(dir, `${createHash('sha256').update(message.header).digest('hex').slice(0, 12)}.txt`);
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, message.body, { mode: 0o600 });
  pruneFiles(dir);
  const size = `${counted(message.body.split('\n').length, 'line')}, ${counted(Buffer.byteLength(message.body), 'byte')}`;
  return { ...message, body: `The text is in the file ${file} (${size}). Read all of it.` };
}

export const withoutMentions = (message: Message, stateDir: string): Message =>
  FILE_MENTION.test(message.body) ? byFile(message, stateDir) : message;

const joined = ({ header, body, footer }: Message, separator: string): string =>
  [header, body, footer].filter(Boolean).join(separator);

export function asLines(message: Message, stateDir: string): string {
  return joined(Buffer.byteLength(message.body) > LONGEST_INLINE_BYTES ? byFile(message, stateDir) : message, '\n');
}

/** For a program that would take each line for a message, and a tab for a key. */
export function asOneLine(message: Message, stateDir: string): string {
  const line = joined({ ...message, body: message.body.replace(/\n$/, '') }, ' ');
  const fits = !/[\n\t]/.test(line) && Buffer.byteLength(line) <= LONGEST_LINE_BYTES;
  // On one line, nothing sets a quoted header apart from the real one.
  return fits && !asSeen(message.body).includes(HEADER_MARK) ? line : joined(byFile(message, stateDir), ' ');
}

/** Text after which Enter means "send". */
export const closed = (text: string): string => (OPEN_ENDING.test(text) ? `${text} ` : text);
