// Claude Code: state from OSC 7501 and hooks, delivery through the inbox socket of its session.
import { randomUUID } from 'node:crypto';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, until } from '../../events.ts';
import type { Agent, AgentHost, AgentSpec, Delivery, HookCaller, Message, Permissions } from '../agent.ts';
import { isFromSubagent, parseHook } from '../hooks.ts';
import { fieldsOf, stringOf } from '../json.ts';
import { asLines, withoutMentions } from '../messages.ts';
import { PaneAgent } from '../pane-agent.ts';
import type { Answer } from '../prompt.ts';
import type { ScreenRules } from '../screen.ts';
import type { Ask } from '../signals.ts';
import { installSkills } from '../skills.ts';
import { unconfirmed } from '../typist.ts';
import { claudeHome, permissionsOf, prepareLaunch, type ClaudeLaunch } from './launch.ts';
import { ClaudePrompts } from './prompts.ts';

export { isInteractive } from './launch.ts';

export const RULES: ScreenRules = {
  // The menus that the user opens are not reported. Their hints take the place of the status line.
  needsYou: [/\besc to (?:cancel|close|exit|go back)\b.*$/i],
  // For versions that send no reports at all.
  working: [/esc to interrupt/],
  idle: [/^─+.*\n[❯>]/m],
};
/** The first hook comes at about the same time as the prompt, or never where hooks are turned off. */
const FIRST_HOOK_TIMEOUT_MS = 3000;
/** It would start its first turn without its MCP tools. It gives up on them after 30 s, and no sign says when they are in place. */
const TOOLS = { timeoutMs: 30_000, settleMs: 500 };
const CONNECT_TIMEOUT_MS = 5000;
const RECEIPT_TIMEOUT_MS = 20_000;
/** A message that crossed with the user's own prompt waits in the inbox until that turn lets it in. */
const CROSSED_TURN_TIMEOUT_MS = 30 * 60_000;

/** Resolves false if nobody listens, so that nothing was sent. */
function post(socketPath: string, content: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect(socketPath, () => {
      socket.end(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
      resolve(true);
    });
    socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy());
    socket.on('error', () => resolve(false)).on('close', () => resolve(false));
    socket.resume();
  });
}

class ClaudeAgent extends PaneAgent {
  permissions: Permissions;
  session: string | undefined;
  readonly #prompts = new ClaudePrompts(this.watch);
  #inbox: string | undefined;
  #hasAwaitedHooks = false;
  readonly #listed = new Emitter();
  /** Set while an agent that depends on its MCP tools has yet to get them. */
  #awaitsTools: boolean;
  #toolsSettled: Promise<void> | undefined;

  constructor(
    spec: AgentSpec,
    host: AgentHost,
    private readonly launch: ClaudeLaunch,
    private readonly token: string,
  ) {
    super(host, host.open('claude', launch.args), RULES);
    this.permissions = launch.permissions;
    this.session = spec.session;
    this.#awaitsTools = (spec.tools ?? spec.definition) !== undefined;
  }

  toolsListed(): void {
    if (this.#awaitsTools) this.#toolsSettled = sleep(TOOLS.settleMs);
    this.#awaitsTools = false;
    this.#listed.emit();
  }

  hook(payload: unknown, [token, inbox]: readonly string[], caller?: HookCaller): void {
    // The agent may run `octo hook` unasked, and must not be able to claim a wider mode or another socket.
    if (token !== this.token) return;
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
    this.publish();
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
    this.#inbox = undefined;
    return super.send(withoutMentions(message, this.host.stateDir), onReceipt);
  }

  async #post(inbox: string, message: Message, onReceipt: () => void): Promise<Delivery | undefined> {
    let isReceived = false;
    const stopListening = this.watch.stepped.on(({ signal }) => {
      if (signal.kind !== 'prompt' || !signal.text?.includes(message.header)) return;
      isReceived = true;
      onReceipt();
    });
    try {
      if (!(await post(inbox, asLines(message, this.host.stateDir)))) return undefined;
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

  #wait(isMet: () => boolean, timeoutMs: number): Promise<boolean> {
    return until([this.watch.stepped], () => this.state === 'exited' || isMet(), { timeoutMs });
  }
}

export function open(spec: AgentSpec, host: AgentHost): Agent {
  const token = randomUUID();
  const launch = prepareLaunch(spec, host, token);
  installSkills(claudeHome(host));
  return new ClaudeAgent(spec, host, launch, token);
}
