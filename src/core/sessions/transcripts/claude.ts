// Claude Code's transcripts, and those of its subagents.
import { textIn, toolCalled, toolEnded } from '../../agents/claude/chat-tools.ts';
import type { Entry } from '../../agents/conversation.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../../agents/json.ts';
import { answer, remark, timeOf, type Reader } from './reader.ts';

const INTERRUPTED = /^\[Request interrupted by user[^\]]*\]$/;

function within(tag: string, text: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  return start < 0 ? undefined : text.slice(start + tag.length + 2, text.indexOf(`</${tag}>`, start)).trim();
}

/** Much that the program itself says goes under the user's name. */
function said(id: string, text: string): Entry[] {
  if (INTERRUPTED.test(text)) return [remark(id, 'Interrupted')];
  if (text.startsWith('<task-notification>')) return [remark(id, within('summary', text) ?? 'A task has ended')];
  if (/^<(local-command-|system-reminder>)/.test(text)) return [];
  const command = text.startsWith('<command-') && within('command-name', text);
  return [{ id, kind: 'user', text: command ? `${command} ${within('command-args', text) ?? ''}`.trim() : text }];
}

function blocksOf({ message }: Fields): Fields[] {
  const { content } = fieldsOf(message);
  return typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content).map(fieldsOf);
}

export const CLAUDE: Reader = {
  entries(row, rowId, call) {
    if (row.subtype === 'compact_boundary') return [remark(rowId, 'Conversation compacted')];
    if ((row.type !== 'user' && row.type !== 'assistant') || row.isMeta === true || row.isCompactSummary === true)
      return [];
    return blocksOf(row).flatMap((block, at) => {
      const [id, text] = [`${rowId} ${at}`, stringOf(block.text)];
      if (block.type === 'tool_use') return toolCalled(stringOf(block.id) ?? id, block);
      if (block.type === 'tool_result') {
        const ended = toolEnded(call(stringOf(block.tool_use_id) ?? id), block, fieldsOf(row.toolUseResult));
        return row.toolDenialKind ? { ...ended, state: 'denied' as const } : ended;
      }
      if (row.type === 'user') return said(id, textIn([block]));
      return !text ? [] : row.isApiErrorMessage === true ? remark(id, text, true) : answer(id, text);
    });
  },
  // No hook tells of Esc, or of a permission that was refused. Both leave this row.
  signs: {
    mark: /\[Request interrupted by user/,
    of(row) {
      if (row.type !== 'user' || !blocksOf(row).some(({ text }) => INTERRUPTED.test(stringOf(text) ?? '')))
        return undefined;
      return { turn: stringOf(row.promptId), time: timeOf(row), signal: { kind: 'stop', interrupted: true } };
    },
  },
};
