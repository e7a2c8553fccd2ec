// A cloud account's pane: who it is, its lock, and what has been run on it.
import { cloudLockOf, type CloudCard, type CloudLock } from '../../../../core/cloud.ts';
import type { Job } from '../../../../core/operations/job.ts';
import { clockTime, oneLine } from '../../../../core/text.ts';
import type { Surface } from '../../../screen/surface.ts';
import { clickable, padded, span, wrap, type Text } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { ALERT_MARK, DONE_MARK, lockLabel } from '../../labels.ts';
import type { CardView } from '../card-view.ts';

const LABEL_COLS = 9;

export const WHAT_PASSES: Record<CloudLock, string> = {
  ask: 'you approve every command',
  read: 'listing and describing pass',
  free: 'changes pass, but not deleting, access or credentials',
};

function outcomeOf({ stage, ending }: Job, { theme }: View): Text {
  if (!ending) return stage === 'asking' ? span(`${ALERT_MARK} asks`, theme.alert) : span('▸ runs', theme.good);
  if (ending.exitCode === 0) return span(DONE_MARK, theme.good);
  return span(`✕ ${ending.exitCode ?? ending.outcome}`, theme.bad);
}

function facts(card: CloudCard, view: View): Text[] {
  const { theme } = view;
  const fact = (label: string, key: string, text: Text) =>
    clickable([padded(span(label, theme.muted), LABEL_COLS), text], key);
  const lacking = (what: string, key: string) => [span(what, theme.alert), span(` · press ${key}`, theme.muted)];
  return [
    fact('Account', 'i', card.account ?? lacking('not signed in', 'i')),
    fact('Project', 'p', card.project ?? lacking('none', 'p')),
    fact('Lock', 'k', [lockLabel(view, card), span(` · ${WHAT_PASSES[cloudLockOf(card)]}`, theme.muted)]),
  ];
}

function drawCommands(area: Surface, card: CloudCard, view: View): void {
  const { core, theme } = view;
  const jobs = core.jobs
    .all()
    .filter(({ call }) => call.args.includes('gcloud') && call.cards.some(([, id]) => id === card.id));
  const none = `No commands yet. An agent that is cabled to this card runs: octo gcloud -- run services list`;
  if (jobs.length === 0) return area.lines(wrap(span(none, theme.muted), area.cols));
  for (const [y, job] of jobs.reverse().slice(0, area.rows).entries()) {
    const who = job.caller === null ? 'you' : (core.canvas.card(job.caller)?.name ?? 'a closed card');
    const command = oneLine(job.summary.replace(/^On ".*?": gcloud /, ''));
    area.spread(y, [span(`${clockTime(job.createdAt)} ${who} `, theme.muted), command], outcomeOf(job, view));
  }
}

export const cloudView = (id: string): CardView => ({
  scope: 'cloud',
  draw(inside, view) {
    const card = view.core.canvas.card(id);
    if (card?.kind !== 'cloud') return;
    const area = inside.inset(1, inside.rows > 8 ? 1 : 0);
    const rows = facts(card, view).flatMap((fact) => wrap(fact, area.cols, LABEL_COLS));
    area.lines(rows);
    drawCommands(area.part({ y: rows.length + 1 }), card, view);
  },
});
