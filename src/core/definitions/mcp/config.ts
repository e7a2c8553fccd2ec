// The configured MCP servers: the user's `mcp.json`, then the project's `.mcp.json`, both in Claude Code's format.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../failure.ts';
import { upToGitRoot } from '../../files/paths.ts';
import type { Environment } from '../../machines/machine.ts';
import type { Trust } from '../../store/trust.ts';
import { oneLine, quoted, shellWord } from '../../text.ts';
import { dotEnvOf } from '../../files/dot-env.ts';
import { readSmallFile } from '../../files/small-text.ts';
import type { Place } from '../library.ts';

const strings = z.optional(z.record(z.string(), z.string()));
const entry = z.union([
  z.object({ command: z.string(), args: z.optional(z.array(z.string())), env: strings }),
  z.object({ url: z.string(), type: z.optional(z.string()), headers: strings }),
]);
const file = z.object({ mcpServers: z.record(z.string(), z.unknown()) });

export type ServerConfig = z.infer<typeof entry> & { readonly name: string; readonly dir: string };

export interface Configuration {
  readonly servers: readonly ServerConfig[];
  readonly problems: readonly string[];
  /** The project's file, while it waits for the user's trust. */
  readonly withheld?: { readonly file: string; readonly text: string; readonly lines: readonly string[] };
}

/** `${NAME}` and `${NAME:-default}`, in every string. */
function expanded(server: z.infer<typeof entry>, env: Environment): z.infer<typeof entry> {
  const fill = (_: string, name: string, fallback?: string) => {
    const value = fallback === undefined ? env[name] : env[name] || fallback;
    if (value === undefined) throw new Error(`the variable ${name} is not set`);
    return value;
  };
  const filled = (_: string, item: unknown) =>
    typeof item === 'string' ? item.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, fill) : item;
  return entry.parse(JSON.parse(JSON.stringify(server), filled));
}

function read(name: string, problems: string[]) {
  let text;
  try {
    text = readSmallFile(name);
    const written = text?.trim() ? Object.entries(file.parse(JSON.parse(text)).mcpServers) : [];
    const servers = written.flatMap(([server, value]) => {
      const { data } = entry.safeParse(value);
      if (!data) problems.push(`${name}: ${quoted(server)} needs a "command" with "args", or a "url", all as strings.`);
      return data ? [[server, data] as const] : [];
    });
    return { text: text ?? '', servers };
  } catch (error) {
    // The parser's own message would quote the text, which may hold keys.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? ` (line ${text?.slice(0, Number(position)).split('\n').length})` : '';
    const cause = text === undefined ? messageOf(error) : `it is not JSON of the form {"mcpServers": {…}}${line}`;
    problems.push(`${name} was not loaded: ${cause}.`);
    return { text: '', servers: [] };
  }
}

function lineOf(name: string, server: z.infer<typeof entry>): string {
  if ('url' in server) return oneLine(`the MCP server ${quoted(name)}: ${server.url}`);
  const variables = Object.keys(server.env ?? {}).map((key) => `${key}=…`);
  const words = [server.command, ...(server.args ?? [])].map(shellWord);
  return oneLine(`the MCP server ${quoted(name)}: ${[...variables, ...words].join(' ')}`);
}

export function readConfiguration({ home, dir, env }: Place, trust: Trust): Configuration {
  const problems: string[] = [];
  const root = upToGitRoot(dir).find((folder) => fs.existsSync(path.join(folder, '.mcp.json'))) ?? dir;
  const projectFile = path.join(root, '.mcp.json');
  const [own, project] = [read(home.path('mcp.json'), problems), read(projectFile, problems)];
  // Whoever starts a headless run in a folder has chosen to run what is in it.
  const isTrusted = project.servers.length === 0 || home.isTemporary || trust.has(projectFile, project.text);
  const usable = (servers: typeof own.servers, variables: () => Environment) =>
    servers.flatMap(([name, server]) => {
      try {
        return [{ ...expanded(server, variables()), name, dir: root }];
      } catch (error) {
        problems.push(`The MCP server ${quoted(name)} was not started: ${messageOf(error)}.`);
        return [];
      }
    });
  // A project's `.env` has no say in the user's own servers.
  const users = usable(own.servers, () => env);
  if (!isTrusted) {
    const lines = project.servers.map(([name, server]) => lineOf(name, server));
    problems.push(`${projectFile} waits for your trust. To run its servers: octopus trust`);
    return { servers: users, problems, withheld: { file: projectFile, text: project.text, lines } };
  }
  const projects = usable(project.servers, () => ({ ...dotEnvOf(root), ...env }));
  return { servers: [...new Map([...users, ...projects].map((one) => [one.name, one])).values()], problems };
}
