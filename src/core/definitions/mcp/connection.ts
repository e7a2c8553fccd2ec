// One configured MCP server, through the official SDK's client.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../../../package.json' with { type: 'json' };
import { Failure, messageOf } from '../../failure.ts';
import { PACKAGE_ROOT } from '../../home.ts';
import { within } from '../../limiter.ts';
import { findProgram } from '../../machines/local.ts';
import type { Environment, Launch, Machine } from '../../machines/machine.ts';
import { oneLine, quoted } from '../../text.ts';
import type { ServerConfig } from './config.ts';
import type * as Sdk from './sdk.ts';

/** Claude Code waits 30 s for our own list of tools, which waits for this. */
const START_TIMEOUT_MS = 25_000;
const CALL_TIMEOUT_MS = 10 * 60_000;
const COMPLAINT_CHARACTERS = 500;

const sdk = () => createRequire(import.meta.url)(path.join(PACKAGE_ROOT, 'dist/mcp-sdk.cjs')) as typeof Sdk;

/** The SDK's own would hand the server every pane's descriptor, and leave its children behind. */
function stdioTransport(machine: Machine, launch: Launch, complain: (text: string) => void): Transport {
  const buffer = new (sdk().ReadBuffer)();
  const child = machine.spawn(launch);
  const transport: Transport = {
    start: () => Promise.resolve(),
    send: (message) => new Promise((resolve) => child.stdin.write(sdk().serializeMessage(message), () => resolve())),
    close: () => child.end(),
  };
  function take(): boolean {
    try {
      const message = buffer.readMessage();
      if (message) transport.onmessage?.(message);
      return message !== null;
    } catch {
      // Servers print log lines there too.
      return true;
    }
  }
  child.on('error', (error) => (complain(error.message), transport.onclose?.()));
  child.on('close', () => transport.onclose?.()).stdin.on('error', () => {});
  child.stderr.setEncoding('utf8').on('data', complain);
  child.stdout.on('data', (chunk: Buffer) => {
    try {
      buffer.append(chunk);
    } catch (error) {
      complain(messageOf(error));
      void transport.close();
    }
    while (take());
  });
  return transport;
}

export class Connection {
  readonly #client = new (sdk().Client)({ name: 'octopus', version: manifest.version });
  readonly #ready: Promise<void>;
  #complaint = '';

  constructor(
    private readonly config: ServerConfig,
    machine: Machine,
    env: Environment,
    ended: () => void,
  ) {
    this.#client.onclose = ended;
    const connect = async () => this.#client.connect(this.#transport(machine, env), { timeout: START_TIMEOUT_MS });
    this.#ready = connect().catch(async (error: unknown) => {
      ended();
      await this.close();
      throw this.#failure('did not start', error);
    });
  }

  async tools(signal: AbortSignal): Promise<Tool[]> {
    await this.#ready;
    return within(START_TIMEOUT_MS, signal, async (signal) => {
      const tools: Tool[] = [];
      let cursor: string | undefined;
      do {
        const page = await this.#client.listTools({ cursor }, { signal });
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor);
      return tools;
    }).catch((error: unknown) => Promise.reject(this.#failure('did not list its tools', error)));
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    await this.#ready;
    return this.#client.callTool({ name, arguments: input }, undefined, { signal, timeout: CALL_TIMEOUT_MS }).then(
      (result) => result as CallToolResult,
      (error: unknown) => Promise.reject(this.#failure(`failed at ${name}`, error)),
    );
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #transport(machine: Machine, env: Environment): Transport {
    const { config } = this;
    if ('url' in config) {
      const Remote = config.type === 'sse' ? sdk().SSEClientTransport : sdk().StreamableHTTPClientTransport;
      return new Remote(new URL(config.url), { requestInit: { headers: config.headers } });
    }
    const launch = { file: config.command, args: config.args ?? [], dir: config.dir, env: { ...env, ...config.env } };
    if (!findProgram(launch.file, launch.env, launch.dir)) throw new Error(`${launch.file} was not found`);
    return stdioTransport(machine, launch, (text) => {
      this.#complaint = (this.#complaint + text).slice(-COMPLAINT_CHARACTERS);
    });
  }

  #failure(what: string, error: unknown): Failure {
    const said = this.#complaint.trim() && ` It said: ${this.#complaint}`;
    return new Failure(
      'failed',
      oneLine(`The MCP server ${quoted(this.config.name)} ${what}: ${messageOf(error)}.${said}`),
    );
  }
}
