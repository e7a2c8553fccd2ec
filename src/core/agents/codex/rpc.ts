// JSON-RPC as Codex's app-server speaks it, over any connection.
import { Emitter } from '../../events.ts';
import { fieldsOf, stringOf, type Fields } from '../json.ts';

export const CALL_TIMEOUT_MS = 30_000;
const STOPPED = "Codex's app-server has stopped";

export type RequestId = string | number;

export interface ServerEvent {
  readonly method: string;
  readonly params: Fields;
  /** Only a request has one. */
  readonly id?: RequestId;
}

export class Rpc {
  /** Notifications, and the requests that the server puts to all its clients. The first to `respond` decides. */
  readonly events = new Emitter<ServerEvent>();
  readonly closed = new Emitter();
  readonly #calls = new Map<unknown, (answer: Fields | Error) => void>();
  #lastId = 0;
  #isClosed = false;

  constructor(private readonly send: (message: Fields) => void) {}

  receive(message: Fields): void {
    const method = stringOf(message.method);
    const id = typeof message.id === 'string' || typeof message.id === 'number' ? message.id : undefined;
    if (method) this.events.emit({ method, params: fieldsOf(message.params), id });
    else this.#calls.get(id)?.(message);
  }

  /** Notes that the connection has closed. */
  end(): void {
    this.#isClosed = true;
    this.failCalls(STOPPED);
    this.closed.emit();
  }

  protected failCalls(why: string): void {
    for (const settle of this.#calls.values()) settle(new Error(why));
  }

  call(method: string, params: Fields): Promise<Fields> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new Error(STOPPED);
      const id = ++this.#lastId;
      const settle = (answer: Fields | Error) => {
        clearTimeout(timer);
        this.#calls.delete(id);
        if (answer instanceof Error) reject(answer);
        else if (answer.error) reject(new Error(stringOf(fieldsOf(answer.error).message) ?? `${method} failed`));
        else resolve(fieldsOf(answer.result));
      };
      const timer = setTimeout(() => settle(new Error(`Codex did not answer ${method}`)), CALL_TIMEOUT_MS);
      this.#calls.set(id, settle);
      this.send({ id, method, params });
    });
  }

  /** For a call that the caller can do without. */
  attempt(method: string, params: Fields): Promise<Fields | undefined> {
    return this.call(method, params).catch(() => undefined);
  }

  respond(id: RequestId, result: Fields): void {
    this.send({ id, result });
  }

  /** For a request that nobody else will answer. */
  refuse(id: RequestId): void {
    this.send({ id, error: { code: -32601, message: 'Octopus does not answer this request' } });
  }

  /** `unwanted` names the notifications that are not to be sent. */
  async introduce(unwanted: readonly string[]): Promise<void> {
    await this.call('initialize', {
      clientInfo: { name: 'octopus', version: '1' },
      capabilities: { experimentalApi: true, optOutNotificationMethods: unwanted },
    });
    this.send({ method: 'initialized' });
  }
}
