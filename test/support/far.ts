// Octopus with cards on test servers.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { realAgents } from './real-agents.ts';
import { runProgram, sandbox } from './sandbox.ts';
import { writeFile } from './scratch.ts';
import { startServers, type ServerOptions } from './servers.ts';

export async function withServers<Name extends string>(wanted: Record<Name, ServerOptions>, env = {}) {
  const servers = await startServers(wanted);
  const box = sandbox({ env: { ...servers.env, ...env } });
  /** Octopus's private folder on a server. */
  const folderOn = (name: Name) => {
    const parent = path.join(servers[name].home, '.octopus-remote');
    return path.join(parent, fs.readdirSync(parent)[0]);
  };
  return {
    ...box,
    servers,
    folderOn,
    becomes: (name: string, state: string) =>
      Promise.resolve(expect.poll(() => box.state(name)).toBe(state)).catch(async (error: Error) => {
        throw new Error(`${name}: ${error.message}\n${(await box.run(['check', name])).stdout}`);
      }),
    /** Gives a function that runs the `octo` of a server as that card's program would. */
    async octoOn(server: Name, card: string, cwd = servers[server].home) {
      const { OCTO_SECRET } = await box.identity(card);
      const folder = folderOn(server);
      const own = { OCTO_SECRET, OCTO_SOCK: `${folder}/run/octopus.sock`, OCTO_SPOOL: `${folder}/spool` };
      const { env } = servers[server];
      return (args: string[], more: { env?: object; input?: string } = {}) =>
        runProgram(`${folder}/bin/octo`, args, { cwd, input: more.input, env: { ...env, ...own, ...more.env } });
    },
  };
}

/** The variables of a server on which the real agent CLIs are installed and logged in. */
export async function agentsOnServers(options = {}) {
  const agents = await realAgents(options);
  const [claude, codex] = ['.claude', '.codex'].map((name) => path.join(agents.home, name));
  writeFile(path.join(claude, '.claude.json'), fs.readFileSync(path.join(agents.home, '.claude.json'), 'utf8'));
  const shared = Object.entries(agents.env).filter(([, value]) => value !== agents.home);
  return { ...agents, env: { ...Object.fromEntries(shared), CLAUDE_CONFIG_DIR: claude, CODEX_HOME: codex } };
}
