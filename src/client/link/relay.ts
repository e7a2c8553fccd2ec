// The `octo` MCP server of an outside session: each line is one request to Link's server. The relay outlives that
// server, because Codex never starts it twice.
import { randomUUID } from 'node:crypto';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { linkConfig } from '../../bridge/link/config.ts';
import { linkRequest, refusalOf } from '../../bridge/link/request.ts';
import { spoolOfProcess, type Spool } from '../../bridge/link/spool.ts';
import { describe, OCTO_TOOL } from '../../bridge/mcp-basics.ts';
import { fieldsOf, stringOf, type Fields } from '../../core/agents/json.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import { NATIVE_ID } from '../../core/sessions/wire.ts';

/** An agent waits for its servers' tools before its first turn. */
const LISTING_MS = 3000;
/** A session's first call may overtake the report that makes the session. */
const UNKNOWN_TRIES = 10;
const UNKNOWN_PAUSE_MS = 200;
/** Quick answers still get out after the agent has closed its end. */
const GOODBYE_MS = 1000;

class Relay {
  readonly #name = randomUUID();
  readonly #agent = process.ppid;
  /** By JSON-RPC id. */
  readonly #calls = new Map<unknown, AbortController>();

  constructor(
    private readonly home: Home,
    private readonly dir: string,
  ) {}

  /** Undefined for a message that gets no answer. */
  async answer(message: Fields): Promise<Fields | undefined> {
    const { id, method } = message;
    const params = fieldsOf(message.params);
    // The server ends a call whose request has gone.
    if (method === 'notifications/cancelled') this.#calls.get(params.requestId)?.abort();
    if (id === undefined || typeof method !== 'string') return undefined;
    if (method === 'tools/list') {
      // An agent asks only once, and the server may be up by the time that it calls.
      const signal = AbortSignal.timeout(LISTING_MS);
      return this.#post('-', message, signal).catch(() => ({ result: { tools: [OCTO_TOOL] } }));
    }
    if (method !== 'tools/call') return describe(method, params);
    const controller = new AbortController();
    this.#calls.set(id, controller);
    try {
      const spool = spoolOfProcess(this.home, this.#agent);
      return await this.#post(this.#sessionOf(params, spool), message, controller.signal, spool?.state.dir);
    } catch (error) {
      const result = { content: [{ type: 'text', text: messageOf(error) }], isError: true };
      return controller.signal.aborted ? undefined : { result };
    } finally {
      this.#calls.delete(id);
    }
  }

  /** Codex names it in each call. Claude Code's variable would still name the first session after `/clear`. */
  #sessionOf(params: Fields, spool: Spool | undefined): string {
    const session = stringOf(fieldsOf(params._meta).sessionId) ?? spool?.session ?? '';
    if (NATIVE_ID.test(session)) return session;
    throw new Failure('failed', NOT_REPORTED);
  }

  async #post(session: string, body: Fields, signal: AbortSignal, dir = this.dir): Promise<Fields> {
    const target = linkConfig(this.home, process.env, dir);
    const route = `/link/sessions/${session}/mcp?relay=${this.#name}`;
    for (let tries = 1; ; tries++) {
      const answer = await linkRequest(target, 'POST', route, { body, signal, silenceMs: 0 });
      if (answer.status === 200 && answer.json) return fieldsOf(answer.json);
      if (answer.status !== 404 || session === '-') throw refusalOf(target, answer);
      if (tries === UNKNOWN_TRIES) throw new Failure('failed', NOT_REPORTED);
      await sleep(UNKNOWN_PAUSE_MS, undefined, { signal });
    }
  }
}

const NOT_REPORTED =
  'Octopus has not heard of this session. Ask the user to run "octopus AGENT hooks status" for this program.';

export async function relay(home: Home, dir: string): Promise<void> {
  const own = new Relay(home, dir);
  const print = (id: unknown, answer: Fields) =>
    process.stdout.write(`${JSON.stringify({ ...answer, jsonrpc: '2.0', id })}\n`);
  process.stdout.on('error', () => process.exit(0));
  for await (const line of readline.createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    try {
      const message = fieldsOf(JSON.parse(line));
      void own.answer(message).then((answer) => answer && print(message.id, answer));
    } catch {
      print(null, { error: { code: -32700, message: 'That is not a JSON-RPC message.' } });
    }
  }
  setTimeout(() => process.exit(0), GOODBYE_MS).unref();
}
