// The items of a Codex thread, as entries.
import { replacement, withHeader } from '../chat/diff.ts';
import type { ToolEntry } from '../chat/transcript.ts';
import type { Entry } from '../conversation.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';

type Call = Pick<ToolEntry, 'name' | 'subject'> & Partial<Pick<ToolEntry, 'input' | 'output' | 'diff'>>;

const text = (value: unknown): string => stringOf(value) ?? '';

/** For a file that is added or deleted, Codex gives its text in place of a diff. */
function diffOf({ path, kind, diff }: Fields): string {
  const { type, move_path } = fieldsOf(kind);
  if (type === 'add') return withHeader(replacement('', text(diff)), undefined, text(path));
  if (type === 'delete') return withHeader(replacement(text(diff), ''), text(path));
  return withHeader(text(diff).replace(/(?<!\n)\n+Moved to: .*$/, ''), text(path), stringOf(move_path) ?? text(path));
}

function callOf(item: Fields): Call | undefined {
  switch (item.type) {
    case 'commandExecution': {
      // One action is the whole command, without the shell that runs it.
      const [action, another] = listOf(item.commandActions).map(fieldsOf);
      const subject = stringOf(another ? undefined : action?.command) ?? text(item.command);
      return { name: 'Shell', subject, input: text(item.command), output: stringOf(item.aggregatedOutput) };
    }
    case 'fileChange': {
      const changes = listOf(item.changes).map(fieldsOf);
      return {
        name: 'Edit',
        subject: changes.map(({ path }) => text(path)).join(', '),
        diff: changes.map(diffOf).join(''),
      };
    }
    case 'mcpToolCall':
    case 'dynamicToolCall': {
      const input = fieldsOf(item.arguments);
      const content = listOf(fieldsOf(item.result).content ?? item.contentItems).map((part) =>
        text(fieldsOf(part).text),
      );
      return {
        name: [item.server, item.tool].filter(stringOf).join('.'),
        subject: Object.values(input).flat().filter(stringOf).join(' '),
        input: JSON.stringify(input, undefined, 2),
        output: stringOf(fieldsOf(item.error).message) ?? stringOf(content.join('\n')),
      };
    }
    case 'collabAgentToolCall':
      return { name: 'Agent', subject: `${text(item.tool)} ${text(item.prompt)}`, input: text(item.prompt) };
    case 'subAgentActivity':
      return { name: 'Agent', subject: `${text(item.agentPath)} ${text(item.kind)}` };
    case 'webSearch':
      return { name: 'WebSearch', subject: text(item.query) };
    case 'imageView':
      return { name: 'View', subject: text(item.path) };
    default:
      return undefined;
  }
}

export function entryOf(item: Fields, isComplete: boolean): Entry | undefined {
  const id = stringOf(item.id);
  if (!id) return undefined;
  if (item.type === 'agentMessage' || item.type === 'plan') {
    return isComplete && text(item.text)
      ? { id, kind: 'answer', text: text(item.text), isStreaming: false }
      : undefined;
  }
  if (item.type === 'contextCompaction') {
    return isComplete ? { id, kind: 'remark', text: 'Conversation compacted', isProblem: false } : undefined;
  }
  const call = callOf(item);
  const ending = item.status === 'declined' ? 'denied' : item.status === 'failed' ? 'failed' : 'done';
  return call && { id, kind: 'tool', input: '', ...call, state: isComplete ? ending : 'running' };
}
