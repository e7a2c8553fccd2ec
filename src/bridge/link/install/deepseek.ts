// DeepSeek Harness is made of plug-ins, and cordis.patch.yml in its home adds to those of every profile.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { fieldsOf, listOf, type Fields } from '../../../core/agents/json.ts';
import { PACKAGE_ROOT } from '../../../core/home.ts';
import { isSame, MCP_NAME, takenRefusal, TOOL_TIMEOUT_S, type AgentConfig, type Site } from './agent-config.ts';
import { YamlList } from './yaml-text.ts';

const PLUGIN_MARK = '// Written by "octopus deepseek hooks install".\n';

/** Tells whether the entry is there afterwards, be it that of another Octopus. */
function setPlugin(site: Site, entry: Fields & { id: string }, isWanted: boolean): boolean {
  const draft = site.open(path.join(site.folder, 'cordis.patch.yml'));
  const list = new YamlList(draft);
  const insertedBy = (patch: unknown) => listOf(fieldsOf(patch).insert).map(fieldsOf);
  const at = list.items.findIndex((patch) => insertedBy(patch).some(({ id }) => id === entry.id));
  if (at >= 0) {
    const [present, ...others] = insertedBy(list.items[at]);
    if (isWanted && isSame(present, entry)) return true;
    if (others.length > 0) throw draft.refusal(`"${entry.id}" shares its "insert" with others. Give it one of its own`);
    if ([fieldsOf(present?.config).command].flat()[0] !== site.launcher) {
      if (isWanted) throw takenRefusal(draft, entry.id);
      return true;
    }
    list.remove(at);
  }
  if (isWanted) list.add({ insert: [entry] });
  return isWanted;
}

export const DEEPSEEK: AgentConfig = {
  variable: 'DSH_HOME',
  usualFolder: '.dsh',

  hooks(site, isWanted) {
    // A copy, since the harness does not start if a plug-in is missing.
    const plugin = site.open(path.join(site.folder, 'octopus-link.mjs'));
    const isOurs = plugin.text.startsWith(PLUGIN_MARK);
    if (isWanted && plugin.exists && !isOurs) throw plugin.refusal('Octopus did not write it');
    const config = { command: [site.launcher, ...site.hookArgs], sessions: path.join(site.folder, 'sessions') };
    const isUsed = setPlugin(site, { id: 'octopus-hooks', name: pathToFileURL(plugin.file).href, config }, isWanted);
    if (isWanted)
      plugin.text = PLUGIN_MARK + fs.readFileSync(path.join(PACKAGE_ROOT, 'dist/deepseek-plugin.js'), 'utf8');
    else if (isOurs && !isUsed) [plugin.text, plugin.receipt.blank] = ['', null];
  },

  mcp(site, isWanted) {
    const config = {
      serverName: MCP_NAME,
      transport: 'stdio',
      command: site.launcher,
      args: ['mcp'],
      toolCallTimeoutMs: TOOL_TIMEOUT_S * 1000,
    };
    setPlugin(site, { id: 'octopus-mcp', name: '@deepseek-ai/dsh-mcp-client', config }, isWanted);
  },
};
