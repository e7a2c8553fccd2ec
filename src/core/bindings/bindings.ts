import { isDeepStrictEqual } from 'node:util';
import type { Card, Workspace } from '../canvas/model.ts';
import { didYouMean, nameFrom, nameKey, unusedName } from '../canvas/names.ts';
import type { Core, OpenRecords } from '../core.ts';
import type { Events } from '../events.ts';
import { Failure } from '../failure.ts';
import { Limiter } from '../limiter.ts';
import type { Environment } from '../machines/machine.ts';
import type { Run } from '../runs/run.ts';
import type { Records } from '../store/records.ts';
import { quoted } from '../text.ts';
import {
  BINDING_FORMAT,
  byPrecedence,
  CONVERSATION_FORMAT,
  conversationOf,
  digestOf,
  GRANT_FORMAT,
  scopeKey,
} from './binding.ts';
import type { Binding, Conversation, Message } from './binding.ts';
import type { boundAgent } from './bound-agent.ts';
import { Grants } from './grants.ts';

/** Each is a running agent CLI. Beyond this, a quiet one is closed. */
const MOST_CONVERSATIONS = 16;

export interface Delivery {
  /** For the agent; by default, the server's. */
  readonly env?: Environment;
  /** These end the wait, and not the run. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly onStart?: (run: Run, binding: Binding) => void;
}

const idOf = (bindingId: string) => digestOf(nameKey(bindingId));
const termsOf = (binding: Binding) => ({
  ...binding,
  chat: binding.chat && conversationOf(binding.chat),
  bindingId: '',
  workspace: '',
  priority: 0,
  reason: null,
});

/** Routes each channel's messages to an agent, within the bounds that the user set. */
export class Bindings {
  readonly grants: Grants;
  readonly #records: Records<Binding>;
  readonly #conversations: Records<Conversation>;
  /** Two first messages of one conversation must not each make a card. */
  readonly #opening = new Limiter(1);

  constructor(
    open: OpenRecords,
    private readonly core: Core,
  ) {
    this.#records = open(BINDING_FORMAT);
    this.#conversations = open(CONVERSATION_FORMAT);
    this.grants = new Grants(open(GRANT_FORMAT), core);
  }

  get changed(): Events<unknown> {
    return this.#records.changed;
  }

  /** In their order of precedence. */
  get all(): Binding[] {
    return this.#records.all().sort(byPrecedence);
  }

  get(bindingId: string): Binding | undefined {
    return this.#records.get(idOf(bindingId));
  }

  /** The one that takes a channel's messages. */
  for(channel: Binding['channel'], conversation?: string): Binding | undefined {
    return this.all.find((one) => one.channel === channel && (!one.chat || conversationOf(one.chat) === conversation));
  }

  isInForce({ id, channel, chat }: Binding): boolean {
    if (chat && !this.core.canvas.card(chat.portal)) return false;
    return this.for(channel, chat && conversationOf(chat))?.id === id;
  }

  cardsOf({ id }: Binding): Card[] {
    const own = this.#conversations.all().filter(({ binding }) => binding === id);
    return own.flatMap(({ card }) => this.core.canvas.card(card) ?? []);
  }

  /** A change to anything but its priority and reason ends its conversations, and withdraws its standing approvals. */
  async set(fields: Omit<Binding, 'id'>, env: Environment): Promise<{ binding: Binding; notes: string[] }> {
    const given = { ...fields, id: idOf(fields.bindingId) };
    const { name, notes } = (await import('./bound-agent.ts')).boundAgent(given, env, this.core);
    const [binding, before] = [{ ...given, agentId: name }, this.#records.get(given.id)];
    await this.#opening.run(async () => {
      if (before && !isDeepStrictEqual(termsOf(before), termsOf(binding))) await this.#forget(before);
      await this.#records.put(binding);
    });
    return { binding, notes };
  }

