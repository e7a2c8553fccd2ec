// Passes on to the runs what happens to their cards: usage, stops, prompts, cut cables and closings.
import type { Agent, TurnEnd, Usage } from '../agents/agent.ts';
import { hasStopped, STOP_REASONS } from '../alerts/endings.ts';
import { disconnect } from '../canvas/edits.ts';
import { Owner, type Dispose } from '../events.ts';
import type { Course, RunServices } from './course.ts';
import type { Ledger } from './ledger.ts';
import { reportsCost } from './limits.ts';
import type { Run } from './run.ts';

const gain = (now: number | undefined, before: number | undefined) =>
  now !== undefined && before !== undefined && now > before ? now - before : undefined;
const plus = (total: number | undefined, more: number | undefined) => (more ? (total ?? 0) + more : total);

export function watchCards(
  ledger: Ledger,
  course: Course,
  { canvas, cards, requests, journal, home }: RunServices,
  budgetOf: (card: string) => Run | undefined,
): Dispose {
  const metered = new WeakMap<Agent, Usage>();
  const prompts = new WeakMap<Agent, string | undefined>();
  /** Runs that have ended the turn in which they asked the user. */
  const asked = new Set<number>();
  /** Helpers whose card has been made. */
  const housed = new Set<number>();

  /** Programs report a conversation's total. For one that is resumed, the first figure is only the starting point. */
  function meter(card: string, agent: Agent): void {
    const { tokens, costUsd } = agent.usage;
    const start = agent.session && !agent.conversation ? undefined : 0;
    const before = metered.get(agent) ?? { tokens: tokens ?? start, costUsd: costUsd ?? start };
    metered.set(agent, { tokens: tokens ?? before.tokens, costUsd: costUsd ?? before.costUsd });
    const more = { tokens: gain(tokens, before.tokens), costUsd: gain(costUsd, before.costUsd) };
    const run = (more.tokens ?? more.costUsd) ? budgetOf(card) : undefined;
    if (!run) return;
    const stored = canvas.card(card);
    const isPriced = stored?.kind === 'agent' && reportsCost(stored.agent);
    for (const { id, usage } of ledger.lineOf(run)) {
      const isCostPartial = usage.isCostPartial ?? (isPriced ? undefined : true);
      const [tokens, costUsd] = [plus(usage.tokens, more.tokens), plus(usage.costUsd, more.costUsd)];
      void ledger.change(id, { usage: { tokens, costUsd, isCostPartial } });
    }
    course.enforce(ledger.get(run.id) ?? run);
    // A card with no task of its own has no run to end, and would go on spending.
    if (run.card !== card && ledger.get(run.id)?.result?.status === 'limit') agent.conversation?.interrupt();
  }

  function onCardChanged(card: string): void {
    const agent = cards.program(card)?.agent;
    if (!agent) return;
    meter(card, agent);
    const run = ledger.firstOf(card);
    // Another turn means that the user has answered in the card itself.
    if (run && agent.state === 'working' && !agent.isInBackground && asked.delete(run.id))
      void ledger.change(run.id, { question: undefined });
    if (!run?.startedAt || prompts.get(agent) === agent.prompt?.id) return;
    prompts.set(agent, agent.prompt?.id);
    void ledger.change(run.id, {}, agent.prompt ? `It waits for the user: ${agent.waitingFor}` : 'It was answered.');
  }

  function onTurnEnded(turn: TurnEnd & { card: string }): void {
    const run = ledger.firstOf(turn.card);
    if (!run?.request || run.claim || requests.get(run.request)?.mail === 'queued') return;
    // Whoever interrupts has something to say, and half a turn is no result.
    const isHalted = turn.interrupted && !hasStopped(turn) && run.kind !== 'recruit' && !home.isTemporary;
    if (isHalted && !run.question) void ledger.change(run.id, { question: 'It was interrupted.', askedAt: undefined });
    if (isHalted || run.question) asked.add(run.id);
    // An exit ends its request, and so does a recruit's error, in words for its Maestro.
    if (!hasStopped(turn) || turn.cause === 'quit' || run.kind === 'recruit') return;
    const reason = `${STOP_REASONS[turn.cause ?? 'api']}. ${turn.error ?? ''}`.trim();
    void course.end(run.id, { status: 'failed', reason });
  }

  function onCanvasChanged(): void {
    for (const { id, card, asker, lent = [] } of ledger.ofKind('helper')) {
      const placed = canvas.locate(card ?? '');
      if (placed) housed.add(id);
      if (asker && !canvas.card(asker))
        void course.end(id, { status: 'killed', reason: 'The card that started it was closed.' });
      else if (housed.has(id) && !placed) void course.end(id, { status: 'killed', reason: 'Its card was closed.' });
      const lost = lent.filter((other) => !canvas.reaches(asker, other));
      if (!placed || lost.length === 0) continue;
      void ledger.change(id, { lent: lent.filter((other) => !lost.includes(other)) }, 'It lost a lent cable.');
      canvas
        .edit(placed.workspace, (now) => lost.reduce((next, other) => disconnect(next, placed.card.id, other), now))
        .catch(journal.report);
    }
  }

  for (const { id, card = '' } of ledger.ofKind('helper')) if (canvas.card(card)) housed.add(id);
  const owner = new Owner();
  owner.own(cards.changed.on(onCardChanged), cards.turnEnded.on(onTurnEnded), canvas.changed.on(onCanvasChanged));
  owner.own(
    requests.ended.on((request) => course.onRequestEnded(request)),
    course.finished.on(({ id }) => [asked, housed].forEach((ids) => ids.delete(id))),
  );
  return () => owner.dispose();
}
