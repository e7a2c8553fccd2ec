// The app-server's requests that nobody has answered yet. The interface gets them too, and the first answer counts.
import { Emitter } from '../../events.ts';
import { fieldsOf, stringOf, type Fields } from '../json.ts';
import type { Answer } from '../prompt.ts';
import type { Signal } from '../signals.ts';
import { requestPrompt, requestResult } from './requests.ts';
import type { RequestId, Rpc, ServerEvent } from './rpc.ts';

export class OpenRequests {
  readonly signals = new Emitter<Signal>();
  readonly #open = new Map<string, { id: RequestId; method: string; params: Fields }>();
  /** Changes to files that have begun, by id. */
  readonly #changes = new Map<unknown, Fields>();

  /** A request from any thread but `mainThread` is a subagent's. */
  constructor(
    private readonly server: Rpc,
    private readonly mainThread: () => string | undefined,
  ) {
    server.events.on((event) => this.#onEvent(event));
  }

  /** False if there is no such request. */
  answer(key: string, answer: Answer): boolean {
    const request = this.#open.get(key);
    if (!request) return false;
    const { id, method, params } = request;
    this.server.respond(id, requestResult(method, params, answer));
    if (answer.kind === 'deny' && answer.reason) {
      const input = [{ type: 'text', text: answer.reason }];
      void this.server.attempt('turn/steer', { threadId: params.threadId, expectedTurnId: params.turnId, input });
    }
    return true;
  }

  #onEvent({ method, params, id }: ServerEvent): void {
    const item = fieldsOf(params.item);
    if (method === 'item/started' && item.type === 'fileChange') this.#changes.set(item.id, item);
    else if (method === 'item/completed') this.#changes.delete(item.id);
    else if (method === 'serverRequest/resolved') this.#settle(({ id }) => id === params.requestId);
    else if (method === 'turn/completed') this.#settle((open) => open.params.turnId === fieldsOf(params.turn).id);
    const prompt = id === undefined ? undefined : requestPrompt(method, params, this.#changes.get(params.itemId));
    if (id === undefined || !prompt) return;
    const key = `request ${id}`;
    this.#open.set(key, { id, method, params });
    const from = params.threadId === this.mainThread() ? undefined : stringOf(params.threadId);
    this.signals.emit({ kind: 'asks', ask: { ...prompt, id: key, from } });
  }

  #settle(isOver: (request: { id: RequestId; params: Fields }) => boolean): void {
    for (const [key, request] of this.#open) {
      if (!isOver(request)) continue;
      this.#open.delete(key);
      this.signals.emit({ kind: 'settled', id: key });
    }
  }
}
