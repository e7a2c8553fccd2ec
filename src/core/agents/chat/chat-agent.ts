import path from 'node:path';
import { Emitter } from '../../events.ts';
import { Failure, messageOf } from '../../failure.ts';
import { NEW_TERMINAL_SIZE, Terminal } from '../../terminal/terminal.ts';
import type { AgentHost, AgentSpec, Delivery, Message, Permissions, TurnEnd } from '../agent.ts';
import type { Conversation } from '../conversation.ts';
import { asLines } from '../messages.ts';
import type { Always, Answer } from '../prompt.ts';
import type { Ask } from '../signals.ts';
import { TrackedAgent } from '../tracked-agent.ts';
import { Tracker } from '../tracker.ts';
import { allowanceLabel } from './allowances.ts';
import { Chat } from './chat.ts';
import { PlainText } from './plain-text.ts';
import { JsonProcess, type Exit } from './process.ts';
import { TranscriptFile } from './transcript-file.ts';
import { NotTrusted } from './trust.ts';

const MOST_QUEUED = 20;
/** The terminal is only read, and the conversation has the rest. */
const TERMINAL_LINES = 2000;
const REPRINTED_ENTRIES = 200;
const HUNG_UP = 129;

/** What the chat drivers share: the conversation, its turns one at a time, and the life of the program. */
export abstract class ChatAgent extends TrackedAgent {
  readonly terminal: Terminal;
  readonly conversation: Conversation;
  protected readonly chat = new Chat();
  readonly #text: PlainText;
  readonly #queued: string[] = [];
  readonly #shown = new Emitter();
  #process: JsonProcess | undefined;
  /** Why we ended the program, which its exit would not say. */
  #failure: Exit | undefined;
  #isClosed = false;

  constructor(
    protected readonly spec: AgentSpec,
    protected readonly host: AgentHost,
  ) {
    super(new Tracker(host.judge));
    const { chat } = this;
    this.conversation = {
      entries: chat.transcript.entries,
      queued: this.#queued,
      get commands() {
        return chat.facts.commands;
      },
      changed: this.#shown,
      say: (text) => this.#say(text),
      interrupt: () => this.#interrupt(),
    };
    this.#text = new PlainText(this.conversation, () => this.close());
    this.terminal = new Terminal(this.#text, NEW_TERMINAL_SIZE, TERMINAL_LINES);
    this.#keepTranscript();
    chat.signals.on((signal) => this.tracker.apply(signal));
    let printed: string | undefined;
    this.tracker.stepped.on(() => {
      const { prompt } = this;
      if (prompt && prompt.id !== printed) this.#text.showPrompt(prompt);
      printed = prompt?.id;
      this.#sendQueued();
    });
  }

  get permissions(): Permissions {
    return this.chat.facts.permissions ?? this.spec.permissions ?? 'read-only';
  }

  get session(): string | undefined {
    return this.chat.facts.session ?? this.spec.session;
  }

  get always(): Always | undefined {
    const { prompt, chat } = this;
    const label = prompt?.isAnswerable && allowanceLabel(prompt);
    if (!label) return undefined;
    const give = async () => {
      await this.answer(prompt.id, { kind: 'allow' });
      chat.allowances.add(prompt);
    };
    return { label, give };
  }

  /** Starts the program, without waiting for it. */
  open(firstPrompt: string | undefined): this {
    if (firstPrompt) this.#say(firstPrompt);
    this.tracker.apply({ kind: 'session', tellsPrompts: true });
    this.start().then(
      () => this.tracker.apply({ kind: 'ready' }),
      (error: unknown) => this.#fail({ code: error instanceof NotTrusted ? 0 : 1, errors: messageOf(error) }),
    );
    return this;
  }

  /** The stream tells all that hooks would. */
  hook(): void {}

  pulled(): void {}

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#process?.close();
    this.#end({ code: HUNG_UP, errors: '' });
  }

  /** Resolves when the program will take a turn. */
  protected abstract start(): Promise<void>;
  /** Resolves when the program has taken the text. Only the user's own words may run commands or attach files. */
  protected abstract startTurn(text: string, author: 'user' | 'message'): Promise<void>;
  protected abstract stopTurn(): void;

