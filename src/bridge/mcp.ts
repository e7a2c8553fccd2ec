// The MCP route: one tool that runs `octo` commands, for agents whose sandbox refuses the socket.
// `octo mcp` posts each JSON-RPC line as a call of its own. That keeps no session here, so a relay outlives a restart
// of the server, and is why the SDK's session-bound server is not used.
import * as z from 'zod/mini';
import manifest from '../../package.json' with { type: 'json' };
import type { Gate } from './gate.ts';
import type { CallFields } from './wire.ts';

const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
/** Lines overtake each other, so a cancellation may come before its call. */
const EARLY_CANCELLATIONS_KEPT = 1000;

const TOOL = {
  name: 'octo',
  description:
    'Runs an `octo` command, which reaches the Octopus cards cabled to you: other agents, shells, notes and files. ' +
    'Start with args ["list"]; ["help"] is the reference. Answer an [Octopus] request with ["reply", "--to", "N", "text"].',
  inputSchema: {
    type: 'object',
    properties: {
      args: { type: 'array', items: { type: 'string' }, description: 'The words after `octo`, with no shell quoting' },
      stdin: { type: 'string', description: 'Standard input, for a long text' },
    },
    required: ['args'],
  },
};

const id = z.union([z.string(), z.number()]);
const message = z.object({
  id: z.optional(id),
  method: z.optional(z.string()),
  params: z.optional(z.record(z.string(), z.unknown())),
});
const toolInput = z.object({
  args: z.array(z.union([z.string(), z.number()])),
  stdin: z.optional(z.nullable(z.string())),
});

type Answer = { result: unknown } | { error: { code: number; message: string } };

function parseLine(line: string): z.infer<typeof message> | undefined {
  try {
    return message.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

export class Mcp {
  /** Keyed by relay and JSON-RPC id. */
  readonly #calls = new Map<string, AbortController>();
  readonly #cancelled = new Set<string>();

  constructor(private readonly gate: Gate) {}

  /** The call's one argument names the relay, and its input is the line; no input is the relay's goodbye. */
  async answer(fields: CallFields, signal: AbortSignal): Promise<string> {
    const relay = `${fields.secret} ${fields.args[0]} `;
    if (typeof fields.stdin === 'string') {
      for (const [key, controller] of this.#calls) if (key.startsWith(relay)) controller.abort();
      return '';
    }
    const line = (to: unknown, answer: Answer) => JSON.stringify({ jsonrpc: '2.0', id: to, ...answer });
    const parsed = parseLine(fields.stdin.toString());
    if (!parsed) return line(null, { error: { code: -32700, message: 'That is not a JSON-RPC message.' } });
    const { id, method, params = {} } = parsed;
    if (method === 'notifications/cancelled') this.#cancel(relay + JSON.stringify(params.requestId));
    if (id === undefined || method === undefined) return '';
    if (method !== 'tools/call') return line(id, describe(method, params));

    const key = relay + JSON.stringify(id);
    if (this.#cancelled.delete(key)) return '';
    const controller = new AbortController();
    signal.addEventListener('abort', () => controller.abort());
    this.#calls.set(key, controller);
    const answer = await this.#callTool(fields, params, controller.signal).finally(() => this.#calls.delete(key));
    return controller.signal.aborted ? '' : line(id, answer);
  }

  #cancel(key: string): void {
    const controller = this.#calls.get(key);
    if (controller) return controller.abort();
    if (this.#cancelled.size >= EARLY_CANCELLATIONS_KEPT) this.#cancelled.clear();
    this.#cancelled.add(key);
  }

  async #callTool({ secret, cwd }: CallFields, params: Record<string, unknown>, signal: AbortSignal): Promise<Answer> {
    if (params.name !== TOOL.name) return { error: { code: -32602, message: 'The only tool is "octo".' } };
    const result = (text: string, isError: boolean) => ({ result: { content: [{ type: 'text', text }], isError } });
    const input = toolInput.safeParse(params.arguments).data;
    const args = input?.args.map(String);
    if (!input || !args || args.some((arg) => arg.includes('\0'))) {
      return result('Give {"args": ["list"]}: the words after `octo`, as a list of strings.', true);
    }
    const pieces: Uint8Array[] = [];
    const print = (data: string | Uint8Array) => void pieces.push(Buffer.from(data));
    const code = await this.gate.handle({
      program: 'octo',
      secret,
      cwd,
      args: args[0] === 'octo' ? args.slice(1) : args,
      env: {},
      stdin: typeof input.stdin === 'string' ? Buffer.from(input.stdin) : 'terminal',
      printsToTerminal: false,
      signal,
      out: print,
      err: print,
    });
    const text = Buffer.concat(pieces).toString();
    return result(
      code === 0 ? text || '(no output)' : `${text}${/\n$|^$/.test(text) ? '' : '\n'}(exit code ${code})`,
      code !== 0,
    );
  }
}

function describe(method: string, params: Record<string, unknown>): Answer {
  if (method === 'ping') return { result: {} };
  if (method === 'tools/list') return { result: { tools: [TOOL] } };
  if (method !== 'initialize') return { error: { code: -32601, message: `Method not found: ${method}` } };
  const protocolVersion = VERSIONS.find((version) => version === params.protocolVersion) ?? VERSIONS[0];
  return {
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'octo', version: manifest.version } },
  };
}
