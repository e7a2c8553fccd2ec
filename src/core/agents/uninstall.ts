import os from 'node:os';
import path from 'node:path';
import type { Home } from '../home.ts';
import { LOCAL_FILES } from '../machines/local-files.ts';
import type { Environment } from '../machines/machine.ts';
import { taughtFolders, uninstallSkills } from './skills.ts';

/** Looks in the agents' usual folders, those that `env` names and those that cards used. Gives the skills' folders. */
export async function removeSkills(home: Home, env: Environment): Promise<string[]> {
  const usual = ['.claude', '.codex'].map((name) => path.join(env.HOME ?? os.homedir(), name));
  const named = [env.CLAUDE_CONFIG_DIR, env.CODEX_HOME].flatMap((folder) => folder || []);
  const removed = [];
  for (const folder of [...usual, ...named, ...taughtFolders(home)])
    removed.push(...(await uninstallSkills(LOCAL_FILES, folder)));
  return removed;
}
