// The MCP route: tools that run `octo` commands, for agents whose sandbox refuses the socket or that have no shell.
// `octo mcp` posts each JSON-RPC line as a call of its own. That keeps no session here, so a relay outlives a restart
// of the server, and is why the SDK's session-bound server is not used.
import * as z from 'zod/mini';
import { Failure } from '../core/failure.ts';
import { checkJsonSize } from '../core/json-size.ts';
import { originOf } from './access.ts';
import type { Call } from './call.ts';
import type { Gate } from './gate.ts';
import { describe, type Answer } from './mcp-basics.ts';

/** Lines overtake each other, so a cancellation may come before its call. */
const EARLY_CANCELLATIONS_KEPT = 1000;
/** Far above a real relay's name and id. The service's users choose both. */
const LONGEST_KEY = 1000;

const id = z.union([z.string(), z.number()]);
const message = z.object({
  id: z.optional(id),
  method: z.optional(z.string()),
  params: z.optional(z.record(z.string(), z.unknown())),
});

type CallFields = Pick<Call, 'secret' | 'server' | 'session' | 'cwd' | 'args' | 'stdin'>;

/** Gives the message, or why it is none. */
function parseLine(line: string): z.infer<typeof message> | string {
  try {
    return message.parse(JSON.parse(checkJsonSize(line, 'The message')));
  } catch (error) {
    return error instanceof Failure ? error.message : 'That is not a JSON-RPC message.';
  }
}

/** The answer to a line that could not be read, and whose id is therefore not known. */
export const unreadLine = (why: string): string =>
  JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32700, message: why } });

/** After an approval, the result is the last line of the job's output. */
function resultIn(output: string): unknown {
  try {
    const printed: unknown = JSON.parse(output.trimEnd().split('\n').at(-1) ?? '');
    return z.looseObject({ content: z.array(z.unknown()) }).parse(printed);
  } catch {
    return undefined;
  }
}

export class Mcp {
  /** Keyed by relay and JSON-RPC id. */
  readonly #calls = new Map<string, AbortController>();
  readonly #cancelled = new Set<string>();

  constructor(private readonly gate: Gate) {}

  /** For a session outside Octopus, whose user the route has made sure of. An empty line is the relay's goodbye. */
  answerSession(user: string, id: string, relay: string, line: Buffer, signal: AbortSignal): Promise<string> {
    const stdin = line.length > 0 ? line : 'terminal';
    return this.answer({ secret: '', session: { user, id }, cwd: '/', args: [relay], stdin }, signal);
  }

  /** The call's one argument names the relay, and its input is the line; no input is the relay's goodbye. */
  async answer(fields: CallFields, signal: AbortSignal): Promise<string> {
    const relay = JSON.stringify([fields.secret, fields.session?.user, fields.args[0]]);
    if (typeof fields.stdin === 'string') {
      for (const [key, controller] of this.#calls) if (key.startsWith(relay)) controller.abort();
      return '';
    }
    const line = (to: unknown, answer: Answer) => JSON.stringify({ jsonrpc: '2.0', id: to, ...answer });
    const parsed = parseLine(fields.stdin.toString());
    if (typeof parsed === 'string') return unreadLine(parsed);
    const { id, method, params = {} } = parsed;
    if (method === 'notifications/cancelled') this.#cancel(relay + JSON.stringify(params.requestId));
    if (id === undefined || method === undefined) return '';
    if (method === 'tools/list') return line(id, { result: { tools: await this.#tools(fields, signal) } });
    if (method !== 'tools/call') return line(id, describe(method, params));

    const key = relay + JSON.stringify(id);
    if (this.#cancelled.delete(key)) return '';
    const controller = new AbortController();
    signal.addEventListener('abort', () => controller.abort());
    this.#calls.set(key, controller);
    const answer = await this.#callTool(fields, params, controller.signal).finally(() => this.#calls.delete(key));
    return controller.signal.aborted ? '' : line(id, answer);
  }

  async #tools({ secret, server, session }: CallFields, signal: AbortSignal) {
    const { toolsFor, EVERY_AGENTS } = await import('./mcp-tools.ts');
    // The others are for runs, which a session has no part in.
    if (session) return EVERY_AGENTS.filter(({ name }) => name === 'octo');
    const { core } = this.gate;
    const card = originOf(core.cards, secret);
    if (!card || card.machine !== (server ?? card.machine)) return EVERY_AGENTS;
    const tools = await toolsFor(card, core, signal);
    core.cards.program(card.id)?.agent?.toolsListed?.();
    return tools;
  }

  #cancel(key: string): void {
    const controller = this.#calls.get(key);
    if (controller) return controller.abort();
    if (key.length > LONGEST_KEY) return;
    if (this.#cancelled.size >= EARLY_CANCELLATIONS_KEPT) this.#cancelled.clear();
    this.#cancelled.add(key);
  }

  async #callTool(
    { secret, server, session, cwd }: CallFields,
    params: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<Answer> {
    const result = (text: string, isError: boolean) => ({ result: { content: [{ type: 'text', text }], isError } });
    const tool = (await import('./mcp-tools.ts')).toolCalled(String(params.name));
    const line = tool.lineFor(params.arguments);
    if (!line || line.args.some((arg) => arg.includes('\0')))
      return result(`The input must fit this schema: ${JSON.stringify(tool.inputSchema)}`, true);
    const pieces: Uint8Array[] = [];
    const print = (data: string | Uint8Array) => void pieces.push(Buffer.from(data));
    const code = await this.gate.handle({
      program: 'octo',
      secret,
      server,
      session,
      cwd,
      args: line.args,
      env: {},
      stdin: line.stdin === undefined ? 'terminal' : Buffer.from(line.stdin),
      printsToTerminal: false,
      signal,
      out: print,
      err: print,
    });
    const text = Buffer.concat(pieces).toString();
    const relayed = line.isRelayed && code === 0 && resultIn(text);
    if (relayed) return { result: relayed };
    return result(
      code === 0 ? text || '(no output)' : `${text}${/\n$|^$/.test(text) ? '' : '\n'}(exit code ${code})`,
      code !== 0,
    );
  }
}
