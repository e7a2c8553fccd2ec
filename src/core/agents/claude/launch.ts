// Claude Code's command line. All that Octopus adds lasts for one launch and edits none of the user's files.
import os from 'node:os';
import path from 'node:path';
import { allowsAny, forClaude, WRITING } from '../../definitions/tools.ts';
import { Failure, messageOf } from '../../failure.ts';
import { shellWord } from '../../text.ts';
import type { AgentHost, AgentSpec, Permissions } from '../agent.ts';
import { lastValue, only, parseFlags, subcommandIn, without, wordsOf, type Flag } from '../flags.ts';
import { fieldsOf, isFields, listOf, type Fields } from '../json.ts';
import { messagesDir } from '../messages.ts';

/** These wait for an answer that is given outside the pane, for as long as a dialog may be left open. */
const HELD_HOOKS = ['PermissionRequest', 'ElicitationResult'];
const HELD_TIMEOUT_S = 14 * 24 * 60 * 60;
const HOOKS = [
  ...['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', ...HELD_HOOKS],
  ...['Stop', 'StopFailure', 'Elicitation', 'PreCompact', 'PostCompact', 'SessionEnd'],
];

const SKIP_PERMISSIONS = '--dangerously-skip-permissions';
const SWITCHES = [
  ...[SKIP_PERMISSIONS, '--allow-dangerously-skip-permissions', '-c', '--continue', '--fork-session', '--bare'],
  ...['--verbose', '--ide', '--chrome', '--no-chrome', '--strict-mcp-config', '--disable-slash-commands'],
  ...['--brief', '--restricted', '--safe-mode', '--ax-screen-reader', '--allow-account-switch'],
];
const LISTS = [
  ...['--add-dir', '--allowedTools', '--allowed-tools', '--disallowedTools', '--disallowed-tools'],
  ...['--betas', '--file', '--mcp-config', '--tools'],
];
const SESSION_FLAGS = ['-c', '--continue', '-r', '--resume', '--session-id', '--fork-session', '--from-pr'];
/** Each could bring tools of its own. */
const TOOL_FLAGS = ['--tools', '--mcp-config', '--agent', '--agents', '--chrome', '--strict-mcp-config'];
const PROMPT_FLAGS = ['--append-system-prompt', '--append-system-prompt-file'];
/** With these it prints and ends, or its session runs somewhere else. Short flags may be run together. */
const ELSEWHERE = /^(?:-c?[phv]|--(?:print|help|version|bg|background|desktop|cloud|environment|tmux)(?:=|$))/;

const parse = (args: readonly string[]): Flag[] =>
  parseFlags(args, (name) => (SWITCHES.includes(name) ? 0 : LISTS.includes(name) ? Infinity : 1));

export function isInteractive(args: readonly string[]): boolean {
  const flags = parse(args);
  return subcommandIn(flags) === undefined && !flags.some(({ words: [word = ''] }) => ELSEWHERE.test(word));
}

const MODES: Record<Permissions, string> = {
  'read-only': 'plan',
  ask: 'default',
  'workspace-write': 'acceptEdits',
  auto: 'auto',
  full: 'bypassPermissions',
};

export function permissionsOf(mode: unknown): Permissions {
  if (mode === MODES.full) return 'full';
  if (mode === MODES.auto) return 'auto';
  if (mode === MODES['workspace-write']) return 'workspace-write';
  return mode === MODES['read-only'] ? 'read-only' : 'ask';
}

export const claudeHome = ({ env, dir }: AgentHost): string =>
  path.resolve(dir, env.CLAUDE_CONFIG_DIR || path.join(env.HOME ?? os.homedir(), '.claude'));

const readText = async ({ machine }: AgentHost, file: string) =>
  new TextDecoder().decode(await machine.files.read(file));

async function explained<T>(flag: Flag, read: (value: string) => T | Promise<T>): Promise<T> {
  try {
    return await read(flag.value ?? '');
  } catch (error) {
    throw new Failure('usage', `Cannot use ${flag.words.join(' ')}: ${messageOf(error)}. Correct it and try again.`);
  }
}

