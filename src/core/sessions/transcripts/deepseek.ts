// DeepSeek Harness's session logs. Link's plug-in has a hook for all that bears on its state, so no row is a sign.
import { textIn, toolCalled } from '../../agents/claude/chat-tools.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../../agents/json.ts';
import { answer, fieldsIn, remark, type Reader } from './reader.ts';

const blocksOf = ({ content }: Fields): Fields[] => listOf(content).map(fieldsOf);

const errorOf = ({ kind, error }: Fields): string | undefined =>
  kind === 'error' ? (stringOf(fieldsOf(error).message) ?? 'API error') : undefined;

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
};
