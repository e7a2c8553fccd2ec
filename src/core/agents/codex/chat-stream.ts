// Reads what a Codex app-server says of the card's thread and of its subagents.
import type { Chat } from '../chat/chat.ts';
import { fieldsOf, stringOf, type Fields } from '../json.ts';
import type { Answer } from '../prompt.ts';
import type { Ask } from '../signals.ts';
import { entryOf } from './chat-items.ts';
import { permissionsOf } from './launch.ts';
import { OpenRequests } from './open-requests.ts';
import { requestPrompt } from './requests.ts';
import type { Rpc, ServerEvent } from './rpc.ts';
import { CodexTasks } from './tasks.ts';
import { stopOf, withItem, type Words } from './turns.ts';

const DELTAS = ['item/agentMessage/delta', 'item/plan/delta', 'item/commandExecution/outputDelta'];

export class CodexStream {
  threadId: string | undefined;
  #turnId: string | undefined;
  #isInterrupted = false;
  #words: Words = {};
  #isRetrying = false;
  /** Some come again with every turn. */
  #warning: string | undefined;
  readonly #tasks: CodexTasks;
  /** Background terminals and subagents. */
  #running = new Set<string>();
  /** By a running tool, the subagent that called it. */
  readonly #callers = new Map<string, string>();
  /** By thread; each is a running total. */
  readonly #tokens = new Map<string, number>();
  /** A stop waits for the list of tasks, and no later signal overtakes it. */
  #told: Promise<void> = Promise.resolve();

  /** `answerLeft` takes the answer to a plan or question that a turn left open. */
  constructor(
    private readonly chat: Chat,
    private readonly server: Rpc,
    private readonly answerLeft: (ask: Ask, answer: Answer) => Promise<void>,
  ) {
    server.events.on((event) => this.#onEvent(event));
    const requests = new OpenRequests(server, () => this.threadId);
    requests.signals.on((signal) =>
      this.#inOrder(() => {
        if (signal.kind === 'settled') chat.withdraw(signal.id);
        // There is no pane to leave any prompt to.
        else if (signal.kind === 'asks')
          chat.ask({ ...signal.ask, isAnswerable: true }, (answer) => void requests.answer(signal.ask.id, answer));
      }),
    );
    this.#tasks = new CodexTasks(server);
    this.#tasks.listed.on((tasks) => {
      this.#running = new Set(tasks.map(({ id }) => id));
      chat.signals.emit({ kind: 'tasks', tasks });
    });
  }

  /** Takes the answer to the call that started or resumed a thread. */
  follow({ thread, sandbox, approvalPolicy }: Fields): void {
    this.threadId = stringOf(fieldsOf(thread).id);
    this.#tokens.clear();
    this.chat.learn({ permissions: permissionsOf(fieldsOf(sandbox).type, approvalPolicy) });
  }

  /** Notes that a turn is about to be asked for. */
  expect(): void {
    this.#isInterrupted = false;
  }

  /** A turn that is yet to start is interrupted when it does. */
  interrupt(): void {
    this.#isInterrupted = this.#turnId === undefined;
    if (this.#turnId) void this.server.attempt('turn/interrupt', { threadId: this.threadId, turnId: this.#turnId });
  }

  #inOrder(tell: () => Promise<void> | void): void {
    this.#told = this.#told.then(tell);
  }

  #onEvent({ method, params, id }: ServerEvent): void {
    if (id !== undefined) return requestPrompt(method, params) ? undefined : this.server.refuse(id);
    const threadId = stringOf(params.threadId);
    if (threadId === undefined) return;
    if (method === 'item/started' || method === 'item/completed') {
      this.#onItem(threadId, fieldsOf(params.item), method === 'item/completed');
    } else if (method === 'thread/tokenUsage/updated') this.#onUsage(threadId, fieldsOf(params.tokenUsage));
    else if (threadId === this.threadId) this.#onOwn(method, params);
  }

  #onOwn(method: string, params: Fields): void {
    const { chat } = this;
    if (DELTAS.includes(method)) {
      const id = stringOf(params.itemId) ?? '';
      const isKnown = !method.endsWith('outputDelta') || chat.transcript.tool(id);
      if (isKnown) chat.transcript.stream(id, stringOf(params.delta) ?? '');
    } else if (method === 'turn/started') {
      const turn = (this.#turnId = stringOf(fieldsOf(params.turn).id));
      chat.learn({ session: this.threadId });
      this.#inOrder(() => chat.signals.emit({ kind: 'prompt', turn }));
      if (this.#isInterrupted) this.interrupt();
    } else if (method === 'turn/completed') this.#onEnd(fieldsOf(params.turn));
    else if (method === 'thread/settings/updated') {
      const { sandboxPolicy, approvalPolicy } = fieldsOf(params.threadSettings);
      const { type } = fieldsOf(sandboxPolicy);
      if (type) chat.learn({ permissions: permissionsOf(type, approvalPolicy) });
    } else if (method === 'error' && params.willRetry === true && !this.#isRetrying) {
      this.#isRetrying = true;
      chat.transcript.remark('The request failed, and is being tried again');
    } else if (method === 'warning' && stringOf(params.message) !== this.#warning) {
      this.#warning = stringOf(params.message);
      if (this.#warning) chat.transcript.remark(this.#warning);
    }
  }

  #onItem(threadId: string, item: Fields, isComplete: boolean): void {
    const entry = entryOf(item, isComplete);
    if (threadId === this.threadId) {
      if (isComplete) this.#words = withItem(this.#words, item);
      if (entry) this.chat.transcript.put(entry);
    } else if (entry?.kind === 'tool') {
      if (isComplete) this.#callers.delete(entry.id);
      else this.#callers.set(entry.id, threadId);
      this.chat.transcript.put({ ...entry, name: `Agent › ${entry.name}` });
    }
  }

  #onUsage(threadId: string, { total }: Fields): void {
    const { totalTokens } = fieldsOf(total);
    if (typeof totalTokens !== 'number' || totalTokens <= 0) return;
    const known = this.chat.facts.usage?.tokens ?? 0;
    // The first total of a resumed thread includes what was counted before, and may come before its id does.
    const before = this.#tokens.get(threadId) ?? (threadId === (this.threadId ?? threadId) ? known : 0);
    this.#tokens.set(threadId, totalTokens);
    this.chat.learn({ usage: { tokens: known + Math.max(0, totalTokens - before) } });
  }

  #onEnd(turn: Fields): void {
    const stop = stopOf(turn, this.#words);
    const { question } = stop;
    this.#words = {};
    this.#turnId = undefined;
    this.#isRetrying = false;
    this.#inOrder(async () => {
      await this.#tasks.refresh(this.threadId);
      if (this.#turnId === undefined)
        this.chat.transcript.settle((id) => this.#running.has(this.#callers.get(id) ?? id));
      this.chat.stop(stop, question && ((answer) => this.answerLeft(question, answer)));
    });
  }
}
