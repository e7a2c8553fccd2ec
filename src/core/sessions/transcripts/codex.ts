// Codex's rollouts. Words are taken from what the model was sent and said, and actions from the items that they became.
import { replacement, withHeader } from '../../agents/chat/diff.ts';
import type { ToolEntry } from '../../agents/chat/transcript.ts';
import { textIn, toolCalled } from '../../agents/claude/chat-tools.ts';
import type { Entry } from '../../agents/conversation.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../../agents/json.ts';
import { summary } from '../../agents/reports.ts';
import { BLOCKING_QUESTION, OPEN_QUESTION, questionAsk } from '../hook-signals.ts';
import { answer, fieldsIn, remark, timeOf, type Reader, type Sign } from './reader.ts';

/** What Codex adds under the user's name. */
const INJECTED = /^(<(skill|[a-z]+_\w+)[ >]|# AGENTS\.md instructions)/;
/** The model's own script, whose commands and edits each become an item. */
const SCRIPT = 'exec';
const SCRIPT_OUTPUT = /^(Script (completed|running)|aborted by user)/;

const SCRIPT_FAILED = /^Script failed\n[^]*?Script error:\s*/;

const text = (value: unknown): string => stringOf(value) ?? '';

function diffOf([path, change]: [string, unknown]): string {
  const { type, content, unified_diff } = fieldsOf(change);
  if (type === 'add') return withHeader(replacement('', text(content)), undefined, path);
  if (type === 'delete') return withHeader(replacement(text(content), ''), path);
  return withHeader(text(unified_diff), path, path);
}

function actionOf(item: Fields, id: string): ToolEntry | undefined {
  const state = item.status === 'declined' ? 'denied' : item.status === 'failed' ? 'failed' : 'done';
  const common = { id, kind: 'tool', input: '', state } as const;
  switch (item.type) {
    case 'CommandExecution': {
      const input = text(listOf(item.command).at(-1));
      return { ...common, name: 'Shell', subject: input, input, output: stringOf(item.aggregated_output) };
    }
    case 'FileChange': {
      const changes = Object.entries(fieldsOf(item.changes));
      const subject = changes.map(([path]) => path).join(', ');
      return { ...common, name: 'Edit', subject, diff: changes.map(diffOf).join('') };
    }
    case 'McpToolCall': {
      const called = toolCalled(id, { name: `${text(item.server)}.${text(item.tool)}`, input: item.arguments });
      const output = stringOf(fieldsOf(item.error).message) ?? textIn(fieldsOf(item.result).content);
      return { ...called, output, state };
    }
    case 'WebSearch':
      return { ...common, name: 'WebSearch', subject: text(item.query) };
    default:
      return undefined;
  }
}

function ofEvent(event: Fields, rowId: string): Entry | undefined {
  const [item, error] = [fieldsOf(event.item), stringOf(fieldsOf(event.error).message)];
  if (event.type === 'turn_aborted') return remark(rowId, 'Interrupted');
  if (event.type === 'task_complete') return error ? remark(rowId, error, true) : undefined;
  return event.type === 'item_completed' ? actionOf(item, stringOf(item.id) ?? rowId) : undefined;
}

function ofModel(item: Fields, rowId: string, call: (id: string) => ToolEntry): Entry | undefined {
  const callId = stringOf(item.call_id) ?? rowId;
  switch (item.type) {
    case 'message': {
      const words = textIn(item.content);
      if (item.role === 'assistant') return answer(rowId, words.replace(/<\/?proposed_plan>/g, ''));
      return item.role === 'user' && !INJECTED.test(words) ? { id: rowId, kind: 'user', text: words } : undefined;
    }
    case 'agent_message':
      return { id: rowId, kind: 'message', text: textIn(item.content) };
    case 'function_call': {
      const input = fieldsIn(item.arguments);
      const called = toolCalled(callId, { name: item.name, input });
      const isQuestion = item.name === BLOCKING_QUESTION || item.name === OPEN_QUESTION;
      return isQuestion ? { ...called, name: 'Question', subject: questionAsk(callId, input).text } : called;
    }
    case 'custom_tool_call':
      return item.name === SCRIPT ? undefined : toolCalled(callId, { name: item.name, input: { input: item.input } });
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const [output, before] = [textIn(item.output), call(callId)];
      if (SCRIPT_FAILED.test(output))
        return { ...before, name: 'Script', output: output.replace(SCRIPT_FAILED, ''), state: 'failed' };
      return SCRIPT_OUTPUT.test(output) || before.state !== 'running'
        ? undefined
        : { ...before, output, state: 'done' };
    }
    default:
      return undefined;
  }
}

function signalOf(payload: Fields): Sign['signal'] | undefined {
  const [item, error, id] = [fieldsOf(payload.item), fieldsOf(payload.error), text(payload.call_id)];
  if (payload.type === 'turn_aborted') return { kind: 'stop', interrupted: true };
  if (payload.type === 'task_complete' && stringOf(error.message)) {
    const cause = error.codex_error_info === 'usage_limit_exceeded' ? 'usage-limit' : undefined;
    return { kind: 'stop', error: summary(text(error.message)), cause };
  }
  if (payload.type === 'function_call' && payload.name === BLOCKING_QUESTION)
    return { kind: 'asks', ask: questionAsk(id, fieldsIn(payload.arguments)) };
  if (payload.type === 'function_call_output') return { kind: 'settled', id };
  if (listOf(item.questions).length > 0) return { kind: 'leaves', ask: questionAsk(text(item.id), item) };
  if (item.type !== 'Plan') return undefined;
  const plan = { kind: 'plan', text: `Implement this plan?\n\n${text(item.text)}` } as const;
  return { kind: 'leaves', ask: { ...questionAsk(text(item.id), {}), ...plan } };
}

export const CODEX: Reader = {
  entries({ type, payload }, id, call) {
    if (type === 'compacted') return [remark(id, 'Conversation compacted')];
    const read = type === 'event_msg' ? ofEvent : type === 'response_item' ? ofModel : undefined;
    const entry = read?.(fieldsOf(payload), id, call);
    return entry ? [entry] : [];
  },
  signs: {
    mark: /"(turn_aborted|task_complete|function_call_output|questions|Plan|request_user_input)"/,
    of(row) {
      const payload = fieldsOf(row.payload);
      const signal = signalOf(payload);
      return signal && { turn: stringOf(payload.turn_id), time: timeOf(row), signal };
    },
  },
};
