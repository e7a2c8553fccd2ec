// Hook payloads in Claude Code's shape, which Codex and others have taken up.
import type { StopCause, Task } from './agent.ts';
import { askOf } from './hook-prompts.ts';
import { fieldsOf, listOf, stringOf, type Fields } from './json.ts';
import { summary } from './reports.ts';
import type { Signal } from './signals.ts';

const DIALOG_NOTIFICATIONS: readonly unknown[] = ['permission_prompt', 'elicitation_dialog'];
/** After these a new session follows in the same program. */
const SESSION_CHANGES: readonly unknown[] = ['clear', 'resume'];

export const isFromSubagent = (hook: Fields): boolean => stringOf(hook.agent_id) !== undefined;

const CAUSES = new Map<unknown, StopCause>([
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['billing_error', 'login'],
  ['rate_limit', 'usage-limit'],
]);

function taskOf(listed: unknown, at: number): Task {
  const { id, type, description, command } = fieldsOf(listed);
  return {
    id: stringOf(id) ?? String(at),
    kind: type === 'workflow' ? 'workflow' : type === 'subagent' || type === 'teammate' ? 'agent' : 'shell',
    text: summary(stringOf(command) ?? stringOf(description) ?? 'A task'),
  };
}

export function parseHook(payload: unknown): Signal | undefined {
  const hook = fieldsOf(payload);
  const event = stringOf(hook.hook_event_name);
  const turn = stringOf(hook.prompt_id) ?? stringOf(hook.turn_id);
  const lastMessage = stringOf(hook.last_assistant_message);
  // A subagent's dialog opens in the same pane. Nothing else that it does is the pane's state.
  if (event === 'PermissionRequest') return { kind: 'asks', ask: askOf(hook) };
  if (event === 'Elicitation') return { kind: 'asks', ask: askOf(hook) };
  if (isFromSubagent(hook))
    return event === 'SubagentStop' ? { kind: 'step', from: stringOf(hook.agent_id) } : undefined;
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
      return { kind: 'asks', ask: askOf(hook) };
    // A compaction that the user asks for is a turn with no prompt and no stop. Any other is part of a turn.
    case 'PreCompact':
      return hook.trigger === 'manual' ? { kind: 'prompt', text: '/compact' } : undefined;
    case 'PostCompact':
      return hook.trigger === 'manual' ? { kind: 'stop', isCompaction: true } : undefined;
    case 'Stop':
      return { kind: 'stop', turn, lastMessage, tasks: listOf(hook.background_tasks).map(taskOf) };
    case 'StopFailure':
      return {
        kind: 'stop',
        turn,
        error: summary(lastMessage ?? stringOf(hook.error) ?? 'API error'),
        cause: CAUSES.get(hook.error),
      };
    case 'Interrupt':
      return { kind: 'stop', turn, interrupted: true };
    case 'SessionEnd':
      return SESSION_CHANGES.includes(hook.reason) ? undefined : { kind: 'presence', isPresent: false };
    default:
      return undefined;
  }
}
