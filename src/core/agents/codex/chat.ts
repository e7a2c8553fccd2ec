// Codex as a chat card: an app-server of the card's own, on standard input and output.
import { messageOf } from '../../failure.ts';
import { onMachine } from '../../machines/link.ts';
import type { Agent, AgentHost, AgentSpec } from '../agent.ts';
import { ChatAgent } from '../chat/chat-agent.ts';
import type { JsonProcess } from '../chat/process.ts';
import { NotTrusted, repositoriesOf, trustQuestion } from '../chat/trust.ts';
import { fieldsOf, stringOf, type Fields } from '../json.ts';
import type { Answer } from '../prompt.ts';
import type { Ask } from '../signals.ts';
import { teach } from '../skills.ts';
import { CodexStream } from './chat-stream.ts';
import { codexHome, CodexLaunch } from './launch.ts';
import { Rpc } from './rpc.ts';
import { leftAnswer } from './turns.ts';
import { unattended } from './unattended.ts';

const UNWANTED = ['turn/diff/updated', 'item/reasoning/summaryTextDelta', 'item/reasoning/textDelta'];
/** The app-server has no commands. These stand for those of Codex's terminal interface. */
const COMMANDS = [
  { name: 'clear', about: 'Start a new conversation' },
  { name: 'compact', about: 'Summarise the conversation, to make room' },
  { name: 'model', about: 'Show the model, or use the one named' },
  { name: 'plan', about: 'Turn plan mode on or off; with a task, plan that' },
  { name: 'review', about: 'Review the uncommitted changes, or what you name' },
];

class CodexChat extends ChatAgent {
  #process: JsonProcess | undefined;
  readonly #server = new Rpc((message) => this.#process?.send(message));
  readonly #stream = new CodexStream(this.chat, this.#server, (ask, answer) => this.#answerLeft(ask, answer));
  #settings: Fields = {};
  #model: string | undefined;
  #effort: unknown;
  #isPlanning = false;

  constructor(
    spec: AgentSpec,
    host: AgentHost,
    private readonly launch: CodexLaunch,
    private readonly resumed: string | undefined,
  ) {
    super(spec, host);
    this.chat.learn({ commands: COMMANDS });
  }

  protected async start(): Promise<void> {
    const { args, apiKey } = await unattended(this.host, this.launch.dir);
    this.#process = this.spawn('codex', ['app-server', ...args, ...this.launch.configArgs]);
    this.#process.lines.on((line) => this.#server.receive(line));
    void this.#process.exited.then(() => this.#server.end());
    await this.#server.introduce(UNWANTED);
    if (apiKey) await this.#server.call('account/login/start', { type: 'apiKey', apiKey });
    this.#settings = this.launch.threadSettings(await this.#trustedConfig());
    try {
      if (this.resumed) return await this.#openThread('thread/resume', { threadId: this.resumed, excludeTurns: true });
    } catch (error) {
      if (!this.spec.session || !/no rollout found/i.test(messageOf(error))) throw error;
      // A conversation that was just cleared has nothing to lose.
      if (this.chat.facts.usage?.tokens)
        this.chat.transcript.remark('Codex no longer has the conversation above, so this is a new one.', true);
      this.chat.learn({ usage: {} });
    }
    await this.#openThread('thread/start');
  }

  protected async startTurn(text: string, author: 'user' | 'message'): Promise<void> {
    this.#stream.expect();
    const [, command, rest = ''] = (author === 'user' && /^\/([a-z-]+)(?:\s+(.*))?$/s.exec(text.trim())) || [];
    if (command) await this.#run(command, rest);
    else await this.#call('turn/start', { input: [{ type: 'text', text }] });
  }

  protected stopTurn(): void {
    this.#stream.interrupt();
  }

  #call(method: string, params: Fields = {}): Promise<Fields> {
    return this.#server.call(method, { threadId: this.#stream.threadId, ...params });
  }

  /** Left to itself, the app-server trusts any folder in which it is allowed to write. */
  async #trustedConfig(): Promise<Fields> {
    const read = async () => fieldsOf((await this.#server.call('config/read', { cwd: this.launch.dir })).config);
    const config = await read();
    const { files, name } = this.host.machine;
    const dir = await files.realPath(this.launch.dir);
    const folders = [this.launch.dir, dir, ...(await repositoriesOf(files, dir))];
    if (folders.some((folder) => fieldsOf(fieldsOf(config.projects)[folder]).trust_level)) return config;
    if (!(await this.chat.confirm(trustQuestion(dir + onMachine(name), 'Codex')))) throw new NotTrusted();
    const value = { [folders.at(-1) ?? dir]: { trust_level: 'trusted' } };
    await this.#server.call('config/value/write', { keyPath: 'projects', value, mergeStrategy: 'upsert' });
    return read();
  }

  async #openThread(method: string, params: Fields = {}): Promise<void> {
    const opened = await this.#server.call(method, { ...this.#settings, ...params });
    this.#stream.follow(opened);
    this.#model = stringOf(opened.model);
    this.#effort = opened.reasoningEffort;
    this.#isPlanning = fieldsOf(opened.collaborationMode).mode === 'plan';
  }

  async #run(command: string, rest: string): Promise<void> {
    const { chat } = this;
    if (command === 'compact') return void (await this.#call('thread/compact/start'));
    if (command === 'review') {
      const target = rest ? { type: 'custom', instructions: rest } : { type: 'uncommittedChanges' };
      return void (await this.#call('review/start', { target }));
    }
    if (command === 'clear' || command === 'new') {
      const left = { threadId: this.#stream.threadId };
      await this.#openThread('thread/start', { model: this.#model });
      await this.#server.attempt('thread/backgroundTerminals/clean', left);
      void this.#server.attempt('thread/unsubscribe', left);
      chat.signals.emit({ kind: 'tasks', tasks: [] });
      chat.learn({ session: this.#stream.threadId });
      chat.clear();
    } else if (command === 'plan') {
      await this.#plan(rest !== '' || !this.#isPlanning);
      if (rest) return this.startTurn(rest, 'message');
    } else if (command === 'model') {
      if (rest) await this.#call('thread/settings/update', { model: rest });
      this.#model = rest || this.#model;
      chat.transcript.remark(`The model is ${this.#model ?? 'unknown'}`);
    } else {
      const known = COMMANDS.map(({ name }) => `/${name}`).join(', ');
      chat.transcript.remark(`There is no /${command} in a chat with Codex. It has ${known}.`, true);
    }
    chat.stopQuietly();
  }

  async #plan(isOn: boolean): Promise<void> {
    const settings = { model: this.#model, reasoning_effort: this.#effort, developer_instructions: null };
    await this.#call('thread/settings/update', { collaborationMode: { mode: isOn ? 'plan' : 'default', settings } });
    this.#isPlanning = isOn;
    this.chat.transcript.remark(`Plan mode is ${isOn ? 'on' : 'off'}`);
  }

  async #answerLeft(ask: Ask, answer: Answer): Promise<void> {
    if (ask.kind === 'plan' && answer.kind === 'allow') await this.#plan(false);
    const words = leftAnswer(ask, answer);
    if (words) this.sayNow(words);
  }
}

export async function open(spec: AgentSpec, host: AgentHost): Promise<Agent> {
  const launch = await CodexLaunch.of(spec, host);
  const { resumed, firstPrompt } = launch.forChat();
  if (!host.home.isTemporary) await teach(host, codexHome(host));
  return new CodexChat(spec, host, launch, resumed).open(firstPrompt);
}
