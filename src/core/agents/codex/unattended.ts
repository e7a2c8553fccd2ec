// How Codex starts in a headless run, which asks nobody and leaves the user's own settings and login as they are.
import path from 'node:path';
import type { AgentHost } from '../agent.ts';
import { codexHome, overrides } from './launch.ts';

/** Unlike `codex exec`, the app-server takes no key from its environment, so it must be given `apiKey`. */
export async function unattended(host: AgentHost, dir: string): Promise<{ args: string[]; apiKey?: string }> {
  if (!host.home.isTemporary) return { args: [] };
  const isLoggedIn = await host.machine.files.stat(path.join(codexHome(host), 'auth.json'));
  const apiKey = host.env.CODEX_API_KEY || (isLoggedIn ? undefined : host.env.OPENAI_API_KEY);
  const projects = { [await host.machine.files.realPath(dir)]: { trust_level: 'trusted' } };
  return { args: overrides({ projects, ...(apiKey && { cli_auth_credentials_store: 'ephemeral' }) }), apiKey };
}
