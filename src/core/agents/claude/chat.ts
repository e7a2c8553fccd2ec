// Claude Code as a chat card: stream-json both ways, with its prompts on the same pipes.
import { Emitter, until } from '../../events.ts';
import { Failure } from '../../failure.ts';
import type { Agent, AgentHost, AgentSpec } from '../agent.ts';
import { ChatAgent } from '../chat/chat-agent.ts';
import type { JsonProcess } from '../chat/process.ts';
import { NotTrusted } from '../chat/trust.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import { teach } from '../skills.ts';
import { ClaudeStream, errorsIn } from './chat-stream.ts';
import { askTrust } from './chat-trust.ts';
import { claudeHome, isInteractive, permissionsOf, prepareChatLaunch } from './launch.ts';

const STREAMING = [
  ...['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
  ...['--include-partial-messages', '--replay-user-messages', '--permission-prompt-tool', 'stdio'],
];
const HELLO = 'hello';
/** Claude Code has this command only in its terminal interface. */
const PLAN = { name: 'plan', about: 'Turn plan mode on or off; with a task, plan that' };
const CONTROL_TIMEOUT_MS = 30_000;
/** The user's own start-up hooks run first, and each may take ten minutes. */
const START_TIMEOUT_MS = 11 * 60_000;
/** A message that crossed with a turn of the agent's own waits until that lets it in. */
const RECEIPT_TIMEOUT_MS = 30 * 60_000;

class ClaudeChat extends ChatAgent {
  #process: JsonProcess | undefined;
  readonly #stream = new ClaudeStream(this.chat, (line) => this.#process?.send(line));
  readonly #heard = new Emitter();
  /** As Claude Code names them: its permission mode, and the last one that was not `plan`. */
  readonly #mode = { present: 'default', usual: 'default' };
  #lastResponse: Fields = {};

  protected async start(): Promise<void> {
    const refused = await askTrust(this.host, (text, actions) => this.chat.confirm(text, actions), !this.spec.tools);
    if (!refused) throw new NotTrusted();
    let greeting = await this.#launch(this.spec, refused);
    if (this.spec.session && errorsIn(greeting)?.includes('No conversation found')) {
      this.chat.transcript.remark('Claude Code no longer has the conversation above, so this is a new one.', true);
      this.chat.learn({ usage: {} });
      greeting = await this.#launch({ ...this.spec, session: undefined }, refused);
    }
    if (greeting.subtype !== 'success') throw new Error(errorsIn(greeting) ?? stringOf(greeting.error));
    const { commands, current_permission_mode: mode } = fieldsOf(greeting.response);
    this.#noteMode(mode);
    this.chat.learn({
      ...(mode !== undefined && { permissions: permissionsOf(mode) }),
      commands: listOf(commands)
        .map(fieldsOf)
        .map(({ name, description }) => ({ name: stringOf(name) ?? '', about: stringOf(description) ?? '' }))
        .filter(({ name }) => name !== PLAN.name && !name.startsWith('__'))
        .concat(PLAN),
    });
  }

  protected async startTurn(content: string, author: 'user' | 'message'): Promise<void> {
    const [plan, task] = (author === 'user' && /^\/plan(?:\s+(.*))?$/s.exec(content.trim())) || [];
    if (plan) {
      await this.#plan(task !== undefined || this.#mode.present !== 'plan');
      return task === undefined ? this.chat.stopQuietly() : this.startTurn(task, 'message');
    }
    const uuid = crypto.randomUUID();
    let isTaken = false;
    this.#stream.expect(uuid, () => (isTaken = true));
    const source = author === 'user' ? { origin: { kind: 'human' } } : { client_composed: true };
    this.#process?.send({ type: 'user', uuid, message: { role: 'user', content }, ...source });
    await this.#expect(() => isTaken, RECEIPT_TIMEOUT_MS, 'Claude Code did not take the message');
  }

  protected stopTurn(): void {
    this.#process?.send({
      type: 'control_request',
      request_id: crypto.randomUUID(),
      request: { subtype: 'interrupt' },
    });
  }

  async #plan(isOn: boolean): Promise<void> {
    const [id, mode] = [crypto.randomUUID(), isOn ? 'plan' : this.#mode.usual];
    this.#process?.send({ type: 'control_request', request_id: id, request: { subtype: 'set_permission_mode', mode } });
    await this.#expect(() => this.#lastResponse.request_id === id, CONTROL_TIMEOUT_MS, 'Claude Code did not answer');
    if (this.#lastResponse.subtype !== 'success') throw new Error(stringOf(this.#lastResponse.error));
    this.#noteMode(mode);
    this.chat.learn({ permissions: permissionsOf(mode) });
    this.chat.transcript.remark(`Plan mode is ${isOn ? 'on' : 'off'}`);
  }

  #noteMode(mode: unknown): void {
    this.#mode.present = stringOf(mode) ?? this.#mode.present;
    if (this.#mode.present !== 'plan') this.#mode.usual = this.#mode.present;
  }

  /** Gives its answer to our greeting, or the result that says why it cannot start. */
  async #launch(spec: AgentSpec, refusedServers: readonly string[]): Promise<Fields> {
    const { args, permissions } = await prepareChatLaunch(spec, this.host, refusedServers);
    this.chat.learn({ permissions });
    const started = (this.#process = this.spawn('claude', [...STREAMING, ...args]));
    let greeting: Fields | undefined;
    started.lines.on((line) => {
      if (started !== this.#process) return;
      if (line.type === 'control_response') this.#lastResponse = fieldsOf(line.response);
      this.#noteMode(line.permissionMode);
      if (fieldsOf(line.response).request_id === HELLO) greeting ??= fieldsOf(line.response);
      else if (!greeting && line.type === 'result') greeting = line;
      else this.#stream.read(line);
      this.#heard.emit();
    });
    started.send({ type: 'control_request', request_id: HELLO, request: { subtype: 'initialize' } });
    await this.#expect(() => greeting !== undefined, START_TIMEOUT_MS, 'Claude Code did not start');
    return fieldsOf(greeting);
  }

  async #expect(isMet: () => boolean, timeoutMs: number, otherwise: string): Promise<void> {
    await until([this.#heard, this.changed], () => isMet() || this.state === 'exited', { timeoutMs });
    if (!isMet()) throw new Error(this.state === 'exited' ? 'the agent quit' : otherwise);
  }
}

export async function open(spec: AgentSpec, host: AgentHost): Promise<Agent> {
  // Before the card exists, so that bad arguments are the caller's error.
  const { firstPrompt } = await prepareChatLaunch(spec, host, []);
  if (!isInteractive(spec.args))
    throw new Failure('usage', 'With these arguments Claude Code would not hold a conversation. Leave out --chat.');
  if (!host.home.isTemporary) await teach(host, claudeHome(host));
  return new ClaudeChat(spec, host).open(firstPrompt);
}