  /** It takes the place of any that was started before. */
  protected spawn(program: string, args: readonly string[]): JsonProcess {
    if (this.#isClosed) throw new Error('The card was closed');
    void this.#process?.close();
    const started = (this.#process = new JsonProcess(this.host, program, args));
    void started.exited.then((exit) => this.#process === started && this.#end(this.#failure ?? exit));
    return started;
  }

  /** Starts a turn with the user's words, or with those that stand for their answer. */
  protected sayNow(text: string): void {
    this.#takeTurn(text, 'user').catch(() => {});
  }

  protected async send(message: Message, onReceipt: () => void): Promise<Delivery> {
    const text = await asLines(message, this.host);
    if (this.obstacle) return { outcome: 'postponed' };
    // The turn may be over before its start is answered.
    onReceipt();
    await this.#takeTurn(text, 'message');
    return { outcome: 'confirmed' };
  }

  protected override respond({ id }: Ask, answer: Answer): Promise<void> {
    return this.chat.respond(id, answer);
  }

  protected override explained(end: TurnEnd): TurnEnd {
    return this.#isClosed ? { ...end, cause: undefined } : end;
  }

  #keepTranscript(): void {
    const { transcript, learnt } = this.chat;
    const file = new TranscriptFile(path.join(this.host.recordDir, 'conversation.jsonl'), transcript);
    for (const entry of transcript.entries.slice(-REPRINTED_ENTRIES)) this.#text.show({ entry, before: undefined });
    this.chat.learn({ usage: (this.usage = file.usage ?? {}) });
    transcript.cleared.on(() => this.#text.clear());
    transcript.changed.on((change) => {
      this.#text.show(change);
      this.#shown.emit();
    });
    learnt.on(({ usage }) => {
      if (usage) this.usage = file.usage = usage;
      this.publish();
    });
  }

  #say(text: string): void {
    if (!text.trim()) return;
    if (this.state === 'exited') throw new Failure('failed', 'The agent has ended. Start it again with Reconnect.');
    if (this.#queued.length >= MOST_QUEUED)
      throw new Failure('failed', `${MOST_QUEUED} messages are queued. Wait for the turn to end, or interrupt it.`);
    // As in a terminal, this is how others know that the user has spoken.
    this.terminal.typed.emit('submit');
    this.#queued.push(text);
    this.#sendQueued();
    this.#shown.emit();
  }

  #sendQueued(): void {
    const { isReady, turn, asks } = this.tracker.status;
    const text = isReady && !turn && asks.length === 0 && !this.#isClosed ? this.#queued.shift() : undefined;
    if (text !== undefined) this.sayNow(text);
  }

  async #takeTurn(text: string, kind: 'user' | 'message'): Promise<void> {
    this.chat.transcript.put({ id: crypto.randomUUID(), kind, text });
    this.tracker.apply({ kind: 'prompt' });
    try {
      await this.startTurn(text, kind);
    } catch (error) {
      // If the program has ended, that says more.
      if (this.state !== 'exited') this.chat.stop({ kind: 'stop', error: messageOf(error) });
      throw error;
    }
  }

  #interrupt(): void {
    const { prompt } = this;
    if (this.tracker.status.turn) this.stopTurn();
    else if (prompt && prompt.kind !== 'dialog') this.answer(prompt.id, { kind: 'deny' }).catch(() => {});
  }

  #fail(failure: Exit): void {
    this.#failure = failure;
    if (this.#process) void this.#process.close();
    else this.#end(failure);
  }

  #end({ code, errors }: Exit): void {
    if (this.state === 'exited') return;
    const { transcript } = this.chat;
    transcript.settle();
    for (const text of this.#queued.splice(0)) transcript.remark(`Not sent: ${text}`, true);
    const why = this.#failure ? errors : `The agent ended with exit code ${code}.\n${errors}`;
    if (!this.#isClosed) transcript.remark(why.trim(), true);
    else if (this.tracker.status.turn) transcript.remark('Interrupted');
    this.tracker.apply({ kind: 'exit' });
    this.#text.exited.emit(code);
  }
}
