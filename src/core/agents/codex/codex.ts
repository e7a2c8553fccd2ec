// Codex: its interface runs in the pane, attached to an app-server of the card's own. A message is a call to that
// server, so it touches neither a draft nor a dialog. Where that cannot be, Codex runs alone and is typed at.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { until } from '../../events.ts';
import { Failure, messageOf } from '../../failure.ts';
import { unlessTooLarge } from '../../files/whole.ts';
import { isOnline } from '../../machines/link.ts';
import type { Agent, AgentHost, AgentSpec, Delivery, Message, Obstacle, Permissions } from '../agent.ts';
import { isSurelyUp } from '../asks.ts';
import { choose } from '../dialog-keys.ts';
import { isFromSubagent, parseHook } from '../hooks.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import { asLines } from '../messages.ts';
import { PaneAgent } from '../pane-agent.ts';
import type { Answer } from '../prompt.ts';
import type { ScreenRules } from '../screen.ts';
import type { Ask, Stop } from '../signals.ts';
import { teach } from '../skills.ts';
import { unconfirmed } from '../typist.ts';
import { AppServer } from './app-server.ts';
import { codexHome, CodexLaunch } from './launch.ts';
import { ThreadFollower } from './thread.ts';
import { leftAnswer, questionOf } from './turns.ts';

export { isInteractive } from './launch.ts';

/** Codex reports `done` with its plan dialog open, and nothing for its menus. All end in a line of key hints. */
export const RULES: ScreenRules = {
  needsYou: [
    /This conversation is open in another app/,
    /\n *(?:Press )?enter \w.*\besc (?:to )?(?:back|go back|cancel)\b.*$/i,
  ],
  working: [/esc to interrupt/],
  idle: [/^›/m],
  shells: /^ +(\d\d?) background terminals? running\b/m,
  error: /^■ (.+(?:\n.+)*)/gm,
};
const PLAN_DIALOG_MS = 1000;
const LAST_FRAME_MS = 500;
const TRUST_DIALOG = 'startup/trust';

/** What is noted of one that may outlive Octopus. It has a socket if it is attached, and else a token. */
interface Noted {
  readonly permissions: Permissions;
  readonly socket?: string;
  readonly thread?: string;
  readonly lastEnded?: string;
  readonly token?: string;
}

const notedIn = ({ kept }: AgentHost) => kept?.earlier?.codex as Noted | undefined;

class AttachedCodex extends PaneAgent {
  readonly #thread: ThreadFollower;
  readonly #firstPermissions: Permissions;
  #trust: 'settled' | 'asked' | 'applying' = 'settled';

  constructor(
    private readonly spec: AgentSpec,
    host: AgentHost,
    private readonly server: AppServer,
    launch: CodexLaunch,
    config: Fields,
  ) {
    super(host, host.open('codex', launch.attachedArgs(server.address, config)), { ...RULES, shells: undefined });
    const earlier = notedIn(host);
    this.#firstPermissions = earlier?.permissions ?? launch.permissions(config);
    this.#thread = new ThreadFollower(server);
    this.#thread.signals.on((signal) => this.watch.apply(signal));
    this.#thread.changed.on(() => {
      this.usage = { tokens: this.#thread.tokens };
      if (this.#trust === 'asked') void this.#applyTrust(launch.dir, config);
      this.#note();
      this.publish();
    });
    server.rejoined.on(() => this.publish());
    if (earlier) {
      this.watch.apply({ kind: 'session', tellsPrompts: true });
      this.#thread.lastEnded = earlier.lastEnded;
      this.#thread.rejoin(earlier.thread);
    }
    this.#note();
    this.watch.stepped.on(({ signal }) => {
      const isAsked = signal.kind === 'report' && signal.id === TRUST_DIALOG && signal.state === 'blocked';
      if (isAsked && !spec.session && !launch.chosenSandbox(config)) this.#trust = 'asked';
    });
    // Neither is of any use without the other.
    this.pane.ended.on(() => void server.close());
    server.closed.on(() => void (this.pane.hasEnded || this.pane.close()));
  }

