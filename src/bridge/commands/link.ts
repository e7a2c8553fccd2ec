// Link's client: what makes agents that run outside Octopus report to it. None of these needs a server.
import { Failure } from '../../core/failure.ts';
import { LINK_TITLES } from '../../core/link.ts';
import { LINK_AGENTS, type LinkAgent } from '../../core/sessions/wire.ts';
import { LINK_KEYS, linkValue, type LinkValues } from '../../core/store/link-keys.ts';
import { counted, withoutControls } from '../../core/text.ts';
import { environmentOf } from '../call.ts';
import { defineLocalCommand, Exit, type LocalContext } from '../command.ts';
import type { Feature } from '../link/install/installation.ts';
import { columns, complain } from '../output.ts';
import { choice, many, optional, seconds, value } from '../params.ts';

const TOKEN_BYTES = 4096;
const WAIT_MS = 60_000;

const url = value('URL', (given) => linkValue('url', given));
const token = value('TOKEN', (given, where, sources) => {
  const read = linkValue('token', given === '-' ? new TextDecoder().decode(sources.stdin(TOKEN_BYTES)) : given);
  if (!read && given === '-') throw new Failure('usage', `${where} - takes the token from a pipe or a file.`);
  return read;
});

const configure = defineLocalCommand({
  name: 'configure',
  summary: 'Set or show the service that outside sessions report to; with none it is your own Octopus',
  details:
    "It is stored in your config.toml, which becomes private. `OCTOPUS_URL` and `OCTOPUS_TOKEN` override a trusted project's " +
    '`.octopus/config.toml`, which overrides yours. The token is never printed. With `--json`: `{url, hasToken, from, notes}`.',
  callers: 'user',
  options: {
    url: optional(url, "The service's address"),
    token: optional(token, 'An API token of your account there; - reads it from standard input'),
    unset: many(choice(LINK_KEYS), { about: 'Take that out of your config.toml' }),
  },
  async local({ url, token, unset }, { home, call }) {
    const env = environmentOf(call);
    const { linkConfig, saveLinkConfig } = await import('../link/config.ts');
    const values: LinkValues = { ...(url !== undefined && { url }), ...(token !== undefined && { token }) };
    for (const key of unset) {
      if (values[key]) throw new Failure('usage', `--${key} and --unset ${key} cannot go together.`);
      values[key] = '';
    }
    if (url) (await import('../link/request.ts')).checkPrivate(url);
    if (Object.keys(values).length > 0) await saveLinkConfig(home, values);
    const { from, notes, ...now } = linkConfig(home, env, call.cwd);
    const overridden = LINK_KEYS.filter((key) => values[key] && now[key] && now[key] !== values[key]);
    const saved = overridden.map((key) => `Saved, but here ${from[key]} overrides the ${key}.`);
    return { url: now.url ?? null, hasToken: now.token !== undefined, from, notes: [...saved, ...notes] };
  },
  print: ({ url, hasToken, from, notes }) =>
    [
      columns([
        ['url', url ? `${url}  (${from.url})` : 'none: outside sessions report to your own Octopus'],
        ['token', hasToken ? `set  (${from.token})` : 'none'],
      ]),
      ...notes,
    ].join('\n'),
});

async function installationOf(agent: LinkAgent, { home, call }: LocalContext) {
  const env = environmentOf(call);
  return new (await import('../link/install/installation.ts')).Installation(home, agent, env, call.cwd);
}

async function change(agent: LinkAgent, feature: Feature, action: 'install' | 'uninstall', context: LocalContext) {
  const installation = await installationOf(agent, context);
  const changed = await installation[action](feature);
  const installed = action === 'install';
  const obstacle = installed && feature === 'hooks' && installation.obstacle;
  if (obstacle) complain(context.call, `${LINK_TITLES[agent]} runs no hooks, because ${obstacle}.`);
  const lacksHooks = installed && feature === 'mcp' && installation.isSurelyAbsent('hooks');
  return { agent, feature, installed, changed, lacksHooks };
}

