// The `whatsapp` channel of bindings: a chat's messages go to an agent, and its answers go back under the sending lock.
import { conversationOf } from '../../core/bindings/binding.ts';
import type { Bindings } from '../../core/bindings/bindings.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import { oneLine, quoted } from '../../core/text.ts';
import type { WhatsAppCard } from '../../core/whatsapp.ts';
import { Account, type Parts } from './account.ts';
import type { Backlog } from './backlog.ts';
import type { Message } from './page-api.ts';
import { taskText } from './words.ts';

/** For one chat. Each costs an agent's turn, and anybody in that chat can write. */
const MOST_WAITING = 20;

export class Channel {
  /** By conversation, the message that is being answered and those behind it. */
  readonly #lines = new Map<string, Message[]>();
  readonly #startedAt = Date.now();

  constructor(
    private readonly parts: Parts,
    private readonly bindings: Bindings,
    private readonly backlog: Backlog,
  ) {}

  isBound({ id }: WhatsAppCard): boolean {
    return this.#chatsOf(id).length > 0;
  }

  /** These are the portals that are listened to. */
  follow(cards: readonly WhatsAppCard[]): void {
    const conversations = cards.flatMap(({ id }) => this.#chatsOf(id).map(conversationOf));
    this.backlog.follow(conversations).catch(this.parts.core.journal.report);
  }

  /** Takes what came while Octopus or its browser was stopped. */
  async catchUp(card: WhatsAppCard, account: Account, signal: AbortSignal): Promise<void> {
    for (const chat of this.#chatsOf(card.id)) {
      const since = this.backlog.since(conversationOf(chat));
      const { messages } = await account.ask('find', { chatId: chat.id, since, limit: MOST_WAITING });
      for (const message of messages) this.take(card, message, signal);
    }
  }

  /** Only other people's messages are taken, so a reply never starts another. */
  take(card: WhatsAppCard, message: Message, signal: AbortSignal): void {
    const conversation = conversationOf({ portal: card.id, id: message.chatId });
    if (message.fromMe || !message.text || !this.backlog.isOpen(conversation, message)) return;
    const line = this.#lines.get(conversation) ?? [];
    this.#lines.set(conversation, line);
    if (line.some(({ id }) => id === message.id)) return;
    if (line.length >= MOST_WAITING) this.#report(message, `${MOST_WAITING} are waiting already.`);
    else if (line.push(message) === 1) void this.#work(card, conversation, line, signal);
  }

  async #work(card: WhatsAppCard, conversation: string, line: Message[], signal: AbortSignal): Promise<void> {
    for (let message; (message = line[0]); line.shift()) {
      const first = message;
      await this.#answer(card, conversation, first, signal).catch((error: unknown) => {
        if (!signal.aborted) this.#report(first, messageOf(error));
      });
    }
  }

  async #answer(card: WhatsAppCard, conversation: string, message: Message, signal: AbortSignal): Promise<void> {
    const { canvas, settings, jobs } = this.parts.core;
    signal.throwIfAborted();
    const account = new Account(this.parts, card.id, card, signal);
    await this.backlog.take(conversation, message);
    if (await this.#wasAnswered(message, account)) return;
    // With the limit spent no agent is started, which also ends an exchange with another program.
    account.checkSending();
    const { workspace } = canvas.locate(card.id)!;
    const text = taskText(message, settings.of(workspace).language);
    const { run, answer } = await this.bindings.deliver({ channel: 'whatsapp', conversation, text }, { signal });
    if (!answer?.trim()) throw new Failure('failed', `Run ${run.id} ended with no answer.`);
    // The agent's card may be gone by now, so it is the portal that asks.
    const stdin = answer.trim();
    const { ending } = await jobs.submit(
      {
        workspace: workspace.id,
        caller: card.id,
        call: { args: ['whatsapp', 'answer', message.chatId], stdin, cwd: workspace.dir, cards: [] },
        summary: `The reply of run ${run.id}`,
        needs: account.needsToSend(await account.chat(message.chatId, 'write'), stdin),
      },
      { timeoutMs: Infinity, signal, print() {}, ifLost() {} },
    );
    if (ending && ending.outcome !== 'exited' && !ending.message?.startsWith('The user denied'))
      throw new Failure('failed', ending.message ?? 'Its reply was not sent.');
  }

  /** By the user, on their phone, while Octopus was stopped. */
  async #wasAnswered({ id, chatId, at }: Message, account: Account): Promise<boolean> {
    const until = this.#startedAt;
    if (at >= until) return false;
    const { messages } = await account.ask('find', { chatId, since: at, until, limit: MOST_WAITING });
    return messages.findLastIndex(({ fromMe }) => fromMe) > messages.findIndex((one) => one.id === id);
  }

  #chatsOf(portal: string) {
    return this.bindings.all.flatMap(({ chat }) => (chat?.portal === portal ? chat : []));
  }

  #report({ chat }: Message, why: string): void {
    this.parts.core.journal.report(`A WhatsApp message in ${quoted(oneLine(chat))} may have no reply. ${why}`);
  }
}
