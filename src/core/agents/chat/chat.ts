// What a driver has learnt from its program: the meeting point of a stream's reader and the agent.
import { Emitter } from '../../events.ts';
import type { Permissions, Usage } from '../agent.ts';
import type { Answer } from '../prompt.ts';
import type { Ask, Signal, Stop } from '../signals.ts';
import { Allowances } from './allowances.ts';
import { Transcript } from './transcript.ts';

export interface Command {
  readonly name: string;
  readonly about: string;
}

interface Facts {
  readonly session?: string;
  readonly permissions?: Permissions;
  readonly usage?: Usage;
  readonly commands?: readonly Command[];
}

type Responder = (answer: Answer) => Promise<void> | void;

export class Chat {
  readonly transcript = new Transcript();
  readonly signals = new Emitter<Signal>();
  readonly learnt = new Emitter<Facts>();
  readonly allowances = new Allowances();
  facts: Facts = {};
  readonly #open = new Map<string, { ask: Ask; respond: Responder }>();

  learn(facts: Facts): void {
    this.facts = { ...this.facts, ...facts };
    this.learnt.emit(facts);
  }

  ask(ask: Ask, respond: Responder): void {
    if (this.allowances.covers(ask)) return void respond({ kind: 'allow' });
    this.#open.set(ask.id, { ask, respond });
    this.signals.emit({ kind: 'asks', ask });
  }

  /** Asks before the program does anything. */
  confirm(text: string, actions?: readonly string[]): Promise<boolean> {
    const ask = { id: crypto.randomUUID(), kind: 'dialog', text, actions, isAnswerable: true } as const;
    return new Promise((resolve) => this.ask(ask, ({ kind }) => resolve(kind === 'allow')));
  }

  async respond(id: string, answer: Answer): Promise<void> {
    await this.#open.get(id)?.respond(answer);
    this.#open.delete(id);
  }

  withdraw(id: string): void {
    if (this.#open.delete(id)) this.signals.emit({ kind: 'settled', id });
  }

  /** Ends a turn. `respond` takes the answer to the question that it leaves open. */
  stop(stop: Stop, respond?: Responder): void {
    if (stop.error !== undefined) this.transcript.remark(stop.error, true);
    else if (stop.interrupted) this.transcript.remark('Interrupted');
    for (const [id, { ask }] of this.#open) if (ask.from === undefined) this.#open.delete(id);
    if (stop.question && respond) this.#open.set(stop.question.id, { ask: stop.question, respond });
    this.signals.emit(stop);
  }

  /** Ends a turn that only ran a command of the user's, which is no news to them. */
  stopQuietly(): void {
    this.signals.emit({ kind: 'stop', interrupted: true });
  }

  clear(): void {
    this.transcript.clear();
    this.allowances.clear();
    this.learn({ usage: {} });
    this.transcript.remark('New conversation');
  }
}