  get permissions(): Permissions {
    return this.#thread.permissions ?? this.#firstPermissions;
  }

  get session(): string | undefined {
    const { id, isSaved } = this.#thread;
    if (id === undefined || id === this.spec.session) return this.spec.session;
    return isSaved ? id : undefined;
  }

  override get obstacle(): Obstacle | undefined {
    const isReady = this.#thread.id !== undefined && this.#trust === 'settled' && this.server.isConnected;
    return super.obstacle ?? (isReady ? undefined : 'starting');
  }

  #note(): void {
    const { id: thread, lastEnded } = this.#thread;
    const codex: Noted = { socket: this.server.socket, permissions: this.permissions, thread, lastEnded };
    this.host.kept?.note({ codex });
  }

  /** The app-server tells all that hooks would, and cannot be forged from the agent's shell. */
  hook(): void {}

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.server.close()]);
  }

  protected override get isTyped(): boolean {
    return false;
  }

  protected override async send(message: Message, onReceipt: () => void): Promise<Delivery> {
    const text = await asLines(message, this.host);
    // The turn may be over before its start is answered.
    onReceipt();
    try {
      await this.#thread.startTurn(text);
      return { outcome: 'confirmed' };
    } catch (error) {
      if (isOnline(this.host.machine)) return unconfirmed(messageOf(error));
      // The link dropped with the call on its way, and the conversation tells whether it arrived.
      const { rejoined, closed } = this.server;
      let checks = 0;
      await until([rejoined, closed], () => checks++ > 0, {});
      const isTaken = await this.#thread.hasTaken(message.header);
      return isTaken === undefined ? unconfirmed(messageOf(error)) : { outcome: isTaken ? 'confirmed' : 'postponed' };
    }
  }

  protected override async respond(ask: Ask, answer: Answer): Promise<void> {
    // The interface leaves a subagent's dialog open when another client answers it.
    const isLeftOpen =
      ask.from !== undefined && ask.summary?.startsWith('approve:') && isSurelyUp(this.watch.status, ask.id);
    if (isLeftOpen)
      return choose(
        this.watch,
        ask,
        answer.kind === 'allow' ? /Yes, (?:proceed|just this once|grant these permissions for this turn \()/ : /No\b/,
      );
    if (this.#thread.requests.answer(ask.id, answer)) return;
    // The plan's dialog is the interface's own, and the server knows nothing of it.
    if (ask.kind === 'plan')
      await choose(this.watch, ask, answer.kind === 'allow' ? /Yes, implement this plan/ : /No, stay in Plan/);
    const words = ask.kind === 'plan' && answer.kind === 'allow' ? undefined : leftAnswer(ask, answer);
    if (words) await this.#thread.startTurn(words);
  }

  /** An attached interface picks its sandbox before it asks about the folder, and stays read-only after a yes. */
  async #applyTrust(dir: string, before: Fields): Promise<void> {
    this.#trust = 'applying';
    const trusted = ({ projects }: Fields) =>
      Object.values(fieldsOf(projects)).filter((project) => fieldsOf(project).trust_level === 'trusted').length;
    const config = fieldsOf((await this.server.attempt('config/read', { cwd: dir }))?.config);
    // The folder's own settings count from now on, and may name a sandbox.
    const isDefault = (config.sandbox_mode ?? 'workspace-write') === 'workspace-write' && !config.default_permissions;
    if (isDefault && trusted(config) > trusted(before)) {
      await this.server.attempt('thread/settings/update', { threadId: this.#thread.id, permissions: ':workspace' });
    }
    this.#trust = 'settled';
    this.publish();
  }
}

class StandaloneCodex extends PaneAgent {
  readonly permissions: Permissions;
  session: string | undefined;
  /** What it has asked in this turn without waiting for the answer. */
  #question: Ask | undefined;
  /** It waits for the screen to catch up. */
  #lastStop: Stop | undefined;

  constructor(
    spec: AgentSpec,
    host: AgentHost,
    launch: CodexLaunch,
    config: Fields,
    private readonly token = notedIn(host)?.token ?? randomUUID(),
  ) {
    super(host, host.open('codex', launch.standaloneArgs(config, token)), RULES);
    this.permissions = notedIn(host)?.permissions ?? launch.permissions(config);
    host.kept?.note({ codex: { permissions: this.permissions, token } satisfies Noted });
    this.session = spec.session;
  }

  hook(payload: unknown, [token]: readonly string[]): void {
    const hook = fieldsOf(payload);
    if (token !== this.token) return;
    if (!isFromSubagent(hook)) this.session = stringOf(hook.session_id) ?? this.session;
    const signal = parseHook(hook);
    if (signal?.kind === 'prompt' || signal?.kind === 'stop') this.#tellStop();
    if (signal?.kind === 'prompt') this.#question = undefined;
    else if (signal?.kind === 'step' && hook.tool_name === 'request_user_input_async') {
      const text = listOf(fieldsOf(hook.tool_input).questions)
        .map((one) => questionOf(fieldsOf(one)).text)
        .join('\n');
      this.#question = { id: 'left', kind: 'question', text, isAnswerable: false };
    }
    if (signal?.kind === 'stop' && hook.hook_event_name === 'Stop') void this.#stop(signal);
    else this.watch.apply(signal);
  }

  async #stop(stop: Stop): Promise<void> {
    this.#lastStop = stop;
    // Only its frame at rest is sure to count the commands that it has left running.
    const isAtRest = () => (this.watch.look(), this.watch.status.screen.shows !== 'working');
    await until([this.terminal.changed], isAtRest, { timeoutMs: LAST_FRAME_MS });
    // After a plan it has no last words, and only the screen shows that it is not done.
    if (!stop.lastMessage)
      await until([this.watch.stepped], () => this.state === 'waiting', { timeoutMs: PLAN_DIALOG_MS });
    if (this.#lastStop === stop) this.#tellStop();
  }

  #tellStop(): void {
    const stop = this.#lastStop;
    if (!stop) return;
    this.#lastStop = undefined;
    this.watch.look();
    this.watch.apply({ ...stop, question: this.#question });
  }
}

/** The settings that Codex would use without us. Only Codex knows which of its many layers count. */
async function readConfig(host: AgentHost, launch: CodexLaunch): Promise<Fields | undefined> {
  const server = await AppServer.start(host, launch.configArgs);
  const answer = await server?.attempt('config/read', { cwd: launch.dir });
  void server?.close();
  return answer && fieldsOf(answer.config);
}

async function readProfile(host: AgentHost, name: string | undefined): Promise<Fields> {
  try {
    return name
      ? parseToml(String(await host.machine.files.read(path.join(codexHome(host), `${name}.config.toml`))))
      : {};
  } catch (error) {
    // Codex says in its pane what is wrong with the profile.
    return unlessTooLarge(error, {});
  }
}

export async function open(spec: AgentSpec, host: AgentHost): Promise<Agent> {
  const launch = await CodexLaunch.of(spec, host);
  const [earlier, key] = [notedIn(host), host.kept && `${host.kept.key}-server`];
  if (earlier) {
    const server = key && earlier.socket && (await AppServer.find(host.machine, earlier.socket, key));
    return server ? new AttachedCodex(spec, host, server, launch, {}) : new StandaloneCodex(spec, host, launch, {});
  }
  await teach(host, codexHome(host));
  const config = await readConfig(host, launch);
  if (spec.tools && !config)
    throw new Failure(
      'failed',
      'Codex did not tell its settings, so its tool list cannot be enforced. Run "codex" to see what is wrong.',
    );
  const server = config && !launch.needsStandalone && (await AppServer.start(host, launch.serverArgs(config), key));
  if (!server)
    return new StandaloneCodex(spec, host, launch, { ...config, ...(await readProfile(host, launch.profile)) });
  try {
    return new AttachedCodex(spec, host, server, launch, config);
  } catch (error) {
    await server.close();
    throw error;
  }
}
