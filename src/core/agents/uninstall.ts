import os from 'node:os';
import path from 'node:path';
import { LOCAL_FILES } from '../machines/local-files.ts';
import type { Environment } from '../machines/machine.ts';
import { uninstallSkills } from './skills.ts';

/** Looks in each agent's usual folder, and in the one that `env` names. Gives the folders of the skills removed. */
export async function removeSkills(env: Environment): Promise<string[]> {
  const usual = ['.claude', '.codex'].map((name) => path.join(env.HOME ?? os.homedir(), name));
  const named = [env.CLAUDE_CONFIG_DIR, env.CODEX_HOME].flatMap((folder) => folder || []);
  const removed = [];
  for (const folder of [...usual, ...named]) removed.push(...(await uninstallSkills(LOCAL_FILES, folder)));
  return removed;
}
