// What a hook says of an outside session. A card learns some of this from its screen or its app-server instead.
import { isFromSubagent, parseHook } from '../agents/hooks.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../agents/json.ts';
import type { Ask, Signal } from '../agents/signals.ts';

/** Codex's tools. The second leaves its question open, and lets the turn go on. */
export const BLOCKING_QUESTION = 'request_user_input';
export const OPEN_QUESTION = 'request_user_input_async';

export function questionAsk(id: string, { questions }: Fields): Ask {
  const texts = listOf(questions)
    .map(fieldsOf)
    .map(({ question, title }) => stringOf(question) ?? stringOf(title));
  return { id, kind: 'question', text: texts.join('\n') || 'A question', isAnswerable: false, isUntracked: true };
}

export function signalOfHook(hook: Fields): Signal | { kind: 'leaves'; ask: Ask } | undefined {
  const [event, tool] = [hook.hook_event_name, hook.tool_name];
  const ask = () => questionAsk(stringOf(hook.tool_use_id) ?? 'question', fieldsOf(hook.tool_input));
  if (event === 'PreToolUse' && tool === BLOCKING_QUESTION) return { kind: 'asks', ask: ask() };
  if (event === 'PreToolUse' && tool === OPEN_QUESTION) return { kind: 'leaves', ask: ask() };
  // Nothing else shows that a subagent has had its answer.
  if (isFromSubagent(hook) && stringOf(event)?.includes('ToolUse'))
    return { kind: 'step', from: stringOf(hook.agent_id) };
  return parseHook(hook);
}
