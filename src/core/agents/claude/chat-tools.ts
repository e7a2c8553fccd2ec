// Claude Code's tool calls and their results, as entries.
import { replacement, withHeader } from '../chat/diff.ts';
import type { ToolEntry } from '../chat/transcript.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';

const SUBJECTS = ['command', 'pattern', 'file_path', 'notebook_path', 'url', 'query', 'skill', 'description', 'path'];

export const textIn = (content: unknown): string =>
  stringOf(content) ??
  listOf(content)
    .map(fieldsOf)
    .map(({ text, type }) => stringOf(text) ?? `[${stringOf(type) ?? 'content'}]`)
    .join('\n');

function subjectOf(input: Fields): string {
  const words = listOf(input.args).filter(stringOf).join(' ');
  const candidates = [...SUBJECTS.map((key) => input[key]), fieldsOf(listOf(input.questions)[0]).question, words];
  return [...candidates, ...Object.values(input)].map(stringOf).find(Boolean) ?? '';
}

/** Until the tool has run, nothing says where in the file the change is. */
function proposedDiff(name: string, input: Fields): string | undefined {
  const file = stringOf(input.file_path);
  const text = (key: string) => stringOf(input[key]) ?? '';
  if (name === 'Write') return withHeader(replacement('', text('content')), undefined, file);
  return name === 'Edit' ? withHeader(replacement(text('old_string'), text('new_string')), file, file) : undefined;
}

function appliedDiff({ filePath, structuredPatch }: Fields): string | undefined {
  const range = (start: unknown, length: unknown) =>
    [start, length].map((one) => (typeof one === 'number' ? one : 0)).join();
  const lines = listOf(structuredPatch)
    .map(fieldsOf)
    .flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...listOf(hunk.lines).filter(stringOf),
    ]);
  return lines.length > 0 ? withHeader(lines.join('\n'), stringOf(filePath), stringOf(filePath)) : undefined;
}

export function toolCalled(id: string, block: Fields): ToolEntry {
  const name = stringOf(block.name) ?? 'Tool';
  const input = fieldsOf(block.input);
  return {
    id,
    kind: 'tool',
    name: name.replace(/^mcp__(.+?)__/, '$1.'),
    subject: subjectOf(input),
    input: (name === 'Bash' ? stringOf(input.command) : undefined) ?? JSON.stringify(input, undefined, 2),
    diff: proposedDiff(name, input),
    state: 'running',
  };
}

/** `details` is the line's `tool_use_result`. */
export function toolEnded(entry: ToolEntry, block: Fields, details: Fields): ToolEntry {
  return {
    ...entry,
    // What the model is told of a subagent that it leaves running is not meant for the user.
    output: details.isAsync === true ? 'Running in the background' : textIn(block.content),
    diff: appliedDiff(details) ?? entry.diff,
    state: entry.state === 'denied' ? 'denied' : block.is_error === true ? 'failed' : 'done',
  };
}
