// The running MCP servers. Each starts on first use, is shared by the project's agents, and ends when it is left idle.
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { Failure, messageOf } from '../../failure.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Trust } from '../../store/trust.ts';
import type { Place } from '../library.ts';
import type { ServerConfig } from './config.ts';
import type { Connection } from './connection.ts';

/** Longer than a call may take. */
const IDLE_MS = 30 * 60_000;

export interface McpTool extends Tool {
  readonly server: string;
  /** `mcp__SERVER__TOOL`. */
  readonly fullName: string;
  call(input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
}

export class McpServers {
  readonly #open = new Map<string, { connection: Connection; idle: NodeJS.Timeout }>();
  #isStopped = false;

  constructor(
    private readonly machine: Machine,
    private readonly trust: Trust,
  ) {}

  async configuration(place: Place) {
    return (await import('./config.ts')).readConfiguration(place, this.trust);
  }

  /** Trusts the project's file as it is now, and gives what that allowed. Any change to it asks again. */
  async trustProject(place: Place) {
    const { withheld } = await this.configuration(place);
    if (withheld) await this.trust.grant(withheld.file, withheld.text);
    return withheld;
  }

  /** A server that fails is named in `problems`, and the others still count. */
  async tools(place: Place, signal: AbortSignal): Promise<{ tools: McpTool[]; problems: string[] }> {
    const configuration = await this.configuration(place);
    const problems = [...configuration.problems];
    const of = async (config: ServerConfig): Promise<McpTool[]> =>
      (await (await this.#connection(config, place)).tools(signal)).map((tool) => ({
        ...tool,
        server: config.name,
        fullName: `mcp__${config.name.replace(/[^\w-]/g, '_')}__${tool.name}`,
        call: async (input, signal) => (await this.#connection(config, place)).call(tool.name, input, signal),
      }));
    const lists = configuration.servers.map((one) => of(one).catch((error) => (problems.push(messageOf(error)), [])));
    return { tools: (await Promise.all(lists)).flat(), problems };
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#open.values()].map(({ connection }) => connection.close()));
  }

  async #connection(config: ServerConfig, { env }: Place): Promise<Connection> {
    const { Connection } = await import('./connection.ts');
    if (this.#isStopped) throw new Failure('unavailable', 'Octopus is stopping.');
    const key = JSON.stringify(config);
    const known = this.#open.get(key);
    known?.idle.refresh();
    if (known) return known.connection;
    const idle = setTimeout(() => void connection.close(), IDLE_MS).unref();
    const connection: Connection = new Connection(config, this.machine, env, () => {
      clearTimeout(idle);
      if (this.#open.get(key)?.connection === connection) this.#open.delete(key);
    });
    this.#open.set(key, { connection, idle });
    return connection;
  }
}
