// How Codex starts in a headless run, which asks nobody and leaves the user's own settings and login as they are.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentHost } from '../agent.ts';
import { codexHome, overrides } from './launch.ts';

/** Unlike `codex exec`, the app-server takes no key from its environment, so it must be given `apiKey`. */
export function unattended(host: AgentHost, dir: string): { args: string[]; apiKey?: string } {
  if (!host.home.isTemporary) return { args: [] };
  const isLoggedIn = fs.existsSync(path.join(codexHome(host), 'auth.json'));
  const apiKey = host.env.CODEX_API_KEY || (isLoggedIn ? undefined : host.env.OPENAI_API_KEY);
  const projects = { [fs.realpathSync.native(dir)]: { trust_level: 'trusted' } };
  return { args: overrides({ projects, ...(apiKey && { cli_auth_credentials_store: 'ephemeral' }) }), apiKey };
}
