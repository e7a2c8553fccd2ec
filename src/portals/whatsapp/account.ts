// One caller's use of one WhatsApp portal. Whatever reaches the page goes through here, and so through the opt-in.
import type { Card } from '../../core/canvas/model.ts';
import type { Core } from '../../core/core.ts';
import { Failure, messageOf, UnknownOutcome } from '../../core/failure.ts';
import type { Need } from '../../core/operations/job.ts';
import { quoted } from '../../core/text.ts';
import { isWhatsApp, OPT_IN, SENDING, sendLockOf, type WhatsAppCard } from '../../core/whatsapp.ts';
import type { Portals } from '../browser/portals.ts';
import type { Allowance } from './allowance.ts';
import { chatLabel, chatNamed } from './chats.ts';
import type { Chat, Condition, Outgoing, PageApi } from './page-api.ts';

const LOADING_MS = 45_000;
const ANSWER_MS = 60_000;
/** WhatsApp's own limit. */
export const MOST_CHARACTERS = 65_536;

export interface Parts {
  readonly core: Core;
  readonly portals: Portals;
  readonly allowance: Allowance;
}

type Reading = Exclude<keyof PageApi, 'send' | 'signInCode' | 'condition'>;

export function conditionText(condition: Condition): string {
  switch (condition.state) {
    case 'ready':
      return 'ready';
    case 'sign-in-needed':
      return 'sign-in needed: the user must scan the QR code on its card';
    case 'loading':
      return `not ready after ${LOADING_MS / 1000} s: it is still loading, or WhatsApp has changed and its page no longer offers what Octopus needs`;
    case 'unsupported':
      return `unsupported: its page no longer offers what Octopus needs (${condition.missing.join(', ')})`;
  }
}

export class Account {
  /** `caller` is null for the user, and the portal itself for its bindings and subscriptions. */
  constructor(
    private readonly parts: Parts,
    private readonly id: string,
    private readonly caller: Card | null,
    private readonly signal?: AbortSignal,
  ) {
    this.admit();
  }

  /** Gives the card as it is now, if the caller may still use it. */
  admit(): WhatsAppCard {
    const { canvas } = this.parts.core;
    const { caller, id } = this;
    const card = canvas.card(id);
    if (!isWhatsApp(card) || (caller && caller.id !== id && !canvas.reaches(caller.id, id)))
      throw new Failure('refused', 'The WhatsApp portal was closed, or its cable was cut.');
    if (!caller || card.isShared) return card;
    throw this.#finalRefusal(`The user has not turned on "${OPT_IN}" for ${quoted(card.name)}.`);
  }

  condition(): Promise<Condition> {
    return this.parts.portals.whatsAppCondition(this.admit(), LOADING_MS, this.signal);
  }

  /** Whoever scans it links their own phone, so it is for the user alone. */
  async signInCode(): Promise<string> {
    const condition = await this.condition();
    const card = this.admit();
    const code = await this.parts.portals.askWhatsApp(card, 'signInCode', [], { timeoutMs: ANSWER_MS });
    if (code) return code;
    const why = condition.state === 'sign-in-needed' ? 'still being made' : conditionText(condition);
    throw new Failure('failed', `${quoted(card.name)} has no QR code: it is ${why}.`);
  }

  async ask<Name extends Reading>(name: Name, ...args: Parameters<PageApi[Name]>) {
    await this.#ready();
    const limits = { timeoutMs: ANSWER_MS, signal: this.signal };
    const result = await this.parts.portals.askWhatsApp(this.admit(), name, args, limits);
    // The user may have changed their mind while it waited.
    this.admit();
    return result;
  }

  async chat(text: string, purpose: 'read' | 'write'): Promise<Chat> {
    return chatNamed(await this.ask('chats'), text, purpose);
  }

  async messageIn(chat: Chat, id: string) {
    const message = await this.ask('message', id);
    if (message.chatId === chat.id) return message;
    throw new Failure('failed', `The message ${id} is not in the chat ${chatLabel(chat)}.`);
  }

  /** Throws if nothing could be sent now, whatever the user answered. */
  checkSending(): void {
    const card = this.admit();
    if (this.caller && sendLockOf(card) === 'blocked')
      throw this.#finalRefusal(`The user has blocked sending on ${quoted(card.name)}.`);
    this.parts.allowance.check();
  }

  /** `about` is what goes with the text, such as the message that it replies to. */
  needsToSend(chat: Pick<Chat, 'id' | 'name' | 'isGroup'>, text: string, about?: string): Need[] {
    const card = this.admit();
    const to = `To ${chat.isGroup ? 'the group ' : ''}${chatLabel(chat)}`;
    const need = { target: card.name, reason: `Asked to ${SENDING}`, text: `${to}:\n${text}`, about };
    return sendLockOf(card) === 'free' ? [] : [need];
  }

  /** Gives the message's id. It is tried once, and takes no signal: an interrupted send would be an unknown one. */
  async send(outgoing: Outgoing): Promise<string> {
    await this.#ready();
    this.checkSending();
    const card = this.admit();
    await this.parts.allowance.spend();
    try {
      return await this.parts.portals.askWhatsApp(card, 'send', [outgoing], { timeoutMs: ANSWER_MS });
    } catch (error) {
      throw new UnknownOutcome(`the message may or may not have gone out (${messageOf(error).replace(/\.$/, '')})`);
    }
  }

  #finalRefusal(why: string): Failure {
    const { canvas, settings } = this.parts.core;
    return new Failure('refused', `${why} ${settings.phrases(canvas.locate(this.id)?.workspace).finalRefusal}`);
  }

  async #ready(): Promise<void> {
    const condition = await this.condition();
    if (condition.state === 'ready') return;
    const kind = condition.state === 'sign-in-needed' ? 'failed' : 'unavailable';
    throw new Failure(kind, `${quoted(this.admit().name)}: ${conditionText(condition)}.`);
  }
}
