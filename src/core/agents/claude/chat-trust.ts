// What Claude Code's terminal interface would ask before it starts in a folder.
import os from 'node:os';
import path from 'node:path';
import { onMachine } from '../../machines/link.ts';
import { quoted } from '../../text.ts';
import type { AgentHost } from '../agent.ts';
import { Consent, foldersUpFrom, readOrEmpty, repositoriesOf, trustQuestion } from '../chat/trust.ts';
import { fieldsOf, listOf, type Fields } from '../json.ts';
import { claudeHome } from './launch.ts';

async function readJson({ machine }: AgentHost, ...parts: string[]): Promise<Fields> {
  const text = await readOrEmpty(machine.files, path.join(...parts));
  try {
    return fieldsOf(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Gives the project's MCP servers that must not start, or nothing if the user does not trust the folder. */
export async function askTrust(
  host: AgentHost,
  confirm: (text: string, actions?: readonly string[]) => Promise<boolean>,
  usesServers = true,
): Promise<string[] | undefined> {
  const agrees = async (consent: Consent, text: string, actions?: readonly string[]) => {
    if (!consent.isGiven && (await confirm(text, actions))) consent.give();
    return consent.isGiven;
  };
  const dir = await host.machine.files.realPath(host.dir);
  const repositories = await repositoriesOf(host.machine.files, dir);
  const above = foldersUpFrom(dir);
  // Trust in a folder does not reach into the repositories below it.
  const covering = [...above.filter((folder) => folder.startsWith(repositories[0] ?? '')), ...repositories];
  const config = await readJson(
    host,
    host.env.CLAUDE_CONFIG_DIR ? claudeHome(host) : (host.env.HOME ?? os.homedir()),
    '.claude.json',
  );
  const records = covering.map((folder) => fieldsOf(fieldsOf(config.projects)[folder]));
  const project = (repositories.at(-1) ?? dir) + onMachine(host.machine.name);
  const isTrusted = host.home.isTemporary || records.some((record) => record.hasTrustDialogAccepted === true);
  if (
    !isTrusted &&
    !(await agrees(
      new Consent(host.home, 'claude', project),
      trustQuestion(dir + onMachine(host.machine.name), 'Claude Code'),
    ))
  ) {
    return undefined;
  }
  if (!usesServers) return [];

  const files = [
    path.join(claudeHome(host), 'settings.json'),
    path.join(dir, '.claude/settings.json'),
    ...[dir, ...repositories].map((folder) => path.join(folder, '.claude/settings.local.json')),
  ];
  const settings = [...records, ...(await Promise.all(files.map((file) => readJson(host, file))))];
  const isDecided = (name: string) =>
    settings.some(
      (one) =>
        one.enableAllProjectMcpServers === true ||
        [...listOf(one.enabledMcpjsonServers), ...listOf(one.disabledMcpjsonServers)].includes(name),
    );
  const configs = await Promise.all(above.toReversed().map((folder) => readJson(host, folder, '.mcp.json')));
  const servers = configs.flatMap(({ mcpServers }) => Object.entries(fieldsOf(mcpServers)));
  const refused = [];
  for (const [name, server] of new Map(servers)) {
    const text = `Use this project's MCP server ${quoted(name)}?\n${JSON.stringify(server)}`;
    if (
      !isDecided(name) &&
      !(await agrees(new Consent(host.home, 'claude', project, name, server), text, [`MCP server: ${name}`]))
    )
      refused.push(name);
  }
  return refused;
}