  async remove(bindingId: string): Promise<Binding> {
    const binding = this.get(bindingId);
    const near = didYouMean(
      bindingId,
      this.all.map((one) => one.bindingId),
    );
    if (!binding) throw new Failure('failed', `There is no binding ${quoted(bindingId)}.${near}`);
    await this.#opening.run(async () => {
      await this.#forget(binding);
      await this.#records.delete(binding.id);
    });
    return binding;
  }

  /**
   * Gives a channel's message to its agent, and waits. `answer` is set if the agent finished; `run` says why not.
   * The messages of one conversation are taken one at a time, in order.
   */
  async deliver(message: Message, delivery: Delivery = {}): Promise<{ binding: Binding; run: Run; answer?: string }> {
    const { runs, canvas, cards } = this.core;
    const { env = cards.serverEnv, onStart, ...wait } = delivery;
    const { binding, started } = await this.#opening.run(async () => {
      const binding = this.for(message.channel, message.conversation);
      if (!binding) throw new Failure('failed', `No agent is bound to the channel ${message.channel}.`);
      const bound = (await import('./bound-agent.ts')).boundAgent(binding, env, this.core);
      const workspace = canvas.workspace(binding.workspace) ?? canvas.workspaceAt(binding.workspacePath);
      const name = nameFrom(`${bound.name} (${[message.channel, message.user].join(' ').trim()})`, 'Agent');
      const [key, task] = [scopeKey(binding.memoryScope, binding, message), { text: message.text }];
      const started = key
        ? await runs.start(
            await this.#cardFor({ key, user: message.user }, binding, { ...bound, name }, workspace, env),
            task,
          )
        : await runs.spawn({ ...bound.fields, name, workspace, env }, task);
      this.grants.cover(started, binding, message);
      await runs.ledger.change(
        started.id,
        {},
        `It came by ${message.channel}${message.user ? `, from ${quoted(message.user)}` : ''}: ${whyBound(binding)}`,
      );
      return { binding, started };
    });
    onStart?.(started, binding);
    const run = await runs.ended(started.id, wait);
    return { binding, run, answer: run.result?.status === 'done' ? run.result.text : undefined };
  }

  async #cardFor(
    { key, user }: { key: string; user?: string },
    binding: Binding,
    bound: ReturnType<typeof boundAgent>,
    workspace: Workspace,
    env: Environment,
  ) {
    const { canvas, cards } = this.core;
    const { driver, command, tools, permissions } = bound.fields.agent;
    // A conversation is shared only by messages that are held to the same bounds.
    const id = digestOf(key, driver, command, tools, permissions);
    let card = canvas.card(this.#conversations.get(id)?.card ?? '');
    if (card && cards.state(card.id) === 'exited') await cards.reconnect(card.id);
    if (!card) {
      await this.#makeRoom();
      const name = unusedName(bound.name, (canvas.workspace(workspace.id) ?? workspace).cards);
      card = await cards.create(workspace, { ...bound.fields, kind: 'agent', name, isMaestro: false }, env);
    }
    await this.#conversations.put({ id, binding: binding.id, card: card.id, user, usedAt: Date.now() });
    return card;
  }

  async #makeRoom(): Promise<void> {
    const { canvas, runs } = this.core;
    await this.#close(this.#conversations.all().filter(({ card }) => !canvas.card(card)));
    const all = this.#conversations.all();
    if (all.length < MOST_CONVERSATIONS) return;
    // Whoever has the most gives one up, so that one user cannot push out everybody else's.
    const held = ({ user }: Conversation) => all.filter((one) => one.user === user).length;
    const quiet = all.toSorted((a, b) => held(b) - held(a) || a.usedAt - b.usedAt).find(({ card }) => !runs.of(card));
    if (!quiet)
      throw new Failure('unavailable', `All ${MOST_CONVERSATIONS} conversations are at work. Try again soon.`);
    await this.#close([quiet]);
  }

  async #forget(binding: Binding): Promise<void> {
    await this.grants.withdraw(binding);
    await this.#close(this.#conversations.all().filter((one) => one.binding === binding.id));
  }

  async #close(conversations: readonly Conversation[]): Promise<void> {
    await Promise.all(
      conversations.map(({ id, card }) => this.core.cards.close(card).then(() => this.#conversations.delete(id))),
    );
  }
}

export const whyBound = ({ bindingId, priority, reason }: Binding): string =>
  `the binding ${quoted(bindingId)} has the highest priority, ${priority}${reason ? ` (${reason})` : ''}`;
