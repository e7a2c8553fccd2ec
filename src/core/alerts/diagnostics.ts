// All that bears on a card's alerts. The texts of prompts, tasks and alerts are left out, as any may hold a secret.
import manifest from '../../../package.json' with { type: 'json' };
import type { CardOf } from '../canvas/model.ts';
import { guestOf } from '../cards/presence.ts';
import type { Cards } from '../cards/cards.ts';
import type { CardServices } from '../cards/runner.ts';
import type { Outbox } from '../operations/outbox.ts';
import { quoted } from '../text.ts';
import type { Alerts } from './alerts.ts';
import { DIAGNOSTIC_WORDS } from './diagnostic-words.ts';
import type { Turns } from './turns.ts';

const MOST_EVENTS = 100;

type Services = CardServices & { cards: Cards; alerts: Alerts; turns: Turns; outbox: Outbox };
type Event = Readonly<Record<'at' | 'type', string> & Partial<Record<string, string>>>;

const timeOf = (at: number): string => new Date(at).toISOString();

export function diagnose(
  card: CardOf<'shell' | 'agent' | 'session'>,
  { canvas, cards, alerts, turns, outbox, settings, journal }: Services,
) {
  const { id } = card;
  const workspace = canvas.locate(id)?.workspace;
  const agent = cards.program(id)?.agent;
  const values = settings.of(workspace);
  const words = DIAGNOSTIC_WORDS[values.language];
  const events = journal
    .read()
    .split('\n')
    .filter((line) => line.includes(`"cardId":"${id}"`))
    .map((line) => JSON.parse(line) as Event);
  const latest = (...types: string[]) => events.filter(({ type }) => types.includes(type)).slice(-MOST_EVENTS);
  const letters = outbox.waiting(id).filter(({ state }) => state === 'queued');
  const own = card.kind === 'agent' ? card.agent : undefined;
  return {
    version: manifest.version,
    language: values.language,
    card: card.name,
    cardId: id,
    workspace: workspace?.name,
    machine: card.machine,
    program: guestOf(card, cards)?.title ?? own?.driver ?? (card.kind === 'session' ? card.agent : 'shell'),
    chat: own?.isChat ?? false,
    session: agent?.session ?? own?.session ?? null,
    state: alerts.stateOf(id),
    since: timeOf(cards.since(id)),
    prompt: agent?.prompt?.kind,
    tasks: agent?.tasks?.map(({ kind }) => kind) ?? [],
    doneIsHeld: turns.isHeld(id) || (agent?.isInBackground === true && !turns.endingOf(id)),
    settings: {
      alerts: values.alerts,
      alert_asking: values.alert_asking,
      alert_done: values.alert_done,
      alert_all_workspaces: values.alert_all_workspaces,
      judge: values.judge,
      alert_command: values.alert_command !== '',
      alert_webhook: values.alert_webhook !== '',
    },
    timeline:
      agent?.timeline?.map(({ at, what, state }) => ({ at: timeOf(at), what, state })) ??
      latest('state').map(({ at, state = '' }) => ({ at, what: 'state', state })),
    verdicts: latest('verdict').map(({ at, waitsFor, basis }) => ({ at, waitsFor, basis })),
    alerts: latest('alert', 'alert-cleared', 'alert-quiet', 'alert-sent')
      .filter(({ failure }) => failure === undefined)
      .map(({ at, type, reason, via = '', why = '' }) => ({
        at,
        what:
          { alert: words.raised, 'alert-cleared': words.cleared, 'alert-quiet': words.notRaised(why) }[type] ??
          words.sentTo(via),
        reason,
      })),
    undelivered: [
      ...latest('alert-sent')
        .filter(({ failure }) => failure !== undefined)
        .map(({ at, via = '', attempt = '', failure }) => ({ at, what: words.alertTry(via, attempt), cause: failure })),
      ...outbox
        .stuck()
        .filter(({ letter }) => letter.to === id)
        .map(({ letter, cause }) => ({ at: timeOf(letter.at), what: words.message, cause })),
      ...letters.slice(0, 1).map(({ at }) => ({
        at: timeOf(at),
        what: words.queued(letters.length),
        cause: agent?.obstacle ?? cards.state(id),
      })),
    ],
  };
}

export function diagnosisText(found: ReturnType<typeof diagnose>): string {
  const words = DIAGNOSTIC_WORDS[found.language];
  const section = <Row extends { at: string }>(title: string, rows: readonly Row[], cells: (row: Row) => unknown[]) => [
    `\n${title}`,
    ...(rows.length > 0
      ? rows.map((row) => `  ${row.at}  ${cells(row).filter(Boolean).join(': ')}`)
      : [`  ${words.none}`]),
  ];
  const state = [
    `${found.state} ${words.since} ${found.since}`,
    found.prompt && words.isOpen(found.prompt),
    found.tasks.length > 0 && `${words.running}: ${found.tasks.join(', ')}`,
    found.doneIsHeld && words.isHeld,
  ];
  return [
    `${quoted(found.card)} #${found.cardId} · ${found.program}${found.chat ? ' (chat)' : ''} · ${found.machine} · Octopus ${found.version}`,
    `${words.session}: ${found.session ?? words.none}`,
    `${words.state}: ${state.filter(Boolean).join('; ')}`,
    `${words.settings}: ${Object.entries(found.settings)
      .map((entry) => entry.join('='))
      .join(' ')}`,
    ...section(words.signals, found.timeline, ({ what, state }) => [`${state.padEnd(8)}  ${what}`]),
    ...section(words.verdicts, found.verdicts, ({ waitsFor = '', basis }) => [words.waitsFor(waitsFor), basis]),
    ...section(words.alerts, found.alerts, ({ what, reason }) => [what, reason]),
    ...section(words.undelivered, found.undelivered, ({ what, cause }) => [what, cause]),
  ].join('\n');
}
