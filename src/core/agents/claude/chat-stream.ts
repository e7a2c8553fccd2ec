// Reads Claude Code's stream-json output.
import type { StopCause, Task } from '../agent.ts';
import type { Chat } from '../chat/chat.ts';
import { elicitationPrompt, elicitationResult } from '../elicitation.ts';
import { toolDecision, toolPrompt } from '../hook-prompts.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import { summary } from '../reports.ts';
import { toolCalled, toolEnded } from './chat-tools.ts';
import { UsageMeter } from './chat-usage.ts';
import { permissionsOf } from './launch.ts';

const CAUSES = new Map<unknown, StopCause>([
  ['rate_limit', 'usage-limit'],
  ['overloaded', 'api'],
  ['server_error', 'api'],
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['account_on_hold', 'login'],
  ['verification_required', 'login'],
  ['billing_error', 'login'],
  ['cloud_credential_error', 'login'],
]);

interface Turn {
  /** The entry that text is being streamed into. */
  streaming?: string;
  cause?: StopCause;
  isCompaction?: boolean;
  error?: string;
}

function taskOf({ task_id, task_type, description }: Fields): Task {
  const type = stringOf(task_type) ?? '';
  const kind = type.includes('workflow') ? 'workflow' : /agent|teammate/.test(type) ? 'agent' : 'shell';
  return { id: stringOf(task_id) ?? '', kind, text: summary(stringOf(description) ?? 'A task') };
}

export const errorsIn = (result: Fields): string | undefined =>
  stringOf(listOf(result.errors).filter(stringOf).join('\n'));

export class ClaudeStream {
  readonly #usage: UsageMeter;
  #turn: Turn = {};
  #tasks: readonly Task[] = [];
  /** The running tools of subagents, which outlast a turn. */
  readonly #delegated = new Set<string>();
  /** The message that was sent last, until it is taken. */
  #awaited: { id: string; onTaken: () => void } | undefined;

  constructor(
    private readonly chat: Chat,
    private readonly send: (line: Fields) => void,
  ) {
    this.#usage = new UsageMeter(chat);
  }

  expect(id: string, onTaken: () => void): void {
    this.#awaited = { id, onTaken };
  }

  read(line: Fields): void {
    if ((line.state === 'started' ? line.command_uuid : line.uuid) === this.#awaited?.id) this.#taken();
    if (line.type === 'system') this.#onSystem(line);
    else if (line.type === 'stream_event' && !line.parent_tool_use_id) this.#onEvent(fieldsOf(line.event));
    else if (line.type === 'assistant') this.#onAssistant(line);
    else if (line.type === 'user') this.#onUser(line);
    else if (line.type === 'result') this.#onResult(line);
    else if (line.type === 'control_request') this.#onRequest(stringOf(line.request_id), fieldsOf(line.request));
    else if (line.type === 'control_cancel_request') this.chat.withdraw(stringOf(line.request_id) ?? '');
    else if (line.type === 'conversation_reset') this.chat.clear();
  }

  #taken(): void {
    this.#awaited?.onTaken();
    this.#awaited = undefined;
  }

  #onSystem(line: Fields): void {
    const { chat } = this;
    if (stringOf(line.permissionMode)) chat.learn({ permissions: permissionsOf(line.permissionMode) });
    if (line.subtype === 'init') {
      if (stringOf(line.session_id)) chat.learn({ session: stringOf(line.session_id) });
      // The end of a task starts a turn too.
      chat.signals.emit({ kind: 'prompt' });
    } else if (line.subtype === 'compact_boundary') {
      this.#turn.isCompaction = fieldsOf(line.compact_metadata).trigger === 'manual';
      chat.transcript.remark('Conversation compacted');
    } else if (line.subtype === 'background_tasks_changed') {
      const progress = new Map(this.#tasks.map((task) => [task.id, task.progress]));
      const tasks = listOf(line.tasks)
        .map(fieldsOf)
        .filter(({ ambient }) => ambient !== true)
        .map(taskOf);
      this.#setTasks(tasks.map((task) => ({ ...task, progress: progress.get(task.id) })));
    } else if (line.subtype === 'task_progress') this.#onProgress(line);
    else if (line.subtype === 'api_retry' && line.attempt === 1)
      chat.transcript.remark('The request failed, and is being tried again');
    else if (line.subtype === 'informational' || line.subtype === 'local_command_output') {
      const text = stringOf(line.content);
      if (text) chat.transcript.remark(text, line.level === 'warning');
    }
  }

