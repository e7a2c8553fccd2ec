// Claude Code: state from OSC 7501 and hooks, delivery through the inbox socket of its session.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, until } from '../../events.ts';
import { isOnline } from '../../machines/link.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Agent, AgentHost, AgentSpec, Delivery, HookCaller, Message, Permissions } from '../agent.ts';
import { isFromSubagent, parseHook } from '../hooks.ts';
import { fieldsOf, stringOf } from '../json.ts';
import { asLines, withoutMentions } from '../messages.ts';
import { PaneAgent } from '../pane-agent.ts';
import type { Answer } from '../prompt.ts';
import type { ScreenRules } from '../screen.ts';
import type { Ask } from '../signals.ts';
import { teach } from '../skills.ts';
import { unconfirmed } from '../typist.ts';
import { claudeHome, permissionsOf, prepareLaunch, type ClaudeLaunch } from './launch.ts';
import { ClaudePrompts } from './prompts.ts';
import { TranscriptUsage } from './transcript-usage.ts';

export { isInteractive } from './launch.ts';

export const RULES: ScreenRules = {
  // The menus that the user opens are not reported. Their hints take the place of the status line.
  needsYou: [/\besc to (?:cancel|close|exit|go back)\b.*$/i],
  // For when it sends no reports: an old version, or one in a server's tmux, which answers its queries before we can.
  working: [/esc to interrupt/],
  idle: [/^─.*\n[❯>]/m],
};
/** The first hook comes at about the same time as the prompt, or never where hooks are turned off. */
const FIRST_HOOK_TIMEOUT_MS = 3000;
/** It would start its first turn without its MCP tools. It gives up on them after 30 s, and no sign says when they are in place. */
const TOOLS = { timeoutMs: 30_000, settleMs: 500 };
/** It writes its transcript in batches, so a request's row can come after its hook. */
const TRANSCRIPT_LAG_MS = 300;
const POST_TIMEOUT_MS = 30_000;
const RECEIPT_TIMEOUT_MS = 20_000;
/** A message that crossed with the user's own prompt waits in the inbox until that turn lets it in. */
const CROSSED_TURN_TIMEOUT_MS = 30 * 60_000;

