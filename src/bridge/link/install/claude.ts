import path from 'node:path';
import { fieldsOf } from '../../../core/agents/json.ts';
import {
  hookHandler,
  isSame,
  MCP_NAME,
  setJsonHooks,
  takenRefusal,
  type AgentConfig,
  type Site,
} from './agent-config.ts';
import { JsonText } from './json-text.ts';

const EVENTS = [
  ...['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PermissionRequest'],
  ...['Notification', 'Elicitation', 'SubagentStart', 'SubagentStop', 'PreCompact', 'PostCompact'],
  ...['Stop', 'StopFailure', 'SessionEnd'],
];
const TIMEOUT_S = 5;

const settingsOf = (site: Site) => new JsonText(site.open(path.join(site.folder, 'settings.json')));

export const CLAUDE: AgentConfig = {
  variable: 'CLAUDE_CONFIG_DIR',
  usualFolder: '.claude',

  hooks(site, isWanted) {
    const wanted = (isWanted ? EVENTS : []).map((event) => [event, hookHandler(site, TIMEOUT_S)] as const);
    setJsonHooks(settingsOf(site), site, Object.fromEntries(wanted));
  },

  mcp(site, isWanted) {
    const folder = site.env.CLAUDE_CONFIG_DIR ? site.folder : path.dirname(site.folder);
    const draft = site.open(path.join(folder, '.claude.json'));
    const json = new JsonText(draft);
    if (isWanted) json.checkPlain();
    const present = fieldsOf(json.value.mcpServers)[MCP_NAME];
    const entry = { type: 'stdio', command: site.launcher, args: ['mcp'], env: {} };
    const isOurs = fieldsOf(present).command === site.launcher;
    if (isWanted && present !== undefined && !isOurs) throw takenRefusal(draft, MCP_NAME);
    if (isWanted && isSame(present, entry)) return;
    if (isOurs) json.remove(['mcpServers', MCP_NAME]);
    if (isWanted) json.add(['mcpServers', MCP_NAME], entry);
  },

  obstacle: (site) =>
    settingsOf(site).value.disableAllHooks === true ? 'its settings.json has "disableAllHooks": true' : undefined,
};
