// A conversation as a terminal, for all that reads or types at one: `check`, `wait --text`, `keys` and previews.
import { stripVTControlCharacters } from 'node:util';
import { Emitter } from '../../events.ts';
import type { Pty } from '../../machines/machine.ts';
import { counted, withoutControls } from '../../text.ts';
import type { Conversation, Entry } from '../conversation.ts';
import type { Prompt } from '../prompt.ts';
import { isOpen, type Change, type ToolEntry } from './transcript.ts';

const TOOL_LINES = 20;
const TOOL_COLUMNS = 500;
const LONGEST_PROMPT = 10_000;
const LONGEST_TYPED = 1024 * 1024;
const ERASE_ALL = '\x1b[H\x1b[2J\x1b[3J';

const marked = (mark: string, text: string): string => `${mark} ${text.replaceAll('\n', '\n  ')}`;

function outcomeOf({ state, diff, output }: ToolEntry): string {
  const text = ((state === 'done' && diff) || output || '').trimEnd();
  const lines = text ? text.split('\n') : [];
  const shown = lines.slice(0, TOOL_LINES).map((line) => line.slice(0, TOOL_COLUMNS));
  if (lines.length > TOOL_LINES) shown.push(`… and ${counted(lines.length - TOOL_LINES, 'line')} more`);
  return [...shown, ...(state === 'done' ? [] : [`(${state})`])].map((line) => `  ${line}`).join('\n');
}

function textOf(entry: Entry): string {
  switch (entry.kind) {
    case 'user':
    case 'message':
      return marked('>', entry.text);
    case 'answer':
      return entry.text;
    case 'remark':
      return marked(entry.isProblem ? '!' : '·', entry.text);
    case 'tool':
      return `● ${entry.name} ${entry.subject}`;
  }
}

/** Entries that are all there already. */
export const plainTextOf = (entries: readonly Entry[]): string =>
  entries
    .map((entry) => [textOf(entry), entry.kind === 'tool' && outcomeOf(entry)].filter(Boolean).join('\n'))
    .join('\n\n');

/** A pty with no program. Typed text and Enter say something; Esc and Ctrl+C interrupt. */
export class PlainText implements Pty {
  readonly pid = 0;
  readonly backlog = 0;
  readonly output = new Emitter<string>();
  readonly exited = new Emitter<number>();
  /** The entry that the last text belongs to. */
  #last: string | undefined;
  #typed = '';

  constructor(
    private readonly conversation: Pick<Conversation, 'say' | 'interrupt'>,
    readonly kill: () => Promise<void>,
  ) {}

  /** Text only ever goes on at the end, so an entry that others have followed starts a new paragraph. */
  show({ entry, before, added }: Change): void {
    if (entry.kind === 'tool') {
      if (added !== undefined || (before && !isOpen(before))) return;
      const outcome = isOpen(entry) ? '' : outcomeOf(entry);
      if (!before || (outcome && this.#last !== entry.id)) this.#print(textOf(entry), entry.id);
      if (outcome) this.#print(`\n${outcome}`, entry.id);
    } else if (added !== undefined || before?.kind !== 'answer') this.#print(added ?? textOf(entry), entry.id);
    else if (entry.text.startsWith(before.text)) this.#print(entry.text.slice(before.text.length), entry.id);
  }

  showPrompt({ id, text, questions = [] }: Prompt): void {
    const options = questions.flatMap(({ options }) => options.map(({ label }) => `- ${label}`));
    this.#print(marked('?', [text.slice(0, LONGEST_PROMPT), ...options].join('\n')), id);
  }

  #print(text: string, id: string): void {
    if (!text) return;
    const gap = this.#last === undefined || this.#last === id ? '' : '\n\n';
    this.#last = id;
    this.output.emit(withoutControls(gap + stripVTControlCharacters(text)).replaceAll('\n', '\r\n'));
  }

  clear(): void {
    this.#last = undefined;
    this.output.emit(ERASE_ALL);
  }

  write(data: string | Uint8Array): boolean {
    const key = typeof data === 'string' ? data : Buffer.from(data).toString();
    if (key === '\x1b' || key === '\x03') this.conversation.interrupt();
    else if (key === '\r') this.conversation.say(this.#typed);
    if (key === '\r' || key === '\x03' || key === '\x15') this.#typed = '';
    else if (key === '\x7f') this.#typed = this.#typed.replace(/.$/su, '');
    else if (this.#typed.length + key.length > LONGEST_TYPED) return false;
    else if (!key.startsWith('\x1b')) this.#typed += withoutControls(key);
    return true;
  }

  resize(): void {}

  foreground(): Promise<[]> {
    return Promise.resolve([]);
  }
}
