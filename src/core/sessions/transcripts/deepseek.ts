// DeepSeek Harness's session logs. Its hooks tell of prompts, tools and a turn's usual end; all else is only here.
import { textIn, toolCalled } from '../../agents/claude/chat-tools.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../../agents/json.ts';
import { summary } from '../../agents/reports.ts';
import { answer, fieldsIn, remark, type Reader, type Sign } from './reader.ts';

const blocksOf = ({ content }: Fields): Fields[] => listOf(content).map(fieldsOf);

const errorOf = ({ kind, error }: Fields): string | undefined =>
  kind === 'error' ? (stringOf(fieldsOf(error).message) ?? 'API error') : undefined;

function signalOf(type: unknown, data: Fields): Sign['signal'] | undefined {
  const [id = '', reason] = [stringOf(data.id), fieldsOf(data.reason)];
  if (type === 'approval/decided') return { kind: 'settled', id };
  if (type === 'approval/asked') {
    const text = [stringOf(data.toolName) ?? 'a tool', stringOf(data.reason)].filter(Boolean).join(': ');
    return { kind: 'asks', ask: { id, kind: 'permission', text, isAnswerable: false } };
  }
  if (type !== 'turn/end' || reason.kind === 'completed') return undefined;
  const error = errorOf(reason);
  return { kind: 'stop', error: error && summary(error), interrupted: !error && reason.kind !== 'max-tokens' };
}

export const DEEPSEEK: Reader = {
  entries(row, id, call) {
    const data = fieldsOf(row.data);
    const message = fieldsOf(data.message);
    switch (row.type) {
      case 'user/message':
        return fieldsOf(data.source).kind === 'user' ? [{ id, kind: 'user', text: textIn(data.content) }] : [];
      case 'assistant/message': {
        const text = textIn(blocksOf(message).filter(({ type }) => type === 'text'));
        return text ? [answer(id, text)] : [];
      }
      case 'tool/call':
        return [toolCalled(stringOf(data.callId) ?? id, { name: data.name, input: fieldsIn(data.arguments) })];
      case 'tool/result':
        return blocksOf(message).map(({ toolCallId, content, isError }) => ({
          ...call(stringOf(toolCallId) ?? id),
          output: textIn(content),
          state: isError === true ? 'failed' : 'done',
        }));
      case 'turn/end': {
        const reason = fieldsOf(data.reason);
        const error = errorOf(reason);
        return error ? [remark(id, error, true)] : reason.kind === 'aborted' ? [remark(id, 'Interrupted')] : [];
      }
      default:
        return [];
    }
  },
  signMark: /"(turn\/end|approval\/)/,
  sign({ type, data, time }) {
    const signal = signalOf(type, fieldsOf(data));
    return signal && { time: typeof time === 'number' ? time : undefined, signal };
  },
};
