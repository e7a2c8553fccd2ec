// What `doctor` says of the programs that portals need.
import type { Check } from '../core/doctor.ts';
import { messageOf } from '../core/failure.ts';
import type { Home } from '../core/home.ts';
import type { Environment } from '../core/machines/machine.ts';
import { variableOf } from '../core/store/setting-table.ts';
import { SettingsFile } from '../core/store/settings-file.ts';
import { CHROMIUM } from './chromium/find.ts';
import { GCLOUD } from './gcloud/installation.ts';
import { findNeeded } from './programs.ts';

const NEEDS = [
  ['chromium', CHROMIUM, 'no portals, and no pictures of drawings'],
  ['gcloud', GCLOUD, 'no Google Cloud accounts'],
] as const;

/** They are only looked for: gcloud, asked for its version, would write to the user's own configuration. */
export function portalChecks(home: Home, env: Environment): Check[] {
  const file = new SettingsFile(home.path('config.toml'), () => {});
  file.reload();
  return NEEDS.map(([name, needed, without]) => {
    const setting = env[variableOf(name)] || file.values[name] || '';
    try {
      return { name, status: 'ok', found: findNeeded(needed, setting, env) };
    } catch (error) {
      return { name, status: 'note', found: `not found: ${without}`, remedy: messageOf(error) };
    }
  });
}
