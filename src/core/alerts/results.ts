// Tells the user how their own runs ended: by the verdict, once the checks have run, never by the agent's word.
import { tabOf } from '../canvas/tabs.ts';
import type { Canvas } from '../canvas/canvas.ts';
import type { Cards } from '../cards/cards.ts';
import { Owner, type Dispose } from '../events.ts';
import type { EndedRun, Run } from '../runs/run.ts';
import type { Runs } from '../runs/runs.ts';
import type { Journal } from '../store/journal.ts';
import type { Alerts } from './alerts.ts';
import { newsOf, type News } from './memory.ts';

/** Cards of ended helpers that wait to be seen. A script may start many and never look. */
const MOST_UNSEEN = 32;

interface Services {
  readonly canvas: Canvas;
  readonly cards: Cards;
  readonly runs: Runs;
  readonly alerts: Alerts;
  readonly journal: Journal;
}

/** The end of its agent's turn is no news, since its result will be. */
export const isUsersRun = (run: Run | undefined): boolean => run?.asker === null && run.kind !== 'recruit';

function newsOfRun({ card, name, kind, driver, isDetached, rechecks, result }: EndedRun): News | undefined {
  const { status, verified, reason = '', text } = result;
  if (!card || status === 'killed' || (kind === 'helper' && !isDetached)) return undefined;
  if (status !== 'done') {
    const what = status === 'limit' ? 'Limit reached' : 'Task failed';
    return newsOf({ kind: 'failed', card, color: 'amber', reason: what, text: `${name}: ${reason}` });
  }
  // A script may do a thousand tasks.
  if (rechecks || (driver === 'command' && !isDetached)) return undefined;
  return newsOf({ kind: 'done', card, color: 'green', reason: `Done, ${verified ? '' : 'un'}verified`, text });
}

export function announceResults({ canvas, cards, runs, alerts, journal }: Services): Dispose {
  const unseen = new Set(runs.all().flatMap(({ isDetached, result, card }) => (isDetached && result && card) || []));

  /** One that the user has opened is theirs to close. */
  function closeSeen(): void {
    for (const card of unseen) {
      if (alerts.memory.news.has(card) && unseen.size <= MOST_UNSEEN) continue;
      unseen.delete(card);
      const placed = canvas.locate(card);
      if (placed && !tabOf(placed.workspace, card)) cards.close(card).catch(journal.report);
    }
  }

  function onFinished(run: EndedRun): void {
    const news = isUsersRun(run) ? newsOfRun(run) : undefined;
    // An agent that stopped on an error has said so already.
    const hasStopped = alerts.memory.news.get(run.card ?? '')?.kind === 'stopped' && run.result.checks.length === 0;
    if (news && !hasStopped) alerts.post(news);
    if (run.isDetached && run.card) unseen.add(run.card);
    closeSeen();
  }

  const owner = new Owner();
  owner.own(
    runs.finished.on(onFinished),
    alerts.cleared.on(() => queueMicrotask(closeSeen)),
  );
  return () => owner.dispose();
}
