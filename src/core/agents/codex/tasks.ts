// The work that Codex leaves running: background terminals, and subagents, which are threads of their own.
import { Emitter } from '../../events.ts';
import type { Task } from '../agent.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import { summary } from '../reports.ts';
import type { Rpc } from './rpc.ts';

export class CodexTasks {
  /** The whole list, each time that it may have changed. */
  readonly listed = new Emitter<readonly Task[]>();
  #threadId: string | undefined;
  readonly #active = new Set<string>();
  #terminals: readonly Task[] = [];
  #latest: Promise<void> = Promise.resolve();

  constructor(private readonly server: Rpc) {
    server.events.on(({ method, params }) => this.#onEvent(method, params));
  }

  /** Resolves once the list has been emitted. Call it when a turn of that thread ends. */
  refresh(threadId = this.#threadId): Promise<void> {
    this.#threadId = threadId;
    // One at a time, so that an older list never follows a newer one.
    return (this.#latest = this.#latest.then(async () => {
      const [terminals, ...agents] = await Promise.all([
        this.server.attempt('thread/backgroundTerminals/list', { threadId }),
        ...[...this.#active]
          .filter((id) => id !== threadId)
          .map((id) => this.server.attempt('thread/read', { threadId: id })),
      ]);
      this.#terminals = listOf(terminals?.data)
        .map(fieldsOf)
        .map(({ itemId, command }) => ({
          id: stringOf(itemId) ?? '',
          kind: 'shell',
          text: summary(stringOf(command) ?? 'A command'),
        }));
      const subagents = agents
        .map((answer) => fieldsOf(answer?.thread))
        .filter(({ parentThreadId, ephemeral }) => parentThreadId && ephemeral !== true)
        .map(({ id, agentNickname }): Task => ({
          id: stringOf(id) ?? '',
          kind: 'agent',
          text: summary(stringOf(agentNickname) ?? 'A subagent'),
        }));
      this.listed.emit([...this.#terminals, ...subagents]);
    }));
  }

  #onEvent(method: string, params: Fields): void {
    const threadId = stringOf(params.threadId);
    if (threadId === undefined) return;
    if (method === 'thread/status/changed') {
      const wasActive = this.#active.delete(threadId);
      const isActive = fieldsOf(params.status).type === 'active';
      if (isActive) this.#active.add(threadId);
      if (isActive !== wasActive && this.#threadId !== undefined && threadId !== this.#threadId) void this.refresh();
    } else if (method === 'item/completed' && this.#terminals.some(({ id }) => id === fieldsOf(params.item).id)) {
      void this.refresh();
    }
  }
}
