// Gives an alert that nobody has seen to the user's command or webhook.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Canvas } from '../canvas/canvas.ts';
import type { Cards } from '../cards/cards.ts';
import type { CardServices } from '../cards/runner.ts';
import { Owner, type Dispose } from '../events.ts';
import { messageOf } from '../failure.ts';
import { Limiter, within } from '../limiter.ts';
import { runToEnd } from '../machines/run.ts';
import type { Alert } from './alert.ts';
import type { Alerts } from './alerts.ts';

const DEADLINE_MS = 10_000;
/** The pause before each try. */
const TRIES_MS = [0, 1000, 5000, 30_000];
const AT_ONCE = 4;

type Services = CardServices & { readonly cards: Cards; readonly alerts: Alerts };
type Send = (signal: AbortSignal) => Promise<unknown>;

export function placeData(cardId: string, canvas: Canvas) {
  const found = canvas.locate(cardId);
  return { card: found?.card.name ?? '', cardId, workspace: found?.workspace.name ?? '' };
}

/** An alert as scripts get it. */
export function alertData({ id, kind, card, color, reason, text, since }: Alert, canvas: Canvas) {
  return { id, ...placeData(card, canvas), kind, color, reason, text, since: new Date(since).toISOString() };
}

/** Its errors never hold the URL, which is often the only secret that a webhook has. */
async function postTo(url: string, body: string, signal: AbortSignal): Promise<void> {
  const { request } = await (/^https:/i.test(url) ? import('node:https') : import('node:http'));
  const options = { method: 'POST', headers: { 'content-type': 'application/json' }, agent: false, signal };
  const status = await new Promise<number>((resolve, reject) => {
    request(url, options, (response) => resolve(response.destroy().statusCode ?? 0))
      .on('error', ({ code }: NodeJS.ErrnoException) =>
        reject(signal.aborted ? (signal.reason as Error) : new Error(code)),
      )
      .end(body);
  });
  if (status < 200 || status > 299) throw new Error(`it answered with status ${status}`);
}

export function sendUnseenAlerts(services: Services): Dispose {
  const { alerts, cards, canvas, settings, machine, home, journal } = services;
  const limiter = new Limiter(AT_ONCE);
  const stopped = new AbortController();
  /** By alert. Aborted when the alert is cleared. */
  const waits = new Map<string, AbortController>();

  async function deliver({ id, card }: Alert, via: string, send: Send, signal: AbortSignal): Promise<void> {
    for (const [index, pause] of TRIES_MS.entries()) {
      await sleep(pause, undefined, { signal });
      const attempt = () => within(DEADLINE_MS, stopped.signal, send).then(() => undefined, messageOf);
      const failure = await limiter.run(attempt, signal);
      stopped.signal.throwIfAborted();
      journal.record('alert-sent', { alert: id, card, via, attempt: index + 1, failure });
      if (failure === undefined) return;
      if (index === TRIES_MS.length - 1) journal.report(`An alert did not reach ${via}: ${failure}.`);
    }
  }

  async function follow({ id, card }: Alert, from: number, signal: AbortSignal): Promise<void> {
    const project = () => canvas.locate(card)?.workspace;
    await sleep(Math.max(0, from + settings.of(project()).alert_after * 1000 - Date.now()), undefined, { signal });
    const { alert_command: command, alert_webhook: url } = settings.of(project());
    // Its words may have been filled in since.
    const alert = alerts.list().find((one) => one.id === id);
    if (!alert || !(command || url)) return;
    const json = `${JSON.stringify(alertData(alert, canvas))}\n`;
    const dir = settings.sourceOf('alert_command', project()) === 'project' ? project()?.dir : undefined;
    const launch = { file: '/bin/sh', args: ['-c', command], dir: dir ?? home.root, env: cards.serverEnv };
    await Promise.all([
      command && deliver(alert, 'alert_command', (signal) => runToEnd(machine, launch, json, signal), signal),
      url && deliver(alert, 'alert_webhook', (signal) => postTo(url, json, signal), signal),
    ]);
    alerts.memory.sent.add(id);
    alerts.memory.save();
  }

  function wait(alert: Alert, from: number): void {
    const controller = new AbortController();
    waits.set(alert.id, controller);
    follow(alert, from, controller.signal).catch(
      (error: unknown) => controller.signal.aborted || journal.report(error),
    );
  }

  const owner = new Owner();
  owner.own(
    () => [stopped, ...waits.values()].forEach((controller) => controller.abort()),
    alerts.raised.on((alert) => wait(alert, Date.now())),
    alerts.cleared.on(({ id }) => {
      waits.get(id)?.abort();
      waits.delete(id);
    }),
  );
  for (const alert of alerts.list()) if (!alerts.memory.sent.has(alert.id)) wait(alert, alert.since);
  return () => owner.dispose();
}
