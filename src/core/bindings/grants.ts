// "Always", as an answer to what a bound agent asks. It reaches as far as the binding's approval scope.
import type { Always } from '../agents/prompt.ts';
import { isTerminalCard } from '../canvas/model.ts';
import type { Core } from '../core.ts';
import { Owner, type Dispose } from '../events.ts';
import type { Run } from '../runs/run.ts';
import type { Records } from '../store/records.ts';
import { digestOf, scopeKey, type Binding, type Grant, type Message } from './binding.ts';

interface Reach {
  readonly binding: Binding;
  /** Undefined for one message, whose grants are `own`. */
  readonly key: string | undefined;
  readonly own: Set<string>;
  answered?: string;
}

export class Grants {
  /** By run. After a restart, a message that was under way asks about everything. */
  readonly #reaches = new Map<number, Reach>();

  constructor(
    private readonly records: Records<Grant>,
    private readonly core: Core,
  ) {}

  start(): Dispose {
    const { cards, runs } = this.core;
    const owner = new Owner();
    const { alwaysFor } = cards;
    cards.alwaysFor = (card) => this.#offer(card) ?? alwaysFor(card);
    owner.own(
      cards.changed.on((card) => this.#answer(card)),
      runs.finished.on((run) => this.#leave(run)),
    );
    return () => owner.dispose();
  }

  cover(run: Run, binding: Binding, message: Message): void {
    this.#reaches.set(run.id, { binding, key: scopeKey(binding.approvalScope, binding, message), own: new Set() });
    this.#answer(run.card ?? '');
  }

  of({ id }: Binding): Grant[] {
    return this.records.all().filter(({ binding }) => binding === id);
  }

  async withdraw(binding: Binding): Promise<void> {
    for (const [run, reach] of this.#reaches) if (reach.binding.id === binding.id) this.#reaches.delete(run);
    await Promise.all(this.of(binding).map(({ id }) => this.records.delete(id)));
  }

  #asked(card: string) {
    const { cards, runs } = this.core;
    const reach = this.#reaches.size > 0 ? this.#reaches.get(runs.of(card)?.id ?? 0) : undefined;
    const agent = reach && cards.program(card)?.agent;
    const prompt = agent?.prompt;
    if (!reach || !agent || prompt?.kind !== 'permission' || !prompt.isAnswerable || !prompt.actions?.length)
      return undefined;
    return { reach, actions: prompt.actions, id: prompt.id, allow: () => agent.answer(prompt.id, { kind: 'allow' }) };
  }

  #offer(card: string): Always | undefined {
    const asked = this.#asked(card);
    if (!asked) return undefined;
    const { binding, key, own } = asked.reach;
    const grant = (action: string) =>
      key
        ? this.records.put({ id: digestOf(key, action), binding: binding.id, action })
        : Promise.resolve(own.add(action));
    return {
      label: `Always, for this ${binding.approvalScope}`,
      async give() {
        asked.reach.answered = asked.id;
        await Promise.all(asked.actions.map(grant));
        await asked.allow();
      },
    };
  }

  #answer(card: string): void {
    const asked = this.#asked(card);
    if (!asked || asked.reach.answered === asked.id) return;
    const { reach, actions } = asked;
    const isGranted = (action: string) =>
      reach.key ? this.records.get(digestOf(reach.key, action)) : reach.own.has(action);
    if (!actions.every(isGranted)) return;
    reach.answered = asked.id;
    const { runs, journal } = this.core;
    void runs.ledger.change(runs.of(card)?.id ?? 0, {}, `Allowed by an earlier "always": ${actions.join(', ')}`);
    asked.allow().catch(journal.report);
  }

  /** An "always" on a shell's lock belongs to the card, whose next message may be beyond the scope. */
  #leave({ id, card }: Run): void {
    const { canvas, journal } = this.core;
    const binding = this.#reaches.get(id)?.binding;
    this.#reaches.delete(id);
    if (!binding || binding.approvalScope === 'agent' || binding.approvalScope === binding.memoryScope) return;
    for (const shell of canvas.locate(card ?? '')?.workspace.cards.filter(isTerminalCard) ?? []) {
      const grants = shell.grants.filter(({ agent }) => agent !== card);
      if (grants.length < shell.grants.length)
        canvas.changeCard<typeof shell>(shell.id, { grants }).catch(journal.report);
    }
  }
}
