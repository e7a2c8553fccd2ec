import path from 'node:path';
import { onTestFinished } from 'vitest';
import { startMock } from './mock-model.js';
import { ROOT, scratchDir, scrubbedEnv, writeFile } from './scratch.ts';

const CLIS = path.join(ROOT, 'test/agent-clis/node_modules/.bin');
/** Claude Code remembers an approved key by its last 20 characters. */
const KEY = 'dummy-key-for-mock00';

export interface Rule {
  match: string;
  script: string;
}

/**
 * A HOME in which the real Claude Code and Codex start at their prompt in `dir`, and talk only to a scripted model.
 * `rules` may be added to later. With `trusted: false` both first ask whether the folder is trusted.
 */
export async function realAgents({ rules = [] as Rule[], trusted = true } = {}) {
  const model = await startMock({ rules });
  onTestFinished(() => model.close());
  // Not in the system's temporary folder: Codex's sandbox may write there, and Codex refuses it as a home.
  const home = scratchDir(path.join(ROOT, '.scratch'));
  const dir = path.join(home, 'project');
  // A repository of its own, so that neither program takes this checkout for the project.
  writeFile(path.join(dir, '.git/HEAD'), 'ref: refs/heads/main\n');
  for (const folder of ['objects', 'refs']) writeFile(path.join(dir, '.git', folder, '.keep'), '');

  // Auto mode, the default, needs a safety check that the scripted model lacks.
  writeFile(path.join(home, '.claude/settings.json'), JSON.stringify({ permissions: { disableAutoMode: 'disable' } }));
  writeFile(
    path.join(home, '.claude.json'),
    JSON.stringify({
      hasCompletedOnboarding: true,
      bypassPermissionsModeAccepted: true,
      customApiKeyResponses: { approved: [KEY], rejected: [] },
      projects: trusted ? { [dir]: { hasTrustDialogAccepted: true } } : {},
    }),
  );
  writeFile(
    path.join(home, '.codex/config.toml'),
    `model_provider = "mock"
check_for_update_on_startup = false

[features]
daemon_auto_start = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${trusted ? `\n[projects.${JSON.stringify(dir)}]\ntrust_level = "trusted"\n` : ''}`,
  );

  const base = scrubbedEnv(home);
  const env = {
    ...base,
    PATH: `${CLIS}:${base.PATH}`,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    MOCK_API_KEY: KEY,
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  return { home, dir, env, model, rules };
}
