// Answers in the user's place: yes to what a card's `allow` covers and, where no user is there, no to all the rest.
import type { Agent } from '../agents/agent.ts';
import type { Prompt } from '../agents/prompt.ts';
import { isTerminalCard, type Card } from '../canvas/model.ts';
import { Emitter, Owner, type Dispose } from '../events.ts';
import { Failure } from '../failure.ts';
import type { Home } from '../home.ts';
import type { Need } from '../operations/job.ts';
import type { Outbox } from '../operations/outbox.ts';
import type { Requests, RequestServices } from '../operations/requests.ts';
import { quoted } from '../text.ts';
import { actionOf, allowLine, allows, fromFolder, headOf, ruleFor } from './allow.ts';

/** A dialog that is only read off a screen may turn out to be none. */
const DIALOG_MS = 5000;

export interface Refusal {
  /** The name of the team's card that asked, or whose helper did. */
  readonly card: string;
  readonly action: string;
  /** The line for that card in the team file that would allow it, if one can. */
  readonly line?: string;
}

export const remedyFor = ({ card, line }: Refusal): string =>
  line ? `To allow it, give ${quoted(card)} this line in the team file: ${line}` : 'Nobody is there to answer.';

type Services = RequestServices & { readonly home: Home; readonly outbox: Outbox; readonly requests: Requests };

export class Approver {
  readonly refused = new Emitter<Refusal>();
  readonly #answered = new WeakMap<Agent, string>();

  constructor(private readonly services: Services) {}

  start(): Dispose {
    const { cards, outbox, home, journal } = this.services;
    const owner = new Owner();
    owner.own(cards.changed.on((card) => this.#answer(card)));
    const dropUnsent = () => outbox.stuck().forEach(({ letter }) => void letter.drop().catch(journal.report));
    if (home.isTemporary) owner.own(outbox.changed.on(dropUnsent));
    return () => owner.dispose();
  }

  /** The needs that are left for the user. Throws if there are some, and no user. */
  sift(caller: Card, needs: readonly Need[]): Need[] {
    const left = needs.filter((need) => this.#uncovered(caller, [actionOf(need)], headOf(need)).length > 0);
    if (left.length === 0 || !this.services.home.isTemporary) return left;
    const refusal = this.#refuse(
      caller,
      left.flatMap((need) => this.#uncovered(caller, [actionOf(need)], headOf(need))),
    );
    throw new Failure('refused', `This needs the user's approval, and nobody is there. ${remedyFor(refusal)}`);
  }

  /** A helper or recruit may do what the card that it descends from may, and no more. */
  #root(card: Card): Card {
    const parent = this.services.canvas.card(card.recruiter ?? '');
    return parent && !('allow' in card && card.allow) ? this.#root(parent) : card;
  }

  #rules(card: Card): readonly string[] {
    const root = this.#root(card);
    return (isTerminalCard(root) && root.allow) || [];
  }

  /** Only rules that start with `head` count. */
  #uncovered(card: Card, actions: readonly string[], head = ''): string[] {
    const rules = this.#rules(card).filter((rule) => rule.startsWith(head));
    const shown = (action: string) => (isTerminalCard(card) ? fromFolder(card.dir, action) : action);
    return actions.filter((one) => !rules.some((rule) => allows(rule, shown(one)) || allows(rule, one))).map(shown);
  }

  #refuse(card: Card, actions: readonly string[], line?: string | null): Refusal {
    const rules = actions.map((action) => ruleFor(action, this.services.home.root));
    if (line === undefined) line = allowLine([...new Set([...this.#rules(card), ...rules])]);
    const refusal = { card: this.#root(card).name, action: actions.join('\n'), ...(line && { line }) };
    this.refused.emit(refusal);
    return refusal;
  }

  #answer(id: string): void {
    const { canvas, cards, home } = this.services;
    const [card, agent] = [canvas.card(id), cards.program(id)?.agent];
    const prompt = agent?.prompt;
    if (!card || !agent || !prompt) return;
    const key = `${prompt.id} ${prompt.isAnswerable}`;
    if (this.#answered.get(agent) === key) return;
    this.#answered.set(agent, key);
    if (!prompt.isAnswerable) {
      if (home.isTemporary) setTimeout(() => this.#giveUp(card, agent, prompt), DIALOG_MS).unref();
      return;
    }
    const actions = prompt.actions ?? (prompt.kind === 'permission' ? [prompt.text] : undefined);
    const left = actions && this.#uncovered(card, actions);
    // An answer fails only if the prompt has gone meanwhile.
    if (left?.length === 0) return void agent.answer(prompt.id, { kind: 'allow' }).catch(() => {});
    if (!home.isTemporary) return;
    const refusal = left
      ? this.#refuse(card, left)
      : prompt.kind === 'plan'
        ? this.#refuse(card, ['carry out a plan'], 'permissions: workspace-write')
        : this.#refuse(card, [`ask: ${prompt.text}`], null);
    const reason = `${remedyFor(refusal)} Go on without it, or report a failure with "octo done --failed".`;
    agent.answer(prompt.id, { kind: 'deny', reason }).catch(() => {});
  }

  /** Only its own pane could take the answer, so what it was asked to do would wait for ever. */
  #giveUp(card: Card, agent: Agent, { id, text }: Prompt): void {
    const { requests, journal } = this.services;
    if (agent.prompt?.id !== id || agent.prompt.isAnswerable || agent.state !== 'waiting') return;
    this.#refuse(card, [`ask: ${text}`], null);
    const why = `${quoted(card.name)} waits at a dialog, and nobody is there to answer: ${text}`;
    for (const request of requests.open().filter(({ to }) => to === card.id))
      requests.end(request, 'failed', why).catch(journal.report);
    agent.close().catch(journal.report);
  }
}
