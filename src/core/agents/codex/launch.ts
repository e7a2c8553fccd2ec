// Codex's command lines. All that Octopus adds goes in `-c` overrides, which last for one launch.
import os from 'node:os';
import path from 'node:path';
import { Failure } from '../../failure.ts';
import { shellWord } from '../../text.ts';
import type { AgentHost, AgentSpec, Permissions } from '../agent.ts';
import { foldersUpFrom, repositoriesOf } from '../chat/trust.ts';
import { lastValue, only, parseFlags, subcommandIn, without, wordsOf, type Flag } from '../flags.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import { hookDigest, hookKey } from './hook-trust.ts';
import { toml } from './toml.ts';
import { projectServers, sandboxFor, settingsFor, withoutServers } from './tool-limits.ts';

const CONFIG = ['-c', '--config'];
const FEATURES = ['--enable', '--disable'];
const SANDBOX = ['-s', '--sandbox'];
const APPROVAL = ['-a', '--ask-for-approval'];
const BYPASS = ['--dangerously-bypass-approvals-and-sandbox', '--yolo'];
const PERMISSION_FLAGS = [...SANDBOX, ...APPROVAL, ...BYPASS, '--approve-for-me', '--full-auto'];
const PERMISSION_KEYS = /^\s*(?:sandbox_|approval|default_permissions|permissions\b)/;
const PROFILE = ['-p', '--profile'];
const FOLDER = ['-C', '--cd'];
const IMAGES = ['-i', '--image'];
/** With these the interface refuses an app-server of ours, or would not pass all their effect on to it. */
const STANDALONE = [
  ...[...PROFILE, '--worktree', '--oss', '--local-provider', '--cloud', '--remote', '--no-daemon'],
  '--dangerously-bypass-hook-trust',
];
const TAKES_VALUE = [
  ...[...CONFIG, ...FEATURES, ...SANDBOX, ...APPROVAL, ...PROFILE, ...FOLDER],
  ...['-m', '--model', '--add-dir', '--local-provider', '--remote', '--remote-auth-token-env', '--env'],
];
/** What a chat card passes on. The rest are for the interface alone. */
const FOR_CHAT = [
  ...[...CONFIG, ...FEATURES, ...SANDBOX, ...APPROVAL, ...BYPASS, ...FOLDER],
  ...['-m', '--model', '--add-dir', '--search', '--strict-config'],
];

/** Codex has no mode that asks before each edit. For `ask` it works in its sandbox and asks before it leaves it. */
const MODES: Record<Permissions, readonly string[]> = {
  'read-only': ['-s', 'read-only', '-a', 'on-request'],
  ask: ['-s', 'workspace-write', '-a', 'on-request'],
  'workspace-write': ['-s', 'workspace-write', '-a', 'on-request'],
  auto: ['-s', 'workspace-write', '-a', 'on-request'],
  full: ['-s', 'danger-full-access', '-a', 'never'],
};
/** `octo` has time limits of its own, which the caller may raise. */
const TOOL_TIMEOUT_S = 24 * 60 * 60;
/** By name, the default time limit that goes into a hook's digest. */
const HOOKS = {
  UserPromptSubmit: 600,
  PreToolUse: 600,
  PermissionRequest: 600,
  PreCompact: 600,
  PostCompact: 600,
  Stop: 600,
  Interrupt: 1,
} as const;

export const codexHome = ({ env, dir }: AgentHost): string =>
  path.resolve(dir, env.CODEX_HOME || path.join(env.HOME ?? os.homedir(), '.codex'));

/** From the settings as the config spells them, or as the app-server does. */
export function permissionsOf(sandbox: unknown, approval: unknown): Permissions {
  if (sandbox === 'read-only' || sandbox === 'readOnly') return 'read-only';
  if (approval === 'untrusted') return 'ask';
  return sandbox === 'danger-full-access' || sandbox === 'dangerFullAccess' ? 'full' : 'workspace-write';
}

