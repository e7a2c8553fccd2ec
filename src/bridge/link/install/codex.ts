import path from 'node:path';
import { hookDigest, hookKey } from '../../../core/agents/codex/hook-trust.ts';
import { fieldsOf, listOf, type Fields } from '../../../core/agents/json.ts';
import { realPath } from '../../../core/files/paths.ts';
import {
  areInstalled,
  handlersIn,
  hookHandler,
  MCP_NAME,
  setJsonHooks,
  takenRefusal,
  TOOL_TIMEOUT_S,
  type AgentConfig,
  type Handler,
  type Site,
} from './agent-config.ts';
import { JsonText } from './json-text.ts';
import { TomlText } from './toml-text.ts';

/** By event, the time limit in seconds. Codex allows little for the last two. */
const EVENTS = {
  ...{ SessionStart: 5, UserPromptSubmit: 5, PreToolUse: 5, PostToolUse: 5, PermissionRequest: 5 },
  ...{ SubagentStart: 5, SubagentStop: 5, PreCompact: 5, PostCompact: 5, Stop: 5, Interrupt: 2, SessionEnd: 2 },
};
/** Codex gives a server only the variables that are named. */
const VARIABLES = ['OCTOPUS_URL', 'OCTOPUS_TOKEN', 'NODE_EXTRA_CA_CERTS', 'OCTO_SOCK', 'OCTO_SECRET', 'OCTO_PID'];
/** Added to the key of an entry that an earlier hook left where ours has to be. */
const SET_ASIDE = ' (set aside by Octopus)';

type Wanted = Readonly<Record<string, ReturnType<typeof hookHandler>>>;

const configOf = (site: Site) => site.open(path.join(site.folder, 'config.toml'));
const isOurs = (handler: Handler) => handler.isOurs;

/** Codex warns of hooks that are in both files, so ours go where the user's are, if tables can be added there. */
function belongInToml(toml: TomlText, json: JsonText, site: Site): boolean {
  const [inToml, inJson] = [handlersIn(toml.value, site), handlersIn(json.value, site)];
  if ([...inToml, ...inJson].some(isOurs)) return inToml.some(isOurs);
  const hasHeader = ({ event }: Handler) => toml.tables('hooks', event).length > 0;
  return inJson.length === 0 && inToml.length > 0 && inToml.every(hasHeader);
}

function setTomlHooks(toml: TomlText, site: Site, wanted: Wanted): void {
  const ours = (config: Fields) => handlersIn(config, site).filter(isOurs);
  if (areInstalled(ours(toml.value), wanted)) return;
  const holdsOnlyOurs = (group: Fields) => {
    const handlers = handlersIn({ hooks: { any: [group] } }, site);
    return handlers.length > 0 && handlers.every(isOurs);
  };
  toml.remove(toml.tables('hooks').filter(({ values }) => holdsOnlyOurs(values)));
  const [left] = ours(toml.value);
  if (left)
    throw configOf(site).refusal(`the hook of Octopus in hooks.${left.event} was rewritten. Take it out by hand`);
  for (const [event, handler] of Object.entries(wanted)) toml.add(['hooks', event], { hooks: [handler] }, true);
}

/**
 * Codex runs a hook only if config.toml has its digest, under a key that holds the hook's place in its list.
 * So the user's hooks take their entries along when they move up.
 */
