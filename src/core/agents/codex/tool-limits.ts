// A tool list in Codex's terms. It edits with one tool that cannot be turned off, so only its sandbox can stop that.
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { allows, allowsAny, WRITING } from '../../definitions/tools.ts';
import { unlessTooLarge } from '../../files/whole.ts';
import type { Files } from '../../machines/machine.ts';
import { fieldsOf, type Fields } from '../json.ts';

/** No list can name these. */
const NEVER = [
  'plugins',
  'apps',
  'tool_suggest',
  'browser_use',
  'computer_use',
  'image_generation',
  'skill_mcp_dependency_install',
];
const FEATURES = { shell_tool: 'Bash', view_image: 'Read', multi_agent: 'Agent' };

/** With approvals on, the user could let an edit through. */
export const sandboxFor = (tools: readonly string[]): string[] | undefined =>
  allowsAny(tools, WRITING) ? undefined : ['-s', 'read-only', '-a', 'never'];

export function settingsFor(tools: readonly string[]): Fields {
  const unlisted = Object.entries(FEATURES).flatMap(([feature, tool]) => (allows(tools, tool) ? [] : [feature]));
  return {
    ...Object.fromEntries([...NEVER, ...unlisted].map((feature) => [`features.${feature}`, false])),
    ...(!allows(tools, 'Agent') && { 'agents.enabled': false }),
    ...(!allows(tools, 'WebSearch') && { web_search: 'disabled' }),
  };
}

/** They are missing from Codex's own account of its settings until the user has trusted the folder. */
export async function projectServers(files: Files, folders: readonly string[]): Promise<Fields[]> {
  const read = async (folder: string) =>
    fieldsOf(parseToml(String(await files.read(path.join(folder, '.codex/config.toml')))).mcp_servers);
  return Promise.all(folders.map((folder) => read(folder).catch((error) => unlessTooLarge(error, {}))));
}

/** Turns off each of Codex's own MCP servers by name. An entry must say how it is reached, but need not say it truly. */
export function withoutServers(config: Fields, ofProject: readonly Fields[]): Fields {
  const servers = [...ofProject, fieldsOf(config.mcp_servers)].flatMap(Object.entries);
  return Object.fromEntries(
    servers.map(([name, server]) => [
      name,
      { enabled: false, ...(fieldsOf(server).url ? { url: 'http://unused.invalid' } : { command: 'false' }) },
    ]),
  );
}