function printChange({ agent, feature, installed, changed, lacksHooks }: Awaited<ReturnType<typeof change>>): string {
  const what = feature === 'hooks' ? 'hooks' : 'MCP server';
  const lines = changed.map((file) => `${installed ? 'Added to' : 'Removed from'} ${file}`);
  if (!installed) return lines.join('\n') || `${LINK_TITLES[agent]} has no ${what} of Octopus's.`;
  const next = lacksHooks
    ? `The tools work only in sessions that Octopus hears of, so also run: octopus ${agent} hooks install`
    : feature === 'hooks'
      ? `New ${LINK_TITLES[agent]} sessions will show in Octopus. To check: octopus ${agent} hooks status`
      : 'New sessions have the tool "octo", which reaches the cards that you cable to theirs.';
  return [...(lines.length > 0 ? lines : [`${LINK_TITLES[agent]} has the ${what} already.`]), next].join('\n');
}

async function status(agent: LinkAgent, context: LocalContext): Promise<Exit> {
  const { home, call, json } = context;
  const { linkStatus } = await import('../link/status.ts');
  const found = await linkStatus(await installationOf(agent, context), home, environmentOf(call), call.cwd);
  const presence = (feature: Feature) =>
    found[feature] === 'absent' ? `not installed (octopus ${agent} ${feature} install)` : found[feature];
  const server = { ok: 'answers', stopped: 'not running, so events wait on disk', failing: 'failing' }[found.server];
  const sessions = found.sessions.map(({ id, ended, waitingEvents, problem }) => [
    'session',
    [id, ended ? 'ended' : 'running', `${counted(waitingEvents, 'event')} waiting`, problem ?? []].flat().join(', '),
  ]);
  const rows = [
    ['config', found.folder],
    ['hooks', presence('hooks')],
    ['mcp', presence('mcp')],
    ['server', `${found.name}: ${server}`],
    ...sessions,
  ];
  if (!json) await call.out(withoutControls(`${[columns(rows), ...found.notes, ...found.problems].join('\n')}\n`));
  return new Exit(Number(found.hooks === 'absent' || found.problems.length > 0), undefined, found);
}

async function wait(agent: LinkAgent, ms: number, context: LocalContext): Promise<Exit> {
  const { untilSent } = await import('../link/wait.ts');
  await untilSent(await installationOf(agent, context), environmentOf(context.call), ms, context.call.signal);
  return new Exit(0);
}

const agentCommands = (agent: LinkAgent) => [
  defineLocalCommand({
    name: `${agent} hooks`,
    summary: `Make ${LINK_TITLES[agent]} report the sessions that run outside Octopus`,
    details:
      'It edits the config of that program, and `uninstall` undoes exactly that. ' +
      '`status` exits with 1 if the hooks are missing or their events cannot arrive. ' +
      '`wait` returns once the sessions that have ended are all sent, as a CI job needs before it ends.',
    callers: 'user',
    args: { action: choice(['install', 'uninstall', 'status', 'wait']) },
    options: { timeout: optional(seconds, `How long \`wait\` waits (default: ${WAIT_MS / 1000})`) },
    async local({ action, timeout = WAIT_MS }, context) {
      if (action === 'wait') return wait(agent, timeout, context);
      return action === 'status' ? status(agent, context) : change(agent, 'hooks', action, context);
    },
    print: printChange,
  }),
  defineLocalCommand({
    name: `${agent} mcp`,
    summary: `Give ${LINK_TITLES[agent]}'s outside sessions the octo tool`,
    callers: 'user',
    args: { action: choice(['install', 'uninstall']) },
    local: ({ action }, context) => change(agent, 'mcp', action, context),
    print: printChange,
  }),
];

export const linkCommands = [configure, ...LINK_AGENTS.flatMap(agentCommands)];