function setTrust(toml: TomlText, file: string, before: Handler[], after: Handler[], digests: Fields): void {
  const placeOf = ({ group, index }: Handler) => `:${group}:${index}`;
  const keyOf = (handler: Handler) => `${file}:${hookKey(handler.event)}${placeOf(handler)}`;
  const state = () => fieldsOf(fieldsOf(toml.value.hooks).state);
  const tableOf = (key: string) => {
    const [table] = toml.tables('hooks', 'state', key);
    if (!table) throw toml.inlineRefusal(['hooks', 'state']);
    return table;
  };
  const wanted = new Map(after.filter(isOurs).map((handler) => [keyOf(handler), digests[handler.event]]));
  const formerKeys = before.filter(isOurs).map(keyOf);
  for (const [key, entry] of Object.entries(state())) {
    const digest = fieldsOf(entry).trusted_hash;
    const wasOurs = formerKeys.includes(key) || (key.startsWith(`${file}:`) && Object.values(digests).includes(digest));
    if (wasOurs && !(digest && wanted.get(key) === digest)) toml.remove([tableOf(key)]);
  }
  const moved = after.filter((handler) => !handler.isOurs);
  for (const [at, old] of before.filter((handler) => !handler.isOurs).entries()) {
    const now = moved[at]!;
    if (state()[keyOf(old)] && !state()[keyOf(now)]) toml.rename(tableOf(keyOf(old)), placeOf(old), placeOf(now));
  }
  for (const key of Object.keys(state())) {
    const isFree = key.startsWith(`${file}:`) && key.endsWith(SET_ASIDE) && !state()[key.slice(0, -SET_ASIDE.length)];
    if (isFree && wanted.size === 0) toml.rename(tableOf(key), SET_ASIDE, '');
  }
  for (const [key, digest] of wanted) {
    if (fieldsOf(state()[key]).trusted_hash === digest) continue;
    if (state()[key]) toml.rename(tableOf(key), '', SET_ASIDE);
    toml.add(['hooks', 'state', key], { trusted_hash: digest });
  }
}

export const CODEX: AgentConfig = {
  variable: 'CODEX_HOME',
  usualFolder: '.codex',

  hooks(site, isWanted) {
    const all: Wanted = Object.fromEntries(
      Object.entries(EVENTS).map(([event, timeout]) => [event, hookHandler(site, timeout)]),
    );
    const digests = Object.entries(all).map(([event, one]) => [event, hookDigest(event, one)] as const);
    const toml = new TomlText(configOf(site));
    const draft = site.open(path.join(site.folder, 'hooks.json'));
    const json = new JsonText(draft);
    const isToml = belongInToml(toml, json, site);
    if (isWanted && !isToml && draft.hasBom)
      throw draft.refusal('it starts with a byte-order mark, so Codex cannot read it. Save it as UTF-8 without one');
    const handlers = () => [json, toml].map(({ value }) => handlersIn(value, site));
    const before = handlers();
    setJsonHooks(json, site, isWanted && !isToml ? all : {});
    setTomlHooks(toml, site, isWanted && isToml ? all : {});
    const after = handlers();
    // If the folder is a link, Codex may know it by either name.
    for (const folder of new Set([site.folder, realPath(site.folder)]))
      for (const [at, name] of ['hooks.json', 'config.toml'].entries())
        setTrust(toml, path.join(folder, name), before[at]!, after[at]!, Object.fromEntries(digests));
  },

  mcp(site, isWanted) {
    const toml = new TomlText(configOf(site));
    const present = () => fieldsOf(toml.value.mcp_servers)[MCP_NAME];
    const { command, args } = fieldsOf(present());
    if (command === site.launcher) {
      // The user's own changes to the entry stay.
      if (isWanted && listOf(args)[0] === 'mcp') return;
      toml.remove(toml.tables('mcp_servers', MCP_NAME));
      if (present()) throw toml.inlineRefusal(['mcp_servers']);
    }
    if (!isWanted) return;
    if (present()) throw takenRefusal(configOf(site), MCP_NAME);
    // No key that a card's own entry lacks, since Codex merges the two. Cables and locks decide what a call may do.
    toml.add(['mcp_servers', MCP_NAME], {
      command: site.launcher,
      args: ['mcp'],
      env_vars: VARIABLES,
      default_tools_approval_mode: 'approve',
      tool_timeout_sec: TOOL_TIMEOUT_S,
    });
  },

  obstacle: (site) =>
    fieldsOf(new TomlText(configOf(site)).value.features).hooks === false
      ? 'its config.toml has features.hooks = false'
      : undefined,
};
