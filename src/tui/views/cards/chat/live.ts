import type { Agent } from '../../../../core/agents/agent.ts';
import type { Answer } from '../../../../core/agents/prompt.ts';
import { Owner } from '../../../../core/events.ts';
import type { View } from '../../../view.ts';
import { Asking } from './asking.ts';
import type { Log, Sheets } from './log.ts';
import { Redraws } from './redraws.ts';
import { Turns } from './turns.ts';

/** Keeps a chat's log and prompt up with its agent, which is another one after a reconnect. */
export class Live {
  readonly redraws: Redraws;
  readonly turns = new Turns();
  sheets: Sheets | undefined;
  agent: Agent | undefined;
  /** Set only once it has been drawn, so that no key goes to a prompt that nobody has seen. */
  asking: Asking | undefined;
  readonly #owner = new Owner();
  readonly #listening = new Owner();
  #hasChanged = false;

  constructor(
    private readonly view: View,
    readonly card: string,
    private readonly log: Log,
  ) {
    this.redraws = new Redraws(() => view.changed.emit());
    this.#owner.own(
      view.core.cards.changed.on((id) => id === card && this.redraws.soon()),
      ...[this.redraws, this.#listening].map((part) => () => part.dispose()),
    );
    void view.attempt(async () => (this.sheets = await import('./entry-sheet.ts')));
  }

  get hasEnded(): boolean {
    const { cards } = this.view.core;
    return cards.program(this.card)?.agent?.state === 'exited' || cards.failure(this.card) !== undefined;
  }

  get isBusy(): boolean {
    return this.agent?.state === 'working' || this.agent?.state === 'waiting';
  }

  catchUp(): void {
    const agent = this.view.core.cards.program(this.card)?.agent ?? this.agent;
    if (agent !== this.agent || !this.asking?.shows(agent?.prompt)) this.asking = undefined;
    if (agent?.conversation && agent !== this.agent) {
      this.#listening.dispose();
      this.#listening.own(
        agent.changed.on(() => this.redraws.soon()),
        agent.conversation.changed.on(() => {
          this.#hasChanged = true;
          this.redraws.soon();
        }),
      );
      [this.agent, this.#hasChanged] = [agent, true];
    }
    if (this.#hasChanged) this.log.show(this.agent!.conversation!.entries);
    this.#hasChanged = false;
  }

  willDraw(): void {
    this.catchUp();
    const { agent, view, sheets } = this;
    const prompt = agent?.prompt;
    if (!prompt || !sheets || this.asking) return;
    const give = (answer: Answer) => {
      void view.attempt(() => agent.answer(prompt.id, answer));
      this.log.reader.scroll('End');
    };
    this.asking = new Asking(view, prompt, sheets, give, view.core.cards.alwaysFor(this.card));
    this.turns.shown(performance.now());
  }

  dispose(): void {
    this.#owner.dispose();
  }
}
