// Runs inside DeepSeek Harness, and calls Link's hook with payloads in Claude Code's shape. The harness has a plug-in
// of its own for such hooks, but that tells of no approval, last message, error or end, and not every release ships it.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { fieldsOf, listOf, stringOf, type Fields } from '../../core/agents/json.ts';

interface Session {
  readonly header: { id: string; cwd?: string; parentSession?: string; origin?: string };
}

interface Context {
  on(name: string, listener: (session: Session, event: { type: string; data: unknown }) => void): void;
}

interface Config {
  /** The hook's program and arguments. */
  readonly command: readonly [string, ...string[]];
  readonly sessions: string;
}

const HOOK_TIMEOUT_MS = 2000;
const TOOLS: Fields = { bash: 'Bash', ask_user_question: 'AskUserQuestion', exit_plan_mode: 'ExitPlanMode' };
const WAIT_FOR_THE_USER: readonly unknown[] = ['AskUserQuestion', 'ExitPlanMode'];

const textOf = (message: unknown): string =>
  listOf(fieldsOf(message).content)
    .map(fieldsOf)
    .map(({ type, text }) => (type === 'text' ? (stringOf(text) ?? '') : ''))
    .join('');

function inputOf(given: unknown): unknown {
  try {
    return typeof given === 'string' ? JSON.parse(given) : given;
  } catch {
    return {};
  }
}

/** Turns one session's log into hooks. */
export class Translator {
  turn: string | undefined;
  #lastMessage = '';
  /** By call, until its result. */
  readonly #tools = new Map<unknown, Fields>();
  readonly #approvals = new Map<unknown, Fields>();

  hooksFor(type: string, data: Fields): [string, Fields][] {
    switch (type) {
      case 'turn/start':
        this.turn = `${Date.now()}`;
        this.#lastMessage = '';
        return [];
      case 'user/message':
        return fieldsOf(data.source).kind === 'user' ? [['UserPromptSubmit', { prompt: textOf(data) }]] : [];
      case 'assistant/message':
        this.#lastMessage = textOf(data.message);
        return [];
      case 'tool/call':
      case 'tool/code-dispatch-start':
        return [this.#call(data.subCallId ?? data.callId, data)];
      case 'tool/result':
      case 'tool/code-dispatch': {
        const id = data.subCallId ?? fieldsOf(fieldsOf(data.message).source).callId;
        const tool = this.#tools.get(id) ?? {};
        this.#tools.delete(id);
        return [['PostToolUse', tool]];
      }
      case 'approval/asked': {
        const tool = this.#tools.get(data.callId) ?? { tool_name: data.toolName };
        this.#approvals.set(data.id, tool);
        return [['PermissionRequest', tool]];
      }
      case 'approval/decided':
        // Claude Code has no hook for an answer. Any step shows that the wait is over.
        return [['PreToolUse', this.#approvals.get(data.id) ?? {}]];
      case 'turn/end':
        this.#approvals.clear();
        return [this.#end(fieldsOf(data.reason))];
      default:
        return [];
    }
  }

  #call(id: unknown, { name, arguments: given }: Fields): [string, Fields] {
    const tool = { tool_name: TOOLS[String(name)] ?? name, tool_use_id: id, tool_input: inputOf(given) };
    this.#tools.set(id, tool);
    return [WAIT_FOR_THE_USER.includes(tool.tool_name) ? 'PermissionRequest' : 'PreToolUse', tool];
  }

  #end({ kind, error }: Fields): [string, Fields] {
    if (kind === 'aborted' || kind === 'interrupted') return ['Interrupt', {}];
    if (kind !== 'error') return ['Stop', { last_assistant_message: this.#lastMessage }];
    const { status, message } = fieldsOf(error);
    const cause = status === 401 ? 'authentication_failed' : status === 429 ? 'rate_limit' : 'server_error';
    return ['StopFailure', { error: cause, last_assistant_message: message }];
  }
}

export const name = 'octopus-link';

export function apply(context: Context, { command: [program, ...args], sessions }: Config): void {
  const known = new Map<string, { root: string; translator: Translator }>();

  function tell({ header: { id, cwd } }: Session, event: string, fields: Fields): void {
    const { root, translator } = known.get(id)!;
    const payload = {
      session_id: root,
      hook_event_name:
        root !== id && /^(SessionStart|Stop)$/.test(event) ? event.replace(/^(Session)?/, 'Subagent') : event,
      agent_id: root === id ? undefined : id,
      transcript_path: path.join(sessions, '*', id),
      cwd: cwd ?? process.cwd(),
      turn_id: translator.turn,
      ...fields,
    };
    // It takes a few milliseconds. Waiting keeps the events in order, and loses none when the harness exits.
    spawnSync(program, args, { input: JSON.stringify(payload), timeout: HOOK_TIMEOUT_MS });
  }

  context.on('session/event', (session, { type, data }) => {
    const { id, origin, parentSession = id } = session.header;
    if (!known.has(id)) {
      // Its web interface also opens sessions that the user only looks at.
      if (type !== 'turn/start') return;
      const root = origin === 'subagent' ? (known.get(parentSession)?.root ?? parentSession) : id;
      known.set(id, { root, translator: new Translator() });
      tell(session, 'SessionStart', { source: 'startup' });
    }
    for (const [event, fields] of known.get(id)!.translator.hooksFor(type, fieldsOf(data)))
      tell(session, event, fields);
  });

  context.on('session/disposed', (session) => {
    if (known.get(session.header.id)?.root === session.header.id) tell(session, 'SessionEnd', { reason: 'other' });
    known.delete(session.header.id);
  });
}