  #onProgress({ task_id, workflow_progress }: Fields): void {
    const agents = listOf(workflow_progress)
      .map(fieldsOf)
      .filter(({ type }) => type === 'workflow_agent');
    if (agents.length === 0) return;
    const done = agents.filter(({ state }) => state === 'done' || state === 'error').length;
    const progress = { done, total: agents.length };
    this.#setTasks(this.#tasks.map((task) => (task.id === task_id ? { ...task, progress } : task)));
  }

  #setTasks(tasks: readonly Task[]): void {
    this.#tasks = tasks;
    this.chat.signals.emit({ kind: 'tasks', tasks });
  }

  #onEvent(event: Fields): void {
    const text = stringOf(fieldsOf(event.delta).text);
    if (text) this.chat.transcript.stream((this.#turn.streaming ??= crypto.randomUUID()), text);
    else this.#usage.onEvent(event);
  }

  #onAssistant(line: Fields): void {
    const { transcript } = this.chat;
    const message = fieldsOf(line.message);
    const isOwn = !line.parent_tool_use_id;
    this.#usage.onMessage(message);
    // The result has the words of an error too.
    if (line.error && isOwn) return void (this.#turn.cause = CAUSES.get(line.error));
    for (const block of listOf(message.content).map(fieldsOf)) {
      const [id, text] = [stringOf(block.id), stringOf(block.text)];
      if (block.type === 'tool_use' && id) {
        const entry = toolCalled(id, block);
        if (!isOwn) this.#delegated.add(id);
        transcript.put(isOwn ? entry : { ...entry, name: `Agent › ${entry.name}` });
      } else if (text && isOwn) {
        transcript.put({ id: this.#turn.streaming ?? crypto.randomUUID(), kind: 'answer', text, isStreaming: false });
        this.#turn.streaming = undefined;
      }
    }
  }

  #onUser(line: Fields): void {
    const { transcript } = this.chat;
    const { content } = fieldsOf(line.message);
    const failure = /^<local-command-stderr>(.+)<\/local-command-stderr>$/s.exec(stringOf(content) ?? '')?.[1];
    if (failure) this.#turn.error = failure;
    for (const block of listOf(content).map(fieldsOf)) {
      const id = stringOf(block.tool_use_id) ?? '';
      const entry = transcript.tool(id);
      this.#delegated.delete(id);
      if (entry) transcript.put(toolEnded(entry, block, fieldsOf(line.tool_use_result)));
    }
  }

  #onRequest(id: string | undefined, request: Fields): void {
    if (!id) return;
    const { chat } = this;
    const reply = (response: Fields) =>
      this.send({ type: 'control_response', response: { request_id: id, ...response } });
    const common = { id, from: stringOf(request.agent_id), isAnswerable: true };
    if (request.subtype === 'can_use_tool') {
      const input = fieldsOf(request.input);
      chat.ask({ ...toolPrompt(stringOf(request.tool_name), input), ...common }, (answer) => {
        const entry = chat.transcript.tool(stringOf(request.tool_use_id) ?? '');
        if (entry && answer.kind === 'deny') chat.transcript.put({ ...entry, state: 'denied' });
        reply({ subtype: 'success', response: toolDecision(input, answer) });
      });
    } else if (request.subtype === 'elicitation') {
      const { message, url, requested_schema: schema } = request;
      const wording = elicitationPrompt([message, url].filter(stringOf).join('\n'), schema);
      // It does not say who asks, and a subagent's question must outlast the turn.
      chat.ask({ ...wording, ...common, from: this.#tasks.find(({ kind }) => kind !== 'shell')?.id }, (answer) =>
        reply({ subtype: 'success', response: elicitationResult(schema, answer) }),
      );
    } else reply({ subtype: 'error', error: 'Octopus does not answer this request' });
  }

  #onResult(line: Fields): void {
    const { chat } = this;
    const { cause, isCompaction, error: failure } = this.#turn;
    this.#turn = {};
    this.#usage.onResult(line);
    if (this.#tasks.length === 0) this.#delegated.clear();
    chat.transcript.settle((id) => this.#delegated.has(id));
    // Our message crossed with a turn that the agent began by itself, and comes next.
    if (this.#awaited && fieldsOf(line.origin).kind === 'task-notification') return;
    this.#taken();
    const words = stringOf(line.result);
    if (stringOf(line.terminal_reason)?.startsWith('aborted')) chat.stop({ kind: 'stop', interrupted: true });
    else if (line.is_error === true || failure)
      chat.stop({ kind: 'stop', error: summary(failure ?? words ?? errorsIn(line) ?? 'API error'), cause });
    else if (line.num_turns === 0 && !isCompaction) chat.stopQuietly();
    else chat.stop({ kind: 'stop', lastMessage: words, isCompaction });
  }
}
