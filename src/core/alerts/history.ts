import type { Canvas } from '../canvas/canvas.ts';
import { hasState } from '../canvas/model.ts';
import type { Dispose } from '../events.ts';
import type { Journal } from '../store/journal.ts';
import type { Alerts } from './alerts.ts';

/** Writes each change of a card's state, each alert raised or cleared, and each cable added or cut, to the journal. */
export function journalChanges({
  canvas,
  alerts,
  journal,
}: {
  canvas: Canvas;
  alerts: Alerts;
  journal: Journal;
}): Dispose {
  let states = new Map<string, string>();
  const cablesNow = () => new Set(canvas.workspaces.flatMap(({ cables }) => cables.map((cable) => cable.join())));
  let cables = cablesNow();
  let pending: NodeJS.Immediate | undefined;

  function look(): void {
    pending = undefined;
    const cards = canvas.cards.filter(hasState);
    const before = states;
    states = new Map(cards.map(({ id }) => [id, alerts.stateOf(id)]));
    for (const [card, state] of states) {
      if (before.get(card) !== state) journal.record('state', { card, state, reason: alerts.of(card)?.reason });
    }
  }

  function lookAtCables(): void {
    const before = cables;
    cables = cablesNow();
    for (const cable of new Set([...before, ...cables])) {
      const [from, to] = cable.split(',');
      if (before.has(cable) !== cables.has(cable)) journal.record('cable', { from, to, connected: cables.has(cable) });
    }
  }

  const stops = [
    alerts.changed.on(() => (pending ??= setImmediate(look))),
    alerts.raised.on(({ id, card, color, reason }) => journal.record('alert', { alert: id, card, color, reason })),
    alerts.cleared.on(({ id, card, reason }) => journal.record('alert-cleared', { alert: id, card, reason })),
    alerts.silenced.on(({ alert: { card, reason }, why }) => journal.record('alert-quiet', { card, reason, why })),
    canvas.changed.on(lookAtCables),
  ];
  return () => {
    clearImmediate(pending);
    for (const stop of stops) stop();
  };
}