/** Resolves false if nobody listens, so that nothing was sent. */
async function post(machine: Machine, path: string, content: string): Promise<boolean> {
  const socket = await machine.connect({ path }).catch(() => undefined);
  if (!socket) return false;
  const timer = setTimeout(() => socket.destroy(), POST_TIMEOUT_MS).unref();
  socket.on('error', () => {}).on('close', () => clearTimeout(timer));
  socket.resume().end(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
  return true;
}

/** What is noted of one that may outlive Octopus. */
interface Noted extends Omit<ClaudeLaunch, 'args'> {
  readonly token: string;
  readonly inbox?: string;
  readonly session?: string;
  readonly tellsPrompts?: boolean;
}

class ClaudeAgent extends PaneAgent {
  permissions: Permissions;
  session: string | undefined;
  readonly #prompts = new ClaudePrompts(this.watch);
  readonly #meter = new TranscriptUsage(this.host.machine.files);
  #counted = Promise.resolve();
  #inbox: string | undefined;
  #hasAwaitedHooks = false;
  readonly #listed = new Emitter();
  /** Set while an agent that depends on its MCP tools has yet to get them. */
  #awaitsTools: boolean;
  #toolsSettled: Promise<void> | undefined;

  constructor(
    spec: AgentSpec,
    host: AgentHost,
    args: readonly string[],
    private readonly launch: Noted,
  ) {
    super(host, host.open('claude', args), RULES);
    this.permissions = launch.permissions;
    this.session = launch.session ?? spec.session;
    this.usage = { tokens: 0 };
    this.#inbox = launch.inbox;
    if (launch.tellsPrompts) this.watch.apply({ kind: 'session', tellsPrompts: true });
    this.#note();
    this.#awaitsTools = !host.kept?.earlier && (spec.tools ?? spec.definition) !== undefined;
    this.watch.stepped.on(() => {
      const { isReady, report, screen, hasEvents, presence } = this.watch.status;
      const mayNeverReport = !report && (hasEvents || this.terminal.pty.answersQueries);
      if (!isReady && presence === 'present' && mayNeverReport && screen.shows === 'idle')
        this.watch.apply({ kind: 'ready' });
    });
  }

  toolsListed(): void {
    if (this.#awaitsTools) this.#toolsSettled = sleep(TOOLS.settleMs);
    this.#awaitsTools = false;
    this.#listed.emit();
  }

  hook(payload: unknown, [token, inbox]: readonly string[], caller?: HookCaller): void {
    // The agent may run `octo hook` unasked, and must not be able to claim a wider mode or another socket.
    if (token !== this.launch.token) return;
    const hook = fieldsOf(payload);
    const signal = parseHook(hook);
    if (this.launch.acceptsInbox && inbox) this.#inbox = inbox;
    if (!isFromSubagent(hook)) {
      if (hook.permission_mode !== undefined) this.permissions = permissionsOf(hook.permission_mode);
      // A session cannot be resumed before its first prompt.
      if (signal?.kind === 'prompt' || hook.source === 'resume') this.session = stringOf(hook.session_id);
      else if (hook.source === 'clear') this.session = undefined;
    }
    if (signal?.kind === 'asks') this.#prompts.open(hook, signal.ask, caller);
    else if (hook.hook_event_name === 'ElicitationResult') this.#prompts.onResult(hook, caller);
    // The end of its process tells when it has left.
    else if (signal?.kind !== 'presence') this.watch.apply(signal);
    this.#note();
    this.publish();
    this.#meter.onHook(hook);
    this.#counted = this.#count();
  }

  usageCounted(): Promise<void> {
    return this.#counted;
  }

  async #count(): Promise<void> {
    await sleep(TRANSCRIPT_LAG_MS, undefined, { ref: false });
    await this.#meter.count();
    this.usage = { tokens: this.#meter.tokens };
    this.publish();
  }

  #note(): void {
    const { permissions, session } = this;
    const { tellsPrompts } = this.watch.status;
    this.host.kept?.note({ claude: { ...this.launch, permissions, session, tellsPrompts, inbox: this.#inbox } });
  }

  protected override respond(ask: Ask, answer: Answer): Promise<void> {
    return this.#prompts.answer(ask, answer);
  }

  protected override get isTyped(): boolean {
    return this.#inbox === undefined;
  }

  protected override async send(message: Message, onReceipt: () => void): Promise<Delivery> {
    if (!this.#hasAwaitedHooks) {
      this.#hasAwaitedHooks = true;
      await this.#wait(() => this.watch.status.hasEvents, FIRST_HOOK_TIMEOUT_MS);
      await until([this.#listed, this.watch.stepped], () => !this.#awaitsTools || this.state === 'exited', TOOLS);
      await this.#toolsSettled;
      if (this.obstacle) return { outcome: 'postponed' };
    }
    const delivery = this.#inbox === undefined ? undefined : await this.#post(this.#inbox, message, onReceipt);
    if (delivery) return delivery;
    if (!isOnline(this.host.machine)) return { outcome: 'postponed' };
    this.#inbox = undefined;
    return super.send(await withoutMentions(message, this.host), onReceipt);
  }

  async #post(inbox: string, message: Message, onReceipt: () => void): Promise<Delivery | undefined> {
    let isReceived = false;
    const stopListening = this.watch.stepped.on(({ signal }) => {
      if (signal.kind !== 'prompt' || !signal.text?.includes(message.header)) return;
      isReceived = true;
      onReceipt();
    });
    try {
      if (!(await post(this.host.machine, inbox, await asLines(message, this.host)))) return undefined;
      await this.#wait(() => isReceived, RECEIPT_TIMEOUT_MS);
      if (this.obstacle) {
        await this.#wait(() => isReceived || !this.obstacle, CROSSED_TURN_TIMEOUT_MS);
        await this.#wait(() => isReceived, RECEIPT_TIMEOUT_MS);
      }
      if (isReceived) return { outcome: 'confirmed' };
      return unconfirmed(this.state === 'exited' ? 'the agent quit' : 'Claude Code did not take it from its inbox');
    } finally {
      stopListening();
    }
  }

  /** The time counts afresh after a cut, since the sign may be waiting on the other side of it. */
  async #wait(isMet: () => boolean, timeoutMs: number): Promise<void> {
    const { machine } = this.host;
    const isOver = () => this.state === 'exited' || isMet();
    const sources = [this.watch.stepped, machine.linkChanged];
    while ((await until(sources, () => isOver() || !isOnline(machine), { timeoutMs })) && !isOver())
      await until(sources, () => isOver() || isOnline(machine), {});
  }
}

export async function open(spec: AgentSpec, host: AgentHost): Promise<Agent> {
  if (host.kept?.earlier) return new ClaudeAgent(spec, host, [], host.kept.earlier.claude as Noted);
  const token = randomUUID();
  const [{ args, ...launch }] = await Promise.all([prepareLaunch(spec, host, token), teach(host, claudeHome(host))]);
  return new ClaudeAgent(spec, host, args, { ...launch, token });
}
