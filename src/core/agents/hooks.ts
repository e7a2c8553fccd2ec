// Hook payloads in Claude Code's shape, which Codex and others have taken up.
import { fieldsOf, listOf, stringOf, type Fields } from './json.ts';
import { summary } from './reports.ts';
import type { Signal } from './signals.ts';

const DIALOG_NOTIFICATIONS: readonly unknown[] = ['permission_prompt', 'elicitation_dialog'];
/** After these a new session follows in the same program. */
const SESSION_CHANGES: readonly unknown[] = ['clear', 'resume'];

export const isFromSubagent = (hook: Fields): boolean => stringOf(hook.agent_id) !== undefined;

function request(hook: Fields): string {
  const input = fieldsOf(hook.tool_input);
  const question = stringOf(fieldsOf(listOf(input.questions)[0]).question);
  const subject = [stringOf(hook.tool_name), stringOf(input.command) ?? stringOf(input.file_path)].filter(Boolean);
  return summary(question ?? `approve ${subject.join(': ') || 'a tool'}`);
}

export function parseHook(payload: unknown): Signal | undefined {
  const hook = fieldsOf(payload);
  const event = stringOf(hook.hook_event_name);
  const turn = stringOf(hook.prompt_id) ?? stringOf(hook.turn_id);
  const lastMessage = stringOf(hook.last_assistant_message);
  // A subagent's dialog opens in the same pane. Nothing else that it does is the pane's state.
  if (event === 'PermissionRequest') return { kind: 'asks', text: request(hook) };
  if (isFromSubagent(hook)) return undefined;
  switch (event) {
    case 'SessionStart':
      return { kind: 'session' };
    case 'UserPromptSubmit':
      return { kind: 'prompt', turn, text: stringOf(hook.prompt) };
    case 'PreToolUse':
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { kind: 'step', turn };
    case 'Notification':
      if (!DIALOG_NOTIFICATIONS.includes(hook.notification_type)) return undefined;
      return { kind: 'asks', text: summary(stringOf(hook.message) ?? 'Asks for permission') };
    case 'Stop':
      return { kind: 'stop', turn, lastMessage, hasBackground: listOf(hook.background_tasks).length > 0 };
    case 'StopFailure':
      return { kind: 'stop', turn, error: summary(lastMessage ?? stringOf(hook.error) ?? 'API error') };
    case 'Interrupt':
      return { kind: 'stop', turn, interrupted: true };
    case 'SessionEnd':
      return SESSION_CHANGES.includes(hook.reason) ? undefined : { kind: 'presence', isPresent: false };
    default:
      return undefined;
  }
}