/** Claude Code takes only the last `--settings`, so the user's are folded into ours. */
async function givenSettings(flags: readonly Flag[], host: AgentHost): Promise<Fields> {
  const { dir } = host;
  const flag = only(flags, '--settings').at(-1);
  if (!flag) return {};
  return explained(flag, async (value) => {
    const file = value.trimStart().startsWith('{') ? undefined : path.resolve(dir, value);
    // A rule such as `Read(/secrets/**)` counts from the folder of its settings, which are about to move.
    const root = file ? path.dirname(file) : dir;
    const anchored = (_: string, item: unknown) =>
      typeof item === 'string' ? item.replace(/^(?:Read|Edit|Write)\((?=\/[^/])/, (start) => `${start}/${root}`) : item;
    const settings: unknown = JSON.parse(file ? await readText(host, file) : value, anchored);
    if (!isFields(settings)) throw new Error('it is not a JSON object');
    return settings;
  });
}

async function userSettings(host: AgentHost): Promise<Fields> {
  try {
    return fieldsOf(JSON.parse(await readText(host, path.join(claudeHome(host), 'settings.json'))));
  } catch {
    // There are none, or Claude Code is about to say what is wrong with them.
    return {};
  }
}

/** Lists add up. Elsewhere the user's value wins. */
function merged(ours: unknown, theirs: unknown): unknown {
  if (Array.isArray(ours)) return [...listOf(theirs), ...listOf(ours)];
  if (!isFields(ours)) return theirs ?? ours;
  const given = fieldsOf(theirs);
  return { ...given, ...Object.fromEntries(Object.keys(ours).map((key) => [key, merged(ours[key], given[key])])) };
}

function ourSettings({ machine: { home }, stateDir }: AgentHost, token: string | undefined): Fields {
  const report = (how: string) =>
    `${shellWord(path.join(home.bin, 'octo'))} ${how} ${token ?? ''} "$CLAUDE_CODE_MESSAGING_SOCKET"`;
  // The shell tool reads this file after the user's start-up files, which may have replaced the PATH.
  const keepOnPath = `printf '%s\\n' ${shellWord(`export PATH=${shellWord(home.bin)}:"$PATH"`)} >> "$CLAUDE_ENV_FILE"`;
  const hooks = (event: string) =>
    HELD_HOOKS.includes(event)
      ? [{ type: 'command', command: report('hook held'), timeout: HELD_TIMEOUT_S }]
      : [report('hook'), ...(event === 'SessionStart' ? [keepOnPath] : [])].map((command) => ({
          type: 'command',
          command,
        }));
  const messages = messagesDir(stateDir).replace(/[*?[\]\\]/g, '\\$&');
  return {
    hooks:
      token === undefined
        ? { SessionStart: [{ hooks: [{ type: 'command', command: keepOnPath }] }] }
        : Object.fromEntries(HOOKS.map((event) => [event, [{ hooks: hooks(event) }]])),
    permissions: { allow: ['Bash(octo *)', 'mcp__octo', `Read(/${messages}/**)`] },
    sandbox: { excludedCommands: ['octo *'] },
  };
}

export interface ClaudeLaunch {
  readonly args: readonly string[];
  /** Until a hook says otherwise. */
  readonly permissions: Permissions;
  /** False when the user has told Claude Code to hold or refuse messages from other sessions. */
  readonly acceptsInbox: boolean;
}

/** Writes the launch's files into the card's folder. Its hooks pass `token` and the inbox's path to `octo hook`. */
export async function prepareLaunch(
  spec: AgentSpec,
  host: AgentHost,
  token?: string,
  more: Fields = {},
): Promise<ClaudeLaunch> {
  let flags = parse(spec.args);
  // A first prompt was for the first launch.
  if (spec.session) flags = without(flags, ...SESSION_FLAGS).filter(({ name }) => name);
  if (spec.permissions) flags = without(flags, '--permission-mode', SKIP_PERMISSIONS);
  if (spec.tools) flags = without(flags, ...TOOL_FLAGS);
  // With no tool that writes it is read-only already, and plan mode would have it try to write a plan.
  const chosen = spec.permissions === 'read-only' && !allowsAny(spec.tools, WRITING) ? 'ask' : spec.permissions;
  const compacts = spec.definition?.research && { autoCompactEnabled: true };

  const [given, user] = await Promise.all([givenSettings(flags, host), userSettings(host)]);
  // Left unset, bypass mode would ask the user about every message.
  const crossSessionInbound = given.crossSessionInbound ?? user.crossSessionInbound ?? 'accept';
  const settings = merged({ ...ourSettings(host, token), crossSessionInbound, ...compacts, ...more }, given);
  // Its tools may be all that such an agent has, so they are not left for it to search for.
  const alwaysLoad = (spec.tools ?? spec.definition) && true;
  const servers = {
    mcpServers: { octo: { command: path.join(host.machine.home.bin, 'octo'), args: ['mcp'], alwaysLoad } },
  };
  const prompts = await Promise.all(
    only(flags, ...PROMPT_FLAGS).map((flag) =>
      explained(flag, (value) =>
        flag.name?.endsWith('-file') ? readText(host, path.resolve(host.dir, value)) : value,
      ),
    ),
  );

  await host.machine.files.makeFolder(messagesDir(host.stateDir));
  const saved = async (name: string, text: string) => {
    const file = path.join(host.stateDir, name);
    await host.machine.files.write(file, text);
    return file;
  };
  const mode =
    (only(flags, SKIP_PERMISSIONS).length > 0 ? MODES.full : lastValue(flags, '--permission-mode')) ??
    fieldsOf(given.permissions).defaultMode ??
    fieldsOf(user.permissions).defaultMode;
  return {
    args: [
      // First, since it takes every word up to the next flag.
      ...['--mcp-config', await saved('claude-mcp.json', JSON.stringify(servers))],
      ...['--settings', await saved('claude-settings.json', JSON.stringify(settings))],
      ...['--append-system-prompt-file', await saved('claude-prompt.md', [...prompts, host.briefing].join('\n\n'))],
      ...(spec.model ? [`--model=${spec.model}`] : []),
      ...(spec.tools ? [`--tools=${forClaude(spec.tools).join()}`, '--no-chrome', '--strict-mcp-config'] : []),
      ...(chosen ? ['--permission-mode', MODES[chosen]] : []),
      ...(spec.session ? [`--resume=${spec.session}`] : []),
      ...wordsOf(without(flags, '--settings', ...PROMPT_FLAGS)),
    ],
    permissions: spec.permissions ?? permissionsOf(mode),
    acceptsInbox: crossSessionInbound === 'accept',
  };
}

/** A chat card needs no hooks that report, and sends the first prompt itself. */
export async function prepareChatLaunch(spec: AgentSpec, host: AgentHost, refusedServers: readonly string[]) {
  const flags = parse(spec.args);
  const args = wordsOf(flags.filter(({ name }) => name));
  const words = wordsOf(flags.filter(({ name }) => !name)).filter((word) => word !== '--');
  return {
    ...(await prepareLaunch({ ...spec, args }, host, undefined, { disabledMcpjsonServers: refusedServers })),
    firstPrompt: spec.session ? undefined : words.join(' '),
  };
}
