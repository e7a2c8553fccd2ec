// Which of the configured servers' tools a name, a search or a tool list means.
import { didYouMean } from '../../canvas/names.ts';
import { Failure } from '../../failure.ts';
import { quoted } from '../../text.ts';
import { ranked } from '../relevance.ts';
import { allows, isMcpName, type ToolList } from '../tools.ts';
import type { McpTool } from './servers.ts';

/** Whether the list names the tool or its server, rather than reaching it through the proxy. */
export const isListed = (list: ToolList, tool: McpTool): boolean =>
  allows(list?.filter(isMcpName) ?? [], tool.fullName);

/** The short name, where no other tool has it. */
export const nameAmong = (tools: readonly McpTool[], tool: McpTool): string =>
  tools.some((other) => other !== tool && other.name === tool.name) ? tool.fullName : tool.name;

export function toolNamed(name: string, tools: readonly McpTool[], problems: readonly string[]): McpTool {
  const [found, ...others] = tools.filter((tool) => name === tool.fullName || name === tool.name);
  if (found && others.length === 0) return found;
  if (found) {
    const names = [found, ...others].map(({ fullName }) => fullName).join(' or ');
    throw new Failure('usage', `Several servers have ${quoted(name)}. Say ${names}.`);
  }
  const near = didYouMean(
    name,
    tools.map((tool) => tool.name),
  );
  throw new Failure('refused', [`You have no MCP tool ${quoted(name)}.${near}`, ...problems].join(' '));
}

export const toolsAbout = (query: string, tools: readonly McpTool[]): McpTool[] =>
  ranked(query, tools, (tool) => ({ name: `${tool.server} ${tool.name}`, text: tool.description ?? '' })).map(
    ({ item }) => item,
  );

/** The names that are neither built in nor any configured server's. */
export const unknownIn = (list: ToolList, tools: readonly McpTool[]): string[] =>
  list?.filter((name) => isMcpName(name) && !tools.some((tool) => allows([name], tool.fullName))) ?? [];