export const overrides = (settings: Fields): string[] =>
  Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`]);

/** Otherwise our tools are called from a script that gives up waiting after 30 s. */
function directTools(config: Fields): Fields {
  const own = listOf(fieldsOf(fieldsOf(config.features).code_mode).direct_only_tool_namespaces);
  return { 'features.code_mode.direct_only_tool_namespaces': [...own, 'mcp__octo'] };
}

const parse = (args: readonly string[]): Flag[] =>
  parseFlags(args, (name) => (IMAGES.includes(name) ? Infinity : Number(TAKES_VALUE.includes(name))));

/** The subcommands that open the interface, on an earlier conversation. */
const REOPENING = ['resume', 'fork'];

export function isInteractive(args: readonly string[]): boolean {
  const flags = parse(args);
  const subcommand = subcommandIn(flags);
  const onlyPrints = only(flags, '-h', '--help', '-V', '--version').length > 0;
  return !onlyPrints && (subcommand === undefined || REOPENING.includes(subcommand));
}

/** As it quits, the interface prints how to reconnect to its app-server, and ours has gone with it. */
async function isSpentServer({ name, value = '' }: Flag, { machine }: AgentHost): Promise<boolean> {
  const socket = /^unix:\/\/(.*\/codex-\w{6}\/sock)$/.exec(value)?.[1];
  return name === '--remote' && socket !== undefined && !(await machine.files.stat(socket));
}

const withoutPermissions = (flags: readonly Flag[]): Flag[] =>
  without(flags, ...PERMISSION_FLAGS).filter(
    ({ name = '', value = '' }) => !(CONFIG.includes(name) && PERMISSION_KEYS.test(value)),
  );

/** The card's arguments, shared out between Codex's interface and its app-server. */
export class CodexLaunch {
  readonly #flags: readonly Flag[];

  #repositories: readonly string[] = [];
  #projectServers: readonly Fields[] = [];

  static async of(spec: AgentSpec, host: AgentHost): Promise<CodexLaunch> {
    const { files } = host.machine;
    const flags = parse(spec.args);
    const spent = await Promise.all(flags.map((flag) => isSpentServer(flag, host)));
    const launch = new CodexLaunch(
      spec,
      host,
      flags.filter((_, at) => !spent[at]),
    );
    const [root = launch.dir] = (launch.#repositories = await repositoriesOf(files, launch.dir));
    const folders = foldersUpFrom(launch.dir).filter((folder) => folder.startsWith(root));
    if (spec.tools) launch.#projectServers = await projectServers(files, folders);
    return launch;
  }

  private constructor(
    private readonly spec: AgentSpec,
    private readonly host: AgentHost,
    flags: readonly Flag[],
  ) {
    // A first prompt, and the choice of a session, were for the first launch.
    if (spec.session) flags = without(flags, ...IMAGES, '--last', '--all', '--worktree').filter(({ name }) => name);
    if (spec.model) flags = [...parse([`--model=${spec.model}`]), ...without(flags, '-m', '--model')];
    const mode = (spec.tools && sandboxFor(spec.tools)) ?? (spec.permissions && MODES[spec.permissions]);
    if (mode) flags = [...parse(mode), ...withoutPermissions(flags)];
    if (spec.tools) {
      // After the user's own overrides, and before a first prompt.
      const given = without(flags, '--enable', '--search');
      const limits = parse(overrides(settingsFor(spec.tools)));
      flags = [...only(given, ...CONFIG), ...limits, ...without(given, ...CONFIG)];
    }
    this.#flags = flags;
  }

  get dir(): string {
    return path.resolve(this.host.dir, lastValue(this.#flags, ...FOLDER) ?? '.');
  }

  get profile(): string | undefined {
    return lastValue(this.#flags, ...PROFILE);
  }

  get needsStandalone(): boolean {
    // An attached interface refuses permissions for a conversation that has its own.
    const isReopened = REOPENING.includes(subcommandIn(this.#flags) ?? '');
    if (isReopened && withoutPermissions(this.#flags).length < this.#flags.length) return true;
    return only(this.#flags, ...STANDALONE).length > 0;
  }

  /** The user's own overrides. The interface passes only a few of them on, so the server is given them too. */
  get configArgs(): string[] {
    return wordsOf(only(this.#flags, ...CONFIG, ...FEATURES, '--strict-config'));
  }

  /** The sandbox that the flags or `config` name. With none, Codex goes by whether the folder is trusted. */
  chosenSandbox(config: Fields): string | undefined {
    if (only(this.#flags, ...BYPASS).length > 0) return 'danger-full-access';
    return lastValue(this.#flags, ...SANDBOX) ?? stringOf(config.sandbox_mode) ?? stringOf(config.default_permissions);
  }

  permissions(config: Fields): Permissions {
    return permissionsOf(this.chosenSandbox(config), lastValue(this.#flags, ...APPROVAL) ?? config.approval_policy);
  }

  /** `config` is what Codex would use without us, so that our values add to the user's. */
  serverArgs(config: Fields): string[] {
    return [
      ...this.configArgs,
      ...overrides({ ...this.#additions(config), ...this.#addedFolders(config), ...this.#worktreeTrust(config) }),
    ];
  }

  /** Refuses the arguments that would have no effect without the interface. */
  forChat(): { resumed?: string; firstPrompt?: string } {
    const subcommand = subcommandIn(this.#flags);
    const words = wordsOf(this.#flags.filter(({ name }) => !name)).filter((word) => word !== '--');
    const resumed = subcommand === 'resume' ? words.splice(0, 2)[1] : undefined;
    const unfit =
      without(this.#flags, ...FOR_CHAT).find(({ name }) => name)?.name ?? (resumed ? undefined : subcommand);
    if (unfit) throw new Failure('usage', `A chat with Codex cannot take ${unfit}. Leave out that, or --chat.`);
    return { resumed: this.spec.session ?? resumed, firstPrompt: words.join(' ') };
  }

  /** For a client that starts the thread itself: what `serverArgs` and the interface would have set. */
  threadSettings(config: Fields): Fields {
    const isBypassed = only(this.#flags, ...BYPASS).length > 0;
    const search = only(this.#flags, '--search').length > 0 && { web_search: 'live' };
    return {
      cwd: this.dir,
      model: lastValue(this.#flags, '-m', '--model'),
      sandbox: isBypassed ? 'danger-full-access' : lastValue(this.#flags, ...SANDBOX),
      approvalPolicy: isBypassed ? 'never' : lastValue(this.#flags, ...APPROVAL),
      config: { ...this.#additions(config), ...this.#addedFolders(config), ...search },
    };
  }

  attachedArgs(address: string, config: Fields): string[] {
    const flags = without(this.#flags, '--add-dir', ...FOLDER);
    // A resumed thread keeps its own permissions, and the interface refuses to be told others.
    const given = wordsOf(this.spec.session ? withoutPermissions(flags) : flags);
    // An interface that is given features passes them on as one table, in place of the server's.
    const direct = this.spec.tools ? overrides(directTools(config)) : [];
    // Without --cd, an attached interface does not ask whether the folder is trusted.
    return [...this.#resume, '--remote', address, '--cd', this.dir, ...direct, ...given];
  }

  /** For an interface on its own, whose hooks pass `token` to `octo hook`. */
  standaloneArgs(config: Fields, token: string): string[] {
    const ours = [...overrides(this.#additions(config)), ...this.#hooks(token)];
    return [
      ...this.#resume,
      ...this.configArgs,
      ...ours,
      ...wordsOf(without(this.#flags, ...CONFIG, ...FEATURES, '--strict-config')),
    ];
  }

  get #resume(): string[] {
    return this.spec.session ? ['resume', this.spec.session] : [];
  }

  get #octo(): string {
    return path.join(this.host.machine.home.bin, 'octo');
  }

  /** On its own, Codex trusts a worktree as it does its repository. An attached interface looks only at the folder. */
  #worktreeTrust(config: Fields): Fields {
    const levelOf = (folder = '') => fieldsOf(fieldsOf(config.projects)[folder]).trust_level;
    const [root, main] = this.#repositories;
    const isInherited = levelOf(main) === 'trusted' && !levelOf(root) && !levelOf(this.dir);
    return isInherited ? { projects: { [this.dir]: { trust_level: 'trusted' } } } : {};
  }

  #addedFolders(config: Fields): Fields {
    const added = only(this.#flags, '--add-dir').map(({ value = '' }) => path.resolve(this.dir, value));
    const roots = [...listOf(fieldsOf(config.sandbox_workspace_write).writable_roots), ...added];
    return added.length > 0 ? { 'sandbox_workspace_write.writable_roots': roots } : {};
  }

  #additions(config: Fields): Fields {
    const { env, briefing } = this.host;
    const { home } = this.host.machine;
    const chosenPath = stringOf(fieldsOf(fieldsOf(config.shell_environment_policy).set).PATH);
    const octo = {
      command: this.#octo,
      args: ['mcp'],
      env_vars: Object.keys(env).filter((name) => /^OCTO(?:PUS)?_/.test(name)),
      default_tools_approval_mode: 'approve',
      tool_timeout_sec: TOOL_TIMEOUT_S,
      // Its tools may be all that such an agent has, and listing them may start other servers.
      ...((this.spec.tools ?? this.spec.definition) && { required: true, startup_timeout_sec: 60 }),
    };
    return {
      developer_instructions: [stringOf(config.developer_instructions), briefing].filter(Boolean).join('\n\n'),
      // The shell tool is a login shell, whose profile may replace the PATH.
      'shell_environment_policy.set.PATH': chosenPath ? `${home.bin}:${chosenPath}` : (env.PATH ?? home.bin),
      // A top-level bash whose input is a socket takes itself for a remote shell, and reads ~/.bashrc after that.
      'shell_environment_policy.set.SHLVL': '1',
      ...(this.spec.tools
        ? { mcp_servers: { ...withoutServers(config, this.#projectServers), octo } }
        : { 'mcp_servers.octo': octo }),
      ...directTools(config),
    };
  }

  /** Codex runs a hook only if it has the digest of its definition. These trust ours, and no others. */
  #hooks(token: string): string[] {
    const command = `${shellWord(this.#octo)} hook ${token}`;
    const settings: Record<string, unknown> = {};
    const trusted: Record<string, unknown> = {};
    for (const [event, timeout] of Object.entries(HOOKS)) {
      settings[`hooks.${event}`] = [{ hooks: [{ type: 'command', command }] }];
      trusted[`/<session-flags>/config.toml:${hookKey(event)}:0:0`] = {
        trusted_hash: hookDigest(event, { command, timeout }),
      };
    }
    return overrides({ ...settings, 'hooks.state': trusted });
  }
}
